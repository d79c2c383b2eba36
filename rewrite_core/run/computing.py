"""The primitives that make or compute elements."""

import functools
from collections.abc import Sequence

import numpy as np

from rewrite_core.ir.errors import NotModelledError
from rewrite_core.ir.float_formats import FLOATS
from rewrite_core.ir.primitives import (
    Apply,
    Constant,
    Dim,
    Empty,
    Number,
    Partial,
    Poison,
    Reduce,
    ScalarFunction,
    Select,
    Tabulate,
)
from rewrite_core.ir.types import Type
from rewrite_core.run import rounding
from rewrite_core.run.arrays import Array, blended, joint_size, lane_shape, stretched, widened
from rewrite_core.run.errors import NotRunnableError, UndefinedError
from rewrite_core.run.machine import STEP_WORK, Frame, Machine, without_values
from rewrite_core.run.movement import at_every_position
from rewrite_core.run.numbers import Data, constant_data, fitted, wrapped


def constant(frame: Frame, value: Constant) -> Array:
    machine, shape, element = frame.machine, frame.sizes(value.shape), value.type.element
    if (data := machine.program.constants.get(value)) is None or data.shape != shape:
        data = machine.program.constants[value] = constant_data(value, shape)
    if not machine.history:
        return Array(data, shape)
    marks = machine.history.step(machine.statement, shape, (), computes=False)
    return Array(data, shape, marks, rounding.of_constant(data, element) if element in FLOATS else None)


def empty(frame: Frame, value: Empty) -> Array:
    mark = frame.machine.causes.unspecified(frame.machine.statement, "was never written")
    return without_values(mark, frame.sizes(value.shape), value.type.element)


def poison(frame: Frame, value: Poison) -> Array:
    mark = frame.machine.causes.poison(frame.machine.statement, "it gives poison")
    return without_values(mark, frame.sizes(value.shape), value.type.element)


def number(frame: Frame, value: Number | Dim) -> Array:
    found = frame.index(value.formula)
    data = np.array(wrapped(found)) if isinstance(found, int) else found
    return Array(data if value.type.element == "index" else fitted(data, value.type.element), ())


def tabulate(frame: Frame, value: Tabulate) -> Array:
    shape = frame.sizes(value.sizes)
    (data,) = at_every_position(frame, (value.element,), shape)
    return Array(stretched(fitted(np.asarray(data), value.type.element), shape), shape)


def _applied(
    machine: Machine, function: ScalarFunction, type_: Type, types: Sequence[Type], arguments: Sequence[Array]
) -> Array:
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


def apply(frame: Frame, value: Apply) -> Array:
    arguments = [frame.arrays[argument] for argument in value.arguments]
    return _applied(
        frame.machine, value.function, value.type, [argument.type for argument in value.arguments], arguments
    )


def reduce(frame: Frame, value: Reduce) -> Array:
    source, total = frame.arrays[value.source], frame.arrays[value.initial]
    shape, types = total.shape, (value.initial.type, value.source.type)
    if 0 in source.shape:
        return total
    frame.machine.charge(source.data.size)
    flat = source.moved((*shape, -1), lambda part: part.reshape((*lane_shape(part, len(source.shape)), *shape, -1)))
    frame.machine.work += flat.data.shape[-1] * STEP_WORK
    for position in range(flat.data.shape[-1]):
        following = flat.moved(shape, lambda part, position=position: part[..., position])  # type: ignore[misc]
        total = _applied(frame.machine, value.function, value.type, types, (total, following))
    return total


def select(frame: Frame, value: Select) -> Array:
    condition, then, otherwise = (frame.arrays[operand] for operand in value.operands)
    is_certain = condition.error is None or not condition.error.any()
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
