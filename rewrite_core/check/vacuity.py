"""Finds out whether the first program shows nothing on any input, so that anything would be equivalent to it."""

from collections.abc import Sequence
from contextlib import suppress

from rewrite_core.algebra.conditions import Condition, conjuncts
from rewrite_core.algebra.decide import decide
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.search import independent_parts
from rewrite_core.check.recording import Recording
from rewrite_core.check.records import Demand, Made
from rewrite_core.ir.graph import strict_cone
from rewrite_core.ir.primitives import Value
from rewrite_core.limits import LimitError, Limits

MOST_RELATED_CONDITIONS = 64
SECONDS = 1.0


def certain_demands(first: Recording) -> list[Demand]:
    """The demands of the ops that run on every input."""
    ledger = first.ledger
    at_top = (demand for demand in first.demands if demand.place.frame is first.root and not demand.place.path)
    return [d for d in at_top if all(ledger.is_unconditional(part, first.root) for part in conjuncts(d.condition))]


def always_undefined(first: Recording) -> Demand | None:
    """The op by which the first program is undefined on every input, if that can be shown."""
    demands = certain_demands(first)
    culprit = _first_contradiction([demand.condition for demand in demands])
    return None if culprit is None else demands[culprit]


def always_poison(first: Recording, result: Value) -> Made | None:
    """The op by which a result is wholly poison on every input, if that can be shown."""
    given = [demand.condition for demand in certain_demands(first)]
    values = strict_cone(result)
    if all(value.defined is True for value in values):
        return None
    culprit = _first_contradiction([*given, *(value.defined for value in values)])
    if culprit is None or culprit < len(given):
        return None
    return first.owners().get(values[culprit - len(given)])


def _first_contradiction(conditions: Sequence[Condition]) -> int | None:
    """The number of the first condition that cannot hold together with those before it."""
    if False in conditions:
        return conditions.index(False)
    numbers = {part: number for number, c in reversed(list(enumerate(conditions))) for part in conjuncts(c)}
    with suppress(LimitError), Limits(seconds=SECONDS).running():
        for _, related in independent_parts(sorted(numbers, key=numbers.__getitem__)):
            group = [condition for condition, _ in related]
            if len(group) <= MOST_RELATED_CONDITIONS and _contradict(group):
                return next(numbers[last] for count, last in enumerate(group, 1) if _contradict(group[:count]))
    return None


def _contradict(conditions: Sequence[Condition]) -> bool:
    return decide(False, Facts(conditions)).status == "proved"
