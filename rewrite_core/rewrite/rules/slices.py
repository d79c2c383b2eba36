"""Slices of slices, and slices that are really reshapes."""

from collections.abc import Sequence

from rewrite_core.algebra.geometry import Range, Shape
from rewrite_core.algebra.index import Index
from rewrite_core.algebra.notation import show, show_factor, show_shape, show_working
from rewrite_core.ir.inference import make_slice
from rewrite_core.ir.primitives import Collapse, Expand, Reshape, ShapeCast, Slice, Value, Windowed, stays_in_order
from rewrite_core.rewrite.reassociation import differ_by_unit_dims, same_shape, with_unit_dims
from rewrite_core.rewrite.rules import build
from rewrite_core.rewrite.rules.rule import Derivation, rule


def require_in_order(op: Windowed, shape: Shape, derivation: Derivation) -> None:
    """For a window as large as its tensor. Equal sizes alone would take a reversal for a cast."""
    derivation.passed(f"the window is {show_shape(op.sizes)}, all of {show_shape(shape)}")
    for dim, part in enumerate(op.window):
        if part.stride != 1:
            otherwise = f"dim {dim} has stride {show(part.stride)}, so its elements do not stay in order"
            derivation.require(stays_in_order(part), f"dim {dim} stays in order", otherwise)


@rule(Slice)
def cast_like_slice(op: Slice, derivation: Derivation) -> Value | None:
    """A slice that takes every element, in order, is its source, or a reshape that drops unit dims."""
    if op.type.kind == "scalar" or not same_shape(op.sizes, op.source.shape, derivation.facts):
        return None
    require_in_order(op, op.source.shape, derivation)
    if len(op.kept) == len(op.window):
        return op.source
    if op.source.type.layout is not None or op.source.type.dims.count(1) < len(op.window) - len(op.kept):
        return None  # a collapse could not have this type
    return build.reshape_to(op.source, op.shape, derivation.facts)


@rule(Slice)
def compose_slices(op: Slice, derivation: Derivation) -> Value | None:
    """A slice of a slice is one slice: the second offset counts in steps of the first stride, and strides multiply."""
    if not isinstance(first := op.source, Slice):
        return None
    derivation.matched(first)
    derivation.passed("evenly spaced picks among evenly spaced elements are evenly spaced")
    window = list(first.window)
    for dim, second in zip(first.kept, op.window, strict=True):
        outer = window[dim]
        (window[dim],) = build.simplified(
            [Range(outer.at(second.offset), second.size, outer.stride * second.stride)], derivation.facts
        )
        offset = show_working(f"{show(outer.offset)} + {_times(second.offset, outer.stride)}", window[dim].offset)
        stride = show_working(_times(outer.stride, second.stride), window[dim].stride)
        derivation.show(f"dim {dim}: offset = {offset}, size = {show(window[dim].size)}, stride = {stride}")
    if first.source.type.kind == "tensor":  # LLVM's verifier takes an empty slice to end one stride before its offset
        window = [part._replace(stride=1) if part.size == 0 else part for part in window]
    elif first.source.type.kind == "vector" and 0 < len(op.kept) < len(window):
        whole_dims = all(window[first.kept[dim]].size == first.source.shape[first.kept[dim]] for dim in op.kept)
        otherwise = "no vector op both drops a dim and takes part of another"
        derivation.require(whole_dims, "the dims that stay are taken whole", otherwise, "unwritable")
    merged = make_slice(first.source, tuple(window), [first.kept[dim] for dim in op.kept])
    if merged.type.kind == "memref":
        derivation.show(f"layout = {merged.type.layout}")
    return merged


def _times(left: Index, right: Index) -> str:
    return f"{show_factor(left)}*{show_factor(right)}"


def require_unit_dims(sizes: Shape, shape: Sequence[Index], derivation: Derivation) -> tuple[int, ...]:
    kept = with_unit_dims(sizes, shape, derivation.facts)
    window, wanted = show_shape(sizes), show_shape(shape)
    if kept is None:
        derivation.refuse(f"a window of {window} can only lose unit dims, so it cannot have shape {wanted}")
    derivation.passed(f"{wanted} is the window, {window}, less unit dims")
    return kept


@rule(Expand, Collapse, ShapeCast, tidies=True)
def absorb_reshape_into_slice(op: Reshape, derivation: Derivation) -> Value | None:
    """A reshape that only adds or removes unit dims of a slice's window changes which dims the slice drops."""
    inner, facts = op.source, derivation.facts
    if not isinstance(inner, Slice) or not differ_by_unit_dims(inner.shape, op.shape, facts):
        return None
    if op.type.kind == "vector":
        shorter = build.vector_slice(inner.source, inner.window, len(op.shape), facts)
        if shorter.type != op.type:
            return None
        derivation.matched(inner)
        derivation.passed(f"one slice of {inner.source.name} has type {op.type}")
        return shorter
    derivation.matched(inner)
    return make_slice(inner.source, inner.window, require_unit_dims(inner.sizes, op.shape, derivation))
