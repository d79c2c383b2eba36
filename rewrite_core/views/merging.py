"""When strided dims can be given another shape without a copy, and which dims are at fault when they cannot."""

import functools
import itertools
import operator
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from rewrite_core.algebra.conditions import AnyOf, Condition, NonNegative, all_of, any_of, at_least, equal, negation
from rewrite_core.algebra.geometry import Shape, weights
from rewrite_core.algebra.index import Index, Poly, from_terms, product, terms_of
from rewrite_core.answers.runs import Break, breaks
from rewrite_core.limits import check_time
from rewrite_core.rewrite.reassociation import blocks_between
from rewrite_core.views.step import ArrayStep, spell

MOST_SUSPECTS = 15  # each is a clause of the condition; six reversed dims that may be 1 have this many
MOST_WAYS_COMPARED = 8  # a longer clause is left unshortened, since comparing its ways costs their square


class Fault(NamedTuple):
    """The stride of `dim` is not the one that is `needed`. That does no harm where `excuse` holds."""

    dim: int
    inner: int | None  # the dim that it must merge with; None if it must have stride 1
    needed: Index
    excuse: Condition


class GroupRuns(NamedTuple):
    """Elements in row-major order: `number` runs of `length`, with `stride` inside a run and `jump` to the next."""

    offset: Index
    number: Index
    length: Index
    stride: Index
    jump: Index


def same(step: ArrayStep, left: Index, right: Index) -> Condition:
    """`left == right`, without the factors that both have and that cannot be 0."""
    terms = terms_of(left - right)
    if not isinstance(left - right, Poly):
        return left == right
    shared = functools.reduce(Counter.__and__, map(Counter, terms))
    positive = Counter({atom: n for atom, n in shared.items() if step.facts.proves(at_least(Poly({(atom,): 1}), 1))})
    reduced = {tuple((Counter(term) - positive).elements()): n for term, n in terms.items()}
    if len(reduced) == 2 and () in reduced and sum(reduced.values()) == 0:  # a product is 1
        factors = [Poly({(atom,): 1}) for atom in max(reduced, key=len)]
        if all(step.facts.proves(at_least(factor, 0)) for factor in factors):
            return all_of(equal(factor, 1) for factor in factors)
    return equal(from_terms(reduced), 0)


def _possible_ways(step: ArrayStep, ways: list[Condition]) -> Condition:
    """Their disjunction, without those that cannot be and those that imply another."""
    if any(step.facts.proves(way) for way in ways):
        return True
    kept = [way for way in dict.fromkeys(ways) if way is not False and not step.is_impossible(way)]
    for way in kept[::-1] if len(kept) <= MOST_WAYS_COMPARED else ():
        given = step.facts.assuming(way)
        if any(other is not way and given.proves(other) for other in kept):
            kept.remove(way)
    return any_of(kept)


def _ways_to_be_empty(step: ArrayStep) -> list[Condition]:
    return [equal(size, 0) for size in step.shape if not step.facts.proves(at_least(size, 1))]


def _may_be_1(step: ArrayStep, dim: int) -> bool:
    return not step.facts.proves(at_least(step.shape[dim], 2))


def _assume_no_size_is_1(step: ArrayStep) -> None:
    for condition in [at_least(size, 2) for size in step.shape]:
        if not step.is_impossible(condition):
            step.assume(condition)


def _neighbours(step: ArrayStep) -> Iterator[tuple[int, int]]:
    """The pairs of dims that are next to each other once the unit dims are left out, for some values of the names."""
    may_be_1 = {dim: _may_be_1(step, dim) for dim, size in enumerate(step.shape) if not step.facts.equal(size, 1)}
    moving = list(may_be_1)
    for number, outer in enumerate(moving):
        for inner in moving[number + 1 :]:
            yield outer, inner
            if not may_be_1[inner]:
                break


def _suspects(step: ArrayStep, borders: list[Index]) -> Iterator[Break]:
    """The neighbours that neither merge nor have a border between them, as far as their formulas show."""
    shape, strides = step.shape, step.addressing.strides
    has_border = [count in borders for count in itertools.accumulate(shape, operator.mul)]
    pairs = (
        (outer, inner)
        for outer, inner in _neighbours(step)
        if not any(has_border[outer:inner]) and strides[outer] != product(shape[outer + 1 : inner + 1]) * strides[inner]
    )
    return breaks(pairs, shape, strides, step.facts)


def reshape_faults(step: ArrayStep, target: Shape) -> list[Fault]:
    """Two dims must merge unless the target has a border between dims at the same place."""
    borders = list(itertools.accumulate(target[:-1], operator.mul))
    suspects = list(itertools.islice(_suspects(step, borders), MOST_SUSPECTS + 1))
    if len(suspects) > MOST_SUSPECTS:
        _assume_no_size_is_1(step)
        suspects = list(_suspects(step, borders))
    faults: list[Fault] = []
    for suspect in suspects:
        check_time()
        excuse = _excuse(step, suspect, borders)
        if excuse is not True and not any(_follows(step, fault.excuse, excuse) for fault in faults):
            faults.append(Fault(*suspect, excuse))
    for number, fault in enumerate(faults):
        faults[number] = fault._replace(excuse=_shortened(step, fault.excuse, faults[:number] + faults[number + 1 :]))
    return faults


