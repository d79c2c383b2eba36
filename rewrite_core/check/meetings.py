"""Whether one iteration of an op writes a cell that another iteration of it reads or writes."""

import functools
import itertools
from collections.abc import Sequence
from typing import Literal, NamedTuple

from rewrite_core.algebra.conditions import Condition, all_of, any_of, at_most, equal, implies, inside, mentioned
from rewrite_core.algebra.decide import decide
from rewrite_core.algebra.geometry import Shape, as_integers
from rewrite_core.algebra.index import Index
from rewrite_core.algebra.notation import show
from rewrite_core.check.accesses import Footprint
from rewrite_core.check.graph import Graph
from rewrite_core.check.ledger import Ledger
from rewrite_core.check.places import Place
from rewrite_core.ir.primitives import Value, origin, placed
from rewrite_core.ir.primitives.maps import as_strides
from rewrite_core.limits import remembered

MOST_FACTS = 48

Finding = Literal["apart", "apart unless the layout repeats", "may meet"]


class Trail(NamedTuple):
    """The iteration `position(loops)` touches the element `at` of `view`."""

    view: Value
    footprint: Footprint
    at: Shape

    @property
    def location(self) -> Shape:
        return tuple(placed(formula, self.at) for formula in self.footprint.location)


class Stride(NamedTuple):
    """A loop, and how far each of its steps moves the two operands."""

    size: Index
    written: Index
    other: Index


class MeetingPattern(NamedTuple):
    """All that decides whether two iterations meet. Unit loops, the loops' order and their grouping do not count."""

    buffers: tuple[Value, Value]
    form: Literal["one operand", "two operands", "no strides"]
    loops: tuple[Stride, ...]
    rest: Shape

    def equals(self, other: "MeetingPattern") -> Condition:
        if (self.form, len(self.loops), len(self.rest)) != (other.form, len(other.loops), len(other.rest)):
            return False
        ours, theirs = (itertools.chain(*pattern.loops, pattern.rest) for pattern in (self, other))
        return all_of(map(equal, ours, theirs))

    @property
    def is_trivial(self) -> Condition:
        """When there are no two iterations."""
        sizes = [loop.size for loop in self.loops]
        is_single = self.form != "no strides" and all_of(at_most(size, 1) for size in sizes)
        return any_of((is_single, *(at_most(size, 0) for size in sizes)))


class Meeting(NamedTuple):
    """An output and another operand, over loops of `sizes`. If they are one, `idle` has the loops that it ignores."""

    sizes: Shape
    written: Trail
    other: Trail
    idle: Shape = ()

    def finding(self, graph: Graph, ledger: Ledger, place: Place) -> Finding:
        """For two views of one buffer. The buffer's own indices are tried first, as their formulas stay linear."""
        differ = functools.partial(self._differ, graph, ledger, place)
        buffer = self.written.footprint.buffer
        ours, theirs = (origin(trail.view, trail.at) for trail in (self.written, self.other))
        indices_differ = ours.value is theirs.value is buffer and differ(ours.at, theirs.at)
        if (indices_differ and buffer.type.layout is None) or differ(self.written.location, self.other.location):
            return "apart"
        strides = buffer.addressing.strides if buffer.addressing else ()
        is_open = as_integers((*buffer.shape, *strides)) is None and 0 not in strides
        return "apart unless the layout repeats" if indices_differ and is_open else "may meet"

    def is_in_place(self, place: Place) -> bool:
        """Whether each iteration touches one and the same cell through both."""
        return place.plainly_holds(all_of(map(equal, self.written.location, self.other.location)))

    def _differ(self, graph: Graph, ledger: Ledger, place: Place, ours: Shape, theirs: Shape) -> bool:
        """Whether two formulas of the position are unequal in any two distinct iterations."""
        first, second = (self._any_iteration(letter, graph) for letter in "ij")
        bounds = [inside(index, size) for at in (first, second) for index, size in zip(at, self.sizes, strict=True)]
        facts = place.case.facts.assuming(self.written.footprint.requirement, self.other.footprint.requirement, *bounds)
        meet = all_of(equal(placed(a, first), placed(b, second)) for a, b in zip(ours, theirs, strict=True))
        claim = implies(meet, all_of(map(equal, first, second)))
        if claim is True or facts.assuming(meet).proves(claim):
            return True
        known = ledger.connected(mentioned(facts.conditions_with(claim)[0]), place)
        return decide(claim, facts.assuming(*itertools.islice(known, MOST_FACTS))).status == "proved"

    def _any_iteration(self, letter: str, graph: Graph) -> Shape:
        """The same symbols each time, so that the solver is asked an equal question once."""
        return tuple(
            0 if size == 1 else graph.symbol(("iteration", letter, loop), f"{letter}{loop}").value
            for loop, size in enumerate(self.sizes)
        )


@remembered(256)
def pattern_of(meeting: Meeting) -> MeetingPattern:
    buffers = meeting.written.footprint.buffer, meeting.other.footprint.buffer
    locations = meeting.written.location, meeting.other.location
    ours, theirs = (as_strides(at[0], len(meeting.sizes)) if len(at) == 1 else None for at in locations)
    may_be_empty = tuple(size for size in meeting.idle if not isinstance(size, int) or size < 1)
    if not (ours and theirs):
        return MeetingPattern(buffers, "no strides", (), (*meeting.sizes, *locations[0], *locations[1], *may_be_empty))
    loops = _merged([Stride(*loop) for loop in zip(meeting.sizes, ours.strides, theirs.strides, strict=True)])
    if buffers[0] is buffers[1] and ours == theirs:
        return MeetingPattern(buffers, "one operand", loops, may_be_empty)
    return MeetingPattern(buffers, "two operands", loops, (ours.offset - theirs.offset,))


def _merged(loops: Sequence[Stride]) -> tuple[Stride, ...]:
    kept = [loop for loop in loops if loop.size != 1]
    for outer, inner in itertools.permutations(kept, 2):
        if (outer.written, outer.other) == (inner.written * inner.size, inner.other * inner.size):
            kept.remove(outer)
            kept.remove(inner)
            return _merged([*kept, inner._replace(size=outer.size * inner.size)])
    return tuple(sorted(kept, key=lambda loop: (show(loop.written), show(loop.other), show(loop.size))))
