"""`linalg.pack` and `linalg.unpack`: alone, with each other, and beside a pad, a slice or a transpose."""

from collections.abc import Sequence

from rewrite_core.algebra.notation import show, show_list
from rewrite_core.dialects.linalg import Tiling
from rewrite_core.dialects.tensor.padding import padding_value
from rewrite_core.ir.composite import Composite
from rewrite_core.ir.primitives import Slice
from rewrite_core.ir.types import Static, Type, show_dims, static
from rewrite_core.llvm.pattern import Problem, Review
from rewrite_core.llvm.v22.indices import constant, identical
from rewrite_core.llvm.v22.operands import (
    first,
    need_full_rank,
    need_one_use,
    need_same_type,
    need_unit_strides,
    need_zero_offsets,
)
from rewrite_core.llvm.v22.reshapes import merges_in_one_way
from rewrite_core.llvm.v22.structured import need_foldable_pad, need_same_scalar


def _outer_dims(tiling: Tiling, packed: Type) -> list[Static]:
    """The number of tiles in each dim of the plain tensor."""
    return [packed.dims[tiling.outer_order.index(dim)] for dim in range(len(tiling.outer_order))]


def _spare_tile(outer: Static, tile: Static, size: Static, dim: int) -> Problem:
    if outer is None or tile is None or size is None:
        return f"dim {dim} is dynamic"
    return outer * tile - size >= tile and f"dim {dim} has {outer} tiles of {tile} for {size} elements"


def _misfit(tiling: Tiling, packed: Type, plain: Sequence[Static]) -> Problem:
    """Why the verifier rejects these two shapes for a pack or an unpack, if it does."""
    tiles = dict(zip(tiling.positions, map(static, tiling.tiles), strict=True))
    for dim, (outer, size) in enumerate(zip(_outer_dims(tiling, packed), plain, strict=True)):
        if (tile := tiles.get(dim, 1)) and None not in (outer, size) and outer != -(-(size or 0) // tile):
            return f"it joins {show_dims(plain)} with {show_dims(packed.dims)}, which do not fit in dim {dim}"
    return None


def slice_of_unpack(op: Slice, unpack: Composite, review: Review) -> None:
    need_full_rank(review, op)
    need_zero_offsets(review, op)
    need_unit_strides(review, op)
    if review.failures:
        return
    tiling, packed = Tiling.of(unpack.op), unpack.op.value("source").type
    outer, tiled = _outer_dims(tiling, packed), zip(tiling.positions, tiling.tiles, strict=True)
    spare = (_spare_tile(outer[dim], static(tile), op.type.dims[dim], dim) for dim, tile in tiled)
    review.need("a static slice that reaches into each last tile", first(spare))
    review.goes_wrong("invalid", _misfit(tiling, packed, op.type.dims))


def sole_slice_of_unpack(op: Slice, unpack: Composite, review: Review) -> None:
    need_one_use(review, unpack)
    slice_of_unpack(op, unpack, review)


def pack_of_pad(op: Composite, pad: Composite, review: Review) -> None:
    need_foldable_pad(review, pad)
    low = pad.op.indices("low")
    review.need("no low padding", any(constant(amount) != 0 for amount in low) and f"it is {show_list(low)}")
    if own := op.op.optional("padding_value"):
        need_same_scalar(review, own, padding_value(pad.op))
    tiling, spare = Tiling.of(op.op), []
    # LLVM pairs the nth tile with the padding of dim n, whichever dim the tile is of.
    for dim, tile, high in zip(tiling.positions, tiling.tiles, pad.op.indices("high"), strict=False):
        size, amount = pad.type.dims[dim], constant(high)
        unpadded = None if size is None or amount is None else size - amount
        spare.append(_spare_tile(_outer_dims(tiling, op.type)[dim], static(tile), unpadded, dim))
    review.need("static padding of less than a tile", first(spare))
    review.goes_wrong("invalid", _misfit(tiling, op.type, pad.op.value("source").type.dims))


def _pads(pack: Composite) -> bool:
    """Whether the pack keeps a padding value, which --canonicalize drops where the tiles are known to divide."""
    if not pack.op.has("padding_value"):
        return False
    tiling, dims = Tiling.of(pack.op), pack.op.value("source").type.dims
    tiled = zip(tiling.positions, map(constant, tiling.tiles), strict=True)
    return any(dims[dim] is None or not tile or (dims[dim] or 0) % tile for dim, tile in tiled)


def round_trip(op: Composite, inner: Composite, review: Review) -> None:
    need_same_type(review, "equal outer types", inner.op.value("source").type, op.type)
    pack = op if op.op.name == "linalg.pack" else inner
    review.need("a pack without padding", _pads(pack) and f"{pack.name} has a padding value")
    ours, theirs = Tiling.of(op.op), Tiling.of(inner.op)
    same_dims = (ours.positions, ours.outer_order) == (theirs.positions, theirs.outer_order)
    review.need("the same inner_dims_pos and outer_dims_perm", not same_dims and "they differ")
    same_tiles = len(ours.tiles) == len(theirs.tiles) and all(map(identical, ours.tiles, theirs.tiles))
    review.need("the same tiles", not same_tiles and f"they are {show_list(theirs.tiles)} and {show_list(ours.tiles)}")


def beside_packed_side(op: Composite, inner: Composite, review: Review) -> None:
    """A transpose of a pack's result, or of an unpack's source."""
    transpose, tiled = (op, inner) if op.op.name == "linalg.transpose" else (inner, op)
    rank, order = len(Tiling.of(tiled.op).outer_order), transpose.op.integers("permutation")
    crossing = (f"dim {dim} moves to {place}" for place, dim in enumerate(order[:rank]) if dim >= rank)
    review.need("a transpose that keeps the tiles' dims last", first(crossing))


def _longer_dims(dims: Sequence[Static]) -> int:
    return sum(size is None or size > 1 for size in dims)


def as_reshape(op: Composite, _: Composite, review: Review) -> None:
    tiling, source = Tiling.of(op.op), op.op.value("source").type
    is_pack = op.op.name == "linalg.pack"
    plain, packed = (source, op.type) if is_pack else (op.type, source)
    rank, tiles = plain.rank, [static(tile) for tile in tiling.tiles]
    if padding := op.op.optional("padding_value"):
        review.need("no padding value", f"it has {padding.name}")
    in_order = tiling.outer_order == tuple(range(rank))
    innermost = in_order and tiling.positions == (rank - 1,) and (is_pack or None not in (*plain.dims, *packed.dims))
    one_dim = _longer_dims(plain.dims) <= 1 and _longer_dims(tiles) <= 1
    one_tile = tiling.positions == tuple(range(len(tiles))) and set(packed.dims[: packed.rank - len(tiles)]) <= {1}
    review.need(
        "tiles of the last dim only, or one dim longer than 1, or a single tile",
        not (innermost or one_dim or one_tile)
        and f"it has tiles of {', '.join(map(show, tiling.tiles))} in dims {list(tiling.positions)}",
    )
    joined = merges_in_one_way(packed.dims, plain.dims)
    review.need(
        "shapes that one reshape joins", not joined and f"they are {show_dims(plain.dims)} and {show_dims(packed.dims)}"
    )
