"""Steps over many inserts at once, by a box that holds all their windows.

The runs of a chain nest as the digits of a skew binary number do, so any of its n inserts is O(log n) steps away.
"""

from typing import NamedTuple, TypeGuard

from rewrite_core.algebra.conditions import at_least
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Range
from rewrite_core.algebra.index import Index, inline, substitute
from rewrite_core.ir.primitives import Insert, Read, Value
from rewrite_core.limits import remembered


class Extent(NamedTuple):
    """The lowest and the highest index."""

    low: Index
    high: Index


Box = tuple[Extent | None, ...]  # None for a dim in which no bounds are known


class Run(NamedTuple):
    """`length` inserts, each into the one before and the first into `base`. None of them writes outside `box`."""

    length: int
    base: Value
    box: Box

    def misses(self, other: Box, facts: Facts) -> bool:
        """Whether intervals alone show that it writes nothing in the other box. A full proof would cost too much."""
        pairs = [(ours, theirs) for ours, theirs in zip(self.box, other, strict=True) if ours and theirs]
        gaps = (gap for ours, theirs in pairs for gap in (theirs.low - ours.high, ours.low - theirs.high))
        return any((gap if isinstance(gap, int) else facts.interval(gap)[0]) >= 1 for gap in gaps)


class _Runs(NamedTuple):
    whole: Run  # back to the start of the chain
    digit: Run
    alone: Run


@remembered(1)
def _runs_of_this_request() -> dict[Insert, _Runs]:
    return {}


def box_around(window: tuple[Range, ...]) -> Box:
    return tuple(map(_extent, window))


def before_inserts(element: Read, goal: Value, facts: Facts) -> Read | None:
    """The same element under the runs of inserts that all miss it. If one is poison, anything may replace it."""
    value, at = element
    if not _ends_a_run(value) or isinstance(goal, Insert):
        return None
    point = tuple(_extent_of_index(inline(index), facts) for index in at)
    least_depth = goal.depth - 1  # not past where the sides meet
    while _ends_a_run(value) and (run := longest_missed_run(value, point, facts, least_depth)):
        value = run.base
    return None if value is element.value else Read(value, at)


def _ends_a_run(value: Value) -> TypeGuard[Insert]:
    return isinstance(value, Insert) and isinstance(value.dest, Insert)


def under_static_inserts(element: Read, least_depth: int) -> Read:
    """The same element under the inserts that are always defined, and whose numbers show that they miss it."""
    value, at = element
    while isinstance(value, Insert) and value.depth > least_depth and value.defined is True and value.misses(at):
        value = value.dest
    return Read(value, at)


def _extent_of_index(index: Index, facts: Facts) -> Extent:
    """Bounds without the element's own position, so that the gap to a window is usually a plain number."""
    rest = substitute(index, lambda symbol: None if symbol.site or symbol.facts else 0)
    low, high = facts.interval(index - rest)
    return Extent(rest + low, rest + high) if isinstance(low, int) and isinstance(high, int) else Extent(index, index)


def longest_missed_run(last: Insert, box: Box, facts: Facts, least_depth: int = 0) -> Run | None:
    """A run that ends in `last` and writes nothing in the box. Its base has at least the given depth."""
    runs = {run.length: run for run in _runs_ending_in(last) if run.base.depth >= least_depth}
    return next((run for run in runs.values() if run.misses(box, facts)), None)


def _runs_ending_in(last: Insert) -> _Runs:
    known, waiting = _runs_of_this_request(), list[Insert]()
    value: Value = last
    while isinstance(value, Insert) and value not in known:
        waiting.append(value)
        value = value.dest
    for insert in reversed(waiting):
        known[insert] = _runs_of(insert, known)
    return known[last]


def _runs_of(insert: Insert, known: dict[Insert, _Runs]) -> _Runs:
    alone = Run(1, insert.dest, box_around(insert.window))
    if not isinstance(insert.dest, Insert):
        return _Runs(alone, alone, alone)
    whole, digit, _ = known[insert.dest]
    earlier = known[digit.base].digit if isinstance(digit.base, Insert) else None
    if earlier and earlier.length == digit.length:
        return _Runs(_joined(alone, whole), _joined(_joined(alone, digit), earlier), alone)
    return _Runs(_joined(alone, whole), alone, alone)


def _extent(part: Range) -> Extent | None:
    stride = 1 if part.size == 1 else part.stride
    if not isinstance(stride, int):
        return None
    first, last = inline(part.offset), inline(part.last)
    return Extent(first, last) if stride >= 0 else Extent(last, first)


def _joined(later: Run, earlier: Run) -> Run:
    return Run(later.length + earlier.length, earlier.base, tuple(map(_around_both, later.box, earlier.box)))


def _around_both(one: Extent | None, other: Extent | None) -> Extent | None:
    if not one or not other:
        return None
    lows, highs = _in_order(one.low, other.low), _in_order(one.high, other.high)
    return Extent(lows[0], highs[1]) if lows and highs else None


def _in_order(one: Index, other: Index) -> tuple[Index, Index] | None:
    facts = Facts()
    if facts.proves(at_least(other, one)):
        return one, other
    return (other, one) if facts.proves(at_least(one, other)) else None
