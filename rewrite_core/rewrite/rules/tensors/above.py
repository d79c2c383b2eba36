"""What all rules share that move a slice above an op which makes a new tensor."""

from collections.abc import Callable

from rewrite_core.algebra.geometry import Range, Window, consecutive_groups
from rewrite_core.algebra.notation import show_shape
from rewrite_core.dialects.constructors import make_empty
from rewrite_core.ir.composite import Composite
from rewrite_core.ir.graph import new_ops
from rewrite_core.ir.inference import make_collapse, make_slice
from rewrite_core.ir.primitives import Slice, Value
from rewrite_core.rewrite.rules import build
from rewrite_core.rewrite.rules.rule import Derivation

PartMaker = Callable[[Composite, Window, Derivation], Value]


def slice_above(op: Slice, producer: Composite, make_part: PartMaker, derivation: Derivation) -> Value:
    """`make_part` makes just the window of the producer. The dims that the slice drops go afterwards."""
    derivation.matched(producer)
    if 0 in op.sizes:
        derivation.passed(f"the slice is {show_shape(op.sizes)}, so it needs nothing of {producer.name}")
        return make_empty(op, op.shape)
    sizes = map(derivation.facts.simplify, op.sizes)
    window = tuple(
        Range(offset, size, 1 if size == 1 else stride)
        for (offset, _, stride), size in zip(op.window, sizes, strict=True)
    )
    part = make_part(producer, window, derivation)
    if any(isinstance(new, Composite) for new in new_ops(part)):
        derivation.recomputed = [producer]
    return _without_dropped_dims(part, op)


def _without_dropped_dims(part: Value, op: Slice) -> Value:
    if len(op.kept) == len(op.window):
        return part
    if isinstance(part, Slice) and part.site is None:
        return make_slice(part.source, part.window, op.kept)
    # Each dropped dim joins the next one that stays, or else the last.
    ends = [*(dim + 1 for dim in op.kept[:-1]), len(op.window)]
    counts = [end - start for start, end in zip([0, *ends], ends, strict=False)]
    groups = consecutive_groups(counts) if op.kept else ()
    dims = [size if dim in op.kept else 1 for dim, size in enumerate(part.type.dims)]
    return make_collapse(build.with_dims(part, dims), groups)
