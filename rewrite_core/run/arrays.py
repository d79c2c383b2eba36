"""A value at run time.

Iterations of a loop may run together. Each such loop adds a *lane* axis in front of the value's own dims, the
innermost loop's first, so that NumPy's broadcasting lines up values that were made at different depths.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from rewrite_core.run.numbers import Data

if TYPE_CHECKING:
    from rewrite_core.run.memory import Buffer

Sizes: TypeAlias = tuple[int, ...]
Lanes: TypeAlias = Any  # an index: an int where all lanes agree, or an array that has only lane axes


@dataclass(slots=True, eq=False)
class Array:
    """A scalar, vector or tensor; or with a `buffer` a memref, whose `data` are then addresses in that buffer.

    `marks` are negative where an element is poison or unspecified, and positive ones lead to its history; see
    `marks.py`. `error` bounds how far rounding may have moved each element. None stands for zeros in both.
    """

    data: Data
    shape: Sizes
    marks: Data | None = None
    error: Data | None = None
    buffer: Buffer | None = None
    void: int = 0  # the mark of a value that is poison as a whole

    def moved(self, shape: Sizes, move: Callable[[Data], Data]) -> Array:
        """The same elements in other places."""
        marks = None if self.marks is None else move(self.marks)
        error = None if self.error is None else move(self.error)
        return Array(move(self.data), shape, marks, error, self.buffer)

    def taken(self, indices: Sequence[Lanes], shape: Sizes) -> Array:
        """The elements at `indices`: one for each dim, with lane axes and then the axes of `shape`."""
        return self.moved(
            shape, lambda part: stretched(part[(*lane_mesh(part, len(indices), len(shape)), *indices)], shape)
        )

    @property
    def is_inexact(self) -> bool:
        """Whether rounding may have moved any element."""
        return self.error is not None and bool(self.error.any())

    @property
    def worst_mark(self) -> int:
        """Negative if any element is poison or unspecified, and otherwise 0."""
        return 0 if self.marks is None else int(self.marks.min(initial=0))


def blended(first: Array, second: Array, shape: Sizes, blend: Callable[[Data, Data], Data]) -> Array:
    """An array that has some elements of each."""

    def optional(ours: Data | None, theirs: Data | None, dtype: type) -> Data | None:
        if ours is None and theirs is None:
            return None
        return blend(
            filled(0, first.shape, dtype) if ours is None else ours,
            filled(0, second.shape, dtype) if theirs is None else theirs,
        )

    marks, error = optional(first.marks, second.marks, np.int64), optional(first.error, second.error, np.float64)
    return Array(blend(first.data, second.data), shape, marks, error, first.buffer)


def filled(number: float, shape: Sizes, dtype: type) -> Data:
    """One number for all elements, in no more memory than one takes."""
    return np.ndarray(shape, dtype, np.array(number, dtype), strides=(0,) * len(shape))


def lane_shape(data: Data, rank: int) -> Sizes:
    return data.shape[: data.ndim - rank]


def widened(index: Lanes, rank: int) -> Lanes:
    """With `rank` axes of size 1 behind its lanes."""
    return index if isinstance(index, int) or not rank else index.reshape(index.shape + (1,) * rank)


def counted(size: int, axes_behind: int) -> Data:
    """0 to `size - 1` along one axis."""
    return np.arange(size).reshape((size,) + (1,) * axes_behind)


def positions(shape: Sizes) -> list[Data]:
    """For each dim, the index of every element in it."""
    return [counted(size, len(shape) - 1 - dim) for dim, size in enumerate(shape)]


def lane_mesh(data: Data, rank: int, new_rank: int) -> list[Data]:
    """Indices for the lane axes of `data` that leave each lane where it is, in a result of `new_rank` dims."""
    lanes = lane_shape(data, rank)
    return [counted(size, len(lanes) - 1 - axis + new_rank) for axis, size in enumerate(lanes)]


def stretched(data: Data, shape: Sizes) -> Data:
    """Broadcasts the last axes to `shape`, and keeps the lanes."""
    lanes = data.shape[: max(data.ndim - len(shape), 0)]
    return data if data.shape == lanes + shape else np.broadcast_to(data, lanes + shape)


def joint_size(*parts: Lanes) -> int:
    """How many elements the parts have once they are broadcast together."""
    sizes: list[int] = []
    for part in parts:
        if not isinstance(part, int):
            for axis, size in enumerate(reversed(part.shape)):
                if axis == len(sizes):
                    sizes.append(size)
                elif sizes[axis] == 1:
                    sizes[axis] = size
    return math.prod(sizes)
