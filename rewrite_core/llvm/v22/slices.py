"""Tensor slices and subviews: alone, of each other, under a reshape, and under a `dim`."""

from rewrite_core.algebra.geometry import Range, Window
from rewrite_core.algebra.index import Index
from rewrite_core.algebra.notation import show, show_shape
from rewrite_core.dialects.common import may_be_equal
from rewrite_core.ir.primitives import Collapse, Dim, Expand, Slice, Value, Windowed
from rewrite_core.ir.types import Static, show_dims, show_static, static
from rewrite_core.ir.verify import verify_slice, verify_window
from rewrite_core.llvm.pattern import Review
from rewrite_core.llvm.v22.indices import constant, identical, resolved
from rewrite_core.llvm.v22.operands import (
    first,
    kept_by_subview,
    misplaced_dims,
    need_full_rank,
    need_one_use,
    need_only_unit_dims_between,
    need_unchanged_type,
    need_unit_strides,
    need_zero_offsets,
    rejection,
    static_sizes,
    with_static_sizes,
)
from rewrite_core.rewrite.rules.casts import forgets


def need_whole_window(review: Review, op: Windowed, dims: tuple[Static, ...]) -> None:
    need_zero_offsets(review, op)
    need_unit_strides(review, op)
    review.need(
        "constant sizes that equal the static shape",
        first(
            f"dim {dim} takes {show(size)} of {show_static(extent)}"
            for dim, (size, extent) in enumerate(zip(op.sizes, dims, strict=True))
            if extent is None or constant(size) != extent
        ),
    )


def whole_slice(op: Slice, _: Slice, review: Review) -> None:
    need_full_rank(review, op)
    if review.fires and op.type.kind == "tensor":
        need_unchanged_type(review, op)
    need_whole_window(review, op, op.source.type.dims)


def static_subview(op: Slice, _: Slice, review: Review) -> None:
    need_unchanged_type(review, op)
    dynamic = not op.type.strided or None in op.type.numbers
    review.need("a static shape and layout", dynamic and f"it is {op.type}")


def whole_subview_of_subview(op: Slice, inner: Slice, review: Review) -> None:
    need_unchanged_type(review, op)
    need_zero_offsets(review, op)
    need_unit_strides(review, op)
    same = len(op.window) == len(inner.window) and all(map(identical, op.sizes, inner.sizes))
    review.need("identical sizes", not same and f"they are {show_shape(inner.sizes)} and {show_shape(op.sizes)}")


def _folded(index: Index, lowest: int | None) -> Index:
    number = constant(index)
    return index if number is None or (lowest is not None and number < lowest) else number


def _need_constant_operands(review: Review, op: Windowed, whole: Value) -> Window:
    window = tuple(Range(*map(_folded, part, (0, 0, None))) for part in op.window)
    unchanged = window == op.window
    if review.need("a constant operand, not negative unless it is a stride", unchanged and f"{op.name} has none"):
        review.need("a window that is in bounds once it is static", rejection(verify_window, whole.type, window))
    return window


def _without_first_units(op: Windowed, window: Window) -> list[int]:
    """The dims that stay when the constant folders guess again: they drop the first unit dims."""
    dropped = [dim for dim, part in enumerate(window) if part.size == 1][: len(window) - len(op.kept)]
    return [dim for dim in range(len(window)) if dim not in dropped]


def slice_constants(op: Slice, _: Slice, review: Review) -> None:
    window = _need_constant_operands(review, op, op.source)
    kept = _without_first_units(op, window)
    if review.failures or not (defect := misplaced_dims(op, kept)):
        return
    # A cast hides the wrong shape. If that only adds static sizes, another pattern moves them into the slice.
    guessed = [static(window[dim].size) for dim in kept]
    if forgets(guessed, op.type.dims):
        invalid = not may_be_equal(guessed, op.type.dims)
    else:
        invalid = bool(rejection(verify_window, op.source.type, with_static_sizes(window, kept, op.type.dims)))
    review.goes_wrong("invalid" if invalid else "wrong", defect)


