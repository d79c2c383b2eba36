"""Slices of pads and concats."""

from rewrite_core.algebra.conditions import less
from rewrite_core.algebra.geometry import Window
from rewrite_core.algebra.index import Index
from rewrite_core.algebra.notation import show, show_list, show_shape
from rewrite_core.dialects.constructors import make_concat, make_empty
from rewrite_core.dialects.tensor.padding import GENERATE, padding_value
from rewrite_core.ir.composite import Composite, compose
from rewrite_core.ir.primitives import Slice, Value
from rewrite_core.ir.types import static
from rewrite_core.rewrite.bodies import with_shifted_arguments
from rewrite_core.rewrite.rules.rule import Derivation, rule
from rewrite_core.rewrite.rules.tensors import ops
from rewrite_core.rewrite.rules.tensors.above import slice_above
from rewrite_core.rewrite.rules.tensors.overlap import overlap, show_overlap

MOST_UNCERTAIN_PIECES = 8  # the proof compares each piece with each input


@rule(Slice)
def bubble_slice_above_pad(op: Slice, derivation: Derivation) -> Value | None:
    """slice(pad(x)) becomes pad(slice(x)), with only the padding that it takes, or a fill if it takes nothing else."""
    padded = ops.op_among(op.source, "tensor.pad")
    return padded and slice_above(op, padded, _part_of_pad, derivation)


def _part_of_pad(padded: Composite, window: Window, derivation: Derivation) -> Value:
    source, found = padded.op.value("source"), []
    for dim, (part, start, extent) in enumerate(zip(window, padded.op.indices("low"), source.shape, strict=True)):
        found.append(overlap(part, start, extent, dim, derivation))
        derivation.show(f"dim {dim}, with low padding {show(start)}: {show_overlap(part, found[-1], source.name)}")
    taken = tuple(each.taken for each in found)
    low, high = tuple(each.before for each in found), tuple(each.after for each in found)
    if any(part.size == 0 for part in taken):
        derivation.passed(f"the slice lies wholly in the padding of {padded.name}")
        return _only_padding(padded, window)
    inner = ops.part_of(source, taken, derivation.facts)
    took = f"the slice takes {show_shape(part.size for part in taken)} of {source.name}"
    if not any((*low, *high)) and not padded.op.flag("nofold"):
        derivation.passed(f"{took}, and no padding")
        return inner
    derivation.passed(f"{took}, with low padding {show_list(low)} and high padding {show_list(high)}")
    type_ = padded.type.reshaped(static(part.size) for part in window)
    body = padded.op.body() if padding_value(padded.op) else with_shifted_arguments(padded.op.body(), window)
    return compose(padded.op.definition, [type_], [body], **padded.op.changed(source=inner, low=low, high=high).fields)


def _only_padding(padded: Composite, window: Window) -> Value:
    sizes = tuple(part.size for part in window)
    if scalar := padding_value(padded.op):
        return ops.filled_with(scalar, padded, sizes)
    dynamic = tuple(size for size in sizes if not isinstance(size, int))
    body = with_shifted_arguments(padded.op.body(), window)
    return compose(GENERATE, [padded.type.reshaped(map(static, sizes))], [body], dynamicExtents=dynamic)


@rule(Slice)
def bubble_slice_above_concat(op: Slice, derivation: Derivation) -> Value | None:
    """A slice of a concat is a concat of slices of the inputs that it meets, or a slice of the only one."""
    joined = ops.op_among(op.source, "tensor.concat")
    return joined and slice_above(op, joined, _part_of_concat, derivation)


def _part_of_concat(joined: Composite, window: Window, derivation: Derivation) -> Value:
    dim, inputs = joined.op.get("dim", int), joined.op.values("inputs")
    part, pieces, uncertain = window[dim], [], 0
    start: Index = 0
    for source in inputs:
        found = overlap(part, start, source.shape[dim], dim, derivation)
        if found.taken.size != 0:
            derivation.show(
                f"dim {dim}, where {source.name} starts at {show(start)}: {show_overlap(part, found, source.name)}"
            )
            pieces.append(ops.part_of(source, (*window[:dim], found.taken, *window[dim + 1 :]), derivation.facts))
        start += source.shape[dim]
        uncertain += not isinstance(found.taken.size, int)
        if uncertain > MOST_UNCERTAIN_PIECES:
            reason = f"the slice may meet more than {MOST_UNCERTAIN_PIECES} inputs, each by an amount that is not known"
            derivation.refuse(reason, "unproved")
    sizes = tuple(part.size for part in window)
    derivation.passed(f"the slice meets {len(pieces)} of the {len(inputs)} inputs")
    if len(pieces) < 2:
        return pieces[0] if pieces else make_empty(joined, sizes)
    backwards = derivation.facts.proves(less(part.stride, 0))
    return make_concat(pieces[::-1] if backwards else pieces, dim, sizes)
