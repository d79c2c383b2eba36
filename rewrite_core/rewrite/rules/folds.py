"""Rules that look at one op, or at a constant under it."""

from dataclasses import replace

from rewrite_core.algebra.geometry import Range
from rewrite_core.algebra.index import Index, inline, is_constant_or_value
from rewrite_core.algebra.notation import show, show_shape
from rewrite_core.ir.composite import Composite
from rewrite_core.ir.inference import make_slice
from rewrite_core.ir.primitives import (
    Broadcast,
    Cast,
    Collapse,
    Constant,
    Derived,
    Dim,
    Expand,
    Insert,
    Number,
    Poison,
    Reshape,
    ShapeCast,
    Slice,
    Transpose,
    Unknown,
    Value,
    Windowed,
)
from rewrite_core.ir.verify import POISON_POSITION
from rewrite_core.rewrite.lowering import obstacle
from rewrite_core.rewrite.rules import build
from rewrite_core.rewrite.rules.rule import Derivation, rule


@rule(Slice, Insert)
def fold_poison_position(op: Windowed, derivation: Derivation) -> Value | None:
    """A vector position of -1 gives poison, so it never enters any index arithmetic."""
    if op.source.type.kind in ("tensor", "memref") or POISON_POSITION not in (inline(p.offset) for p in op.window):
        return None
    derivation.passed("a position is -1, which stands for poison")
    return Poison(op.type)


@rule(Cast, Expand, Collapse, ShapeCast, Broadcast, Transpose, Insert)
def fold_no_op(op: Derived, derivation: Derivation) -> Value | None:
    """An op that changes nothing is its operand: a cast or reshape to the same type, or an insert of no elements."""
    if isinstance(op, Insert):
        if 0 not in op.sizes:
            return None
        derivation.passed(f"the window is {show_shape(op.sizes)}, so nothing is written")
        return op.dest
    reorders = isinstance(op, Transpose) and list(op.permutation) != sorted(op.permutation)
    if op.type != op.source.type or reorders:
        return None
    derivation.passed(f"the operand already has type {op.type}, and no element moves")
    return op.source


@rule(Slice, Insert)
def fold_constant_operands(op: Windowed, derivation: Derivation) -> Value | None:
    """Offsets, sizes and strides that are computed from constants become static."""
    constants = {i: n for i in op.indices if not isinstance(i, int) and isinstance(n := inline(i), int)}
    if not constants:
        return None
    derivation.passed("every operand that is folded is a constant")
    derivation.show(*(f"{show(index)} = {number}" for index, number in constants.items()))

    def folded(index: Index) -> Index:
        return index if isinstance(index, int) else constants.get(index, index)

    window = tuple(Range(*map(folded, part)) for part in op.window)
    if isinstance(op, Insert):
        return build.insert(op.source, op.dest, window, op.kept)
    return make_slice(op.source, window, op.kept)


@rule(Dim)
def fold_dim(op: Dim, derivation: Derivation) -> Value | None:
    """The size of an op's result is the constant or operand that gave it that size, or follows from its operands."""
    size = op.source.shape[op.dim]
    # Asking a computed tensor for its size would keep it alive, and count as a user of its elements.
    is_computed = isinstance(op.source, Composite) and op.source.type.kind == "tensor" and not obstacle([size])
    if isinstance(op.source, Unknown) or not (is_constant_or_value(size) or is_computed):
        return None
    derivation.matched(op.source)
    derivation.passed(f"dim {op.dim} of {op.source.name} is {show(size)}")
    return Number(op.type, size)


@rule(Reshape)
def reshape_constant(op: Reshape, derivation: Derivation) -> Value | None:
    """A reshape of a dense constant is the same elements under the new shape."""
    if not isinstance(constant := op.source, Constant):
        return None
    derivation.matched(constant)
    otherwise = f"a constant cannot have type {op.type}"
    derivation.require(None not in op.type.dims, "the result type is static", otherwise, "unwritable")
    return replace(constant, type=op.type, site=None)
