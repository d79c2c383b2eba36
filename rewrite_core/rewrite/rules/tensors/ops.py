"""Recognises tensor ops, and makes the slices and fills that their rules need."""

from collections.abc import Sequence

from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Shape, Window
from rewrite_core.algebra.index import Index
from rewrite_core.dialects.constructors import make_empty, make_fill
from rewrite_core.dialects.linalg import structure_of
from rewrite_core.ir.composite import Composite
from rewrite_core.ir.inference import make_slice
from rewrite_core.ir.primitives import Constant, Value
from rewrite_core.ir.types import static
from rewrite_core.rewrite.rules import build

PACKS = ("linalg.pack", "tensor.pack")
UNPACKS = ("linalg.unpack", "tensor.unpack")


def op_among(value: Value, *names: str) -> Composite | None:
    """The value, if it is a tensor that one of these ops gives."""
    if isinstance(value, Composite) and value.type.kind == "tensor" and value.op.name in names:
        return value
    return None


def destination(value: Value) -> Value | None:
    """The tensor that a linalg op or a pack writes its result to."""
    if not isinstance(value, Composite):
        return None
    if structure := structure_of(value.op):
        return structure.outputs[value.result]
    return value.op.value("dest") if value.op.name in (*PACKS, *UNPACKS) else None


def filled_with(scalar: Value, like: Value, shape: Shape) -> Value:
    return make_fill(scalar, make_empty(like, shape))


def part_of(source: Value, window: Window, facts: Facts) -> Value:
    """A slice that keeps every dim, or the source if that is all of it."""
    if build.takes_whole(window, source.shape, facts):
        return build.with_dims(source, _most_static(source.type.dims, [part.size for part in window]))
    return make_slice(source, window)


def _most_static(dims: Sequence[int | None], sizes: Sequence[Index]) -> list[int | None]:
    return [static(size) if known is None else known for known, size in zip(dims, sizes, strict=True)]


def repeated_scalar(value: Value) -> Value | None:
    """What every element of a fill, a splat or a splat constant is."""
    if isinstance(value, Constant) and value.is_splat and value.type.kind == "tensor":
        return Constant(value.type.scalar, value.elements)
    if splat := op_among(value, "tensor.splat"):
        return splat.op.value("input")
    if filled := op_among(value, "linalg.fill"):
        scalar = filled.op.values("inputs")[0]
        return scalar if scalar.type == value.type.scalar else None
    return None
