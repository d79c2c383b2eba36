"""The ops of one side of a rewrite, from its inputs down to its result."""

from collections.abc import Sequence

from rewrite_core.diagrams.canvas import Canvas, Diagram, shorten, text_width
from rewrite_core.diagrams.scene import LONGEST_DRAWN_CHAIN, Scene, data_operands
from rewrite_core.dialects import op_name
from rewrite_core.ir.primitives import Value

LONGEST_NAME, LONGEST_TYPE = 40, 44
BOX_HEIGHT, PITCH = 36, 62


def draw_chain(scene: Scene, values: Sequence[Value], title: str) -> Diagram:
    half = LONGEST_DRAWN_CHAIN // 2
    hidden = max(len(values) - 2 * half, 0)
    shown = [*values[:half], *values[half + hidden :]]
    labels = [(shorten(scene.name(value), LONGEST_NAME), shorten(str(value.type), LONGEST_TYPE)) for value in shown]
    width = max(text_width(line) for label in labels for line in label) + 20
    tops = {value: place * PITCH for place, value in enumerate(shown)}
    ops = [value for value in shown if value in scene.ops and value is not shown[0]]
    canvas = Canvas()
    for value, (name, type_) in zip(shown, labels, strict=True):
        canvas.rect(0, tops[value], width, BOX_HEIGHT, "outline accent" if value is shown[-1] else "cell")
        canvas.text(10, tops[value] + 11, name, "strong", "start")
        canvas.text(10, tops[value] + 25, type_, "", "start")
    for op in ops:
        skipped = f"{hidden} more ops, then " if hidden and op is shown[half] else ""
        canvas.text(26, tops[op] - 13, skipped + op_name(op), "quiet", "start")
        for operand in data_operands(op):
            _draw_edge(canvas, tops.get(operand, tops[op] - PITCH), tops[op])
    steps = ", then ".join(f"{op_name(op)} to {op.type}" for op in ops) or "no op"
    return canvas.finish(shorten(f"{title}: {scene.name(shown[0])}, then {steps}", 1000))


def _draw_edge(canvas: Canvas, start: int, end: int) -> None:
    if end - start == PITCH:
        canvas.path(f"M16 {start + BOX_HEIGHT}V{end - 1}m-4 -5l4 5l4 -5", "line quiet")
    else:
        outline = f"M0 {start + BOX_HEIGHT - 9}h-12V{end + 9}h11m-5 -4l5 4l-5 4"
        canvas.path(outline, "line quiet", (-13, start, 0, end))
