"""Loops, branches and calls, and handing values from one body to another."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rewrite_core.algebra.conditions import VSCALE
from rewrite_core.algebra.index import Symbol, symbols_in
from rewrite_core.ir.control import Branch, Call, Loop, LoopRange
from rewrite_core.ir.primitives import Value
from rewrite_core.limits import check_time
from rewrite_core.run.arrays import Array, Lanes
from rewrite_core.run.errors import NotRunnableError, OverBudgetError, RunError, UndefinedError
from rewrite_core.run.machine import MOST_ELEMENTS_TOGETHER, CallFrame, Machine
from rewrite_core.run.memory import require_value
from rewrite_core.run.steps import RunStep, run_steps
from rewrite_core.run.together import NotTogetherError

MOST_CALLS_DEEP = 32
MOST_LEVELS = 16
MOST_SPLITS = 4
ITERATIONS_TO_JUDGE_BY = 2
(VSCALE_SYMBOL,) = symbols_in([VSCALE])


class Handed(NamedTuple):
    """A value on its way to another body. `placement` has a memref's strides and then its offset."""

    array: Array
    placement: tuple[Lanes, ...] = ()


class Receiver(NamedTuple):
    """An `Unknown`, and the symbols that it defines, each with its position among the sizes, strides and offset."""

    value: Value
    symbols: tuple[tuple[Symbol, int], ...]


@dataclass(slots=True)
class Prepared:
    """A body, ready to run."""

    arguments: Sequence[Receiver]
    steps: Sequence[RunStep]
    results: Sequence[Value]
    constants: dict[Symbol, int]


def hand_over(frame: CallFrame, value: Value) -> Handed:
    return Handed(frame.arrays[value], tuple(map(frame.index, value.layout_numbers)))


def receive(frame: CallFrame, receivers: Sequence[Receiver], values: Sequence[Handed]) -> None:
    for (value, symbols), (array, placement) in zip(receivers, values, strict=True):
        frame.arrays[value] = array
        numbers = (*array.shape, *placement)
        for symbol, position in symbols:
            if position >= len(numbers):
                raise NotRunnableError("the strides of a memref are not known")
            frame.numbers[symbol] = numbers[position]


def _run_body(frame: CallFrame, body: Prepared, arguments: Sequence[Handed]) -> list[Handed]:
    check_time()
    receive(frame, body.arguments, arguments)
    run_steps(frame, body.steps)
    return [hand_over(frame, value) for value in body.results]


def run_function(machine: Machine, body: Prepared, arguments: Sequence[Handed]) -> list[Handed]:
    return _run_body(CallFrame(machine, {**body.constants, VSCALE_SYMBOL: machine.vscale}), body, arguments)


def run_call(call: Call, results: Sequence[Receiver], frame: CallFrame) -> None:
    machine = frame.machine
    if machine.calls == MOST_CALLS_DEEP:
        raise NotRunnableError(f"its calls nest more than {MOST_CALLS_DEEP} deep")
    callee = machine.program.callee(call.callee, machine.mode.strict)
    machine.calls += 1
    try:
        returned = run_function(machine, callee, [hand_over(frame, argument) for argument in call.arguments])
    finally:
        machine.calls -= 1
    receive(frame, results, returned)


def run_branch(branch: Branch, arms: Sequence[Prepared], results: Sequence[Receiver], frame: CallFrame) -> None:
    condition = frame.arrays[branch.condition]
    require_value(frame.machine, condition.worst_mark, "condition")
    if condition.is_inexact:
        raise NotRunnableError("its condition depends on rounding")
    taken = 0 if frame.machine.together.uniform(condition.data) else 1
    if taken < len(arms):
        receive(frame, results, _run_body(frame, arms[taken], ()))


