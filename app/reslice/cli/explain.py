"""The text of `reslice rewrite --explain`."""

import shlex
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from rewrite_core.explorer.overview import (
    Said,
    group_accesses,
    group_defects,
    group_findings,
    group_layouts,
    group_moves,
    layout_text,
    why_llvm_differs,
)
from rewrite_core.explorer.summary import offer_of
from rewrite_core.rewrite.trace import (
    AccessRuns,
    AnswerList,
    Check,
    Finding,
    NeededCopy,
    OptionalMove,
    Refusal,
    Step,
    Trace,
)

MOST_LINES_LISTED = 30
_MARKS = {"holds": "ok", "fails": "NO", "depends": "if"}


def explanation(trace: Trace) -> Iterator[str]:
    """Equal findings are explained once, with their count."""
    yield trace.summary
    for defect, *repeats in group_defects(trace):
        yield f"\nLine {defect.line}: {defect.summary}"
        yield from _count([repeat.line for repeat in repeats])
        yield f"  {defect.command}"
    findings: list[Finding] = [*trace.steps, *trace.refusals]
    for first, *others in group_findings(findings):
        finding, said = findings[first], Said(trace.summary)
        title = f"Step {first + 1}" if isinstance(finding, Step) else "Refused"
        heading = f"\n{title}: {finding.rule} at {finding.at}, line {finding.line}"
        if isinstance(finding, Refusal) and said.is_new(finding.reason):
            heading += f": {finding.reason}"
        yield heading
        yield from _count([findings[other].line for other in others])
        if isinstance(finding, Step):
            yield from _step(finding, said)
        elif isinstance(finding, Refusal):
            yield from _refusal(finding, said)
    for move, *alike in group_moves(trace.on_request):
        yield from _optional_move(move, alike)
    yield from _answers(trace.answers)


def _answers(answers: AnswerList) -> Iterator[str]:
    accesses: list[AccessRuns | NeededCopy] = [*answers.copies, *answers.accesses]
    if accesses:
        yield "\nAccesses and copies in the input:"
    for first, *others in group_accesses(accesses):
        yield f"  Line {accesses[first].line}: {accesses[first].summary}"
        yield from (f"  {line}" for line in _count([accesses[other].line for other in others]))
    if answers.layouts:
        yield "\nWhere the input's elements come from:"
    for layout, *alike in group_layouts(answers.layouts):
        yield f"  Line {layout.line}: {layout.value} is {layout.source} by {layout.index_map}"
        if layout.condition:
            yield f"    where {layout.condition}; the others come from {layout.otherwise or 'elsewhere'}"
        yield f"    {layout_text(layout)}"
        yield from (f"  {line}" for line in _count([other.line for other in alike]))


def _optional_move(move: OptionalMove, alike: Sequence[OptionalMove]) -> Iterator[str]:
    yield f"\nLine {move.line}: {offer_of(move)}"
    yield from _count([other.line for other in alike])
    yield f"  not by default, because {move.reason}"
    options = ["--move", move.rule, move.at]
    if move.assumption:
        options += ["--assume", move.assumption]
    if move.assumption or not move.condition:
        yield f"  try: {shlex.join(options)}"


def _count(other_lines: Sequence[int]) -> Iterator[str]:
    if not other_lines:
        return
    listed = ", ".join(map(str, other_lines[:MOST_LINES_LISTED]))
    if len(other_lines) > MOST_LINES_LISTED:
        listed += f" and {len(other_lines) - MOST_LINES_LISTED} more"
    yield f"  {len(other_lines) + 1} times; also on {'line' if len(other_lines) == 1 else 'lines'} {listed}"


def _step(step: Step, said: Said) -> Iterator[str]:
    yield textwrap.indent(step.before, "  - ")
    yield textwrap.indent(step.after, "  + ")
    yield from _details(step, said)
    yield f"  proved by {step.proof.method}"


def _refusal(refusal: Refusal, said: Said) -> Iterator[str]:
    yield textwrap.indent(refusal.before, "    ")
    yield from _details(refusal, said)
    yield from (f"  try: {suggestion.description}" for suggestion in refusal.suggestions)


def _checklist(checks: Iterable[Check], indent: str, said: Said) -> Iterator[str]:
    return (f"{indent}[{_MARKS[check.status]}] {check.text}" for check in checks if said.is_new(check.text))


def _details(finding: Finding, said: Said) -> Iterator[str]:
    yield from _checklist(finding.checks, "  ", said)
    yield from (f"  {line}" for line in finding.derivation)
    yield from (f"  assuming {assumption}" for assumption in finding.assumptions)
    llvm = finding.llvm
    if said.is_new(llvm.summary):
        yield f"  {llvm.summary}"
    yield from _checklist((check for check in llvm.conditions if check.status != "holds"), "    ", said)
    remarks = (why_llvm_differs(finding), *llvm.notes, llvm.defect)
    yield from (f"    {remark}" for remark in remarks if remark and said.is_new(remark))
    if llvm.command:
        yield f"    {llvm.command}"
