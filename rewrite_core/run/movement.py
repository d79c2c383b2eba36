"""The primitives that move elements. On a memref they move addresses, which makes them views."""

import math

import numpy as np

from rewrite_core.algebra.geometry import Shape
from rewrite_core.algebra.index import symbols_in
from rewrite_core.ir.primitives import Broadcast, Cast, Gather, Insert, Slice, Transpose, Windowed
from rewrite_core.ir.primitives.maps import POSITION_SYMBOLS
from rewrite_core.ir.primitives.reshapes import Reshape
from rewrite_core.run.arrays import (
    Array,
    Lanes,
    Sizes,
    blended,
    counted,
    joint_size,
    lane_mesh,
    lane_shape,
    positions,
    stretched,
    widened,
)
from rewrite_core.run.indices import evaluate
from rewrite_core.run.machine import CallFrame, without_values
from rewrite_core.run.numbers import Data


def _window(frame: CallFrame, value: Windowed) -> tuple[Sizes, list[Lanes], bool]:
    """The window's shape and an index for each dim. If all lanes have the same window, those are plain slices."""
    shape = tuple([frame.uniform(value.window[dim].size) for dim in value.kept])
    offsets = [frame.index(part.offset) for part in value.window]
    strides = [frame.index(value.window[dim].stride) for dim in value.kept]
    if all(type(offset) is int for offset in offsets) and all(type(step) is int and step > 0 for step in strides):
        for dim, size, stride in zip(value.kept, shape, strides, strict=True):
            offsets[dim] = slice(offsets[dim], offsets[dim] + size * stride, stride)
        return shape, offsets, True
    frame.machine.charge(joint_size(*offsets, *strides) * math.prod(shape))
    indices = [widened(offset, len(shape)) for offset in offsets]
    for dim, position, stride in zip(value.kept, positions(shape), strides, strict=True):
        indices[dim] = indices[dim] + position * widened(stride, len(shape))
    return shape, indices, False


def _nothing(source: Array, shape: Sizes) -> Array:
    return Array(np.zeros(shape, source.data.dtype), shape, buffer=source.buffer)


def _taken(frame: CallFrame, source: Array, indices: list[Lanes], shape: Sizes) -> Array:
    if source.data.ndim > len(source.shape):
        frame.machine.charge(joint_size(*lane_mesh(source.data, len(source.shape), len(shape)), *indices))
    return source.taken(indices, shape)


def slice_(frame: CallFrame, value: Slice) -> Array:
    source = frame.arrays[value.source]
    shape, indices, is_plain = _window(frame, value)
    if 0 in shape:
        return _nothing(source, shape)
    if is_plain:
        return frame.machine.traced(source.moved(shape, lambda part: part[(..., *indices)]))
    return frame.machine.traced(_taken(frame, source, indices, shape))


def insert(frame: CallFrame, value: Insert) -> Array:
    source, dest = frame.machine.traced(frame.arrays[value.source]), frame.arrays[value.dest]
    shape, indices, is_plain = _window(frame, value)
    if 0 in shape:
        return Array(dest.data, dest.shape, dest.marks, dest.error)
    rank = len(dest.shape)
    index_lanes = (
        []
        if is_plain
        else [lane_shape(np.asarray(index), len(shape)) for index in indices if np.ndim(index) > len(shape)]
    )

    def written(old: Data, new: Data) -> Data:
        lanes = lane_shape(old, rank)
        if new.ndim > len(shape) or index_lanes:
            lanes = np.broadcast_shapes(lanes, lane_shape(new, len(shape)), *index_lanes)
        frame.machine.charge(math.prod(lanes + dest.shape))
        result = np.empty(lanes + dest.shape, old.dtype)
        result[...] = old
        result[(..., *indices) if is_plain else (*lane_mesh(result, rank, len(shape)), *indices)] = new
        return result

    return blended(dest, source, dest.shape, written)


def transpose(frame: CallFrame, value: Transpose) -> Array:
    source = frame.arrays[value.source]

    def turned(part: Data) -> Data:
        lanes = part.ndim - len(source.shape)
        return part.transpose([*range(lanes), *[lanes + dim for dim in value.permutation]])

    return source.moved(tuple([source.shape[dim] for dim in value.permutation]), turned)


def broadcast(frame: CallFrame, value: Broadcast) -> Array:
    source, shape = frame.arrays[value.source], frame.sizes(value.shape)
    lined_up = (1,) * (len(shape) - len(source.shape)) + source.shape
    return source.moved(
        shape, lambda part: stretched(part.reshape(lane_shape(part, len(source.shape)) + lined_up), shape)
    )


def reshape(frame: CallFrame, value: Reshape) -> Array:
    source, shape = frame.arrays[value.source], frame.sizes(value.shape)
    frame.machine.charge(source.data.size)
    return source.moved(shape, lambda part: part.reshape(lane_shape(part, len(source.shape)) + shape))


def cast(frame: CallFrame, value: Cast) -> Array:
    return frame.arrays[value.source]


def at_every_position(frame: CallFrame, formulas: Shape, shape: Sizes) -> list[Lanes]:
    """Each formula's values, with an axis of size 1 for each dim that it does not mention."""
    rank, numbers = len(shape), {}
    for symbol in symbols_in(formulas):
        if (dim := POSITION_SYMBOLS.get(symbol)) is None:
            numbers[symbol] = widened(frame.numbers[symbol], rank)
        else:
            numbers[symbol] = counted(shape[dim], rank - 1 - dim)
    frame.machine.charge(joint_size(*numbers.values()))
    return [evaluate(formula, numbers) for formula in formulas]


def gather(frame: CallFrame, value: Gather) -> Array:
    machine, source, shape = frame.machine, frame.arrays[value.source], frame.sizes(value.sizes)
    if 0 in shape:
        return _nothing(source, shape)
    indices = at_every_position(frame, value.index_map, shape)
    outside: Lanes = None
    for dim, (index, extent) in enumerate(zip(indices, source.shape, strict=True)):
        least, most = (index, index) if isinstance(index, int) else (index.min(), index.max())
        if least < 0 or most >= extent:
            beyond = (index < 0) | (index >= extent)
            outside = beyond if outside is None else outside | beyond
            text = f"it takes index {least if least < 0 else most} of dim {dim}, which has size {extent}"
            indices[dim] = np.where(beyond, 0, index)
    if outside is None:
        return machine.traced(_taken(frame, source, indices, shape))
    mark = machine.causes.poison(machine.statement, text)
    if 0 in source.shape:
        return without_values(mark, shape, "index" if source.buffer else value.type.element)
    found = machine.traced(_taken(frame, source, indices, shape))
    found.marks = stretched(np.where(outside, mark, 0 if found.marks is None else found.marks), shape)
    return found