def _iterations(frame: CallFrame, bounds: LoopRange) -> range:
    if frame.tainted:
        require_value(frame.machine, frame.taint(symbols_in([*bounds.lowers, *bounds.uppers, bounds.step])), "bound")
    if (step := frame.uniform(bounds.step)) < 1:
        raise UndefinedError(f"its step is {step}")
    iterations = range(max(map(frame.uniform, bounds.lowers)), min(map(frame.uniform, bounds.uppers)), step)
    if iterations[frame.machine.mode.budget :]:
        raise OverBudgetError(f"it has more iterations than the budget of {frame.machine.mode.budget:,} units of work")
    return iterations


def run_loop(loop: Loop, body: Prepared, results: Sequence[Receiver], frame: CallFrame) -> None:
    machine = frame.machine
    ranges = [_iterations(frame, bounds) for bounds in loop.ranges]
    if loop.parallel:
        machine.ran_parallel_loop = True
        if machine.mode.backwards:
            ranges = [iterations[::-1] for iterations in ranges]
    carried = [hand_over(frame, value) for value in loop.initial]
    variables = [receiver.value for receiver in body.arguments]

    def nest(outer: list[Handed]) -> None:
        nonlocal carried
        dim = len(outer)
        if dim == len(ranges):
            carried = _run_body(frame, body, [*outer, *carried])
        elif list(loop.body.results) == variables[len(ranges) :]:  # no iteration hands anything new to the next
            _run_together(machine, variables[dim], ranges[dim], lambda variable: nest([*outer, variable]))
        else:
            _run_in_order(machine, ranges[dim], lambda variable: nest([*outer, variable]))

    nest([])
    receive(frame, results, carried)


def _variable(iteration: Lanes) -> Handed:
    return Handed(Array(np.asarray(iteration), ()))


def _run_in_order(machine: Machine, iterations: range, run: Callable[[Handed], None]) -> None:
    """Gives up early if the rest would pass the budget even at half the work of the cheapest iteration so far."""
    least = machine.mode.budget
    for done, iteration in enumerate(iterations, 1):
        work = machine.work
        run(_variable(iteration))
        least = min(least, machine.work - work)
        if done == ITERATIONS_TO_JUDGE_BY:
            machine.expect(least * (len(iterations) - done) // 2)


def _run_together(machine: Machine, variable: Value, iterations: range, run: Callable[[Handed], None]) -> None:
    """Runs as many iterations at once as is certainly the same as running them in order."""
    waiting, splits = [iterations], 0
    while waiting:
        part = waiting.pop()
        most = machine.most_together.get(variable, MOST_ELEMENTS_TOGETHER)
        if len(part) < 2 or most < 2 or variable in machine.in_order or len(machine.together.levels) == MOST_LEVELS:
            _run_in_order(machine, part, run)
        elif len(part) > most:
            waiting += part[most:], part[:most]
        elif failure := _attempt(machine, part, run):
            if failure.too_large:
                machine.most_together[variable] = (len(part) + 1) // 2
                waiting.append(part)
            elif failure.cut is None or splits > MOST_SPLITS + len(iterations).bit_length():
                machine.in_order.add(variable)
                machine.most_together.clear()  # there is room again
                waiting.append(part)
            else:
                splits += 1
                waiting += part[failure.cut :], part[: failure.cut]


def _attempt(machine: Machine, iterations: range, run: Callable[[Handed], None]) -> NotTogetherError | None:
    """Runs the iterations together. If they cannot, it leaves memory as it was, and returns why."""
    together, level = machine.together, len(machine.together.levels)
    together.enter(len(iterations))
    try:
        machine.charge(together.lanes)
        run(_variable(np.arange(iterations.start, iterations.stop, iterations.step).reshape((-1,) + (1,) * level)))
        together.require_independent()
    except NotTogetherError as failure:
        if failure.level != level:
            raise
        together.undo()
        return failure
    except RunError as error:
        if level or isinstance(error, OverBudgetError):
            raise
        together.undo()  # only a run in order shows that the error is real, and which iteration has it first
        return NotTogetherError(level, len(iterations) // 2)
    except OverflowError:  # a formula has a number that only Python's integers hold
        together.undo()
        return NotTogetherError(level)
    finally:
        together.leave()
    return None
