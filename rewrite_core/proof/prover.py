"""Proves that one value may replace another: wherever the first is defined, so is the second, and they are equal."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rewrite_core.algebra.conditions import Condition, all_of, at_least, at_most, conjuncts, equal, inside, negation
from rewrite_core.algebra.decide import Method, Status, decide
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Shape, dot, linearize
from rewrite_core.algebra.index import Index, Symbol
from rewrite_core.algebra.search import Model
from rewrite_core.ir.graph import nearby, new_ops
from rewrite_core.ir.ops import Constant, Dim, Empty, Number, Poison, Value, Windowed
from rewrite_core.limits import check_time
from rewrite_core.proof.meaning import FACT_HOPS, Choice, Element, Read, defined, read, strictly_defined

Subject = Literal["shape", "defined", "element", "offset"]


class Obligation(NamedTuple):
    subject: Subject
    claim: Condition
    facts: Facts
    op: Value  # the op that must be defined; otherwise the replacement
    at: Shape = ()  # the result element that is compared


@dataclass(frozen=True)
class Proof:
    status: Status
    method: Method
    failed: Obligation | None = None
    model: Model = field(default_factory=dict)


def prove(before: Value, after: Value, facts: Facts, smallest: bool = False) -> Proof:
    """`facts` must include that `before` is defined. Ops under `after` that have a site are taken as defined."""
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
        number = after.index if isinstance(after, Number) else None
        yield Obligation("element", number is not None and equal(before.source.shape[before.dim], number), facts, after)
        return
    fresh = new_ops(after)
    for op in fresh:
        yield from stays_defined(op, before.shape, facts)
    yield from same_value(before, after, facts)
    # Under the stricter reading of MLIR, too, the rewrite must make nothing undefined.
    claims = [(op, c) for op in fresh if not _has_elements(op, facts) for c in conjuncts(strictly_defined(op))]
    if claims:
        strict = facts.assuming(*map(strictly_defined, nearby(before, FACT_HOPS)))
        yield from (Obligation("offset", claim, strict, op) for op, claim in claims)


def _has_elements(op: Value, facts: Facts) -> bool:
    """A window that is not empty starts inside its source, as it is defined."""
    return isinstance(op, Windowed) and facts.proves(all_of(at_least(size, 1) for size in op.sizes))


def stays_defined(op: Value, shape: Shape, facts: Facts) -> Iterator[Obligation]:
    """Splits on whether a value of `shape` is empty, since most of what is known of a slice holds only if it is not."""
    claims = [claim for claim in conjuncts(defined(op)) if not facts.proves(claim)]
    if not claims:
        return
    sizes = [size for size in shape if not facts.proves(at_least(size, 1))]
    empty = (equal(size, 0) if facts.proves(at_least(size, 0)) else at_most(size, 0) for size in sizes)
    cases = [facts.assuming(*(at_least(size, 1) for size in sizes)), *map(facts.assuming, empty)]
    yield from (Obligation("defined", claim, case, op) for case in cases for claim in claims)


def same_value(before: Value, after: Value, facts: Facts) -> Iterator[Obligation]:
    """That two values, both defined, have the same shape and the same elements."""
    same_rank = len(before.shape) == len(after.shape)
    yield Obligation("shape", same_rank and all_of(map(equal, before.shape, after.shape)), facts, after)
    if 0 in before.shape:
        return
    at = tuple(0 if size == 1 else Symbol(f"i{dim}").value for dim, size in enumerate(before.shape))
    facts = Facts(itertools.chain(map(inside, at, before.shape), (at_least(size, 1) for size in before.shape)), facts)
    pairs: list[tuple[Element, Element, Facts]] = [(Read(before, at), Read(after, at), facts)]
    while pairs:
        check_time()
        left, right, facts = pairs.pop()
        if isinstance(left, Choice):
            pairs += [(branch, right, known) for branch, known in _branches(left, facts)]
        elif isinstance(right, Choice):
            pairs += [(left, branch, known) for branch, known in _branches(right, facts)]
        elif _surely_same(left, right, facts):
            continue
        elif left.value.depth >= right.value.depth and (behind := _behind(left, facts)):
            pairs.append((behind, right, facts))
        elif behind := _behind(right, facts):
            pairs.append((left, behind, facts))
        else:
            yield Obligation("element", _same_origin(left, right), facts, after, at)


def _behind(element: Read, facts: Facts) -> Element | None:
    found = read(*element)
    if isinstance(found, Read) and len(found.at) > len(element.at):  # only splitting an index brings in divisions
        return Read(found.value, tuple(map(facts.normal, found.at)))
    return found


def _branches(choice: Choice, facts: Facts) -> Iterator[tuple[Read, Facts]]:
    if facts.proves(choice.condition):
        yield choice.then, facts
        return
    hit = facts.assuming(choice.condition)
    if hit.contradictory:
        yield choice.otherwise, facts
    else:
        yield choice.otherwise, facts.assuming(negation(choice.condition))
        yield choice.then, hit


def _flat(element: Read) -> Index:
    return linearize(element.at, element.value.shape)


def _surely_same(left: Read, right: Read, facts: Facts) -> bool:
    if left.value is not right.value:
        return False
    # Both indices are in bounds, because both values are defined, so equal flat indices mean one element.
    if left.at == right.at or facts.equal(_flat(left), _flat(right)):
        return True
    return bool(left.value.depth) and decide(all_of(map(equal, left.at, right.at)), facts).status == "proved"


def _same_origin(left: Read, right: Read) -> Condition:
    match left.value, right.value:
        case Empty(), Poison():
            return False
        case Empty() | Poison(), _:
            return True
        case Constant(elements=ours), Constant(elements=theirs) if ours == theirs:
            splat = len(ours) == 1 and not ours[0].startswith('"')
            return splat or equal(_flat(left), _flat(right))
        case ours, theirs if ours is not theirs:
            return False
        case Value(addressing=addressing), _ if addressing and left.value.type.layout:
            return equal(dot(left.at, addressing.strides), dot(right.at, addressing.strides))
    return all_of(map(equal, left.at, right.at))
