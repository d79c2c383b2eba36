"""The list of steps and refusals, and the three answers that each one gives."""

import itertools
from dataclasses import dataclass
from typing import Literal

from rewrite_core.explorer.summary import count
from rewrite_core.rewrite.trace import Finding, Refusal, RefusalKind, Step, Trace

Tone = Literal["good", "bad", "maybe"]

_REFUSALS: dict[RefusalKind, tuple[str, Tone, str]] = {
    "impossible": ("refused", "bad", "No"),
    "conditional": ("conditional", "maybe", "It depends"),
    "undefined": ("refused", "bad", "No"),
    "unwritable": ("refused", "bad", "Not as valid MLIR"),
    "unproved": ("unproved", "maybe", "Not known"),
    "profile": ("not in LLVM", "maybe", "Yes"),
}


@dataclass(frozen=True)
class Entry:
    index: int
    finding: Finding
    outcome: str
    tone: Tone

    @property
    def beyond_llvm(self) -> bool:
        return isinstance(self.finding, Step) and self.finding.llvm.modelled and not self.finding.llvm.applies


@dataclass(frozen=True)
class Answer:
    question: str
    answer: str
    tone: Tone
    explanation: str


def findings(trace: Trace) -> list[Finding]:
    return [*trace.steps, *trace.refusals]


def timeline_order(trace: Trace, by_line: bool) -> list[int]:
    """Indices into `findings`. The engine works in program order, so sorting by line keeps its steps in sequence."""
    found = findings(trace)
    return sorted(range(len(found)), key=lambda index: found[index].line * by_line)


def entry(index: int, finding: Finding) -> Entry:
    outcome, tone = _REFUSALS[finding.kind][:2] if isinstance(finding, Refusal) else ("applied", "good")
    return Entry(index, finding, outcome, tone)


def entries_by_function(trace: Trace, order: list[int]) -> list[tuple[str | None, list[Entry]]]:
    found = findings(trace)
    entries = (entry(index, found[index]) for index in order)
    return [(name, list(run)) for name, run in itertools.groupby(entries, lambda each: each.finding.function)]


def three_answers(finding: Finding, trace: Trace) -> list[Answer]:
    return [_validity(finding, trace), _possibility(finding), _llvm(finding)]


def _validity(finding: Finding, trace: Trace) -> Answer:
    question = "Is the IR valid?"
    if isinstance(finding, Refusal) and finding.kind == "undefined":
        return Answer(question, "Undefined", "maybe", "The verifier accepts these ops, but they have no meaning.")
    errors = sum(diagnostic.severity == "error" and diagnostic.line > 0 for diagnostic in trace.diagnostics)
    elsewhere = f" The input has {count(errors, 'error')} elsewhere." * bool(errors)
    return Answer(question, "Yes", "good", f"These ops meet the rules of LLVM 22’s verifier.{elsewhere}")


def _possibility(finding: Finding) -> Answer:
    question = "Is the rewrite possible?"
    if isinstance(finding, Step):
        if finding.assumptions:
            assumed = " and ".join(finding.assumptions)
            return Answer(
                question, "Yes, if assumed", "maybe", f"Proved by {finding.proof.method}, assuming {assumed}."
            )
        return Answer(question, "Yes", "good", f"Proved by {finding.proof.method}: same shape, same elements.")
    assert isinstance(finding, Refusal)
    _, tone, answer = _REFUSALS[finding.kind]
    if finding.kind == "profile":
        return Answer(question, answer, "good", "The exact profile proves and applies it.")
    if finding.kind == "conditional" and finding.condition:
        return Answer(question, answer, tone, f"It applies if {finding.condition}.")
    blocked = [str(group.index) for group in finding.groups if group.status == "scattered"]
    if blocked:
        subject = f"group {blocked[0]}" if len(blocked) == 1 else f"groups {', '.join(blocked)}"
        return Answer(question, answer, tone, f"No single slice can take the same elements of {subject}.")
    return Answer(question, answer, tone, "This rule declines, for the reason below.")


def _llvm(finding: Finding) -> Answer:
    verdict = finding.llvm
    if not verdict.modelled:
        return Answer("Does LLVM 22 do it?", "Not modelled", "maybe", verdict.summary)
    answer = "It has a defect here" if verdict.defect else "Yes" if verdict.applies else "No"
    return Answer("Does LLVM 22 do it?", answer, "good" if answer == "Yes" else "bad", verdict.summary)
