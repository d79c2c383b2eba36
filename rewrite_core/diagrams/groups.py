"""One reassociation group: its elements stacked in rows, and the same elements in flat order with runs and gaps."""

import math
from dataclasses import dataclass

from rewrite_core.algebra.geometry import delinearize
from rewrite_core.algebra.notation import show_shape
from rewrite_core.diagrams.canvas import Canvas, Diagram, group_class
from rewrite_core.diagrams.scene import number, numbers
from rewrite_core.diagrams.strip import (
    CELL_HEIGHT,
    MOST_DIGITS_IN_A_CELL,
    Span,
    Strip,
    first_two_runs,
    gap_span,
    is_in_run,
    show_span,
    span_between,
)
from rewrite_core.rewrite.group_slice import GroupSlice

MOST_ROWS, MOST_COLUMNS, MOST_STACKED_CELLS = 12, 16, 128
ROW_HEIGHT = 18


@dataclass(frozen=True)
class GroupPicture:
    """`group` is as the rule saw it, and `static` is what was drawn: the same at the sliders' numbers."""

    group: GroupSlice
    static: GroupSlice
    stacks: list[Diagram]
    strip: Diagram | None


def draw_group(group: GroupSlice, static: GroupSlice) -> GroupPicture:
    total = math.prod(numbers(static.extents))
    if not total:
        return GroupPicture(group, static, [], None)
    sides = [numbers(side) for side in (static.extents, static.source_extents) if len(side) > 1]
    row = sides[0][-1] if sides else 0
    strip = Strip(
        range(total), lambda flat: _is_taken(static, flat), group_class(group.number), _spans(static), row,
        _crossing(static),
    )  # fmt: skip
    canvas = Canvas()
    strip.draw(canvas)
    if sides:
        canvas.text(-7, CELL_HEIGHT / 2, "flat", "quiet", "end")
    stacks = [_draw_stack(strip, side) for side in sides if _can_stack(strip, side)]
    return GroupPicture(group, static, stacks, canvas.finish(f"In flat order, {static.summary}"))


def _is_taken(group: GroupSlice, flat: int) -> bool:
    indices = numbers(delinearize(flat, group.extents))
    return all(is_in_run(index, *numbers(part)) for index, part in zip(indices, group.window, strict=True))


def _spans(group: GroupSlice) -> list[Span]:
    offset, size, stride = numbers(group.flat)
    if not size:
        return []
    if not group.runs:
        last = number(group.flat.last)
        spaced = abs(stride) != 1 and size > 1
        label = f"{size} from {offset}, stride {stride}" if spaced else f"one run: {show_span(offset, last)}"
        return [span_between(offset, last, label, stride)]
    count, length, stride, second = numbers(group.runs[:4])
    spans = first_two_runs(offset, second, count, length, stride)
    if group.runs.first_gap:
        first, last = numbers(group.runs.first_gap)
        spans.append(gap_span(first, last, "first gap"))
    return spans


def _crossing(group: GroupSlice) -> int | None:
    if not group.blame or group.blame.side != "source":
        return None
    row = math.prod(numbers(group.source_extents[group.blame.dim :]))
    return (min(number(group.flat.offset), number(group.flat.last)) // row + 1) * row


def _can_stack(strip: Strip, extents: tuple[int, ...]) -> bool:
    rows, columns = math.prod(extents[:-1]), extents[-1]
    fits = rows <= MOST_ROWS and columns <= MOST_COLUMNS and rows * columns <= MOST_STACKED_CELLS
    return fits and rows > 1 and strip.digits <= MOST_DIGITS_IN_A_CELL


def _draw_stack(strip: Strip, extents: tuple[int, ...]) -> Diagram:
    """Above rank 2, the planes stand side by side."""
    canvas = Canvas()
    height, columns = extents[-2:]
    planes = math.prod(extents[:-2])
    across = max(MOST_COLUMNS // columns, 1)
    for flat in strip.indices:
        plane, row, column = numbers(delinearize(flat, (planes, height, columns)))
        x = plane % across * (columns * strip.cell_width + 6) + column * strip.cell_width
        strip.draw_cell(canvas, x, plane // across * (height * ROW_HEIGHT + 6) + row * ROW_HEIGHT, flat, ROW_HEIGHT)
    canvas.text(0, -10, f"as {show_shape(extents)}", "quiet", "start")
    return canvas.finish(f"The group as {show_shape(extents)}, each element numbered by its place in flat order")
