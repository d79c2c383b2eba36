"""Inserts, and slices of them."""

import math

from rewrite_core.algebra.conditions import Condition, all_of, any_of, at_most, equal, inside, less, unequal
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Range, Window
from rewrite_core.algebra.index import floordiv, mod
from rewrite_core.algebra.notation import show, show_shape, show_window
from rewrite_core.algebra.outlook import outlook
from rewrite_core.ir.inference import make_slice
from rewrite_core.ir.ops import Insert, Reshape, Slice, Value
from rewrite_core.rewrite.reassociation import differ_by_unit_dims, same_shape
from rewrite_core.rewrite.rules import build
from rewrite_core.rewrite.rules.chains import LONGEST_CHAIN
from rewrite_core.rewrite.rules.rule import Derivation, rule
from rewrite_core.rewrite.rules.slices import require_in_order, require_unit_dims


def _same_range(a: Range, b: Range) -> Condition:
    return all_of((equal(a.offset, b.offset), equal(a.size, b.size), a.size == 1 or equal(a.stride, b.stride)))


def _within(part: Range, outer: Range, facts: Facts) -> tuple[Condition, Range]:
    """When `part` takes only elements of `outer`, and its place among them."""
    if facts.proves(_same_range(part, outer)):
        return True, Range(0, part.size)
    stride = 1 if outer.size == 1 else outer.stride
    start, step = part.offset - outer.offset, 1 if part.size == 1 else floordiv(part.stride, stride)
    place = Range(floordiv(start, stride), part.size, step)
    on_grid = equal(mod(start, stride), 0), part.size == 1 or equal(mod(part.stride, stride), 0)
    return all_of(
        (unequal(stride, 0), *on_grid, inside(place.offset, outer.size), inside(place.last, outer.size))
    ), place


def _apart(a: Range, b: Range) -> Condition:
    """Sufficient for two ranges to share no index: one ends before the other starts, or they interleave."""
    steps = [0 if part.size == 1 else part.stride for part in (a, b)]
    if not (isinstance(steps[0], int) and isinstance(steps[1], int)):
        return False
    (a_low, a_high), (b_low, b_high) = (
        (p.last, p.offset) if s < 0 else (p.offset, p.last) for p, s in zip((a, b), (steps[0], steps[1]), strict=True)
    )
    common = math.gcd(steps[0], steps[1])
    return any_of(
        (less(a_high, b_low), less(b_high, a_low), common > 1 and unequal(mod(a.offset - b.offset, common), 0))
    )


def _disjoint(a: Window, b: Window) -> Condition:
    return any_of(map(_apart, a, b))


@rule(Insert)
def cast_like_insert(op: Insert, derivation: Derivation) -> Value | None:
    """An insert that overwrites every element, in order, is its source, or a reshape that adds unit dims."""
    if op.source.type.kind == "scalar" or not same_shape(op.sizes, op.shape, derivation.facts):
        return None
    require_in_order(op, op.shape, derivation)
    return build.reshape_to(op.source, op.sizes, derivation.facts)


