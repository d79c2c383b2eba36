"""Walks an op whose operands may overlap in memory, so that its loads and writes may not say what it does.

Within one buffer, such an op writes values of which only this is known: the same op on the same cells gives them again.
Whether two buffers alias, or one repeats an address, is the caller's choice. There the first program's op promises
that its iterations do not meet, and the second's needs that promise.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from rewrite_core.check.graph import Graph
from rewrite_core.check.loops import SHARED
from rewrite_core.check.meetings import Meeting, MeetingPattern, Trail, pattern_of
from rewrite_core.check.records import Unmodelled, WrittenType
from rewrite_core.check.unmodelled import settle
from rewrite_core.ir.control import Statement
from rewrite_core.ir.primitives import Allocation, Tabulate, Value, Write
from rewrite_core.ir.primitives.maps import repeats_no_address
from rewrite_core.ir.sweep import Sweep, Visit
from rewrite_core.ir.types import INDEX, Type

if TYPE_CHECKING:
    from rewrite_core.check.walk import Walk

OVERLAP = "an overlap in "  # starts the text of an op whose iterations may meet


def walk_sweep(walk: Walk, sweep: Sweep, statement: Statement) -> None:
    if 0 in sweep.sizes or all(size == 1 for size in sweep.sizes):
        return
    meetings = filter(None, (_meeting(walk, sweep, output, other) for output, other in sweep.pairs()))
    overlapping = [meeting for meeting in meetings if _overlaps(walk, statement, meeting)]
    if overlapping:
        _write_unknown_values(walk, sweep, statement)


def _trail(walk: Walk, visit: Visit) -> Trail:
    view = walk.environment.value(visit.access.view)
    return Trail(view, walk.accesses.footprint(view, None, walk.place), visit.at)


def _meeting(walk: Walk, sweep: Sweep, output: Visit, other: Visit) -> Meeting | None:
    """None where it is plain that the iterations do not meet, or that nothing comes of it."""
    ours, theirs = _trail(walk, output), _trail(walk, other)
    buffers = ours.footprint.buffer, theirs.footprint.buffer
    if buffers[0] is not buffers[1] and _never_alias(walk, *buffers):
        return None
    sizes, loops = tuple(map(walk.environment.index, sweep.sizes)), sweep.loops_of(output)
    is_in_place = output is other or (ours == theirs and len(loops) == len(sizes))
    if is_in_place and repeats_no_address(ours.view.shape, ours.view.addressing):
        return None
    if output is not other:
        meeting = Meeting(sizes, ours, theirs)
        is_idle = buffers[0] is buffers[1] and sweep.only_copies(output, other) and meeting.is_in_place(walk.place)
        return None if is_idle else meeting
    idle = tuple(size for loop, size in enumerate(sizes) if loop not in loops)
    return Meeting(tuple(size if loop in loops else 1 for loop, size in enumerate(sizes)), ours, ours, idle)


def _never_alias(walk: Walk, first: Value, second: Value) -> bool:
    """Of two buffers. One that an opaque op, a loop or a branch gives may be any that is not private."""
    if first in walk.memory or second in walk.memory:
        return True
    graph, both = walk.graph, (first, second)
    if any(isinstance(buffer, Allocation) for buffer in both):
        return all(isinstance(buffer, Allocation) or is_given(graph, buffer) for buffer in both)
    return all(buffer in graph.externals and buffer.name.startswith("@") for buffer in both)


def is_given(graph: Graph, buffer: Value) -> bool:
    return buffer in graph.inputs or buffer in graph.externals


def _overlaps(walk: Walk, statement: Statement, meeting: Meeting) -> bool:
    """Both programs take an equal pattern at one place the same way, even if only one has the means to decide it."""
    pattern = pattern_of(meeting)
    is_proved = False
    if pattern.buffers[0] is pattern.buffers[1]:
        finding = meeting.finding(walk.graph, walk.ledger, walk.place)
        may_meet = finding == "may meet" and not walk.is_promised(pattern)
        if walk.accesses.overlapping.setdefault((pattern, walk.place), may_meet):
            return True
        is_proved = finding == "apart"
    walk.keep_apart(statement, pattern, is_proved)
    return False


def _write_unknown_values(walk: Walk, sweep: Sweep, statement: Statement) -> None:
    """They follow from the cells that each iteration touches, what those held before, and what the body computes."""
    graph, environment = walk.graph, walk.environment
    sizes = tuple(map(environment.index, sweep.sizes))
    trails = [_trail(walk, visit) for visit in (*sweep.inputs, *sweep.outputs)]
    operands: list[tuple[Value, str]] = [
        (graph.intern(Tabulate(INDEX.with_shape(sizes), sizes, formula)), "that gives the addresses")
        for trail in trails
        for formula in trail.location
    ]
    body = environment.inner(walk.place)
    loads = [*(visit.access for visit in sweep.inputs), *sweep.updated]
    for number, load in enumerate(loads):
        if load:
            operands.append((held := environment.value(load), load.view.name))
            body.bind(load, _any_elements(graph, ("operand", number), held))
    writes = [visit.access for visit in sweep.outputs if isinstance(visit.access, Write)]
    results = [body.value(write.value, walk.required) for write in writes]
    operands += ((result, "that gives the body") for result in results)
    buffers = [trail.footprint.buffer for trail in trails]
    text = f"{OVERLAP}{sweep.kind} {list(map(buffers.index, buffers))} {list(map(bool, loads))}"
    values, spellings = tuple(value for value, _ in operands), tuple(WrittenType(name, None) for _, name in operands)
    settle(walk, op := Unmodelled(statement, text, "pure", values, spellings, walk.memory[SHARED], (), walk.place))
    for number, (write, result) in enumerate(zip(writes, results, strict=True)):
        environment.bind(write, _any_elements(graph, (op.key, number), result))


def _any_elements(graph: Graph, key: tuple[object, int], like: Value) -> Value:
    """The same for one key, however the sizes are written."""
    leaf = graph.leaf(key, Type("tensor", (None,) * len(like.shape), like.type.element), None)
    return graph.guarded(leaf, True, sizes=like.shape)


def describe_overlap(op: str) -> str:
    return f"the output of {op} may repeat an address, or overlap another operand other than element by element"


def condition_of(pattern: MeetingPattern) -> str:
    """What the caller must do to make the iterations meet."""
    written, other = pattern.buffers
    return f"{written.name} repeats an address" if written is other else f"{other.name} and {written.name} alias"
