"""Looks for a simple assumption under which a pair that differs is equivalent."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from rewrite_core.algebra.conditions import (
    AnyOf,
    Condition,
    all_of,
    at_least,
    conjuncts,
    equal,
    holds,
    indices_in,
    mentioned,
)
from rewrite_core.algebra.decide import decide
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.index import Compound, Index, Symbol, as_symbol, atoms_in, mod, symbols_in
from rewrite_core.algebra.notation import show_condition
from rewrite_core.algebra.search import Model
from rewrite_core.check.pairing import Pairing
from rewrite_core.check.records import Unmet
from rewrite_core.check.replay import Witness
from rewrite_core.check.report import UnsureError
from rewrite_core.check.vacuity import certain_demands
from rewrite_core.ir.graph import cone
from rewrite_core.limits import LimitError, Limits
from rewrite_core.syntax.assumptions import Assumption, parse_assumption
from rewrite_core.syntax.cursor import ParseError

SECONDS = 1.0
MOST_SYMBOLS = 6
MOST_CANDIDATES = 120
LONGEST_TEXT = 100


def find_assumption(
    pairing: Pairing, assumed: Sequence[Assumption], failures: Sequence[Unmet], witness: Witness
) -> str | None:
    """The text is read back and the pair proved again under it. It leaves inputs on which the first is defined."""
    with suppress(LimitError), Limits(seconds=SECONDS).running():
        nameable = set(pairing.graph.free)
        refuting = [decision.model for _, (_, decision) in failures if decision.status == "refuted"]
        for candidate in itertools.islice(_unique(_candidates(pairing, failures, nameable)), MOST_CANDIDATES):
            if isinstance(candidate, bool) or witness.run.holds(candidate) is not False:
                continue
            symbols, text = mentioned([candidate]), show_condition(candidate)
            if len(text) > LONGEST_TEXT or not nameable.issuperset(symbols):
                continue
            if any(all(s in model for s in symbols) and holds(candidate, model) for model in refuting):
                continue
            if _leaves_inputs(pairing, candidate) and _suffices(pairing, assumed, text, refuting):
                return text
    return None


def _unique(conditions: Iterator[Condition]) -> Iterator[Condition]:
    seen = set()
    for condition in conditions:
        if condition not in seen:
            seen.add(condition)
            yield condition


def _candidates(pairing: Pairing, failures: Sequence[Unmet], nameable: set[Symbol]) -> Iterator[Condition]:
    """Weak ones first: what the proof lacked, then bounds, alignment, equal values, and fixed values."""
    claims = [failure.refusal.obligation.claim for failure in failures]
    lacking = [part for claim in claims for part in _plain_parts(claim)]
    yield from (part for part in lacking if not symbols_in(_divisors(indices_in([part]))))
    yield all_of(
        part for part in lacking if nameable.issuperset(mentioned([part])) and not _divisors(indices_in([part]))
    )
    ops = cone(value for walk in (pairing.first, pairing.second) for made in walk.made for value in made.results)
    indices = [index for op in ops for index in (*op.indices, *op.shape)]
    symbols = [s for s in dict.fromkeys([*mentioned(claims), *symbols_in(indices)]) if s in nameable][:MOST_SYMBOLS]
    values = [symbol.value for symbol in symbols]
    yield from (at_least(value, lowest) for lowest in (0, 1) for value in values)
    yield all_of(at_least(size, 1) for op in ops for size in op.shape if as_symbol(size))
    divisors = _divisors([*indices_in(claims), *indices])
    constants = list(dict.fromkeys(n for n in (*divisors, *indices) if isinstance(n, int) and n > 1))[:MOST_SYMBOLS]
    yield from (equal(mod(value, n), 0) for n in sorted(constants) for value in values)
    yield from (equal(left, right) for left, right in itertools.combinations(values, 2))
    yield from (equal(value, n) for n in (0, 1, *constants) for value in values)
    yield from lacking


def _divisors(indices: Iterable[Index]) -> list[Index]:
    return [atom.right for atom in atoms_in(indices) if isinstance(atom, Compound) and atom.kind == "floordiv"]


def _plain_parts(claim: Condition) -> Iterator[Condition]:
    """Without the guards that excuse an empty slice."""
    for part in conjuncts(claim):
        yield from _plain_parts(part.parts[-1]) if isinstance(part, AnyOf) else [part]


def _leaves_inputs(pairing: Pairing, candidate: Condition) -> bool:
    """Whether the first program can compute something under the assumption. If not, that would explain nothing."""
    ops = pairing.ops_behind_first()
    filled = (at_least(size, 1) for op in ops for size in op.shape if not isinstance(size, int))
    demands = (demand.condition for demand in certain_demands(pairing.first))
    return decide(False, Facts([candidate, *demands, *(op.defined for op in ops), *filled])).status == "refuted"


def _suffices(pairing: Pairing, assumed: Sequence[Assumption], text: str, refuting: list[Model]) -> bool:
    """Whether the pair is proved under the assumption. A model that refutes it is added to `refuting`."""
    try:
        again = Pairing(pairing.first.unit, pairing.second.unit, [*assumed, parse_assumption(text, Limits())])
    except (ParseError, UnsureError):
        return False
    ours = {symbol.name: symbol for symbol in pairing.graph.free}
    for problem in again.problems[:1]:
        if isinstance(problem, Unmet) and problem.refusal.decision.status == "refuted":
            model = problem.refusal.decision.model
            refuting.append({ours[s.name]: n for s, n in model.items() if s in again.graph.free and s.name in ours})
    return not again.problems
