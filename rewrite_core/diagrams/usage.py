"""Which of a value's drawn elements reach a result, without visiting the elements that are not drawn.

An op is run backwards by reading its mirror image (an insert for a slice, a collapse for an expand), so what the ops
mean still comes from the primitives.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from rewrite_core.algebra.conditions import Condition, all_of, any_of, conjuncts, equal, holds, negation
from rewrite_core.algebra.geometry import Shape
from rewrite_core.algebra.index import Symbol
from rewrite_core.algebra.search import independent_parts
from rewrite_core.diagrams.lattice import Axis
from rewrite_core.diagrams.scene import data_operands, number
from rewrite_core.ir.primitives import (
    Broadcast,
    Choice,
    Collapse,
    Expand,
    Insert,
    Read,
    Reshape,
    ShapeCast,
    Slice,
    Transpose,
    Value,
    Windowed,
)
from rewrite_core.limits import LimitError, check_time

MOST_EVALUATIONS = 1 << 15


class Usage:
    """Conditions on the index of an element, for one side's static values (operands first)."""

    def __init__(self, values: Sequence[Value]) -> None:
        self._result = values[-1]
        self._users: dict[Value, list[Value]] = defaultdict(list)
        self._copies: dict[Symbol, range] = {}  # which copy of a repeated element is meant; any one will do
        for op in values:
            for operand in dict.fromkeys(data_operands(op)):
                self._users[operand].append(op)

    def reaches_result(self, value: Value, at: Shape) -> Condition:
        check_time()
        if value is self._result:
            return True
        return any_of(
            all_of((passes, self.reaches_result(op, there)))
            for op in self._users[value]
            for passes, there in self._forwards(op, value, at)
        )

    def passes_a_slice(self, value: Value, at: Shape) -> Condition:
        slices = (op for op in self._users[value] if isinstance(op, Slice))
        return any_of(passes for op in slices for passes, _ in self._forwards(op, value, at))

    def _forwards(self, op: Value, operand: Value, at: Shape) -> Iterator[tuple[Condition, Shape]]:
        """When element `at` of `operand` is in `op`, and where."""
        if isinstance(op, Insert) and operand is op.dest:
            yield negation(is_written(op, at)), at
        if isinstance(op, Broadcast):
            added = len(op.shape) - len(at)
            stretched = [dim for dim, size in enumerate(op.shape) if dim < added or operand.shape[dim - added] != size]
            yield True, self._any_copy(op, (0,) * added + at, stretched)
        elif operand is op.operands[0]:
            match mirror.read(at) if (mirror := _mirror(op, operand)) else Read(op, at):
                case Choice(condition, Read(_, there), _):
                    yield condition, self._any_copy(op, there, _dims_of_stride_zero(op))
                case Read(_, there):  # of the writes that a stride of 0 makes to one element, the last stays
                    yield all_of(equal(at[dim], operand.shape[dim] - 1) for dim in _dims_of_stride_zero(op)), there

    def _any_copy(self, op: Value, at: Shape, repeating: list[int]) -> Shape:
        copies = {dim: Symbol("copy") for dim in repeating}
        self._copies |= {symbol: range(number(op.shape[dim])) for dim, symbol in copies.items()}
        return tuple(copies[dim].value if dim in copies else index for dim, index in enumerate(at))

    def rows(self, condition: Condition, symbols: Sequence[Symbol], across: Axis, down: Axis) -> list[int]:
        """For each row, a bit for each column where the condition holds of the element's index, named by `symbols`."""
        masks = [0 if condition is False else (1 << len(across.cells)) - 1] * len(down.cells)
        if isinstance(condition, bool):
            return masks
        # Parts that share no symbol are each evaluated over their own dims only.
        for mentioned, related in independent_parts(list(conjuncts(condition))):
            check_time()
            parts = all_of(part for part, _ in related)
            columns, rows = (_cells_by_index(axis, symbols, mentioned) for axis in (across, down))
            copies = [symbol for symbol in mentioned if symbol in self._copies]
            if len(columns) * len(rows) * math.prod(self._copies[s].stop for s in copies) > MOST_EVALUATIONS:
                raise LimitError("an element has too many copies to follow")
            choices = list(itertools.product(*([(s, copy) for copy in self._copies[s]] for s in copies)))
            for row, places in rows.items():
                mask = 0
                for column, bits in columns.items():
                    if any(holds(parts, dict(row + column + choice)) for choice in choices):
                        mask |= sum(1 << bit for bit in bits)
                for place in places:
                    masks[place] &= mask
        return masks


def is_written(op: Insert, at: Shape) -> Condition:
    found = op.read(at)
    assert isinstance(found, Choice)
    return found.condition


def _dims_of_stride_zero(op: Value) -> list[int]:
    """Counted in the smaller of a windowed op's two values."""
    return (
        [place for place, dim in enumerate(op.kept) if op.window[dim].stride == 0] if isinstance(op, Windowed) else []
    )


def _mirror(op: Value, operand: Value) -> Value | None:
    """An op that makes `operand` out of `op`; None where elements keep their index."""
    match op:
        case Slice():
            return Insert(operand.type, op, op.window, op.kept, operand)
        case Insert():
            return Slice(operand.type, op, op.window, op.kept)
        case Expand(groups=groups) if groups:
            return Collapse(operand.type, op, groups)
        case Collapse(groups=groups) if groups:
            return Expand(operand.type, op, groups, operand.shape)
        case Reshape():
            return ShapeCast(operand.type, op)
        case Transpose(permutation=order):
            return Transpose(operand.type, op, tuple(map(order.index, range(len(order)))))
    return None


def _cells_by_index(
    axis: Axis, symbols: Sequence[Symbol], mentioned: Sequence[Symbol]
) -> dict[tuple[tuple[Symbol, int], ...], list[int]]:
    levels = [(level, symbols[dim]) for level, dim in enumerate(axis.dims) if symbols[dim] in mentioned]
    if not levels:
        return {(): list(range(len(axis.cells)))}
    places = defaultdict(list)
    for place, cell in enumerate(axis.cells):
        places[tuple([(symbol, cell[level]) for level, symbol in levels])].append(place)
    return places
