"""The primitives that compute elements. Reslice knows the arithmetic of indices; any other is a named function."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rewrite_core.algebra.conditions import Condition, all_of, at_least, choose, equal, implies, negation, truth
from rewrite_core.algebra.geometry import Shape, linearize
from rewrite_core.algebra.index import Index
from rewrite_core.algebra.notation import show_condition, show_shape
from rewrite_core.ir.primitives.maps import Tabulate, placed
from rewrite_core.ir.primitives.movement import Derived
from rewrite_core.ir.primitives.sources import Constant, Leaf, integer_literal
from rewrite_core.ir.primitives.value import Choice, Element, IndexMap, Read, Requirement, Value, origin
from rewrite_core.records import record

MOST_CHOICES = 8


def same_shapes(first: Value, *others: Value) -> Iterator[Requirement]:
    for other in others:

        def explain(number: IndexMap, other: Value = other) -> str:
            ours, theirs = (show_shape(map(number, value.shape)) for value in (first, other))
            return f"its operands have the shapes {ours} and {theirs}"

        same = len(first.shape) == len(other.shape) and all_of(map(equal, first.shape, other.shape))
        yield Requirement(same, "size", explain)


@record(eq=False)
class Number(Leaf):
    """An integer scalar that is `index`. It is poison unless `needs` holds and none of `inputs` is poison."""

    index: Index
    inputs: Shape = ()  # `index` may have lost some of them, as `x - x` has
    needs: Condition = True

    def _shape(self) -> Shape:
        return ()

    @property
    def indices(self) -> Shape:
        return self.index, *self.inputs

    @property
    def formula(self) -> Index:
        return self.index

    @property
    def validity(self) -> Condition:
        return self.defined

    def requirements(self) -> Iterator[Requirement]:
        yield Requirement(self.needs, "operand", lambda _: f"it is poison unless {show_condition(self.needs)}")


@record(eq=False)
class Dim(Derived):
    """The size of one dim of `source`. `position` is the operand that names the dim."""

    dim: int
    position: Index

    def _shape(self) -> Shape:
        return ()

    @property
    def indices(self) -> Shape:
        return (self.position,)

    @property
    def formula(self) -> Index:
        return self.source.shape[self.dim]

    @property
    def validity(self) -> Condition:
        return at_least(self.formula, 0)

    def requirements(self) -> Iterable[Requirement]:
        return ()

    def read(self, at: Shape) -> Element | None:
        return None


class Partial(NamedTuple):
    """Where `defined` is false, an element is poison; or if the function `traps`, the program is undefined."""

    values: Any
    defined: Any
    otherwise: str  # what is wrong there
    traps: bool = False


@dataclass(frozen=True)
class ScalarFunction:
    """Equal arguments give equal results. `options` holds all else that the result depends on, such as a predicate.

    `compute(numpy, result_type, argument_types, *arrays)` evaluates it, and gives an array or a `Partial`. Floats
    arrive as float64, and integers as signed int64 with an `i1` as 0 or 1. The runner rounds or wraps the result to its
    type. None means that it cannot be run.
    """

    name: str
    options: tuple[object, ...]
    commutative: bool = field(compare=False)
    compute: Callable[..., Any] | None = field(compare=False)


@record(eq=False)
class Apply(Value):
    """`function` on each element of arguments that have one shape. An element is poison if an argument's is."""

    function: ScalarFunction
    arguments: tuple[Value, ...]

    @property
    def operands(self) -> tuple[Value, ...]:
        return self.arguments

    @property
    def strict_operands(self) -> tuple[Value, ...]:
        return self.arguments

    @property
    def indices(self) -> Shape:
        return ()

    def _shape(self) -> Shape:
        return self.arguments[0].shape

    def requirements(self) -> Iterable[Requirement]:
        return same_shapes(*self.arguments)

    def read(self, at: Shape) -> Element | None:
        return None


@record(eq=False)
class Select(Value):
    """Each element of `then` where `condition` is true, and of `otherwise` elsewhere. The other may be poison."""

    condition: Value  # of the same shape, or a scalar
    then: Value
    otherwise: Value

    @property
    def operands(self) -> tuple[Value, ...]:
        return self.condition, self.then, self.otherwise

    @property
    def strict_operands(self) -> tuple[Value, ...]:
        return (self.condition,)

    @property
    def indices(self) -> Shape:
        return () if self.condition.shape else (self.condition.number,)

    def _shape(self) -> Shape:
        return self.then.shape

    def requirements(self) -> Iterator[Requirement]:
        yield from same_shapes(self.then, self.otherwise)
        if self.condition.shape:
            yield from same_shapes(self.then, self.condition)

    def read(self, at: Shape) -> Element | None:
        """None where a shaped condition is data, with no formula."""
        chosen = formula_at(self.condition, at) if self.condition.shape else self.condition.number
        return None if chosen is None else Choice(truth(chosen), Read(self.then, at), Read(self.otherwise, at))

    @functools.cached_property
    def formula(self) -> Index | None:
        if self.type.kind != "scalar" or not self.type.integer_bits:
            return None
        return choose(truth(self.condition.number), self.then.number, self.otherwise.number)

    @functools.cached_property
    def validity(self) -> Condition:
        if self.formula is None:
            return True
        chosen = truth(self.condition.number)
        arms = implies(chosen, self.then.validity), implies(negation(chosen), self.otherwise.validity)
        return all_of((self.condition.validity, *arms))


@record(eq=False)
class Reduce(Value):
    """Folds the trailing dims of `source` into `initial`, in row-major order, by `function(total, next)`."""

    function: ScalarFunction
    source: Value
    initial: Value

    @property
    def operands(self) -> tuple[Value, ...]:
        return self.source, self.initial

    @property
    def strict_operands(self) -> tuple[Value, ...]:
        return (self.initial,)

    @property
    def indices(self) -> Shape:
        return ()

    def _shape(self) -> Shape:
        return self.initial.shape

    @property
    def reduced_sizes(self) -> Shape:
        return self.source.shape[len(self.shape) :]

    def requirements(self) -> Iterator[Requirement]:
        def explain(number: IndexMap) -> str:
            source, result = (show_shape(map(number, value.shape)) for value in (self.source, self))
            return f"{source} does not reduce to {result}"

        yield Requirement(all_of(map(equal, self.shape, self.source.shape)), "size", explain)

    def read(self, at: Shape) -> Element | None:
        return None


def literal_at(element: Read) -> str | None:
    """None unless the element is known to be one literal of a constant."""
    value, at = element
    if not isinstance(value, Constant) or not value.elements or value.elements[0].startswith('"'):
        return None
    flat = 0 if value.is_splat else linearize(at, value.shape)
    return value.elements[flat] if isinstance(flat, int) and 0 <= flat < len(value.elements) else None


def formula_at(value: Value, at: Shape, choices: int = MOST_CHOICES) -> Index | None:
    """An element of an integer value as an expression, if it has one. It says nothing of poison."""
    here = holder, at = origin(value, at)
    if isinstance(holder, Tabulate):
        return placed(holder.element, at)
    if (literal := literal_at(here)) is not None:
        return integer_literal(literal, holder.type)
    if holder.type.kind == "scalar" and holder.type.integer_bits:
        return holder.number
    if choices and isinstance(choice := holder.read(at), Choice):
        then, otherwise = formula_at(*choice.then, choices - 1), formula_at(*choice.otherwise, choices - 1)
        if then is not None and otherwise is not None:
            return choose(choice.condition, then, otherwise)
    return None
