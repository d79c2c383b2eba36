"""The one call behind the page, the API and the CLI: two texts in, a verdict out."""

from collections.abc import Sequence
from dataclasses import replace

from rewrite_core.check.names import UnsureError
from rewrite_core.check.report import Comparison, FunctionVerdict, Report, Side, SideDiagnostic
from rewrite_core.check.units import Unit, pair, pair_within, split
from rewrite_core.check.verdict import compare
from rewrite_core.diagnostics import diagnose
from rewrite_core.limits import LimitError, Limits, OutOfTimeError, check_time
from rewrite_core.syntax.assumptions import Assumption, read_assumptions
from rewrite_core.syntax.diagnostic import Diagnostic
from rewrite_core.syntax.document import Document
from rewrite_core.syntax.reader import read

_SEVERITY = {"different": 0, "unknown": 1, "equivalent": 2}


def check(
    before: str, after: str | None = None, assume: Sequence[str] = (), limits: Limits | None = None
) -> Comparison:
    """Without `after`, or with a blank one, `before` holds both programs, as `@src` and `@tgt`."""
    limits = limits or Limits()
    texts: dict[Side, str] = {"before": before, "after": after} if after and after.strip() else {"before": before}
    diagnostics: list[SideDiagnostic] = []
    with limits.running():
        try:
            comparison = _check(texts, assume, limits, diagnostics)
        except LimitError as error:
            comparison = _stopped(error, limits)
    comparison.report.diagnostics = diagnostics
    return comparison


def _check(
    texts: dict[Side, str], assume: Sequence[str], limits: Limits, diagnostics: list[SideDiagnostic]
) -> Comparison:
    documents = {side: _read(text, limits) for side, text in texts.items()}
    units = {side: split(document) for side, document in documents.items()}
    problems: list[Diagnostic] = []
    assumptions = read_assumptions(assume, documents["before"], limits, problems)
    pairs = list(pair(units["before"], units["after"])) if "after" in units else pair_within(units["before"])
    if "after" not in units and not (pairs and all(ours and theirs for ours, theirs in pairs)):
        problems.append(Diagnostic("error", 0, 0, "give a second program, or one text that holds @src and @tgt"))
    elif not any(document.functions or document.statements for document in documents.values()):
        problems.append(Diagnostic("error", 0, 0, "there is no function or op to compare"))
    for side, document in documents.items():
        found = diagnose(document) + problems * (side == "before")
        diagnostics += (SideDiagnostic(**vars(diagnostic), side=side) for diagnostic in found)
    if error := next((diagnostic for diagnostic in diagnostics if diagnostic.severity == "error"), None):
        place = f"the input is not valid ({error.side}, line {error.line}): " * bool(error.line)
        return Comparison(Report("unknown", place + error.message, valid=False))
    return _combine([(_name(*both), _compare(*both, assumptions, limits)) for both in pairs])


def _read(text: str, limits: Limits) -> Document:
    document = read(text, limits)
    if not document.complete:
        check_time()
        raise LimitError(document.problems[-1].message)
    return document


def _name(before: Unit | None, after: Unit | None) -> str | None:
    return next((unit.name for unit in (before, after) if unit), None)


def _compare(before: Unit | None, after: Unit | None, assumptions: Sequence[Assumption], limits: Limits) -> Comparison:
    if not (before and after):
        what = "the function" if _name(before, after) else "what stands outside the functions"
        return Comparison(Report("unknown", f"{what} has no counterpart in the {'second' if before else 'first'} text"))
    try:
        return compare(before, after, assumptions)
    except UnsureError as error:
        return Comparison(Report("unknown", str(error)))
    except LimitError as error:
        return _stopped(error, limits)
    except RecursionError:
        return _stopped(LimitError("too many index values depend on each other"), limits)


def _stopped(error: LimitError, limits: Limits) -> Comparison:
    seconds = f" ({limits.seconds:g} seconds)" * isinstance(error, OutOfTimeError)
    return Comparison(Report("unknown", f"{error}{seconds}"))


def _combine(parts: list[tuple[str | None, Comparison]]) -> Comparison:
    """The worst verdict stands for all."""
    if not parts:
        return Comparison(Report("unknown", "there is no function body or op to compare"))
    name, worst = min(parts, key=lambda part: (_SEVERITY[part[1].report.verdict], not part[1].report.never_defined))
    report = replace(worst.report, never_defined=any(part.report.never_defined for _, part in parts))
    report.functions = [
        FunctionVerdict(name, part.report.verdict, part.report.reason, part.report.never_defined)
        for name, part in parts
    ]
    if name and len(parts) > 1 and (report.verdict != "equivalent" or report.never_defined):
        report.reason = f"{name}: {report.reason}"
    if sum(part.verdict != "equivalent" for part in report.functions) > 1:
        report.assumption = None  # it would mend one function only
    return replace(worst, report=report)
