"""The steps that a body is prepared into, and how a primitive's step runs."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from rewrite_core.algebra.index import Symbol, symbols_in
from rewrite_core.algebra.notation import show_shape
from rewrite_core.ir import primitives
from rewrite_core.ir.composite import Composite
from rewrite_core.ir.control import Statement
from rewrite_core.ir.primitives import Number, Requirement, Value
from rewrite_core.run import computing, memory, movement
from rewrite_core.run.arrays import Array
from rewrite_core.run.errors import NotRunnableError, UndefinedError
from rewrite_core.run.machine import STEP_WORK, CallFrame, without_values
from rewrite_core.run.numbers import Data

Item: TypeAlias = Value | Symbol
Evaluator: TypeAlias = Callable[[CallFrame, Any], Array]

MOST_DEFERRED = 16
MOST_IN_LANES = 2**31 - 1
_EVALUATORS: dict[type, Evaluator] = {
    primitives.Apply: computing.apply,
    primitives.Broadcast: movement.broadcast,
    primitives.Cast: movement.cast,
    primitives.Constant: computing.constant,
    primitives.Dim: computing.number,
    primitives.Empty: computing.empty,
    primitives.Gather: movement.gather,
    primitives.Insert: movement.insert,
    primitives.Number: computing.number,
    primitives.Poison: computing.poison,
    primitives.Reduce: computing.reduce,
    primitives.Reshape: movement.reshape,
    primitives.Select: computing.select,
    primitives.Slice: movement.slice_,
    primitives.Tabulate: computing.tabulate,
    primitives.Transpose: movement.transpose,
    primitives.View: memory.view,
    Composite: lambda frame, value: frame.arrays[value.expansion],
}


def evaluator_of(value: Value) -> Evaluator | None:
    """None for a value that only an action or a caller can give."""
    return next((_EVALUATORS[kind] for kind in type(value).__mro__ if kind in _EVALUATORS), None)


@dataclass(slots=True, eq=False)
class RunStep:
    """One that has no effect is dropped unless something uses what it defines."""

    statement: Statement | None
    run: Callable[[CallFrame], None]
    defines: Sequence[Item]
    uses: Sequence[Item]
    has_effect: bool = False
    requirements: Sequence[Requirement] = ()
    inner: Sequence[RunStep] = ()  # of a loop's body
    branches: Sequence[RunStep] = ()
    obstacle: str | None = None  # why it cannot be run
    primitive: Value | None = None  # the one that it evaluates
    last_uses: Sequence[Value] = ()  # the arrays that may be forgotten after it


def run_steps(frame: CallFrame, steps: Sequence[RunStep]) -> None:
    machine = frame.machine
    machine.work += STEP_WORK * (len(steps) + 1)
    machine.charge(0)
    for step in steps:
        machine.statement = step.statement
        step.run(frame)
        for value in step.last_uses:
            del frame.arrays[value]


def walk(steps: Sequence[RunStep], into_branches: bool) -> Iterator[RunStep]:
    for step in steps:
        yield step
        yield from walk([*step.inner, *step.branches] if into_branches else step.inner, into_branches)


def defer_terms(steps: Sequence[RunStep], results: Sequence[Value]) -> None:
    """Leaves to a reduction the functions inside its op whose results nothing else needs."""
    needed: set[Item] = set(results)
    levels: dict[Value, int] = {}  # how far below a reduction
    for step in reversed(steps):
        value, uses = step.primitive, set(step.uses)
        if isinstance(value, primitives.Reduce) and value.reduced_sizes:
            levels[value.source] = 0
            uses.discard(value.source)
        elif (
            isinstance(value, primitives.Apply)
            and value not in needed
            and levels.get(value, MOST_DEFERRED) < MOST_DEFERRED
        ):
            step.run = functools.partial(run_primitive, value, computing.defer, step.requirements)
            levels |= {argument: max(levels.get(argument, 0), levels[value] + 1) for argument in value.arguments}
            uses.difference_update(value.arguments)
        needed |= uses


def bind_number(frame: CallFrame, symbol: Symbol) -> None:
    """Gives a symbol the number that its holder has."""
    holder = frame.arrays[symbol.holder]
    data: Data = holder.data
    frame.numbers[symbol] = data.item() if data.size == 1 else data
    if data.size > 1 and (data.max() > MOST_IN_LANES or data.min() < -MOST_IN_LANES):
        frame.numbers[symbol] = frame.machine.together.uniform(data)  # only Python's integers cannot overflow
    if holder.is_inexact:
        raise NotRunnableError("an index depends on rounding")
    if holder.marks is not None and holder.worst_mark:
        frame.machine.together.uniform(holder.marks < 0)
        frame.tainted[symbol] = holder.worst_mark
    elif frame.tainted:
        frame.tainted.pop(symbol, None)


def require_all(frame: CallFrame, requirements: Sequence[Requirement]) -> None:
    """For an action, which is undefined at once where one fails."""
    for requirement in requirements:
        if not frame.meets(requirement):
            raise UndefinedError(frame.explain(requirement))


def _own_failure(frame: CallFrame, value: Value, requirements: Sequence[Requirement]) -> int:
    """The mark that the value has as a whole because of its own indices or requirements, or 0."""
    machine = frame.machine
    may_be_tainted = frame.tainted and not isinstance(value, (primitives.Select, Composite))
    if may_be_tainted and (mark := frame.taint(symbols_in(value.indices))):
        return mark
    text = None
    for requirement in requirements:
        if not frame.meets(requirement):
            text = frame.explain(requirement)
            break
    if isinstance(value, Composite) and text is None:
        if frame.failed and (mark := min([frame.failed.get(part, 0) for part in value.inner], default=0)):
            return mark
        shape = frame.arrays[value.expansion].shape
        if shape != value.type.dims and _contradicts_type(value, shape):
            text = f"its result is {show_shape(shape)}, so it cannot have type {value.type}"
    if text is None:
        return 0
    mark = machine.causes.poison(machine.statement, text)
    if not isinstance(value, Number):
        machine.flaw = machine.flaw or machine.causes.of(mark)
    return mark


def _contradicts_type(value: Value, shape: tuple[int, ...]) -> bool:
    if not value.type.ranked or value.type.scalable:
        return False
    return any(declared not in (None, size) for declared, size in zip(value.type.dims, shape, strict=True))


def run_primitive(value: Value, evaluate: Evaluator, requirements: Sequence[Requirement], frame: CallFrame) -> None:
    mark = _own_failure(frame, value, requirements)
    if mark:
        frame.failed[value] = mark
    elif frame.machine.has_voids:
        frame.failed.pop(value, None)
        if not isinstance(value, (Composite, primitives.Dim)):
            mark = min([frame.arrays[operand].void for operand in value.strict_operands], default=0)
    if not mark:
        frame.arrays[value] = evaluate(frame, value)
        return
    frame.machine.has_voids = True
    element = "index" if value.type.kind == "memref" else value.type.element
    frame.arrays[value] = void = without_values(mark, frame.sizes(value.shape), element)
    void.void = mark
