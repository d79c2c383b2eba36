"""What must hold for one value to replace another: the same shape, and each element the same unless it was poison."""

import heapq
import itertools
import math
from collections.abc import Iterator

from rewrite_core.algebra.conditions import all_of, any_of, at_least, at_most, equal
from rewrite_core.ir.primitives import Insert, Read, Value
from rewrite_core.proof.cases import Case, Obligation
from rewrite_core.proof.elements import Claims, ElementProof, any_position
from rewrite_core.proof.numbers import Namer

MOST_LANES = 256
FEW_INSERTS = 6
LANES_PER_INSERT = 16


def replaces(before: Value, after: Value, case: Case, name: Namer) -> Claims:
    case = case.entering(before)
    same_rank = len(before.shape) == len(after.shape)
    yield Obligation("shape", same_rank and all_of(map(equal, before.shape, after.shape)), case.facts, after)
    if lanes := _lanes(before, after):
        for lane in lanes:
            yield from ElementProof(Read(before, lane), Read(after, lane), case, name).claims()
    elif 0 not in before.shape:
        at, filled = any_position(before.shape, case)
        yield from ElementProof(Read(before, at), Read(after, at), filled, name).claims()
    yield from _defined_when_empty(before, after, case)


def _lanes(before: Value, after: Value) -> list[tuple[int, ...]]:
    """Each position of a small value that is put together piece by piece. To split on each piece would cost more."""
    sizes = [size for size in before.shape if isinstance(size, int)]
    if len(sizes) != len(before.shape) or not 1 < math.prod(sizes) <= MOST_LANES:
        return []
    found = [before, after]
    for value in found:
        if len(found) < MOST_LANES:
            found += (operand for operand in value.operands if operand.operands and operand not in found)
    inserts = [value for value in found if isinstance(value, Insert)]
    is_static = all(isinstance(index, int) for insert in inserts for index in insert.indices)
    if not is_static or len(inserts) < max(FEW_INSERTS, math.prod(sizes) // LANES_PER_INSERT):
        return []
    return list(itertools.product(*map(range, sizes)))


def _defined_when_empty(before: Value, after: Value, case: Case) -> Iterator[Obligation]:
    """An empty value has no element whose proof would show that."""
    sizes = [size for size in before.shape if case.unproved(at_least(size, 1))]
    if not sizes:
        return
    ours, theirs = _until_they_meet(before, after)
    case = case.assuming(any_of(at_most(size, 0) for size in sizes), *(value.defined for value in ours))
    for value in reversed(theirs):
        yield from (Obligation("defined", part, case.facts, value) for part in case.unproved(value.defined))


def _until_they_meet(before: Value, after: Value) -> tuple[list[Value], list[Value]]:
    """The values that only `before` strictly depends on, and those that only `after` does."""
    sides, order = {before: {0}, after: {1}}, itertools.count()
    heap = [(-value.depth, next(order), value) for value in sides]
    heapq.heapify(heap)
    found: tuple[list[Value], list[Value]] = [], []
    while heap and before is not after:
        *_, value = heapq.heappop(heap)
        if len(sides[value]) == 2:
            continue
        found[min(sides[value])].append(value)
        for operand in value.strict_operands:
            if operand not in sides:
                heapq.heappush(heap, (-operand.depth, next(order), operand))
            sides[operand] = sides.get(operand, set()) | sides[value]
    return found
