"""Casts, and the ops on them."""

import math

from rewrite_core.algebra.geometry import Range
from rewrite_core.algebra.notation import show
from rewrite_core.ir.inference import collapse_type
from rewrite_core.ir.primitives import Cast, Collapse, Derived, Expand, Insert, Slice, Value
from rewrite_core.ir.types import Static, Type, show_dims, show_static, static
from rewrite_core.ir.verify import verify_cast, verify_slice, verify_window
from rewrite_core.llvm.pattern import Problem, Review
from rewrite_core.llvm.v22.indices import constant, resolved
from rewrite_core.llvm.v22.operands import first, kept_by_subview, rejection, static_sizes, with_static_sizes
from rewrite_core.llvm.v22.slices import note_guessed_dims
from rewrite_core.rewrite.rules.casts import is_widening


def _need_widening(review: Review, cast: Cast) -> bool:
    return review.need(
        "a ranked cast that only forgets static information",
        not is_widening(cast) and f"{cast.name} goes from {cast.source.type} to {cast.type}",
    )


def _asserts_more(source: Type, middle: Type, result: Type) -> Problem:
    ends = [type_.dims for type_ in (source, result) if type_.ranked]
    if not middle.ranked:
        return None
    if not ends:
        return f"only it has rank {middle.rank}"
    return first(
        f"only it gives dim {dim} size {size}"
        for dim, size in enumerate(middle.dims)
        if size is not None and all(dims[dim] is None for dims in ends)
    )


def tensor_casts(op: Cast, inner: Cast, review: Review) -> None:
    review.need("outer types that agree", rejection(verify_cast, inner.source.type, op.type))
    review.need("a middle type that asserts nothing more", _asserts_more(inner.source.type, inner.type, op.type))


def of_ranked_cast(_: Derived, cast: Cast, review: Review) -> None:
    review.need("a ranked source", not cast.source.type.ranked and f"{cast.source.name} is {cast.source.type}")


def memref_casts(op: Cast, inner: Cast, review: Review) -> None:
    of_ranked_cast(op, inner, review)
    if problem := rejection(verify_cast, inner.source.type, op.type):
        review.goes_wrong("invalid", f"it joins the outer types unchecked, and {problem}")


def cast_of_slice(op: Cast, inner: Slice, review: Review) -> None:
    before, after = inner.type.dims, op.type.dims
    narrows = op.type.ranked and before != after and all(a in (None, b) for a, b in zip(before, after, strict=True))
    if review.need("a cast that only adds static sizes", not narrows and f"it goes from {inner.type} to {op.type}"):
        window = with_static_sizes(inner.window, inner.kept, after)
        if problem := rejection(verify_window, inner.source.type, window):
            review.goes_wrong("invalid", f"it makes the sizes static unchecked, and then {problem}")


def slice_of_cast(op: Slice, cast: Cast, review: Review) -> None:
    if _need_widening(review, cast):
        review.need("a slice in bounds of the earlier type", rejection(verify_window, cast.source.type, op.window))


def subview_of_cast(op: Slice, cast: Cast, review: Review) -> None:
    if not _need_widening(review, cast):
        return
    unclear = kept_by_subview(op) is None
    review.need("strides that tell which dims are dropped", unclear and f"those of {op.type} do not")
    note_guessed_dims(review, op)
    zero = (
        f"it can infer no type for stride 0, in dim {dim}" for dim, part in enumerate(op.window) if part.stride == 0
    )
    review.goes_wrong("crash", first(zero))
    if problem := rejection(verify_window, cast.source.type, op.window):
        review.goes_wrong("invalid", f"it drops the cast unchecked, and then {problem}")


def _uncast(value: Value) -> Type:
    return value.source.type if isinstance(value, Cast) and is_widening(value) else value.type


def insert_of_cast(op: Insert, cast: Cast, review: Review) -> None:
    if not _need_widening(review, cast):
        return
    source, window = _uncast(op.source), list(op.window)
    kept: list[int] = []
    for dim, part in enumerate(window):
        pair = {static(part.size), *source.dims[len(kept) : len(kept) + 1]}
        if len(kept) < source.rank and (len(pair) == 1 or (None in pair and part.size != 1)):
            kept.append(dim)
        elif part.size != 1:
            kept.clear()
            break
    if not review.need(
        "to find the source's dims among the sizes, where a ? matches the first size that it meets",
        len(kept) != source.rank and f"{source} does not match {show_dims(static_sizes(op))} that way",
    ):
        return
    for dim, size in zip(kept, source.dims, strict=True):
        if size is None:
            break
        window[dim] = Range(window[dim].offset, size, window[dim].stride)
    review.need(
        "a valid insert once the static sizes before the source's first ? are filled in",
        rejection(verify_slice, _uncast(op.dest), tuple(window), source),
    )


def of_widening_cast(_: Derived, cast: Cast, review: Review) -> None:
    _need_widening(review, cast)


def memref_collapse_of_cast(op: Collapse, cast: Cast, review: Review) -> None:
    if _need_widening(review, cast) and (problem := rejection(collapse_type, cast.source.type, op.groups)):
        review.goes_wrong("crash", f"before the cast, {problem}")


def tensor_expand_of_cast(op: Expand, cast: Cast, review: Review) -> None:
    """LLVM pairs the `?` dims with the SSA sizes in order, although a static dim may have an SSA size too."""
    if not _need_widening(review, cast):
        return
    operands = [size for size in op.output_shape if not isinstance(size, int)]
    known = {
        dim for group, size in zip(op.groups, cast.source.type.dims, strict=True) if size is not None for dim in group
    }
    dynamic = [dim for dim, size in enumerate(op.type.dims) if size is None]
    taken = dict(zip(dynamic, operands, strict=False))
    progress = len(operands) != len(dynamic) or any(d in known and constant(s) is not None for d, s in taken.items())
    review.need(
        "a constant size for a ? in a group whose dim is static before the cast",
        not progress and f"the sizes are {', '.join(map(show, op.output_shape))}, and the source is {cast.source.type}",
    )
    if len(operands) < len(dynamic):
        review.goes_wrong("crash", "a ? has a literal size, so it reads past the end of the SSA sizes")
    misread = (
        f"it reads {show(size)} as the size of dim {dim}, which is {show(op.output_shape[dim])}"
        for dim, size in taken.items()
        if resolved(size) != resolved(op.output_shape[dim])
    )
    review.goes_wrong("wrong", first(misread))


def memref_expand_of_cast(op: Expand, cast: Cast, review: Review) -> None:
    if not _need_widening(review, cast):
        return
    parts: list[tuple[Static, list[Static]]] = [
        (size, [constant(op.output_shape[dim]) for dim in group])
        for size, group in zip(cast.source.type.dims, op.groups, strict=True)
    ]
    review.need(
        "each group to be dynamic exactly when its dim is before the cast",
        first(
            f"dim {number} is {show_static(size)} and becomes {show_dims(sizes)}"
            for number, (size, sizes) in enumerate(parts)
            if (size is None) != (None in sizes)
        ),
    )
    clashes = (
        f"it expands {size} into {show_dims(sizes)} unchecked"
        for size, sizes in parts
        if size is not None and size != math.prod(n or 0 for n in sizes)
    )
    review.goes_wrong("invalid", first(clashes))
