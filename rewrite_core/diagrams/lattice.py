"""Where each drawn element of a value lies: the last two dims make a plane, and each further dim repeats the planes."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

from rewrite_core.diagrams.ticks import pick_ticks

MOST_COLUMNS, MOST_ROWS = 64, 32
LONGEST_WHOLE_DIM, TICKS_WHEN_ELIDED = 32, 14
PLANE_SPACING, ELISION_SPACING = 4, 12


@dataclass(frozen=True)
class Axis:
    """The dims that run in one direction, outermost first, and the indices drawn of each."""

    dims: list[int]
    ticks: list[list[int]]
    cells: list[tuple[int, ...]]

    def place(self, pitch: int) -> tuple[list[int], list[int]]:
        """Where each cell starts, and the middle of each elision."""
        starts, elisions = [0], []
        for previous, cell in itertools.pairwise(self.cells):
            level = next(level for level, index in enumerate(cell) if index != previous[level])
            spacing = PLANE_SPACING * min(len(cell) - 1 - level, 3)
            if cell[level] > previous[level] + 1:
                spacing += ELISION_SPACING
                elisions.append(starts[-1] + pitch + spacing // 2)
            starts.append(starts[-1] + pitch + spacing)
        return starts, elisions


def choose_axes(shape: Sequence[int], landmarks: Sequence[Sequence[int]]) -> tuple[Axis, Axis]:
    """The axis across and the axis down. `landmarks` are elements to keep in view where a dim is elided."""
    across: list[int] = []
    down: list[int] = []
    for dim in reversed(range(len(shape))):
        columns, rows = (math.prod(_count(shape[d]) for d in dims) for dims in (across, down))
        goes_down = dim == len(shape) - 2 or (dim < len(shape) - 2 and rows * MOST_COLUMNS < columns * MOST_ROWS)
        (down if goes_down else across).insert(0, dim)
    return _axis(across, shape, landmarks, MOST_COLUMNS), _axis(down, shape, landmarks, MOST_ROWS)


def _count(extent: int) -> int:
    return extent if extent <= LONGEST_WHOLE_DIM else TICKS_WHEN_ELIDED


def _axis(dims: list[int], shape: Sequence[int], landmarks: Sequence[Sequence[int]], most: int) -> Axis:
    counts = [_count(shape[dim]) for dim in dims]
    for fewest, level in itertools.product((2, 1), range(len(dims))):
        others = math.prod(counts) // counts[level]
        counts[level] = min(counts[level], max(fewest, most // others))
    ticks = [
        pick_ticks(range(shape[dim]), (element[dim] for element in landmarks), count)
        for dim, count in zip(dims, counts, strict=True)
    ]
    return Axis(dims, ticks, list(itertools.product(*ticks)))
