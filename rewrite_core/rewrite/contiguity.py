"""Works out what a slice selects in each reassociation group: the one source for rules, messages and diagrams.

A slice passes through a group in two moves. `flatten` turns a box in the group's dims into evenly spaced flat indices,
and `split` turns those into a box in the dims on the other side. An expand needs only the first, a collapse the second.
"""

from collections.abc import Iterator, Sequence

from rewrite_core.algebra.conditions import (
    Condition,
    all_of,
    any_of,
    at_least,
    at_most,
    equal,
    inside,
    less,
    map_indices,
)
from rewrite_core.algebra.decide import decide
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Range, Shape, Window, dot, weights, whole
from rewrite_core.algebra.index import Index, ceildiv, floordiv, mod, product
from rewrite_core.algebra.notation import (
    show,
    show_factor,
    show_linearization,
    show_list,
    show_working,
)
from rewrite_core.algebra.outlook import FAILS, HOLDS, Outlook, outlook
from rewrite_core.ir.primitives import in_bounds
from rewrite_core.rewrite.group_slice import BlamedSide, GroupRuns, GroupSlice, Need
from rewrite_core.rewrite.reassociation import Block


def analyse(
    blocks: Sequence[Block],
    source_shape: Shape,
    shape: Shape,
    window: Window,
    facts: Facts,
    may_end_early: bool = False,
) -> list[GroupSlice]:
    """Carries `window`, a slice of `shape`, over to `source_shape`, group by group.

    With `may_end_early`, the slice need not reach the end of the last row that it takes, as an unpack need not.
    """
    groups = []
    for number, (source_dims, dims) in enumerate(blocks):
        source_extents, extents = tuple(source_shape[d] for d in source_dims), tuple(shape[d] for d in dims)
        group = GroupSlice(number, source_dims, source_extents, dims, extents, tuple(window[d] for d in dims))
        group.may_end_early = may_end_early
        _flatten(group, facts)
        if group.status != "scattered":
            _split(group, facts.assuming(group.condition) if group.needs else facts)
        groups.append(group)
    return groups


def _single(size: Index, extent: Index, facts: Facts) -> bool:
    if isinstance(size, int):
        return size <= 1
    return facts.proves(at_most(size, 1)) or (extent == 1 and facts.assuming(at_least(size, 2)).contradictory)


def _flatten(group: GroupSlice, facts: Facts) -> None:
    window, extents = group.window, group.extents
    if len(window) == 1:
        group.flat = window[0]
        return
    weight, sizes = weights(extents), [part.size for part in window]
    moving = [] if 0 in sizes else [d for d, size in enumerate(sizes) if not _single(size, extents[d], facts)]
    stride = window[moving[-1]].stride * weight[moving[-1]] if moving else 1
    offset = dot((part.offset for part in window), weight)
    group.flat = Range(*map(facts.simplify, (offset, product(sizes), stride)))
    known = facts
    for dim in reversed(moving[:-1]):
        # One step in this dim must land just where the dims inside it leave off.
        inner = moving[-1]
        length = product(sizes[d] for d in moving if d > dim)
        even = equal(window[dim].stride * product(extents[dim + 1 : inner + 1]), window[inner].stride * length)
        condition = any_of((at_most(sizes[dim], 1), even))
        if (found := outlook(condition, known)).status != "holds":
            partial = next((d for d in range(inner, dim, -1) if not facts.equal(sizes[d], extents[d])), dim)
            group.needs.append(Need("result", partial, condition, found))
            known = known if found is FAILS else known.assuming(condition)
            if group.runs is None:
                number = product(sizes[d] for d in moving if d <= dim)
                group.runs = _runs(group.flat, number, length, window[dim].stride * weight[dim], facts)
    if window and group.status != "scattered":
        terms = show_linearization([part.offset for part in window], extents)
        group.arithmetic.append(f"offset = {show_working(terms, group.flat.offset)}")
        group.arithmetic.append(f"size = {show_working('*'.join(map(show_factor, sizes)), group.flat.size)}")
        if stride != 1:
            factors = f"{show_factor(window[moving[-1]].stride)}*{show_factor(weight[moving[-1]])}"
            group.arithmetic.append(f"stride = {show_working(factors, group.flat.stride)}")


def _runs(flat: Range, number: Index, length: Index, jump: Index, facts: Facts) -> GroupRuns:
    second_start = facts.simplify(flat.offset + jump)
    end, following = (flat.offset + length, second_start) if flat.stride == 1 else (flat.offset + 1, flat.at(1))
    gap = (facts.simplify(end), facts.simplify(following - 1))
    return GroupRuns(number, length, flat.stride, second_start, None if facts.proves(less(gap[1], gap[0])) else gap)


