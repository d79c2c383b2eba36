"""`vector.shape_cast`, `vector.transpose` and `vector.broadcast` of each other."""

from itertools import pairwise

from rewrite_core.algebra.notation import show
from rewrite_core.ir.primitives import Broadcast, Derived, ShapeCast, Transpose
from rewrite_core.ir.types import show_dims
from rewrite_core.ir.verify import verify_broadcast, verify_shape_cast
from rewrite_core.llvm.pattern import Review
from rewrite_core.llvm.v22.operands import first, need_unchanged_type, rejection
from rewrite_core.rewrite.rules.reshapes import moved_dims
from rewrite_core.rewrite.rules.vectors import dims_out_of_step


def order_preserving(op: Derived, inner: Derived, review: Review) -> None:
    transpose = op if isinstance(op, Transpose) else inner
    assert isinstance(transpose, Transpose)
    order = moved_dims(transpose)
    review.need("a transpose that moves only unit dims", order != sorted(order) and f"it orders the others {order}")


def idle_transpose(op: Transpose, _: Transpose, review: Review) -> None:
    need_unchanged_type(review, op)
    order_preserving(op, op, review)


def shape_cast_of_broadcast(op: ShapeCast, broadcast: Broadcast, review: Review) -> None:
    source = broadcast.source
    condition = "a source that has as many elements as the result, or broadcasts to it"
    if source.type.kind == "vector" and source.type.element_count == op.type.element_count:
        review.need(condition, None)
        if problem := rejection(verify_shape_cast, source.type, op.type):
            review.goes_wrong("invalid", f"it counts elements without vscale, and {problem}")
    elif review.need(condition, rejection(verify_broadcast, source.type, op.type)):
        moved = (
            f"dim {dim} of {source.name} advances every {show(right)} elements, but every {show(wrong)} in its result"
            for dim, right, wrong in dims_out_of_step(source, broadcast, op)
        )
        review.goes_wrong("wrong", first(moved))


def broadcast_of_shape_cast(op: Broadcast, cast: ShapeCast, review: Review) -> None:
    before, after = cast.source.type.dims, cast.type.dims
    moves = any(a != b for a, b in zip(reversed(before), reversed(after), strict=False))
    review.need(
        "a shape_cast that changes only leading unit dims",
        moves and f"it goes from {show_dims(before)} to {show_dims(after)}",
    )
    review.need("a source that broadcasts to the result", rejection(verify_broadcast, cast.source.type, op.type))


def transpose_of_broadcast(op: Transpose, broadcast: Broadcast, review: Review) -> None:
    dims = broadcast.source.type.dims
    added = op.type.rank - len(dims)
    cuts = [added + dim for dim, size in enumerate(dims) if size != 1 or (dim and dims[dim - 1] != 1)]
    crossing = (
        f"dim {op.permutation[dim]} moves to {dim}"
        for low, high in pairwise([0, *cuts])
        for dim in range(low, high)
        if not low <= op.permutation[dim] < high
    )
    review.need("a transpose that stays within each run of broadcast dims", first(crossing))
    if problem := rejection(verify_broadcast, broadcast.source.type, op.type):
        review.goes_wrong("invalid", f"it takes a scalable [1] for a unit dim, and then {problem}")
