"""Finds out whether the first program is undefined on every input, so that anything would be equivalent to it."""

from collections.abc import Sequence

from rewrite_core.algebra.decide import decide
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.index import Symbol
from rewrite_core.check.ledger import mentioned
from rewrite_core.check.side import Step

MOST_RELATED_STEPS = 64


def never_defined(given: Sequence[Step]) -> Step | None:
    """The op by which the first program is undefined on every input, if that can be shown."""
    steps = [step for step in given if not step.place.block.parent and step.condition is not True]
    if certain := next((step for step in steps if step.condition is False), None):
        return certain
    for group in _related(steps):
        if len(group) <= MOST_RELATED_STEPS and _contradict(group):
            return next(step for count, step in enumerate(group, 1) if _contradict(group[:count]))
    return None


def _contradict(steps: Sequence[Step]) -> bool:
    return decide(False, Facts(step.condition for step in steps)).status == "proved"


def _related(steps: Sequence[Step]) -> list[list[Step]]:
    """Groups that share no symbol."""
    leader: dict[Symbol, Symbol] = {}

    def find(symbol: Symbol) -> Symbol:
        while leader.setdefault(symbol, symbol) is not symbol:
            leader[symbol] = leader[leader[symbol]]
            symbol = leader[symbol]
        return symbol

    symbols = [mentioned([step.condition]) for step in steps]
    for first, *others in symbols:
        for other in others:
            leader[find(other)] = find(first)
    groups: dict[Symbol, list[Step]] = {}
    for step, (first, *_) in zip(steps, symbols, strict=True):
        groups.setdefault(find(first), []).append(step)
    return list(groups.values())
