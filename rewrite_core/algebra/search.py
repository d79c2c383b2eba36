"""Looks for small numbers that satisfy conditions: the quick way to refute a claim."""

from collections.abc import Iterator

from rewrite_core.algebra.conditions import Condition, holds, indices_in
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.index import Symbol, symbols_in

Model = dict[Symbol, int]
VALUES_TRIED = 14
TRIALS = 600


def small_model(conditions: list[Condition], facts: Facts, smallest: bool) -> Model | None:
    """The first solution in order of the symbols' age, each counting up from its lowest natural value."""
    model: Model = {}
    for symbols, related in independent_parts(conditions):
        due: dict[Symbol, list[Condition]] = {symbol: [] for symbol in symbols}
        for condition, mentioned in related:
            due[max(mentioned, key=lambda symbol: symbol.order)].append(condition)
        choices = [(symbol, _candidates(*facts.interval(symbol.value), smallest), due[symbol]) for symbol in symbols]
        if not _extend(model, choices, iter(range(TRIALS))):
            return None
    return model


def _candidates(low: float, high: float, smallest: bool) -> list[int]:
    start = int(min(max(low, 0), high))
    leaps = () if smallest else (start + 2**power for power in range(4, 16, 2))
    return [n for n in (*range(start, start + VALUES_TRIED), start - 1, start - 2, *leaps) if low <= n <= high]


def _extend(model: Model, choices: list[tuple[Symbol, list[int], list[Condition]]], trials: Iterator[int]) -> bool:
    if not choices:
        return True
    (symbol, candidates, due), *rest = choices
    for model[symbol], _ in zip(candidates, trials, strict=False):
        if all(holds(condition, model) for condition in due) and _extend(model, rest, trials):
            return True
    return False


def independent_parts(
    conditions: list[Condition],
) -> Iterator[tuple[list[Symbol], list[tuple[Condition, list[Symbol]]]]]:
    """Sets of conditions that share no symbol, so that failing in one never retries another."""
    leaders: dict[Symbol, Symbol] = {}

    def leader(symbol: Symbol) -> Symbol:
        while leaders.setdefault(symbol, symbol) is not symbol:
            leaders[symbol] = leaders[leaders[symbol]]
            symbol = leaders[symbol]
        return symbol

    related = [(condition, symbols_in(indices_in([condition]))) for condition in conditions]
    for _, mentioned in related:
        for other in mentioned[1:]:
            leaders[leader(other)] = leader(mentioned[0])
    parts: dict[Symbol | None, list[tuple[Condition, list[Symbol]]]] = {}
    for condition, mentioned in related:
        parts.setdefault(leader(mentioned[0]) if mentioned else None, []).append((condition, mentioned))
    for part in reversed(parts.values()):
        symbols = {symbol for _, mentioned in part for symbol in mentioned}
        yield sorted(symbols, key=lambda symbol: symbol.order), part
