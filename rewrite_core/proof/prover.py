"""Proves that one value may replace another: wherever the first is not poison, the second is the same."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from rewrite_core.algebra.conditions import all_of, at_least, at_most, conjuncts, equal
from rewrite_core.algebra.decide import Method, Status, decide
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Shape
from rewrite_core.algebra.search import Model
from rewrite_core.ir.composite import unwrapped
from rewrite_core.ir.graph import new_ops
from rewrite_core.ir.primitives import Dim, Load, Number, Read, Transpose, Value, Windowed, Write
from rewrite_core.ir.types import MEMORY
from rewrite_core.proof.cases import Case, Obligation, Prover
from rewrite_core.proof.elements import Claims, exists, same_element
from rewrite_core.proof.facts import relied_on
from rewrite_core.proof.numbers import names
from rewrite_core.proof.positions import any_position, matching_position
from rewrite_core.proof.values import same_lanes_written, same_value


@dataclass(frozen=True)
class Proof:
    status: Status
    method: Method
    failed: Obligation | None = None
    model: Model = field(default_factory=dict)


def prove(before: Value, after: Value, facts: Facts, smallest: bool = False) -> Proof:
    """`facts` must include those of `facts_at(before)`."""
    return discharge(obligations(before, after, facts), smallest)


def discharge(claims: Iterable[Obligation], smallest: bool = False) -> Proof:
    method: Method = "normal form"
    for obligation in claims:
        decision = decide(obligation.claim, obligation.facts, smallest)
        if decision.status != "proved":
            return Proof(decision.status, decision.method, obligation, decision.model)
        method = "z3" if decision.method == "z3" else method
    return Proof("proved", method)


def obligations(before: Value, after: Value, facts: Facts) -> Iterator[Obligation]:
    """Each obligation may take those before it as proved."""
    if isinstance(before, Dim):
        yield Obligation("element", isinstance(after, Number) and equal(before.formula, after.index), facts, after)
        return
    fresh, known = new_ops(after), relied_on(before)
    for op in fresh:
        yield from stays_defined(op, before.shape, facts)
    # A new op is proved defined above, and with it each primitive of its meaning.
    case = Case(facts, Prover(names(), lambda value: value.site is None), frozenset(known))
    compared = _same_memory if before.type is MEMORY else same_value
    yield from (claim for claim in compared(before, after, case) if isinstance(claim, Obligation))
    # Under the stricter reading of MLIR, too, the rewrite must make nothing undefined.
    claims = [(op, c) for op in fresh if not _has_elements(op, facts) for c in conjuncts(op.strictly_defined)]
    if claims:
        strict = facts.assuming(*(value.strictly_defined for value in known))
        yield from (Obligation("offset", claim, strict, op) for op, claim in claims)


def _has_elements(op: Value, facts: Facts) -> bool:
    """A window that is not empty starts inside its source, as it is defined."""
    return isinstance(op, Windowed) and facts.proves(all_of(at_least(size, 1) for size in op.sizes))


def stays_defined(op: Value, shape: Shape, facts: Facts) -> Iterator[Obligation]:
    """Splits on whether a value of `shape` is empty, since most of what is known of a slice holds only if it is not."""
    claims = [claim for claim in conjuncts(op.defined) if not facts.proves(claim)]
    if not claims:
        return
    sizes = [size for size in shape if not facts.proves(at_least(size, 1))]
    empty = (equal(size, 0) if facts.proves(at_least(size, 0)) else at_most(size, 0) for size in sizes)
    cases = [facts.assuming(*(at_least(size, 1) for size in sizes)), *map(facts.assuming, empty)]
    yield from (Obligation("defined", claim, case, op) for case in cases for claim in claims)


def _same_memory(before: Value, after: Value, case: Case) -> Claims:
    """That two writes to one state of memory put the same elements at the same addresses."""
    ours, theirs = unwrapped(before), unwrapped(after)
    if isinstance(ours, Write) and ours.memory is after:  # then it must write what is there already
        yield from same_value(ours.value, Load(ours.value.type, after, ours.view, ours.mask), case)
        return
    if not (isinstance(ours, Write) and isinstance(theirs, Write) and ours.memory is theirs.memory):
        yield Obligation("element", False, case.facts, after)
        return
    at, filled = any_position(ours.view.shape, case)
    # The lanes of one write have no order, so where the new one transposes its value, its lanes are paired that way.
    turned = theirs.value if isinstance(theirs.value, Transpose) and theirs.value.site is None else None
    other_at, fits = matching_position(at, ours.view.shape, (turned.source if turned else theirs.view).shape, filled)
    if turned:
        other_at = tuple(other_at[dim] for dim in turned.permutation)
    yield Obligation("shape", fits, case.facts, after)
    cell = Read(ours.view, at)
    writing = yield from same_lanes_written((ours.mask, at), (theirs.mask, other_at), filled, after, exists(cell))
    yield from same_element(cell, Read(theirs.view, other_at), writing)
    yield from same_element(Read(ours.value, at), Read(theirs.value, other_at), writing)
