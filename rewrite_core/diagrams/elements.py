"""The element grids of one side of a scene, with the elements that reach its result filled in."""

import functools
import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rewrite_core.algebra.geometry import linearize
from rewrite_core.algebra.index import Symbol
from rewrite_core.algebra.notation import show_shape
from rewrite_core.diagrams.canvas import Canvas, Diagram, group_class
from rewrite_core.diagrams.grid import LARGEST_PITCH, LEGIBLE_PITCH, NUMBERED_PITCH, GridPainter, fitting_pitch
from rewrite_core.diagrams.index_maps import index_map
from rewrite_core.diagrams.lattice import Axis, choose_axes
from rewrite_core.diagrams.scene import Scene, number, numbers
from rewrite_core.diagrams.usage import Usage, is_written
from rewrite_core.dialects import op_name
from rewrite_core.ir.primitives import Constant, Empty, Insert, Poison, Slice, Value, origin

Element = tuple[int, ...]
MOST_NUMBERED, MOST_NUMBERED_IN_ALL = 64, 400


@dataclass(frozen=True)
class Grid:
    """`pointer` is what the browser needs to find and follow the element under the pointer."""

    value: Value
    static: Value
    name: str
    op: str | None
    numbered: bool
    diagram: Diagram
    pointer: dict[str, Any]


def draw_elements(
    scene: Scene, side: Sequence[Value], static: Mapping[Value, Value], marked: Element | None = None
) -> list[Grid]:
    """`marked` is an element of the result, to be ringed in every value that it passes through."""
    values = [static[value] for value in side]
    keys = {copy: key for key, copy in enumerate(static.values())}
    first_numbers = _first_numbers(static)
    usage, grids, pitch = Usage(values), [], LARGEST_PITCH
    for value, copy in zip(side, values, strict=True):
        name, symbols = scene.name(value), [Symbol(f"i{dim}") for dim in range(len(copy.shape))]
        pointer = {"key": keys[copy], "name": name, "reads": index_map(copy, symbols, keys)}
        if 0 in copy.shape:
            canvas = Canvas()
            canvas.text(0, 0, "no elements", "quiet")
        else:
            marks = _traced(values[-1], [] if marked is None else [marked], copy)
            axes = choose_axes(numbers(copy.shape), marks + _landmarks(values, copy))
            # A slice drawn with larger cells than its source would look like the larger of the two.
            is_sliced = any(isinstance(op, Slice) and op.source is copy for op in values)
            pitch = fitting_pitch(*axes) if is_sliced else min(fitting_pitch(*axes), max(pitch, LEGIBLE_PITCH))
            painter = GridPainter(*axes, NUMBERED_PITCH if first_numbers else pitch)
            filled = _fill(painter, usage, copy, symbols)
            if first_numbers:
                painter.number(filled, functools.partial(_number_of, first_numbers, copy))
            for mark in marks:
                painter.ring(mark)
            painter.label(_group_colours(scene, value))
            canvas = painter.canvas
            across, down = _placed(painter.across, painter.lefts), _placed(painter.down, painter.tops)
            pointer |= {"pitch": painter.pitch, "across": across, "down": down}
        op = op_name(value) if value in scene.ops and value is not side[0] else None
        diagram = canvas.finish(_describe(name, copy, values[-1]))
        grids.append(Grid(value, copy, name, op, bool(first_numbers), diagram, pointer))
    return grids


def _fill(painter: GridPainter, usage: Usage, value: Value, symbols: list[Symbol]) -> list[int]:
    """Answers with the rows of the darkest layer."""
    at = tuple(symbol.value for symbol in symbols)
    layers = {"idle": True, "passed": usage.passes_a_slice(value, at), "used": usage.reaches_result(value, at)}
    if isinstance(value, Insert) and layers["used"] is True:
        layers |= {"passed": True, "used": is_written(value, at)}
    for kind, condition in layers.items():
        if kind != "passed" or condition != layers["used"]:
            painter.fill(rows := usage.rows(condition, symbols, painter.across, painter.down), kind)
    return rows


def _first_numbers(static: Mapping[Value, Value]) -> dict[Value, int]:
    """The number of each input's first element. Empty where numbers would not fit, or would pass for a constant's."""
    sizes = {copy: math.prod(numbers(copy.shape)) for copy in static.values()}
    inputs = [copy for copy in sizes if not copy.operands]
    starts = list(itertools.accumulate((sizes[copy] for copy in inputs), initial=0))
    fits = max(starts[-1], *sizes.values()) <= MOST_NUMBERED and sum(sizes.values()) <= MOST_NUMBERED_IN_ALL
    has_literals = any(isinstance(value, Constant | Empty | Poison) for value in static)
    return dict(zip(inputs, starts, strict=False)) if fits and not has_literals else {}


def _number_of(first_numbers: Mapping[Value, int], value: Value, element: Element) -> int:
    found = origin(value, element)
    return first_numbers[found.value] + number(linearize(found.at, found.value.shape))


def _traced(result: Value, elements: list[Element], value: Value) -> list[Element]:
    reads = (origin(result, element, stop=value) for element in elements)
    return [numbers(found.at) for found in reads if found.value is value]


def _landmarks(values: list[Value], value: Value) -> list[Element]:
    """Where the result's first and last elements come from, and the corners of each window on the value."""
    shape = numbers(values[-1].shape)
    corners = [] if 0 in shape else [(0,) * len(shape), tuple(size - 1 for size in shape)]
    landmarks = _traced(values[-1], corners, value)
    for op in values:
        if (isinstance(op, Slice) and op.source is value) or (isinstance(op, Insert) and value in (op, op.dest)):
            landmarks += [numbers(part.offset for part in op.window), numbers(part.last for part in op.window)]
    return landmarks


def _group_colours(scene: Scene, value: Value) -> dict[int, str]:
    """Of a value that has the shape of either side of the scene's groups, or is a slice of one."""
    if value in scene.after[-1:] and value not in scene.before:
        value = scene.before[-1]
    if isinstance(value, Slice) and value in scene.ops:
        colours = _group_colours(scene, value.source)
        return {place: colours[dim] for place, dim in enumerate(value.kept) if dim in colours}
    for side in (
        [(g.dims, g.extents) for g in scene.groups],
        [(g.source_dims, g.source_extents) for g in scene.groups],
    ):
        if value.shape == tuple(extent for _, extents in side for extent in extents):
            return {dim: group_class(number) for number, (dims, _) in enumerate(side) for dim in dims}
    return {}


def _placed(axis: Axis, starts: list[int]) -> dict[str, Any]:
    return {"dims": axis.dims, "ticks": [list(map(str, ticks)) for ticks in axis.ticks], "starts": starts}


def _describe(name: str, value: Value, result: Value) -> str:
    text = f"The {math.prod(numbers(value.shape))} elements of {name}, shaped {show_shape(value.shape)}"
    return text if value is result else f"{text}; those that reach the result are filled"
