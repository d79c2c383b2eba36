"""Each finding of an exploration as a function on which LLVM's verdict is the same."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from rewrite_core.dialects import read
from rewrite_core.explorer.exploration import Exploration
from rewrite_core.export.isolate import NOT_A_FUNCTION, Isolation, UnexportableError
from rewrite_core.export.isolate_composites import CompositeIsolation
from rewrite_core.export.result import Export, File
from rewrite_core.ir.primitives import Derived, Value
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
class LitCase:
    """`ops` are those of `text`, read again. `review` is of the pattern that the verdict names."""

    name: str
    rule: str
    text: str
    ops: list[Value]
    uses: Uses
    review: Review | None
    comments: list[str]

    @property
    def has_exact_checks(self) -> bool:
        """Whether it is known how LLVM prints the ops, and what it puts in their place."""
        return LLVM_22.complete.covers(self.rule, self.ops)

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
    exploration: Exploration, limits: Limits, write: Callable[[list[LitCase], list[str]], File | None]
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


def _cases(exploration: Exploration, limits: Limits, notes: list[str]) -> list[LitCase]:
    cases: dict[tuple[str, str], LitCase] = {}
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


def _case(subject: Subject, limits: Limits) -> LitCase:
    if not LLVM_22.covers(subject.rule, subject.ops):
        raise UnexportableError("Reslice has no model of what LLVM 22 does with its ops")
    for text, stand_ins in _functions(subject):
        document = read(text, limits)
        check_time()
        if any(problem.severity == "error" for problem in document.problems):
            raise UnexportableError(NOT_A_FUNCTION)
        *statements, _return = document.functions[0].function.blocks[0].statements
        ops = [statement.value for statement in statements[-len(subject.ops) :] if statement.value]
        if len(ops) != len(subject.ops):
            raise UnexportableError(NOT_A_FUNCTION)
        uses = Program(document).uses
        review = closest(subject.rule, ops, uses)
        verdict = describe(subject.rule, review, ops)
        if not subject.verdict or _gist(verdict) == _gist(subject.verdict):
            comments = [verdict.summary, *stand_ins] if subject.verdict else stand_ins
            return LitCase(subject.name, subject.rule, text, ops, uses, review, comments)
    raise UnexportableError("LLVM's verdict depends on ops around it")


def _functions(subject: Subject) -> Iterator[tuple[str, list[str]]]:
    """The plainest function first; then ones that keep equal operands equal, or give producers a second use."""
    for results in (subject.ops[-1:], subject.ops):
        if not LLVM_22.complete.covers(subject.rule, subject.ops):
            yield CompositeIsolation(subject.ops).function(subject.name, results), []
            continue
        for by_value in (False, True):
            isolation = Isolation(subject.ops, by_value)
            yield isolation.function(subject.name, results), list(isolation.stand_ins)
