"""Follows an expression or a live array, and says of each step whether it is a view, a copy or an error."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.index import Index, product
from rewrite_core.limits import LimitError, Limits
from rewrite_core.rewrite.trace import Number
from rewrite_core.syntax.diagnostic import Diagnostic
from rewrite_core.views.calls import StoppedError, bound, find_op, following, run
from rewrite_core.views.code import Code, CodeError
from rewrite_core.views.mlir import write_steps
from rewrite_core.views.reader import HOW_TO_START, Reader
from rewrite_core.views.report import ViewsReport, ViewStep
from rewrite_core.views.sources import live_array
from rewrite_core.views.step import ArrayStep, spell, spell_condition, spell_tuple
from rewrite_core.views.text import summary_of


@dataclass
class Views:
    """`arrays` holds the memref behind each of the report's steps."""

    report: ViewsReport
    arrays: list[ArrayStep]


def read_views(code: str, limits: Limits | None = None) -> Views:
    """The steps in the order in which they would run, up to the first that always raises."""
    limits = limits or Limits()
    with limits.running():
        try:
            return _described(_steps_of(code, limits))
        except CodeError as error:
            return _unreadable(str(error), error.line, error.column)
        except LimitError as error:
            return _unreadable(str(error), 1, 1)
        except RecursionError:
            return _unreadable("one expression is nested too deeply; assign parts of it to names", 1, 1)


def _steps_of(code: str, limits: Limits) -> list[ArrayStep]:
    reader = Reader(Code(code), limits)
    with suppress(StoppedError):
        reader.read()
    if not reader.steps:
        raise CodeError(f"there is no array; {HOW_TO_START}", 1, 1)
    return reader.steps


def live_views(array: Any, shape: Sequence[int] | int, limits: Limits | None = None) -> Views:
    """What reshaping the array would do. Only its shape and strides are read."""
    limits, (library, value) = limits or Limits(), live_array(array)
    wanted = tuple(map(int, shape)) if isinstance(shape, Sequence) else (int(shape),)
    source = ArrayStep(library, value, Facts(), None, "x", 1, "source")
    reshape = bound(find_op(library, "reshape", is_method=True), [wanted], {})
    step = following(source, f".reshape({spell_tuple(wanted)})", 1)
    with limits.running():
        with suppress(StoppedError):
            run(step, reshape, limits)
        return _described([source, step])


def _unreadable(message: str, line: int, column: int) -> Views:
    summary = f"The code cannot be read at line {line}: {message}."
    return Views(ViewsReport(False, summary, [Diagnostic("error", line, column, message)], None, [], ""), [])


def _described(arrays: list[ArrayStep]) -> Views:
    positions = {array: number for number, array in enumerate(arrays)}
    steps = [_describe_step(array, positions[array.previous] if array.previous else None) for array in arrays]
    return Views(ViewsReport(True, summary_of(steps), [], arrays[-1].library, steps, write_steps(arrays)), arrays)


def _number(index: Index) -> Number:
    return index if isinstance(index, int) else spell(index)


def _describe_step(array: ArrayStep, operand: int | None) -> ViewStep:
    step = ViewStep(
        array.code, None, None, None, array.kind in ("source", "view"), array.reason, array.kind, array.line, operand
    )
    step.blame, step.suggestions = list(array.blame), array.suggestions
    step.assumptions = list(map(spell_condition, array.assumptions))
    if array.condition is not False:
        step.condition = spell_condition(array.condition)
    if not array.always_raises:
        strides, offset = array.addressing
        step.shape, step.strides = list(map(_number, array.shape)), list(map(_number, strides))
        step.offset = _number(offset)
    if array.kind == "copy":
        step.copied = _number(product(array.shape))
    return step
