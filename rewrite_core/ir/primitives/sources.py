"""The values that take their elements from no other."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from rewrite_core.algebra.conditions import VSCALE, at_least, bounded_symbol
from rewrite_core.algebra.geometry import Shape, weights
from rewrite_core.algebra.index import Index, Symbol
from rewrite_core.algebra.notation import show
from rewrite_core.algebra.site import Site
from rewrite_core.ir.primitives.value import Addressing, Element, IndexMap, Requirement, Value, static_shape
from rewrite_core.ir.types import Layout, Static, Type
from rewrite_core.records import record

_INTEGER = re.compile(r"-?[0-9]{1,20}|-?0x[0-9a-fA-F]{1,32}|true|false")


def sizes_not_negative(shape: Shape) -> Iterator[Requirement]:
    for dim, size in enumerate(shape):
        if not isinstance(size, int) or size < 0:

            def explain(number: IndexMap, dim: int = dim) -> str:
                return f"dim {dim} has the negative size {show(number(shape[dim]))}"

            yield Requirement(at_least(size, 0), "size", explain)


def unknown_addressing(type_: Type, shape: Shape, name: str) -> Addressing | None:
    """What the type says of the strides and the offset, with a new symbol for each `?`."""
    if type_.kind != "memref" or not type_.ranked or isinstance(type_.layout, str):
        return None
    if not isinstance(type_.layout, Layout):
        return Addressing(weights(shape), 0)

    def known(number: Static, label: str) -> Index:
        return Symbol(label).value if number is None else number

    strides = tuple(known(stride, f"stride({name}, {d})") for d, stride in enumerate(type_.layout.strides))
    return Addressing(strides, known(type_.layout.offset, f"offset({name})"))


def integer_literal(literal: str, type_: Type) -> int | None:
    """Signed, except that an `i1` is 0 or 1. None for anything but an integer."""
    if not type_.integer_bits or not _INTEGER.fullmatch(literal):
        return None
    if literal in ("true", "false"):
        return int(literal == "true")
    bits = type_.integer_bits
    number = int(literal, 16 if "x" in literal else 10) % (1 << bits)
    is_negative = bits > 1 and number >> (bits - 1) and not type_.element.startswith("u")
    return number - (1 << bits) if is_negative else number


@record(eq=False)
class Leaf(Value, abstract=True):
    @property
    def operands(self) -> tuple[Value, ...]:
        return ()

    @property
    def indices(self) -> Shape:
        return ()

    def requirements(self) -> Iterable[Requirement]:
        return ()

    def read(self, at: Shape) -> Element | None:
        return None

    def _can_repeat(self) -> bool:
        return True


@record(eq=False)
class Unknown(Leaf):
    """An argument, or a result of a loop, a branch, a call or an opaque op. Each `?` is a symbol of its own."""

    sizes: Shape = ()
    placement: Addressing | None = None

    @classmethod
    def of(cls, type_: Type, site: Site) -> Unknown:
        sizes: list[Index] = []
        for dim, size in enumerate(type_.dims):
            if size is None:
                sizes.append(bounded_symbol(f"dim({site.name}, {dim})", 0, site, dim))
            else:
                sizes.append(size * VSCALE if dim in type_.scalable else size)
        return cls(type_, tuple(sizes), unknown_addressing(type_, tuple(sizes), site.name), site=site)

    @classmethod
    def numbered(cls, type_: Type, symbol: Symbol) -> Unknown:
        """An integer scalar whose `number` is the symbol."""
        value = cls(type_, site=symbol.site)
        value.__dict__["number"] = symbol.value
        return value

    def _shape(self) -> Shape:
        return self.sizes

    def _addressing(self) -> Addressing | None:
        return self.placement


@record(eq=False)
class Empty(Leaf):
    """A shape whose elements are unspecified, as `tensor.empty` gives. Any but poison may stand in for them."""

    sizes: Shape

    def _shape(self) -> Shape:
        return self.sizes

    @property
    def indices(self) -> Shape:
        return self.sizes

    def requirements(self) -> Iterable[Requirement]:
        return sizes_not_negative(self.sizes)


@record(eq=False)
class Poison(Leaf):
    """Any elements may stand in for it."""

    def _shape(self) -> Shape:
        return static_shape(self.type)


@record(eq=False)
class Constant(Leaf):
    """`elements` holds the literals in row-major order, or one splat or scalar, or one quoted hex string."""

    elements: tuple[str, ...]

    def _shape(self) -> Shape:
        return static_shape(self.type)

    def _is_literal(self) -> bool:
        return True

    @property
    def is_splat(self) -> bool:
        return len(self.elements) == 1 and not self.elements[0].startswith('"')

    @property
    def formula(self) -> Index | None:
        return integer_literal(self.elements[0], self.type) if self.type.kind == "scalar" else None