def insert_constants(op: Windowed, _: Windowed, review: Review) -> None:
    window = _need_constant_operands(review, op, op)
    kept = _without_first_units(op, window)
    guessed, dims = [static(window[dim].size) for dim in kept], op.source.type.dims
    # It casts the source to the wrong shape, but another pattern drops that cast if it adds no static size.
    if forgets(guessed, dims) or rejection(verify_slice, op.type, window, op.source.type):
        review.goes_wrong("wrong" if may_be_equal(guessed, dims) else "invalid", misplaced_dims(op, kept))


def note_guessed_dims(review: Review, op: Slice, then_casts: bool = True) -> None:
    """For the patterns that work out again which dims a subview drops, and may cast the result back to its type."""
    if review.failures or len(op.kept) == len(op.window):
        return
    kept = kept_by_subview(op)
    if kept is None:
        review.goes_wrong("crash", f"the strides do not tell it which unit dims of {show_shape(op.sizes)} go")
    elif tuple(kept) != op.kept:
        clash = not may_be_equal([constant(op.window[dim].size) for dim in kept], op.type.dims)
        review.goes_wrong("invalid" if then_casts and clash else "wrong", misplaced_dims(op, kept))
        review.departs = True


def subview_constants(op: Slice, _: Slice, review: Review) -> None:
    window = _need_constant_operands(review, op, op.source)
    if zero := [dim for dim, part in enumerate(window) if part.stride == 0]:
        # It folds the offsets, the sizes and the strides in turn, and stops once a static stride is 0.
        others = any(new[:2] != old[:2] for new, old in zip(window, op.window, strict=True))
        blocked = not others or any(part.stride == 0 for part in op.window)
        review.need("strides other than 0", blocked and f"dim {zero[0]} has 0")
        review.departs = True
    note_guessed_dims(review, op)


def _note_stale_layout(review: Review, op: Slice, inner: Slice) -> None:
    """The offsets are folded and the strides are the first subview's, but the result keeps its type."""
    window = [part._replace(offset=resolved(part.offset)) for part in inner.window]
    for dim, part in zip(inner.kept, op.window, strict=True):
        window[dim] = window[dim]._replace(offset=window[dim].offset + resolved(part.offset), size=part.size)
    if problem := rejection(verify_slice, inner.source.type, tuple(window), op.type):
        review.goes_wrong("invalid", f"it folds constants and keeps the result type, but {problem}")


def strided_subviews(op: Slice, inner: Slice, review: Review) -> None:
    need_full_rank(review, inner, "a first subview")
    dynamic = (
        f"dim {dim} of {view.name} has {show(part.stride)}"
        for view in (inner, op)
        for dim, part in enumerate(view.window)
        if not isinstance(part.stride, int)
    )
    review.need("static strides", first(dynamic))


def unit_stride_subviews(op: Slice, inner: Slice, review: Review) -> None:
    need_unit_strides(review, inner, op)
    note_guessed_dims(review, inner, then_casts=False)
    operands = (index for index in (*inner.indices, *op.indices) if not isinstance(index, int))
    if review.fires and any(constant(index) is not None for index in operands):
        _note_stale_layout(review, op, inner)


def expand_of_slice(op: Expand, inner: Slice, review: Review) -> None:
    differ = op.type.dims != static_sizes(inner)
    review.need(
        "an expand back to the slice's full list of sizes",
        differ and f"that is {show_dims(static_sizes(inner))}, and the expand gives {show_dims(op.type.dims)}",
    )


def collapse_of_slice(op: Collapse, inner: Slice, review: Review) -> None:
    need_one_use(review, inner)
    need_only_unit_dims_between(review, inner.type, op.type)


def static_dim(op: Dim, _: Dim, review: Review) -> None:
    type_ = op.source.type
    review.need("a static dim", (not type_.ranked or type_.dims[op.dim] is None) and f"dim {op.dim} of {type_} is not")


def dim_of_slice(_: Dim, inner: Slice, review: Review) -> None:
    need_full_rank(review, inner)


def dim_of_subview(op: Dim, inner: Slice, review: Review) -> None:
    kept = kept_by_subview(inner)
    if inner.type.dims[op.dim] is None and (kept is None or kept[op.dim] != inner.kept[op.dim]):
        review.goes_wrong(
            "erratic", f"it drops the wrong unit dim of {show_shape(inner.sizes)}, so it reads another operand or none"
        )
