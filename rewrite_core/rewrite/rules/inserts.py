"""Inserts, and slices of them."""

from rewrite_core.algebra.conditions import all_of, any_of, at_most, equal, unequal
from rewrite_core.algebra.geometry import Range
from rewrite_core.algebra.notation import show, show_shape, show_window
from rewrite_core.algebra.outlook import outlook
from rewrite_core.ir.inference import make_slice
from rewrite_core.ir.primitives import Empty, Insert, Reshape, Slice, Value
from rewrite_core.proof.insert_runs import box_around, longest_missed_run
from rewrite_core.rewrite import windows
from rewrite_core.rewrite.reassociation import differ_by_unit_dims, same_shape
from rewrite_core.rewrite.rules import build
from rewrite_core.rewrite.rules.chains import LONGEST_CHAIN
from rewrite_core.rewrite.rules.rule import Derivation, rule
from rewrite_core.rewrite.rules.slices import require_in_order, require_unit_dims

MOST_INSERTS_NAMED = 4


@rule(Insert)
def cast_like_insert(op: Insert, derivation: Derivation) -> Value | None:
    """An insert that overwrites every element, in order, is its source, or a reshape that adds unit dims."""
    if op.source.type.kind == "scalar" or not same_shape(op.sizes, op.shape, derivation.facts):
        return None
    require_in_order(op, op.shape, derivation)
    return build.reshape_to(op.source, op.sizes, derivation.facts)


def _under_missed_inserts(op: Slice, written: Insert, derivation: Derivation) -> Value:
    """The slice misses `written`. The nearest inserts are named one by one, and the others passed in runs."""
    facts, read, box = derivation.facts, show_window(op.window), box_around(op.window)
    passed = [written]
    value = written.dest
    while isinstance(value, Insert) and len(passed) < MOST_INSERTS_NAMED:
        if not facts.proves(windows.disjoint(op.window, value.window)):
            break
        passed.append(value)
        value = value.dest
    derivation.matched(*reversed(passed))
    for skipped in passed:
        derivation.passed(f"the slice, {read}, misses the window of {skipped.name}, {show_window(skipped.window)}")
    count = 0
    for _ in range(LONGEST_CHAIN if len(passed) == MOST_INSERTS_NAMED else 0):
        if not isinstance(value, Insert):
            break
        if run := longest_missed_run(value, box, facts):
            value, count = run.base, count + run.length
        elif facts.proves(windows.disjoint(op.window, value.window)):
            value, count = value.dest, count + 1
        else:
            break
    if count:
        derivation.passed(f"it also misses each window between {value.name} and {passed[-1].name}, {count} in all")
    return value


@rule(Slice)
def read_through_insert(op: Slice, derivation: Derivation) -> Value | None:
    """A slice of an insert reads the inserted value if it lies inside the window, and the destination if outside."""
    written, facts = op.source, derivation.facts
    if not isinstance(written, Insert):
        return None
    derivation.matched(written)
    placed = [windows.within(part, outer, facts) for part, outer in zip(op.window, written.window, strict=True)]
    contained, disjoint = all_of(condition for condition, _ in placed), windows.disjoint(op.window, written.window)
    read, window = show_window(op.window), show_window(written.window)
    if not facts.proves(contained) and outlook(disjoint, facts).status == "holds":
        return make_slice(_under_missed_inserts(op, written, derivation), op.window, op.kept)
    otherwise = f"the slice, {read}, is neither inside nor clear of the inserted window, {window}"
    if outlook(contained, facts).status == "fails":
        claim = f"the slice, {read}, misses the inserted window, {window}"
        if windows.has_static_strides(op.window, written.window):
            derivation.require(disjoint, claim, otherwise)
        else:
            derivation.require(disjoint, claim, f"a stride is dynamic, and it was not shown that {claim}", "unproved")
        return make_slice(written.dest, op.window, op.kept)
    derivation.require(contained, f"the slice, {read}, lies in the inserted window, {window}", otherwise)
    for dim, part in enumerate(written.window):
        if dim not in written.kept and (size := op.window[dim].size) != 1:
            derivation.require(
                equal(size, 1),
                f"dim {dim} is read once",
                f"dim {dim}, which the inserted value lacks, is read {show(size)} times",
            )
        _require_distinct_writes(dim, part, derivation)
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
    elif not build.takes_whole(inner, source.shape, facts):
        source = make_slice(source, inner, [n for n, dim in enumerate(written.kept) if dim in op.kept])
    return build.reshape_to(source, op.shape, facts)


