"""Runs one program on one sample, and gathers what it shows."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rewrite_core.ir.primitives import Constant, Value
from rewrite_core.ir.types import Type
from rewrite_core.run import rounding
from rewrite_core.run.arrays import Array, Sizes, filled
from rewrite_core.run.control import Handed, run_function
from rewrite_core.run.errors import NotRunnableError, OverBudgetError, RunError, UndefinedError
from rewrite_core.run.inputs import Sample, has_room_for, placement, seeded
from rewrite_core.run.machine import Machine, Mode, without_values
from rewrite_core.run.marks import Causes, History
from rewrite_core.run.memory import Buffer, addresses_of, contents, span_of
from rewrite_core.run.numbers import constant_data, fitted
from rewrite_core.run.program import RunnableProgram

INPUT_WORK = 8  # for each element that is seeded
ENDLESS = 2**40  # the size of a buffer whose end is not known


class Shown(NamedTuple):
    """Elements that a run leaves. `argument` is the position of the argument that a returned memref is."""

    array: Array
    element: str
    is_memref: bool = False
    argument: int | None = None
    is_endless: bool = False  # a buffer whose end is not known, as far as the run reached


@dataclass
class RunOutcome:
    """`memory` has each memref argument under its position, and each external buffer under its name.

    `buffers` has the whole buffer of each argument whose layout has gaps. With an `error` there is none of these.
    """

    causes: Causes
    history: History | None
    results: list[Shown] = field(default_factory=list)
    memory: dict[int | str, Shown] = field(default_factory=dict)
    buffers: dict[int, Shown] = field(default_factory=dict)
    error: RunError | None = None
    flaw: UndefinedError | None = None  # an op gave poison because its requirements failed
    work: int = 0
    ran_parallel_loop: bool = False


class Inputs:
    """Makes the arguments and the externals of one run. `names` are those that the report gives the arguments."""

    def __init__(self, machine: Machine, sample: Sample, names: list[str]) -> None:
        self.externals: dict[str, Handed] = {}
        self._machine, self._sample, self._names = machine, sample, names
        self._numbers = dict(sample.numbers)

    def _elements(self, key: int | str, element: str, shape: Sizes) -> Array:
        machine = self._machine
        machine.charge(count := math.prod(shape))
        machine.work += count * INPUT_WORK
        name = self._names[key] if isinstance(key, int) else key
        marks = machine.history.input(name, shape) if machine.history else None
        if key in self._numbers:
            return Array(fitted(np.array(self._numbers[key]), element), (), marks)
        return Array(seeded(self._sample, key, element, count).reshape(shape), shape, marks)

    def _memref(self, key: int | str, type_: Type, elements: Array) -> Handed:
        shape, element = elements.shape, type_.element
        given = dict(self._sample.placements).get(key) if isinstance(key, int) else None
        strides, offset = (
            given if given and has_room_for(type_, given) else placement(type_, shape, self._sample.padded)
        )
        self._machine.charge(
            abs(offset) + sum(abs(stride) * (size - 1) for stride, size in zip(strides, shape, strict=True))
        )
        addresses = addresses_of(shape, strides, offset)
        span = span_of(addresses)
        buffer = Buffer(element, Array(seeded(self._sample, f"around {key}", element, len(span)), (len(span),)), span)
        buffer.put(addresses + buffer.origin, elements.data, elements.marks, elements.error)
        return Handed(Array(addresses, shape, buffer=buffer), (*strides, offset))

    def argument(self, position: int, type_: Type) -> Handed:
        """An argument that the sample does not have is a buffer for a result, and starts unwritten."""
        if position < len(self._sample.shapes):
            elements = self._elements(position, type_.element, self._sample.shapes[position])
        else:
            mark = self._machine.causes.unspecified(self._machine.program.statement, "was never written")
            self._machine.charge(math.prod(shape := tuple(size or 0 for size in type_.dims)))
            elements = without_values(mark, shape, type_.element)
        return self._memref(position, type_, elements) if type_.kind == "memref" else Handed(elements)

    def external(self, name: str, value: Value) -> Handed:
        if name not in self.externals:
            self.externals[name] = self._new_external(name, value.type)
        buffer = self.externals[name].array.buffer
        if buffer and buffer.element != value.type.element:
            raise NotRunnableError(f"{name} is used both as {buffer.element} and as {value.type.element}")
        return self.externals[name]

    def _new_external(self, name: str, type_: Type) -> Handed:
        if None in type_.dims:
            if type_.kind != "memref" or type_.rank != 1:
                raise NotRunnableError(f"the size of {name} is not known")
            buffer = Buffer(type_.element, self._elements(name, type_.element, (0,)), range(0))
            buffer.contents_up_to = lambda end: self._elements(name, type_.element, (end,))
            return Handed(Array(filled(0, (ENDLESS,), np.int64), (ENDLESS,), buffer=buffer), (1, 0))
        shape = tuple(size or 0 for size in type_.dims)
        declared = self._machine.program.global_named(name)
        if name.startswith("@") and not declared:
            raise NotRunnableError(f"{name} is not in the text")
        if declared and declared.initial is not None:
            elements = self._initial(name, declared.initial, shape)
        else:
            elements = self._elements(name, type_.element, shape)
        return self._memref(name, type_, elements) if type_.kind == "memref" else Handed(elements)

    def _initial(self, name: str, initial: Value, shape: Sizes) -> Array:
        if not isinstance(initial, Constant):
            raise NotRunnableError(f"the elements of {name} are not known")
        self._machine.charge(math.prod(shape))
        data, element = constant_data(initial, shape), initial.type.element
        if not (history := self._machine.history):
            return Array(data, shape)
        return Array(data, shape, history.input(name, shape), rounding.of_constant(data, element))


def _whole(machine: Machine, buffer: Buffer) -> Shown:
    addresses = np.arange(buffer.span.start, buffer.span.stop)
    return Shown(
        contents(machine, Array(addresses, addresses.shape, buffer=buffer)),
        buffer.element,
        is_endless=bool(buffer.contents_up_to),
    )


def _result(machine: Machine, array: Array, type_: Type, arguments: list[Handed]) -> Shown:
    if type_.kind != "memref" or array.void:
        machine.charge(array.data.size)
        return Shown(array, type_.element)
    same = (
        n
        for n, (given, _) in enumerate(arguments)
        if given.buffer is array.buffer and np.array_equal(given.data, array.data)
    )
    return Shown(contents(machine, array), type_.element, True, next(same, None))


def _run(machine: Machine, inputs: Inputs, outcome: RunOutcome) -> None:
    body = machine.program.plan(machine.mode.strict).body
    arguments = [inputs.argument(position, value.type) for position, (value, _) in enumerate(body.arguments)]
    returned = run_function(machine, body, arguments)
    machine.statement = None
    pairs = zip(returned, body.results, strict=True)
    outcome.results = [_result(machine, array, value.type, arguments) for (array, _), value in pairs]
    given: list[tuple[int | str, Handed]] = [*enumerate(arguments), *inputs.externals.items()]
    for key, (memref, _) in given:
        if buffer := memref.buffer:
            is_endless = buffer.contents_up_to is not None
            outcome.memory[key] = (
                _whole(machine, buffer) if is_endless else Shown(contents(machine, memref), buffer.element)
            )
            if isinstance(key, int) and len(buffer.span) > memref.data.size:
                outcome.buffers[key] = _whole(machine, buffer)


def execute(program: RunnableProgram, sample: Sample, mode: Mode, names: list[str]) -> RunOutcome:
    machine = Machine(program, mode)
    inputs, outcome = Inputs(machine, sample, names), RunOutcome(machine.causes, machine.history)
    machine.external, machine.vscale = inputs.external, dict(sample.numbers).get("vscale", 1)
    try:
        with np.errstate(all="ignore"):
            _run(machine, inputs, outcome)
    except RunError as error:
        outcome.error = type(error)(str(error), error.statement or machine.statement)
    except OverflowError:
        outcome.error = NotRunnableError("an index does not fit in 64 bits", machine.statement)
    except MemoryError:
        outcome.error = OverBudgetError("it needs more memory than there is", machine.statement)
    if machine.flaw:
        outcome.flaw = UndefinedError(machine.flaw.text, machine.flaw.statement)
    outcome.work, outcome.ran_parallel_loop = machine.work, machine.ran_parallel_loop
    return outcome


def arguments_for(program: RunnableProgram, sample: Sample) -> list[Handed]:
    """What a run on this sample starts with."""
    inputs = Inputs(Machine(program, Mode()), sample, [value.name for value in program.arguments])
    return [inputs.argument(position, value.type) for position, value in enumerate(program.arguments)]
