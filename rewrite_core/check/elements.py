"""Compares the elements of two values whose sizes and offsets are plain integers."""

import itertools
import math
from collections.abc import Iterator

from rewrite_core.algebra.conditions import Condition, at_most
from rewrite_core.algebra.decide import decide
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Shape, dot, linearize
from rewrite_core.algebra.index import Index, evaluate, symbols_in
from rewrite_core.check.graph import literal_at
from rewrite_core.ir.graph import cone
from rewrite_core.ir.ops import Constant, Empty, Number, Poison, Value
from rewrite_core.limits import check_time
from rewrite_core.proof.meaning import Read, origin
from rewrite_core.proof.prover import Obligation, same_value

Position = tuple[int, ...]


def integers(indices: Shape) -> list[int] | None:
    numbers = [index for index in indices if isinstance(index, int)]
    return numbers if len(numbers) == len(indices) else None


def is_unspecified(element: Read) -> bool:
    return isinstance(element.value, Empty | Poison)


def literal_of(element: Read) -> str | None:
    value = element.value
    return str(value.index) if isinstance(value, Number) and isinstance(value.index, int) else literal_at(element)


def _identity(element: Read) -> tuple[Value | None, str | Index | Shape]:
    value, at = element
    if (literal := literal_of(element)) is not None:
        return None, literal
    return value, dot(at, value.addressing.strides) if value.addressing and value.type.layout else at


def agree(before: Value, after: Value, at: Position) -> bool:
    check_time()
    ours, theirs = origin(before, at), origin(after, at)
    if is_unspecified(ours):
        return isinstance(ours.value, Poison) or not isinstance(theirs.value, Poison)
    return _identity(ours) == _identity(theirs)


def is_static(*values: Value) -> bool:
    return not symbols_in(index for op in cone(values) for index in (*op.shape, *op.indices))


def _positions(before: Value, after: Value) -> Iterator[Position] | None:
    """All of them, where the text of a constant is as long as that list. A constant has no formula to reason with."""
    shape = integers(before.shape)
    listed = sum(len(op.elements) for op in cone([before, after]) if isinstance(op, Constant) and len(op.elements) > 1)
    if shape is None or not listed or math.prod(shape) > max(listed, 1024):
        return None
    return itertools.product(*map(range, shape))


def same_by_enumeration(before: Value, after: Value) -> bool:
    positions = _positions(before, after) if is_static(before, after) else None
    return positions is not None and all(agree(before, after, at) for at in positions)


def first_difference(before: Value, after: Value) -> Position | None:
    """In row-major order. The values are static, defined and of one shape."""
    positions = _positions(before, after)
    if positions is None:
        found = (_first_failure(claim, before.shape) for claim in same_value(before, after, Facts()))
        positions = iter(sorted(at for at in found if at is not None))
    return next((at for at in positions if not agree(before, after, at)), None)


def _first_failure(obligation: Obligation, shape: Shape) -> Position | None:
    if obligation.subject != "element":
        return None
    flat = linearize(obligation.at, shape)

    def failure(limit: Condition) -> tuple[int, Position] | None:
        decision = decide(obligation.claim, obligation.facts.assuming(limit))
        if decision.status != "refuted":
            return None
        model = dict.fromkeys(symbols_in(obligation.at), 0) | decision.model
        return evaluate(flat, model), tuple(evaluate(index, model) for index in obligation.at)

    best, low = failure(True), 0
    bound = best[0] - 1 if best else 0  # what the search finds is usually the first, so test that before bisecting
    while best and low < best[0]:
        earlier = failure(at_most(flat, bound))
        best, low = (earlier, low) if earlier else (best, bound + 1)
        bound = (low + best[0] - 1) // 2
    return best and best[1]
