"""Lets the run of a pass's output serve again when it is the next pass's input."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rewrite_core.run.execution import RunOutcome
    from rewrite_core.run.inputs import Sample
    from rewrite_core.run.program import RunnableProgram

MOST_RUNS = 24
MOST_ELEMENTS = 2**16  # in one run that is kept
Runs = OrderedDict[object, "RunOutcome"]
_runs: ContextVar[Runs | None] = ContextVar("runs", default=None)


@contextmanager
def keeping(runs: Runs) -> Iterator[None]:
    """Runs are kept only in what the caller passes, so nothing of a user's text outlives the request."""
    token = _runs.set(runs)
    try:
        yield
    finally:
        _runs.reset(token)


def reused(program: RunnableProgram, sample: Sample, budget: int, run: Callable[[], RunOutcome]) -> RunOutcome:
    runs = _runs.get()
    if runs is None:
        return run()
    key = program.key, sample, budget
    if key in runs:
        runs.move_to_end(key)
        return runs[key]
    outcome = run()
    shown = (*outcome.results, *outcome.memory.values(), *outcome.buffers.values())
    # What explains an error belongs to one reading of the text, so only clean runs are kept.
    if not (outcome.error or outcome.flaw) and sum(part.array.data.size for part in shown) <= MOST_ELEMENTS:
        runs[key] = replace(outcome, causes=type(outcome.causes)())
        if len(runs) > MOST_RUNS:
            runs.popitem(last=False)
    return outcome
