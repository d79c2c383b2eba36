"""The one call behind the page, the API and the CLI: text in, trace out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from rewrite_core import llvm
from rewrite_core.advice.suggestions import Suggester
from rewrite_core.answers import Answers, loop_warnings
from rewrite_core.diagnostics import MOST_DIAGNOSTICS, diagnose
from rewrite_core.dialects import DEFINITIONS, read
from rewrite_core.explorer import report
from rewrite_core.explorer.places import Places
from rewrite_core.explorer.plan import Plan, PlayedMove, play
from rewrite_core.explorer.summary import assumption_comment, summarize
from rewrite_core.ir.control import Statement
from rewrite_core.limits import LimitError, Limits, OutOfTimeError
from rewrite_core.rewrite.assumed import Assumed
from rewrite_core.rewrite.engine import DeclinedMoveError, Engine, MoveError, Outcome, Request
from rewrite_core.rewrite.program import Program
from rewrite_core.rewrite.rules import RULES, RULES_BY_NAME
from rewrite_core.rewrite.splice import Spliced, splice
from rewrite_core.rewrite.trace import ListedOp, Move, Trace
from rewrite_core.syntax.assumptions import read_assumptions
from rewrite_core.syntax.diagnostic import Diagnostic, option_error
from rewrite_core.syntax.document import Document

if TYPE_CHECKING:
    from rewrite_core.chain import Chain

Profile = Literal["exact", "llvm-22"]
BYTE_ORDER_MARK = "\ufeff"


@dataclass(frozen=True)
class Options:
    profile: Profile = "exact"
    rules: Sequence[str] | None = None  # None allows all
    moves: Sequence[Move] | Plan | None = None  # None runs to a fixed point; an empty list makes no step
    assume: str | Sequence[str] = ()  # a single text holds one to a line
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
    answers: Answers

    def __repr__(self) -> str:
        return f"Exploration({self.trace!r})"


def explore(source: "str | Chain", options: Options | None = None) -> Exploration:
    """`source` is MLIR text, or shape and slice definitions."""
    options = options or Options()
    with options.limits.running():
        chain = None
        if not isinstance(source, str):
            from rewrite_core.chain import write_chain  # here, to start fast

            chain = write_chain(source, options.limits)
        document = read(chain.mlir if chain else str(source), options.limits)
        diagnostics = diagnose(document)
        if chain and chain.error:  # located at the return, where the op would have stood
            diagnostics.append(Diagnostic("error", max(chain.mlir.count("\n") - 1, 1), 1, chain.error))
        valid = not any(diagnostic.severity == "error" for diagnostic in diagnostics)
        program = Program(document)
        reviewer = llvm.Reviewer(program.uses, split=len(document.source.chunk_starts) > 1)
        engine = _engine(program, options, reviewer, diagnostics)
        trace = Trace(valid, False, "", diagnostics, "", _operations(document), [], [], [])
        trace.input = chain.mlir if chain else None
        exploration = Exploration(
            trace, program, engine.steps, [], Places(program), [], Answers(document, trace.answers)
        )
        if document.complete:
            _run(engine, options, reviewer, exploration)
        exploration.refusals = engine.refusals()
        _report(engine, exploration.refusals, trace)
    trace.summary = summarize(trace)
    return exploration


def _engine(program: Program, options: Options, reviewer: llvm.Reviewer, diagnostics: list[Diagnostic]) -> Engine:
    allowed = RULES_BY_NAME if options.rules is None else options.rules
    diagnostics += (option_error(f"there is no rule {name}") for name in allowed if name not in RULES_BY_NAME)
    rules = [rule for rule in RULES if rule.name in allowed]
    assumptions = read_assumptions(options.assume, program.document, options.limits, diagnostics)
    assumed = Assumed(program.document, assumptions, diagnostics)
    return Engine(program, options.limits, reviewer.verdict, assumed, rules, options.profile == "llvm-22")


def _run(engine: Engine, options: Options, reviewer: llvm.Reviewer, exploration: Exploration) -> None:
    trace = exploration.trace
    moves = Plan((), finish=True) if options.moves is None else options.moves
    try:
        trace.defects += report.describe_defects(engine.program, reviewer)
        if isinstance(moves, Plan):
            play(moves, engine, exploration.places, exploration.played)
        else:
            _play(engine, moves, trace.diagnostics)
        trace.available = engine.survey(everything=not (isinstance(moves, Plan) and moves.finish))
        exploration.answers.fill()
        _add_loop_warnings(engine.program.document, trace)
        trace.complete = True
    except LimitError as error:
        limit = f"{error} ({options.limits.seconds:g} seconds)" if isinstance(error, OutOfTimeError) else error
        trace.diagnostics.append(
            Diagnostic("warning", 0, 0, f"{limit}; the steps so far are proved, but more may apply")
        )


def _add_loop_warnings(document: Document, trace: Trace) -> None:
    """An op that is out of bounds in every iteration has its warning already."""
    warned = {(diagnostic.line, diagnostic.column) for diagnostic in trace.diagnostics}
    for problem in loop_warnings(document)[:MOST_DIAGNOSTICS]:
        if (place := document.source.locate(problem.position)) not in warned:
            trace.diagnostics.append(Diagnostic(problem.severity, *place, problem.message))


def _play(engine: Engine, moves: Sequence[Move], diagnostics: list[Diagnostic]) -> None:
    try:
        engine.play(moves)
    except DeclinedMoveError as error:
        diagnostics.append(Diagnostic("warning", 0, 0, str(error)))
    except MoveError as error:
        diagnostics.append(option_error(str(error)))


def _report(engine: Engine, refused: list[Outcome], trace: Trace) -> None:
    program = engine.program
    program.refresh()
    trace.steps = [report.describe_step(outcome, program) for outcome in engine.steps]
    trace.assumptions = list(dict.fromkeys(text for step in trace.steps for text in step.assumptions))
    output = splice(program, {outcome.site for outcome in refused})
    output = _with_assumptions(output, trace.assumptions, program.document.source.newline)
    trace.mlir, suggester = output.text, Suggester(program, output)
    for outcome in refused:
        suggestions, offer = suggester.suggest(outcome), _offer(engine, outcome)
        trace.refusals.append(report.describe_refusal(outcome, program, suggestions, offer))
    trace.on_request = [report.describe_optional(move, program, _offer(engine, move)) for move in engine.on_request]


def _with_assumptions(output: Spliced, assumptions: list[str], newline: str) -> Spliced:
    """The output with a first line for each assumption, so that a copy of it still says what it rests on."""
    missing = [comment for comment in map(assumption_comment, assumptions) if comment not in output.text]
    start = 1 if output.text.startswith(BYTE_ORDER_MARK) else 0
    return output.with_inserted(start, "".join(comment + newline for comment in missing))


def _offer(engine: Engine, outcome: Outcome | Request) -> str | None:
    if outcome.attempt.refusal != "conditional":
        return None
    try:
        statement = engine.program.entries[outcome.site].statement
        return engine.assumed.offer(statement, outcome.attempt.derivation.condition)
    except LimitError:
        return None


def _operations(document: Document) -> list[ListedOp]:
    """The modelled ops, valid or not, that compute or move something."""
    return [
        ListedOp(statement.name, statement.op.result_name, document.source.line(statement.start))
        for statement in document.statements
        if _is_listed(statement)
    ]


def _is_listed(statement: Statement) -> bool:
    definition = DEFINITIONS.get(statement.name)
    if not definition or definition.effects in ("regions", "any") or statement.name == "func.func":
        return False
    if statement.instance and statement.results and statement.name.startswith(("arith.", "math.")):
        return any(value.type.kind != "scalar" or value.type.element == "index" for value in statement.results)
    return definition.effects != "ends" or statement.name == "tensor.parallel_insert_slice"
