"""Whether a condition always holds, never holds, or depends on values, and for which values it fails."""

from dataclasses import dataclass, field
from typing import Literal

from rewrite_core.algebra.conditions import Condition, indices_in, negation
from rewrite_core.algebra.decide import decide
from rewrite_core.algebra.facts import Facts, symbols_behind
from rewrite_core.algebra.index import Symbol, evaluate_or_zero, symbols_in
from rewrite_core.algebra.search import Model


@dataclass(frozen=True)
class Outlook:
    status: Literal["holds", "fails", "depends", "unknown"]
    counterexample: dict[Symbol, int] = field(default_factory=dict)  # of the values that the condition hangs on

    def where(self, event: str = "fails") -> str:
        values = ", ".join(f"{symbol.name} = {number}" for symbol, number in self.counterexample.items())
        if len(self.counterexample) == 1 and _has_known_iterations(*self.counterexample):
            return f"the first iteration that {event} is {values}"
        return f"it {event} at {values}"


def _has_known_iterations(symbol: Symbol) -> bool:
    """Whether it counts a loop whose start and step are constants."""
    if not symbol.counts_loop or len(symbols_in([symbol.inlined])) > 1:
        return False
    return isinstance(Facts().interval(symbol.value)[0], int)


HOLDS, FAILS = Outlook("holds"), Outlook("fails")


def outlook(condition: Condition, facts: Facts) -> Outlook:
    if isinstance(condition, bool):
        return HOLDS if condition else FAILS
    decision = decide(condition, facts, smallest=True)
    if decision.status != "refuted":
        return HOLDS if decision.status == "proved" else Outlook("unknown")
    if decide(negation(condition), facts).status == "proved":
        return FAILS
    return Outlook("depends", _inputs(condition, decision.model))


def _inputs(condition: Condition, model: Model) -> dict[Symbol, int]:
    def is_input(symbol: Symbol) -> bool:
        return symbol.counts_loop or symbol.inlined is symbol.value

    symbols = symbols_behind(indices_in([condition]), lambda s: [] if is_input(s) else [s.definition or 0])
    inputs = sorted(filter(is_input, symbols), key=lambda symbol: symbol.order)
    return {symbol: evaluate_or_zero(symbol.inlined, model) for symbol in inputs}
