"""Runs two programs on several samples, until they differ or enough runs agree."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rewrite_core.algebra.conditions import Condition
from rewrite_core.run.comparison import OutputPair, are_identical, judge, pairs, share_not_finite
from rewrite_core.run.errors import NotRunnableError, OverBudgetError, RunError, UndefinedError
from rewrite_core.run.execution import RunOutcome, execute
from rewrite_core.run.inputs import Sample, Style, has_few_values
from rewrite_core.run.machine import MOST_WORK, Mode
from rewrite_core.run.numbers import Data
from rewrite_core.run.program import RunnableProgram
from rewrite_core.run.reuse import reused
from rewrite_core.run.sampling import Sampler, Wish

NEEDED_RUNS, MOST_RUNS = 3, 12
RUNS_WITH_FEW_VALUES = 4
SPARE_WORK = 8_000_000  # more than the needed runs are made only while the work stays below this
FIRST_TRY_WORK = MOST_WORK // 8  # for sizes that were chosen, and could be smaller
MOST_NOT_FINITE = 0.25
STYLES: tuple[Style, ...] = ("signed", "positive", "small")


@dataclass
class Agreement:
    samples: list[Sample] = field(default_factory=list)
    rounding: bool = False  # some elements differed, by no more than rounding explains


class Difference(NamedTuple):
    """Without a `pair`, the second run was undefined. Without `wrong`, the shapes differ."""

    sample: Sample
    first: RunOutcome
    second: RunOutcome
    pair: OutputPair | None = None
    wrong: Data | None = None


@dataclass
class Undecided:
    """`program` is the one that `error` is about, if it is about one."""

    error: RunError
    program: RunnableProgram | None = None


Finding = Agreement | Difference | Undecided


def _require_same_arguments(before: RunnableProgram, after: RunnableProgram) -> None:
    """The arguments must have the same types, but a tensor may become a memref, and result buffers may be added."""
    ours, theirs = ([value.type for value in program.arguments] for program in (before, after))
    if len(theirs) < len(ours) or any(type_.kind != "memref" or None in type_.dims for type_ in theirs[len(ours) :]):
        raise NotRunnableError("the two functions have different numbers of arguments")
    for position, (old, new) in enumerate(zip(ours, theirs, strict=False)):
        same_kind = old.kind == new.kind or (old.kind, new.kind) == ("tensor", "memref")
        same_form = (old.element, old.rank, old.scalable) == (new.element, new.rank, new.scalable)
        sizes_agree = all(None in sizes or sizes[0] == sizes[1] for sizes in zip(old.dims, new.dims, strict=False))
        if not (same_kind and same_form and sizes_agree):
            raise NotRunnableError(f"argument {position} has the types {old} and {new}")


def try_both(before: RunnableProgram, after: RunnableProgram, assumed: Sequence[Condition] = ()) -> Finding:
    for program in (before, after):
        try:
            program.plan()
        except NotRunnableError as error:
            return Undecided(error, program)
    try:
        return Trial(before, after, assumed).finding()
    except NotRunnableError as error:
        return Undecided(error)


def try_sample(before: RunnableProgram, after: RunnableProgram, sample: Sample) -> Finding:
    return Trial(before, after, ()).compare(sample, MOST_WORK)


class Trial:
    def __init__(self, before: RunnableProgram, after: RunnableProgram, assumed: Sequence[Condition]) -> None:
        _require_same_arguments(before, after)
        self._before, self._after, self._sampler = before, after, Sampler(before, after, assumed)
        self._names = [value.name for value in before.arguments]
        self._tried: set[Sample] = set()
        self._compared: set[Sample] = set()
        self._work = 0
        self._style = STYLES[0]
        # The outside numbers, such as a workgroup's id, that only one uses. A pass may fix them, or split work by them.
        ours, theirs = (
            {name for name, value in program.plan().externals if value.type.kind == "scalar"}
            for program in (before, after)
        )
        self._one_sided = sorted(ours ^ theirs)

    def finding(self) -> Finding:
        agreement, doubt, obstacle = Agreement(), None, None
        for number, wishes in enumerate(self._all_wishes()):
            if number >= NEEDED_RUNS and not self._sampler.is_static and (self._work > SPARE_WORK or doubt):
                break
            match found := self._first_that_runs(wishes):
                case Difference():
                    return found
                case Agreement(samples, rounding):
                    agreement = Agreement(agreement.samples + samples, agreement.rounding or rounding)
                case Undecided(error, program) if program is self._before and not isinstance(error, OverBudgetError):
                    obstacle = obstacle or found
                case Undecided():
                    doubt = doubt or found
        if doubt or agreement.samples:
            return doubt or agreement
        return obstacle or Undecided(UndefinedError("no sizes meet its requirements"), self._before)

    def _all_wishes(self) -> Iterator[list[Wish]]:
        if not self._sampler.is_static:
            return itertools.islice(self._sampler.wishes(), MOST_RUNS)
        values = [*self._before.arguments, *(external.value for external in self._before.plan().externals)]
        runs = RUNS_WITH_FEW_VALUES if any(has_few_values(value.type.element) for value in values) else 1
        return ([Wish(1, 0, 0, 0, padded, seed) for padded in (True, False)] for seed in range(runs))

    def _run(self, program: RunnableProgram, sample: Sample, budget: int) -> RunOutcome:
        outcome = reused(program, sample, budget, lambda: execute(program, sample, Mode(budget=budget), self._names))
        self._work += outcome.work
        return outcome

    def _first_that_runs(self, wishes: list[Wish]) -> Finding | None:
        """None if the wishes lead only to samples that have been tried."""
        found: Finding | None = None
        too_large = None
        styles = [self._style, *(style for style in STYLES if style != self._style)]
        for style, wish in itertools.product(styles, wishes):
            if self._work > 2 * MOST_WORK or (too_large and (wish.size >= too_large or style != styles[0])):
                continue
            if self._one_sided:
                wish = wish._replace(number=0, number_spread=0)  # noqa: PLW2901
            if (sample := self._sampler.sample(wish, style)) in self._compared:
                return found if too_large else None
            if sample is None or sample in self._tried:
                continue
            self._tried.add(sample)
            latest = self.compare(sample, MOST_WORK if wish.size == wishes[-1].size else FIRST_TRY_WORK)
            if isinstance(latest, Undecided) and isinstance(latest.error, OverBudgetError):
                found, too_large = latest, wish.size
            elif isinstance(latest, Undecided) and latest.program is self._before:
                found = found or latest
            else:
                self._style = style
                self._compared.add(sample)
                return latest
        return found

    def compare(self, sample: Sample, budget: int) -> Finding:
        first = self._run(self._before, sample, budget)
        if error := first.error or first.flaw:
            return Undecided(error, self._before)
        if share_not_finite(first) > (MOST_NOT_FINITE if sample.style != STYLES[-1] else 0.999):
            return Undecided(NotRunnableError("its results on the seeded data are infinite or NaN"), self._before)
        if not first.results and not first.memory:
            raise NotRunnableError("the first function returns nothing and has no memory to write")
        second = self._run(self._after, sample, budget)
        if isinstance(second.error, NotRunnableError):
            return Undecided(second.error, self._after)
        if not second.error and all(map(are_identical, pairs(self._before, self._after, first, second, sample))):
            return Agreement([sample])
        found = self._explain(sample)
        if isinstance(found, Difference) and self._one_sided:
            return Undecided(
                NotRunnableError(f"the results differ, but only one program depends on {self._one_sided[0]}")
            )
        return found

    def _explain(self, sample: Sample) -> Finding:
        """Runs both again, more carefully, to tell a real difference from rounding and from what MLIR leaves open."""
        first = execute(self._before, sample, Mode(explaining=True, strict=True), self._names)
        if isinstance(first.error, NotRunnableError):
            return Undecided(NotRunnableError(f"the results differ, but in the first program {first.error}"))
        if first.error or first.flaw:
            return Undecided(
                NotRunnableError("the results differ, but only where MLIR may not allow the first program")
            )
        second = execute(self._after, sample, Mode(explaining=True), self._names)
        if isinstance(second.error, NotRunnableError):
            return Undecided(NotRunnableError(f"the results differ, but in the second program {second.error}"))
        found = (
            Difference(sample, first, second)
            if second.error
            else _judged(self._before, self._after, first, second, sample)
        )
        if isinstance(found, Difference) and first.ran_parallel_loop and self._depends_on_order(first, sample):
            return Undecided(NotRunnableError("the first program's result depends on the order of a parallel loop"))
        return found

    def _depends_on_order(self, first: RunOutcome, sample: Sample) -> bool:
        again = execute(self._before, sample, Mode(explaining=True, backwards=True), self._names)
        return bool(again.error) or isinstance(_judged(self._before, self._before, first, again, sample), Difference)


def _judged(
    before: RunnableProgram, after: RunnableProgram, first: RunOutcome, second: RunOutcome, sample: Sample
) -> Finding:
    found: Finding = Agreement([sample], rounding=True)
    for pair in pairs(before, after, first, second, sample):
        if pair.before.shape != pair.after.shape:
            return Difference(sample, first, second, pair)
        wrong, doubtful = judge(pair)
        if wrong.any():
            return Difference(sample, first, second, pair, wrong)
        if doubtful.any():
            found = Undecided(NotRunnableError("the results differ, but rounding or unwritten memory may explain it"))
    return found