def _excuse(step: ArrayStep, suspect: Break, borders: list[Index]) -> Condition:
    """One of the two dims is 1, they are not neighbours, they merge, a border parts them, or there is no element."""
    (outer, inner, needed), shape = suspect, step.shape
    between, above = shape[outer + 1 : inner], product(shape[: outer + 1])
    is_unit = [same(step, shape[outer], 1), same(step, shape[inner], 1)]
    fits = [same(step, step.addressing.strides[outer], needed), *(same(step, above, border) for border in borders)]
    as_neighbours = step.facts.assuming(*(equal(size, 1) for size in between))
    if between and any(map(as_neighbours.proves, [*is_unit, *fits])):
        return True
    return _possible_ways(step, [*is_unit, *(at_least(size, 2) for size in between), *fits, *_ways_to_be_empty(step)])


def _shortened(step: ArrayStep, excuse: Condition, others: list[Fault]) -> Condition:
    """Without the ways that add nothing once the other faults are excused too."""
    if not 1 < len(ways := list(_ways_of(excuse))) <= MOST_WAYS_COMPARED or not others or excused(others) is False:
        return excuse
    known = step.facts.assuming(excused(others))
    for way in [way for way in ways if isinstance(way, NonNegative)]:
        given = known.assuming(way)
        if any(other is not way and given.proves(other) for other in ways):
            ways.remove(way)
    return any_of(ways)


def _follows(step: ArrayStep, given: Condition, claim: Condition) -> bool:
    if given is False:  # then other faults are worth naming only if they are as certain
        return claim is not False
    if claim is False or max(len(_ways_of(given)), len(_ways_of(claim))) > MOST_WAYS_COMPARED:
        return False
    return step.facts.assuming(negation(claim)).proves(negation(given))


def row_major_faults(step: ArrayStep) -> list[Fault]:
    """The innermost dim first."""
    shape, faults = step.shape, []
    for dim, (stride, needed) in reversed(list(enumerate(zip(step.addressing.strides, weights(shape), strict=True)))):
        ways = [same(step, shape[dim], 1), same(step, stride, needed), *_ways_to_be_empty(step)]
        if (excuse := _possible_ways(step, ways)) is not True:
            faults.append(Fault(dim, None, needed, excuse))
    return faults


def _ways_of(excuse: Condition) -> tuple[Condition, ...]:
    return excuse.parts if isinstance(excuse, AnyOf) else (excuse,)


def _clauses(faults: list[Fault]) -> list[Condition]:
    """The excuses, less those that have all the ways of another."""
    by_ways: dict[frozenset[Condition], Condition] = {}
    for fault in faults:
        by_ways.setdefault(frozenset(_ways_of(fault.excuse)), fault.excuse)
    return [excuse for ways, excuse in by_ways.items() if not any(others < ways for others in by_ways)]


def excused(faults: list[Fault]) -> Condition:
    return all_of(_clauses(faults))


def one_way_of(faults: list[Fault]) -> Condition:
    """The first of the ways in which each fault may be excused."""
    return all_of(_ways_of(excuse)[0] for excuse in _clauses(faults))


def runs_at(step: ArrayStep, target: Shape, fault: Fault) -> GroupRuns:
    """The dims that must merge with those of the fault, as runs."""
    shape, (strides, offset) = step.shape, step.addressing
    assert fault.inner is not None
    block = next(dims for dims, _ in blocks_between(shape, target, step.facts) if fault.dim in dims)
    inside = [fault.inner, *(dim for dim in block if dim > fault.inner and shape[dim] != 1)]
    last = next((found.outer for found in breaks(itertools.pairwise(inside), shape, strides, step.facts)), inside[-1])
    number = product(shape[dim] for dim in block if dim <= fault.dim)
    return GroupRuns(offset, number, product(shape[fault.inner : last + 1]), strides[last], strides[fault.dim])


def describe_fault(step: ArrayStep, fault: Fault) -> str:
    strides = step.addressing.strides
    has = f"dim {fault.dim} has stride {spell(strides[fault.dim])}"
    if fault.inner is None:
        return f"{has}, and row-major order needs {spell(fault.needed)}"
    inner = f"dim {fault.inner} has size {spell(step.shape[fault.inner])} and stride {spell(strides[fault.inner])}"
    return f"dims {fault.dim} and {fault.inner} cannot merge: {has}, needs {spell(fault.needed)}, since {inner}"


def describe_runs(runs: GroupRuns) -> str:
    text = f"{spell(runs.number)} runs of {spell(runs.length)}"
    if runs.stride != 1:
        text += f" with stride {spell(runs.stride)}"
    return f"{text}, all at one place" if runs.jump == 0 else f"{text}, {spell(runs.jump)} apart"


def nearest_view(step: ArrayStep, target: Shape, faults: list[Fault]) -> Shape:
    """The target, except that where dims cannot merge, those that can are merged and the others stay apart."""
    sizes: list[Index] = []
    apart = {fault.dim for fault in faults}
    for dims, target_dims in blocks_between(step.shape, target, step.facts):
        if apart.isdisjoint(dims):
            sizes += (target[dim] for dim in target_dims)
            continue
        cuts = [dims[0], *(dim + 1 for dim in dims[:-1] if dim in apart), dims[-1] + 1]
        sizes += (product(step.shape[start:end]) for start, end in itertools.pairwise(cuts))
    return tuple(sizes)
