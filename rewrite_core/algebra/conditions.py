"""Statements about index expressions. One about static values is a plain `bool`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from rewrite_core.algebra.index import (
    Compound,
    Index,
    Poly,
    Symbol,
    as_atom,
    content,
    divide_terms,
    evaluate,
    inline,
    symbols_in,
    when,
)
from rewrite_core.algebra.site import Site
from rewrite_core.records import record


@record(eq=True, slots=True)
class NonNegative:
    index: Poly

    def __hash__(self) -> int:
        return hash(self.index)


@record(eq=True, slots=True)
class Zero:
    index: Poly

    def __hash__(self) -> int:
        return hash(self.index)


@dataclass(frozen=True, slots=True)
class AllOf:
    parts: tuple[Condition, ...]


@dataclass(frozen=True, slots=True)
class AnyOf:
    parts: tuple[Condition, ...]


Condition: TypeAlias = bool | NonNegative | Zero | AllOf | AnyOf


def at_least(left: Index, right: Index) -> Condition:
    difference = left - right
    if isinstance(difference, Poly) and (common := content(difference)) != 1:
        difference = divide_terms(difference, common)
    return difference >= 0 if isinstance(difference, int) else NonNegative(difference)


def at_most(left: Index, right: Index) -> Condition:
    return at_least(right, left)


def less(left: Index, right: Index) -> Condition:
    return at_least(right, left + 1)


def equal(left: Index, right: Index) -> Condition:
    difference = left - right
    if isinstance(difference, Poly):
        common = content(difference)
        difference = 1 if difference.terms.get((), 0) % common else divide_terms(difference, common)
    return difference == 0 if isinstance(difference, int) else Zero(difference)


def unequal(left: Index, right: Index) -> Condition:
    return negation(equal(left, right))


def inside(index: Index, extent: Index) -> Condition:
    if isinstance(index, int) and isinstance(extent, int):
        return 0 <= index < extent
    return all_of((at_least(index, 0), less(index, extent)))


def _join(kind: type[AllOf | AnyOf], conditions: Iterable[Condition]) -> Condition:
    neutral = kind is AllOf
    parts: dict[Condition, None] = {}
    for condition in conditions:
        if condition is neutral:
            continue
        if isinstance(condition, bool):
            return condition
        if isinstance(condition, kind):
            parts.update(dict.fromkeys(condition.parts))
        else:
            parts[condition] = None
    return kind(tuple(parts)) if len(parts) > 1 else next(iter(parts), neutral)


def all_of(conditions: Iterable[Condition]) -> Condition:
    return _join(AllOf, conditions)


def any_of(conditions: Iterable[Condition]) -> Condition:
    return _join(AnyOf, conditions)


def implies(guard: Condition, claim: Condition) -> Condition:
    return claim if guard is True else any_of((negation(guard), claim))


def negation(condition: Condition) -> Condition:
    match condition:
        case NonNegative(index):
            return less(index, 0)
        case Zero(index):
            return any_of((less(index, 0), less(0, index)))
        case AllOf(parts):
            return any_of(map(negation, parts))
        case AnyOf(parts):
            return all_of(map(negation, parts))
    return not condition


def _gated(condition: Condition, value: Index) -> Index:
    """`value` where the condition holds, and 0 elsewhere."""
    match condition:
        case NonNegative(index):
            return when(index, value)
        case Zero(index):
            return when(index, when(-index, value))
        case AllOf(parts):
            for part in reversed(parts):
                value = _gated(part, value)
            return value
        case AnyOf():
            return value - _gated(negation(condition), value)
    return value if condition else 0


def choose(condition: Condition, then: Index, otherwise: Index) -> Index:
    return otherwise + _gated(condition, then - otherwise)


def indicator(condition: Condition) -> Index:
    """1 where the condition holds, and 0 elsewhere."""
    return _gated(condition, 1)


def truth(index: Index) -> Condition:
    """Whether an `i1` is true. It undoes `indicator`."""
    index = inline(index)
    if isinstance(gate := as_atom(index), Compound) and gate.kind == "when":
        return all_of((at_least(gate.left, 0), truth(gate.right)))
    if isinstance(gate := as_atom(1 - index), Compound) and gate.kind == "when":
        return negation(truth(1 - index))
    return at_least(index, 1)


def map_indices(condition: Condition, change: Callable[[Index], Index]) -> Condition:
    if isinstance(condition, bool):
        return condition
    if isinstance(condition, (AllOf, AnyOf)):
        return _join(type(condition), (map_indices(part, change) for part in condition.parts))
    changed = change(condition.index)
    if changed is condition.index:
        return condition
    return equal(changed, 0) if isinstance(condition, Zero) else at_least(changed, 0)


def indices_in(conditions: Iterable[Condition]) -> Iterator[Poly]:
    for condition in conditions:
        if isinstance(condition, (AllOf, AnyOf)):
            yield from indices_in(condition.parts)
        elif not isinstance(condition, bool):
            yield condition.index


def mentioned(conditions: Iterable[Condition]) -> list[Symbol]:
    return symbols_in(indices_in(conditions))


def conjuncts(condition: Condition) -> tuple[Condition, ...]:
    return condition.parts if isinstance(condition, AllOf) else () if condition is True else (condition,)


def holds(condition: Condition, values: Mapping[Symbol, int]) -> bool:
    if isinstance(condition, NonNegative):
        return evaluate(condition.index, values) >= 0
    if isinstance(condition, Zero):
        return evaluate(condition.index, values) == 0
    if isinstance(condition, bool):
        return condition
    return (all if isinstance(condition, AllOf) else any)(holds(part, values) for part in condition.parts)


def bounded_symbol(name: str, lowest: int, site: Site | None = None, dim: int | None = None) -> Poly:
    symbol = Symbol(name, site, dim)
    symbol.facts = (at_least(symbol.value, lowest),)
    return symbol.value


VSCALE = bounded_symbol("vscale", 1)
