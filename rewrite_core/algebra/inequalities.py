"""A quick, incomplete way to show that a polynomial is not negative, given others that are not."""

from __future__ import annotations

import math
from collections.abc import Iterator

from rewrite_core.algebra.index import (
    Atom,
    Compound,
    Index,
    Monomial,
    Poly,
    content,
    divide_terms,
    map_atoms,
    terms_of,
)

# Bounds are ints. The only floats are the two infinities.
Interval = tuple[float, float]
UNBOUNDED: Interval = (-math.inf, math.inf)
LARGEST_BOUND = 2**256  # nested loops can square a bound at every level
SEARCH_DEPTH = 8
SEARCH_NODES = 48
MOST_SHIFTED_FACTORS = 8  # each one doubles the terms of a product


def _times(a: float, b: float) -> float:
    if isinstance(a, int) and isinstance(b, int):
        return a * b
    return 0 if not a or not b else math.inf if (a > 0) == (b > 0) else -math.inf


def _plus(a: float, b: float) -> float:
    return a if isinstance(a, float) else b if isinstance(b, float) else a + b


def _floor(a: float, divisor: int) -> float:
    return a if isinstance(a, float) else a // divisor


def cofactor(monomial: Monomial, factor: Monomial) -> Monomial | None:
    rest = list(monomial)
    for atom in factor:
        if atom not in rest:
            return None
        rest.remove(atom)
    return tuple(rest)


def _power_product(monomial: Monomial) -> Index:
    return Poly({monomial: 1}) if monomial else 1


