"""Works out which cells a load or a write touches, and when that is defined."""

from collections.abc import Hashable
from typing import NamedTuple

from rewrite_core.algebra.conditions import Condition, all_of, at_least, implies, inside, less, truth
from rewrite_core.algebra.geometry import Shape
from rewrite_core.algebra.index import Index, product
from rewrite_core.check.graph import Graph
from rewrite_core.check.nodes import Fetch, Store
from rewrite_core.check.places import Place
from rewrite_core.ir.primitives import (
    Gather,
    Read,
    Value,
    View,
    address_of,
    buffer_of,
    follow,
    formula_at,
    origin,
    position,
)
from rewrite_core.ir.primitives.maps import addressing_of
from rewrite_core.ir.types import MEMORY, Type
from rewrite_core.proof.cases import Case


class Lineage(NamedTuple):
    """What a value and all its strict operands need, and which kinds of view are among them."""

    defined: Condition
    gathers: bool
    reinterprets: bool


class Footprint(NamedTuple):
    """The cells that an access touches, and what it needs.

    `requirement` must hold for each `position(rank)`. `implied` is what follows from it for the first and the last
    position, with the consistent sizes of a value that is written. `within` keeps a view that sets its own addresses
    inside its buffer, whose size it does not state.
    """

    buffer: Value
    sizes: Shape
    location: Shape
    mask: Value | None
    is_linear: bool
    requirement: Condition
    implied: Condition
    within: Condition

    @property
    def cells(self) -> Hashable:
        return self.buffer, self.sizes, self.location, self.mask


class Accesses:
    """Both programs share one, since most of their accesses are the same."""

    def __init__(self, graph: Graph) -> None:
        self.overlapping: dict[tuple[Hashable, Place], bool] = {}  # whether the iterations of a pattern may meet
        self._graph = graph
        self._lineages: dict[Value, Lineage] = {}
        self._footprints: dict[tuple[Value, Value | None, Place], Footprint] = {}

    def _lineage(self, value: Value) -> Lineage:
        stack = [value]
        while stack:
            top = stack[-1]
            if missing := [operand for operand in top.strict_operands if operand not in self._lineages]:
                stack += missing
                continue
            above = [self._lineages[operand] for operand in stack.pop().strict_operands]
            self._lineages[top] = Lineage(
                all_of((*(known.defined for known in above), top.defined)),
                isinstance(top, Gather) or any(known.gathers for known in above),
                self._reinterprets(top) or any(known.reinterprets for known in above),
            )
        return self._lineages[value]

    def _reinterprets(self, view: Value) -> bool:
        """The view that a binding is taken as promises that the buffer is that large."""
        is_binding = isinstance(view, View) and view.source in self._graph.externals and None in view.source.type.dims
        return isinstance(view, View) and not is_binding

    def footprint(self, view: Value, mask: Value | None, place: Place) -> Footprint:
        if (view, mask, place) not in self._footprints:
            self._footprints[view, mask, place] = self._new_footprint(view, mask, place)
        return self._footprints[view, mask, place]

    def _new_footprint(self, view: Value, mask: Value | None, place: Place) -> Footprint:
        lineage, buffer, sizes = self._lineage(view), buffer_of(view), view.shape
        at = tuple(0 if size == 1 else index for size, index in zip(sizes, position(len(sizes)), strict=True))
        address = address_of(view, at)
        location = origin(view, at).at if address is None else (place.simplified(address),)
        requirement = all_of((lineage.defined, not mask or self._lineage(mask).defined))
        each: Condition = True
        implied: Condition = True
        within: Condition = True
        if lineage.gathers:
            symbols = iter(position(len(sizes)))  # the same ones, whichever unit dims the access has
            lane = tuple(0 if size == 1 else next(symbols) for size in sizes)
            each = self._if_touched(view, mask, lane, _elements_defined(view, lane), place)
            ends = ((0,) * len(sizes), tuple(size - 1 for size in sizes))
            implied = all_of(self._if_touched(view, mask, end, _elements_defined(view, end), place) for end in ends)
        if lineage.reinterprets:
            within = address is not None and self._if_touched(view, mask, at, _in_buffer(location[0], buffer), place)
        is_linear = bool(view.addressing)
        return Footprint(buffer, sizes, location, mask, is_linear, all_of((requirement, each)), implied, within)

    def _if_touched(self, view: Value, mask: Value | None, at: Shape, claim: Condition, place: Place) -> Condition:
        in_view = all_of(map(inside, at, view.shape))
        formula = formula_at(mask, at) if mask else 1
        if formula is None:
            holder, lane = origin(mask or view, at)
            facts = place.case.facts.assuming(in_view)
            formula = self._graph.name(Read(holder, tuple(map(facts.normal, lane)))).formula
        return implies(all_of((in_view, truth(formula))), claim)

    def fetch(self, footprint: Footprint, memory: Value, type_: Type) -> Value:
        number = self._graph.buffer_number(footprint.buffer)
        return self._graph.intern(Fetch(type_, memory, number, footprint.sizes, footprint.location))

    def store(self, footprint: Footprint, memory: Value, value: Value, case: Case) -> Value:
        """Writing what is there already changes nothing."""
        number, nesting = self._graph.buffer_number(footprint.buffer), _nesting(footprint, case)
        store = Store(MEMORY, memory, number, footprint.sizes, footprint.location, value, footprint.mask, nesting)
        at = position(len(footprint.sizes))
        for here in follow(value, at, stop=memory):
            if here.value.defined is not True or here.value.element_defined(here.at) is not True:
                break
            if here.value is memory and here.at == store.cell(at):
                return memory
        return self._graph.intern(store)


def _elements_defined(view: Value, at: Shape) -> Condition:
    return all_of(here.value.element_defined(here.at) for here in follow(view, at))


def _in_buffer(address: Index, buffer: Value) -> Condition:
    """False where the buffer's layout may have gaps."""
    return buffer.type.ranked and buffer.type.layout is None and inside(address, product(buffer.shape))


def _nesting(footprint: Footprint, case: Case) -> tuple[int, ...] | None:
    sizes = footprint.sizes
    dims = [dim for dim, size in enumerate(sizes) if size != 1]
    if len(footprint.location) != 1 or not footprint.is_linear:
        return None
    strides = addressing_of(footprint.location[0], len(sizes)).strides
    static = {dim: stride for dim, stride in enumerate(strides) if isinstance(stride, int)}
    if not static.keys() >= set(dims):  # to find a position would take a division by a symbol
        return None
    dims.sort(key=static.__getitem__, reverse=True)
    case = case.assuming(footprint.requirement, *(at_least(size, 1) for size in sizes))
    span: Index = 0
    for dim in reversed(dims):
        if case.unproved(less(span, strides[dim])):
            return None
        span = span + strides[dim] * (sizes[dim] - 1)
    return tuple(dims)
