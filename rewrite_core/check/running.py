"""The last tier: where the prover cannot relate two functions, both run on the same data."""

from collections.abc import Sequence
from contextlib import suppress

from rewrite_core.algebra.conditions import Condition
from rewrite_core.check.report import Comparison, Counterexample, Report, Seeding, Tested
from rewrite_core.check.run_wording import counterexample, grid, named_numbers, on_line
from rewrite_core.check.units import Unit
from rewrite_core.ir.control import Call
from rewrite_core.limits import LimitError
from rewrite_core.run.errors import NotRunnableError, OverBudgetError, UndefinedError
from rewrite_core.run.inputs import Sample
from rewrite_core.run.program import RunnableProgram
from rewrite_core.run.trial import STYLES, Agreement, Difference, Undecided, try_both, try_sample
from rewrite_core.syntax.assumptions import Assumption


def program_of(unit: Unit) -> RunnableProgram:
    assert unit.statement
    assert unit.function
    return RunnableProgram(unit.document, unit.statement, unit.function)


def _assumed(unit: Unit, assumptions: Sequence[Assumption]) -> list[Condition]:
    """What the assumptions say anywhere in the function, or in another if it has calls."""
    if not assumptions:
        return []
    (start, end), statements = unit.span, unit.document.statements
    own = [statement for statement in statements if start <= statement.op.start < end]
    has_calls = any(isinstance(action, Call) for statement in own for action in statement.actions)
    found = (
        each.at(statement, unit.document) for statement in (statements if has_calls else own) for each in assumptions
    )
    return [condition for condition in dict.fromkeys(found) if condition is not None]


def run_pair(first: Unit, second: Unit, assumptions: Sequence[Assumption], unproved: str) -> Report:
    """`unproved` says what stopped the prover."""
    before, after = program_of(first), program_of(second)
    match try_both(before, after, _assumed(first, assumptions)):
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


def sample_of(program: RunnableProgram, example: Counterexample, seeding: Seeding) -> Sample:
    """The input that a counterexample describes."""
    if len(example.arguments) != len(program.arguments):
        raise NotRunnableError("the counterexample is not about the arguments alone")
    shapes: list[tuple[int, ...]] = []
    numbers, placements = {}, {}
    for position, argument in enumerate(example.arguments):
        shapes.append(tuple(argument.shape or ()))
        if argument.value is not None:
            numbers[position] = argument.value
        if argument.strides is not None:
            placements[position] = tuple(argument.strides), argument.offset or 0
    names = ["vscale", *(name for name, value in program.plan().externals if value.type.kind == "scalar")]
    given: list[tuple[int | str, int]] = [
        *numbers.items(),
        *((name, example.values.get(name, 1)) for name in dict.fromkeys(names)),
    ]
    return Sample(tuple(shapes), tuple(given), False, seeding.style, seeding.seed, tuple(placements.items()))


def replay(before: RunnableProgram, after: RunnableProgram, example: Counterexample) -> Difference | None:
    """Runs a counterexample, which the prover may have found. None if no seeded data shows it."""
    seedings = [example.seeding] if example.seeding else [Seeding(style, seed) for seed in (0, 1) for style in STYLES]
    for seeding in seedings:
        with suppress(NotRunnableError):
            found = try_sample(before, after, sample_of(before, example, seeding))
            if isinstance(found, Difference):
                return found
            if isinstance(found, Undecided) and isinstance(found.error, OverBudgetError):
                break
    return None


def add_grid(comparison: Comparison) -> None:
    """Gives a counterexample that the prover found the wrong elements of a run, if it can be run."""
    example = comparison.report.counterexample
    if not example or example.grid or not comparison.functions:
        return
    with suppress(LimitError):
        found = replay(program_of(comparison.functions[0]), program_of(comparison.functions[1]), example)
        if found and found.pair and found.wrong is not None:
            example.grid = grid(found.pair, found.wrong)


def _why_undecided(undecided: Undecided, before: RunnableProgram) -> str:
    error, program = undecided.error, undecided.program
    if program is None:
        return f"running decides nothing, because {error}"
    which, where = "first" if program is before else "second", on_line(program, error.statement)
    if isinstance(error, UndefinedError):
        return f"the {which} program was undefined on every input that was tried{where}: {error}"
    if isinstance(error, OverBudgetError):
        return f"the {which} program is too large to run{where}: {error}"
    return f"the {which} program cannot be run{where}: {error}"
