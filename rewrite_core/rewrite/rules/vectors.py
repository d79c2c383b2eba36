"""Transposes and broadcasts."""

from collections.abc import Iterator

from rewrite_core.algebra.geometry import Range, Shape, weights, whole
from rewrite_core.algebra.index import Index
from rewrite_core.algebra.notation import show, show_list, show_shape
from rewrite_core.ir.inference import make_slice, make_transpose
from rewrite_core.ir.primitives import Broadcast, Derived, ShapeCast, Slice, Transpose, Value
from rewrite_core.rewrite.rules.rule import Derivation, rule
from rewrite_core.rewrite.windows import before_transpose


@rule(Slice)
def bubble_slice_above_transpose(op: Slice, derivation: Derivation) -> Value | None:
    """A slice of a transpose reads the source with its position permuted, when the indexed dims lead there too."""
    if not isinstance(transpose := op.source, Transpose) or op.type.kind == "memref":
        return None
    derivation.matched(transpose)
    source, (window, remaining) = transpose.source, before_transpose(op, transpose)
    indexed = [dim for dim in range(len(window)) if dim not in remaining]
    # A unit dim can be indexed too, and put back afterwards.
    length = indexed[-1] + 1 if indexed else 0
    in_the_way = [dim for dim in remaining if dim < length and source.shape[dim] != 1]
    otherwise = f"the position indexes dims {indexed} of {source.name}, but leaves dims {in_the_way} in front of them"
    derivation.require(not in_the_way, f"the position indexes leading dims of {source.name}", otherwise, "unwritable")
    derivation.show(f"position in {source.name} = {show_list(part.offset for part in window[: length or None])}")
    result: Value = make_slice(source, window, range(length, len(window)))
    permutation = [dim - length for dim in remaining if dim >= length]
    return result if permutation == sorted(permutation) else make_transpose(result, permutation)


@rule(Slice)
def bubble_slice_above_broadcast(op: Slice, derivation: Derivation) -> Value | None:
    """A slice of a broadcast slices the source, with index 0 in stretched dims, and broadcasts what is left to do."""
    if not isinstance(broadcast := op.source, Broadcast):
        return None
    derivation.matched(broadcast)
    source = broadcast.source
    added = len(op.window) - len(source.shape)
    derivation.passed(f"the broadcast adds {added} dims in front of {show_shape(source.shape)}, and they need no index")
    window = tuple(Range(0, 1) if n == 1 else part for n, part in zip(source.shape, op.window[added:], strict=True))
    kept = [dim - added for dim in op.kept if dim >= added]
    if len(kept) < len(window) or window != whole(source.shape):
        derivation.show(f"offsets in {source.name} = {show_list(part.offset for part in window)}")
        source = make_slice(source, window, kept)
    return source if source.type == op.type or op.type.kind == "scalar" else Broadcast(op.type, source)


def can_broadcast(before: Shape, after: Shape) -> bool:
    pairs = zip(reversed(before), reversed(after), strict=False)
    return len(before) <= len(after) and all(size in (1, stretched) for size, stretched in pairs)


def dims_out_of_step(source: Value, broadcast: Value, cast: Value) -> Iterator[tuple[int, Index, Index]]:
    """The dims of `source` that a broadcast straight to the shape of `cast` would put elsewhere.

    With each, after how many elements it advances in `broadcast`, and after how many it would.
    """
    steps = (weights(value.shape)[len(value.shape) - len(source.shape) :] for value in (broadcast, cast))
    for dim, (size, right, wrong) in enumerate(zip(source.shape, *steps, strict=True)):
        if size != 1 and right != wrong:
            yield dim, right, wrong


@rule(ShapeCast, Broadcast)
def compose_broadcast(op: Derived, derivation: Derivation) -> Value | None:
    """A broadcast next to a shape_cast or broadcast is one broadcast, when each dim with data stays in place."""
    inner = op.source
    if not isinstance(inner, (ShapeCast, Broadcast)) or not (isinstance(op, Broadcast) or isinstance(inner, Broadcast)):
        return None
    derivation.matched(inner)
    source = inner.source
    shapes = f"{show_shape(source.shape)} to {show_shape(op.shape)}"
    fits = can_broadcast(source.shape, op.shape)
    derivation.require(fits, f"a broadcast can take {shapes}", f"no broadcast takes {shapes}")
    if isinstance(op, ShapeCast):
        for dim, right, wrong in dims_out_of_step(source, inner, op):
            derivation.refuse(
                f"dim {dim} of {source.name} advances every {show(right)} elements, "
                f"but would advance every {show(wrong)} in one broadcast"
            )
    else:
        added = len(inner.shape) - len(source.shape)
        for dim, size in reversed(list(enumerate(source.shape))):
            if size != 1 and (dim + added < 0 or inner.shape[dim + added] != size):
                derivation.refuse(f"the shape_cast moves dim {dim} of {source.name}, which a broadcast cannot do")
    derivation.passed(f"each dim of {source.name} that is longer than 1 stays in place")
    return Broadcast(op.type, source)


@rule(Transpose)
def compose_transposes(op: Transpose, derivation: Derivation) -> Value | None:
    """Two transposes in a row are one."""
    if not isinstance(inner := op.source, Transpose) or op.type.kind == "memref":
        return None
    derivation.matched(inner)
    permutation = [inner.permutation[dim] for dim in op.permutation]
    derivation.passed(f"{list(inner.permutation)} and then {list(op.permutation)} is {permutation}")
    return inner.source if permutation == sorted(permutation) else make_transpose(inner.source, permutation)
