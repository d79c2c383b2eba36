"""Proves that one value may replace another: wherever the first is not poison, the second is the same."""

import itertools
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rewrite_core.algebra.conditions import (
    Condition,
    all_of,
    at_least,
    at_most,
    conjuncts,
    equal,
    implies,
    inside,
    negation,
)
from rewrite_core.algebra.decide import Method, Status, decide
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Shape, delinearize, linearize
from rewrite_core.algebra.index import Index, Symbol, inline, product
from rewrite_core.algebra.search import Model
from rewrite_core.ir.composite import unwrapped
from rewrite_core.ir.graph import new_ops
from rewrite_core.ir.primitives import (
    Access,
    Apply,
    Choice,
    Constant,
    Dim,
    Element,
    Empty,
    Insert,
    Load,
    Number,
    Poison,
    Read,
    Reduce,
    Select,
    Value,
    Windowed,
    Write,
    address_of,
    buffer_of,
    follow,
    formula_at,
)
from rewrite_core.ir.types import MEMORY
from rewrite_core.limits import check_time
from rewrite_core.proof.facts import relied_on
from rewrite_core.proof.insert_runs import Extent, longest_missed_run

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
    if before.type is MEMORY:
        yield from same_memory(before, after, facts, known)
    else:
        yield from same_value(before, after, facts, known)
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


def any_element(shape: Shape, facts: Facts, letter: str = "i") -> tuple[Shape, Facts]:
    """A symbolic position in the shape, and the facts with its bounds."""
    at = tuple(0 if size == 1 else Symbol(f"{letter}{dim}").value for dim, size in enumerate(shape))
    return at, Facts(itertools.chain(map(inside, at, shape), (at_least(size, 1) for size in shape)), facts)


def same_value(before: Value, after: Value, facts: Facts, known: Collection[Value] = ()) -> Iterator[Obligation]:
    """That two values have the same shape, and the same element wherever the first's is not poison.

    `facts` says that the `known` values are defined. A value without a site under `after` is taken as defined.
    """
    same_rank = len(before.shape) == len(after.shape)
    yield Obligation("shape", same_rank and all_of(map(equal, before.shape, after.shape)), facts, after)
    if 0 not in before.shape:
        at, facts = any_element(before.shape, facts)
        yield from _Comparison(after, at, known).run(Read(before, at), Read(after, at), facts)


def same_memory(before: Value, after: Value, facts: Facts, known: Collection[Value] = ()) -> Iterator[Obligation]:
    """That two writes to one state of memory put the same elements at the same addresses, in row-major order."""
    ours, theirs = unwrapped(before), unwrapped(after)
    if isinstance(ours, Write) and ours.memory is after:  # then it must write what is there already
        there = Load(ours.value.type, after, ours.view, ours.mask)
        yield from same_value(ours.value, there, facts, known)
        return
    if not (isinstance(ours, Write) and isinstance(theirs, Write) and ours.memory is theirs.memory):
        yield Obligation("element", False, facts, after)
        return
    shape, other_shape = ours.view.shape, theirs.view.shape
    yield Obligation("shape", equal(product(shape), product(other_shape)), facts, after)
    at, facts = any_element(shape, facts)
    other_at = at if shape == other_shape else tuple(map(facts.normal, delinearize(linearize(at, shape), other_shape)))
    touched, also_touched = ours.touches(at), theirs.touches(other_at)
    comparison = _Comparison(after, at, known)
    if touched is None or also_touched is None:
        if not (ours.mask and theirs.mask):
            yield Obligation("element", False, facts, after, at)
            return
        yield from comparison.run(Read(ours.mask, at), Read(theirs.mask, other_at), facts)
    else:
        yield Obligation("element", touched == also_touched or implies(also_touched, touched), facts, after, at)
        facts = comparison.assuming_exists(ours, at, facts.assuming(touched))
        yield Obligation("element", touched == also_touched or also_touched, facts, after, at)
    yield from comparison.same_address(ours, at, theirs, other_at, facts)
    yield from comparison.run(Read(ours.value, at), Read(theirs.value, other_at), facts)


_Pair = tuple[Element, Element, Facts]


