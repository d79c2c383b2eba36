"""Transposes and broadcasts."""

from rewrite_core.algebra.geometry import Range, weights
from rewrite_core.algebra.notation import show, show_list, show_shape
from rewrite_core.ir.inference import make_slice, make_transpose
from rewrite_core.ir.primitives import Broadcast, Derived, ShapeCast, Slice, Transpose, Value
from rewrite_core.rewrite.rules.rule import Derivation, rule


@rule(Slice)
def bubble_slice_above_transpose(op: Slice, derivation: Derivation) -> Value | None:
    """A slice of a transpose reads the source with its position permuted, when the indexed dims lead there too."""
    if not isinstance(transpose := op.source, Transpose) or op.type.kind == "memref":
        return None
    derivation.matched(transpose)
    source, order = transpose.source, transpose.permutation
    window = tuple(op.window[order.index(dim)] for dim in range(len(order)))
    remaining = [order[dim] for dim in op.kept]
    indexed = sorted(set(order) - set(remaining))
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
    if len(kept) < len(window) or any(part != (0, n, 1) for part, n in zip(window, source.shape, strict=True)):
        derivation.show(f"offsets in {source.name} = {show_list(part.offset for part in window)}")
        source = make_slice(source, window, kept)
    return source if source.type == op.type or op.type.kind == "scalar" else Broadcast(op.type, source)


@rule(ShapeCast, Broadcast)
def compose_broadcast(op: Derived, derivation: Derivation) -> Value | None:
    """A broadcast next to a shape_cast or broadcast is one broadcast, when each dim with data stays in place."""
    inner = op.source
    if not isinstance(inner, ShapeCast | Broadcast) or not (isinstance(op, Broadcast) or isinstance(inner, Broadcast)):
        return None
    derivation.matched(inner)
    source = inner.source
    before, middle, after = (value.shape[::-1] for value in (source, inner, op))
    shapes = f"{show_shape(source.shape)} to {show_shape(op.shape)}"
    fits = len(before) <= len(after) and all(a in (1, b) for a, b in zip(before, after, strict=False))
    derivation.require(fits, f"a broadcast can take {shapes}", f"no broadcast takes {shapes}")
    for back, size in enumerate(before):
        dim = len(before) - 1 - back
        if size != 1 and isinstance(op, ShapeCast):
            repeats = [weights(value.shape)[-1 - back] for value in (inner, op)]
            if repeats[0] != repeats[1]:
                derivation.refuse(
                    f"dim {dim} of {source.name} advances every {show(repeats[0])} elements, "
                    f"but would advance every {show(repeats[1])} in one broadcast"
                )
        elif size != 1 and middle[back : back + 1] != (size,):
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
