"""What the entries in a chain's fields stand for: numbers, index arguments, and other operands."""

import re

from rewrite_core.algebra.conditions import bounded_symbol
from rewrite_core.algebra.geometry import Shape
from rewrite_core.algebra.index import Index
from rewrite_core.algebra.site import Site
from rewrite_core.chain.definitions import Chain, ChainSource
from rewrite_core.chain.function import FunctionWriter
from rewrite_core.ir.errors import require
from rewrite_core.ir.inference import strided_layout
from rewrite_core.ir.primitives import Unknown, Value
from rewrite_core.ir.types import INDEX, Layout, Static, Type
from rewrite_core.limits import Limits
from rewrite_core.syntax.cursor import Cursor, ParseError
from rewrite_core.syntax.entries import Entries, parse_entries, parse_shape
from rewrite_core.syntax.type_reader import TypeReader


def given(entries: Entries | None, what: str) -> Entries:
    if entries is None:
        raise ParseError(f"it needs {what}")
    return entries


class Operands:
    def __init__(self, chain: Chain, limits: Limits) -> None:
        self.limits = limits
        # Every name that the user may have written, and more.
        self.function = FunctionWriter("chain", re.findall(r"[\w.$]+", repr(chain)))
        self._symbols: dict[str, Index] = {}
        self._padding: Value | None = None

    def source(self, source: ChainSource) -> Value:
        """A name in its shape stands for the size of that dim."""
        value = self.function.argument(self._source_type(source), "v")
        sizes = list(value.shape)
        for dim, name in enumerate(parse_entries(source.shape, self.limits)):
            if isinstance(name, str):
                require(name not in self._symbols, f"{name} names two dims, which a type cannot say")
                sizes[dim] = self._symbols[name] = bounded_symbol(name, 0, Site(name, 0))
                position = self.function.fresh("c").name
                self.function.lines += [
                    f"{position} = arith.constant {dim} : index",
                    f"{name} = {value.type.kind}.dim {value.name}, {position} : {value.type}",
                ]
        return Unknown(value.type, tuple(sizes), value.placement, site=value.site)

    def _source_type(self, source: ChainSource) -> Type:
        dims, element = parse_shape(source.shape, self.limits), source.element.strip()
        complaint = f"'{element[:40]}' is not an element type"
        require(re.fullmatch(r"[\w!.<>]+", element), complaint)
        cursor = Cursor(str(Type(source.kind, dims, element, layout=self._layout(source, dims))), self.limits)
        type_ = TypeReader(self.limits).read(cursor)
        require(cursor.finished and type_.dims == dims, complaint)
        return type_

    def _layout(self, source: ChainSource, dims: tuple[Static, ...]) -> Layout | None:
        if source.strides is None and source.offset == 0:
            return None
        require(source.kind == "memref", "only a memref has strides and an offset")
        (offset,) = self.static([source.offset])
        if source.strides is None:
            return Layout(strided_layout(Type("memref", dims, "")).strides, offset)
        return Layout(self.static(source.strides), offset)

    def static(self, entries: Entries) -> tuple[Static, ...]:
        """A name is a `?`."""
        return tuple(entry if isinstance(entry, int) else None for entry in parse_entries(entries, self.limits))

    def numbers(self, entries: Entries | None, what: str) -> tuple[int, ...]:
        found = self.static(given(entries, what))
        require(None not in found, f"{what} must have only numbers")
        return tuple(number or 0 for number in found)

    def indices(self, entries: Entries | None, what: str) -> Shape:
        """A name becomes an argument of the function when it first appears."""
        indices: list[Index] = []
        for entry in parse_entries(given(entries, what), self.limits):
            name = self.function.fresh("n").name if entry is None else entry
            if isinstance(name, str) and name not in self._symbols:
                self.function.declare(site := Site(name, 0), INDEX)
                self._symbols[name] = bounded_symbol(name, 0, site)
            indices.append(name if isinstance(name, int) else self._symbols[name])
        return tuple(indices)

    def padding(self, source: Value) -> Value:
        """One argument serves all the ops that pad."""
        self._padding = self._padding or self.function.argument(source.type.scalar, "pad")
        return self._padding
