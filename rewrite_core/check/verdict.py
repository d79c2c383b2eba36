"""The verdict on one pair of functions or fragments."""

import itertools
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from rewrite_core.check import wording
from rewrite_core.check.doubts import doubt
from rewrite_core.check.obligations import Prover
from rewrite_core.check.pairing import Pairing
from rewrite_core.check.refute import obstacle, smallest_witness
from rewrite_core.check.repair import find_assumption
from rewrite_core.check.report import Comparison, Report
from rewrite_core.check.side import Step
from rewrite_core.check.units import Unit
from rewrite_core.check.vacuity import never_defined
from rewrite_core.limits import LimitError, Limits
from rewrite_core.syntax.assumptions import Assumption

PROVED = (
    "wherever the first program is defined, the second is too and gives the same, for all sizes, offsets and vscale"
)
MOST_FAILURES = 4
VACUITY_SECONDS = 1.0


def compare(before: Unit, after: Unit, assumptions: Sequence[Assumption]) -> Comparison:
    pairing = Pairing(before, after)
    assumed = pairing.assumed(assumptions)
    undefined = None
    with suppress(LimitError), Limits(seconds=VACUITY_SECONDS).running():
        undefined = never_defined(sorted([*assumed, *pairing.before.steps], key=lambda step: step.place.slot))
    prover = Prover(pairing, [*assumed, *([replace(undefined, condition=False)] if undefined else [])])
    failures = list(itertools.islice(prover.failures(), MOST_FAILURES))
    if not failures and not pairing.doubts:
        return Comparison(_equivalent(before, assumed, undefined))
    blocker = obstacle(pairing)
    witness = None if blocker else smallest_witness(prover, failures)
    if not witness:
        reason = doubt(pairing, failures[0], blocker) if not pairing.doubts else pairing.doubts[0]
        remark = "; also, the first program is never defined" * bool(undefined)
        return Comparison(Report("unknown", reason + remark, never_defined=bool(undefined)))
    example = wording.counterexample(pairing, witness)
    if before.function and pairing.matcher.compares_unused and example.kind != "undefined":
        return Comparison(Report("unknown", f"nothing is returned, but the unused values differ: {example.summary}"))
    report = Report("different", example.summary, counterexample=example)
    if not pairing.doubts:
        report.assumption = find_assumption(prover, assumed, failures, witness)
    return Comparison(report, *wording.shown_results(pairing, witness))


def _equivalent(unit: Unit, assumed: Sequence[Step], undefined: Step | None) -> Report:
    texts = " and ".join(dict.fromkeys(step.site.name for step in assumed))
    condition = f"assuming {texts}, " * bool(texts)
    if not undefined:
        return Report("equivalent", condition + PROVED)
    line = f" (line {unit.line(undefined.site.position)})" * bool(undefined.statement)
    culprit = f"{undefined.name} {undefined.site.name}{line}"
    reason = f"{condition}the first program is never defined, because of {culprit}, so anything may replace it"
    return Report("equivalent", reason, never_defined=True)
