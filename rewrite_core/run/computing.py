"""The primitives that make or compute elements."""

import functools
import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rewrite_core.ir.errors import NotModelledError
from rewrite_core.ir.primitives import (
    Apply,
    Constant,
    Dim,
    Empty,
    Number,
    Partial,
    Poison,
    Reduce,
    Select,
    Tabulate,
)
from rewrite_core.limits import check_time
from rewrite_core.run import rounding
from rewrite_core.run.arrays import Array, blended, joint_size, lane_shape, stretched, widened
from rewrite_core.run.errors import NotRunnableError, UndefinedError
from rewrite_core.run.machine import MOST_ELEMENTS_TOGETHER, STEP_WORK, CallFrame, Machine, without_values
from rewrite_core.run.movement import at_every_position
from rewrite_core.run.numbers import Data, constant_data, fitted, wrapped


def constant(frame: CallFrame, value: Constant) -> Array:
    machine, shape, element = frame.machine, frame.sizes(value.shape), value.type.element
    if (data := machine.program.constants.get(value)) is None or data.shape != shape:
        data = machine.program.constants[value] = constant_data(value, shape)
    if not machine.history:
        return Array(data, shape)
    marks = machine.history.step(machine.statement, shape, (), computes=False)
    return Array(data, shape, marks, rounding.of_constant(data, element))


def empty(frame: CallFrame, value: Empty) -> Array:
    mark = frame.machine.causes.unspecified(frame.machine.statement, "was never written")
    return without_values(mark, frame.sizes(value.shape), value.type.element)


def poison(frame: CallFrame, value: Poison) -> Array:
    mark = frame.machine.causes.poison(frame.machine.statement, "it gives poison")
    return without_values(mark, frame.sizes(value.shape), value.type.element)


def number(frame: CallFrame, value: Number | Dim) -> Array:
    found = frame.index(value.formula)
    data = np.array(wrapped(found)) if isinstance(found, int) else found
    return Array(data if value.type.element == "index" else fitted(data, value.type.element), ())


def tabulate(frame: CallFrame, value: Tabulate) -> Array:
    shape = frame.sizes(value.sizes)
    (data,) = at_every_position(frame, (value.element,), shape)
    return Array(stretched(fitted(np.asarray(data), value.type.element), shape), shape)


def _applied(machine: Machine, value: Apply | Reduce, arguments: Sequence[Array]) -> Array:
    function, type_ = value.function, value.type
    types = [
        operand.type for operand in (value.arguments if isinstance(value, Apply) else (value.initial, value.source))
    ]
    if function.compute is None:
        raise NotRunnableError(f"{function.name} cannot be run on these types")
    compute = functools.partial(function.compute, np, type_, types)
    inputs = [argument.data for argument in arguments]
    machine.charge(joint_size(*inputs))
    parents = [argument.marks for argument in arguments if argument.marks is not None]
    marks = functools.reduce(np.minimum, parents) if parents else None
    try:
        answer = compute(*inputs)
    except NotModelledError as error:
        raise NotRunnableError(str(error)) from None
    if isinstance(answer, Partial):
        if not np.all(answer.defined):
            failures = np.where(answer.defined, 0, machine.causes.poison(machine.statement, answer.otherwise))
            if marks is not None:
                failures = np.where(marks < 0, marks, failures)  # the arguments had no values to fail on
            if answer.traps and (np.logical_not(answer.defined) & (True if marks is None else marks >= 0)).any():
                raise UndefinedError(answer.otherwise)
            parents.append(marks := stretched(failures, arguments[0].shape))
        answer = answer.values
    unrounded = stretched(np.asarray(answer), arguments[0].shape)
    result = Array(fitted(unrounded, type_.element), arguments[0].shape)
    if machine.history:
        shape = np.broadcast_shapes(result.data.shape, *(parent.shape for parent in parents))
        result.marks = machine.history.step(machine.statement, shape, parents, computes=True)
        result.error = rounding.of_result(compute, arguments, types, unrounded, result.data, type_.element)
    elif marks is not None and marks.any():
        result.marks = marks
    return result


