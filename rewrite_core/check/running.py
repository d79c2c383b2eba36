"""The last tier: where the prover cannot relate two functions, both run on the same data."""

from collections.abc import Sequence

from rewrite_core.algebra.conditions import Condition
from rewrite_core.check.report import Report, Tested
from rewrite_core.check.run_wording import counterexample, named_numbers, on_line
from rewrite_core.run.errors import OverBudgetError, UndefinedError
from rewrite_core.run.program import Program
from rewrite_core.run.trial import Agreement, Difference, Undecided, try_both


def run_pair(before: Program, after: Program, assumed: Sequence[Condition], unproved: str) -> Report:
    """`unproved` says what stopped the prover."""
    match try_both(before, after, assumed):
        case Difference() as difference:
            example = counterexample(before, after, difference)
            return Report("different", example.summary, counterexample=example)
        case Agreement(samples, rounding):
            tested = Tested(len(samples), [named_numbers(before, sample) for sample in samples], rounding)
            runs = "1 run" if tested.runs == 1 else f"{tested.runs} runs"
            remark = ", up to rounding" if rounding else ""
            return Report(
                "unknown", f"both gave the same in {runs}{remark}, but there is no proof: {unproved}", tested=tested
            )
        case Undecided() as undecided:
            return Report("unknown", f"{unproved}; {_why_undecided(undecided, before)}")


def _why_undecided(undecided: Undecided, before: Program) -> str:
    error, program = undecided.error, undecided.program
    if program is None:
        return f"running decides nothing, because {error}"
    which, where = "first" if program is before else "second", on_line(program, error.statement)
    if isinstance(error, UndefinedError):
        return f"the {which} program was undefined on every input that was tried{where}: {error}"
    if isinstance(error, OverBudgetError):
        return f"the {which} program is too large to run{where}: {error}"
    return f"the {which} program cannot be run{where}: {error}"
