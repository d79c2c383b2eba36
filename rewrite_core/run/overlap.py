"""A run stops at an op whose iterations meet in memory, since its result then depends on how it is lowered."""

import math

import numpy as np

from rewrite_core.ir.sweep import Sweep, Visit
from rewrite_core.run.arrays import Array, Sizes, lane_shape, stretched
from rewrite_core.run.errors import NotRunnableError
from rewrite_core.run.machine import CallFrame
from rewrite_core.run.movement import at_every_position
from rewrite_core.run.numbers import Data


def require_apart(frame: CallFrame, sweep: Sweep) -> None:
    for output, other in sweep.pairs():
        ours, theirs = frame.arrays[output.access.view], frame.arrays[other.access.view]
        if not ours.buffer or ours.buffer is not theirs.buffer:
            continue
        sizes = tuple(map(frame.uniform, sweep.sizes))
        if min(sizes, default=0) <= 0:
            return
        name = output.access.view.name
        if output is other:
            if _repeats(frame, ours):
                raise NotRunnableError(f"its output {name} repeats an address, so its result depends on the lowering")
        elif _meet(frame, sweep, sizes, output, other):
            raise NotRunnableError(
                f"its output {name} overlaps {other.access.view.name} other than element by element, "
                "so its result depends on the lowering"
            )


def _rows(addresses: Data, shape: Sizes, lanes: Sizes) -> Data:
    """One row of addresses for each lane."""
    return np.broadcast_to(addresses, lanes + shape).reshape(math.prod(lanes), math.prod(shape))


def _repeats(frame: CallFrame, memref: Array) -> bool:
    addresses = stretched(memref.data, memref.shape)
    frame.machine.charge(addresses.size)
    rows = _rows(addresses, memref.shape, lane_shape(addresses, len(memref.shape)))
    if (rows[:, 1:] > rows[:, :-1]).all():
        return False
    return not np.diff(np.sort(rows)).all()


def _meet(frame: CallFrame, sweep: Sweep, sizes: Sizes, output: Visit, other: Visit) -> bool:
    """Where a loop does not index the output, each of its cells is written by several iterations."""
    written = frame.arrays[output.access.view]
    ours, theirs = written, frame.arrays[other.access.view]
    loops = sweep.loops_of(output)
    is_parallel = all(size == 1 or loop in loops for loop, size in enumerate(sizes))
    if is_parallel:
        ours = ours.taken(at_every_position(frame, output.at, sizes), sizes)
        theirs = theirs.taken(at_every_position(frame, other.at, sizes), sizes)
    both = [(stretched(memref.data, memref.shape), memref.shape) for memref in (ours, theirs)]
    lanes = np.broadcast_shapes(*(lane_shape(addresses, len(shape)) for addresses, shape in both))
    frame.machine.charge(math.prod(lanes) * max(math.prod(shape) for _, shape in both))
    cells, others = (_rows(addresses, shape, lanes) for addresses, shape in both)
    if is_parallel and (cells == others).all():
        return not sweep.only_copies(output, other) and _repeats(frame, written)
    assert written.buffer
    starts = np.arange(len(cells))[:, None] * len(written.buffer.span)  # so that no two lanes share a number
    shared = np.isin(others + starts, cells + starts)
    if not (is_parallel and shared.any()):
        return bool(shared.any())
    return bool((shared & (cells != others)).any()) or _repeats(frame, written)
