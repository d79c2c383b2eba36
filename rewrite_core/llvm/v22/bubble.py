"""A slice of an expand or a collapse."""

from collections.abc import Sequence

from rewrite_core.algebra.geometry import Range
from rewrite_core.algebra.notation import show
from rewrite_core.ir.primitives import Collapse, Expand, Slice
from rewrite_core.ir.types import Static, show_dims
from rewrite_core.llvm.pattern import Problem, Review
from rewrite_core.llvm.v22.indices import bounds_show_equal, constant
from rewrite_core.llvm.v22.operands import first, need_full_rank, need_unit_strides


def slice_of_expand(op: Slice, expand: Expand, review: Review) -> None:
    need_unit_strides(review, op)
    need_full_rank(review, op)
    review.need(
        "whole dims after the first dim of a group whose size is not 1",
        first(_partial_inner_dim(op, expand, group) for group in expand.groups if len(group) > 1),
    )
    for number, group in enumerate(expand.groups if None in op.type.dims and review.fires else ()):
        sizes = [constant(op.window[dim].size) for dim in group]
        if (None not in sizes or 0 in sizes) and any(op.type.dims[dim] is None for dim in group):
            review.goes_wrong("invalid", f"it folds the size of group {number}, but still expands that dim into a ?")


def _partial_inner_dim(op: Slice, expand: Expand, group: Sequence[int]) -> Problem:
    outer = next((dim for dim in group if constant(op.window[dim].size) != 1), group[-1])
    for dim in range(outer + 1, group[-1] + 1):
        (offset, size, _), extent = op.window[dim], expand.shape[dim]
        if constant(offset) != 0 or not bounds_show_equal(size, extent):
            return (
                f"dim {outer} has size {show(op.window[outer].size)}, "
                f"and dim {dim} takes {show(size)} of {show(extent)} from {show(offset)}"
            )
    return None


def slice_of_collapse(op: Slice, collapse: Collapse, review: Review) -> None:
    need_unit_strides(review, op)
    need_full_rank(review, op)
    dims = collapse.source.type.dims
    for number, (group, part) in enumerate(zip(collapse.groups, op.window, strict=True)):
        if isinstance(part.offset, int) and isinstance(part.size, int):
            problem = _static_box(part.offset, part.size, group, dims, review)
            review.need(
                f"group {number} to be whole inner dims, and a part of the next that stops short of its end", problem
            )
        else:
            problem = _dynamic_box(part, [dims[dim] for dim in group])
            review.need(f"exactly one dim other than 1 in group {number}, whose slice is not static", problem)
    if review.failures and review.harm != "crash":  # a later group declined before anything was built
        review.harm = review.defect = None


def _dynamic_box(part: Range, extents: list[Static]) -> Problem:
    spread = len(extents) - extents.count(1) != 1
    return spread and f"it takes {show(part.size)} from {show(part.offset)} of {show_dims(extents)}"


def _divides_by_zero(dim: int, review: Review) -> None:
    review.goes_wrong("crash", f"it divides by the size of dim {dim}, which is 0")


def _static_box(offset: int, size: int, group: Sequence[int], dims: Sequence[Static], review: Review) -> Problem:
    """LLVM divides from the inside out, and takes a `?` for a huge negative extent."""
    remaining = list(group)
    while remaining:
        extent = dims[dim := remaining.pop()]
        if extent is None:
            if size or offset:
                return f"dim {dim} is dynamic"
            review.goes_wrong("invalid", f"it writes the marker for ? as the static size of dim {dim}")
        elif extent == 0:
            _divides_by_zero(dim, review)
            return None
        elif size < extent:
            if (start := offset % extent) + size >= extent:
                reaches = "ends exactly at" if start + size == extent else "runs past"
                return f"{size} from {start} {reaches} the end of dim {dim}, of size {extent}"
            _spread_offset(offset // extent, remaining, dims, review)
            return None
        elif size % extent or offset % extent:
            what = f"size {size}" if size % extent else f"offset {offset}"
            return f"dim {dim}, of size {extent}, does not divide {what}"
        else:
            size, offset = size // extent, offset // extent
    return None


def _spread_offset(offset: int, outer_dims: list[int], dims: Sequence[Static], review: Review) -> None:
    for dim in reversed(outer_dims):
        extent = dims[dim]
        if extent == 0:
            _divides_by_zero(dim, review)
        elif extent is None and offset and any(dims[outer] != 1 for outer in outer_dims if outer < dim):
            review.goes_wrong(
                "wrong",
                f"it puts offset {offset} in dynamic dim {dim}, which is out of bounds up to size {offset}",
            )
        offset = offset // extent if extent else 0
