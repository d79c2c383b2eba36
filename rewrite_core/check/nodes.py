"""The values that only the check's graph has. Each says where its elements come from, so the prover needs no more.

A state of memory is read at `(number of the buffer, *location)`. The location is one address, or the buffer's own
indices under a layout that has no strides.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator

from rewrite_core.algebra.conditions import Condition, all_of, choose, equal, inside, truth
from rewrite_core.algebra.geometry import Shape, dot
from rewrite_core.algebra.index import Index, floordiv
from rewrite_core.algebra.notation import show_condition
from rewrite_core.ir.primitives import (
    Addressing,
    Choice,
    Derived,
    Element,
    Read,
    Requirement,
    Value,
    formula_at,
    placed,
)
from rewrite_core.ir.primitives.maps import addressing_of
from rewrite_core.records import record


@record(eq=False)
class Guarded(Derived):
    """`source`, but wholly poison unless the conditions hold. `sizes` is then the source's shape.

    `fit` is about sizes, `in_destination` about the slice that the op writes to, and `condition` about all else.
    """

    condition: Condition
    fit: Condition
    in_destination: Condition
    sizes: Shape

    @property
    def indices(self) -> Shape:
        return ()

    def _shape(self) -> Shape:
        return self.sizes

    def _addressing_from(self, source: Addressing) -> Addressing:
        return source

    def requirements(self) -> Iterator[Requirement]:
        yield Requirement(self.condition, "operand", lambda _: f"it needs {show_condition(self.condition)}")
        yield Requirement(self.fit, "size", lambda _: f"its sizes need {show_condition(self.fit)}")
        yield from self.destination_bounds

    @property
    def destination_bounds(self) -> tuple[Requirement, ...]:
        if self.in_destination is True:
            return ()
        return (Requirement(self.in_destination, "destination", lambda _: "it writes to a slice out of bounds"),)

    def read(self, at: Shape) -> Element:
        return Read(self.source, at)


@record(eq=False)
class Plain(Value, abstract=True):
    """A value with no conditions of its own."""

    @property
    def indices(self) -> Shape:
        return ()

    def requirements(self) -> Iterable[Requirement]:
        return ()


@record(eq=False)
class Either(Plain):
    """All of `then` where `condition` holds, and all of `otherwise` elsewhere. Their shapes may differ."""

    condition: Condition
    then: Value
    otherwise: Value

    @property
    def operands(self) -> tuple[Value, ...]:
        return self.then, self.otherwise

    def _chosen(self, ours: Shape, theirs: Shape) -> Shape:
        return tuple(choose(self.condition, a, b) for a, b in zip(ours, theirs, strict=True))

    def _shape(self) -> Shape:
        return self._chosen(self.then.shape, self.otherwise.shape)

    def _addressing(self) -> Addressing | None:
        ours, theirs = self.then.addressing, self.otherwise.addressing
        if not (ours and theirs):
            return None
        return Addressing(
            self._chosen(ours.strides, theirs.strides), choose(self.condition, ours.offset, theirs.offset)
        )

    def read(self, at: Shape) -> Element:
        return Choice(self.condition, Read(self.then, at), Read(self.otherwise, at))


@record(eq=False)
class Touch(Plain, abstract=True):
    """An access with its view worked out: `location` is a formula of the position in `sizes`."""

    memory: Value
    buffer: int
    sizes: Shape
    location: Shape

    def cell(self, at: Shape) -> Shape:
        return self.buffer, *(placed(formula, at) for formula in self.location)


@record(eq=False)
class Fetch(Touch):
    @property
    def operands(self) -> tuple[Value, ...]:
        return (self.memory,)

    def _shape(self) -> Shape:
        return self.sizes

    def read(self, at: Shape) -> Element:
        return Read(self.memory, self.cell(at))


@record(eq=False)
class Store(Touch):
    """`memory` after `value` is written where `mask` is true.

    `nesting` lists the dims from the largest stride to the smallest. It is None unless each stride is known to pass
    over all the smaller ones, and then no element can be followed through the store. Nor can one of another buffer,
    which may alias this one, unless the store is `alone`.
    """

    value: Value
    mask: Value | None
    nesting: tuple[int, ...] | None
    alone: bool = False

    @property
    def operands(self) -> tuple[Value, ...]:
        return (self.memory, self.value, self.mask) if self.mask else (self.memory, self.value)

    def _shape(self) -> Shape:
        return ()

    @functools.cached_property
    def _addresses(self) -> Addressing:
        return addressing_of(self.location[0], len(self.sizes))

    @functools.cached_property
    def _reach(self) -> Index:
        """How far its last cell lies from its first, if it has a `nesting`."""
        return dot([size - 1 for size in self.sizes], self._addresses.strides)

    def writes(self, at: Shape) -> Condition | None:
        """None where the mask is data, with no formula."""
        formula = formula_at(self.mask, at) if self.mask else 1
        return None if formula is None else truth(formula)

    def read(self, at: Shape) -> Element | None:
        if at[0] != self.buffer:
            return Read(self.memory, at) if self.alone else None
        if self.nesting is None:
            return None
        strides, offset = self._addresses
        position: list[Index] = [0] * len(self.sizes)
        rest = at[1] - offset
        if isinstance(rest, int) and isinstance(self._reach, int) and not 0 <= rest <= self._reach:
            return Read(self.memory, at)
        for dim in self.nesting:
            position[dim] = floordiv(rest, strides[dim])
            rest = rest - position[dim] * strides[dim]
        written = self.writes(tuple(position))
        if written is None:
            return None
        hit = all_of((*map(inside, position, self.sizes), equal(rest, 0), written))
        return Choice(hit, Read(self.value, tuple(position)), Read(self.memory, at))
