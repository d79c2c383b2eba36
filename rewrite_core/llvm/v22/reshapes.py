"""Reshapes of reshapes, for tensors and memrefs alike."""

import math
import re
from collections.abc import Sequence

from rewrite_core.algebra.geometry import show_groups
from rewrite_core.ir.primitives import Collapse, Constant, Derived, Expand
from rewrite_core.ir.types import Static, show_dims, static
from rewrite_core.llvm.pattern import Problem, Review
from rewrite_core.llvm.v22.indices import resolved
from rewrite_core.llvm.v22.operands import first, need_same_type, need_unchanged_type

Regrouping = Expand | Collapse
Dims = Sequence[Static]


def same_type(op: Derived, _: Derived, review: Review) -> None:
    need_unchanged_type(review, op)


def of_one_dim(op: Derived, _: Derived, review: Review) -> None:
    same_type(op, op, review)
    review.need("a rank of 0 or 1", op.type.rank > 1 and f"it is {op.type.rank}")


def of_constant(op: Derived, _: Constant, review: Review) -> None:
    if None in op.type.dims:
        review.goes_wrong("invalid", f"it builds a constant of the dynamic type {op.type}, which does not parse")


def _is_splat(constant: Constant) -> bool:
    """A hex string holds the bytes of one element, or of all."""
    first_element, count = constant.elements[0] if constant.elements else "", constant.type.element_count
    if not first_element.startswith('"0x') or count < 2:
        return len(set(constant.elements)) <= 1
    data, bits = first_element[3:-1].lower(), re.search("[0-9]+", constant.type.element)
    digits = 2 * math.ceil(int(bits[0]) / 8) if bits else 16
    if constant.type.element.startswith("complex"):
        digits *= 2
    return len({data[start : start + digits] for start in range(0, len(data), digits)}) <= 1


def of_splat(op: Derived, constant: Constant, review: Review) -> None:
    review.need("a splat", not _is_splat(constant) and f"the elements of {constant.name} differ")
    review.need("a static result", None in op.type.dims and f"it is {op.type}")


def _sides(op: Expand, collapse: Collapse, dims: Dims) -> list[tuple[Dims, Dims]]:
    """What each group is before the collapse, and after the expand."""
    return [
        ([collapse.source.type.dims[dim] for dim in merged], [dims[dim] for dim in split])
        for merged, split in zip(collapse.groups, op.groups, strict=True)
    ]


def _size_beside_zero(op: Expand, collapse: Collapse, review: Review) -> None:
    """LLVM takes the one `?` of a group to follow from the element count, which it does not beside a 0."""
    for merged, split in zip(collapse.groups, op.groups, strict=True) if 0 in op.type.dims else ():
        before, after = [collapse.source.shape[dim] for dim in merged], [op.shape[dim] for dim in split]
        dims = [op.type.dims[dim] for dim in split]
        if 0 in before and 0 in dims and None in dims and list(map(resolved, before)) != list(map(resolved, after)):
            review.goes_wrong(
                "wrong", f"{show_dims(dims)} holds no elements whatever ? is, so the expand may give ? a new size"
            )


def round_trip(op: Regrouping, inner: Regrouping, review: Review) -> None:
    if not need_same_type(review, "equal outer types", inner.source.type, op.type):
        return
    dims = op.type.dims
    problem: Problem = None
    if dims.count(None) > 1 and op.groups != inner.groups:
        problem = f"{show_dims(dims)} goes through {show_groups(inner.groups)} and {show_groups(op.groups)}"
    elif dims.count(None) > 1 and isinstance(op, Expand):
        parts = ([dims[dim] for dim in group] for group in op.groups)
        problem = first(f"group {n} is {show_dims(part)}" for n, part in enumerate(parts) if part.count(None) > 1)
    review.need("at most one dynamic dim, or the same groups with at most one in each that is merged first", problem)
    if isinstance(op, Expand) and isinstance(inner, Collapse):
        _size_beside_zero(op, inner, review)


def _need_identity_layouts(op: Regrouping, inner: Regrouping, review: Review) -> None:
    if op.type.kind == "memref":
        others = (value for value in (inner.source, inner, op) if not value.type.has_identity_layout)
        review.need("identity layouts", first(f"{value.name} has {value.type.layout}" for value in others))


