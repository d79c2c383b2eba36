"""Turns a failed proof into a counterexample that is real and small, where there is one."""

from collections.abc import Iterator, Sequence

from rewrite_core.algebra.conditions import Condition, all_of, at_least, equal
from rewrite_core.algebra.decide import decide
from rewrite_core.algebra.index import Index
from rewrite_core.check import effects
from rewrite_core.check.graph import symbols_of
from rewrite_core.check.obligations import Failure, Prover
from rewrite_core.check.pairing import Pairing
from rewrite_core.check.replay import Witness, replay
from rewrite_core.check.skeleton import Opaque
from rewrite_core.proof.meaning import starts_inside


def obstacle(pairing: Pairing) -> Opaque | None:
    """An opaque op that may rule out the inputs of a counterexample, by not returning or by not being defined."""
    opaque = pairing.skeleton.opaque
    if stops := next((op for op in opaque if effects.may_not_return(op.name)), None):
        return stops
    demanding = next((op for op in opaque if not effects.always_defined(op.name)), None)
    seen = [symbol for match in pairing.matches if match.user for symbol in symbols_of(match.before)]
    depends = any(symbol in pairing.graph.free or symbol in pairing.graph.definitions for symbol in seen)
    has_symbols = len(pairing.graph.free) > 1  # besides vscale
    return demanding if depends or (pairing.matcher.hides_inputs and has_symbols) else None


def smallest_witness(prover: Prover, failures: Sequence[Failure]) -> Witness | None:
    """The one with the smallest numbers, among those of the most ordinary kind that exists."""
    pairing = prover.pairing
    for rank, preference in enumerate(_preferences(prover)):
        found = []
        for failure in failures:
            if rank and failure.proof.status == "unknown":
                continue
            blocks = set(failure.about.place.block.chain())
            given = [step.condition for step in prover.given if step.place.block in blocks]
            decision = decide(failure.obligation.claim, failure.obligation.facts.assuming(preference, *given), True)
            if decision.status == "refuted":
                found.append(replay(pairing, prover.given, decision.model, failure.about.place.block))
        if witnesses := [witness for witness in found if witness]:
            return min(witnesses, key=_size)
    return None


def _size(witness: Witness) -> tuple[bool, int]:
    return witness.kind == "outside", sum(abs(n) for n in witness.run.numbers.values() if isinstance(n, int))


def _preferences(prover: Prover) -> Iterator[Condition]:
    """No empty value and row-major buffers; no empty value; empty slices that start inside; anything."""
    inputs, root = prover.pairing.graph.inputs, prover.pairing.skeleton.root
    ops = [step.value for step in prover.given if step.value and step.place.block is root]
    filled = all_of(at_least(size, 1) for value in (*inputs, *ops) for size in value.shape if not isinstance(size, int))
    dense: list[Condition] = []
    forward: list[Condition] = []
    for value in inputs:
        if value.addressing and value.type.layout:
            span: Index = 1
            for size, stride in zip(value.shape[::-1], value.addressing.strides[::-1], strict=True):
                dense.append(isinstance(stride, int) or equal(stride, span))
                forward.append(isinstance(stride, int) or at_least(stride, span))
                span = stride * size
    inside = all_of(map(starts_inside, ops))
    choices = all_of((filled, *dense)), all_of((filled, *forward)), filled, inside, True
    yield from (choice for choice in dict.fromkeys(choices) if choice is not False)
