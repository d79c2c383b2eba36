"""Running the iterations of a loop together, and making sure afterwards that their order did not matter.

It did not if no cell of memory that one iteration wrote was read or written by another. Otherwise the writes are
undone, and the loop runs in order.
"""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rewrite_core.run.arrays import Lanes, counted
from rewrite_core.run.numbers import Data

if TYPE_CHECKING:
    from rewrite_core.run.memory import Buffer

MOST_LOGGED = 2**22
NOBODY = -1


class NotTogetherError(Exception):
    """The iterations of the loop at `level`, from the outermost at 0, cannot all run together.

    Those before `cut` may, and so may the rest. If they are `too_large`, fewer may. Otherwise they must run in order.
    """

    def __init__(self, level: int, cut: int | None = None, too_large: bool = False) -> None:
        self.level, self.cut, self.too_large = level, cut, too_large


class Logged(NamedTuple):
    """An access to `cells`, which end in `rank` axes that are not lanes. A write keeps what the cells held."""

    access: object
    buffer: Buffer
    cells: Data
    rank: int
    overwritten: tuple[Data, Data | None, Data | None] | None


@dataclass(slots=True)
class Level:
    iterations: int
    first_touch: int


class Together:
    """The loops whose iterations are running together, outermost first."""

    def __init__(self) -> None:
        self.levels: list[Level] = []
        self._touches: list[Logged] = []
        self._latest: dict[object, int] = {}  # the position of each access's last touch
        self._logged = 0

    @property
    def lanes(self) -> int:
        return math.prod([level.iterations for level in self.levels])

    def enter(self, iterations: int) -> None:
        self.levels.append(Level(iterations, len(self._touches)))

    def leave(self) -> None:
        self.levels.pop()
        if not self.levels:
            self._touches, self._logged = [], 0

    def uniform(self, number: Lanes) -> int:
        """The number that all lanes agree on."""
        if isinstance(number, int):
            return number
        first = number.flat[0]
        if not (number == first).all():
            for level in range(number.ndim):
                along = np.moveaxis(number, -1 - level, 0)
                differs = (along != along[0]).reshape(len(along), -1).any(axis=1)
                if differs.any():
                    raise NotTogetherError(level, int(differs.argmax()))
        return int(first)

    def too_large(self) -> NotTogetherError:
        return NotTogetherError(0, too_large=True)

    def log(self, access: object, buffer: Buffer, cells: Data, rank: int, writes: bool) -> None:
        """Called before the access. One that touches the same cells as last time, as a sum's does, adds nothing."""
        position = self._latest.get(access, -1)
        if self.levels[-1].first_touch <= position < len(self._touches):
            earlier = self._touches[position]
            if earlier.access is access and earlier.buffer is buffer and np.array_equal(earlier.cells, cells):
                return
        self._latest[access] = len(self._touches)
        self._touches.append(touch := Logged(access, buffer, cells, rank, buffer.get(cells) if writes else None))
        self._logged += touch.cells.size
        if self._logged > MOST_LOGGED:
            raise self.too_large()

    def require_distinct(self, cells: Data, rank: int) -> None:
        """Stops early at the usual conflict: a write whose address does not depend on some loop."""
        lanes = cells.shape[: cells.ndim - rank]
        for level in range(len(self.levels)):
            if level >= len(lanes) or lanes[-1 - level] == 1:
                raise NotTogetherError(level)

    def require_independent(self) -> None:
        """Raises if an iteration of the innermost level, whose body has run, touched a cell that another wrote."""
        level = len(self.levels) - 1
        by_buffer: dict[Buffer, list[Logged]] = defaultdict(list)
        for touch in self._touches[self.levels[level].first_touch :]:
            if touch.buffer.depth <= level:  # each iteration has its own copy of a buffer that it allocates
                by_buffer[touch.buffer].append(touch)
        for buffer, touches in by_buffer.items():
            if any(touch.overwritten for touch in touches) and not self._has_one_user_per_cell(buffer, touches):
                raise NotTogetherError(level)

    def _has_one_user_per_cell(self, buffer: Buffer, touches: list[Logged]) -> bool:
        level, writers = len(self.levels) - 1, buffer.scratch()
        iteration = {rank: counted(self.levels[level].iterations, level + rank) for rank in {t.rank for t in touches}}
        writes = [touch for touch in touches if touch.overwritten]
        for write in writes:
            writers[write.cells] = iteration[write.rank]
        writers[0] = NOBODY  # the cell that stands in for masked elements
        found = ((writers[touch.cells], iteration[touch.rank]) for touch in touches)
        alone = all(((writer == own) | (writer == NOBODY)).all() for writer, own in found)
        for write in writes:
            writers[write.cells] = NOBODY
        return alone

    def undo(self) -> None:
        """Takes back the writes of the innermost level."""
        while len(self._touches) > self.levels[-1].first_touch:
            touch = self._touches.pop()
            self._logged -= touch.cells.size
            if touch.overwritten:
                touch.buffer.put(touch.cells, *touch.overwritten)
