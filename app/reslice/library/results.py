"""The results of the library's calls: a few lines as text, and their summary and diagrams in a notebook."""

from collections.abc import Iterable
from typing import Generic, Self, TypeVar

from reslice.library import display
from rewrite_core import Exploration, Trace
from rewrite_core.check import Comparison, Report
from rewrite_core.check.audit import Audit
from rewrite_core.views import Views, ViewsReport
from rewrite_core.views.text import outcome_of

MOST_LINES, LONGEST_LINE = 6, 160
Analysis = TypeVar("Analysis")


def _brief(result: object, summary: str, details: Iterable[str] = ()) -> str:
    lines = [f"{type(result).__name__}: {summary}", *(f"  {detail}" for detail in details)]
    if len(lines) > MOST_LINES:
        lines[MOST_LINES - 1 :] = [f"  and {len(lines) - MOST_LINES + 1} more"]
    return "\n".join(line if len(line) <= LONGEST_LINE else f"{line[: LONGEST_LINE - 1]}…" for line in lines)


class _Drawn(Generic[Analysis]):
    """A result that keeps the analysis behind its fields, to draw its diagrams from."""

    _analysis: Analysis

    @classmethod
    def of(cls, fields: object, analysis: Analysis) -> Self:
        result = cls(**vars(fields))
        result._analysis = analysis
        return result


class ExploreResult(Trace, _Drawn[Exploration]):
    def __repr__(self) -> str:
        errors = (f"line {d.line}: {d.message}" for d in self.diagnostics if d.severity == "error")
        steps = (f"{step.rule} at {step.at}" for step in self.steps)
        refusals = (f"{refusal.rule} at {refusal.at} is refused" for refusal in self.refusals)
        return _brief(self, self.summary, [*errors, *steps, *refusals])

    def _repr_html_(self) -> str:
        return display.of_exploration(self._analysis)


class CheckResult(Report, _Drawn[Comparison]):
    def __repr__(self) -> str:
        example = self.counterexample
        details = [f"before: {example.before.text}", f"after: {example.after.text}"] if example else []
        return _brief(self, f"{self.verdict}: {self.reason}", details)

    def _repr_html_(self) -> str:
        return display.of_comparison(self._analysis)


class AuditResult(Audit):
    def __repr__(self) -> str:
        return _brief(self, self.summary, [self.tally])

    def _repr_html_(self) -> str:
        return display.of_audit(self)


class ViewsResult(ViewsReport, _Drawn[Views]):
    def __repr__(self) -> str:
        faulty = [step for step in self.steps if not step.view]
        if len(faulty) == 1:
            return _brief(self, self.summary, (faulty[0].reason or "").split(". "))
        return _brief(self, self.summary, (f"{step.code} {outcome_of(step)}" for step in faulty))

    def _repr_html_(self) -> str:
        return display.of_views(self._analysis)
