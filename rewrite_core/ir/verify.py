"""What LLVM 22's verifier asks of the types around a slice, a reshape or a cast, in whichever dialect."""

import operator
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeVar

from rewrite_core.algebra.geometry import Groups, Shape, Window, show_groups
from rewrite_core.algebra.index import Index
from rewrite_core.ir.errors import InvalidError, WrongTypeError, require
from rewrite_core.ir.inference import (
    collapse_type,
    collapsed_dims,
    expand_type,
    slice_type,
    strided_layout,
)
from rewrite_core.ir.primitives import Value
from rewrite_core.ir.types import Static, Type, show_dims, show_static, static

T = TypeVar("T")
INT64 = range(-(2**63) + 1, 2**63)  # the lowest int64 is MLIR's marker for "dynamic"
POISON_POSITION = -1


def _same_contents(source: Type, result: Type, error: type[InvalidError] = WrongTypeError) -> None:
    if result.kind != source.kind:
        raise error(f"expected a {source.kind} type, found {result}")
    if result.element != source.element:
        raise error(f"the element type is {source.element} in {source}, but {result.element} in {result}")
    if source.kind == "memref" and source.attribute != result.attribute:
        raise error(f"{source} and {result} are in different memory spaces")


def verify_window(whole: Type, window: Window) -> None:
    if len(window) != whole.rank:
        raise InvalidError(f"{whole} has rank {whole.rank}, but the slice has {len(window)} offsets, sizes and strides")
    for dim, (extent, part) in enumerate(zip(whole.dims, window, strict=True)):
        offset, size, stride = static(part.offset), static(part.size), static(part.stride)
        if (offset or 0) < 0 or (size or 0) < 0:
            what = f"offset {offset}" if (offset or 0) < 0 else f"size {size}"
            raise InvalidError(f"dim {dim} has {what}, which is negative")
        if extent is None or offset is None:
            continue
        if offset >= extent:
            raise InvalidError(f"dim {dim} is out of bounds: offset {offset} is not below its size {extent}")
        if size is not None and stride is not None and (last := offset + (size - 1) * stride) >= extent:
            raise InvalidError(
                f"dim {dim} is out of bounds: the last index is {offset} + ({size} - 1)*{stride} = {last}, "
                f"but its size is {extent}"
            )


def match_dims(
    sizes: Sequence[object], full: Sequence[T], reduced: Sequence[T], same: Callable[[T, T], bool] = operator.eq
) -> tuple[int, ...] | None:
    """The dims of `full` that spell `reduced`, when only dims of size 1 are left out."""
    kept: list[int] = []
    for dim, entry in enumerate(full):
        if len(kept) < len(reduced) and same(entry, reduced[len(kept)]):
            kept.append(dim)
        elif sizes[dim] != 1:
            return None
    return tuple(kept) if len(kept) == len(reduced) else None


def verify_slice(whole: Type, window: Window, part: Type) -> tuple[int, ...]:
    """Checks a tensor or memref slice, and decides once which dims it keeps."""
    verify_window(whole, window)
    full = slice_type(whole, window, range(len(window)))
    _same_contents(whole, part)
    kept = match_dims(full.dims, full.dims, part.dims) if part.ranked else None
    if kept is None:
        raise WrongTypeError(f"the sizes {show_dims(full.dims)} give {full} or that without unit dims, not {part}")
    if whole.kind != "memref" or (full.dims, full.layout) == (part.dims, part.layout):
        return kept
    wanted, declared = strided_layout(full), part.strided
    if declared is None or declared.offset != wanted.offset or not _strides_agree(full, part):
        found = f"has {declared}" if declared else "has no strides"
        raise WrongTypeError(f"this slice has layout {wanted} (before unit dims are dropped), but {part} {found}")
    pairs = [list(zip(t.dims, layout.strides, strict=True)) for t, layout in ((full, wanted), (part, declared))]
    return match_dims(full.dims, pairs[0], pairs[1]) or kept


def _strides_agree(full: Type, part: Type) -> bool:
    """LLVM drops, from the left, each unit dim whose stride occurs more often before the slice than after it."""
    wanted, declared = strided_layout(full).strides, strided_layout(part).strides
    if full.rank == part.rank:
        return wanted == declared
    drops_all = full.dims.count(1) == full.rank - part.rank
    surplus = Counter(wanted)
    surplus.subtract(declared)
    kept = []
    for size, stride in zip(full.dims, wanted, strict=True):
        if size == 1 and (drops_all or surplus[stride] > 0):
            surplus[stride] -= 1
        else:
            kept.append(stride)
    return tuple(kept) == declared


def verify_groups(groups: Groups, rank: int) -> None:
    listed = [dim for group in groups for dim in group]
    if not all(groups):
        raise InvalidError(f"the reassociation {show_groups(groups)} has an empty group")
    if groups and listed != list(range(rank)):
        raise InvalidError(f"the reassociation {show_groups(groups)} must list the dims 0 to {rank - 1}, in order")


def _verify_reassociation(small: Type, large: Type, groups: Groups) -> None:
    require(small.ranked and large.ranked, "a reshape by reassociation needs ranked types")
    verify_groups(groups, large.rank)
    if len(groups) != small.rank:
        raise WrongTypeError(f"{small} has rank {small.rank}, but the reassociation has {len(groups)} groups")
    if not groups and small.kind == "memref" and any(size != 1 for size in large.dims):
        raise InvalidError(f"a memref of rank 0 has one element, so every dim of {large} must be 1")
    for number, (group, size) in enumerate(zip(groups, collapsed_dims(large.dims, groups), strict=True)):
        if size != small.dims[number]:
            raise WrongTypeError(
                f"group {number} is {show_dims(large.dims[dim] for dim in group)} = {show_static(size)}, "
                f"but dim {number} of {small} is {show_static(small.dims[number])}"
            )


