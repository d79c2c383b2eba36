"""What every primitive must say about itself. A primitive is also the value it defines, so a program is a graph.

Each is written over `Index`, so it works on plain integers and on expressions alike.
"""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import field
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from rewrite_core.algebra.conditions import (
    VSCALE,
    AllOf,
    AnyOf,
    Condition,
    NonNegative,
    Zero,
    all_of,
    inside,
    map_indices,
)
from rewrite_core.algebra.geometry import Range, Shape
from rewrite_core.algebra.index import Index, Poly, Symbol, symbols_in
from rewrite_core.algebra.site import UNNAMED, Site
from rewrite_core.ir.types import Type
from rewrite_core.records import record

OperandMap = Callable[["Value"], "Value"]
IndexMap = Callable[[Index], Index]
_PARTS = ("operands", "indices", "_shape", "requirements", "read")


class Addressing(NamedTuple):
    """Element `i` of a memref lies at `offset + dot(i, strides)` in its buffer."""

    strides: Shape
    offset: Index


class Requirement(NamedTuple):
    """`explain` says what is wrong where the condition fails. It passes each number through its argument first."""

    condition: Condition
    about: Literal["size", "bounds", "layout", "operand", "destination"]
    explain: Callable[[IndexMap], str]


class Read(NamedTuple):
    """Element `at` of `value`."""

    value: Value
    at: Shape


class Choice(NamedTuple):
    condition: Condition
    then: Read
    otherwise: Read


Element: TypeAlias = Read | Choice


@record(eq=False)
class Value:
    """`type` is what the text declares. `shape` and `addressing` are what the value has at run time."""

    type: Type
    site: Site | None = field(default=None, kw_only=True)  # None for a new op, and inside another op's meaning
    shape: Shape = field(init=False)
    addressing: Addressing | None = field(init=False)  # of a memref that has strides
    depth: int = field(init=False)  # the length of the longest path to a value that has no operands

    def __init_subclass__(cls, abstract: bool = False) -> None:
        """A forgotten part must fail at import, and not as a false proof."""
        missing = [part for part in _PARTS if getattr(cls, part) is getattr(Value, part)]
        if missing and not abstract:
            raise TypeError(f"the primitive {cls.__name__} does not define {', '.join(missing)}")

    def __post_init__(self) -> None:
        state = self.__dict__
        state["depth"] = self._depth()
        state["shape"] = self._shape()
        state["addressing"] = self._addressing() if self.type.kind == "memref" else None

    @property
    def operands(self) -> tuple[Value, ...]:
        raise NotImplementedError

    @property
    def indices(self) -> Shape:
        """The index operands, static and dynamic."""
        raise NotImplementedError

    def _shape(self) -> Shape:
        raise NotImplementedError

    def requirements(self) -> Iterable[Requirement]:
        """Where one of them fails, the whole value is poison."""
        raise NotImplementedError

    def read(self, at: Shape) -> Element | None:
        """The operand element behind element `at`. None where this value holds or computes the element itself."""
        raise NotImplementedError

    @property
    def strict_operands(self) -> tuple[Value, ...]:
        """The operands that, when wholly poison, make this value wholly poison. Only they give facts about it."""
        return ()

    def element_defined(self, at: Shape) -> Condition:
        """Where this fails, element `at` alone is poison."""
        return True

    @property
    def strictly_defined(self) -> Condition:
        """What the stricter reading of MLIR also asks, although no element depends on it."""
        return True

    @property
    def destination_bounds(self) -> tuple[Requirement, ...]:
        """Of a tensor that an op has written into another: the `open_bounds` of that one."""
        return ()

    @property
    def layout_numbers(self) -> Shape:
        """The strides and then the offset, if it has them."""
        return (*self.addressing.strides, self.addressing.offset) if self.addressing else ()

    @property
    def formula(self) -> Index | None:
        """An integer scalar as an expression, if it has one. An `i1` is 0 or 1."""
        return None

    def _depth(self) -> int:
        return max([operand.depth + 1 for operand in self.operands], default=0)

    def _addressing(self) -> Addressing | None:
        return None

    @functools.cached_property
    def open_requirements(self) -> tuple[Requirement, ...]:
        """Those that may fail."""
        return tuple([own for own in self.requirements() if own.condition is not True])

    @functools.cached_property
    def defined(self) -> Condition:
        """When the value is not poison, given that its shaped operands are not."""
        own = (requirement.condition for requirement in self.requirements())
        return all_of((*own, *(symbol.validity for symbol in symbols_in(self.indices))))

    @property
    def validity(self) -> Condition:
        """When an integer scalar is not poison, as far as index arithmetic decides that."""
        return True

    @functools.cached_property
    def number(self) -> Index:
        """An integer scalar as an index. A value with a name is one symbol, whose `holder` leads back to it."""
        formula = self.formula
        if formula is not None and self.site is None and self.validity is True:
            return formula
        symbol = Symbol(self.name, self.site, definition=formula)
        symbol.holder, symbol.validity = self, self.validity
        if formula is None and (bits := self.type.integer_bits) and bits < 64 and self.type.element.startswith("i"):
            lowest = 0 if bits == 1 else -(2 ** (bits - 1))
            symbol.facts = (inside(symbol.value - lowest, 2**bits),)
        return symbol.value

    def mapped(self, operands: OperandMap, indices: IndexMap) -> Self:
        """The same primitive on other operands. `indices` is asked only about dynamic ones."""
        primitive: type = type(self)
        changes = {name: map_part(getattr(self, name), operands, indices) for name in part_names(primitive)}
        return dataclasses.replace(self, **changes)

    @functools.cached_property
    def stand_in(self) -> Hashable | None:
        """All that an op's meaning can depend on of this operand. None unless it is static and no memref.

        Definitions look into integer scalars, masks and constants, so each of those stands only for itself.
        """
        type_ = self.type
        if type_.kind == "memref" or None in type_.dims or type_.scalable or not type_.ranked or self._may_overrun():
            return None
        is_float = type_.element.startswith(("f", "bf"))
        return type_ if is_float or (type_.kind == "tensor" and not self._is_literal()) else self

    def _may_overrun(self) -> bool:
        """Whether it is a part of another value, or written into one, and perhaps out of its bounds."""
        return bool(self.destination_bounds)

    def _is_literal(self) -> bool:
        return False

    @functools.cached_property
    def model(self) -> Value | None:
        """The op that this one repeats, or itself. None unless it is static, pure and always defined."""
        if not self._can_repeat() or not isinstance(self.stand_in, Type):
            return None
        is_static = all(type(index) is int for index in (*self.shape, *self.indices))
        if is_static and None not in [operand.stand_in for operand in self.operands]:
            return self if self.defined is True and self.validity is True else None
        return None

    def _can_repeat(self) -> bool:
        """Whether `repeated` can reach its operands."""
        return False

    def repeated(self, operands: Mapping[Value, Value], site: Site | None) -> Self:
        """The same op on operands with the same `stand_ins`, without working out anything again. It needs a `model`."""
        twin = self.named(site)
        state = twin.__dict__
        for name in part_names(type(self)):  # type: ignore[arg-type]
            if isinstance(state[name], Value):
                state[name] = operands[state[name]]
        state["depth"] = twin._depth()
        return twin

    def named(self, site: Site | None) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__, site=site)
        twin.__dict__.pop("number", None)
        if not isinstance(twin.__dict__.get("stand_in"), Type):
            twin.__dict__.pop("stand_in", None)
        return twin

    @property
    def name(self) -> str:
        return self.site.name if self.site else UNNAMED

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name}: {self.type})"


