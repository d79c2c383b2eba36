"""Where a memref's elements lie in its buffer."""

import math

from rewrite_core.algebra.geometry import Shape
from rewrite_core.algebra.index import Symbol
from rewrite_core.algebra.notation import show
from rewrite_core.diagrams.canvas import LINE_HEIGHT, Canvas, Diagram, shorten, wrap
from rewrite_core.diagrams.sample import choose_sample
from rewrite_core.diagrams.scene import number, numbers
from rewrite_core.diagrams.strip import Span, Strip, gap_span, show_span
from rewrite_core.ir.primitives import Addressing, Unknown, Value
from rewrite_core.ir.types import Type
from rewrite_core.limits import LimitError
from rewrite_core.proof.facts import facts_at
from rewrite_core.rewrite.trace import ValueLayout

MOST_CANDIDATES = 256
LONGEST_LINE = 46  # characters that a phone shows without scrolling
Steps = list[tuple[int, int]]  # a positive stride and a size for each dim that moves, longest stride first


def draw_addresses(name: str, value: Value) -> Diagram | None:
    """`value` is static. None where it has no addresses, or its dims overlap too much to search."""
    if not value.addressing or 0 in value.shape:
        return None
    if not all(isinstance(index, int) for index in (*value.addressing.strides, value.addressing.offset)):
        return None  # past 64 bits, an address is left unknown
    offset = number(value.addressing.offset)
    dims = list(zip(numbers(value.addressing.strides), numbers(value.shape), strict=True))
    steps = sorted(((abs(stride), size) for stride, size in dims if stride and size > 1), reverse=True)
    if math.prod(min(size, _reach(steps[n + 1 :]) // s + 1) for n, (s, size) in enumerate(steps)) > MOST_CANDIDATES:
        return None
    lowest = offset + sum(min(stride * (size - 1), 0) for stride, size in dims)
    highest = lowest + _reach(steps)
    gaps = _first_gap(steps, lowest)
    span = Span(lowest, highest, f"addresses {show_span(lowest, highest)}", "spaced" if gaps else "run")
    landmarks = [lowest + stride * count for stride, size in reversed(steps) for count in (1, size - 1)]
    indices = range(min(lowest, 0), highest + 1)
    canvas = Canvas()
    strip = Strip(
        indices, lambda address: _is_reached(steps, address - lowest), "accent", [*gaps, span], landmarks=landmarks
    )
    strip.draw(canvas)
    formula = show(sum((Symbol(f"i{dim}").value * stride for dim, (stride, _) in enumerate(dims)), start=0) + offset)
    caption = f"{shorten(name, 40)} lies at {formula}"
    for above, line in enumerate(reversed(wrap(caption, LONGEST_LINE))):
        canvas.text(0, -34 - above * LINE_HEIGHT, line, "", "start")
    return canvas.finish(f"{caption}, within {span.label}")


def draw_layout(layout: ValueLayout) -> Diagram | None:
    """None unless its sizes and strides are static. A dynamic offset is left out."""
    sizes, strides = ([n for n in side or () if isinstance(n, int)] for side in (layout.shape, layout.strides))
    if not sizes or not len(sizes) == len(strides) == len(layout.shape):
        return None
    if isinstance(layout.offset, int):
        return draw_addresses(layout.value, _strided(tuple(sizes), tuple(strides), layout.offset))
    return draw_addresses(f"{layout.value} less its offset", _strided(tuple(sizes), tuple(strides), 0))


def draw_view(name: str, view: Value) -> tuple[Diagram | None, dict[str, int]]:
    """Counts from the view's first element. Also gives the numbers chosen for dynamic sizes and strides."""
    if not view.addressing:
        return None, {}
    try:
        sample = choose_sample([_strided(view.shape, view.addressing.strides, 0)], facts_at(view), {})
    except LimitError:
        return None, {}
    if not sample:
        return None, {}
    shape, strides = (tuple(map(sample.number, side)) for side in (view.shape, view.addressing.strides))
    return draw_addresses(name, _strided(shape, strides, 0)), {slider.label: slider.value for slider in sample.sliders}


def _strided(shape: Shape, strides: Shape, offset: int) -> Value:
    return Unknown(Type("memref", (), "f32").with_shape(shape), shape, Addressing(strides, offset))


def _first_gap(steps: Steps, lowest: int) -> list[Span]:
    """The addresses between the first run and the next element."""
    length = 1
    for stride, size in reversed(steps):
        if stride > length:
            return [gap_span(lowest + length, lowest + stride - 1, "first gap")]
        length += stride * (size - 1)
    return []


def _reach(steps: Steps) -> int:
    return sum(stride * (size - 1) for stride, size in steps)


def _is_reached(steps: Steps, distance: int) -> bool:
    if not steps:
        return distance == 0
    (stride, size), *inner = steps
    counts = range(max(-((_reach(inner) - distance) // stride), 0), min(distance // stride + 1, size))
    return any(_is_reached(inner, distance - count * stride) for count in counts)