@dataclass
class _Comparison:
    """Follows one element back through both sides until they meet.

    The first side's element is poison unless each value on its way is defined, so that may be assumed. The second
    side must then be shown to be defined on its way.
    """

    after: Value
    at: Shape
    known: Collection[Value]

    def _claim(self, claim: Condition, facts: Facts) -> Obligation:
        return Obligation("element", claim, facts, self.after, self.at)

    def run(self, first: Read, second: Read, given: Facts) -> Iterator[Obligation]:
        pairs: list[_Pair] = [(first, second, given)]
        while pairs:
            check_time()
            left, right, facts = pairs.pop()
            if isinstance(left, Choice):
                pairs += [(branch, right, known) for branch, known in _branches(left, facts)]
            elif isinstance(right, Choice):
                pairs += [(left, branch, known) for branch, known in _branches(right, facts)]
            elif not (isinstance(left.value, Poison) or _surely_same(left, right, facts)):
                yield from self._advance(left, right, facts, pairs)

    def _advance(self, left: Read, right: Read, facts: Facts, pairs: list[_Pair]) -> Iterator[Obligation]:
        """Takes one step back on the side that is further from the inputs."""
        theirs = _behind(right, facts) if right.value.depth > left.value.depth else None
        if not theirs and (earlier := _before_inserts(left, right.value, facts)):
            pairs.append((earlier, right, facts))
            return
        if not theirs:
            facts = self._assuming_defined(left, facts)
            if ours := _behind(left, facts):
                pairs.append((ours, right, facts))
                return
            theirs = _behind(right, facts)
        if right.value.site and right.value not in self.known and right.value.defined is not True:
            yield Obligation("defined", right.value.defined, facts, right.value, self.at)
        if (in_bounds := right.value.element_defined(right.at)) is not True:
            yield self._claim(in_bounds, facts)
        if theirs:
            pairs.append((left, theirs, facts))
        else:
            yield from self._same_holders(left, right, facts, pairs)

    def _assuming_defined(self, element: Read, facts: Facts) -> Facts:
        value = element.value
        if isinstance(value, Load):
            facts = self.assuming_exists(value, element.at, facts)
        condition = all_of((value in self.known or value.defined, value.element_defined(element.at)))
        return facts if condition is True else facts.assuming(condition)

    def _same_holders(self, left: Read, right: Read, facts: Facts, pairs: list[_Pair]) -> Iterator[Obligation]:
        """For two elements that are no copies of others. Computed ones are equal if their arguments are."""
        ours, theirs = left.value, right.value
        if isinstance(ours, Apply | Select) and _same_function(ours, theirs):
            for mine, other in zip(ours.operands, theirs.operands, strict=True):
                pairs.append((Read(mine, left.at[: len(mine.shape)]), Read(other, right.at[: len(other.shape)]), facts))
        elif isinstance(ours, Reduce) and isinstance(theirs, Reduce) and _same_function(ours, theirs):
            sizes, other_sizes = ours.reduced_sizes, theirs.reduced_sizes
            yield self._claim(len(sizes) == len(other_sizes) and all_of(map(equal, sizes, other_sizes)), facts)
            pairs.append((Read(ours.initial, left.at), Read(theirs.initial, right.at), facts))
            if len(sizes) == len(other_sizes):
                step, inner = any_element(sizes, facts, "k")
                pairs.append((Read(ours.source, left.at + step), Read(theirs.source, right.at + step), inner))
        elif isinstance(ours, Load) and isinstance(theirs, Load) and ours.memory is theirs.memory:
            touched, also_touched = ours.touches(left.at), theirs.touches(right.at)
            facts = facts.assuming(touched) if touched is not None else facts
            if also_touched is None and ours.mask and theirs.mask:
                pairs.append((Read(ours.mask, left.at), Read(theirs.mask, right.at), facts))
            else:
                yield self._claim(also_touched or False, facts)
            yield from self.same_address(ours, left.at, theirs, right.at, facts)
        else:
            yield self._claim(_same_origin(left, right), facts)

    def same_address(
        self, ours: Access, at: Shape, theirs: Access, other_at: Shape, facts: Facts
    ) -> Iterator[Obligation]:
        """That the second access touches what the first does, and stays in the bounds of each view on its way."""
        yield from self.run(Read(ours.view, at), Read(theirs.view, other_at), self.assuming_exists(ours, at, facts))

    def assuming_exists(self, access: Access, at: Shape, facts: Facts) -> Facts:
        """An element that the first side touches lies in the bounds of each view on its way."""
        for element in follow(access.view, at):
            facts = self._assuming_defined(element, facts)
        return facts


def _same_function(ours: Apply | Select | Reduce, theirs: Value) -> bool:
    if type(ours) is not type(theirs) or ours.type.element != theirs.type.element:
        return False
    elements = [[operand.type.element for operand in value.operands] for value in (ours, theirs)]
    return elements[0] == elements[1] and getattr(ours, "function", None) == getattr(theirs, "function", None)


def _behind(element: Read, facts: Facts) -> Element | None:
    found = element.value.read(element.at)
    if isinstance(found, Read) and len(found.at) > len(element.at):  # only splitting an index brings in divisions
        return Read(found.value, tuple(map(facts.normal, found.at)))
    return found


def _before_inserts(element: Read, goal: Value, facts: Facts) -> Read | None:
    """The same element under a run of inserts that all miss it. If one of them is poison, anything may replace it."""
    if not isinstance(element.value, Insert) or not isinstance(element.value.dest, Insert) or isinstance(goal, Insert):
        return None
    point = tuple(Extent(index, index) for index in map(inline, element.at))
    run = longest_missed_run(element.value, point, facts, goal.depth - 1)  # not past where the sides meet
    return Read(run.base, element.at) if run else None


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
        case Empty(), _:
            return True
        case Constant() as ours, Constant() as theirs if ours.elements == theirs.elements:
            return ours.is_splat or equal(_flat(left), _flat(right))
        case ours, theirs if ours.type.kind == theirs.type.kind == "memref" and (
            ours is not theirs or ours.type.layout
        ):
            addresses = address_of(*left), address_of(*right)
            if addresses[0] is not None and addresses[1] is not None:
                return buffer_of(ours) is buffer_of(theirs) and equal(addresses[0], addresses[1])
    if left.value is right.value and not left.value.indices:
        return all_of(map(equal, left.at, right.at))
    numbers = formula_at(*left), formula_at(*right)
    if numbers[0] is not None and numbers[1] is not None and left.value.type.element == right.value.type.element:
        return equal(numbers[0], numbers[1])
    return left.value is right.value and all_of(map(equal, left.at, right.at))
