"""Where windows lie: to each other, before a transpose, and from their first element and its neighbours."""

import math
from collections.abc import Iterable
from typing import TypeGuard

from rewrite_core.algebra.conditions import Condition, all_of, any_of, at_most, equal, inside, less, unequal
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Range, Shape, Window
from rewrite_core.algebra.index import Index, floordiv, maximum, mod
from rewrite_core.ir.primitives import Addressing, Insert, Slice, Transpose, Value


def _same_range(a: Range, b: Range) -> Condition:
    same_stride = any_of((at_most(a.size, 1), equal(a.stride, b.stride)))
    return all_of((equal(a.offset, b.offset), equal(a.size, b.size), same_stride))


def same_window(a: Window, b: Window) -> Condition:
    return all_of(map(_same_range, a, b))


def same_addresses(shape: Shape, a: Addressing, b: Addressing) -> Condition:
    """When two views of one shape, which is not empty, lie in the same cells of a buffer."""
    steps = zip(shape, a.strides, b.strides, strict=True)
    same_strides = (any_of((at_most(size, 1), equal(ours, theirs))) for size, ours, theirs in steps)
    return all_of((equal(a.offset, b.offset), *same_strides))


def is_slice_at(value: Value, op: Insert, facts: Facts) -> TypeGuard[Slice]:
    """Whether the value is what the insert's destination holds in its window."""
    return isinstance(value, Slice) and value.source is op.dest and facts.proves(same_window(value.window, op.window))


def before_transpose(op: Slice, transpose: Transpose) -> tuple[Window, list[int]]:
    """The window of a slice of a transpose in the transpose's source, and the dims there that it keeps, in order."""
    order = transpose.permutation
    return tuple(op.window[order.index(dim)] for dim in range(len(order))), [order[dim] for dim in op.kept]


def box_of_steps(first: Shape, steps: Iterable[tuple[Index, Shape]]) -> tuple[Window, list[int]] | None:
    """The window that starts at `first`, and its dim for each of `steps`, which has a size and the way to a neighbour.

    None unless each step goes along one dim, and a later one than the step before.
    """
    window = [Range(index, 1) for index in first]
    dims: list[int] = []
    for size, step in steps:
        moving = [dim for dim, distance in enumerate(step) if distance != 0]
        if len(moving) != 1 or (dims and moving[0] <= dims[-1]):
            return None
        dims.append(dim := moving[0])
        window[dim] = Range(first[dim], size, step[dim])
    return tuple(window), dims


def within(part: Range, outer: Range, facts: Facts) -> tuple[Condition, Range]:
    """When `part` takes only elements of `outer`, and its place among them."""
    if facts.proves(_same_range(part, outer)):
        return True, Range(0, part.size)
    stride = 1 if outer.size == 1 else outer.stride
    start, step = part.offset - outer.offset, 1 if part.size == 1 else floordiv(part.stride, stride)
    place = Range(floordiv(start, stride), part.size, step)
    on_grid = equal(mod(start, stride), 0), part.size == 1 or equal(mod(part.stride, stride), 0)
    ends_inside = inside(place.offset, outer.size), inside(place.last, outer.size)
    return all_of((unequal(stride, 0), *on_grid, *ends_inside)), place


def disjoint(a: Window, b: Window) -> Condition:
    """When the windows share no element. It is exact for windows that are not empty, if `has_static_strides`."""
    return any_of(map(_apart, a, b))


def has_static_strides(*windows: Window) -> bool:
    return all(isinstance(_step(part), int) for window in windows for part in window)


def _step(part: Range) -> Index:
    return 0 if part.size == 1 else part.stride


def _apart(a: Range, b: Range) -> Condition:
    a_step, b_step = _step(a), _step(b)
    if not (isinstance(a_step, int) and isinstance(b_step, int)):
        return False
    a_low, a_high = (a.last, a.offset) if a_step < 0 else (a.offset, a.last)
    b_low, b_high = (b.last, b.offset) if b_step < 0 else (b.offset, b.last)
    a_step, b_step = abs(a_step), abs(b_step)
    common = math.gcd(a_step, b_step)
    ways = [less(a_high, b_low), less(b_high, a_low), common > 1 and unequal(mod(a_low - b_low, common), 0)]
    if a_step and b_step and a_step != b_step:
        # Were both ranges endless, they would meet at `meeting` and then every lcm; one may end before they do.
        meeting = a_low + a_step * floordiv(b_low - a_low, common) * pow(a_step // common, -1, b_step // common)
        start = maximum(a_low, b_low)
        first = start + mod(meeting - start, math.lcm(a_step, b_step))
        ways += [less(a_high, first), less(b_high, first)]
    return any_of(ways)
