"""The three answers that a step or a refusal gives."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from rewrite_core.explorer.overview import why_llvm_differs
from rewrite_core.explorer.summary import count
from rewrite_core.rewrite.trace import Finding, Refusal, RefusalKind, Step

Tone = Literal["good", "bad", "maybe"]


class _Wording(NamedTuple):
    label: str
    tone: Tone
    possible: str


_REFUSALS: dict[RefusalKind, _Wording] = {
    "impossible": _Wording("refused", "bad", "No"),
    "conditional": _Wording("conditional", "maybe", "It depends"),
    "undefined": _Wording("refused", "bad", "No"),
    "unwritable": _Wording("refused", "bad", "Not as valid MLIR"),
    "unproved": _Wording("unproved", "maybe", "Not known"),
    "profile": _Wording("not in LLVM", "maybe", "Yes"),
}


@dataclass(frozen=True)
class Answer:
    question: str
    answer: str
    tone: Tone
    explanation: str


def outcome_of(finding: Finding) -> tuple[str, Tone]:
    if isinstance(finding, Refusal):
        return _REFUSALS[finding.kind].label, _REFUSALS[finding.kind].tone
    return "applied", "good"


def three_answers(finding: Finding, errors: int) -> list[Answer]:
    """`errors` counts those of the whole input."""
    return [_validity(finding, errors), _possibility(finding), _llvm(finding)]


def _validity(finding: Finding, errors: int) -> Answer:
    question = "Is the IR valid?"
    if isinstance(finding, Refusal) and finding.kind == "undefined":
        return Answer(question, "Undefined", "maybe", "The verifier accepts these ops, but they have no meaning.")
    if errors:
        explanation = f"The input has {count(errors, 'error')}. These ops are not among them."
        return Answer(question, "Only in part", "maybe", explanation)
    return Answer(question, "Yes", "good", "These ops meet the rules of LLVM 22’s verifier.")


def _possibility(finding: Finding) -> Answer:
    question = "Is the rewrite possible?"
    if isinstance(finding, Step):
        proved = f"Proved by {finding.proof.method}"
        if finding.assumptions:
            return Answer(
                question, "Yes, if assumed", "maybe", f"{proved}, assuming {' and '.join(finding.assumptions)}."
            )
        return Answer(question, "Yes", "good", f"{proved}: same shape, same elements.")
    assert isinstance(finding, Refusal)
    _, tone, answer = _REFUSALS[finding.kind]
    if finding.kind == "profile":
        return Answer(question, answer, "good", "The exact profile proves and applies it.")
    if finding.kind == "conditional" and finding.condition:
        return Answer(question, answer, tone, f"It applies if {finding.condition}.")
    if blocked := [str(group.index) for group in finding.groups if group.status == "scattered"]:
        subject = f"group {blocked[0]}" if len(blocked) == 1 else f"groups {', '.join(blocked)}"
        return Answer(question, answer, tone, f"No single slice can take the same elements of {subject}.")
    return Answer(question, answer, tone, "This rule declines.")


def _llvm(finding: Finding) -> Answer:
    question, verdict = "Does LLVM 22 do it?", finding.llvm
    if not verdict.modelled:
        return Answer(question, "Not modelled", "maybe", verdict.summary)
    if verdict.defect:
        return Answer(question, "It has a defect here", "bad", verdict.summary)
    if why := why_llvm_differs(finding):
        return Answer(question, "In its own way", "maybe", f"{verdict.summary} {why}")
    if verdict.applies:
        return Answer(question, "Yes", "good", verdict.summary)
    return Answer(question, "No", "bad", verdict.summary)
