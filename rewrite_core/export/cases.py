"""Each finding of an exploration as a function on which LLVM's verdict is the same."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from rewrite_core.dialects import read
from rewrite_core.explorer.exploration import Exploration
from rewrite_core.export.isolate import Isolation, UnexportableError
from rewrite_core.export.result import Export, File
from rewrite_core.ir.primitives import Derived, Number, Value
from rewrite_core.limits import LimitError, Limits, check_time
from rewrite_core.llvm.pattern import Review, Uses
from rewrite_core.llvm.triggers import CANONICALIZE, FOLD, Trigger
from rewrite_core.llvm.v22 import LLVM_22
from rewrite_core.llvm.verdicts import closest, describe
from rewrite_core.rewrite.engine import Outcome
from rewrite_core.rewrite.program import Program
from rewrite_core.rewrite.trace import LlvmVerdict

MOST_FINDINGS = 200


@dataclass
class Subject:
    """Ops worth a test: those of a finding, or else ones that no rule matches."""

    name: str
    rule: str
    ops: Sequence[Value]
    verdict: LlvmVerdict | None = None


@dataclass
class Case:
    """`ops` are those of `text`, read again. `review` is of the pattern that the verdict names."""

    name: str
    rule: str
    text: str
    ops: list[Value]
    uses: Uses
    review: Review | None
    comments: list[str]

    @property
    def trigger(self) -> Trigger:
        trigger = self.review.pattern.trigger if self.review else FOLD
        return CANONICALIZE if trigger is FOLD else trigger


def left_out(name: str, reason: object) -> str:
    return f"{name} is left out: {reason}."


def past_the_limit(name: str) -> str:
    return f"{name} and all after it are left out: an export holds at most {MOST_FINDINGS} findings."


def named_findings(exploration: Exploration) -> Iterator[tuple[str, Outcome]]:
    for kind, outcomes in (("step", exploration.steps), ("refusal", exploration.refusals)):
        for number, outcome in enumerate(outcomes, 1):
            yield f"{kind}_{number}_{outcome.attempt.rule.name.replace('-', '_')}", outcome


def export_cases(
    exploration: Exploration, limits: Limits, write: Callable[[list[Case], list[str]], File | None]
) -> Export:
    """`write` makes the file, and adds a note for each case that it leaves out."""
    trace = exploration.trace
    error = next((found for found in trace.diagnostics if found.severity == "error"), None)
    if error and not (trace.steps or trace.refusals):
        place = f" on line {error.line}" if error.line else ""
        return Export(refusal=f"There is an error{place}: {error.message}.")
    notes = []
    if error:
        notes.append("The input or an option has errors; only valid findings are exported.")
    if not trace.complete:
        notes.append("A limit ended the exploration early, so findings may be missing.")
    try:
        with limits.running():
            cases = _cases(exploration, limits, notes)
            file = write(cases, notes) if cases else None
    except LimitError as limit:
        return Export(refusal=f"The export stopped: {limit}.")
    return Export([file], notes) if file else Export(refusal=" ".join(notes) or "The input has no reshape or slice.")


def _subjects(exploration: Exploration) -> Iterator[Subject]:
    for name, outcome in named_findings(exploration):
        ops, verdict = outcome.attempt.ops, outcome.llvm
        if len(ops) == 1 and verdict.pattern:  # the pattern may look at a producer that the rule ignores
            producers = (
                producer for pattern, producer in LLVM_22.candidates(ops[0]) if pattern.name == verdict.pattern
            )
            ops = list(dict.fromkeys([next(producers), *ops]))
        yield Subject(name, outcome.attempt.rule.name, ops, verdict)
    if not (exploration.steps or exploration.refusals):
        yield from _ends_of_chains(exploration.program)


def _ends_of_chains(program: Program) -> Iterator[Subject]:
    ops = [op for op in map(program.op, program.sites()) if isinstance(op, Derived)]
    producers = {op.source for op in ops}
    for number, op in enumerate((op for op in ops if op not in producers), 1):
        yield Subject(f"ops_{number}", "", [op.source, op] if isinstance(op.source, Derived) else [op])


def _cases(exploration: Exploration, limits: Limits, notes: list[str]) -> list[Case]:
    cases: dict[tuple[str, str], Case] = {}
    subjects = _subjects(exploration)
    for subject in itertools.islice(subjects, MOST_FINDINGS):
        try:
            case = _case(subject, limits)
        except UnexportableError as error:
            notes.append(left_out(subject.name, error))
        else:
            cases.setdefault((case.rule, case.text.partition("(")[2]), case)
    if following := next(subjects, None):
        notes.append(past_the_limit(following.name))
    return list(cases.values())


def _gist(verdict: LlvmVerdict) -> tuple[object, ...]:
    return verdict.pattern, [check.status for check in verdict.conditions]


def _case(subject: Subject, limits: Limits) -> Case:
    """Tries the plainest function first; then one that keeps equal operands equal, or gives producers a second use."""
    if not LLVM_22.covers(subject.rule, subject.ops):
        raise UnexportableError("Reslice has no model of what LLVM 22 does with its ops")
    if not LLVM_22.complete.covers(subject.rule, subject.ops):
        raise UnexportableError("only reshapes, slices, inserts and casts are exported; its verdict has a command")
    for shared, by_value in itertools.product((False, True), repeat=2):
        isolation = Isolation(subject.ops, by_value)
        text = isolation.function(subject.name, subject.ops if shared else subject.ops[-1:])
        document = read(text, limits)
        check_time()
        ops = [
            statement.value
            for statement in document.statements
            if statement.value and not isinstance(statement.value, Number)
        ]
        if any(problem.severity == "error" for problem in document.problems) or len(ops) != len(subject.ops):
            raise UnexportableError("its ops cannot be written as a function of their own")
        uses = Program(document).uses
        review = closest(subject.rule, ops, uses)
        verdict = describe(subject.rule, review, ops)
        if not subject.verdict or _gist(verdict) == _gist(subject.verdict):
            comments = [verdict.summary, *isolation.stand_ins] if subject.verdict else list(isolation.stand_ins)
            return Case(subject.name, subject.rule, text, ops, uses, review, comments)
    raise UnexportableError("LLVM's verdict depends on ops around it")
