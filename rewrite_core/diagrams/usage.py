"""Which of a value's drawn elements reach a result, without visiting the elements that are not drawn."""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence

from rewrite_core.algebra.conditions import Condition, all_of, any_of, conjuncts, holds
from rewrite_core.algebra.geometry import Shape
from rewrite_core.algebra.index import Symbol
from rewrite_core.algebra.search import independent_parts
from rewrite_core.diagrams.flatten import data_operands
from rewrite_core.diagrams.inverse import Copies, forwards
from rewrite_core.diagrams.lattice import Axis
from rewrite_core.ir.primitives import Slice, Value
from rewrite_core.limits import LimitError, check_time

MOST_EVALUATIONS = 1 << 15


class Usage:
    """Conditions on the index of an element, for the static primitives of one side's ops."""

    def __init__(self, primitives: Sequence[Value], result: Value) -> None:
        self._result = result
        self._users: dict[Value, list[Value]] = defaultdict(list)
        self._copies: Copies = {}  # which copy of a repeated element is meant; any one will do
        for op in primitives:
            for operand in dict.fromkeys(data_operands(op)):
                self._users[operand].append(op)

    def reaches_result(self, value: Value, at: Shape) -> Condition:
        check_time()
        if value is self._result:
            return True
        return any_of(
            all_of((passes, self.reaches_result(op, there)))
            for op in self._users[value]
            for passes, there in forwards(op, value, at, self._copies)
            if passes is not False
        )

    def is_sliced(self, value: Value) -> bool:
        return any(isinstance(op, Slice) for op in self._users[value])

    def passes_a_slice(self, value: Value, at: Shape) -> Condition:
        slices = (op for op in self._users[value] if isinstance(op, Slice))
        return any_of(passes for op in slices for passes, _ in forwards(op, value, at, self._copies))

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
