"""Decides whether a claim follows from facts, by the cheapest means that works."""

from dataclasses import dataclass, field
from typing import Literal

from rewrite_core.algebra.conditions import Condition, conjuncts, holds, indices_in, map_indices, negation
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.index import evaluate, substitute, symbols_in
from rewrite_core.algebra.search import Model, small_model
from rewrite_core.algebra.solver import solve

Status = Literal["proved", "refuted", "unknown"]
Method = Literal["normal form", "search", "z3"]


@dataclass(frozen=True)
class Decision:
    status: Status
    method: Method = "normal form"
    model: Model = field(default_factory=dict)  # where the facts hold and a refuted claim does not


PROVED = Decision("proved")


def decide(claim: Condition, facts: Facts, smallest: bool = False) -> Decision:
    """With `smallest`, a refutation takes the trouble to find small numbers."""
    if facts.proves(claim, splits=2) or facts.contradictory:
        return PROVED
    conditions, solved = facts.conditions_with(negation(claim))
    reduced = [
        part for c in conditions for part in conjuncts(map_indices(c, lambda index: substitute(index, solved.get)))
    ]
    if False in reduced:
        return PROVED
    method: Method = "search"
    model = small_model(reduced, facts, smallest)
    if model is None:
        # z3 gets the conditions as they were stated, so its answer does not rest on the elimination.
        answer, method = solve(conditions, smallest), "z3"
        if isinstance(answer, str):
            return Decision("proved" if answer == "unsatisfiable" else "unknown", method)
        model = answer
    else:
        model = dict.fromkeys(symbols_in([*indices_in(conditions), *solved.values()]), 0) | model
        model |= {symbol: evaluate(index, model) for symbol, index in solved.items()}
    return (
        Decision("refuted", method, model) if all(holds(c, model) for c in conditions) else Decision("unknown", method)
    )
