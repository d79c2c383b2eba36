"""Windows near one that cannot pass a reshape: around it, inside it, shifted, or in pieces. One group at a time."""

import itertools
import math
from collections.abc import Iterator

from rewrite_core.algebra.conditions import less
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Range, Window, as_integers, weights, whole
from rewrite_core.algebra.index import Index, floordiv
from rewrite_core.ir.types import static
from rewrite_core.rewrite.contiguity import analyse
from rewrite_core.rewrite.group_slice import GroupSlice

MOST_PIECES = 8
# A window, and where something lies within it (for `enclosing`) or where it lies within the original (for `pieces`).
Placed = tuple[Window, Window]


def passes(group: GroupSlice, window: Window, facts: Facts) -> bool:
    block = tuple(range(len(group.source_dims))), tuple(range(len(group.dims)))
    return not analyse([block], group.source_extents, group.extents, window, facts, group.may_end_early)[0].needs


def _rows(group: GroupSlice) -> list[int]:
    """For a collapsed group, how many flat elements one step in each dim spans, as far out as that is static."""
    spans = (*weights(group.source_extents), group.extents[0]) if len(group.dims) == 1 else ()
    return sorted({span for span in spans if isinstance(span, int) and span})


def enclosing(group: GroupSlice) -> Placed:
    window = group.window
    if len(window) == 1 and (numbers := as_integers((window[0].offset, window[0].last))):
        low, high = sorted(numbers)
        rows = _rows(group)
        row = max((row for row in rows if low // row != high // row), default=1)
        start = low // row * row
        return (Range(start, high // row * row + row - start),), (window[0]._replace(offset=window[0].offset - start),)
    moving = [dim for dim, part in enumerate(window) if part.size != 1]
    if len(moving) < 2:
        return whole(group.extents), window
    around, within = list(window), [Range(0, part.size) for part in window]
    for dim in range(moving[0] + 1, moving[-1] + 1):
        around[dim], within[dim] = Range(0, group.extents[dim]), window[dim]
    offset, size, stride = window[moving[0]]
    if isinstance(stride, int) and stride > 1:
        around[moving[0]], within[moving[0]] = Range(offset, (size - 1) * stride + 1), Range(0, size, stride)
    elif stride != 1:
        around[moving[0]], within[moving[0]] = Range(0, group.extents[moving[0]]), window[moving[0]]
    return tuple(around), tuple(within)


def _runs_of_dims(group: GroupSlice, facts: Facts) -> Window | None:
    """The largest window that keeps some neighbouring dims as they are, and one index of each other dim."""
    window = group.window
    if not (sizes := as_integers([part.size for part in window])):
        return None
    spans = sorted(itertools.combinations(range(len(window) + 1), 2), key=lambda s: -math.prod(sizes[s[0] : s[1]]))
    options = (tuple(p if a <= d < b else Range(p.offset, 1) for d, p in enumerate(window)) for a, b in spans)
    return next((option for option in options if passes(group, option, facts)), None)


def _stretches(group: GroupSlice, facts: Facts) -> Iterator[Placed]:
    """Cuts a collapsed group's slice from the front, each time into the longest piece that is a box."""
    if not (numbers := as_integers(group.window[0])) or numbers[2] < 1:
        return
    (offset, size, stride), done, rows = numbers, 0, _rows(group)
    while done < size:
        start, left = offset + done * stride, size - done
        ends = [*(start // row * row + row for row in rows), *((start + left * stride) // row * row for row in rows)]
        lengths = {left, 1, *(min(left, -((start - end) // stride)) for end in ends if end > start)}
        length = next((n for n in sorted(lengths, reverse=True) if passes(group, (Range(start, n, stride),), facts)), 0)
        if not length:
            return
        yield (Range(start, length, stride),), (Range(done, length),)
        done += length


def inside(group: GroupSlice, facts: Facts) -> Window | None:
    if len(group.window) > 1:
        return _runs_of_dims(group, facts)
    found = itertools.islice(_stretches(group, facts), MOST_PIECES + 2 * len(group.source_dims))
    return max((window for window, _ in found), key=lambda window: static(window[0].size) or 0, default=None)


def pieces(group: GroupSlice, facts: Facts) -> list[Placed] | None:
    if len(group.window) == 1:
        found = list(itertools.islice(_stretches(group, facts), MOST_PIECES))
        return found if found and found[-1][1][0].last == group.window[0].size - 1 else None
    run = _runs_of_dims(group, facts)
    counts = run and as_integers([1 if a.size == b.size else a.size for a, b in zip(group.window, run, strict=True)])
    if not run or not counts or math.prod(counts) > MOST_PIECES:
        return None
    places = (
        tuple(Range(index, part.size) for index, part in zip(corner, run, strict=True))
        for corner in itertools.product(*map(range, counts))
    )
    return [
        (tuple(b._replace(offset=a.at(c.offset)) for a, b, c in zip(group.window, run, place, strict=True)), place)
        for place in places
    ]


def aligned(group: GroupSlice, facts: Facts) -> Window | None:
    """The same size at the nearest offset that works; a dynamic offset is rounded down."""
    rows = _rows(group)
    if not rows or not (numbers := as_integers(group.window[0][1:])):
        return None
    offset, (size, stride) = group.window[0].offset, numbers
    span = (size - 1) * stride + 1
    options: list[Index]
    if isinstance(offset, int):
        edges = {offset // row * row + shift for row in rows for shift in (0, row)}
        fitting = edges | {edge - size * stride for edge in edges} | {edge - span for edge in edges}
        in_bounds = [
            start for start in sorted(fitting) if start >= 0 and less(group.extents[0], start + span) is not True
        ]
        options = [*sorted(in_bounds, key=lambda start: abs(start - offset))]
    else:
        options = [floordiv(offset, step) * step for step in sorted({abs(size * stride), *rows} - {0, 1})]
    return next((w for start in options if passes(group, w := (Range(start, size, stride),), facts)), None)
