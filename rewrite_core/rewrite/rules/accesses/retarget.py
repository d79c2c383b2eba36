"""Restates an access to a view as an access to the value that the view is of."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from rewrite_core.algebra.conditions import Condition, all_of, at_least, at_most, equal, implies, inside, less
from rewrite_core.algebra.decide import decide
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Shape
from rewrite_core.algebra.index import Index, as_symbol, minimum, substitute
from rewrite_core.algebra.notation import show, show_list
from rewrite_core.dialects.accesses import Transfer
from rewrite_core.ir.primitives import Collapse, Value, origin
from rewrite_core.rewrite.rules.rule import Derivation
from rewrite_core.rewrite.trace import RefusalKind


@dataclass(frozen=True)
class Target:
    """Where an access lands in `root`.

    `dims` has the dim that each lane dim must walk. One that repeats an element, or has a single lane, is not in it.
    `clipped` are the lane dims that may run past the end of theirs. In `limits` are those that must stop before it,
    each with the number of its lanes that lie in the view.
    """

    root: Value
    start: Shape
    dims: dict[int, int]
    clipped: list[int]
    limits: dict[int, Index]


def retarget(transfer: Transfer, path: Sequence[Value], derivation: Derivation) -> Target:
    """`path` leads from the transfer's base, through the source of each view, to the new base."""
    facts, base, root = derivation.facts, transfer.base, path[-1]
    start = start_in(root, transfer, derivation)
    target = Target(root, start, {}, [], {})
    for lane, (dim, size) in enumerate(zip(transfer.dims, transfer.sizes, strict=True)):
        if dim is None:
            continue
        left = base.shape[dim] - transfer.start[dim]
        fits = transfer.in_bounds[lane] or facts.proves(at_most(size, left))
        if size == 1 and fits:
            continue
        walked = target.dims[lane] = _walked_dim(transfer, lane, path, derivation)
        _require_one_row(transfer, lane, size if fits else minimum(size, left), target, derivation)
        if not fits:
            target.clipped.append(lane)
            if not facts.equal(left, root.shape[walked] - start[walked]):
                target.limits[lane] = tidy(left, facts)
                derivation.show(
                    f"{base.name} ends after {show(target.limits[lane])} lanes of dim {lane}: mask the rest"
                )
    if len(set(target.dims.values())) < len(target.dims):
        derivation.refuse(f"two dims of the vector would walk the same dim of {root.name}")
    if (transfer.mask or target.clipped) and any(isinstance(view, Collapse) for view in path[:-1]):
        _require_start_inside(transfer, target, derivation)
    if not target.dims:
        derivation.passed(f"it touches one element, and that has an index in {root.name}")
    return target


def start_in(root: Value, transfer: Transfer, derivation: Derivation) -> Shape:
    facts, base = derivation.facts, transfer.base
    exact = origin(base, transfer.start, root).at
    named = {facts.simplify(index): index for index in transfer.start if as_symbol(index)}  # saves new constants
    start = tuple(index if as_symbol(index) else named.get(n := tidy(index, facts), n) for index in exact)
    given = show_list(map(facts.simplify, transfer.start))
    derivation.show(f"{base.name}{given} is {root.name}{show_list(map(facts.simplify, start))}")
    return start


def tidy(index: Index, facts: Facts) -> Index:
    """Simplified, and with a number for each named constant."""
    return facts.simplify(substitute(index, lambda symbol: symbol.inlined if isinstance(symbol.inlined, int) else None))


def _moved(at: Shape, dim: int, distance: Index) -> Shape:
    return (*at[:dim], at[dim] + distance, *at[dim + 1 :])


def difference(first: Shape, second: Shape, facts: Facts) -> Shape:
    return tuple(facts.normal(after - before) for before, after in zip(first, second, strict=True))


def _usual_step(path: Sequence[Value], dim: int, facts: Facts) -> Shape:
    """How far one step along `dim` moves in the last value, where it does not cross the end of a row."""
    merged = (size for view in path[:-1] if isinstance(view, Collapse) for size in view.source.shape)
    facts = facts.assuming(*(at_least(size, 2) for size in merged if not isinstance(facts.normal(size), int)))
    step = _moved((0,) * len(path[0].shape), dim, 1)
    for view, source in pairwise(path):
        step = difference(origin(view, (0,) * len(step), source).at, origin(view, step, source).at, facts)
    return step


