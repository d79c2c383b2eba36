"""Index expressions and conditions on all lanes at once."""

from collections.abc import Mapping

import numpy as np

from rewrite_core.algebra.conditions import AllOf, Condition, NonNegative, Zero
from rewrite_core.algebra.index import Compound, Index, Symbol
from rewrite_core.run.arrays import Lanes

Numbers = Mapping[Symbol, Lanes]


def evaluate(index: Index, numbers: Numbers, done: dict[Compound, Lanes] | None = None) -> Lanes:
    if isinstance(index, int):
        return index
    total: Lanes = None
    for monomial, coefficient in index.terms.items():
        term: Lanes = None if coefficient == 1 and monomial else coefficient
        for atom in monomial:
            if isinstance(atom, Symbol):
                factor = numbers[atom]
            else:
                done = {} if done is None else done
                if atom not in done:
                    done[atom] = _compound(
                        atom.kind, evaluate(atom.left, numbers, done), evaluate(atom.right, numbers, done)
                    )
                factor = done[atom]
            term = factor if term is None else term * factor
        total = term if total is None else total + term
    return total


def _compound(kind: str, left: Lanes, right: Lanes) -> Lanes:
    if isinstance(left, int) and isinstance(right, int):
        if kind == "floordiv":
            return right and left // right
        return min(left, right) if kind == "min" else right * (left >= 0)
    if kind == "floordiv":
        return np.floor_divide(left, right)  # 0 for a divisor of 0, as in the algebra
    return np.minimum(left, right) if kind == "min" else np.where(left >= 0, right, 0)


def holds(condition: Condition, numbers: Numbers) -> Lanes:
    """A bool, or an array of them if the lanes may disagree."""
    if isinstance(condition, (NonNegative, Zero)):
        number = evaluate(condition.index, numbers)
        answer = number == 0 if isinstance(condition, Zero) else number >= 0
        return answer if isinstance(answer, bool) or not answer.all() else True
    if isinstance(condition, bool):
        return condition
    needs_all = isinstance(condition, AllOf)
    joined: Lanes = needs_all
    for part in condition.parts:
        answer = holds(part, numbers)
        if not isinstance(answer, bool):
            joined = joined & answer if needs_all else joined | answer
        elif answer != needs_all:
            return answer
    return joined
