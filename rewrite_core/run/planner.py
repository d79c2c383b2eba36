"""Prepares a body once: its actions in order, and before each the primitives and numbers that it needs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from rewrite_core.algebra.conditions import mentioned
from rewrite_core.algebra.geometry import Shape
from rewrite_core.algebra.index import Index, Symbol, as_symbol, floordiv, symbols_in
from rewrite_core.algebra.site import Site
from rewrite_core.ir.composite import Composite
from rewrite_core.ir.control import (
    Action,
    Body,
    Branch,
    Call,
    External,
    Free,
    Loop,
    LoopRange,
    Opaque,
    Require,
    Statement,
)
from rewrite_core.ir.primitives import Access, Allocation, Dim, Load, Number, Requirement, Select, Value, Write
from rewrite_core.ir.sweep import Sweep
from rewrite_core.ir.types import MEMORY
from rewrite_core.limits import check_time
from rewrite_core.run import control, memory
from rewrite_core.run.arrays import Array
from rewrite_core.run.control import VSCALE_SYMBOL, Prepared, Receiver
from rewrite_core.run.machine import CallFrame
from rewrite_core.run.overlap import require_apart
from rewrite_core.run.steps import Item, RunStep, bind_number, defer_terms, evaluator_of, require_all, run_primitive


def _open(requirements: Iterable[Requirement]) -> list[Requirement]:
    return [requirement for requirement in requirements if requirement.condition is not True]


def _mentioned(requirements: Iterable[Requirement]) -> list[Symbol]:
    return mentioned(requirement.condition for requirement in requirements)


def _handed(values: Sequence[Value]) -> list[Item]:
    return [*values, *symbols_in(index for value in values for index in value.layout_numbers)]


def _defined_by(receivers: Sequence[Receiver]) -> list[Item]:
    return [*(value for value, _ in receivers), *(symbol for _, symbols in receivers for symbol, _ in symbols)]


def _without_dead_steps(steps: Sequence[RunStep], live: set[Item]) -> list[RunStep]:
    """`live` starts as what is needed after the steps, and ends as what they need from outside."""
    kept, own = [], {item for step in steps for item in step.defines}
    for step in reversed(steps):
        if step.has_effect or not live.isdisjoint(step.defines):
            last = {item for item in step.uses if item in own and item not in live}
            step.last_uses = [item for item in last if isinstance(item, Value) and item.shape]
            live.difference_update(step.defines)
            live.update(step.uses)
            kept.append(step)
    return kept[::-1]


class Planner:
    """`unknown` says why the value at a site cannot be had. `strict` adds what the stricter reading of MLIR asks."""

    def __init__(self, strict: bool, unknown: Callable[[Site | None], str]) -> None:
        self.externals: dict[RunStep, External] = {}
        self.stands_for: dict[Symbol, Shape] = {}  # what bounds a loop's variable, or first gives a carried size
        self.loops: list[Loop] = []
        self._strict, self._unknown = strict, unknown
        self._constants: dict[Symbol, int] = {}
        self._counters: dict[Symbol, Index] = {}
        self._known: set[Item] = {VSCALE_SYMBOL}
        self._steps: list[RunStep] = []
        self._statement: Statement | None = None

    def prepare(self, body: Body, arguments: Sequence[Value], results: Sequence[Value]) -> tuple[Prepared, list[Item]]:
        """The body's steps, and what they use from outside it."""
        outer_steps, outer_statement, self._steps = self._steps, self._statement, []
        receivers = self._receivers(arguments)
        self._known.update(_defined_by(receivers))
        for statement in body.statements:
            check_time()
            self._add_statement(statement)
        self._need(_handed(results))
        live = set(_handed(results))
        steps = _without_dead_steps(self._steps, live)
        defer_terms(steps, results)
        self._known.difference_update(_defined_by(receivers), *(step.defines for step in self._steps))
        self._steps, self._statement = outer_steps, outer_statement
        return Prepared(receivers, steps, results, self._constants), list(live.difference(_defined_by(receivers)))

    def _receivers(self, values: Iterable[Value]) -> list[Receiver]:
        receivers = []
        for value in values:
            new: dict[Symbol, int] = {}
            for position, symbol in enumerate(map(as_symbol, (*value.shape, *value.layout_numbers))):
                if symbol and self._is_new(symbol):
                    new.setdefault(symbol, position)
            receivers.append(Receiver(value, tuple(new.items())))
        return receivers

    def _is_new(self, symbol: Symbol) -> bool:
        return symbol not in self._known and symbol.holder is None and symbol.definition is None

    def _add(self, step: RunStep) -> None:
        self._need(step.uses)
        self._known.update(step.defines)
        self._steps.append(step)

    def _need(self, items: Iterable[Item]) -> None:
        """Adds steps for the items, each after those that it uses. It does not recurse, since chains can be long."""
        waiting: list[Item | RunStep] = [item for item in items if item not in self._known]
        while waiting:
            item = waiting.pop()
            if isinstance(item, RunStep):
                self._known.update(item.defines)
                self._steps.append(item)
            elif isinstance(item, Symbol) and isinstance(item.inlined, int) and item.validity is True:
                self._constants[item] = item.inlined
            elif item not in self._known:
                step = self._number_step(item) if isinstance(item, Symbol) else self._value_step(item)
                waiting += step, *(used for used in step.uses if used not in self._known)

    def _obstacle(self, defines: Sequence[Item], reason: str) -> RunStep:
        return RunStep(self._statement, lambda _: None, defines, (), has_effect=not defines, obstacle=reason)

    def _number_step(self, symbol: Symbol) -> RunStep:
        if symbol.holder is not None:
            return RunStep(self._statement, partial(bind_number, symbol=symbol), [symbol], [symbol.holder])
        if (definition := self._counters.get(symbol, symbol.definition)) is None:
            return self._obstacle([symbol], self._unknown(symbol.site))

        def run(frame: CallFrame) -> None:
            frame.numbers[symbol] = frame.index(definition)

        return RunStep(self._statement, run, [symbol], symbols_in([definition]))

    def _value_step(self, value: Value) -> RunStep:
        if not (evaluate := evaluator_of(value)):
            return self._obstacle([value], self._unknown(value.site))
        operands: Sequence[Value] = value.operands
        indices: Shape
        if isinstance(value, Composite):
            requirements, operands, indices = _open(value.own_requirements), [value.expansion], ()
        else:
            requirements, indices = list(value.open_requirements), () if isinstance(value, Select) else value.indices
        if isinstance(value, (Number, Dim)):
            operands, indices = (), (*indices, value.formula)
        if self._strict and value.site:
            requirements += _open([Requirement(value.strictly_defined, "bounds", lambda _: "MLIR may not allow it")])
        uses: list[Item] = [*operands, *symbols_in([*indices, *value.shape]), *_mentioned(requirements)]
        run = partial(run_primitive, value, evaluate, requirements)
        return RunStep(self._statement, run, [value], uses, requirements=requirements, primitive=value)

    def _add_statement(self, statement: Statement) -> None:
        self._statement = statement
        if isinstance(statement.value, Composite) and statement.value.type == MEMORY:
            self._add_requirements(statement.value.own_requirements)
        for action in statement.actions:
            self._add_action(action, statement)
        self._need(statement.results)

    def _add_requirements(self, requirements: Iterable[Requirement]) -> None:
        if not (requirements := _open(requirements)):
            return
        symbols = _mentioned(requirements)

        def run(frame: CallFrame) -> None:
            if frame.tainted:
                memory.require_value(frame.machine, frame.taint(symbols), "index")
            require_all(frame, requirements)

        self._add(RunStep(self._statement, run, (), symbols, True, requirements))

    def _add_action(self, action: Action, statement: Statement) -> None:
        match action:
            case Require(requirement):
                self._add_requirements([requirement])
            case Access():
                self._add_access(action)
            case Sweep():
                views = [visit.access.view for visit in (*action.inputs, *action.outputs)]
                run = partial(require_apart, sweep=action)
                self._add(RunStep(statement, run, (), [*views, *symbols_in(action.sizes)], True))
            case Allocation():
                self._add_requirements(action.requirements())
                uses = symbols_in([*action.sizes, *action.layout_numbers])
                self._add(RunStep(statement, partial(_store, action, memory.allocate), [action], uses))
            case Free(view):
                self._add(
                    RunStep(statement, lambda frame: memory.free(frame.machine, frame.arrays[view]), (), [view], True)
                )
            case Loop():
                self._add_loop(action)
            case Branch():
                self._add_branch(action)
            case Call():
                results = self._receivers(action.results)
                run = partial(control.run_call, action, results)
                self._add(RunStep(statement, run, _defined_by(results), _handed(action.arguments), True))
            case External() if action.value not in self._known:
                receivers = self._receivers([action.value])
                self._add(step := RunStep(statement, partial(_fetch, action, receivers), _defined_by(receivers), ()))
                self.externals[step] = action
            case Opaque(effects) if effects not in ("pure", "ends"):
                why = f": {action.reason}" if action.reason else ""
                self._add(self._obstacle((), f"{statement.op.name} is not modelled{why}"))

    def _add_access(self, access: Load | Write) -> None:
        operands = [operand for operand in access.operands if operand is not access.memory]
        self._need(operands)
        self._add_requirements(access.requirements())
        if isinstance(access, Load):
            self._add(RunStep(self._statement, partial(_store, access, memory.load), [access], operands, True))
        else:
            self._add(RunStep(self._statement, partial(memory.write, access=access), (), operands, True))

    def _add_loop(self, loop: Loop) -> None:
        self.loops.append(loop)
        bounds = symbols_in(index for part in loop.ranges for index in (*part.lowers, *part.uppers, part.step))
        self._need([*bounds, *_handed(loop.initial)])
        arguments = [argument for argument in loop.body.arguments if argument]
        for variable, part in zip(arguments, loop.ranges, strict=False):
            self._note_variable(variable, part)
        body, free = self.prepare(loop.body, arguments, loop.body.results)
        results = self._receivers(loop.results)
        for receivers in (body.arguments[len(loop.ranges) :], results):
            for (value, symbols), initial in zip(receivers, loop.initial, strict=True):
                self.stands_for |= {
                    symbol: initial.shape[dim : dim + 1] for symbol, dim in symbols if dim < len(value.shape)
                }
        run, uses = partial(control.run_loop, loop, body, results), [*bounds, *_handed(loop.initial), *free]
        self._add(RunStep(self._statement, run, _defined_by(results), uses, True, inner=body.steps))

    def _note_variable(self, variable: Value, bounds: LoopRange) -> None:
        """A variable may be defined by a count of the iterations, which formulas then mention in its place."""
        (symbol,) = symbols_in([variable.number])
        self.stands_for[symbol] = bounds.uppers
        for counter in set(symbols_in([symbol.definition or 0])).difference(symbols_in([*bounds.lowers, bounds.step])):
            self._counters[counter] = floordiv(symbol.value - bounds.lowers[0], bounds.step)
            self.stands_for[counter] = bounds.uppers

    def _add_branch(self, branch: Branch) -> None:
        prepared = [self.prepare(arm, (), arm.results) for arm in (branch.then, branch.otherwise) if arm]
        arms, results = [arm for arm, _ in prepared], self._receivers(branch.results)
        uses = [branch.condition, *(item for _, free in prepared for item in free)]
        run, steps = partial(control.run_branch, branch, arms, results), [step for arm in arms for step in arm.steps]
        self._add(RunStep(self._statement, run, _defined_by(results), uses, True, branches=steps))


def _store(value: Value, evaluate: Callable[..., Array], frame: CallFrame) -> None:
    frame.arrays[value] = evaluate(frame, value)


def _fetch(external: External, receivers: Sequence[Receiver], frame: CallFrame) -> None:
    control.receive(frame, receivers, [frame.machine.external(external.name, external.value)])