@rule(Slice)
def read_through_insert(op: Slice, derivation: Derivation) -> Value | None:
    """A slice of an insert reads the inserted value if it lies inside the window, and the destination if outside."""
    written, facts = op.source, derivation.facts
    if not isinstance(written, Insert):
        return None
    derivation.matched(written)
    placed = [_within(part, outer, facts) for part, outer in zip(op.window, written.window, strict=True)]
    contained, disjoint = all_of(condition for condition, _ in placed), _disjoint(op.window, written.window)
    read, window = show_window(op.window), show_window(written.window)
    if not facts.proves(contained) and outlook(disjoint, facts).status == "holds":
        passed = [written]
        while isinstance(dest := passed[-1].dest, Insert) and len(passed) < LONGEST_CHAIN:
            if not facts.proves(_disjoint(op.window, dest.window)):
                break
            passed.append(dest)
        derivation.matched(*reversed(passed))
        for skipped in passed:
            derivation.passed(f"the slice, {read}, misses the window of {skipped.name}, {show_window(skipped.window)}")
        return make_slice(passed[-1].dest, op.window, op.kept)
    otherwise = f"the slice, {read}, is neither inside nor clear of the inserted window, {window}"
    if outlook(contained, facts).status == "fails":
        derivation.require(disjoint, f"the slice, {read}, misses the inserted window, {window}", otherwise)
        return make_slice(written.dest, op.window, op.kept)
    derivation.require(contained, f"the slice, {read}, lies in the inserted window, {window}", otherwise)
    for dim, part in enumerate(written.window):
        if dim not in written.kept and (size := op.window[dim].size) != 1:
            derivation.require(
                equal(size, 1),
                f"dim {dim} is read once",
                f"dim {dim}, which the inserted value lacks, is read {show(size)} times",
            )
        distinct = any_of((at_most(part.size, 1), unequal(part.stride, 0)))
        if distinct is not True:
            derivation.require(distinct, f"dim {dim} writes each element once", f"dim {dim} is written with stride 0")
    facts = derivation.facts
    inner = build.simplified((placed[dim][1] for dim in written.kept), facts)
    derivation.show(
        *(
            f"dim {dim}: offset {show(op.window[dim].offset)} is {show(part.offset)} in the window"
            for dim, part in zip(written.kept, inner, strict=True)
        )
    )
    source = written.source
    if source.type.kind in ("vector", "scalar"):
        source = build.vector_slice(source, inner, len(op.shape), facts)
    elif not all(build.takes_all(part, extent, facts) for part, extent in zip(inner, source.shape, strict=True)):
        source = make_slice(source, inner, [n for n, dim in enumerate(written.kept) if dim in op.kept])
    return build.reshape_to(source, op.shape, facts)


@rule(Insert)
def drop_overwritten_insert(op: Insert, derivation: Derivation) -> Value | None:
    """An insert whose whole window is overwritten by the next one is left out."""
    earlier, facts = op.dest, derivation.facts
    if not isinstance(earlier, Insert) or facts.proves(_disjoint(op.window, earlier.window)):
        return None
    derivation.matched(earlier)
    covered = all_of(_within(part, outer, facts)[0] for part, outer in zip(earlier.window, op.window, strict=True))
    first, second = show_window(earlier.window), show_window(op.window)
    derivation.require(
        covered,
        f"the second window, {second}, covers the first, {first}",
        f"the second window, {second}, leaves part of the first, {first}",
    )
    return build.insert(op.source, earlier.dest, op.window, op.kept)


@rule(Insert)
def drop_write_back(op: Insert, derivation: Derivation) -> Value | None:
    """Inserting a slice where it came from changes nothing."""
    taken = op.source
    if not isinstance(taken, Slice) or taken.source is not op.dest:
        return None
    derivation.matched(taken)
    read, written = show_window(taken.window), show_window(op.window)
    same = all_of(map(_same_range, taken.window, op.window))
    derivation.require(
        same, f"the slice goes back where it came from, {read}", f"the slice is {read}, but is written to {written}"
    )
    return op.dest


@rule(Insert)
def insert_directly(op: Insert, derivation: Derivation) -> Value | None:
    """A value that a reshape or insert only gives or takes unit dims goes into the next window as it is."""
    inner, facts = op.source, derivation.facts
    if op.type.kind != "tensor" or not isinstance(inner, Reshape | Insert):
        return None
    if isinstance(inner, Reshape) and not differ_by_unit_dims(inner.source.shape, inner.shape, facts):
        return None
    derivation.matched(inner)
    if isinstance(inner, Insert):
        sizes = [op.window[dim].size for dim in op.kept]
        otherwise = f"the first insert fills only {show_shape(inner.sizes)} of {show_shape(sizes)}"
        derivation.require(
            all_of(map(equal, inner.sizes, sizes)), "the first insert overwrites all of its destination", otherwise
        )
        require_in_order(inner, inner.shape, derivation)
        return build.insert(inner.source, op.dest, op.window, [op.kept[dim] for dim in inner.kept])
    return build.insert(inner.source, op.dest, op.window, require_unit_dims(op.sizes, inner.source.shape, derivation))
