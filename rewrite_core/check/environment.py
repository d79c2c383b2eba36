"""Moves one program's pure values into the shared graph."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from typing import TypeVar

from rewrite_core.algebra.conditions import (
    VSCALE,
    Condition,
    all_of,
    at_least,
    conjuncts,
    indices_in,
    map_indices,
    truth,
)
from rewrite_core.algebra.index import Index, Symbol, as_symbol, substitute, symbols_in
from rewrite_core.algebra.site import UNNAMED, Site
from rewrite_core.check.folds import folded
from rewrite_core.check.graph import Graph
from rewrite_core.check.places import Place
from rewrite_core.check.report import UnsureError
from rewrite_core.ir.composite import Composite
from rewrite_core.ir.graph import cone
from rewrite_core.ir.primitives import (
    Constant,
    Dim,
    Number,
    Select,
    Unknown,
    Value,
)
from rewrite_core.ir.primitives.maps import POSITION_SYMBOLS
from rewrite_core.ir.types import INDEX
from rewrite_core.proof.numbers import Numbered

Key = TypeVar("Key")
Entry = TypeVar("Entry")
_VSCALE = as_symbol(VSCALE)


class Environment:
    """What the values of one run of a block stand for. A new run of the block gets a new one."""

    def __init__(
        self, graph: Graph, place: Place, number_of: Callable[[Value], Numbered], parent: Environment | None = None
    ) -> None:
        self.graph, self.place, self.number_of = graph, place, number_of
        # Each has this block's entries first, and then those of the blocks around it.
        self._known: list[dict[Value | Site, Value]] = [{}, *parent._known] if parent else [{}]
        self._numbers: list[dict[Symbol, Numbered]] = [{}, *parent._numbers] if parent else [{}]
        self._indices: dict[Index, Index] = {}

    def inner(self, place: Place) -> Environment:
        return Environment(self.graph, place, self.number_of, self)

    def lookup(self, source: Value | Site) -> Value | None:
        return _nearest(self._known, source)

    def bind(self, source: Value | Site, node: Value) -> None:
        """The symbols that stand for the source's sizes and strides come to stand for the node's."""
        self._known[0][source] = node
        if isinstance(source, Site):
            return
        if source.site:
            self._known[0][source.site] = node
        numbers = list(zip(source.shape, node.shape, strict=False)) if isinstance(source, Unknown) else []
        if source.addressing and node.addressing:
            numbers += zip(source.addressing.strides, node.addressing.strides, strict=False)
            numbers.append((source.addressing.offset, node.addressing.offset))
        for own, shared in numbers:
            symbol = as_symbol(own)
            if symbol and symbol is not _VSCALE and not symbol.holder and not _nearest(self._numbers, symbol):
                self._numbers[0][symbol] = Numbered(shared)

    def number(self, symbol: Symbol) -> Numbered:
        if found := _nearest(self._numbers, symbol):
            return found
        if symbol is _VSCALE or symbol in POSITION_SYMBOLS:
            self.graph.uses_vscale |= symbol is _VSCALE
            return Numbered(symbol.value)
        if not symbol.holder:
            what = "a size or stride inside an op" if UNNAMED in symbol.name else symbol.name
            raise UnsureError(f"what {what} stands for is not known")
        number = self._numbers[0][symbol] = self.number_of(self.value(symbol.holder))
        return number

    def index(self, index: Index) -> Index:
        if isinstance(index, int):
            return index
        if index not in self._indices:
            self._indices[index] = substitute(index, lambda symbol: self.number(symbol).formula)
        return self._indices[index]

    def condition(self, condition: Condition) -> Condition:
        return map_indices(condition, self.index)

    def validity(self, indices: Iterable[Index]) -> Condition:
        """When none of the indices is poison."""
        return all_of(self.number(symbol).validity for symbol in symbols_in(indices))

    def holds(self, condition: Condition) -> Condition:
        """The condition, and that no index in it is poison."""
        return all_of((self.condition(condition), self.validity(indices_in([condition]))))

    def value(self, source: Value, required: Collection[Condition] = ()) -> Value:
        """`required` holds what the op is undefined without, which therefore cannot make its result poison."""
        if found := self.lookup(source):
            return found
        for value in cone([source], lambda value: not self.lookup(value), _sources):
            self.bind(value, node := self._moved(value, required))
        return node

    def _moved(self, source: Value, required: Collection[Condition]) -> Value:
        graph = self.graph
        if isinstance(source, Unknown):
            return self._retyped(source)
        if isinstance(source, Composite):
            return self._composite(source, required)
        if isinstance(source, Number):
            return self._scalar(source, self.index(source.index), self.condition(source.needs))
        if isinstance(source, Dim):
            size = self.value(source.source).shape[source.dim]
            return self._scalar(source, size, all_of((at_least(size, 0), self.validity([source.formula]))))
        if isinstance(source, Constant) and source.formula is not None:
            return graph.scalar(source.type, Numbered(source.formula))
        if isinstance(source, Constant):
            return graph.constant(source)
        if isinstance(source, Select) and not source.condition.shape:
            chosen, validity = self.number_of(self.value(source.condition))
            either = graph.either(truth(chosen), self.value(source.then), self.value(source.otherwise))
            if isinstance(either, Number):
                either = self._scalar(either, either.index, either.needs, has_inputs=False)
            return graph.guarded(either, validity)
        return graph.guarded(folded(graph, source.mapped(self.value, self.index)), self.validity(source.indices))

    def _composite(self, source: Composite, required: Collection[Condition]) -> Value:
        inner = self.value(source.expansion)
        given = {*conjuncts(inner.defined), *required}
        needs = [(own.about, self.condition(own.condition)) for own in source.open_requirements]
        needs.append(("operand", self.validity(source.indices)))
        parts = [(about, part) for about, condition in needs for part in conjuncts(condition) if part not in given]
        sizes = tuple(n if isinstance(n, int) else m for n, m in zip(source.shape, inner.shape, strict=True))
        fits = all_of(part for about, part in parts if about == "size")
        in_destination = all_of(part for about, part in parts if about == "destination")
        rest = all_of(part for about, part in parts if about not in ("size", "destination"))
        return self.graph.guarded(inner, rest, fits, in_destination, sizes)

    def _scalar(self, source: Value, index: Index, needs: Condition, has_inputs: bool = True) -> Value:
        own = all_of(part for part in conjuncts(needs) if not self.place.plainly_holds(part))
        validity = all_of((own, self.validity(source.indices))) if has_inputs else own
        return self.graph.scalar(
            source.type, Numbered(self.graph.shortened(self.place.simplified(index), source.name), validity)
        )

    def _retyped(self, source: Unknown) -> Value:
        """An assumption may use as an index a value whose type the text does not spell."""
        untyped = self.lookup(source.site) if source.site else None
        if not untyped or source.type != INDEX or not source.site:
            what = "a result that has no name" if source.name == UNNAMED else source.name
            raise UnsureError(f"{what} is used where it has no value")
        return self.graph.leaf(self.graph.keys[untyped], INDEX, source.site)


def _nearest(blocks: list[dict[Key, Entry]], key: Key) -> Entry | None:
    for entries in blocks:
        if key in entries:
            return entries[key]
    return None


def _sources(value: Value) -> tuple[Value, ...]:
    return (value.expansion,) if isinstance(value, Composite) else value.operands
