"""What a new card of the builder holds: an op that is valid for the chain so far, and does something to it."""

from collections.abc import Sequence

from rewrite_core.algebra.geometry import consecutive_groups
from rewrite_core.chain import ChainOp, OpName
from rewrite_core.chain.reshaping import INFERRED
from rewrite_core.ir.types import Static


def _entries(sizes: Sequence[Static]) -> list[int | str | None]:
    return list(sizes)


def _last_dims_joined(rank: int) -> list[list[int]]:
    lengths = [1] * (rank - 2) + [min(rank, 2)] if rank else []
    return [list(group) for group in consecutive_groups(lengths)]


def _part_of(size: Static) -> int:
    """A small number that divides the size, if there is one."""
    return next((n for n in (4, 3, 2, 5, 7) if not size or (size % n == 0 and size > n)), 1)


def _with_last(dims: Sequence[Static], size: Static) -> list[int | str | None]:
    return [*dims[:-1], size] if dims else []


def first_draft(op: OpName, dims: list[Static]) -> ChainOp:
    rank, last = len(dims), dims[-1] if dims else 1
    zeros = _entries([0] * rank)
    match op:
        case "expand_shape" | "shape_cast":
            rows = _part_of(last)
            shape = _entries([*dims[:-1], rows, INFERRED if last is None else last // rows])
            return ChainOp(op, _last_dims_joined(rank + 1) if dims else [], shape=shape)
        case "collapse_shape":
            return ChainOp(op, _last_dims_joined(rank))
        case "extract_slice" | "subview":
            return ChainOp(op, offsets=zeros, sizes=_with_last(dims, last and (last + 1) // 2))
        case "insert_slice":
            return ChainOp(op, offsets=zeros, sizes=_entries(dims), shape=_with_last(dims, last and last * 2))
        case "extract":
            return ChainOp(op, position=[0])
        case "transpose":
            return ChainOp(op, permutation=_entries(range(rank)[::-1]))
        case "broadcast":
            return ChainOp(op, shape=[2, *dims])
        case "cast":
            return ChainOp(op, shape=[None, *dims[1:]] if dims else [])
        case "pad":
            return ChainOp(op, low=_with_last([0] * rank, 1), high=_with_last([0] * rank, 2))
        case "concat":
            return ChainOp(op, dim=max(rank - 1, 0), after=[2])
        case "pack":
            return ChainOp(op, inner_dims_pos=[0], inner_tiles=[max(_part_of(dims[0] if dims else 1), 2)])
        case "unpack":
            return ChainOp(op, inner_dims_pos=[0] if rank > 1 else [])
