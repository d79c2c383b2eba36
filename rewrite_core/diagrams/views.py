"""The diagrams of a NumPy or PyTorch step: where its result lies, or the runs and gaps that stop it being a view."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from rewrite_core.algebra.conditions import any_of, less
from rewrite_core.algebra.decide import decide
from rewrite_core.algebra.index import Index, Symbol, evaluate, symbols_in
from rewrite_core.diagrams.addresses import draw_addresses
from rewrite_core.diagrams.canvas import Canvas, Diagram
from rewrite_core.diagrams.strip import Strip, first_two_runs, gap_span, is_in_run
from rewrite_core.limits import LimitError, check_time
from rewrite_core.views import memrefs
from rewrite_core.views.merging import GroupRuns, describe_runs
from rewrite_core.views.step import ArrayStep


class StepPicture(NamedTuple):
    """`values` are the numbers that the names have in the diagram."""

    diagram: Diagram
    caption: str
    values: dict[str, int]

    @property
    def full_caption(self) -> str:
        numbers = ", ".join(f"{name} = {value}" for name, value in self.values.items())
        return f"{self.caption}. Drawn for {numbers}." if numbers else f"{self.caption}."


def draw_steps(steps: Sequence[ArrayStep]) -> list[StepPicture | None]:
    """A result that fills its part of the buffer is drawn only at the end. What the time limit cuts off is None."""
    pictures: list[StepPicture | None] = [None] * len(steps)
    with suppress(LimitError):
        for number, step in sorted(enumerate(steps), key=lambda entry: not entry[1].runs):
            check_time()
            if step.runs and step.previous:
                pictures[number] = _draw_runs(step, step.runs, step.previous)
            elif not step.always_raises:
                pictures[number] = _draw_result(step, even_if_dense=step is steps[-1])
    return pictures


def _sample(step: ArrayStep, operand: ArrayStep, indices: list[Index]) -> Mapping[Symbol, int] | None:
    """Small numbers for the names, above 1 if they can be. If `operand` is another step, they make `step` fail."""
    symbols = symbols_in(indices)
    if not symbols:
        return {}
    facts, avoided = operand.facts.assuming(*step.assumptions), False if operand is step else step.condition
    for lowest in (2, 0):
        found = decide(any_of((avoided, *(less(symbol.value, lowest) for symbol in symbols))), facts, smallest=True)
        if found.status == "refuted":
            return {symbol: found.model.get(symbol, lowest) for symbol in symbols}
    return None


def _named(values: Mapping[Symbol, int]) -> dict[str, int]:
    return {symbol.name: value for symbol, value in sorted(values.items(), key=lambda item: item[0].order)}


def _draw_result(step: ArrayStep, even_if_dense: bool) -> StepPicture | None:
    strides, offset = step.addressing
    values = _sample(step, step, [*step.shape, *strides, offset])
    if values is None:
        return None
    shape, strides = (tuple(evaluate(index, values) for index in part) for part in (step.shape, strides))
    span = 1 + sum((size - 1) * abs(stride) for size, stride in zip(shape, strides, strict=True))
    if span == math.prod(shape) and not even_if_dense:
        return None
    diagram = draw_addresses("[i0, …]", memrefs.given(shape, strides, evaluate(offset, values), "f32"))
    return StepPicture(diagram, "Where its elements lie in the buffer", _named(values)) if diagram else None


def _draw_runs(step: ArrayStep, runs: GroupRuns, operand: ArrayStep) -> StepPicture | None:
    values = _sample(step, operand, list(runs))
    if values is None:
        return None
    offset, count, length, stride, jump = numbers = [evaluate(index, values) for index in runs]
    if count < 2 or length < 1:
        return None
    second, needed = offset + jump, offset + length * stride
    spans = first_two_runs(offset, second, count, length, stride)
    low, high = sorted(spans, key=lambda span: span.first)
    if abs(stride) == 1 and low.last + 1 < high.first:
        spans.append(gap_span(low.last + 1, high.first - 1, "gap"))

    def is_taken(address: int) -> bool:
        return any(is_in_run(address, start, length, stride) for start in (offset, second))

    landmarks = [start + stride * n for n in (1, 2) for start in (offset, second) if n < length]
    canvas = Canvas()
    Strip(range(low.first, max(low.last, high.last) + 1), is_taken, "accent", spans, landmarks=landmarks).draw(canvas)
    caption = f"The first two runs, with other dims at 0. For a view, run 2 must start at {needed}, not at {second}"
    return StepPicture(canvas.finish(f"{describe_runs(GroupRuns(*numbers))}. {caption}"), caption, _named(values))
