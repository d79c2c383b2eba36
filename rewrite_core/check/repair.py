"""Looks for a simple assumption under which a pair that differs is equivalent."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from rewrite_core.algebra.conditions import AnyOf, Condition, all_of, at_least, conjuncts, equal, holds, indices_in
from rewrite_core.algebra.decide import decide
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.index import Compound, Index, Symbol, as_symbol, atoms_in, mod, symbols_in
from rewrite_core.algebra.notation import show_condition
from rewrite_core.algebra.search import Model
from rewrite_core.check.ledger import mentioned
from rewrite_core.check.obligations import Failure, Prover
from rewrite_core.check.replay import Witness
from rewrite_core.check.side import Step
from rewrite_core.limits import LimitError, Limits
from rewrite_core.syntax.assumptions import parse_assumption
from rewrite_core.syntax.cursor import ParseError

SECONDS = 1.0
MOST_SYMBOLS = 6
MOST_CANDIDATES = 120
LONGEST_TEXT = 100


def find_assumption(
    prover: Prover, assumed: Sequence[Step], failures: Sequence[Failure], witness: Witness
) -> str | None:
    """The text is read back and the pair proved again under it. It leaves inputs on which the first is defined."""
    with suppress(LimitError), Limits(seconds=SECONDS).running():
        nameable = set(prover.pairing.graph.free)
        refuting = [failure.proof.model for failure in failures if failure.proof.status == "refuted"]
        for candidate in itertools.islice(_unique(_candidates(prover, failures, nameable)), MOST_CANDIDATES):
            if isinstance(candidate, bool) or witness.run.holds(candidate) is not False:
                continue
            symbols, text = mentioned([candidate]), show_condition(candidate)
            if len(text) > LONGEST_TEXT or not nameable.issuperset(symbols):
                continue
            if any(all(s in model for s in symbols) and holds(candidate, model) for model in refuting):
                continue
            if _leaves_inputs(prover, candidate) and _suffices(prover, assumed, text, refuting):
                return text
    return None


def _unique(conditions: Iterator[Condition]) -> Iterator[Condition]:
    seen = set()
    for condition in conditions:
        if condition not in seen:
            seen.add(condition)
            yield condition


def _candidates(prover: Prover, failures: Sequence[Failure], nameable: set[Symbol]) -> Iterator[Condition]:
    """Weak ones first: what the proof lacked, then bounds, alignment, equal values, and fixed values."""
    claims = [failure.obligation.claim for failure in failures]
    lacking = [part for claim in claims for part in _plain_parts(claim)]
    yield from (part for part in lacking if all(isinstance(n, int) for n in _divisors(indices_in([part]))))
    yield all_of(
        part for part in lacking if nameable.issuperset(mentioned([part])) and not _divisors(indices_in([part]))
    )
    ops = [step.value for step in (*prover.given, *prover.pairing.after.steps) if step.value]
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


def _leaves_inputs(prover: Prover, candidate: Condition) -> bool:
    """An assumption that only holds where nothing is computed would explain nothing."""
    steps = [step for step in prover.given if not step.place.block.parent]
    sizes = [size for step in steps if step.value for size in step.value.shape if not isinstance(size, int)]
    defined = Facts([candidate, *(step.condition for step in steps), *(at_least(size, 1) for size in sizes)])
    return decide(False, defined).status == "refuted"


def _suffices(prover: Prover, assumed: Sequence[Step], text: str, refuting: list[Model]) -> bool:
    try:
        more = prover.pairing.assumed([parse_assumption(text, Limits())])
    except ParseError:
        return False
    failure = next(Prover(prover.pairing, [*assumed, *more]).failures(), None)
    if failure and failure.proof.status == "refuted":
        refuting.append(failure.proof.model)
    return failure is None
