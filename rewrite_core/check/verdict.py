"""The verdict on one pair of functions or fragments."""

from collections.abc import Sequence
from contextlib import suppress

from rewrite_core.algebra.conditions import all_of
from rewrite_core.algebra.decide import decide
from rewrite_core.algebra.facts import Facts
from rewrite_core.check import wording
from rewrite_core.check.alignment import added_promise
from rewrite_core.check.doubts import doubt
from rewrite_core.check.overlap import condition_of
from rewrite_core.check.pairing import Pairing, require_same_signature
from rewrite_core.check.records import Unmet
from rewrite_core.check.refute import obstacle, refutable, smallest_witness
from rewrite_core.check.repair import find_assumption
from rewrite_core.check.report import Comparison, Report, UnsureError
from rewrite_core.check.units import Unit
from rewrite_core.check.vacuity import always_poison
from rewrite_core.ir.control import Statement
from rewrite_core.ir.graph import cone
from rewrite_core.proof.cases import WorkError
from rewrite_core.syntax.assumptions import Assumption

PROVED = (
    "wherever the first program is defined, the second is too and gives the same, for all sizes, offsets and vscale"
)
MOST_TRIPS = 16
MOST_STRICT_FACTS = 200


def compare(before: Unit, after: Unit, assumptions: Sequence[Assumption]) -> Comparison:
    require_same_signature(before, after)
    if not before.blocks:
        return Comparison(Report("equivalent", "the function is declared alike on both sides"))
    pairing = Pairing(before, after, assumptions)
    if proved := _unrolled(pairing, assumptions) if pairing.problems else pairing:
        promise = added_promise(before, after)
        return Comparison(Report("unknown", promise) if promise else _equivalent(proved))
    blocker, failures = obstacle(pairing), refutable(pairing)
    witness = None if blocker else smallest_witness(pairing, failures)
    if not witness:
        remark = "; also, the first program is never defined" if pairing.undefined else ""
        reason = doubt(pairing, pairing.problems[0], blocker) + remark
        return Comparison(Report("unknown", reason, never_defined=bool(pairing.undefined)))
    example = wording.counterexample(pairing, witness)
    if before.function and not pairing.first.ending.statement and example.result is not None:
        return Comparison(Report("unknown", f"nothing is returned, but the unused values differ: {example.summary}"))
    report = Report("different", example.summary, counterexample=example)
    if all(isinstance(problem, Unmet) for problem in pairing.problems):
        report.assumption = find_assumption(pairing, assumptions, failures, witness)
    return Comparison(report, *wording.shown_results(pairing, witness))


def _unrolled(pairing: Pairing, assumptions: Sequence[Assumption]) -> Pairing | None:
    """Where loops are gone from the second function, a proof with the first's short innermost loops unrolled."""
    first, second = pairing.first, pairing.second
    if not first.ending.statement or second.survey.loop_count >= first.survey.loop_count:
        return None
    innermost = [fold for folds in first.folds.values() for fold in folds if not first.folds.get(fold.frame)]
    trips = max((fold.bounds.few_trips(fold.place, MOST_TRIPS) or 0 for fold in innermost), default=0)
    if trips > 1:
        with suppress(WorkError, UnsureError):
            again = Pairing(first.unit, second.unit, assumptions, trips)
            return None if again.problems else again
    return None


def _equivalent(pairing: Pairing) -> Report:
    first = pairing.first
    texts = " and ".join(dict.fromkeys(demand.text for demand in first.demands if demand.text))
    condition = f"assuming {texts}, " if texts else ""
    shows_memory = pairing.memories[0].before is not pairing.graph.memory
    if undefined := pairing.undefined:
        culprit = f"the assumption {undefined.text}" if undefined.text else _named(first.unit, undefined.statement)
    else:
        poisoners = [always_poison(first, match.before) for match in pairing.results if not shows_memory]
        culprit = _named(first.unit, poisoners[0].statement) if poisoners and poisoners[0] and all(poisoners) else ""
    if culprit:
        reason = f"{condition}the first program is never defined, because of {culprit}, so anything may replace it"
        return Report("equivalent", reason, never_defined=True)
    if not pairing.results and not shows_memory:
        if not first.unit.function and not first.demands:
            return Report("unknown", "the first fragment has no result and no effect, so there is nothing to compare")
        return Report("equivalent", f"{condition}{PROVED}; note that it returns nothing and writes nothing")
    return Report("equivalent", condition + PROVED + _loose_reading(pairing) + _dropped_promise(pairing))


def _named(unit: Unit, statement: Statement) -> str:
    name = " ".join([statement.op.name, *(site.name for site in statement.op.results[:1])])
    return f"{name} (line {unit.line(statement.op.start)})"


def _dropped_promise(pairing: Pairing) -> str:
    """A note on the first op whose operands the caller can make overlap, and whose like the second program lacks."""
    for pattern, statement in pairing.first.promises.items():
        if pattern not in pairing.second.counterparts.found:
            name = pairing.second.describe(statement, "before")
            return f"; note that {name} is taken as undefined where its iterations meet because {condition_of(pattern)}"
    return ""


def _loose_reading(pairing: Pairing) -> str:
    """A note on the first new op that the stricter reading of MLIR may make poison."""
    if all(match.before is match.after for match in pairing.results):
        return ""
    ours = dict.fromkeys(cone(match.before for match in pairing.results))
    theirs = cone((match.after for match in pairing.results), lambda value: value not in ours)
    strict = Facts(all_of((op.defined, op.strictly_defined)) for op in list(ours)[-MOST_STRICT_FACTS:])
    for op in theirs:
        claim = op.strictly_defined
        if claim is not True and decide(claim, strict.assuming(op.defined)).status != "proved":
            made = pairing.second.owners().get(op)
            name = pairing.second.describe(made.statement) if made else "an op of the second program"
            return (
                f"; note that {name} needs the loose reading of MLIR, in which an empty slice may start anywhere "
                "and a unit dim may have any stride"
            )
    return ""