def stand_ins(operands: Sequence[Value]) -> list[Hashable]:
    """Each operand's `stand_in`, and which of them are one value."""
    return [*[operand.stand_in for operand in operands], *map(operands.index, operands)]


@functools.cache
def part_names(primitive: type) -> tuple[str, ...]:
    """The fields that, with its type, make a primitive what it is."""
    return tuple(f.name for f in dataclasses.fields(primitive) if f.init and f.name not in ("type", "site"))


def map_part(part: Any, operands: OperandMap, indices: IndexMap) -> Any:
    """A field with its values and dynamic indices replaced, at any depth."""
    if isinstance(part, Value):
        return operands(part)
    if isinstance(part, Poly):
        return indices(part)
    if type(part) is tuple:
        if part and isinstance(part[0], str):  # the literals of a constant
            return part
        return tuple([map_part(entry, operands, indices) for entry in part])
    if isinstance(part, (Range, Addressing)):
        return type(part)(*[map_part(entry, operands, indices) for entry in part])
    if isinstance(part, (NonNegative, Zero, AllOf, AnyOf)):
        return map_indices(part, indices)
    return part


def static_shape(type_: Type) -> Shape:
    """The shape that a type without `?` gives."""
    if None in type_.dims:
        raise ValueError(f"{type_} does not give a shape")
    return tuple(VSCALE * (n or 0) if dim in type_.scalable else n or 0 for dim, n in enumerate(type_.dims))


def declared_shape(type_: Type, sizes: Iterable[Index]) -> Shape:
    """The type's static sizes, and `sizes` where it has a `?`."""
    if type_.scalable:
        return static_shape(type_)
    return tuple(size if n is None else n for n, size in zip(type_.dims, sizes, strict=True))


def follow(value: Value, at: Shape, stop: Value | None = None) -> Iterator[Read]:
    """The elements that one element is a copy of, nearest first, until `stop` or a choice that is not decided."""
    here = Read(value, at)
    while True:
        yield here
        found = None if here.value is stop else here.value.read(here.at)
        if isinstance(found, Read):
            here = found
        elif found and isinstance(found.condition, bool):
            here = found.then if found.condition else found.otherwise
        else:
            return


def origin(value: Value, at: Shape, stop: Value | None = None) -> Read:
    """Follows one element back to `stop`, or to the value that holds it."""
    *_, last = follow(value, at, stop)
    return last
