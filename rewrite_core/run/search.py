"""Finds numbers near the wanted ones that meet conditions."""

from __future__ import annotations

import random
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from rewrite_core.algebra.conditions import Condition, Zero, at_least, holds
from rewrite_core.algebra.index import Compound, Symbol, atoms_in, evaluate
from rewrite_core.algebra.search import Model, independent_parts
from rewrite_core.algebra.solver import solve
from rewrite_core.limits import check_time

MOST_TRIALS = 1000
CANDIDATES = 48


class Turn(NamedTuple):
    """`due` are the conditions that can be tested once the symbol, and all before it, have numbers."""

    symbol: Symbol
    due: list[Condition]


class SizeSearch:
    """Symbols get their numbers in the given order. `sizes` are those that should stay close to what is wanted."""

    def __init__(self, symbols: Sequence[Symbol], sizes: Collection[Symbol], conditions: Sequence[Condition]) -> None:
        self._sizes, self._is_hopeless = sizes, False in conditions
        self._parts: list[list[Turn]] = []
        self._least: dict[int, Model] = {}  # the solver's answer, for each part that trying did not solve
        self._found: dict[object, Model] = {}
        for _, related in independent_parts([condition for condition in conditions if not isinstance(condition, bool)]):
            due: dict[Symbol, list[Condition]] = {symbol: [] for _, mentioned in related for symbol in mentioned}
            for condition, mentioned in related:
                due[max(mentioned, key=symbols.index)].append(condition)
            self._parts.append([Turn(symbol, due[symbol]) for symbol in symbols if symbol in due])

    def nearest(self, wanted: Model, seed: int) -> Model | None:
        key = tuple(wanted.items()), seed
        if key not in self._found:
            model, generator = dict(wanted), random.Random(seed)
            for number in range(len(self._parts)):
                check_time()
                if not self._is_hopeless:
                    model |= self._solved(number, wanted, generator)
            self._found[key] = model
        return None if self._is_hopeless else self._found[key]

    def _solved(self, number: int, wanted: Model, generator: random.Random) -> Model:
        part = self._parts[number]
        if number not in self._least:
            if model := self._tried(part, wanted, generator):
                return model
            conditions = [condition for symbol, due in part for condition in (*due, at_least(symbol.value, 0))]
            if isinstance(least := solve(conditions, smallest=True), str):
                self._is_hopeless = True
                return {}
            self._least[number] = least
        least = self._least[number]
        above = {symbol: least[symbol] + max(wanted[symbol] - 1, 0) for symbol, _ in part}
        return self._tried(part, above, generator) or least

    def _tried(self, part: Sequence[Turn], wanted: Model, generator: random.Random) -> Model | None:
        model: Model = {}
        candidates = {symbol: self._candidates(symbol, wanted[symbol], generator) for symbol, _ in part}
        return model if _extend(model, part, candidates, iter(range(MOST_TRIALS))) else None

    def _candidates(self, symbol: Symbol, wanted: int, generator: random.Random) -> list[int]:
        """A number that is no size takes any smaller value, or all would crowd at their bound."""
        below = list(range(wanted - 1, max(wanted - CANDIDATES, 0) - 1, -1))
        above = list(range(wanted + 1, wanted + CANDIDATES))
        if symbol in self._sizes:
            return [wanted, *sorted(below + above, key=lambda size: abs(size - wanted))]
        generator.shuffle(below)
        return [wanted, *below, *above]


def _extend(model: Model, choices: Sequence[Turn], candidates: dict[Symbol, list[int]], trials: Iterator[int]) -> bool:
    if not choices:
        return True
    (symbol, due), *rest = choices
    for number, _ in zip(_solutions(symbol, due, model) or candidates[symbol], trials, strict=False):
        model[symbol] = number
        if all(holds(condition, model) for condition in due) and _extend(model, rest, candidates, trials):
            return True
    return False


def _solutions(symbol: Symbol, due: Sequence[Condition], model: Model) -> list[int]:
    """The one value that an equation leaves, if there is one that is linear in the symbol."""
    for condition in due:
        if isinstance(condition, Zero) and not any(isinstance(atom, Compound) for atom in atoms_in([condition.index])):
            at_0, at_1 = (evaluate(condition.index, {**model, symbol: number}) for number in (0, 1))
            if at_0 != at_1:
                return [at_0 // (at_0 - at_1)]
    return []
