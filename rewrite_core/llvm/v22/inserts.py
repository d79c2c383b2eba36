"""`tensor.insert_slice`, with the ops around it."""

from rewrite_core.algebra.notation import show, show_shape
from rewrite_core.ir.primitives import Collapse, Expand, Insert, Slice
from rewrite_core.ir.types import show_dims
from rewrite_core.ir.verify import verify_slice
from rewrite_core.llvm.pattern import Review
from rewrite_core.llvm.v22.indices import bounds_show_equal, constant, identical
from rewrite_core.llvm.v22.operands import (
    dropped_from_tensor,
    first,
    need_one_use,
    need_only_unit_dims_between,
    need_same_type,
    need_same_window,
    need_unit_strides,
    rejection,
    static_sizes,
)
from rewrite_core.llvm.v22.slices import need_whole_window


def whole_insert(op: Insert, _: Insert, review: Review) -> None:
    need_same_type(review, "a source of the result's type", op.source.type, op.type)
    need_whole_window(review, op, op.type.dims)


def empty_insert(op: Insert, _: Insert, review: Review) -> None:
    empty = any(constant(size) == 0 for size in op.sizes)
    review.need("a size of 0", not empty and f"the sizes are {show_shape(op.sizes)}")


def slice_of_insert(op: Slice, insert: Insert, review: Review) -> None:
    need_same_window(review, op, insert)
    need_same_type(review, "the inserted value and the slice to have one type", insert.source.type, op.type)


def insert_into_insert(op: Insert, earlier: Insert, review: Review) -> None:
    need_same_window(review, op, earlier)
    need_same_type(review, "both inserted values to have one type", earlier.source.type, op.source.type)


def write_back(op: Insert, taken: Slice, review: Review) -> None:
    elsewhere = taken.source is not op.dest
    if review.need("a slice of the destination", elsewhere and f"{taken.name} is a slice of {taken.source.name}"):
        need_same_window(review, op, taken)


def insert_of_collapse(op: Insert, collapse: Collapse, review: Review) -> None:
    dims, sizes = collapse.source.type.dims, static_sizes(op)
    review.need(
        "a collapse from the window's full list of sizes",
        dims != sizes and f"that is {show_dims(sizes)}, and the collapse takes {show_dims(dims)}",
    )


def insert_of_expand(_: Insert, expand: Expand, review: Review) -> None:
    need_only_unit_dims_between(review, expand.type, expand.source.type)


def static_insert_of_insert(op: Insert, inner: Insert, review: Review) -> None:
    need_unit_strides(review, inner, op)
    need_only_unit_dims_between(review, inner.type, inner.source.type)
    review.need("a static first insert", None in inner.type.dims and f"it gives {inner.type}")


def insert_of_insert(op: Insert, inner: Insert, review: Review) -> None:
    need_unit_strides(review, inner, op)
    sizes = [op.window[dim].size for dim in op.kept]
    review.need(
        "identical sizes",
        not all(map(identical, sizes, inner.sizes)) and f"they are {show_shape(inner.sizes)} and {show_shape(sizes)}",
    )


def _need_cast_like(review: Review, insert: Insert) -> None:
    """LLVM compares sizes only, so it takes a reversal for a cast."""
    dropped, sizes = dropped_from_tensor(insert), iter(insert.source.shape)
    wanted = [1 if dim in dropped else next(sizes) for dim in range(len(insert.window))]
    review.need(
        "an insert that only adds unit dims",
        not all(map(bounds_show_equal, wanted, insert.shape))
        and f"{insert.name} puts {show_shape(insert.source.shape)} into {show_shape(insert.shape)}",
    )
    reversing = (
        f"it takes {insert.name} for a cast, but dim {dim} is written with stride {show(part.stride)}"
        for dim, part in enumerate(insert.window)
        if constant(part.size) not in (0, 1) and (constant(part.stride) or 0) <= 0
    )
    review.goes_wrong("wrong", first(reversing))


def slice_of_rank_expansion(op: Slice, insert: Insert, review: Review) -> None:
    dropped, added = dropped_from_tensor(op), dropped_from_tensor(insert)
    review.need(
        "a slice that drops just the dims that the insert adds, and at least one",
        (not dropped or dropped != added) and f"it drops {dropped}, and the insert adds {added}",
    )
    need_one_use(review, insert)
    _need_cast_like(review, insert)


def rank_expansion_of_slice(op: Insert, taken: Slice, review: Review) -> None:
    need_one_use(review, taken)
    dropped, added = dropped_from_tensor(taken), dropped_from_tensor(op)
    matched = 0
    for dim in range(len(taken.window)):
        if matched == len(op.window) or (matched in added and dim not in dropped):
            break
        matched += (dim in dropped) == (matched in added)
    review.need(
        "an insert that adds only dims that the slice dropped",
        matched < len(op.window) and f"it makes {show_shape(op.sizes)} of a slice of {show_shape(taken.sizes)}",
    )
    _need_cast_like(review, op)
    if review.fires and (problem := rejection(verify_slice, taken.source.type, taken.window, op.type)):
        review.goes_wrong("invalid", f"it gives the slice the insert's type, but {problem}")
