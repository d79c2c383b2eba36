"""Slices of packs and unpacks. An outer dim and its tile are a reassociation group, like those of a reshape."""

from rewrite_core.algebra.conditions import all_of, at_least, equal
from rewrite_core.algebra.decide import decide
from rewrite_core.algebra.geometry import Range, Shape, Window
from rewrite_core.algebra.index import ceildiv
from rewrite_core.algebra.notation import show, show_shape
from rewrite_core.dialects.constructors import make_empty, make_pad
from rewrite_core.dialects.linalg import Tiling
from rewrite_core.ir.composite import Composite, compose
from rewrite_core.ir.primitives import Slice, Value
from rewrite_core.rewrite.contiguity import analyse
from rewrite_core.rewrite.rules.rule import Derivation, rule
from rewrite_core.rewrite.rules.tensors import ops
from rewrite_core.rewrite.rules.tensors.above import slice_above
from rewrite_core.rewrite.rules.tensors.overlap import Overlap, overlap, show_overlap


def _tiles(window: Window, rank: int, derivation: Derivation) -> Shape:
    tiles = tuple(part.size for part in window[rank:])
    for tile in tiles:
        if not derivation.facts.proves(at_least(tile, 1)):
            derivation.require(at_least(tile, 1), f"a tile of {show(tile)} has elements", "a tile would be empty")
    return tiles


@rule(Slice)
def bubble_slice_above_pack(op: Slice, derivation: Derivation) -> Value | None:
    """slice(pack(x)) becomes pack(slice(x)), when the tiles that it takes hold evenly spaced elements of each dim."""
    packed = ops.op_among(op.source, *ops.PACKS)
    return packed and slice_above(op, packed, _part_of_pack, derivation)


def _part_of_pack(packed: Composite, window: Window, derivation: Derivation) -> Value:
    source, padding, tiling = packed.op.value("source"), packed.op.optional("padding_value"), Tiling.of(packed.op)
    rank = len(source.shape)
    blocks = [((dim,), dims) for dim, dims in enumerate(tiling.groups)]
    groups = analyse(blocks, source.shape, packed.shape, window, derivation.facts)
    derivation.require_groups(groups)
    tiles, found = _tiles(window, rank, derivation), []
    for dim, group in enumerate(groups):
        if padding and dim in tiling.positions:
            found.append(overlap(group.flat, 0, source.shape[dim], dim, derivation))
            derivation.show(f"dim {dim}: {show_overlap(group.flat, found[-1], source.name)}")
        else:
            found.append(Overlap(0, group.flat, 0))
    facts, sizes = derivation.facts, tuple(part.size for part in window)
    if padding and any(each.taken.size == 0 for each in found):
        derivation.passed(f"the slice lies wholly in the padding of {packed.name}")
        return ops.filled_with(padding, packed, sizes)
    part = ops.part_of(source, tuple(each.taken for each in found), facts)
    low, high = tuple(each.before for each in found), tuple(each.after for each in found)
    # A pack only completes its last tile, so any other padding needs a pad.
    counts = (
        equal(ceildiv(found[dim].taken.size, tile), window[groups[dim].dims[0]].size)
        for dim, tile in zip(tiling.positions, tiles, strict=True)
        if high[dim] != 0
    )
    completes = decide(all_of(counts), facts).status == "proved"
    if padding and (any(low) or not completes):
        part, padding = make_pad(part, low, high, padding, tuple(group.flat.size for group in groups)), None
    padding = padding if any(high) else None
    smaller = packed.op.changed(source=part, dest=make_empty(packed, sizes), inner_tiles=tiles, padding_value=padding)
    return compose(smaller.definition, **smaller.fields)


@rule(Slice)
def bubble_slice_above_unpack(op: Slice, derivation: Derivation) -> Value | None:
    """slice(unpack(x)) becomes unpack(slice(x)), when it takes the same part of each tile, or less of the last."""
    unpacked = ops.op_among(op.source, *ops.UNPACKS)
    return unpacked and slice_above(op, unpacked, _part_of_unpack, derivation)


def _part_of_unpack(unpacked: Composite, window: Window, derivation: Derivation) -> Value:
    source, rank = unpacked.op.value("source"), len(window)
    blocks = [(dims, (dim,)) for dim, dims in enumerate(Tiling.of(unpacked.op).groups)]
    groups = analyse(blocks, source.shape, unpacked.shape, window, derivation.facts, may_end_early=True)
    derivation.require_groups(groups)
    parts: dict[int, Range] = {}
    for group in groups:
        parts.update(zip(group.source_dims, group.source_window, strict=True))
    taken, sizes = tuple(parts[dim] for dim in range(len(parts))), tuple(part.size for part in window)
    tiles = _tiles(taken, rank, derivation)
    derivation.show(f"{show_shape(part.size for part in taken)} of {source.name} unpacks to {show_shape(sizes)}")
    part = ops.part_of(source, taken, derivation.facts)
    smaller = unpacked.op.changed(source=part, dest=make_empty(unpacked, sizes), inner_tiles=tiles)
    return compose(smaller.definition, **smaller.fields)