def same_direction(op: Regrouping, inner: Regrouping, review: Review) -> None:
    _need_identity_layouts(op, inner, review)
    count = len(op.groups)
    review.need("different numbers of groups", count == len(inner.groups) and f"both ops have {count}")


def collapse_of_expand(op: Collapse, expand: Expand, review: Review) -> None:
    _need_identity_layouts(op, expand, review)
    review.need("different outer types", expand.source.type == op.type and f"both are {op.type}")
    coarse, fine = (op, expand) if len(expand.groups) > len(op.groups) else (expand, op)
    ends = {group[-1] for group in fine.groups}
    review.need(
        "each boundary of the coarser grouping to be one of the finer",
        first(
            f"{show_groups(coarse.groups)} cuts after dim {group[-1]}, and {show_groups(fine.groups)} does not"
            for group in coarse.groups
            if group[-1] not in ends
        ),
    )


def expand_of_collapse(op: Expand, collapse: Collapse, review: Review) -> None:
    _need_identity_layouts(op, collapse, review)
    source, result = collapse.source.type, op.type
    if not review.need("different outer ranks", source.rank == result.rank and f"both are {result.rank}"):
        return
    sides = _sides(op, collapse, result.dims) or [(source.dims, result.dims)]
    review.need(
        "each group's higher-rank side to equal the other, or to merge into it in just one way",
        first(
            f"group {number} goes from {show_dims(before)} to {show_dims(after)}"
            for number, (before, after) in enumerate(sides)
            if not merges_in_one_way(*((before, after) if source.rank > result.rank else (after, before)))
        ),
    )
    _size_beside_zero(op, collapse, review)


def merges_in_one_way(large: Dims, small: Dims) -> bool:
    """LLVM matches from each end without going back, and gives up unless the two agree on all but unit dims."""
    if min(large.count(None), small.count(None)) > 1:
        return False
    if len(large) <= len(small):
        return large == small
    if not small:
        return all(size in (1, None) for size in large)
    forwards, backwards = _owners(large, small), _owners(large[::-1], small[::-1])
    if forwards is None or backwards is None:
        return False
    return all(
        size == 1 or owner == len(small) - 1 - mirrored
        for size, owner, mirrored in zip(large, forwards, backwards[::-1], strict=True)
    )


def _owners(large: Dims, small: Dims) -> list[int] | None:
    """For each dim of `large`, the dim of `small` that it goes to when each takes the earliest dims that fit."""
    owners: list[int] = []
    for number, target in enumerate(small):
        start = len(owners)
        run = _earliest_run(large, start, target)
        if run is None or (run.start > start and (not number or small[number - 1] is not None)):
            return None
        owners += [number - 1] * (run.start - start) + [number] * len(run)
    rest = large[len(owners) :]
    if small[-1] is not None and any(size != 1 for size in rest):
        return None
    return owners + [len(small) - 1] * len(rest)


def _earliest_run(dims: Dims, start: int, target: Static) -> range | None:
    count = 1
    for end in range(start, len(dims)):
        size = dims[end]
        if target is None:
            if size is None:
                return range(start, end + 1)
        elif size is None:
            start, count = end + 1, 1
        else:
            count *= size
            while count > target and start < end:
                start, count = start + 1, count // (dims[start] or 1)
            if count == target:
                return range(start, end + 1)
    return None


def parallel(op: Expand, collapse: Collapse, review: Review) -> None:
    sizes = [static(size) for size in op.output_shape]
    review.need("a rank above 0 between the ops", not op.groups and f"{collapse.name} has rank 0")
    review.need(
        "each group to be one dim on either side, or the same on both with at most one dynamic dim",
        first(
            f"group {number} goes from {show_dims(before)} to {show_dims(after)}"
            for number, (before, after) in enumerate(_sides(op, collapse, sizes))
            if (len(before) == 1) == (len(after) == 1) and (before != after or before.count(None) > 1)
        ),
    )
    _size_beside_zero(op, collapse, review)
    retyped = (
        f"it takes the new types from output_shape, which disagrees with {op.type} in dim {dim}"
        for merged, split in zip(collapse.groups, op.groups, strict=True)
        for dim in split
        if sizes[dim] != op.type.dims[dim] and len(merged) <= len(split)
    )
    review.goes_wrong("invalid", first(retyped))
