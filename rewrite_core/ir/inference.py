"""Result types as LLVM 22 infers them, and ops built with those types."""

import math
from collections.abc import Sequence

from rewrite_core.algebra.conditions import VSCALE
from rewrite_core.algebra.geometry import Groups, Shape, Window
from rewrite_core.algebra.index import Index, terms_of
from rewrite_core.ir.errors import InvalidError
from rewrite_core.ir.primitives import Collapse, Expand, Slice, Transpose, Value
from rewrite_core.ir.types import Layout, Static, Type, static, times


def strided_layout(type_: Type) -> Layout:
    if (layout := type_.strided) is None:
        raise InvalidError(f"the layout of {type_} has no strides")
    return layout


def vector_type(like: Type, shape: Sequence[Index]) -> Type:
    (unit,) = VSCALE.terms
    if any(not isinstance(size, int) and list(size.terms) != [unit] for size in shape):
        raise InvalidError("a vector's size must be a constant, or a constant times vscale")
    scalable = tuple(dim for dim, size in enumerate(shape) if not isinstance(size, int))
    return like.reshaped((sum(terms_of(size).values()) for size in shape), scalable=scalable)


def slice_type(source: Type, window: Window, kept: Sequence[int]) -> Type:
    sizes = [window[dim].size for dim in kept]
    if source.kind == "vector":
        return vector_type(source, sizes) if kept else source.scalar
    if source.kind == "tensor":
        return source.reshaped(map(static, sizes))
    strides, offset = strided_layout(source)
    for part, stride in zip(window, strides, strict=True):
        term = times(static(part.offset), stride)
        offset = None if offset is None or term is None else offset + term
    layout = Layout(tuple(times(strides[dim], static(window[dim].stride)) for dim in kept), offset)
    return source.reshaped(map(static, sizes), layout)


def expand_type(source: Type, groups: Groups, dims: Sequence[Static]) -> Type:
    if source.has_identity_layout:
        return source.reshaped(dims)
    layout = strided_layout(source)
    strides: list[Static] = [1] * len(dims)
    for group, innermost in zip(groups, layout.strides, strict=True):
        stride = innermost
        for dim in reversed(group):
            strides[dim], stride = stride, times(stride, dims[dim])
    return source.reshaped(dims, Layout(tuple(strides), layout.offset))


def collapsed_dims(dims: Sequence[Static], groups: Groups) -> tuple[Static, ...]:
    parts = ([dims[dim] for dim in group] for group in groups)
    return tuple(None if None in part else math.prod(size or 0 for size in part) for part in parts)


def collapse_type(source: Type, groups: Groups) -> Type:
    dims = collapsed_dims(source.dims, groups)
    if source.has_identity_layout:
        return source.reshaped(dims)
    layout = strided_layout(source)
    strides = tuple(
        _collapsed_stride(source.dims, layout.strides, number, group) for number, group in enumerate(groups)
    )
    return source.reshaped(dims, Layout(strides, layout.offset))


def _collapsed_stride(dims: Sequence[Static], strides: Sequence[Static], number: int, group: Sequence[int]) -> Static:
    innermost = next((dim for dim in reversed(group) if dims[dim] != 1), group[0])
    result = needed = None if dims[innermost] is None and innermost != group[0] else strides[innermost]
    for dim in reversed(group[:-1]):
        needed = times(needed, dims[dim + 1])
        if dims[dim] != 1 and None not in (needed, strides[dim]) and needed != strides[dim]:
            raise InvalidError(
                f"group {number} is not contiguous in memory: dim {dim} has stride {strides[dim]}, needs {needed}"
            )
    return result


def make_slice(source: Value, window: Window, kept: Sequence[int] | None = None) -> Slice:
    kept = tuple(range(len(window)) if kept is None else kept)
    return Slice(slice_type(source.type, window, kept), source, window, kept)


def make_expand(source: Value, groups: Groups, shape: Shape) -> Expand:
    return Expand(expand_type(source.type, groups, [static(size) for size in shape]), source, groups, shape)


def make_collapse(source: Value, groups: Groups) -> Collapse:
    return Collapse(collapse_type(source.type, groups), source, groups)


def transposed_type(source: Type, permutation: Sequence[int]) -> Type:
    dims = [source.dims[dim] for dim in permutation]
    if source.kind == "memref":
        strides, offset = strided_layout(source)
        return source.reshaped(dims, Layout(tuple(strides[dim] for dim in permutation), offset))
    return source.reshaped(dims, scalable=tuple(n for n, dim in enumerate(permutation) if dim in source.scalable))


def make_transpose(source: Value, permutation: Sequence[int]) -> Transpose:
    return Transpose(transposed_type(source.type, permutation), source, tuple(permutation))
