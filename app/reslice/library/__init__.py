"""The calls behind `import reslice`. Each result has the fields of the API's reply."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import rewrite_core
import rewrite_core.check
import rewrite_core.check.audit
from reslice.library.results import AuditResult, CheckResult, ExploreResult, ViewsResult
from rewrite_core import Limits, Move, Options
from rewrite_core.chain import Chain
from rewrite_core.explorer.exploration import Profile
from rewrite_core.syntax.pass_log import log_lines
from rewrite_core.views import Views, live_views, read_views

Text = str | os.PathLike[str]


def _text(given: Text) -> str:
    """Bytes are decoded as they are, so that line endings survive."""
    return given if isinstance(given, str) else Path(given).read_bytes().decode()


def explore(
    source: Text | Chain,
    *,
    assume: str | Sequence[str] = (),
    profile: Profile = "exact",
    rules: Sequence[str] | None = None,
    moves: Sequence[Move] | None = None,
    limits: Limits | None = None,
) -> ExploreResult:
    """Rewrites MLIR text, a file given as a `Path`, or a chain, and explains each step and refusal."""
    options = Options(profile, rules, moves, assume, limits or Limits())
    exploration = rewrite_core.explore(source if isinstance(source, Chain) else _text(source), options)
    return ExploreResult.of(exploration.trace, exploration)


def check(
    before: Text, after: Text | None = None, *, assume: str | Sequence[str] = (), limits: Limits | None = None
) -> CheckResult:
    """Proves or refutes that `after` may replace `before`. One text alone holds both, as `@src` and `@tgt`."""
    comparison = rewrite_core.check.check(_text(before), None if after is None else _text(after), assume, limits)
    return CheckResult.of(comparison.report, comparison)


def audit(log: Text | Iterable[str], before: Text | None = None, *, limits: Limits | None = None) -> AuditResult:
    """Names the pass that broke the program. `log` is a text, its lines, or a `Path`, which may be compressed."""
    first = None if before is None else _text(before)
    if isinstance(log, os.PathLike):
        with Path(log).open("rb") as file:
            return AuditResult(**vars(rewrite_core.check.audit.audit(log_lines(file), first, limits)))
    return AuditResult(**vars(rewrite_core.check.audit.audit(log, first, limits)))


def views(source: Any, shape: Sequence[int] | int | None = None, *, limits: Limits | None = None) -> ViewsResult:
    """Says which steps of a NumPy or PyTorch expression are views, or whether an array has a view of this `shape`.

    The array may be anything with a shape and strides. Its elements are not touched.
    """
    found = _views(source, shape, limits)
    return ViewsResult.of(found.report, found)


def _views(source: Any, shape: Sequence[int] | int | None, limits: Limits | None) -> Views:
    if isinstance(source, str):
        if shape is not None:
            raise TypeError("a shape goes with an array; in an expression, write the reshape")
        return read_views(source, limits)
    if not hasattr(source, "shape") or not (hasattr(source, "strides") or hasattr(source, "stride")):
        raise TypeError(f"views takes an expression as text, or an array with strides, not {type(source).__name__}")
    if shape is None:
        raise TypeError("views needs the shape that is wanted, as in views(array, (4, -1))")
    return live_views(source, shape, limits)
