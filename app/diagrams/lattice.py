"""Where each drawn element of a value lies: the last two dims make a plane, and each further dim repeats the planes."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

from app.diagrams.ticks import pick_ticks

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
    backwards = range(len(shape) - 1, -1, -1)
    across, down = sorted(backwards[::2]), sorted(backwards[1::2])
    return _axis(across, shape, landmarks, MOST_COLUMNS), _axis(down, shape, landmarks, MOST_ROWS)


def _axis(dims: list[int], shape: Sequence[int], landmarks: Sequence[Sequence[int]], most: int) -> Axis:
    counts = [shape[dim] if shape[dim] <= LONGEST_WHOLE_DIM else TICKS_WHEN_ELIDED for dim in dims]
    for fewest, level in itertools.product((2, 1), range(len(dims))):
        others = math.prod(counts) // counts[level]
        counts[level] = min(counts[level], max(fewest, most // others))
    ticks = [
        pick_ticks(range(shape[dim]), (element[dim] for element in landmarks), count)
        for dim, count in zip(dims, counts, strict=True)
    ]
    return Axis(dims, ticks, list(itertools.product(*ticks)))
