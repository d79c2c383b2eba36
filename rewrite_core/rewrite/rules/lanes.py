"""A chain of ops that only move lanes, as no op or one.

A few lanes are followed back through the chain. They leave at most one op of each kind that could do the same, and the
prover decides whether it does.
"""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Range, Shape, one_step
from rewrite_core.algebra.index import product
from rewrite_core.algebra.notation import show_list
from rewrite_core.dialects import DEFINITIONS, op_name
from rewrite_core.dialects.vector.lanes import POISON_LANE
from rewrite_core.ir.composite import Composite, compose
from rewrite_core.ir.inference import make_slice, make_transpose
from rewrite_core.ir.primitives import (
    Broadcast,
    Insert,
    Poison,
    Read,
    ShapeCast,
    Slice,
    Transpose,
    Value,
    follow,
    origin,
)
from rewrite_core.proof.prover import prove
from rewrite_core.rewrite.rules import build
from rewrite_core.rewrite.rules.rule import Derivation, rule
from rewrite_core.rewrite.rules.vectors import can_broadcast

Trail = dict[Value, Shape]  # each op that a lane passes through, nearest first, and the lane's position in it
MOST_MOVES = 256
_LISTING = ("vector.shuffle", "vector.from_elements")  # they name each lane


def _moves_lanes(value: Value) -> bool:
    if isinstance(value, Composite):
        return value.op.name in (*_LISTING, "vector.to_elements")
    is_move = isinstance(value, (Slice, Insert, Transpose, Broadcast, ShapeCast))
    return is_move and "vector" in (value.type.kind, value.operands[0].type.kind)


def _trail(op: Value, at: Shape) -> Trail:
    trail: Trail = {}
    for value, position in follow(op, at):
        if value.site:
            trail[value] = position
            if not _moves_lanes(value) or len(trail) > MOST_MOVES:
                break
    return trail


@rule(Slice, Insert, Transpose, Broadcast, ShapeCast, Composite)
def merge_lane_moves(op: Value, derivation: Derivation) -> Value | None:
    """A chain of vector ops that only move lanes becomes no op, or one, if that puts each lane in the same place."""
    if not _moves_lanes(op) or not (op_name(op) in _LISTING or any(map(_moves_lanes, op.operands))):
        return None
    if isinstance(op, Insert) and _is_hopeless(op):
        return None
    rank = len(op.shape)
    units = [(0,) * rank if size == 1 else one_step(rank, dim) for dim, size in enumerate(op.shape)]
    lanes = [(0,) * rank, *units, tuple(size - 1 for size in op.shape)]
    written = [tuple(part.offset for part in op.window)] if isinstance(op, Insert) else []
    trails = [_trail(op, at) for at in (*lanes, *written)]
    for source in reversed(trails[0]):
        if source is not op and all(source in trail for trail in trails):
            positions = [trail[source] for trail in trails[: len(lanes)]]
            for candidate in _candidates(op, source, positions, derivation.facts):
                if _replaces(candidate, op, source, trails, derivation):
                    return candidate
    return _as_shuffle(op, derivation)


def _inserts_under(op: Value) -> tuple[int, Value]:
    """How many lanes a run of inserts writes, and the vector that it starts from."""
    written = 0
    for _ in range(MOST_MOVES):
        if not isinstance(op, Insert):
            break
        written, op = written + op.source.type.element_count, op.dest
    return written, op


def _is_hopeless(op: Insert) -> bool:
    """Tells quickly that a vector which is being filled lane by lane is not full yet, or takes too many inserts."""
    written, start = _inserts_under(op)
    if written >= op.type.element_count:
        return False
    if isinstance(start, Insert):
        return True
    ours, theirs = (_trail(value, (0,) * len(value.shape)) for value in (op.source, start))
    return ours.keys().isdisjoint(theirs)


