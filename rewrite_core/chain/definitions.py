"""A chain as plain data, which is also its JSON form."""

from dataclasses import dataclass, field
from typing import Literal

from rewrite_core.syntax.entries import Entries

# For callers that validate JSON with pydantic: a misspelt key is an error, and so is text that is not Unicode.
_STRICT = {"extra": "forbid", "str_min_length": 0}
OpName = Literal[
    "expand_shape", "collapse_shape", "extract_slice", "subview", "insert_slice", "cast",
    "shape_cast", "extract", "transpose", "broadcast", "pad", "concat", "pack", "unpack",
]  # fmt: skip


@dataclass
class ChainSource:
    """`strides` and `offset` give a memref a strided layout."""

    __pydantic_config__ = _STRICT

    shape: Entries
    kind: Literal["tensor", "memref", "vector"] = "tensor"
    element: str = "f32"
    strides: Entries | None = None
    offset: int | str | None = 0


@dataclass
class ChainOp:
    """Each op takes the fields that MLIR gives it.

    A reshape may leave out `reassociation` if it gives `output_shape`, where a size of -1 is worked out. `drop` lists
    the unit dims that a slice leaves out. `shape` is the result of a cast, shape_cast, broadcast or unpack, and the
    destination of an insert_slice. `before` and `after` are the sizes in `dim` of a concat's other inputs.
    """

    __pydantic_config__ = _STRICT

    op: OpName
    reassociation: list[list[int]] | None = None
    output_shape: Entries | None = None
    offsets: Entries | None = None
    sizes: Entries | None = None
    strides: Entries | None = None
    drop: list[int] = field(default_factory=list)
    position: Entries | None = None
    permutation: Entries | None = None
    shape: Entries | None = None
    dimensions: Entries | None = None
    low: Entries | None = None
    high: Entries | None = None
    dim: int | str | None = None
    before: Entries | None = None
    after: Entries | None = None
    inner_dims_pos: Entries | None = None
    inner_tiles: Entries | None = None
    outer_dims_perm: Entries | None = None


@dataclass
class Chain:
    __pydantic_config__ = _STRICT

    source: ChainSource
    ops: list[ChainOp] = field(default_factory=list)
