"""Buffers, and the primitives and actions on them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from rewrite_core.ir.primitives import Access, Addressing, Allocation, Load, View, Write
from rewrite_core.run.arrays import Array, Lanes, Sizes, joint_size, positions, stretched, widened
from rewrite_core.run.errors import NotRunnableError, UndefinedError
from rewrite_core.run.machine import MOST_ELEMENTS, CallFrame, Machine, without_values
from rewrite_core.run.marks import POISON
from rewrite_core.run.numbers import Data
from rewrite_core.run.together import NOBODY, NotTogetherError

ACCESS_WORK = 2  # for each element, beyond finding its cell


class Buffer:
    """Holds the addresses in `span`; the address `a` is in cell `a + origin`. Cell 0 takes masked accesses.

    A buffer that is allocated while iterations run together has a part for each lane, and so lanes in `origin`.
    One with `contents_up_to` has no known end: it grows when a view reaches further.
    """

    def __init__(self, element: str, contents: Array, span: range, lanes: Sizes = ()) -> None:
        self.element, self.span, self.depth = element, span, len(lanes)
        first_cells = np.arange(math.prod(lanes)).reshape(lanes) * len(span) if lanes else 0
        self.origin: Lanes = first_cells + 1 - span.start
        self.data = _with_spare_cell(contents.data)
        self.marks = None if contents.marks is None else _with_spare_cell(contents.marks)
        self.error = None if contents.error is None else _with_spare_cell(contents.error)
        self.contents_up_to: Callable[[int], Array] | None = None
        self.is_freed = False
        self._scratch = np.empty(0, np.int32)

    def scratch(self) -> Data:
        """A number for each cell, which is NOBODY between uses."""
        if len(self._scratch) != len(self.data):
            self._scratch = np.full(len(self.data), NOBODY, np.int32)
        return self._scratch

    def grow(self, end: int) -> None:
        if not self.contents_up_to or end <= self.span.stop:
            return
        fresh, known = self.contents_up_to(end), self.span.stop
        self.data = np.concatenate([self.data, fresh.data[known:]])
        if self.marks is not None:
            marks = np.zeros(end, np.int64) if fresh.marks is None else fresh.marks
            self.marks = np.concatenate([self.marks, marks[known:]])
        if self.error is not None:
            self.error = np.concatenate([self.error, np.zeros(end - known)])
        self.span = range(end)

    def get(self, cells: Data) -> tuple[Data, Data | None, Data | None]:
        marks = None if self.marks is None else self.marks[cells]
        return self.data[cells], marks, None if self.error is None else self.error[cells]

    def put(self, cells: Data, data: Data, marks: Data | None, error: Data | None) -> None:
        self.data[cells] = data
        if self.marks is None and marks is not None:
            self.marks = np.zeros(len(self.data), np.int64)
        if self.marks is not None:
            self.marks[cells] = 0 if marks is None else marks
        if self.error is None and error is not None:
            self.error = np.zeros(len(self.data))
        if self.error is not None:
            self.error[cells] = 0 if error is None else error


def _with_spare_cell(flat: Data) -> Data:
    return np.concatenate([np.zeros(1, flat.dtype), flat])


def addresses_of(shape: Sizes, strides: Sequence[Lanes], offset: Lanes) -> Data:
    addresses = np.asarray(widened(offset, len(shape)))
    for position, stride in zip(positions(shape), strides, strict=True):
        addresses = addresses + position * widened(stride, len(shape))
    return addresses


def span_of(addresses: Data) -> range:
    """A buffer starts at address 0, unless a negative stride reaches below that."""
    return range(int(addresses.min(initial=0)), int(addresses.max(initial=-1)) + 1)


def _placed(frame: CallFrame, shape: Sizes, placement: Addressing) -> Data:
    strides, offset = [frame.index(stride) for stride in placement.strides], frame.index(placement.offset)
    frame.machine.charge(joint_size(offset, *strides) * math.prod(shape))
    return addresses_of(shape, strides, offset)


def allocate(frame: CallFrame, allocation: Allocation) -> Array:
    machine, shape, element = frame.machine, frame.sizes(allocation.sizes), allocation.type.element
    addresses = _placed(frame, shape, allocation.placement)
    span, lanes = span_of(addresses), tuple(level.iterations for level in reversed(machine.together.levels))
    machine.charge(cells := len(span) * math.prod(lanes))
    contents = without_values(machine.causes.unspecified(machine.statement, "was never written"), (cells,), element)
    return Array(addresses, shape, buffer=Buffer(element, contents, span, lanes))


def view(frame: CallFrame, value: View) -> Array:
    machine, shape, buffer = frame.machine, frame.sizes(value.sizes), _buffer_of(frame.arrays[value.source])
    if value.type.element != buffer.element:
        raise NotRunnableError(f"it views a buffer of {buffer.element} as {value.type.element}")
    addresses = _placed(frame, shape, value.placement)
    reach = span_of(addresses)
    if buffer.contents_up_to and reach.stop > buffer.span.stop:
        if reach.stop > MOST_ELEMENTS:
            machine.charge(reach.stop)
        buffer.grow(reach.stop)
    if buffer.span.start <= reach.start and reach.stop <= buffer.span.stop:
        return Array(addresses, shape, buffer=buffer)
    outside = (addresses < buffer.span.start) | (addresses >= buffer.span.stop)
    mark = machine.causes.poison(machine.statement, f"it reaches outside its buffer of {len(buffer.span)} elements")
    return Array(addresses, shape, np.where(outside, mark, 0), buffer=buffer)


def _buffer_of(memref: Array) -> Buffer:
    if memref.buffer is None:
        raise NotRunnableError("it uses a memref that has no buffer")
    return memref.buffer


def require_value(machine: Machine, mark: int, what: str) -> None:
    """Raises unless `mark`, the worst of something that the current op depends on, is that of a value."""
    if mark >= 0:
        return
    statement, text = machine.causes.of(mark)
    if mark > POISON:
        raise NotRunnableError(f"its {what} depends on an element that {text}")
    raise UndefinedError(text, statement)


def _cells(frame: CallFrame, access: Access) -> tuple[Buffer, Data, Data | None]:
    """The cells that an access touches, and its mask."""
    machine, memref = frame.machine, frame.arrays[access.view]
    chosen = None
    if access.mask:
        mask = frame.arrays[access.mask]
        require_value(machine, mask.worst_mark, "mask")
        if mask.is_inexact:
            raise NotRunnableError("its mask depends on rounding")
        chosen = mask.data != 0
    if memref.marks is not None:
        marks = memref.marks if chosen is None else np.where(chosen, memref.marks, 0)
        require_value(machine, int(marks.min(initial=0)), "address")
    if memref.buffer is None:  # a memref that is poison, of which nothing is touched
        spare = Buffer(access.view.type.element, without_values(0, (0,), access.view.type.element), range(0))
        return spare, np.zeros(memref.shape, np.int64), chosen
    if memref.buffer.is_freed:
        raise UndefinedError("it uses a buffer that was freed")
    origin = widened(memref.buffer.origin, len(memref.shape))
    machine.charge(joint_size(memref.data, origin, 0 if chosen is None else chosen))
    cells = memref.data + origin
    machine.work += ACCESS_WORK * cells.size
    return memref.buffer, cells if chosen is None else np.where(chosen, cells, 0), chosen


def load(frame: CallFrame, access: Load) -> Array:
    machine, shape = frame.machine, frame.arrays[access.view].shape
    buffer, cells, chosen = _cells(frame, access)
    if machine.together.levels:
        machine.together.log(access, buffer, cells, len(shape), writes=False)
    data, marks, error = buffer.get(cells)
    if marks is not None and not marks.any():
        marks = None
    if chosen is not None:
        left_out = machine.causes.poison(machine.statement, "its mask leaves the element out")
        marks = np.where(chosen, 0 if marks is None else marks, left_out)
    return machine.traced(Array(data, shape, marks, error))


def write(frame: CallFrame, access: Write) -> None:
    machine, value = frame.machine, frame.machine.traced(frame.arrays[access.value])
    if value.buffer:
        raise NotRunnableError("it stores a memref")
    buffer, cells, _ = _cells(frame, access)
    if not cells.size:
        return
    if machine.together.levels:
        machine.together.require_distinct(cells, len(value.shape))
        machine.together.log(access, buffer, cells, len(value.shape), writes=True)
    buffer.put(cells, value.data, value.marks, value.error)


def free(machine: Machine, memref: Array) -> None:
    require_value(machine, memref.void, "operand")
    buffer = _buffer_of(memref)
    if buffer.is_freed:
        raise UndefinedError("it frees a buffer that was freed")
    if buffer.depth < len(machine.together.levels):
        raise NotTogetherError(buffer.depth)
    buffer.is_freed = True


def contents(machine: Machine, memref: Array) -> Array:
    """What a memref holds when the run ends."""
    require_value(machine, memref.worst_mark, "address")
    buffer = _buffer_of(memref)
    if buffer.is_freed:
        raise UndefinedError("a buffer that outlives the function was freed")
    data, marks, error = buffer.get(stretched(memref.data + buffer.origin, memref.shape))
    return Array(data, memref.shape, marks, error)
