"""Which dims a reshape merges or splits, what the slice takes of each, and the dim to blame."""

from collections.abc import Sequence
from dataclasses import dataclass

from rewrite_core.algebra.geometry import Range, Shape, Window
from rewrite_core.algebra.index import Symbol
from rewrite_core.algebra.notation import show, show_shape
from rewrite_core.diagrams.canvas import Canvas, Diagram, group_class, shorten, text_width, wrap
from rewrite_core.diagrams.flatten import DrawnValue
from rewrite_core.diagrams.scene import Scene
from rewrite_core.ir.primitives import Collapse, Reshape
from rewrite_core.ir.types import Static
from rewrite_core.rewrite.reassociation import Block, blocks_of

LONGEST_NOTE, LONGEST_NAME = 28, 12
ROW_NAMES = ("source", "reshaped")
BOX_HEIGHT = 22
LOWER_ROW = 46
DIM_SPACING, GROUP_SPACING = 4, 14


@dataclass(frozen=True)
class _Dim:
    number: int
    extent: str
    notes: list[str]
    blamed: bool

    @property
    def width(self) -> float:
        return max(text_width(f"d{self.number} {self.extent}") + 12, *(text_width(n) + 4 for n in ["", *self.notes]))


def draw_sliced_groups(scene: Scene) -> Diagram:
    """The lower row is the side that is sliced, which is the source where a collapse follows the slice."""
    groups, rows = scene.groups, []
    names = ("collapsed", "source") if isinstance(scene.before[-1].value, Collapse) else ROW_NAMES
    for group in groups:
        blame = (group.blame.side, group.blame.dim) if group.blame else None
        source_window = () if group.blame else group.source_window
        upper = _dims(group.source_dims, group.source_extents, source_window, "source", blame)
        rows.append((upper, _dims(group.dims, group.extents, group.window, "result", blame)))
    return _draw(rows, "; ".join(group.summary for group in groups), names)


def draw_reshape(reshape: Reshape, op: DrawnValue, scene: Scene) -> Diagram | None:
    """`reshape` is the op, or a part of its meaning, as the tiles of a pack are."""
    title = op.op or ""
    if scene.after:
        title = f"before: {title}" if op in scene.before else f"after: {title}"
    names = {shown.value: shown.name for shown in (op, *op.operands)}
    rows = names.get(reshape.source, "from"), names.get(reshape, "to")
    return _draw_blocks(reshape.source.shape, reshape.shape, blocks_of(reshape, scene.facts), rows, title)


def draw_groups_between(
    source: Sequence[Static], result: Sequence[Static], groups: Sequence[Sequence[int]]
) -> Diagram | None:
    """`groups` is the reassociation of an expand or a collapse between the two shapes."""
    old, new = (tuple(Symbol("?").value if size is None else size for size in shape) for shape in (source, result))
    blocks: list[Block] = [((dim,), tuple(group)) for dim, group in enumerate(groups)]
    return _draw_blocks(old, new, blocks if len(new) >= len(old) else [(large, small) for small, large in blocks])


def _draw_blocks(
    source: Shape, result: Shape, blocks: list[Block], names: tuple[str, str] = ROW_NAMES, title: str = ""
) -> Diagram | None:
    if not blocks or not (source or result):
        return None
    rows = [
        (_dims(old, tuple(source[d] for d in old)), _dims(new, tuple(result[d] for d in new))) for old, new in blocks
    ]
    joins = "; ".join(f"dims {list(old)} become dims {list(new)}" for old, new in blocks)
    return _draw(rows, f"{show_shape(source)} to {show_shape(result)}: {joins}", names, title)


def _dims(
    dims: Sequence[int], extents: Shape, window: Window = (), side: str = "", blame: tuple[str, int] | None = None
) -> list[_Dim]:
    found = []
    for place, (dim, extent) in enumerate(zip(dims, extents, strict=True)):
        notes = _describe(window[place], extent == window[place].size) if window else []
        blamed = blame == (side, place)
        if blamed:
            notes.append("to blame")
        found.append(_Dim(dim, show(extent), [line for note in notes for line in wrap(note, LONGEST_NOTE)], blamed))
    return found


def _describe(part: Range, whole: bool) -> list[str]:
    if whole and part.stride == 1:
        return ["all"]
    notes = [f"take {show(part.size)}", f"from {show(part.offset)}"]
    return notes if part.stride == 1 else [*notes, f"stride {show(part.stride)}"]


def _width(dims: list[_Dim]) -> float:
    return sum(dim.width + DIM_SPACING for dim in dims) - DIM_SPACING


def _draw(
    rows: list[tuple[list[_Dim], list[_Dim]]], description: str, names: tuple[str, str] = ROW_NAMES, title: str = ""
) -> Diagram:
    canvas, x = Canvas(), 0.0
    canvas.text(-8, BOX_HEIGHT / 2, shorten(names[0], LONGEST_NAME), "quiet", "end")
    canvas.text(-8, LOWER_ROW + BOX_HEIGHT / 2, shorten(names[1], LONGEST_NAME), "quiet", "end")
    if title:
        canvas.text(0, -11, title, "", "start")
    for number, (upper, lower) in enumerate(rows):
        colour, label = group_class(number), f"group {number}"
        width = max(_width(upper), _width(lower), text_width(label) + 8)
        canvas.rect(x, BOX_HEIGHT + 2, width, LOWER_ROW - BOX_HEIGHT - 4, f"band {colour}")
        canvas.text(x + width / 2, (BOX_HEIGHT + LOWER_ROW) / 2, label, f"{colour} strong")
        _draw_row(canvas, upper, x, width, 0, colour)
        _draw_row(canvas, lower, x, width, LOWER_ROW, colour)
        x += width + GROUP_SPACING
    return canvas.finish(f"Reassociation: {description}")


def _draw_row(canvas: Canvas, dims: list[_Dim], x: float, width: float, y: int, colour: str) -> None:
    for dim in dims:
        own = dim.width + (width - _width(dims)) / len(dims)
        canvas.rect(x, y, own, BOX_HEIGHT, "gap thick" if dim.blamed else f"outline {colour}")
        canvas.text(x + own / 2, y + BOX_HEIGHT / 2, f"d{dim.number}:{dim.extent}")
        first_line = y + BOX_HEIGHT + 10 if y else 4 - 14 * len(dim.notes)
        for line, note in enumerate(dim.notes):
            canvas.text(x + own / 2, first_line + 14 * line, note, "bad strong" if dim.blamed else "quiet")
        x += own + DIM_SPACING