def _walked_dim(transfer: Transfer, lane: int, path: Sequence[Value], derivation: Derivation) -> int:
    facts, base, root, dim = derivation.facts, transfer.base, path[-1], transfer.dims[lane]
    assert dim is not None
    neighbour = _moved(transfer.start, dim, 1)
    step = difference(origin(base, transfer.start, root).at, origin(base, neighbour, root).at, facts)
    kind = _kind(transfer, neighbour, facts)
    if kind != "impossible" or not all(isinstance(distance, int) for distance in step):
        usual = _usual_step(path, dim, facts)
        step, kind = usual, kind if usual == step else "unproved"
    moving = [number for number, distance in enumerate(step) if distance != 0]
    apart = f"neighbouring lanes of dim {lane} are {show_list(step)} apart in {root.name}"
    otherwise = f"{apart}, but a load, store or transfer takes steps of 1 along one dim"
    if len(moving) != 1:
        derivation.refuse(otherwise, kind)
    claim = f"the lanes of dim {lane} are neighbours along dim {moving[0]} of {root.name}"
    derivation.require(equal(step[moving[0]], 1), claim, otherwise, kind)
    return moving[0]


def _kind(transfer: Transfer, at: Shape, facts: Facts) -> RefusalKind:
    """That of a refusal for which the lane at `at` is to blame. The access may leave that lane out.

    Other shapes of the vector are tried only where it has a fixed size and repeats no element.
    """
    is_touched = not transfer.mask and facts.proves(
        all_of(less(at[d], transfer.base.shape[d]) for d in transfer.clipped)
    )
    no_other_shape = None not in transfer.dims and all(isinstance(size, int) for size in transfer.sizes)
    return "impossible" if is_touched and no_other_shape else "unproved"


def _require_one_row(transfer: Transfer, lane: int, count: Index, target: Target, derivation: Derivation) -> None:
    """A collapse joins rows, and lanes that go from one into the next walk no single dim."""
    facts, root, dim, walked = derivation.facts, target.root, transfer.dims[lane], target.dims[lane]
    assert dim is not None
    end = _moved(transfer.start, dim, count - 1)
    first, last = (origin(transfer.base, at, root).at for at in (transfer.start, end))
    straight = all_of(map(equal, last, _moved(first, walked, count - 1)))
    if straight is True:
        return
    begin, extent = facts.simplify(target.start[walked]), root.shape[walked]
    claim = f"the {show(count)} lanes of dim {lane} stay in one row of {root.name}"
    otherwise = (
        f"the {show(count)} lanes of dim {lane} go from {root.name}{show_list(map(facts.simplify, first))} to "
        f"{root.name}{show_list(map(facts.simplify, last))}, across the end of a row"
    )
    # This says the same more plainly, unless a slice has shortened the rows.
    plain: Condition = at_most(begin + count, extent)
    is_same = facts.assuming(plain).proves(straight) and decide(plain, facts.assuming(straight)).status == "proved"
    derivation.require(plain if is_same else straight, claim, otherwise, _kind(transfer, end, facts))


def _require_start_inside(transfer: Transfer, target: Target, derivation: Derivation) -> None:
    """MLIR lets a transfer leave its base only along the dims that its lanes walk."""
    base, root = transfer.base, target.root
    fixed = (dim for dim in range(len(base.shape)) if dim not in transfer.dims)
    before = all_of(inside(transfer.start[dim], base.shape[dim]) for dim in fixed)
    fixed = (dim for dim in range(len(root.shape)) if dim not in target.dims.values())
    after = all_of(inside(target.start[dim], root.shape[dim]) for dim in fixed)
    claim = f"the dims of {root.name} that no lane walks are indexed in bounds"
    derivation.require(implies(before, after), claim, f"it would start outside {root.name}", "unproved")
