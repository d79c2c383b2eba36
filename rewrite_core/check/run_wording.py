"""A difference between two runs, as a counterexample."""

from collections.abc import Sequence

import numpy as np

from rewrite_core.algebra.notation import show_shape
from rewrite_core.check.report import Argument, Counterexample, Grid, Observation, Seeding
from rewrite_core.ir.control import Statement
from rewrite_core.run.arrays import Array, Sizes
from rewrite_core.run.comparison import Output, OutputPair
from rewrite_core.run.execution import RunOutcome
from rewrite_core.run.inputs import Sample, placement
from rewrite_core.run.marks import POISON, InputElement, Provenance
from rewrite_core.run.numbers import Data, show_number
from rewrite_core.run.program import RunnableProgram
from rewrite_core.run.trial import Difference

GRID_ROWS, GRID_COLUMNS = 16, 16
MOST_INPUTS_NAMED = 2


def on_line(program: RunnableProgram, statement: Statement | None) -> str:
    return f" (line {program.line(statement)})" if statement else ""


def _op_on_line(program: RunnableProgram, statement: Statement | None) -> str:
    return f"{statement.op.name} on line {program.line(statement)}" if statement else "the function"


def _subscripted(name: str, index: Sequence[int]) -> str:
    return f"{name}{list(index)}" if index else name


def named_numbers(program: RunnableProgram, sample: Sample) -> dict[str, int]:
    """The sample's sizes and integers, by the names that an assumption would use."""
    named: dict[str, int] = {}
    for value, shape in zip(program.arguments, sample.shapes, strict=True):
        named |= {f"dim({value.name}, {dim})": shape[dim] for dim, size in enumerate(value.type.dims) if size is None}
    return named | {program.arguments[key].name if isinstance(key, int) else key: n for key, n in sample.numbers}


def _arguments(before: RunnableProgram, after: RunnableProgram, sample: Sample) -> list[Argument]:
    arguments = []
    for position, (value, shape) in enumerate(zip(before.arguments, sample.shapes, strict=True)):
        argument = Argument(value.name, str(value.type), dict(sample.numbers).get(position))
        if value.type.kind != "scalar":
            argument.shape = list(shape)
        if laid_out := next((side for side in (value, after.arguments[position]) if side.type.layout), None):
            strides, argument.offset = placement(laid_out.type, shape, sample.padded)
            argument.strides = list(strides)
        arguments.append(argument)
    return arguments


def _value_at(program: RunnableProgram, place: Output) -> tuple[str, int | None]:
    """The name of what is shown, and the line that defines it."""
    if isinstance(place.key, str):
        return place.key, program.line(program.statement)
    value = program.plan().body.results[place.key] if place.kind == "result" else program.arguments[place.key]
    return value.name, program.document.source.line(value.site.position) if value.site else None


def _place_name(program: RunnableProgram, place: Output) -> str:
    name, _ = _value_at(program, place)
    if place.kind == "result":
        return f"result {place.key}" if len(program.plan().body.results) > 1 else "the result"
    return f"the buffer of {name}" if place.kind == "buffer" else name


def _mark(array: Array, index: Sizes) -> int:
    return 0 if array.marks is None else int(array.marks[index])


def _cell(array: Array, index: Sizes, element: str) -> str:
    if (mark := _mark(array, index)) < 0:
        return "poison" if mark < POISON else "unwritten"
    return show_number(array.data[index], element)


def _origin(outcome: RunOutcome, array: Array, index: Sizes) -> Provenance:
    assert outcome.history
    return outcome.history.origin(_mark(array, index))


def _read(program: RunnableProgram, origin: Provenance, element: InputElement) -> str:
    reader = origin.inputs[element]
    return _subscripted(*element) + (f" (read on line {program.line(reader)})" if reader else "")


def _history(program: RunnableProgram, origin: Provenance, other: Provenance) -> str:
    """Where an element came from, in words. The inputs that the other side does not use come first."""
    inputs = sorted(origin.inputs, key=lambda element: (element in other.inputs, element))
    source: Statement | None
    if origin.computed_by:
        text = f", computed by {_op_on_line(program, origin.computed_by)}"
        if inputs:
            named = [_read(program, origin, element) for element in inputs[:MOST_INPUTS_NAMED]]
            if more := len(inputs) - len(named):
                named.append(f"{more} more" if origin.complete else "more")
            text += f" from {' and '.join(named)}"
        source = origin.computed_by
    elif inputs:
        source = origin.inputs[inputs[0]]
        text = f", which is {_read(program, origin, inputs[0])}"
    else:
        source = origin.first
        text = f", from {_op_on_line(program, source)}" if source else ""
    if origin.last and origin.last is not source:
        text += f", put there by {_op_on_line(program, origin.last)}"
    return text


