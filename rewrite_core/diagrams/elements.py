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
from rewrite_core.diagrams.flatten import Computed, DrawnValue
from rewrite_core.diagrams.grid import LARGEST_PITCH, LEGIBLE_PITCH, NUMBERED_PITCH, GridPainter, fitting_pitch
from rewrite_core.diagrams.index_maps import index_map
from rewrite_core.diagrams.inverse import cases_of
from rewrite_core.diagrams.lattice import Axis, choose_axes
from rewrite_core.diagrams.scene import Scene, meaning_of, number, numbers, ops_of
from rewrite_core.diagrams.usage import Usage
from rewrite_core.ir.primitives import Insert, Slice, Unknown, Value, View, origin

Element = tuple[int, ...]
MOST_NUMBERED, MOST_NUMBERED_IN_ALL = 64, 400


@dataclass(frozen=True)
class ElementGrid:
    """`op` is None for an input. `pointer` is what the browser needs to find and follow an element."""

    shown: DrawnValue
    static: Value
    op: str | None
    numbered: bool
    diagram: Diagram
    pointer: dict[str, Any]

    @property
    def is_insert(self) -> bool:
        return isinstance(self.static, Insert)


def draw_elements(
    scene: Scene, side: Sequence[DrawnValue], static: Mapping[Value, Value], marked: Element | None = None
) -> list[ElementGrid]:
    """`marked` is an element of the result, to be ringed in every value that it passes through."""
    ops, result = ops_of(side), static[side[-1].value]
    primitives = [static[value] for op in ops for value in meaning_of(op)]
    keys = {static[shown.value]: key for key, shown in enumerate(scene.shown)}
    first_numbers = _first_numbers(scene, static)
    usage, grids, pitch = Usage(primitives, result), [], LARGEST_PITCH
    for shown in side:
        value, is_op = static[shown.value], shown in ops
        symbols = [Symbol(f"i{dim}") for dim in range(len(value.shape))]
        pointer = {"key": keys[value], "name": shown.name, "reads": index_map(value, symbols, keys) if is_op else []}
        if 0 in value.shape:
            canvas = Canvas()
            canvas.text(0, 0, "no elements", "quiet")
        else:
            marks = _traced(result, [] if marked is None else [marked], value)
            axes = choose_axes(numbers(value.shape), marks + _landmarks(primitives, result, value))
            # A slice drawn with larger cells than its source would look like the larger of the two.
            largest = LARGEST_PITCH if usage.is_sliced(value) else max(pitch, LEGIBLE_PITCH)
            pitch = min(fitting_pitch(*axes), largest)
            painter = GridPainter(*axes, NUMBERED_PITCH if first_numbers else pitch)
            filled = _fill(painter, usage, value, symbols)
            if first_numbers:
                painter.number(filled, functools.partial(_number_of, first_numbers, value))
            for mark in marks:
                painter.ring(mark)
            painter.label(_group_colours(scene, shown))
            canvas = painter.canvas
            across, down = _placed(painter.across, painter.lefts), _placed(painter.down, painter.tops)
            pointer |= {"pitch": painter.pitch, "across": across, "down": down}
        diagram = canvas.finish(_describe(shown.name, value, result))
        grids.append(ElementGrid(shown, value, shown.op if is_op else None, bool(first_numbers), diagram, pointer))
    return grids


def _fill(painter: GridPainter, usage: Usage, value: Value, symbols: list[Symbol]) -> list[int]:
    """Answers with the rows of the darkest layer."""
    at = tuple(symbol.value for symbol in symbols)
    layers = {"idle": True, "passed": usage.passes_a_slice(value, at), "used": usage.reaches_result(value, at)}
    if isinstance(value, Insert) and layers["used"] is True:
        is_written = cases_of(value, at)[0][0]
        layers |= {"passed": True, "used": is_written}
    for kind, condition in layers.items():
        if kind != "passed" or condition != layers["used"]:
            painter.fill(rows := usage.rows(condition, symbols, painter.across, painter.down), kind)
    return rows


def _first_numbers(scene: Scene, static: Mapping[Value, Value]) -> dict[Value, int]:
    """The number of each input's first element. Empty where numbers would not fit, or elements are not just moved."""
    sizes = {static[shown.value]: math.prod(numbers(static[shown.value].shape)) for shown in scene.shown}
    # A scalar such as a padding value comes last, so that an element's number is its place in its own value.
    inputs = sorted((value for value in sizes if isinstance(value, Unknown)), key=lambda value: not value.shape)
    starts = list(itertools.accumulate((sizes[value] for value in inputs), initial=0))
    fits = max(starts[-1], *sizes.values()) <= MOST_NUMBERED and sum(sizes.values()) <= MOST_NUMBERED_IN_ALL
    only_moves = not any(isinstance(value, (Computed, View)) for value in static)
    return dict(zip(inputs, starts, strict=False)) if fits and only_moves else {}


def _number_of(first_numbers: Mapping[Value, int], value: Value, element: Element) -> int | None:
    found = origin(value, element)
    if found.value not in first_numbers:
        return None
    return first_numbers[found.value] + number(linearize(found.at, found.value.shape))


def _traced(result: Value, elements: list[Element], value: Value) -> list[Element]:
    reads = (origin(result, element, stop=value) for element in elements)
    return [numbers(found.at) for found in reads if found.value is value]


def _landmarks(primitives: list[Value], result: Value, value: Value) -> list[Element]:
    """Where the result's first and last elements come from, and the corners of each window on the value."""
    shape = numbers(result.shape)
    corners = [] if 0 in shape else [(0,) * len(shape), tuple(size - 1 for size in shape)]
    landmarks = _traced(result, corners, value)
    for op in primitives:
        if (isinstance(op, Slice) and op.source is value) or (isinstance(op, Insert) and value in (op, op.dest)):
            landmarks += [numbers(part.offset for part in op.window), numbers(part.last for part in op.window)]
    return landmarks


def _group_colours(scene: Scene, shown: DrawnValue) -> dict[int, str]:
    """Of a value that has the shape of either side of the scene's groups, or is a slice of one."""
    is_new_result = shown in scene.after[-1:] and shown not in scene.before
    return _colours(scene, (scene.before[-1] if is_new_result else shown).value)


def _colours(scene: Scene, value: Value) -> dict[int, str]:
    if isinstance(value, Slice):
        colours = _colours(scene, value.source)
        return {place: colours[dim] for place, dim in enumerate(value.kept) if dim in colours}
    for side in (
        [zip(group.dims, group.extents, strict=True) for group in scene.groups],
        [zip(group.source_dims, group.source_extents, strict=True) for group in scene.groups],
    ):
        found = sorted((dim, number, extent) for number, dims in enumerate(side) for dim, extent in dims)
        if value.shape == tuple(extent for _, _, extent in found):
            return {dim: group_class(number) for dim, number, _ in found}
    return {}


def _placed(axis: Axis, starts: list[int]) -> dict[str, Any]:
    return {"dims": axis.dims, "ticks": [list(map(str, ticks)) for ticks in axis.ticks], "starts": starts}


def _describe(name: str, value: Value, result: Value) -> str:
    text = f"The {math.prod(numbers(value.shape))} elements of {name}, shaped {show_shape(value.shape)}"
    return text if value is result else f"{text}; those that reach the result are filled"