def _ways(flat: Range, row: Index, may_end_early: bool) -> Iterator[tuple[Condition, Range, Range]]:
    """How evenly spaced indices can lie in rows: the condition, what they take of a row, and which rows they take."""
    offset, size, stride = flat
    column, first_row = mod(offset, row), floordiv(offset, row)
    if size == 1:
        yield True, Range(column, 1), Range(first_row, 1)
        return
    last = column + (size - 1) * stride
    forwards = isinstance(stride, int) and stride > 0
    if may_end_early and forwards and not isinstance(size, int):  # so that the rows keep their static size
        yield _several_to_a_row(flat, row, 1, may_end_early)
    yield less(last, row) if forwards else inside(last, row), Range(column, size, stride), Range(first_row, 1)
    one_to_a_row = equal(mod(stride, row), 0), Range(column, 1), Range(first_row, size, floordiv(stride, row))
    if not isinstance(stride, int):
        yield one_to_a_row
        yield from (_several_to_a_row(flat, row, direction, may_end_early) for direction in (1, -1))
        return
    if stride:
        yield _several_to_a_row(flat, row, 1 if forwards else -1, may_end_early)
    yield one_to_a_row


def _several_to_a_row(flat: Range, row: Index, direction: int, may_end_early: bool) -> tuple[Condition, Range, Range]:
    """The indices run through whole rows, forwards for a `direction` of 1 and backwards for -1."""
    offset, size, stride = flat
    column, step = mod(offset, row), stride * direction
    per_row = floordiv(row, step)
    starts_row = less(column, step) if direction == 1 else at_least(column, row - step)
    ends_row = may_end_early or equal(mod(size, per_row), 0)
    repeats = all_of((at_least(step, 1), equal(mod(row, step), 0), ends_row, starts_row))
    rows = Range(floordiv(offset, row), (ceildiv if may_end_early else floordiv)(size, per_row), direction)
    return repeats, Range(0 if stride == 1 else column, per_row, stride), rows


def _split(group: GroupSlice, facts: Facts) -> None:
    extents, flat = group.source_extents, group.flat
    dims = [dim for dim, extent in enumerate(extents) if extent != 1]
    if extents and not dims:
        dims = [len(extents) - 1]
    window = [Range(0, 1)] * len(extents)
    if len(dims) > 1 and flat.size == 0:
        window, dims = [Range(0, 0)] * len(extents), []
    elif (
        len(dims) > 1 and flat.stride == 1 and facts.equal(flat.offset, 0) and facts.equal(flat.size, product(extents))
    ):
        window, dims = list(whole(extents)), []
    for dim in reversed(dims[1:]):
        facts = _note(group, dim, at_least(extents[dim], 1), facts)
        ways = [way for way in _ways(flat, extents[dim], group.may_end_early) if way[0] is not False]
        way = next((way for way in ways if facts.proves(way[0])), None)
        if not way and len(ways) > 1 and isinstance(extents[dim], int):  # worth z3's time, as these are linear
            way = next((way for way in ways if decide(way[0], facts).status == "proved"), None)
        if not way:
            weighed = ((outlook(way[0], facts), way) for way in ways)
            found, way = next((pair for pair in weighed if pair[0] is not FAILS), (FAILS, (False, flat, flat)))
            facts = _note(group, dim, way[0], facts, found)
        if group.status == "scattered":
            return
        window[dim], flat = (Range(*map(facts.simplify, part)) for part in way[1:])
    if dims:
        window[dims[0]] = flat
    elif not extents:
        _note(group, 0, equal(flat.size, 1), facts, side="result")
    if len(dims) > 1 and not facts.proves(any_of((at_least(group.flat.size, 1), in_bounds(flat, extents[dims[0]])))):
        _note(group, dims[0], at_least(group.flat.size, 1), facts)  # an empty slice may start in no row at all
    group.source_window = tuple(window)
    if len(extents) > 1:
        corner, sizes = [part.offset for part in window], [part.size for part in window]
        terms = show_linearization(corner, extents)
        group.arithmetic.append(f"offset {show(group.flat.offset)} = {terms}, so the offsets are {show_list(corner)}")
        terms = "*".join(map(show_factor, sizes))
        relation = "=" if not group.may_end_early or facts.equal(group.flat.size, product(sizes)) else "<="
        group.arithmetic.append(f"size {show(group.flat.size)} {relation} {terms}, so the sizes are {show_list(sizes)}")


def _note(
    group: GroupSlice,
    dim: int,
    condition: Condition,
    facts: Facts,
    found: Outlook | None = None,
    side: BlamedSide = "source",
) -> Facts:
    """Records a condition that the split needs, and goes on as if it held."""
    found = found or outlook(condition, facts)
    if found is not HOLDS:
        group.needs.append(Need(side, dim, map_indices(condition, facts.simplify) or condition, found))
    return facts if condition is True else facts.assuming(condition)
