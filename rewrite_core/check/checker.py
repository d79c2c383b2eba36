"""The one call behind the page, the API and the CLI: two texts in, a verdict out."""

from collections.abc import Sequence

from rewrite_core.check.report import Comparison, Report
from rewrite_core.limits import Limits


def check(
    before: str, after: str | None = None, assume: Sequence[str] = (), limits: Limits | None = None
) -> Comparison:
    return Comparison(Report("unknown", "the check is being rebuilt on values"))
