"""The one call behind the page, the API and the CLI: two texts in, a verdict out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from rewrite_core import dialects
from rewrite_core.check.report import Comparison, FunctionVerdict, Report, Side, SideDiagnostic, UnsureError
from rewrite_core.check.units import Pair, Unit, pair, pair_within, split
from rewrite_core.check.verdict import compare
from rewrite_core.diagnostics import diagnose
from rewrite_core.limits import LimitError, Limits, OutOfTimeError, check_time, seconds_left
from rewrite_core.rewrite.assumed import Assumed
from rewrite_core.syntax.assumptions import Assumption, read_assumptions
from rewrite_core.syntax.diagnostic import Diagnostic, option_error
from rewrite_core.syntax.document import Document
from rewrite_core.syntax.source import Source

_SEVERITY = {"different": 0, "unknown": 1, "equivalent": 2}


def check(
    before: str,
    after: str | None = None,
    assume: Sequence[str] = (),
    limits: Limits | None = None,
    only: str | None = None,
    *,
    read: Callable[[str, Limits], Document] = dialects.read,
) -> Comparison:
    """Without `after`, or with a blank one, `before` holds both programs, as `@src` and `@tgt`.

    With `only`, the name of a function such as `@main`, the rest of each text is there for it to call or read.
    A caller that checks one text several times can pass a `read` that remembers it.
    """
    limits = limits or Limits()
    texts: dict[Side, str] = {"before": before, "after": after} if after and after.strip() else {"before": before}
    checker = _Checker(limits, only, read)
    with limits.running():
        try:
            comparison = checker.run(texts, assume)
        except LimitError as error:
            comparison = Comparison(Report("unknown", checker.why_stopped(error)))
    comparison.report.diagnostics = checker.diagnostics
    return comparison


@dataclass
class _Checker:
    limits: Limits
    only: str | None
    read: Callable[[str, Limits], Document]
    diagnostics: list[SideDiagnostic] = field(default_factory=list)
    assumptions: Sequence[Assumption] = ()
    errors: dict[tuple[Source, int], str] = field(default_factory=dict)  # the first of each chunk

    def run(self, texts: dict[Side, str], assume: Sequence[str]) -> Comparison:
        documents = {side: self._read(text) for side, text in texts.items()}
        units = {side: split(document) for side, document in documents.items()}
        problems: list[Diagnostic] = []
        self.assumptions = read_assumptions(assume, documents["before"], self.limits, problems)
        assumed = Assumed(documents["before"], self.assumptions, problems)
        for statement in documents["before"].statements if self.assumptions else ():
            assumed.at(statement)  # which reports those that the program refutes
        pairs = list(pair(units["before"], units["after"])) if "after" in units else pair_within(units["before"])
        chosen = [both for both in pairs if self._is_chosen(both)]
        if "after" not in units and not (pairs and all(ours and theirs for ours, theirs in pairs)):
            problems.append(option_error("give a second program, or one text that holds @src and @tgt"))
        elif not any(document.statements for document in documents.values()):
            problems.append(option_error("there is no function or op to compare"))
        elif self.only and not chosen:
            problems.append(option_error(f"there is no function {self.only}"))
        for side, document in documents.items():
            self._diagnose(side, document, units[side])
        self.diagnostics += (SideDiagnostic(**vars(problem), side="before") for problem in problems)
        error = next((diagnostic for diagnostic in self.diagnostics if diagnostic.severity == "error"), None)
        if error and (problems or len(documents["before"].chunks) == 1):
            return Comparison(Report("unknown", _invalid(error), valid=False))
        others = [both for both in pairs if not self._is_chosen(both)]
        combined = _combine([(both, self._with_runs(both, self._prove(both, others))) for both in chosen])
        if error:
            return Comparison(Report("unknown", _invalid(error), valid=False, functions=combined.report.functions))
        return combined

    def _read(self, text: str) -> Document:
        document = self.read(text, self.limits)
        if not document.complete:
            check_time()
            raise LimitError(document.problems[-1].message)
        return document

    def _is_chosen(self, both: Pair) -> bool:
        return not self.only or any(u and u.function and self.only in (u.name, f"@{u.function.name}") for u in both)

    def _diagnose(self, side: Side, document: Document, units: list[Unit]) -> None:
        """With `only`, warnings are not looked for."""
        errors = [problem for problem in document.problems if problem.severity == "error"]
        if self.only:
            spans = [unit.span for unit in units if self._is_chosen((unit, None))]
            errors = [error for error in errors if any(start <= error.position < end for start, end in spans)]
        if errors or not self.only:
            self.diagnostics += (SideDiagnostic(**vars(diagnostic), side=side) for diagnostic in diagnose(document))
        for error in errors[::-1]:
            line, column = document.source.locate(error.position)
            chunk = document.source.chunk_at(error.position)
            self.errors[document.source, chunk] = _invalid(
                SideDiagnostic("error", line, column, error.message, side=side)
            )

    def _prove(self, both: Pair, others: list[Pair]) -> Comparison:
        """Functions can still be run, so their proof may take only half of the time that is left."""
        can_run = all(unit and unit.function for unit in both)
        with Limits(seconds=seconds_left() / 2 if can_run else seconds_left()).running():
            return self._with_dependencies(both, self._compare(*both), others)

    def _compare(self, before: Unit | None, after: Unit | None) -> Comparison:
        for unit in (before, after):
            if unit and (error := self.errors.get((unit.document.source, unit.chunk))):
                return Comparison(Report("unknown", error))
        if not (before and after):
            what = "the function" if _name((before, after)) else "what stands outside the functions"
            text = "second" if before else "first"
            return Comparison(Report("unknown", f"{what} has no counterpart in the {text} text"))
        try:
            return compare(before, after, self.assumptions)
        except UnsureError as error:
            return Comparison(Report("unknown", str(error)))
        except LimitError as error:
            return Comparison(Report("unknown", self.why_stopped(error)))
        except RecursionError:
            return Comparison(Report("unknown", "too many values depend on each other"))

    def _with_dependencies(self, both: Pair, part: Comparison, others: list[Pair]) -> Comparison:
        """A proof takes each callee and global to be the same on both sides."""
        if part.report.verdict != "equivalent":
            return part
        for other in others:
            report = self._compare(*other).report if other[0] and other[1] else None
            if report and report.verdict != "equivalent":
                what = _name(other) or "a global"
                return Comparison(Report("unknown", f"{_name(both)} depends on {what}, of which {report.reason}"))
        return part

    def _with_runs(self, both: Pair, part: Comparison) -> Comparison:
        """Two functions that the prover leaves open are run."""
        before, after = both
        if not (before and after and before.function and after.function and before.blocks and after.blocks):
            return part
        has_errors = any((unit.document.source, unit.chunk) in self.errors for unit in (before, after))
        if part.report.verdict == "unknown" and not part.report.never_defined and not has_errors and seconds_left() > 0:
            from rewrite_core.check.running import run_pair  # which loads NumPy

            try:
                part = Comparison(run_pair(before, after, self.assumptions, part.report.reason))
            except LimitError as error:
                part = Comparison(
                    Report("unknown", f"{part.report.reason}; in running them, {self.why_stopped(error)}")
                )
        return replace(part, functions=(before, after))

    def why_stopped(self, error: LimitError) -> str:
        return f"{error} ({self.limits.seconds:g} seconds)" if isinstance(error, OutOfTimeError) else str(error)


def _invalid(error: SideDiagnostic) -> str:
    return f"the input is not valid ({error.side}, line {error.line}): {error.message}" if error.line else error.message


def _name(both: Pair) -> str | None:
    return next((unit.name for unit in both if unit), None)


def _row(both: Pair, report: Report) -> FunctionVerdict:
    line, after_line = (unit.first_line if unit else None for unit in both)
    verdict = report.verdict
    return FunctionVerdict(
        _name(both),
        verdict,
        report.reason,
        report.never_defined,
        line,
        after_line,
        report.counterexample,
        tested=report.tested,
    )


def _rank(report: Report) -> tuple[int, bool, bool]:
    """A key that sorts the worst verdict first."""
    return _SEVERITY[report.verdict], report.tested is not None, not report.never_defined


def _combine(parts: list[tuple[Pair, Comparison]]) -> Comparison:
    """The worst verdict stands for all."""
    if not parts:
        return Comparison(Report("unknown", "there is no function body or op to compare"))
    both, worst = min(parts, key=lambda part: _rank(part[1].report))
    report = replace(worst.report, never_defined=any(part.report.never_defined for _, part in parts))
    report.functions = [_row(both, part.report) for both, part in parts]
    if (name := _name(both)) and len(parts) > 1 and (report.verdict != "equivalent" or report.never_defined):
        report.reason = f"{name}: {report.reason}"
    if sum(part.verdict != "equivalent" for part in report.functions) > 1:
        report.assumption = None  # it would mend one function only
    return replace(worst, report=report)
