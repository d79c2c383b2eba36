"""A loop as a function from the values that it changes, memory among them, to their next values."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from rewrite_core.algebra.conditions import Condition, all_of, at_least, at_most, less
from rewrite_core.algebra.geometry import Shape
from rewrite_core.algebra.index import Index, Symbol
from rewrite_core.algebra.site import Site
from rewrite_core.check.graph import Graph
from rewrite_core.check.places import Frame, Gate, Induction, Place
from rewrite_core.ir.control import Statement
from rewrite_core.ir.primitives import Value
from rewrite_core.ir.types import MEMORY, Type

# The number of a carried value, a private buffer, or None for the memory that all other buffers share.
Slot = int | Value | None
State = dict[Slot, Value]
SHARED = None


class Bounds(NamedTuple):
    lower: Index
    uppers: Shape
    step: Index

    def variable(self, trip: Index) -> Index:
        return self.lower + self.step * trip

    def runs(self, trip: Index) -> Condition:
        return all_of(less(self.variable(trip), upper) for upper in self.uppers)

    def few_trips(self, place: Place, most: int) -> int | None:
        """The number of iterations, if it is known and is at most `most`."""
        spans = [upper - self.lower for upper in self.uppers]
        if len(spans) == 1 and isinstance(spans[0], int) and isinstance(self.step, int) and self.step > 0:
            trips = max(-(-spans[0] // self.step), 0)
            return trips if trips <= most else None
        short = [span for span in spans if place.plainly_holds(at_most(span, self.step))]
        if any(place.plainly_holds(at_most(span, 0)) for span in short):
            return 0
        return 1 if short and place.plainly_holds(self.runs(0)) else None

    def counter(self, name: str, trip: Symbol) -> Induction:
        runs = all_of((at_least(trip.value, 0), at_least(self.step, 1), self.runs(trip.value)))
        return Induction(name, trip, self.variable(trip.value), runs)


class Carried(NamedTuple):
    """How the text spells a carried value. `sizes` is set if each iteration keeps its shape."""

    type: Type = MEMORY
    argument: Site | None = None
    result: Site | None = None
    sizes: Shape | None = None


@dataclass(eq=False)
class Fold:
    """One range of a loop. `iterate` walks its body once, in a frame, for a value of the variable and a state."""

    statement: Statement
    name: str  # of its variable
    bounds: Bounds
    parallel: bool
    has_events: bool
    is_needed: bool  # it changes memory, or a result is used
    place: Place
    initial: State
    carried: Mapping[Slot, Carried]
    iterate: Callable[[Frame, Index, State], State]
    frame: Frame = field(init=False)
    arguments: State = field(default_factory=dict)
    yielded: State = field(default_factory=dict)
    results: State = field(default_factory=dict)
    entry: Gate = field(default_factory=Gate)
    exit: Gate = field(default_factory=Gate)

    def own_frame(self, graph: Graph) -> Frame:
        depth = self.place.frame.depth + 1
        name = self.name if (self.bounds.lower, self.bounds.step) == (0, 1) else f"iteration({self.name})"
        return Frame(self.place.frame, depth, self.bounds.counter(self.name, graph.symbol((depth, name), name)))

    def leaf(self, graph: Graph, key: Hashable, slot: Slot, is_result: bool) -> Value:
        type_, argument, result, sizes = self.carried.get(slot, Carried())
        return graph.leaf((key, slot, is_result, sizes), type_, result if is_result else argument, sizes)
