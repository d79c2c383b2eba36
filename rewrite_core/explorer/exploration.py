"""The one call behind the page, the API and the CLI: text in, trace out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from rewrite_core import llvm
from rewrite_core.advice.suggestions import Suggester
from rewrite_core.chain import Chain, write_chain
from rewrite_core.diagnostics import diagnose
from rewrite_core.explorer import report
from rewrite_core.explorer.places import Places
from rewrite_core.explorer.plan import Plan, PlayedMove, play
from rewrite_core.limits import LimitError, Limits, OutOfTimeError
from rewrite_core.rewrite.engine import DeclinedMoveError, Engine, MoveError, Outcome
from rewrite_core.rewrite.rules import RULES, RULES_BY_NAME
from rewrite_core.rewrite.trace import ListedOp, Move, Trace
from rewrite_core.syntax.assumptions import read_assumptions
from rewrite_core.syntax.diagnostic import Diagnostic, option_error
from rewrite_core.syntax.document import Document
from rewrite_core.syntax.program import Program
from rewrite_core.syntax.reader import read
from rewrite_core.syntax.splice import splice

Profile = Literal["exact", "llvm-22"]


@dataclass(frozen=True)
class Options:
    profile: Profile = "exact"
    rules: Sequence[str] | None = None  # None allows all
    moves: Sequence[Move] | Plan | None = None  # None runs to a fixed point; an empty list makes no step
    assume: Sequence[str] = ()
    limits: Limits = field(default_factory=Limits)


@dataclass
class Exploration:
    """`steps` and `refusals` hold the ops behind the trace's entries of the same name, in the same order."""

    trace: Trace
    program: Program
    steps: list[Outcome]
    refusals: list[Outcome]
    places: Places
    played: list[PlayedMove]  # what became of the moves of a `Plan`


def explore(source: str | Chain, options: Options | None = None) -> Exploration:
    """`source` is MLIR text, or shape and slice definitions."""
    options = options or Options()
    with options.limits.running():
        chain = None if isinstance(source, str) else write_chain(source, options.limits)
        document = read(chain.mlir if chain else str(source), options.limits)
        diagnostics = diagnose(document)
        if chain and chain.error:  # located at the return, where the op would have stood
            diagnostics.append(Diagnostic("error", max(chain.mlir.count("\n") - 1, 1), 1, chain.error))
        valid = not any(diagnostic.severity == "error" for diagnostic in diagnostics)
        program = Program(document)
        engine = _engine(program, options, diagnostics)
        places = Places(program)
        played: list[PlayedMove] = []
        moves = _run(engine, options, places, played, diagnostics) if document.complete else None
        complete, available, refused = moves is not None, moves or [], engine.refusals()
        program.refresh()
        output, spans = splice(program, {outcome.site for outcome in refused})
        suggester = Suggester(program, output, spans)
        refusals = [report.describe_refusal(outcome, program, suggester.suggest(outcome)) for outcome in refused]
    steps = [report.describe_step(outcome, program) for outcome in engine.steps]
    operations = _operations(document)
    errors = sum(diagnostic.severity == "error" for diagnostic in diagnostics)
    summary = report.summarize(errors, steps, refusals, len(available), complete, len(operations))
    trace = Trace(valid, complete, summary, diagnostics, output, operations, steps, refusals, available)
    trace.input = chain.mlir if chain else None
    return Exploration(trace, program, engine.steps, refused, places, played)


def _engine(program: Program, options: Options, diagnostics: list[Diagnostic]) -> Engine:
    allowed = RULES_BY_NAME if options.rules is None else options.rules
    diagnostics += (option_error(f"there is no rule {name}") for name in allowed if name not in RULES_BY_NAME)
    rules = [rule for rule in RULES if rule.name in allowed]
    assumptions = read_assumptions(options.assume, program.document, options.limits, diagnostics)
    return Engine(program, options.limits, llvm.verdict, rules, assumptions, options.profile == "llvm-22")


def _run(
    engine: Engine, options: Options, places: Places, played: list[PlayedMove], diagnostics: list[Diagnostic]
) -> list[Move] | None:
    """Answers with the moves that remain, or None if a limit stopped the work."""
    moves = Plan((), finish=True) if options.moves is None else options.moves
    try:
        try:
            if isinstance(moves, Plan):
                play(moves, engine, places, played)
            else:
                engine.play(moves)
        except DeclinedMoveError as error:
            diagnostics.append(Diagnostic("warning", 0, 0, str(error)))
        except MoveError as error:
            diagnostics.append(option_error(str(error)))
        return engine.survey(everything=not (isinstance(moves, Plan) and moves.finish))
    except LimitError as error:
        limit = f" ({options.limits.seconds:g} seconds)" * isinstance(error, OutOfTimeError)
        diagnostics.append(
            Diagnostic("warning", 0, 0, f"{error}{limit}; the steps so far are proved, but more may apply")
        )
        return None


def _operations(document: Document) -> list[ListedOp]:
    return [
        ListedOp(
            statement.name,
            statement.results[0].name if statement.results else None,
            document.source.line(statement.start),
        )
        for statement in document.statements
        if statement.listed
    ]