@rule(Insert)
def drop_overwritten_insert(op: Insert, derivation: Derivation) -> Value | None:
    """An insert whose whole window is overwritten by the next one is left out."""
    earlier, facts = op.dest, derivation.facts
    if not isinstance(earlier, Insert) or facts.proves(windows.disjoint(op.window, earlier.window)):
        return None
    derivation.matched(earlier)
    covered = all_of(
        windows.within(part, outer, facts)[0] for part, outer in zip(earlier.window, op.window, strict=True)
    )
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
    same = windows.same_window(taken.window, op.window)
    derivation.require(
        same, f"the slice goes back where it came from, {read}", f"the slice is {read}, but is written to {written}"
    )
    return op.dest


@rule(Insert)
def insert_directly(op: Insert, derivation: Derivation) -> Value | None:
    """A value goes straight into the next window, past a reshape of unit dims or an insert that adds nothing to it."""
    inner, facts = op.source, derivation.facts
    if op.type.kind != "tensor" or not isinstance(inner, (Reshape, Insert)):
        return None
    if isinstance(inner, Reshape) and not differ_by_unit_dims(inner.source.shape, inner.shape, facts):
        return None
    derivation.matched(inner)
    if isinstance(inner, Insert):
        return _insert_of_insert(op, inner, derivation)
    return build.insert(inner.source, op.dest, op.window, require_unit_dims(op.sizes, inner.source.shape, derivation))


def _insert_of_insert(op: Insert, inner: Insert, derivation: Derivation) -> Value:
    """What the first insert leaves of its destination must not need writing."""
    facts, rest = derivation.facts, inner.dest
    sizes = [op.window[dim].size for dim in op.kept]
    if same_shape(inner.sizes, sizes, facts) and all(part.stride == 1 for part in inner.window):
        derivation.passed("the first insert overwrites all of its destination")
        return build.insert(inner.source, op.dest, op.window, [op.kept[dim] for dim in inner.kept])
    if isinstance(rest, Empty):
        derivation.passed(f"the other elements of {rest.name} are unspecified")
    elif windows.is_slice_at(rest, op, facts):
        derivation.passed(f"the other elements of {rest.name} go back where they came from")
    else:
        otherwise = f"the first insert fills only {show_shape(inner.sizes)} of {show_shape(sizes)}"
        fills = all_of(map(equal, inner.sizes, sizes))
        derivation.require(fills, "the first insert overwrites all of its destination", otherwise)
        for dim, part in enumerate(inner.window):
            _require_distinct_writes(dim, part, derivation)
    window = list(op.window)
    for dim, part, size in zip(op.kept, inner.window, sizes, strict=True):
        outer = window[dim]
        if not build.takes_all(part, size, derivation.facts):
            _require_distinct_writes(dim, outer, derivation)
            window[dim] = Range(outer.at(part.offset), part.size, outer.stride * part.stride)
    composed = build.simplified(window, derivation.facts)
    derivation.show(f"window = {show_window(composed)}")
    return build.insert(inner.source, op.dest, composed, [op.kept[dim] for dim in inner.kept])


def _require_distinct_writes(dim: int, part: Range, derivation: Derivation) -> None:
    distinct = any_of((at_most(part.size, 1), unequal(part.stride, 0)))
    if distinct is not True:
        derivation.require(distinct, f"dim {dim} writes each element once", f"dim {dim} is written with stride 0")
