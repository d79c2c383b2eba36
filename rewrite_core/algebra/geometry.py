"""Row-major arithmetic on shapes and slices."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rewrite_core.algebra.index import Index, floordiv

Shape = tuple[Index, ...]
Groups = tuple[tuple[int, ...], ...]


class Range(NamedTuple):
    """What a slice takes of one dim."""

    offset: Index
    size: Index
    stride: Index = 1

    def at(self, position: Index) -> Index:
        offset, _, stride = self
        return offset + (position if stride == 1 else position * stride)

    @property
    def last(self) -> Index:
        return self.at(self.size - 1)


Window = tuple[Range, ...]


def whole(shape: Iterable[Index]) -> Window:
    return tuple(Range(0, extent) for extent in shape)


def at_position(position: Sequence[Index], shape: Shape) -> Window:
    """What a vector position takes: one index of each leading dim, and all of the others."""
    return tuple(Range(index, 1) for index in position) + whole(shape[len(position) :])


def one_step(rank: int, dim: int) -> Shape:
    """The position next to the first one, along `dim`."""
    return tuple(int(other == dim) for other in range(rank))


def as_integers(numbers: Sequence[Index | float]) -> list[int] | None:
    """None unless all are static."""
    found = [number for number in numbers if isinstance(number, int)]
    return found if len(found) == len(numbers) else None


def weights(shape: Sequence[Index]) -> Shape:
    """How far one step in each dim moves the flat index."""
    result: list[Index] = [1] * len(shape)
    for dim in range(len(shape) - 1, 0, -1):
        result[dim - 1] = result[dim] * shape[dim]
    return tuple(result)


def dot(left: Iterable[Index], right: Iterable[Index]) -> Index:
    total: Index = 0
    for a, b in zip(left, right, strict=True):
        total = total + a * b
    return total


def linearize(index: Sequence[Index], shape: Sequence[Index]) -> Index:
    return index[0] if len(index) == len(shape) == 1 else dot(index, weights(shape))


def delinearize(flat: Index, shape: Sequence[Index]) -> Shape:
    """The first extent is not used: the first digit takes whatever is left."""
    digits: list[Index] = []
    for extent in reversed(shape[1:]):
        above = floordiv(flat, extent)
        digits.append(flat - above * extent)
        flat = above
    return (flat, *reversed(digits)) if shape else ()


def consecutive_groups(lengths: Iterable[int]) -> Groups:
    groups, start = [], 0
    for length in lengths:
        groups.append(tuple(range(start, start + length)))
        start += length
    return tuple(groups)


def show_groups(groups: Iterable[Iterable[int]]) -> str:
    return str([list(group) for group in groups])
