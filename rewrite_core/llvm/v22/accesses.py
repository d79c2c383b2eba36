"""Loads, stores and transfers through a view, and transfers beside a tensor slice."""

from collections.abc import Iterator
from dataclasses import replace

from rewrite_core.algebra.index import minimum
from rewrite_core.algebra.notation import show, show_shape
from rewrite_core.dialects.accesses import Transfer, access_of, are_last
from rewrite_core.dialects.vector.loads import has_unit_stride
from rewrite_core.ir.composite import Composite
from rewrite_core.ir.primitives import Collapse, Expand, Insert, Read, Slice, Value
from rewrite_core.ir.types import show_dims
from rewrite_core.llvm.pattern import Review
from rewrite_core.llvm.v22.indices import constant, resolved
from rewrite_core.llvm.v22.operands import first, need_unit_strides
from rewrite_core.llvm.v22.slices import note_guessed_dims


def _transfer(op: Composite) -> Transfer:
    transfer = access_of(op.op)
    assert transfer
    return transfer


def _unchecked_dims(transfer: Transfer) -> Iterator[int]:
    """The dims of the base that lanes may run off. LLVM first marks those in bounds that constants keep inside."""
    for dim, size, marked in zip(transfer.dims, transfer.sizes, transfer.in_bounds, strict=True):
        if dim is None or marked:
            continue
        start, extent = constant(transfer.start[dim]), transfer.base.type.dims[dim]
        if start is None or extent is None or not isinstance(size, int) or start + size > extent:
            yield dim


def _need_in_bounds(review: Review, transfer: Transfer) -> None:
    review.need("a transfer that is in bounds", first(f"dim {dim} may not be" for dim in _unchecked_dims(transfer)))


def _need_no_mask(review: Review, transfer: Transfer) -> None:
    review.need("no mask", transfer.mask is not None and f"it has {transfer.mask.name}")


def _note_lanes(review: Review, transfer: Transfer, source: Value) -> None:
    """LLVM moves the first element's indices to the source, and lets the lanes walk the source's last dims."""
    view, count = transfer.base, len(transfer.sizes)
    if count > source.type.rank:
        review.goes_wrong("invalid", f"it accesses {source.type} as a vector of {count} dims")
    elif count and view.addressing and source.addressing:
        steps = zip(transfer.sizes, view.addressing.strides[-count:], source.addressing.strides[-count:], strict=True)
        moved = (
            f"the lanes of dim {lane} are {show(right)} apart, but {show(wrong)} in its result"
            for lane, (size, right, wrong) in enumerate(steps)
            if size != 1 and resolved(right) != resolved(wrong)
        )
        review.goes_wrong("wrong", first(moved))


def through_view(op: Composite, view: Slice | Expand | Collapse, review: Review) -> None:
    transfer = _transfer(op)
    if isinstance(view, Slice):
        note_guessed_dims(review, view, then_casts=False)
    needs_unit_stride = op.op.name in ("vector.load", "vector.store") and any(size != 1 for size in transfer.sizes)
    if needs_unit_stride and not has_unit_stride(view.source.type):
        review.goes_wrong("invalid", f"the last dim of {view.source.type} does not have stride 1")
    if transfer.mask is None:  # LLVM takes a masked access to be contiguous, whatever the strides
        _note_lanes(review, transfer, view.source)


def transfer_through_subview(op: Composite, view: Slice, review: Review) -> None:
    _need_in_bounds(review, _transfer(op))
    need_unit_strides(review, view)
    note_guessed_dims(review, view, then_casts=False)


def read_through_expand(op: Composite, view: Expand, review: Review) -> None:
    transfer, source = _transfer(op), view.source
    count, rank = len(transfer.dims), view.type.rank
    walks_last_dims = are_last(transfer.dims, rank)
    review.need("lanes that walk the last dims, in order", not walks_last_dims and f"they walk {list(transfer.dims)}")
    review.need("no more lane dims than the source has", count > source.type.rank and f"it has {source.type.rank}")
    if review.failures:
        return
    first_element = view.read(transfer.start)
    assert isinstance(first_element, Read)
    sizes = list(transfer.sizes)
    for dim in _unchecked_dims(transfer):
        lane = dim - rank  # from the end, where the lanes, the view and the source line up
        ends = view.shape[lane] - transfer.start[lane], source.shape[lane] - first_element.at[lane]
        right, wrong = (resolved(minimum(transfer.sizes[lane], end)) for end in ends)
        sizes[lane] = right
        if right != wrong:
            review.goes_wrong("wrong", f"the padding starts at lane {show(right)}, but at {show(wrong)} in its result")
    _note_lanes(review, replace(transfer, sizes=tuple(sizes)), source)


def read_of_slice(op: Composite, taken: Slice, review: Review) -> None:
    transfer = _transfer(op)
    _need_in_bounds(review, transfer)
    _need_no_mask(review, transfer)
    need_unit_strides(review, taken)


def insert_of_write(op: Insert, write: Composite, review: Review) -> None:
    transfer, dims = _transfer(write), write.type.dims
    _need_in_bounds(review, transfer)
    _need_no_mask(review, transfer)
    need_unit_strides(review, op)
    review.need(
        "a vector of the inserted tensor's shape",
        transfer.sizes != dims and f"they are {show_shape(transfer.sizes)} and {show_dims(dims)}",
    )


def copy_onto_itself(op: Composite, _: Composite, review: Review) -> None:
    source, target = op.op.operands[:2]
    review.need("one value as both operands", source is not target and f"they are {source.name} and {target.name}")
