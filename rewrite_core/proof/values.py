"""What must hold for one value to replace another: the same shape, and each element the same unless it was poison."""

import heapq
import itertools
from collections.abc import Callable, Generator, Iterator, Sequence

from rewrite_core.algebra.conditions import Condition, all_of, any_of, at_least, at_most, equal, implies, truth
from rewrite_core.algebra.geometry import Shape
from rewrite_core.ir.primitives import Insert, Read, Value, formula_at
from rewrite_core.ir.types import MEMORY
from rewrite_core.proof.cases import Case, Lemma, Obligation
from rewrite_core.proof.elements import Claims, same_element
from rewrite_core.proof.positions import any_position, every_position, lane_count

FEW_INSERTS = 6
LANES_PER_INSERT = 16
MOST_VALUES_COUNTED = 400


def same_value(before: Value, after: Value, case: Case) -> Claims:
    case = case.entering(before)
    same_rank = len(before.shape) == len(after.shape)
    yield Obligation("shape", same_rank and all_of(map(equal, before.shape, after.shape)), case.facts, after)
    if _is_built_from_pieces(before, after):
        for lane in every_position(before.shape):
            yield from same_element(Read(before, lane), Read(after, lane), case)
    elif 0 not in before.shape:
        at, filled = any_position(before.shape, case)
        yield from same_element(Read(before, at), Read(after, at), filled)


def _is_built_from_pieces(before: Value, after: Value) -> bool:
    """Whether two small values have so many static inserts that to go lane by lane costs less than to split on each."""
    lanes = lane_count(before.shape)
    if not lanes or max(before.depth, after.depth) < FEW_INSERTS // 2:
        return False
    apart = itertools.islice(_until_they_meet(before, after, _small_operands), MOST_VALUES_COUNTED)
    enough = max(FEW_INSERTS, lanes // LANES_PER_INSERT)
    inserts = list(itertools.islice((value for value, _ in apart if isinstance(value, Insert)), 2 * enough))
    return len(inserts) >= enough and all(isinstance(index, int) for insert in inserts for index in insert.indices)


def _small_operands(value: Value) -> list[Value]:
    return [operand for operand in value.operands if lane_count(operand.shape) and operand.type != MEMORY]


def defined_when_empty(before: Value, after: Value, case: Case) -> Claims:
    """An empty value has no element whose proof would show that it is not wholly poison."""
    if all(isinstance(size, int) and size > 0 for size in before.shape):
        return
    apart = list(_until_they_meet(before, after, lambda value: value.strict_operands))
    case = case.entering(before).assuming(*(value.defined for value, is_first in apart if is_first))
    owed = [(value, part) for value, is_first in apart[::-1] if not is_first for part in case.unproved(value.defined)]
    sizes = [size for size in before.shape if case.unproved(at_least(size, 1))] if owed else []
    if sizes:
        empty = case.assuming(any_of(at_most(size, 0) for size in sizes))
        yield from (Obligation("defined", part, empty.facts, value) for value, part in owed)


def _until_they_meet(
    before: Value, after: Value, operands: Callable[[Value], Sequence[Value]]
) -> Iterator[tuple[Value, bool]]:
    """The values that only one of the two depends on, deepest first, each with whether that is the first."""
    sides, order = {before: {True}, after: {False}}, itertools.count()
    heap = [(-value.depth, next(order), value) for value in sides]
    heapq.heapify(heap)
    while heap and before is not after:
        *_, value = heapq.heappop(heap)
        if len(sides[value]) == 2:
            continue
        yield value, True in sides[value]
        for operand in operands(value):
            if operand not in sides:
                heapq.heappush(heap, (-operand.depth, next(order), operand))
            sides[operand] = sides.get(operand, set()) | sides[value]


def same_lanes_written(
    ours: tuple[Value | None, Shape],
    theirs: tuple[Value | None, Shape],
    case: Case,
    after: Value,
    exists: Condition = True,
) -> Generator[Obligation | Lemma, bool | None, Case]:
    """That two writes, each given by its mask and a position, write there in the same cases. Returns those cases.

    `exists` is what holds if the first does write there.
    """
    written, rewritten = (formula_at(mask, at) if mask else 1 for mask, at in (ours, theirs))
    if written is None or rewritten is None:
        if ours[0] and theirs[0]:
            yield from same_element(Read(ours[0], ours[1]), Read(theirs[0], theirs[1]), case)
        else:
            yield Obligation("element", False, case.facts, after, ours[1])
        return case.assuming(exists)
    writing = case.assuming(truth(written), exists)
    if written != rewritten:
        yield Obligation("element", implies(truth(rewritten), truth(written)), case.facts, after, ours[1])
        yield Obligation("element", truth(rewritten), writing.facts, after, ours[1])
    return writing