class Inequalities:
    """An interval for each atom, and the polynomials of several atoms that are known not to be negative."""

    def __init__(self, known: Inequalities | None = None) -> None:
        self.bounds: dict[Atom, Interval] = dict(known.bounds) if known else {}
        self.relations: list[Poly] = list(known.relations) if known else []
        self.contradictory: bool = bool(known and known.contradictory)
        self._derived: dict[Compound, Interval] = {}
        self._products: dict[Monomial, Interval] = {}
        self._failed: dict[Index, int] = {}  # the depth to which a goal was searched in vain
        self._nodes_left = 0

    def add(self, fact: Poly) -> None:
        self._failed.clear()
        monomials = [monomial for monomial in fact.terms if monomial]
        if (len(monomials) > 1 or len(monomials[0]) > 1) and fact not in self.relations:
            self.relations.append(fact)
        elif isinstance(atom := monomials[0][0], Compound) and atom.kind == "floordiv" and isinstance(atom.right, int):
            # A bound on a quotient is a bound on what is divided.
            sign, bound = fact.terms[monomials[0]], fact.terms.get((), 0)
            inner = atom.left * sign + bound * atom.right + (atom.right - 1) * (sign < 0)
            if len(monomials) == len(monomials[0]) == abs(sign) == 1 and isinstance(inner, Poly):
                self.add(inner)
        self._narrow_by(fact)

    def propagate(self) -> None:
        for _ in range(3):
            if not any([self._narrow_by(relation) for relation in self.relations]):  # noqa: C419 - each must run
                return

    def _narrow_by(self, fact: Poly) -> bool:
        highest = [(m, c, self._term(m, c)[1]) for m, c in fact.terms.items()]
        unbounded = [term for term in highest if isinstance(term[2], float)]
        total = sum(high for _, _, high in highest if isinstance(high, int))
        self.contradictory |= not unbounded and total < 0
        changed = False
        for monomial, coefficient, high in () if len(unbounded) > 1 else unbounded or highest:
            others = total if unbounded else total - int(high)
            bound = others // abs(coefficient)
            if len(monomial) == 1:
                changed |= self._narrow(monomial[0], (-bound, math.inf) if coefficient > 0 else (-math.inf, bound))
            elif coefficient > 0 > bound and all(self.atom(atom)[0] >= 0 for atom in monomial):
                for atom in monomial:  # a positive product has no factor 0
                    changed |= self._narrow(atom, (1, math.inf))
        return changed

    def _narrow(self, atom: Atom, limit: Interval) -> bool:
        old = self.atom(atom)
        new = max(old[0], limit[0]), min(old[1], limit[1])
        if new[0] > new[1]:
            self.contradictory = True
        elif new != old and all(isinstance(end, float) or abs(end) < LARGEST_BOUND for end in new):
            self.bounds[atom] = new
            self._derived.clear()
            self._products.clear()
            self._failed.clear()
            return True
        return False

    def atom(self, atom: Atom) -> Interval:
        if not isinstance(atom, Compound):
            return self.bounds.get(atom, UNBOUNDED)
        if atom not in self._derived:
            (low, high), right = self.interval(atom.left), self.interval(atom.right)
            if atom.kind == "min":
                low, high = min(low, right[0]), min(high, right[1])
            elif atom.kind == "when":
                low, high = min(right[0], 0), max(right[1], 0)
            elif isinstance(atom.right, int):
                low, high = _floor(low, atom.right), _floor(high, atom.right)
            else:
                low, high = (min(low, 0), max(high, 0)) if right[0] >= 0 else UNBOUNDED
            known = self.bounds.get(atom, UNBOUNDED)
            self._derived[atom] = max(low, known[0]), min(high, known[1])
        return self._derived[atom]

    def _term(self, monomial: Monomial, coefficient: int) -> Interval:
        if (found := self._products.get(monomial)) is None:
            found = self.atom(monomial[0]) if monomial else (1, 1)
            for atom in monomial[1:]:
                corners = [_times(a, b) for a in found for b in self.atom(atom)]
                found = min(corners), max(corners)
            self._products[monomial] = found
        low, high = found if coefficient > 0 else found[::-1]
        return _times(low, coefficient), _times(high, coefficient)

    def interval(self, index: Index) -> Interval:
        if isinstance(index, int):
            return index, index
        low: float = 0
        high: float = 0
        for monomial, coefficient in index.terms.items():
            first, last = self._term(monomial, coefficient)
            low, high = _plus(low, first), _plus(high, last)
        return low, high

    def non_negative(self, goal: Index, depth: int = SEARCH_DEPTH) -> bool:
        self._nodes_left = SEARCH_NODES
        return self._search(goal, depth, ())

    def _search(self, goal: Index, depth: int, used: tuple[Index, ...]) -> bool:
        """Subtracts multiples of known facts, each cancelling one term, until intervals settle what is left."""
        if isinstance(goal, Poly):
            goal = divide_terms(goal, content(goal))
        low, high = self.interval(goal)
        if low >= 0 or high < 0 or isinstance(goal, int):
            return low >= 0
        if any(len(monomial) > 1 for monomial in goal.terms) and self._holds_with_slack(goal):
            return True
        self._nodes_left -= 1
        if depth <= self._failed.get(goal, 0) or self._nodes_left < 0:
            return False
        for monomial, coefficient in goal.terms.items():
            if coefficient > 0 and len(monomial) == 1 and isinstance(atom := monomial[0], Compound):
                rest = goal - _power_product(monomial) * coefficient
                sides = (rest + side * coefficient for side in (atom.left, atom.right))
                if atom.kind == "min" and all(self._search(side, depth - 1, used) for side in sides):
                    return True
        target = max((m for m in goal.terms if m), key=lambda m: self._urgency(m, goal.terms[m]))
        options = [pair for pair in self._cancellations(goal, target) if pair[1] not in used]
        options.sort(key=lambda pair: len(terms_of(pair[0])))
        shown = any(self._search(rest, depth - 1, (*used, fact)) for rest, fact in options)
        if not shown and not used:
            self._failed[goal] = depth
        return shown

    def _holds_with_slack(self, goal: Poly) -> bool:
        """Writes each atom as its lower bound plus a slack, and looks for no negative coefficient."""
        lows = {atom: self.atom(atom)[0] for monomial in goal.terms for atom in monomial}
        if not any(lows.values()) or any(isinstance(low, float) for low in lows.values()):
            return False
        if any(sum(lows[atom] != 0 for atom in monomial) > MOST_SHIFTED_FACTORS for monomial in goal.terms):
            return False
        shifted = map_atoms(goal, lambda atom: _power_product((atom,)) + int(lows[atom]) if lows[atom] else None)
        return min(terms_of(shifted).values()) >= 0

    def _urgency(self, monomial: Monomial, coefficient: int) -> tuple[object, ...]:
        """Products go first, then operations from the outside in, then what can be lowest."""
        low, last = self._term(monomial, coefficient)[0], monomial[-1]
        return len(monomial) > 1 and low < 0, len(monomial), last.size, isinstance(low, float), low < 0, last.order

    def _cancellations(self, goal: Poly, target: Monomial) -> Iterator[tuple[Index, Index]]:
        """Each way to cancel `target`: what is left to show, and the non-negative multiple that was taken away."""
        wanted = goal.terms[target]
        for fact in self._facts_about(target):
            for monomial, coefficient in terms_of(fact).items():
                if monomial and monomial[0] in target and (rest := cofactor(target, monomial)) is not None:
                    sign = 1 if (coefficient > 0) == (wanted > 0) else -1
                    if self._term(rest, sign)[0] >= 0:
                        multiple = fact * _power_product(rest) * sign
                        # The goal is an integer, so k times it need only be shown above -k.
                        scaled = goal if abs(coefficient) == 1 else (goal + 1) * abs(coefficient) - 1
                        yield scaled - multiple * abs(wanted), multiple

    def _facts_about(self, monomial: Monomial) -> Iterator[Index]:
        yield from self.relations
        for atom in monomial:
            value = _power_product((atom,))
            if isinstance(atom, Compound) and atom.kind == "min":
                yield from (atom.left - value, atom.right - value)
            elif isinstance(atom, Compound) and atom.kind == "floordiv" and self.interval(atom.right)[0] > 0:
                remainder = atom.left - value * atom.right
                yield from (remainder, atom.right - 1 - remainder)
            low, high = self.atom(atom)
            if isinstance(low, int):
                yield value - low
            if isinstance(high, int):
                yield high - value
