"""Slices of linalg ops and pads, and fills, pads and broadcasts under other moves."""

from rewrite_core.algebra.notation import show
from rewrite_core.dialects.linalg import structure_of
from rewrite_core.dialects.tensor.padding import padding_value
from rewrite_core.ir.composite import Composite
from rewrite_core.ir.operation import walk
from rewrite_core.ir.primitives import Constant, Slice, Value
from rewrite_core.llvm.pattern import Review
from rewrite_core.llvm.v22.indices import resolved
from rewrite_core.llvm.v22.operands import first, need_full_rank, need_one_use, need_unit_strides


def _literal(scalar: Value) -> object:
    """What tells constants apart, which LLVM merges when they are equal; any other value stands for itself."""
    if isinstance(scalar, Constant):
        return scalar.elements
    return scalar.formula if isinstance(scalar.formula, int) else scalar


def need_same_scalar(review: Review, ours: Value | None, theirs: Value | None) -> None:
    same = ours is not None and theirs is not None and _literal(ours) == _literal(theirs)
    review.need("the same padding value", not same and "the values differ")


def _need_constant_padding(review: Review, pad: Composite) -> None:
    review.need("one padding value", padding_value(pad.op) is None and f"the region of {pad.name} computes it")


def need_foldable_pad(review: Review, pad: Composite) -> None:
    review.need("a pad without nofold", pad.op.flag("nofold") and f"{pad.name} has it")
    _need_constant_padding(review, pad)


def of_sole_user(_: Value, producer: Value, review: Review) -> None:
    need_one_use(review, producer)


def slice_of_structured(op: Slice, computed: Composite, review: Review) -> None:
    structure = structure_of(computed.op)
    if not review.need("a structured op", structure is None and f"{computed.name} is none"):
        return
    assert structure
    need_one_use(review, computed)
    review.need("one output", len(structure.outputs) != 1 and f"it has {len(structure.outputs)}")
    need_unit_strides(review, op)
    need_full_rank(review, op)
    loops = structure.maps[-1].selected_dims
    review.need("an output whose indices are loops", None in loops and f"its map is {structure.maps[-1]}")
    if review.failures or not computed.op.regions:
        return
    body = walk(statement.op for statement in computed.op.body().statements)
    indexed = {inner.fields.get("dim") for inner in body if inner.name == "linalg.index"}
    shifted = (
        f"linalg.index {loop} counts from 0 in the smaller op, and not from {show(part.offset)}"
        for loop, part in zip(loops, op.window, strict=True)
        if loop in indexed and resolved(part.offset) != 0
    )
    review.goes_wrong("wrong", first(shifted))


def slice_of_pad(op: Slice, pad: Composite, review: Review) -> None:
    need_unit_strides(review, op)
    _need_constant_padding(review, pad)


def pad_of_pad(op: Composite, inner: Composite, review: Review) -> None:
    need_foldable_pad(review, inner)
    need_foldable_pad(review, op)
    need_same_scalar(review, padding_value(op.op), padding_value(inner.op))


def pad_of_fill(op: Composite, fill: Composite, review: Review) -> None:
    need_same_scalar(review, padding_value(op.op), fill.op.operands[0])


def pack_of_fill(op: Composite, fill: Composite, review: Review) -> None:
    if padding := op.op.optional("padding_value"):
        need_same_scalar(review, padding, fill.op.operands[0])
    need_one_use(review, op.op.value("dest"))
