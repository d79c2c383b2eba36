"""A trace as Markdown, for a review or a bug report. Whatever came from the input stays text."""

import re
from collections.abc import Iterable, Iterator

from rewrite_core.export.result import Export, File
from rewrite_core.rewrite.trace import Check, Finding, LlvmVerdict, Trace
from rewrite_core.syntax.diagnostic import Diagnostic, with_controls_escaped

_MARKS = {"holds": "Holds", "fails": "**Fails**", "depends": "**Depends**"}
# Besides Markdown's own: mentions, issue links, maths, and what would make a bare address a link.
_ACTIVE = re.compile(r"[\\`*_\[\]<>&|~#$@!]|:(?=//)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= )", re.IGNORECASE)


def _visible(text: str) -> str:
    return with_controls_escaped(text.replace("\r\n", "\n"))


def _prose(text: str) -> str:
    return _ACTIVE.sub(r"\\\g<0>", " ".join(_visible(text).split()))


def _code(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{_visible(text).rstrip()}\n{fence}"


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def _checklist(checks: list[Check]) -> str:
    return _bullets(f"{_MARKS[check.status]}: {_prose(check.text)}" for check in checks)


def _verdict(verdict: LlvmVerdict) -> Iterator[str]:
    yield _prose(verdict.summary)
    yield _checklist(verdict.conditions)
    if verdict.defect and verdict.defect not in verdict.summary:
        yield f"**Defect:** {_prose(verdict.defect)}"
    yield from map(_prose, verdict.notes)
    if verdict.command:
        yield _code(verdict.command, "sh")
    if verdict.script:
        yield _code(verdict.script, "mlir")


def _details(finding: Finding) -> Iterator[str]:
    yield _checklist(finding.checks)
    if finding.derivation:
        yield _code("\n".join(finding.derivation), "text")
    yield from (f"Assuming {_prose(assumption)}." for assumption in finding.assumptions)
    yield "### LLVM's verdict"
    yield from _verdict(finding.llvm)


def _place(finding: Finding) -> str:
    return _prose(f"{finding.rule} at {finding.at}, line {finding.line}")


def _diagnostic(diagnostic: Diagnostic) -> str:
    text = f"{diagnostic.severity}: {diagnostic.message}"
    return f"Line {diagnostic.line}, {text}" if diagnostic.line else text


def _blocks(trace: Trace, source: str) -> Iterator[str]:
    yield from ("# Reslice trace", _prose(trace.summary), "## Input", _code(source, "mlir"))
    yield _bullets(_prose(_diagnostic(found)) for found in trace.diagnostics)
    for defect in trace.defects:
        yield from (f"## Defect of LLVM 22, line {defect.line}", _prose(defect.summary), _code(defect.command, "sh"))
        if defect.script:
            yield _code(defect.script, "mlir")
    for number, step in enumerate(trace.steps, 1):
        yield f"## Step {number}: {_place(step)}"
        sides = (("-", step.before), ("+", step.after))
        yield _code("\n".join(f"{sign} {line}" for sign, text in sides for line in text.split("\n")), "diff")
        yield f"Proved by {_prose(step.proof.method)}."
        yield from _details(step)
    for refusal in trace.refusals:
        yield from (f"## Refused: {_place(refusal)}", _code(refusal.before, "mlir"))
        yield f"Reason: {_prose(refusal.reason)}."
        yield from (f"Try: {_prose(suggestion.description)}" for suggestion in refusal.suggestions)
        yield from _details(refusal)
    if trace.steps:
        yield from ("## Result", _code(trace.mlir, "mlir"))


def markdown(trace: Trace, source: str) -> Export:
    return Export([File("trace.md", "text/markdown", "\n\n".join(filter(None, _blocks(trace, source))) + "\n")])