@dataclass(slots=True, eq=False)
class Deferred(Array):
    """The terms of a reduction. They are computed a slab at a time, since a contraction's would not fit in memory."""

    value: Apply | None = None
    arguments: Sequence[Array] = ()


def defer(frame: CallFrame, value: Apply) -> Array:
    arguments = [frame.arrays[argument] for argument in value.arguments]
    return Deferred(arguments[0].data, arguments[0].shape, value=value, arguments=arguments)


def _slab(machine: Machine, array: Array, dim: int, positions: range, done: dict[Array, Array]) -> Array:
    """The elements whose index in `dim` is among the positions."""
    if array not in done:
        if isinstance(array, Deferred) and array.value:
            arguments = [_slab(machine, argument, dim, positions, done) for argument in array.arguments]
            done[array] = _applied(machine, array.value, arguments)
        else:
            index: Any = (..., slice(positions.start, positions.stop), *[slice(None)] * (len(array.shape) - dim - 1))
            shape = (*array.shape[:dim], len(positions), *array.shape[dim + 1 :])
            done[array] = array.moved(shape, lambda part: part[index])
    return done[array]


def apply(frame: CallFrame, value: Apply) -> Array:
    return _applied(frame.machine, value, [frame.arrays[argument] for argument in value.arguments])


def _folded(machine: Machine, value: Reduce, total: Array, terms: Array) -> Array:
    shape, count = total.shape, math.prod(terms.shape[len(total.shape) :])
    machine.charge(terms.data.size)
    flat = terms.moved((*shape, count), lambda part: part.reshape((*lane_shape(part, len(terms.shape)), *shape, count)))
    for position in range(count):
        total = _applied(machine, value, (total, flat.moved(shape, operator.itemgetter((..., position)))))
    return total


def reduce(frame: CallFrame, value: Reduce) -> Array:
    machine, source, total = frame.machine, frame.arrays[value.source], frame.arrays[value.initial]
    if 0 in source.shape:
        return total
    dim = len(total.shape)  # the first that is reduced
    machine.work += math.prod(source.shape[dim:]) * STEP_WORK
    machine.expect(2 * math.prod(source.shape))
    if dim == len(source.shape):
        return _folded(machine, value, total, source)
    length, lanes = source.shape[dim], machine.together.lanes
    at_once = max(MOST_ELEMENTS_TOGETHER * length // (math.prod(source.shape) * lanes), 1)
    for start in range(0, length, at_once):
        check_time()
        total = _folded(
            machine, value, total, _slab(machine, source, dim, range(start, min(start + at_once, length)), {})
        )
    return total


def select(frame: CallFrame, value: Select) -> Array:
    condition, then, otherwise = (frame.arrays[operand] for operand in value.operands)
    is_certain = not condition.is_inexact
    if value.type.kind == "memref" and not is_certain:
        raise NotRunnableError("its condition depends on rounding")
    takes_one_arm = not condition.shape and (value.type.kind == "memref" or condition.data.size == 1)
    if takes_one_arm and is_certain and not condition.worst_mark:
        return then if frame.machine.together.uniform(condition.data) else otherwise

    def lined_up(part: Data) -> Data:
        return part if condition.shape else widened(part, len(then.shape))

    chosen = lined_up(condition.data) != 0
    frame.machine.charge(joint_size(chosen, then.data, otherwise.data))
    result = blended(then, otherwise, then.shape, lambda ours, theirs: np.where(chosen, ours, theirs))
    if condition.marks is not None and condition.worst_mark:
        marks = lined_up(condition.marks)
        result.marks = stretched(np.where(marks < 0, marks, 0 if result.marks is None else result.marks), then.shape)
    if condition.error is not None and not is_certain:
        result.error = rounding.of_choice(lined_up(condition.error) > 0, then, otherwise, result)
    return result
