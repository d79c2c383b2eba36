"""How two windows of one value lie to each other, as conditions."""

import math

from rewrite_core.algebra.conditions import Condition, all_of, any_of, at_most, equal, inside, less, unequal
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Range, Window
from rewrite_core.algebra.index import Index, floordiv, maximum, mod


def same_range(a: Range, b: Range) -> Condition:
    same_stride = any_of((at_most(a.size, 1), equal(a.stride, b.stride)))
    return all_of((equal(a.offset, b.offset), equal(a.size, b.size), same_stride))


def within(part: Range, outer: Range, facts: Facts) -> tuple[Condition, Range]:
    """When `part` takes only elements of `outer`, and its place among them."""
    if facts.proves(same_range(part, outer)):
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
