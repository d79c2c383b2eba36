"""The ops of one side of a rewrite, from its inputs down to its result."""

from collections.abc import Sequence
from typing import NamedTuple

from rewrite_core.diagrams.canvas import LINE_HEIGHT, Canvas, Diagram, shorten, text_width, wrap
from rewrite_core.diagrams.flatten import DrawnValue
from rewrite_core.diagrams.scene import LONGEST_DRAWN_CHAIN, ops_of

LONGEST_NAME, LONGEST_LINE, LONGEST_TYPE = 40, 44, 300
PADDING, SPACING, LANE_WIDTH = 4, 26, 6


class Node(NamedTuple):
    """`operands` are places in the list of nodes. A `marked` node has an outline."""

    name: str
    type: str
    op: str | None
    operands: Sequence[int]
    marked: bool


def draw_chain(side: Sequence[DrawnValue], title: str) -> Diagram:
    half, ops = LONGEST_DRAWN_CHAIN // 2, set(ops_of(side))
    hidden = max(len(side) - 2 * half, 0)
    kept = [*side[:half], *side[half + hidden :]]
    places = {shown: place for place, shown in enumerate(kept)}
    nodes = []
    for place, shown in enumerate(kept):
        op = shown.op if shown in ops else None
        if op and hidden and place == half:
            op = f"{hidden} more ops, then {op}"
        operands = [places.get(operand, half - 1) for operand in shown.operands] if op else []
        nodes.append(Node(shown.name, shown.type, op, operands, shown is kept[-1]))
    return draw_graph(nodes, title)


def draw_graph(nodes: Sequence[Node], title: str) -> Diagram:
    """One column of boxes, operands first. An edge that passes a box runs in a lane on the left."""
    labels = [
        [shorten(node.name, LONGEST_NAME), *wrap(shorten(node.type, LONGEST_TYPE), LONGEST_LINE)] for node in nodes
    ]
    width = max(text_width(line) for label in labels for line in label) + 20
    canvas, spans = Canvas(), list[tuple[int, int]]()
    for node, label in zip(nodes, labels, strict=True):
        top = spans[-1][1] + SPACING if spans else 0
        spans.append((top, top + len(label) * LINE_HEIGHT + 2 * PADDING))
        canvas.rect(0, top, width, spans[-1][1] - top, "outline accent" if node.marked else "cell")
        for number, line in enumerate(label):
            canvas.text(10, top + PADDING + (number + 0.5) * LINE_HEIGHT, line, "" if number else "strong", "start")
        if node.op:
            canvas.text(26, top - 13, shorten(node.op, LONGEST_LINE), "quiet", "start")
    _draw_edges(canvas, nodes, spans)
    steps = ", then ".join(f"{node.op} to {node.type}" for node in nodes if node.op) or "no op"
    return canvas.finish(shorten(f"{title}: {nodes[0].name}, then {steps}", 1000))


def _draw_edges(canvas: Canvas, nodes: Sequence[Node], spans: Sequence[tuple[int, int]]) -> None:
    lanes: dict[int, int] = {}  # by the operand that the edges come from
    for place, node in enumerate(nodes):
        for operand in dict.fromkeys(node.operands):
            start, end = spans[operand][1], spans[place][0]
            if operand == place - 1:
                canvas.path(f"M16 {start}V{end - 1}m-4 -5l4 5l4 -5", "line quiet")
            else:
                left = 12 + LANE_WIDTH * lanes.setdefault(operand, len(lanes))
                outline = f"M0 {start - 9}h-{left}V{end + 9}h{left - 1}m-5 -4l5 4l-5 4"
                canvas.path(outline, "line quiet", (-left - 1, start, 0, end))
