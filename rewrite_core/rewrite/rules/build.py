"""Builds the ops that rules put in place, with whatever casts their types need."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Groups, Range, Shape, Window, consecutive_groups, whole
from rewrite_core.algebra.index import Index
from rewrite_core.ir.errors import InvalidError
from rewrite_core.ir.inference import collapsed_dims, make_collapse, make_expand, make_slice, vector_type
from rewrite_core.ir.primitives import Broadcast, Cast, Insert, ShapeCast, Slice, Value
from rewrite_core.ir.types import Static, Type, static
from rewrite_core.ir.verify import verify_slice
from rewrite_core.rewrite.reassociation import blocks_between, join, same_shape


def simplified(window: Iterable[Range], facts: Facts) -> Window:
    return tuple(Range(*map(facts.simplify, part)) for part in window)


def takes_all(part: Range, extent: Index, facts: Facts) -> bool:
    in_order = part.size == 1 or facts.equal(part.stride, 1)
    return in_order and facts.equal(part.size, extent) and facts.equal(part.offset, 0)


def takes_whole(window: Window, shape: Shape, facts: Facts) -> bool:
    return all(takes_all(part, extent, facts) for part, extent in zip(window, shape, strict=True))


def with_type(value: Value, type_: Type) -> Value:
    """The value as `type_`, which has the same elements."""
    if value.type == type_:
        return value
    if "scalar" in (value.type.kind, type_.kind) or type_.kind == "vector":
        if type_.kind == "scalar":
            return make_slice(value, (Range(0, 1),) * len(value.shape), ())
        return (Broadcast if value.type.kind == "scalar" else ShapeCast)(type_, value)
    if value.site is None and isinstance(value, Slice) and type_.kind == "memref":
        with suppress(InvalidError):  # a subview may spell its layout in any way that has the same numbers
            return replace(value, type=type_, kept=verify_slice(value.source.type, value.window, type_))
    ours, theirs = value.type.strided, type_.strided
    if type_.kind == "memref" and ours and theirs and value.type.rank == type_.rank:
        for dim, (size, got, wanted) in enumerate(zip(value.type.dims, ours.strides, theirs.strides, strict=True)):
            if size == 1 and None not in (got, wanted) and got != wanted:
                raise InvalidError(
                    f"the addresses would be the same, but unit dim {dim} would have stride {got} where the "
                    f"result's type has {wanted}, and no cast can change a static stride"
                )
    return Cast(type_, value)


def with_dims(value: Value, dims: Sequence[Static]) -> Value:
    if value.type.dims == tuple(dims):
        return value
    return Cast(value.type.reshaped(dims, value.type.layout), value)


def expand(source: Value, groups: Groups, shape: Shape) -> Value:
    """A source dim must be dynamic exactly when its group is."""
    wanted = collapsed_dims([static(size) for size in shape], groups)
    return make_expand(with_dims(source, wanted), groups, shape)


def insert(source: Value, dest: Value, window: Window, kept: Sequence[int]) -> Value:
    """Each size is static in the window exactly when it is in the source's type."""
    parts = [part if dim in kept else part._replace(size=1) for dim, part in enumerate(window)]
    for dim, size in zip(kept, source.type.dims, strict=True):
        if size is not None and source.type.kind == "tensor":
            parts[dim] = parts[dim]._replace(size=size)
    if source.type.kind == "tensor":
        source = with_dims(source, [static(parts[dim].size) for dim in kept])
    return Insert(dest.type, source, tuple(parts), tuple(kept), dest)


def regroup(value: Value, parts: Sequence[tuple[int, Shape]], facts: Facts) -> Value:
    """Each part names how many of the value's dims it covers, and the sizes that they become."""
    pieces: list[tuple[int, Shape]] = []
    for (count, sizes), dims in zip(parts, consecutive_groups(count for count, _ in parts), strict=True):
        unchanged = count == len(sizes) and (count == 1 or same_shape([value.shape[d] for d in dims], sizes, facts))
        pieces += [(1, (size,)) for size in sizes] if unchanged else [(count, sizes)]
    if any(count > 1 or not sizes for count, sizes in pieces):
        value = make_collapse(value, consecutive_groups(count for count, sizes in pieces if sizes))
    if any(len(sizes) > 1 or not count for count, sizes in pieces):
        groups = consecutive_groups(len(sizes) for count, sizes in pieces if count)
        # A dim that is only passed through keeps its static size, or its `?`, so that it needs no cast.
        shape: Shape = ()
        for dim, (count, sizes) in enumerate(pieces):
            known = value.type.dims[dim] if count and len(sizes) == 1 else None
            shape += tuple(map(facts.simplify, sizes)) if known is None else (known,)
        value = expand(value, groups, shape)
    return value


def reshape_to(value: Value, shape: Shape, facts: Facts) -> Value:
    """Nothing, one reshape, or a collapse and then an expand."""
    if value.type.kind in ("vector", "scalar"):
        return value if value.shape == shape else with_type(value, vector_type(value.type, shape))
    blocks = blocks_between(value.shape, shape, facts)
    return regroup(value, [(len(dims), tuple(shape[d] for d in targets)) for dims, targets in blocks], facts)


def one_reshape(value: Value, shape: Shape, facts: Facts) -> Value | None:
    """The collapse or the expand that gives `shape`, if there is one."""
    small, large = sorted((value.shape, shape), key=len)
    if len(small) == len(large) or join(large, small, facts) is None:
        return None
    return reshape_to(value, tuple(map(facts.simplify, shape)), facts)


def position_length(source: Value, window: Window, rank: int, facts: Facts) -> int | None:
    """How many indices make the `vector.extract` that takes `window`, leaving `rank` dims if it can."""
    most = next((dim for dim, part in enumerate(window) if part.size != 1), len(window))
    partial = [dim for dim, part in enumerate(window) if not takes_all(part, source.shape[dim], facts)]
    fewest = partial[-1] + 1 if partial else 0
    return min(max(len(window) - rank, fewest), most) if fewest <= most else None


def vector_slice(source: Value, window: Window, rank: int, facts: Facts) -> Value:
    """A `vector.extract` where one will do, and otherwise a strided slice."""
    length = position_length(source, window, rank, facts)
    if length is None:
        return make_slice(source, tuple(part._replace(stride=1) if part.size == 1 else part for part in window))
    window = window[:length] + whole(source.shape[length:])
    return make_slice(source, window, range(length, len(window))) if length else source
