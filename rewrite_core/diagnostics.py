"""The problems of a document, located and with their fixes."""

from rewrite_core.advice.hazards import hazards
from rewrite_core.advice.repair import repairs
from rewrite_core.syntax.diagnostic import Diagnostic, Edit, Fix
from rewrite_core.syntax.document import Document
from rewrite_core.syntax.parsed import Problem
from rewrite_core.syntax.source import Source

MOST_DIAGNOSTICS = 500


def apply_edits(text: str, edits: list[Edit]) -> str:
    source = Source(text)
    for change in sorted(edits, key=lambda change: (change.line, change.column), reverse=True):
        start, end = source.position(change.line, change.column), source.position(change.end_line, change.end_column)
        text = text[:start] + change.text + text[end:]
    return text


def _diagnostic(problem: Problem, document: Document) -> Diagnostic:
    source, fixes = document.source, []
    if problem.replacement:
        fixes.append(Fix(f"Write {problem.replacement[2]}", source.edit(*problem.replacement)))
    if problem.repairable:
        fixes += [Fix(r.label, source.edit(*r.span, r.text), r.derivation) for r in repairs(problem.repairable)]
    return Diagnostic(
        problem.severity, *source.locate(problem.position), problem.message, next(iter(fixes), None), fixes
    )


def diagnose(document: Document) -> list[Diagnostic]:
    """Errors first when there are too many to list; otherwise in text order."""
    problems = [*document.problems, *hazards(document)]
    versions = document.parsed.versions
    if versions.other_at is not None:
        message = f"LLVM 22 does not have this spelling; new ops are written as LLVM {versions.written} has them"
        problems.append(Problem("note", versions.other_at, message))
    shown = sorted(problems, key=lambda problem: problem.severity != "error")[:MOST_DIAGNOSTICS]
    if hidden := len(problems) - len(shown):
        shown.append(
            Problem(
                "note", len(document.source.text), f"{hidden} more are past the limit of {MOST_DIAGNOSTICS} diagnostics"
            )
        )
    return [_diagnostic(problem, document) for problem in sorted(shown, key=lambda problem: problem.position)]
