"""New tensor and linalg ops, each with the empty tensor that it writes to."""

from collections.abc import Sequence

from rewrite_core.algebra.geometry import Shape
from rewrite_core.dialects.linalg.movement import BROADCAST, FILL, TRANSPOSE
from rewrite_core.dialects.linalg.packing import PACK, UNPACK, Tiling
from rewrite_core.dialects.tensor.assembly import CONCAT
from rewrite_core.dialects.tensor.padding import PAD, constant_body
from rewrite_core.ir.composite import Composite, compose
from rewrite_core.ir.definition import OpDefinition
from rewrite_core.ir.primitives import Cast, Empty, Value
from rewrite_core.ir.types import Type, static


def make_empty(like: Value, shape: Shape) -> Empty:
    return Empty(like.type.reshaped(map(static, shape)), shape)


def _with_known_sizes(source: Value) -> Value:
    """LLVM wants `?` in the same dims of source and output, and an empty tensor takes no number for a `?`."""
    dims = tuple(map(static, source.shape))
    return source if dims == source.type.dims else Cast(source.type.reshaped(dims), source)


def make_tensor_transpose(source: Value, permutation: Sequence[int]) -> Composite:
    init = make_empty(source, tuple(source.shape[dim] for dim in permutation))
    return compose(TRANSPOSE, input=_with_known_sizes(source), init=init, permutation=tuple(permutation))


def make_tensor_broadcast(source: Value, shape: Shape, added: Sequence[int]) -> Composite:
    """`added` are the dims of `shape` that the source does not have. The others get the source's sizes."""
    kept = iter(source.shape)
    init = make_empty(source, tuple(size if dim in added else next(kept) for dim, size in enumerate(shape)))
    return compose(BROADCAST, input=_with_known_sizes(source), init=init, dimensions=tuple(added))


def make_fill(scalar: Value, init: Value) -> Composite:
    return compose(FILL, inputs=(scalar,), outputs=(init,))


def make_pad(source: Value, low: Shape, high: Shape, padding: Value, shape: Shape | None = None) -> Composite:
    """With `shape`, the type has its static sizes even where the amounts are dynamic."""
    return compose(PAD, _typed(source, shape), [constant_body(len(low), padding)], source=source, low=low, high=high)


def make_concat(inputs: Sequence[Value], dim: int, shape: Shape | None = None) -> Composite:
    return compose(CONCAT, _typed(inputs[0], shape), inputs=tuple(inputs), dim=dim)


def _typed(like: Value, shape: Shape | None) -> list[Type] | None:
    return None if shape is None else [like.type.reshaped(map(static, shape))]


def _tiling_fields(tiling: Tiling) -> dict[str, object]:
    is_in_order = list(tiling.outer_order) == sorted(tiling.outer_order)
    order = None if is_in_order else tiling.outer_order
    return {"outer_dims_perm": order, "inner_dims_pos": tiling.positions, "inner_tiles": tiling.tiles}


def make_pack(source: Value, tiling: Tiling, padding: Value | None, definition: OpDefinition = PACK) -> Composite:
    dest = make_empty(source, tiling.packed_shape(source.shape))
    return compose(definition, source=source, dest=dest, padding_value=padding, **_tiling_fields(tiling))


def make_unpack(source: Value, tiling: Tiling, shape: Shape, definition: OpDefinition = UNPACK) -> Composite:
    return compose(definition, source=source, dest=make_empty(source, shape), **_tiling_fields(tiling))