def _without_value(program: RunnableProgram, outcome: RunOutcome, mark: int) -> Observation:
    statement, text = outcome.causes.of(mark)
    cause = _op_on_line(program, statement)
    text = f"is poison, from {cause}: {text}" if mark < POISON else f"{text} after {cause} made room for it"
    return _undefined(program, statement, text)


def _undefined(program: RunnableProgram, statement: Statement | None, text: str) -> Observation:
    name = statement.op.results[0].name if statement and statement.op.results else None
    return Observation(text, name, program.line(statement), defined=False)


def _element(
    program: RunnableProgram,
    outcome: RunOutcome,
    place: Output,
    array: Array,
    element: str,
    index: Sizes,
    other: Provenance,
) -> Observation:
    if (mark := _mark(array, index)) < 0:
        return _without_value(program, outcome, mark)
    origin, literal = _origin(outcome, array, index), _cell(array, index, element)
    name, line = _value_at(program, place)
    seen = Observation(f"is {literal}{_history(program, origin, other)}", name, program.line(origin.last) or line)
    seen.shape, seen.literal = list(array.shape), literal
    if origin.inputs and not origin.computed_by:
        seen.source, source_index = next(iter(origin.inputs))
        seen.index = list(source_index)
    return seen


def first_wrong(wrong: Data) -> Sizes:
    return tuple(map(int, np.unravel_index(wrong.argmax(), wrong.shape)))


def grid(pair: OutputPair, wrong: Data) -> Grid:
    """Shows the last two dims that are longer than 1."""
    shape, index = wrong.shape, first_wrong(wrong)
    *_, row_dim, column_dim = None, None, *(dim for dim, size in enumerate(shape) if size > 1)

    def window(dim: int | None, most: int) -> list[int]:
        start = 0 if dim is None else index[dim] - index[dim] % most
        return [0] if dim is None else list(range(start, min(start + most, shape[dim])))

    def at(row: int, column: int) -> Sizes:
        return tuple({row_dim: row, column_dim: column}.get(dim, position) for dim, position in enumerate(index))

    rows, columns = window(row_dim, GRID_ROWS), window(column_dim, GRID_COLUMNS)
    cells = [[at(row, column) for column in columns] for row in rows]
    before, after = (
        [[_cell(side, cell, pair.element) for cell in row] for row in cells] for side in (pair.before, pair.after)
    )
    fixed = [None if dim in (row_dim, column_dim) else position for dim, position in enumerate(index)]
    marked = [[bool(wrong[cell]) for cell in row] for row in cells]
    return Grid(list(shape), fixed, rows, columns, marked, before, after, int(wrong.sum()))


def counterexample(before: RunnableProgram, after: RunnableProgram, difference: Difference) -> Counterexample:
    sample, first, second, pair, wrong = difference
    values = named_numbers(before, sample)
    given = f"with {', '.join(f'{name} = {number}' for name, number in values.items())}, " if values else ""
    example = Counterexample(
        kind="undefined",
        summary="",
        function=f"@{before.function.name}",
        arguments=_arguments(before, after, sample),
        values=values,
        result=pair.place.key if pair and pair.place.kind == "result" and isinstance(pair.place.key, int) else None,
        index=None,
        before=Observation("is defined"),
        after=Observation(""),
        seeding=Seeding(sample.style, sample.seed),
    )
    if pair is None:
        assert second.error
        text = f"is undefined at {_op_on_line(after, second.error.statement)}: {second.error}"
        example.after = _undefined(after, second.error.statement, text)
        example.summary = f"{given}the first program is defined, but the second {text}"
        return example
    subject = _place_name(before, pair.place)
    if wrong is None:
        example.kind = "shape"
        example.before, example.after = (
            Observation(f"has shape {show_shape(array.shape)}", *_value_at(program, place), shape=list(array.shape))
            for program, place, array in ((before, pair.place, pair.before), (after, pair.after_place, pair.after))
        )
    else:
        index = first_wrong(wrong)
        ours, theirs = _origin(first, pair.before, index), _origin(second, pair.after, index)
        example.before = _element(before, first, pair.place, pair.before, pair.element, index, theirs)
        example.after = _element(after, second, pair.after_place, pair.after, pair.element, index, ours)
        example.index, example.grid = list(index), grid(pair, wrong)
        example.kind = "element" if example.after.defined else "undefined"
        subject = f"element {list(index)} of {subject}" if index else subject
    example.summary = f"{given}{subject} {example.before.text}; in the second program it {example.after.text}"
    return example
