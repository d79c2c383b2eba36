"""The chain's ops that take, add or reorder elements."""

from rewrite_core.algebra.geometry import Range, Shape, Window, at_position
from rewrite_core.algebra.notation import show_shape
from rewrite_core.chain.definitions import ChainOp
from rewrite_core.chain.operands import Operands
from rewrite_core.chain.reshaping import result_dims, shape_entries, vector_of
from rewrite_core.dialects import constructors
from rewrite_core.dialects.linalg import Tiling
from rewrite_core.ir import inference, verify
from rewrite_core.ir.errors import require
from rewrite_core.ir.primitives import Broadcast, Insert, Value
from rewrite_core.ir.types import static
from rewrite_core.syntax.entries import Entries, parse_entries, parse_shape


def _window(op: ChainOp, operands: Operands) -> tuple[Window, list[int]]:
    """With the dims that the smaller value keeps."""
    offsets, sizes = operands.indices(op.offsets, "offsets"), operands.indices(op.sizes, "sizes")
    strides = operands.indices(op.strides, "strides") if op.strides else (1,) * len(sizes)
    counts = f"it has {len(offsets)} offsets, {len(sizes)} sizes and {len(strides)} strides"
    require(len(offsets) == len(sizes) == len(strides), counts)
    for dim in op.drop:
        is_unit = 0 <= dim < len(sizes) and sizes[dim] == 1
        require(is_unit, f"only a dim of size 1 can be dropped, and dim {dim} is not one")
    return tuple(map(Range, offsets, sizes, strides)), [dim for dim in range(len(sizes)) if dim not in op.drop]


def extract_slice(op: ChainOp, source: Value, operands: Operands) -> Value:
    window, kept = _window(op, operands)
    verify.verify_window(source.type, window)
    return inference.make_slice(source, window, kept)


def insert_slice(op: ChainOp, source: Value, operands: Operands) -> Value:
    window, _ = _window(op, operands)
    dest = operands.function.argument(source.type.reshaped(result_dims(op, operands)), "dest")
    return Insert(dest.type, source, window, verify.verify_slice(dest.type, window, source.type), dest)


def extract(op: ChainOp, source: Value, operands: Operands) -> Value:
    position = operands.indices(op.position, "a position")
    verify.verify_position(source.type, position)
    require(position or not source.shape, "it needs a position")
    window = at_position(position, source.shape)
    return inference.make_slice(source, window, range(len(position), len(window)))


def transpose(op: ChainOp, source: Value, operands: Operands) -> Value:
    permutation = verify.verify_permutation(source.type, operands.numbers(op.permutation, "a permutation"))
    if source.type.kind == "tensor":
        require(permutation, "a tensor of rank 0 has no dims to reorder, and LLVM 22 crashes on such a transpose")
        return constructors.make_tensor_transpose(source, permutation)
    return inference.make_transpose(source, permutation)


def _sizes(entries: Entries | None, what: str, operands: Operands) -> Shape:
    sizes = operands.indices(entries, what)
    require(all((static(size) or 0) >= 0 for size in sizes), f"{what} cannot have a negative number")
    return sizes


def broadcast(op: ChainOp, source: Value, operands: Operands) -> Value:
    """On a tensor, `dimensions` are the new dims; by default they lead. A `?` among the others is the source's size."""
    dims = result_dims(op, operands)
    if source.type.kind != "tensor":
        require(not op.dimensions, "a vector's new dims always lead, so it takes no dimensions")
        return Broadcast(vector_of(source, dims), source)
    count = len(dims) - source.type.rank
    added = sorted(operands.numbers(op.dimensions, "dimensions")) if op.dimensions else list(range(count))
    kept = [dim for dim in range(len(dims)) if dim not in added]
    require(count >= 0, f"its shape has fewer dims than {source.type}")
    require(len(kept) == source.type.rank and len(added) == count, f"it must name {count} new dims of the {len(dims)}")
    for dim, size in zip(kept, source.type.dims, strict=True):
        message = f"dim {dim} is not new, so its size is as in {source.type}; linalg.broadcast stretches no dim"
        require(dims[dim] in (None, size), message)
    entries = parse_entries(shape_entries(op), operands.limits)
    sizes = dict(zip(added, operands.indices([entries[dim] for dim in added], "a shape"), strict=True))
    sizes |= zip(kept, source.shape, strict=True)
    return constructors.make_tensor_broadcast(source, tuple(sizes[dim] for dim in range(len(dims))), added)


def pad(op: ChainOp, source: Value, operands: Operands) -> Value:
    require(op.low is not None or op.high is not None, "it needs low or high")
    zeros: Entries = [0 for _ in source.shape]
    low, high = _sizes(op.low or zeros, "low", operands), _sizes(op.high or zeros, "high", operands)
    return constructors.make_pad(source, low, high, operands.padding(source))


def concat(op: ChainOp, source: Value, operands: Operands) -> Value:
    """Each other input is a new argument."""
    found = operands.numbers([op.dim] if isinstance(op.dim, int) else op.dim, "a dim")
    require(len(found) == 1 and 0 <= found[0] < source.type.rank, f"its dim must be one of those of {source.type}")
    (dim,), dims = found, source.type.dims

    def arguments(sizes: Entries | None) -> list[Value]:
        types = (
            source.type.reshaped((*dims[:dim], n, *dims[dim + 1 :])) for n in parse_shape(sizes or [], operands.limits)
        )
        return [operands.function.argument(type_, "part") for type_ in types]

    return constructors.make_concat([*arguments(op.before), source, *arguments(op.after)], dim)


def _order(op: ChainOp, rank: int, operands: Operands) -> tuple[int, ...]:
    return operands.numbers(op.outer_dims_perm or [], "outer_dims_perm") or tuple(range(rank))


def needs_padding(tiling: Tiling, source: Value) -> bool:
    """Unless the types show that every tile is whole."""
    pairs = ((source.type.dims[dim], static(tile)) for dim, tile in zip(tiling.positions, tiling.tiles, strict=True))
    return any(tile != 1 and (size is None or tile is None or size % tile) for size, tile in pairs)


def pack(op: ChainOp, source: Value, operands: Operands) -> Value:
    positions = operands.numbers(op.inner_dims_pos, "inner_dims_pos")
    tiling = Tiling(positions, operands.indices(op.inner_tiles, "inner_tiles"), _order(op, source.type.rank, operands))
    tiling.verify(source.type)
    return constructors.make_pack(source, tiling, operands.padding(source) if needs_padding(tiling, source) else None)


def unpack(op: ChainOp, source: Value, operands: Operands) -> Value:
    """The tiles are the source's last dims. Without a shape, the result keeps the padding."""
    positions = operands.numbers(op.inner_dims_pos, "inner_dims_pos")
    rank = source.type.rank - len(positions)
    require(rank >= len(positions), f"{source.type} has too few dims for {len(positions)} tiles")
    tiles = operands.indices(op.inner_tiles, "inner_tiles") if op.inner_tiles else source.shape[rank:]
    tiling = Tiling(positions, tiles, _order(op, rank, operands))
    tiling.verify(source.type.reshaped([None] * rank))
    shape = _sizes(op.shape, "its shape", operands) if op.shape else tiling.covered_shape(source.shape)
    require(len(shape) == rank, f"its shape must have {rank} dims, and {show_shape(shape)} has {len(shape)}")
    return constructors.make_unpack(source, tiling, shape)