def _candidates(op: Value, source: Value, positions: Sequence[Shape], facts: Facts) -> Iterator[Value]:
    """`positions` are, in `source`, those of the first lane, of its neighbour along each dim, and of the last lane."""
    first, *neighbours, last = positions
    if source.type == op.type:
        yield source
    if op.type.kind == "vector":
        if source.type.kind == "vector" and product(source.shape) == product(op.shape):
            yield ShapeCast(op.type, source)
        if can_broadcast(source.shape, op.shape):
            yield Broadcast(op.type, source)
    if source.type.kind != "vector":
        return
    walked = [next((dim for dim, index in enumerate(at) if index != first[dim]), None) for at in neighbours]
    idle = [dim for dim in range(len(first)) if dim not in walked]
    if len(first) == len(walked) and len(idle) == walked.count(None):
        yield make_transpose(source, [idle.pop(0) if dim is None else dim for dim in walked])
    window = tuple(Range(facts.simplify(begin), end - begin + 1) for begin, end in zip(first, last, strict=True))
    if all(isinstance(part.size, int) and part.size > 0 for part in window):
        if len(window) == len(op.shape) and all(isinstance(part.offset, int) for part in window):
            yield make_slice(source, window)
        elif build.position_length(source, window, len(op.shape), facts) is not None:
            yield build.vector_slice(source, window, len(op.shape), facts)


def _replaces(candidate: Value, op: Value, source: Value, trails: Sequence[Trail], derivation: Derivation) -> bool:
    skipped = _between(op, [source], trails)
    if candidate.type != op.type or not (skipped or candidate is source or op_name(op) in _LISTING):
        return False
    if any(origin(candidate, trail[op], source).at != trail[source] for trail in trails):
        return False
    if prove(op, candidate, derivation.facts).status != "proved":
        return False
    derivation.matched(*skipped)
    lines = (f"lane {show_list(trail[op])} is {source.name}{show_list(trail[source])}" for trail in trails)
    derivation.show(*dict.fromkeys(lines))
    outcome = "where it was" if candidate is source else f"where one {op_name(candidate)} puts it"
    derivation.passed(f"each lane comes from {source.name}, and ends {outcome}")
    return True


def _between(op: Value, sources: Sequence[Value], trails: Sequence[Trail]) -> list[Value]:
    """The ops that the lanes pass after they leave the sources, producers first."""
    passed = {value for trail in trails for value in takewhile(lambda value: value not in sources, trail)} - {op}
    return sorted(passed, key=lambda value: (value.depth, value.site.position if value.site else 0))


def _as_shuffle(op: Value, derivation: Derivation) -> Value | None:
    """Only where the text already has an entry or an op for each lane, so that the cost follows the text's size."""
    count = op.type.element_count
    is_listed = op_name(op) in _LISTING or (isinstance(op, Insert) and _is_filled_lane_by_lane(op, count))
    if op.type.rank != 1 or op.type.scalable or count > MOST_MOVES or not is_listed:
        return None
    trails = [_trail(op, (lane,)) for lane in range(count)]
    lanes = [_last_row(op, trail) for trail in trails]
    sources = list(dict.fromkeys(lane.value for lane in lanes if lane))
    skipped = _between(op, sources, trails)
    if not 1 <= len(sources) <= 2 or op in sources or not skipped:
        return None
    mask = tuple(
        lane.at[0] + sources.index(lane.value) * sources[0].type.element_count if lane else POISON_LANE
        for lane in lanes
    )
    derivation.matched(*skipped)
    derivation.passed(f"the lanes are {show_list(mask)} of {' and then '.join(source.name for source in sources)}")
    return compose(DEFINITIONS["vector.shuffle"], v1=sources[0], v2=sources[-1], mask=mask)


def _is_filled_lane_by_lane(op: Value, count: int) -> bool:
    for _ in range(min(count, MOST_MOVES)):
        if not isinstance(op, Insert) or op.source.type.kind != "scalar":
            return False
        op = op.dest
    return True


def _last_row(op: Value, trail: Trail) -> Read | None:
    """The farthest vector on the trail that a shuffle can take the lane from. None for a lane that is poison."""
    if isinstance(origin(op, trail[op]).value, Poison):
        return None
    rows = (value for value, at in reversed(trail.items()) if len(at) == 1 and isinstance(at[0], int))
    row = next(value for value in rows if not value.type.scalable)
    return Read(row, trail[row])