def _verify_layout(wanted: Type, declared: Type) -> None:
    if wanted.layout != declared.layout:
        raise WrongTypeError(f"the result has type {wanted}, not {declared}")


def verify_collapse(source: Type, groups: Groups, result: Type) -> None:
    _same_contents(source, result)
    _verify_reassociation(result, source, groups)
    _verify_layout(collapse_type(source, groups), result)


def verify_expand(source: Type, groups: Groups, output_shape: Shape | None, result: Type) -> None:
    _same_contents(source, result)
    _verify_reassociation(source, result, groups)
    _verify_layout(expand_type(source, groups, result.dims), result)
    if output_shape is None:
        return
    require(
        len(output_shape) == result.rank,
        f"output_shape has {len(output_shape)} sizes for a result of rank {result.rank}",
    )
    for dim, (declared, size) in enumerate(zip(result.dims, map(static, output_shape), strict=True)):
        if source.kind == "memref" and declared not in (None, size):
            raise WrongTypeError(f"output_shape gives dim {dim} size {show_static(size)}, but {result} has {declared}")


def _compatible(left: Sequence[Static], right: Sequence[Static], what: str) -> None:
    for dim, (a, b) in enumerate(zip(left, right, strict=True)):
        if None not in (a, b) and a != b:
            raise InvalidError(f"a cast cannot change {what.format(dim)} from {a} to {b}")


def verify_cast(source: Type, result: Type) -> None:
    _same_contents(source, result, InvalidError)
    require(source.kind == "tensor" or source.ranked or result.ranked, "memref.cast needs a ranked type on one side")
    if not (source.ranked and result.ranked):
        return
    require(source.rank == result.rank, f"a cast cannot change the rank from {source.rank} to {result.rank}")
    _compatible(source.dims, result.dims, "dim {}")
    if source.layout != result.layout:
        before, after = strided_layout(source), strided_layout(result)
        _compatible(before.strides, after.strides, "the stride of dim {}")
        _compatible([before.offset], [after.offset], "the offset")


def _verify_count(source: Type, result: Type) -> None:
    if source.ranked and result.ranked and None not in source.dims + result.dims:
        before, after = source.element_count, result.element_count
        require(before == after, f"{source} has {before} elements, but {result} has {after}")


def verify_tensor_reshape(source: Type, shape: Type, result: Type) -> None:
    _same_contents(source, result)
    _verify_count(source, result)
    integers = shape.element == "index" or shape.is_signless
    require(shape.kind == "tensor" and shape.rank == 1 and integers, f"{shape} is not a 1-D tensor of integers")
    if result.ranked and shape.dims[0] != result.rank:
        raise InvalidError(f"the shape operand has length {show_dims(shape.dims)}, but {result} has rank {result.rank}")


def verify_shape_cast(source: Type, result: Type) -> None:
    _same_contents(source, result)
    _verify_count(source, result)
    before, after = len(source.scalable), len(result.scalable)
    require(before == after, f"{source} has {before} scalable dims, but {result} has {after}")


def verify_position(whole: Type, position: Sequence[Index]) -> None:
    require(len(position) <= whole.rank, f"{len(position)} indices are too many for {whole}, of rank {whole.rank}")
    for dim, (index, extent) in enumerate(zip(position, whole.dims, strict=False)):
        if isinstance(index, int) and not POISON_POSITION <= index < (extent or 0):
            raise InvalidError(f"position {index} is out of bounds for dim {dim}, of size {extent}")


def verify_permutation(source: Type, entries: Sequence[Index]) -> list[int]:
    order = [entry for entry in entries if isinstance(entry, int)]
    if len(order) < len(entries) or sorted(order) != list(range(source.rank)):
        raise InvalidError(f"the permutation must list each of the {source.rank} dims of {source} once")
    return order


def verify_strided_slice(source: Value, window: Window) -> None:
    for dim, (extent, (offset, size, stride)) in enumerate(zip(source.shape, window, strict=True)):
        require(stride == 1, f"vector.extract_strided_slice needs stride 1; dim {dim} has another")
        if not isinstance(extent, int):
            require((offset, size) == (0, extent), f"dim {dim} is scalable, so the slice must take all of it")
        elif not (isinstance(offset, int) and isinstance(size, int)):
            raise InvalidError(f"vector.extract_strided_slice needs a constant offset and size in dim {dim}")
        elif not 0 <= offset < offset + size <= extent:
            raise InvalidError(f"dim {dim} has size {extent}, which does not hold {size} elements from offset {offset}")


def verify_broadcast(source: Type, result: Type) -> None:
    require(result.kind == "vector" and source.kind in ("vector", "scalar"), f"cannot broadcast {source} to {result}")
    require(source.element == result.element, f"a broadcast cannot change {source.element} to {result.element}")
    added = result.rank - source.rank
    require(added >= 0, f"a broadcast cannot lower the rank from {source.rank} to {result.rank}")
    for dim, size in enumerate(source.dims):
        before, after = (size, dim in source.scalable), (result.dims[dim + added], dim + added in result.scalable)
        require(
            before in (after, (1, False)),
            f"dim {dim} of {source} neither equals dim {dim + added} of {result} nor is 1",
        )
