"""The table of a chain's ops. Writing a chain, and the builder's buttons and fields, follow from it."""

from collections.abc import Callable
from typing import NamedTuple

from rewrite_core.chain import moving, reshaping
from rewrite_core.chain.definitions import ChainOp, OpName
from rewrite_core.chain.operands import Operands
from rewrite_core.ir.primitives import Value
from rewrite_core.ir.types import Kind


class ChainField(NamedTuple):
    """A field of `ChainOp` that is typed as text. One with a `default` may be left out; that says what it then is."""

    name: str
    label: str
    default: str = ""
    example: str = ""
    only_for: Kind | None = None


class ChainOpDefinition(NamedTuple):
    kinds: tuple[Kind, ...]
    build: Callable[[ChainOp, Value, Operands], Value]
    fields: tuple[ChainField, ...]


_SHAPE = ChainField("shape", "Shape")
_WINDOW = (
    ChainField("offsets", "Offsets", example="0, i, 2"),
    ChainField("sizes", "Sizes"),
    ChainField("strides", "Strides", "all 1"),
)
_TILED = ChainField("inner_dims_pos", "Tiled dims", example="0, 1")
_OUTER_ORDER = ChainField("outer_dims_perm", "Outer order", "unchanged")

CHAIN_OPS: dict[OpName, ChainOpDefinition] = {
    "expand_shape": ChainOpDefinition(
        ("tensor", "memref"), reshaping.expand_shape, (ChainField("output_shape", "Shape", example="4, -1"),)
    ),
    "collapse_shape": ChainOpDefinition(("tensor", "memref"), reshaping.collapse_shape, ()),
    "extract_slice": ChainOpDefinition(("tensor", "memref"), moving.extract_slice, _WINDOW),
    "subview": ChainOpDefinition(("tensor", "memref"), moving.extract_slice, _WINDOW),
    "insert_slice": ChainOpDefinition(("tensor",), moving.insert_slice, (ChainField("shape", "Into"), *_WINDOW)),
    "cast": ChainOpDefinition(("tensor", "memref"), reshaping.cast, (_SHAPE,)),
    "shape_cast": ChainOpDefinition(("vector",), reshaping.shape_cast, (_SHAPE,)),
    "extract": ChainOpDefinition(("vector",), moving.extract, (ChainField("position", "Position"),)),
    "transpose": ChainOpDefinition(
        ("tensor", "memref", "vector"), moving.transpose, (ChainField("permutation", "Order"),)
    ),
    "broadcast": ChainOpDefinition(
        ("tensor", "vector", "scalar"),
        moving.broadcast,
        (_SHAPE, ChainField("dimensions", "New dims", "the leading ones", only_for="tensor")),
    ),
    "pad": ChainOpDefinition(
        ("tensor",), moving.pad, (ChainField("low", "Low", "all 0"), ChainField("high", "High", "all 0"))
    ),
    "concat": ChainOpDefinition(
        ("tensor",),
        moving.concat,
        (
            ChainField("dim", "Dim"),
            ChainField("before", "Sizes before", "none"),
            ChainField("after", "Sizes after", "none"),
        ),
    ),
    "pack": ChainOpDefinition(("tensor",), moving.pack, (_TILED, ChainField("inner_tiles", "Tiles"), _OUTER_ORDER)),
    "unpack": ChainOpDefinition(
        ("tensor",), moving.unpack, (_TILED, _OUTER_ORDER, ChainField("shape", "Shape", "whole tiles"))
    ),
}
