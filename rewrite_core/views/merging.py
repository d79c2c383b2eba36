"""When strided dims can be given another shape without a copy, and which dims are at fault when they cannot."""

import functools
import itertools
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from rewrite_core.algebra.conditions import AnyOf, Condition, NonNegative, all_of, any_of, at_least, equal, negation
from rewrite_core.algebra.geometry import Shape, weights
from rewrite_core.algebra.index import Index, Poly, from_terms, product, terms_of
from rewrite_core.limits import check_time
from rewrite_core.rewrite.reassociation import blocks_between
from rewrite_core.views.step import ArrayStep, spell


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
    """Their disjunction, without those that cannot be and those that add nothing."""
    if any(step.facts.proves(way) for way in ways):
        return True
    kept = [way for way in dict.fromkeys(ways) if way is not False and not step.is_impossible(way)]
    for way in kept[::-1]:
        if any(other is not way and step.facts.assuming(way).proves(other) for other in kept):
            kept.remove(way)
    return any_of(kept)


def _neighbours(step: ArrayStep) -> Iterator[tuple[int, int]]:
    """The pairs of dims that are next to each other once the unit dims are left out, for some values of the names."""
    moving = [dim for dim, size in enumerate(step.shape) if not step.facts.equal(size, 1)]
    for number, outer in enumerate(moving):
        for inner in moving[number + 1 :]:
            yield outer, inner
            if step.facts.proves(at_least(step.shape[inner], 2)):
                break


def reshape_faults(step: ArrayStep, target: Shape) -> list[Fault]:
    """Two dims must merge unless the target has a border between dims at the same place."""
    shape, strides = step.shape, step.addressing.strides
    faults: list[Fault] = []
    borders = list(itertools.accumulate(target[:-1], lambda left, right: left * right))
    for outer, inner in _neighbours(step):
        check_time()
        needed, above = shape[inner] * strides[inner], product(shape[: outer + 1])
        ways = [
            same(step, shape[outer], 1),
            same(step, shape[inner], 1),
            *(at_least(size, 2) for size in shape[outer + 1 : inner]),
        ]
        ways += (same(step, strides[outer], needed), *(same(step, above, border) for border in borders))
        excuse = _possible_ways(step, [*ways, *(equal(size, 0) for size in shape)])
        if excuse is not True and not any(_follows(step, fault.excuse, excuse) for fault in faults):
            faults.append(Fault(outer, inner, needed, excuse))
    for number, fault in enumerate(faults):
        faults[number] = fault._replace(excuse=_shortened(step, fault.excuse, faults[:number] + faults[number + 1 :]))
    return faults


def _shortened(step: ArrayStep, excuse: Condition, others: list[Fault]) -> Condition:
    """Without the ways that add nothing once the other faults are excused too."""
    if not isinstance(excuse, AnyOf) or not others or excused(others) is False:
        return excuse
    ways, known = list(excuse.parts), step.facts.assuming(excused(others))
    for way in (way for way in excuse.parts if isinstance(way, NonNegative)):
        if any(other is not way and known.assuming(way).proves(other) for other in ways):
            ways.remove(way)
    return any_of(ways)


def _follows(step: ArrayStep, given: Condition, claim: Condition) -> bool:
    if given is False:  # then other faults are worth naming only if they are as certain
        return claim is not False
    return claim is not False and step.facts.assuming(negation(claim)).proves(negation(given))


def row_major_faults(step: ArrayStep) -> list[Fault]:
    """The innermost dim first."""
    shape, faults = step.shape, []
    for dim, (stride, needed) in reversed(list(enumerate(zip(step.addressing.strides, weights(shape), strict=True)))):
        ways = [same(step, shape[dim], 1), same(step, stride, needed), *(equal(size, 0) for size in shape)]
        if (excuse := _possible_ways(step, ways)) is not True:
            faults.append(Fault(dim, None, needed, excuse))
    return faults


def excused(faults: list[Fault]) -> Condition:
    return all_of(fault.excuse for fault in faults)


def one_way_of(faults: list[Fault]) -> Condition:
    """The first of the ways in which each fault may be excused."""
    return all_of(fault.excuse.parts[0] if isinstance(fault.excuse, AnyOf) else fault.excuse for fault in faults)


def runs_at(step: ArrayStep, target: Shape, fault: Fault) -> GroupRuns:
    """The dims that must merge with those of the fault, as runs."""
    shape, (strides, offset) = step.shape, step.addressing
    assert fault.inner is not None
    block = next(dims for dims, _ in blocks_between(shape, target, step.facts) if fault.dim in dims)
    run = [fault.inner]
    for dim in (dim for dim in block if dim > fault.inner and shape[dim] != 1):
        if not step.facts.equal(strides[run[-1]], shape[dim] * strides[dim]):
            break
        run.append(dim)
    number = product(shape[dim] for dim in block if dim <= fault.dim)
    return GroupRuns(offset, number, product(shape[dim] for dim in run), strides[run[-1]], strides[fault.dim])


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
