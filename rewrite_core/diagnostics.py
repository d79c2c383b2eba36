"""The problems of a document, located and with their fixes."""

from rewrite_core.advice.calls import mismatched_calls
from rewrite_core.advice.hazards import hazards
from rewrite_core.advice.repair import Repair, repairs
from rewrite_core.advice.retyping import Retyper
from rewrite_core.advice.structure import missing_terminators, repeated_functions
from rewrite_core.advice.undefined import early_uses, undefined_names
from rewrite_core.ir.operation import Operation
from rewrite_core.syntax.diagnostic import Diagnostic, Edit, Fix
from rewrite_core.syntax.document import Document
from rewrite_core.syntax.parsed import Problem
from rewrite_core.syntax.source import Source

MOST_DIAGNOSTICS = 500
# A fix is one edit, so one that reaches the uses holds all the text between them. This bounds the sum of those texts.
MOST_CHARACTERS_CARRIED = 1_000_000


def apply_edits(text: str, edits: list[Edit]) -> str:
    source = Source(text)
    for change in sorted(edits, key=lambda change: (change.line, change.column), reverse=True):
        start, end = source.position(change.line, change.column), source.position(change.end_line, change.end_column)
        text = text[:start] + change.text + text[end:]
    return text


class _Fixer:
    def __init__(self, document: Document) -> None:
        self.source, self.retyper, self.characters_left = document.source, Retyper(document), MOST_CHARACTERS_CARRIED

    def fixes(self, problem: Problem) -> list[Fix]:
        fixes = []
        if problem.replacement:
            label = problem.label or f"Write {problem.replacement[2]}"
            fixes.append(Fix(label, self.source.edit(*problem.replacement)))
        if problem.repairable:
            op = problem.repairable.op
            fixes += [self._fix(repair, op) for repair in repairs(problem.repairable, self.retyper.document)]
        return fixes

    def _fix(self, repair: Repair, op: Operation) -> Fix:
        """Where a new type is not carried to the uses, each of them gets an error of its own once it is applied."""
        alone = Fix(repair.label, self.source.edit(*repair.span, repair.text), repair.derivation)
        if not (repair.type and op.results and self.characters_left > 0):
            return alone
        carried = self.retyper.carry(op.results[0], repair.type)
        edits = sorted({**carried.edits, repair.span: repair.text}.items())
        start, end = edits[0][0][0], edits[-1][0][1]
        self.characters_left -= end - start
        pieces: list[str] = []
        done = start
        for (first, last), text in edits:
            pieces += self.source.text[done:first], text
            done = last
        notes = list(repair.derivation)
        if carried.edits:
            lines = _lines([self.source.line(first) for first, _ in carried.edits])
            notes.append(f"the types that follow from it change too, on {lines}")
        label = f"{repair.label}; then check the types on {_lines(carried.unsure)}" if carried.unsure else repair.label
        return Fix(label, self.source.edit(start, end, "".join(pieces)), notes)


def _lines(numbers: list[int]) -> str:
    distinct = sorted(set(numbers))
    return f"line {distinct[0]}" if len(distinct) == 1 else f"lines {', '.join(map(str, distinct))}"


def diagnose(document: Document) -> list[Diagnostic]:
    """Errors first when there are too many to list; otherwise in text order."""
    problems = [
        *document.problems,
        *mismatched_calls(document),
        *missing_terminators(document),
        *repeated_functions(document),
        *early_uses(document),
        *undefined_names(document),
        *hazards(document),
    ]
    versions = document.parsed.versions
    if versions.other_at is not None:
        message = f"LLVM 22 does not print this spelling; new ops are written as LLVM {versions.written} has them"
        problems.append(Problem("note", versions.other_at, message))
    shown = sorted(problems, key=lambda problem: problem.severity != "error")[:MOST_DIAGNOSTICS]
    if hidden := len(problems) - len(shown):
        message = f"{hidden} more are past the limit of {MOST_DIAGNOSTICS} diagnostics"
        shown.append(Problem("note", len(document.source.text), message))
    fixer, diagnostics = _Fixer(document), []
    for problem in sorted(shown, key=lambda problem: problem.position):
        place, fixes = document.source.locate(problem.position), fixer.fixes(problem)
        diagnostics.append(Diagnostic(problem.severity, *place, problem.message, next(iter(fixes), None), fixes))
    return diagnostics
