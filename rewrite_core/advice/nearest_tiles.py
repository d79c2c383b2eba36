"""For a slice that is refused inside a loop: the nearest tile sizes that would pass in every iteration."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from rewrite_core.advice.tiles import divisors_of
from rewrite_core.advice.windows import passes
from rewrite_core.algebra.conditions import bounded_symbol
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Range, Window, as_integers, weights
from rewrite_core.algebra.iterations import loops_behind
from rewrite_core.algebra.notation import show_series, show_shape
from rewrite_core.limits import LimitError
from rewrite_core.rewrite.group_slice import GroupSlice

NEAREST_ON_EACH_SIDE = 2
Tile = tuple[int, ...]  # a size for each dim of a group


def nearest_tiles(groups: Sequence[GroupSlice], facts: Facts) -> str | None:
    """Each tile that is named has been run through the analysis, at every offset of a loop that steps by it."""
    blocked = [group for group in groups if group.needs]
    if not blocked or not loops_behind(part.offset for group in groups for part in group.window):
        return None
    with suppress(LimitError):
        advice = [_advice(group, facts) for group in blocked]
        if all(advice):
            return f"tiles of {', and of '.join(filter(None, advice))} would pass, with loop steps to match"
    return None


def _advice(group: GroupSlice, facts: Facts) -> str | None:
    present = as_integers([facts.interval(part.size)[1] for part in group.window])
    if present is None or min(present, default=0) < 1:
        return None
    candidates = _boxes(group, present) if len(present) > 1 else _stretches(group, present[0])
    by_size = sorted(set(candidates), key=math.prod)
    smaller = [tile for tile in by_size if math.prod(tile) <= math.prod(present)]
    chosen = [
        *reversed(_first_passing(group, reversed(smaller), facts)),
        *_first_passing(group, by_size[len(smaller) :], facts),
    ]
    if not chosen:
        return None
    dims = f"dim {group.dims[0]}" if len(group.dims) == 1 else f"dims {list(group.dims)}"
    return f"{show_series([_show_tile(tile, group) for tile in chosen], 'or')} in {dims}"


def _show_tile(tile: Tile, group: GroupSlice) -> str:
    uneven = any(isinstance(extent, int) and extent % size for size, extent in zip(tile, group.extents, strict=True))
    return f"{show_shape(tile)} (the last one shorter)" if uneven else show_shape(tile)


def _stretches(group: GroupSlice, size: int) -> Iterator[Tile]:
    """Of a merged dim: whole rows, times a nearby number or a divisor of the next dim."""
    extents = group.source_extents
    for extent, row in zip(extents, weights(extents), strict=True):
        if not isinstance(row, int) or row < 1:
            continue
        counts = [*range(max(size // row - NEAREST_ON_EACH_SIDE, 1), size // row + NEAREST_ON_EACH_SIDE + 1)]
        if isinstance(extent, int):
            counts = [count for count in counts if count <= extent] + (divisors_of(extent) or [1, extent])
        yield from ((row * count,) for count in counts)


def _boxes(group: GroupSlice, sizes: Sequence[int]) -> Iterator[Tile]:
    """Of a dim that was split: 1s, then the present size, then whole dims."""
    for dim, size in enumerate(sizes):
        if (inner := as_integers(group.extents[dim + 1 :])) is not None:
            yield (*(1,) * dim, size, *inner)


def _first_passing(group: GroupSlice, tiles: Iterable[Tile], facts: Facts) -> list[Tile]:
    found: list[Tile] = []
    for tile in tiles:
        if len(found) < NEAREST_ON_EACH_SIDE and passes(group, _any_tile(group, tile, facts), Facts()):
            found.append(tile)
    return found


def _any_tile(group: GroupSlice, sizes: Sequence[int], facts: Facts) -> Window:
    """The window in any iteration of loops that start where the present ones do."""
    window = []
    for part, size, extent in zip(group.window, sizes, group.extents, strict=True):
        lowest = facts.interval(part.offset)[0]
        start = lowest if isinstance(lowest, int) and lowest > 0 else 0
        offset = 0 if size == extent else start + size * bounded_symbol("n", 0) * part.stride
        window.append(Range(offset, size, part.stride))
    return tuple(window)
