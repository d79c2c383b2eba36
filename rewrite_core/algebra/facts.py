"""What is known about index values at one place in a program, and what follows from it without a solver."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable

from rewrite_core.algebra.conditions import (
    AllOf,
    AnyOf,
    Condition,
    NonNegative,
    Zero,
    at_least,
    conjuncts,
    equal,
    indices_in,
    less,
    map_indices,
    negation,
)
from rewrite_core.algebra.index import (
    Atom,
    Compound,
    Index,
    Poly,
    Symbol,
    as_atom,
    atoms_in,
    floordiv,
    from_terms,
    inline,
    map_atoms,
    minimum,
    size_of,
    substitute,
    symbols_in,
    terms_of,
    when,
)
from rewrite_core.algebra.inequalities import SEARCH_DEPTH, Inequalities, Interval, cofactor
from rewrite_core.limits import check_time

# Knowing less is always safe, and keeps a long chain of index ops from costing its square.
MOST_SYMBOLS_FOLLOWED = 48


def symbols_behind(indices: Iterable[Index], parts: Callable[[Symbol], Iterable[Index]]) -> list[Symbol]:
    """Those in the indices, and in the `parts` of each that is found, until there are `MOST_SYMBOLS_FOLLOWED`."""
    symbols = symbols_in(indices)
    for symbol in symbols:
        if len(symbols) < MOST_SYMBOLS_FOLLOWED:
            symbols += [other for other in symbols_in(parts(symbol)) if other not in symbols]
    return symbols


class Facts:
    """Conditions taken as true, and the facts of each symbol that a question mentions.

    Answers are sound and incomplete: `False` means "not shown". The work is put off until a dynamic value is asked
    about, so static IR pays nothing.
    """

    def __init__(self, conditions: Iterable[Condition] = (), base: Facts | None = None) -> None:
        """`conditions` may be a generator, which then runs only if they are needed."""
        self._given: Iterable[Condition] | None = conditions
        self._base = base

    def _start(self) -> None:
        if self._given is None:
            return
        base, self._base = self._base, None
        if base:
            base._settle()
        self._unread = [part for condition in self._given for part in conjuncts(condition)]
        self._given = None
        self._conditions: list[Condition] = list(base._conditions) if base else []
        self._seen: set[Symbol] = set(base._seen) if base else set()
        self._solved: dict[Symbol, Index] = dict(base._solved) if base else {}
        self._known: Inequalities = Inequalities(base._known if base else None)
        self._absorbed: list[Condition] = list(base._absorbed) if base else []
        self._open: list[AnyOf] = list(base._open) if base else []
        self._normal_forms: dict[Compound, Index | None] = {}

    def assuming(self, *conditions: Condition) -> Facts:
        return Facts(conditions, self)

    @property
    def contradictory(self) -> bool:
        self._settle()
        return self._known.contradictory

    def conditions_with(self, extra: Condition) -> tuple[list[Condition], dict[Symbol, Index]]:
        """All that is known and `extra`, with definitions inlined; and the symbols that equalities determine."""
        self._learn(indices_in([extra]))
        return [*self._conditions, *conjuncts(map_indices(extra, inline))], self._solved

    def normal(self, index: Index) -> Index:
        if isinstance(index, int):
            return index
        self._learn([index])
        return self._normal(inline(index))

    def interval(self, index: Index) -> Interval:
        self._learn([index])
        return self._known.interval(self.normal(index))

    def simplify(self, index: Index) -> Index:
        """The shorter of the expression and its normal form, where the latter can be written in the program."""
        if isinstance(index, int):
            return index
        normal = self.normal(index)
        if isinstance(normal, int) or (size_of(normal) < size_of(index) and _can_be_written(normal)):
            return normal
        return index

    def equal(self, left: Index, right: Index) -> bool:
        """Asked often, and mostly in vain, so it does not search far."""
        if left == right or isinstance(condition := equal(left, right), bool):
            return left == right
        self._learn(indices_in([condition]))
        return self._known.contradictory or self._shows(map_indices(condition, inline), 2)

    def proves(self, condition: Condition, splits: int = 0) -> bool:
        """`splits` allows that many case splits on the sign of a factor."""
        if isinstance(condition, bool):
            return condition
        self._learn(indices_in([condition]))
        return self._proves(map_indices(condition, inline), splits)

    def _proves(self, condition: Condition, splits: int) -> bool:
        check_time()
        if isinstance(condition, bool) or self._known.contradictory:
            return condition is True or self._known.contradictory
        if isinstance(condition, AllOf):
            return all(self._proves(part, splits) for part in condition.parts)
        if isinstance(condition, AnyOf):
            *guards, claim = condition.parts
            return any(self._shows(guard, 1) for guard in guards) or self._proves_given(
                claim, splits, *map(negation, guards)
            )
        products = (monomial for monomial in terms_of(self._normal(condition.index)) if len(monomial) > 1)
        unsigned = {
            atom
            for monomial in products
            for atom in monomial
            if self._known.atom(atom)[0] < 0 < self._known.atom(atom)[1]
        }
        # A deep search rarely gets past a factor of unknown sign.
        if self._shows(condition, 2 if unsigned else SEARCH_DEPTH):
            return True
        for atom in sorted(unsigned, key=lambda atom: atom.order) if splits else ():
            signs = at_least(Poly({(atom,): 1}), 0), less(Poly({(atom,): 1}), 0)
            if all(self._proves_given(condition, splits - 1, sign) for sign in signs):
                return True
        return False

    def _proves_given(self, claim: Condition, splits: int, *assumed: Condition) -> bool:
        more = self.assuming(*assumed)
        more._settle()
        return more._proves(claim, splits)

    def _shows(self, condition: Condition, depth: int) -> bool:
        """Like `proves`, without case splits."""
        if isinstance(condition, bool):
            return condition
        if isinstance(condition, (AllOf, AnyOf)):
            return (all if isinstance(condition, AllOf) else any)(self._shows(part, depth) for part in condition.parts)
        index = self._normal(condition.index)
        sides = (index, -index) if isinstance(condition, Zero) else (index,)
        return all(self._known.non_negative(side, depth) for side in sides)

    def _learn(self, indices: Iterable[Index]) -> None:
        self._start()
        self._follow(indices)
        self._settle()

    def _follow(self, indices: Iterable[Index]) -> None:
        queue = [symbol for symbol in symbols_in(indices) if symbol not in self._seen]
        most = len(queue) + MOST_SYMBOLS_FOLLOWED
        for symbol in queue:
            if symbol not in self._seen:
                self._seen.add(symbol)
                self._unread += symbol.facts
                if len(queue) < most and (symbol.facts or symbol.definition is not None):
                    mentioned = [symbol.inlined, symbol.definition or 0, *indices_in(symbol.facts)]
                    queue += (other for other in symbols_in(mentioned) if other not in self._seen)

    def _settle(self) -> None:
        self._start()
        if not self._unread:
            return
        self._follow(indices_in(list(self._unread)))
        queue = [part for condition in self._unread for part in conjuncts(map_indices(condition, inline))]
        self._unread = []
        self._conditions += queue
        while queue and not self._known.contradictory:
            queue.sort(key=lambda condition: isinstance(condition, Zero))
            while queue:
                queue += self._absorb(queue.pop())
            self._known.propagate()
            self._normal_forms.clear()
            queue = self._decided_alternatives()

    def _absorb(self, condition: Condition) -> Iterable[Condition]:
        """Takes in one condition, and answers with those that must be taken in (again) as a result."""
        if isinstance(condition, AnyOf):
            self._open.append(condition)
            return ()
        if isinstance(condition, AllOf):
            return condition.parts
        normal = map_indices(condition, self._normal)
        if isinstance(normal, Zero) and self._solve(normal.index):
            again, self._absorbed = self._absorbed, []
            self._known = Inequalities()
            self._normal_forms.clear()
            return again
        self._absorbed.append(condition)
        if isinstance(normal, (Zero, NonNegative)):
            self._known.add(normal.index)
            if isinstance(normal, Zero) and isinstance(mirrored := -normal.index, Poly):
                self._known.add(mirrored)
        self._known.contradictory |= normal is False
        return ()

    def _solve(self, zero: Poly) -> bool:
        """Eliminates one symbol by an equation, preferring one that the program cannot name."""
        lone = [m[0] for m, c in zero.terms.items() if abs(c) == 1 and len(m) == 1 and isinstance(m[0], Symbol)]
        for symbol in sorted(lone, key=lambda s: (s.site is None, s.dim is not None, s.order), reverse=True):
            value = symbol.value - zero * zero.terms[symbol,]
            if symbol not in symbols_in([value]):
                self._solved = {old: substitute(index, {symbol: value}.get) for old, index in self._solved.items()}
                self._solved[symbol] = value
                return True
        return False

    def _decided_alternatives(self) -> list[Condition]:
        decided, still_open = [], []
        for alternatives in self._open:
            *guards, claim = alternatives.parts
            possible = [guard for guard in guards if not self._shows(negation(guard), 2)]
            if not possible:
                decided.append(not (isinstance(claim, NonNegative) and self._shows(negation(claim), 1)) and claim)
            elif len(possible) == 1 and isinstance(claim, (NonNegative, Zero)) and self._shows(negation(claim), 0):
                decided.append(possible[0])
            else:
                still_open.append(alternatives)
        self._open = still_open
        return decided

    def _normal(self, index: Index) -> Index:
        return map_atoms(index, self._normal_atom)

    def _normal_atom(self, atom: Atom) -> Index | None:
        if isinstance(atom, Symbol) and atom in self._solved:
            return self._normal(self._solved[atom])
        low, high = self._known.atom(atom)
        if low == high:
            return int(low)
        if isinstance(atom, Symbol):
            return None
        if atom not in self._normal_forms:
            left, right = self._normal(atom.left), self._normal(atom.right)
            result = {"min": self._minimum, "floordiv": self._quotient, "when": self._when}[atom.kind](left, right)
            self._normal_forms[atom] = None if as_atom(result) == atom else result
        return self._normal_forms[atom]

    def _when(self, test: Index, value: Index) -> Index:
        if self._known.non_negative(test, 3):
            return value
        return 0 if self._known.non_negative(-1 - test, 3) else when(test, value)

    def _minimum(self, left: Index, right: Index) -> Index:
        if self._known.non_negative(right - left, 3):
            return left
        return right if self._known.non_negative(left - right, 3) else minimum(left, right)

    def _quotient(self, left: Index, right: Index) -> Index:
        """Uses `(q*b + r) floordiv b = q` when `0 <= r < b`, for the divisor and for its factors."""
        if self._known.interval(right)[0] <= 0 or (isinstance(left, int) and isinstance(right, int)):
            return floordiv(left, right)
        if isinstance(right, int):
            factors = {math.gcd(c, right) for monomial, c in terms_of(left).items() if monomial} - {1}
            candidates: list[tuple[Index, Index]] = [(f, right // f) for f in sorted(factors | {right}, reverse=True)]
        else:
            common = math.gcd(*right.terms.values())
            candidates = [(right, 1)]
            if common > 1:
                candidates.append((common, floordiv(right, common)))
        for factor, other in candidates:
            whole, rest = _split(left, factor)
            low = self._known.interval(rest)[0]
            if isinstance(low, int) and isinstance(factor, int) and (whole or other == 1):
                whole, rest = whole + low // factor, rest - low // factor * factor
            if self._known.non_negative(factor - 1 - rest, 3) and self._known.non_negative(rest, 3):
                return whole if other == 1 else self._quotient(whole, other)
        whole, rest = _split(left, right)
        return whole + floordiv(rest, right)


def _can_be_written(index: Index) -> bool:
    return all(atom.site if isinstance(atom, Symbol) else atom.kind != "when" for atom in atoms_in([index]))


def _split(index: Index, divisor: Index) -> tuple[Index, Index]:
    """`whole` and `rest` with `index = whole * divisor + rest`."""
    lead, unit = max(terms_of(divisor).items(), key=lambda term: len(term[0]))
    whole = {}
    for monomial, coefficient in terms_of(index).items():
        quotient = abs(coefficient) // abs(unit) * (1 if (coefficient > 0) == (unit > 0) else -1)
        if quotient and (rest := cofactor(monomial, lead)) is not None:
            whole[rest] = quotient
    return from_terms(whole), index - from_terms(whole) * divisor
