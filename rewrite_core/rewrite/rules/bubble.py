"""Moves a slice above a reshape, and on request a reshape above a slice."""

from rewrite_core.algebra.conditions import at_least, equal, less
from rewrite_core.algebra.geometry import Range, Shape, consecutive_groups, linearize
from rewrite_core.algebra.index import Index, floordiv, mod, product
from rewrite_core.algebra.notation import show, show_factor, show_linearization, show_list, show_shape, show_working
from rewrite_core.dialects import op_name
from rewrite_core.ir.inference import make_collapse, make_slice
from rewrite_core.ir.primitives import Collapse, Expand, Reshape, Slice, Value
from rewrite_core.rewrite.contiguity import analyse
from rewrite_core.rewrite.group_slice import GroupSlice
from rewrite_core.rewrite.reassociation import blocks_of
from rewrite_core.rewrite.rules import build
from rewrite_core.rewrite.rules.rule import Derivation, rule


def _bubble(op: Slice, reshape: Reshape, derivation: Derivation) -> Value:
    facts, source = derivation.facts, reshape.source
    derivation.matched(reshape)
    groups = analyse(blocks_of(reshape, facts), source.shape, reshape.shape, op.window, facts)
    derivation.require_groups(groups)
    facts = derivation.facts
    window = tuple(part for group in groups for part in group.source_window)
    if source.type.kind == "vector":
        position, found = ([part.offset for part in parts] for parts in (op.window, window))
        flat = facts.simplify(linearize(position, reshape.shape))
        down, up = show_linearization(position, reshape.shape), show_linearization(found, source.shape)
        derivation.lines = [
            f"linearize {show_list(position)} in {show_shape(reshape.shape)}: {show_working(down, flat)}",
            f"delinearize {show(flat)} in {show_shape(source.shape)}: {up}, which is {show_list(found)}",
        ]
        return slice_vector(op, source, window, derivation)
    kept: list[int] = []
    parts: list[tuple[int, Shape]] = []
    for group in groups:
        sizes = tuple(op.window[dim].size for dim in group.dims if dim in op.kept)
        dims = _dims_to_keep(group, source) if sizes else []
        kept += dims
        if sizes:
            parts.append((len(dims), sizes))
    untouched = len(kept) == len(window) and build.takes_whole(window, source.shape, facts)
    return build.regroup(source if untouched else make_slice(source, window, kept), parts, facts)


def _dims_to_keep(group: GroupSlice, source: Value) -> list[int]:
    if source.type.kind != "memref":
        return list(group.source_dims)
    # Collapsing a unit dim into a dynamic one would lose the static stride.
    moving = [dim for dim, part in zip(group.source_dims, group.source_window, strict=True) if part.size != 1]
    return moving or list(group.source_dims[-1:])


def slice_vector(op: Slice, source: Value, window: tuple[Range, ...], derivation: Derivation) -> Value:
    """A `vector.extract` moves only as a `vector.extract`."""
    facts = derivation.facts
    if op_name(op) == "vector.extract" and build.position_length(source, window, len(op.shape), facts) is None:
        counts = ", ".join(dict.fromkeys(show(product(source.shape[dim:])) for dim in range(len(window) + 1)))
        derivation.refuse(
            f"the result has {show(product(op.shape))} elements, but a vector.extract of {show_shape(source.shape)} "
            f"takes whole trailing dims: {counts} elements",
            "unwritable",
        )
    return build.vector_slice(source, window, len(op.shape), facts)


@rule(Slice)
def bubble_slice_above_expand(op: Slice, derivation: Derivation) -> Value | None:
    """slice(expand(x)) becomes expand(slice(x)), when the slice takes evenly spaced elements of each group."""
    return _bubble(op, op.source, derivation) if isinstance(op.source, Expand) else None


@rule(Slice)
def bubble_slice_above_collapse(op: Slice, derivation: Derivation) -> Value | None:
    """slice(collapse(x)) becomes collapse(slice(x)), when the slice of each merged dim is a box in its group."""
    return _bubble(op, op.source, derivation) if isinstance(op.source, Collapse) else None


@rule(Slice)
def bubble_slice_above_shape_cast(op: Slice, derivation: Derivation) -> Value | None:
    """A slice of a shape_cast or tensor.reshape reads the source: its position is flattened, then split again."""
    if not isinstance(op.source, Reshape) or isinstance(op.source, (Expand, Collapse)):
        return None
    return _bubble(op, op.source, derivation)


@rule(Expand, on_request=True)
def hoist_expand_above_slice(op: Expand, derivation: Derivation) -> Value | None:
    """expand(slice(x)) becomes slice(expand(x)), when the source and the offset divide into the new rows."""
    if not isinstance(inner := op.source, Slice) or not op.groups:
        return None
    derivation.matched(inner)
    targets = dict(zip(inner.kept, op.groups, strict=True))
    extents: list[Shape] = []
    window: list[Range] = []
    kept: list[int] = []
    for dim, (part, extent) in enumerate(zip(inner.window, inner.source.shape, strict=True)):
        sizes = tuple(op.shape[d] for d in targets.get(dim, ())) or (1,)
        if dim in targets:
            kept += range(len(window), len(window) + len(sizes))
        # Unit dims at either end are unit dims of the source too.
        longer = [n for n, size in enumerate(sizes) if size != 1] or [len(sizes) - 1]
        before, after = longer[0], len(sizes) - 1 - longer[-1]
        new_extents: Shape = (extent,)
        parts = [part]
        if len(longer) > 1:
            new_extents, parts = _in_rows(dim, part, extent, sizes[before : longer[-1] + 1], derivation)
        extents.append((1,) * before + tuple(map(derivation.facts.simplify, new_extents)) + (1,) * after)
        window += [Range(0, 1)] * before + parts + [Range(0, 1)] * after
    facts = derivation.facts
    expanded = build.regroup(inner.source, [(1, sizes) for sizes in extents], facts)
    return make_slice(expanded, build.simplified(window, facts), kept)


def _in_rows(dim: int, part: Range, extent: Index, sizes: Shape, derivation: Derivation) -> tuple[Shape, list[Range]]:
    """The extents that a dim must split into, for `part` to be a box of `sizes` in them; and that box."""
    facts = derivation.facts
    rows, *middle, columns = sizes
    backwards = facts.proves(less(part.stride, 0))
    if not backwards:
        otherwise = f"dim {dim} has stride {show(part.stride)}"
        derivation.require(at_least(part.stride, 1), f"dim {dim} runs forwards", otherwise, "unproved")
    step = -part.stride if backwards else part.stride
    row = facts.simplify(product(middle) * columns * step)
    derivation.require(at_least(row, 1), f"the rows of dim {dim} are not empty", f"the rows of dim {dim} are empty")
    rows_of = f"rows of {show(row)}"
    otherwise = f"dim {dim} has size {show(extent)}, which is no multiple of {show(row)}"
    claim = f"dim {dim}, of size {show(extent)}, splits into {rows_of}"
    derivation.require(equal(mod(extent, row), 0), claim, otherwise)
    first_row, column = floordiv(part.offset, row), mod(part.offset, row)
    starts_row = at_least(column, row - step) if backwards else less(column, step)
    otherwise = f"dim {dim} starts at {show(part.offset)}, in the middle of one of the {rows_of}"
    derivation.require(starts_row, f"offset {show(part.offset)} starts one of the {rows_of}", otherwise)
    working = f"{show_factor(part.offset)} floordiv {show_factor(row)}"
    derivation.show(f"dim {dim}: offset = {working} = {show(facts.simplify(first_row))}")
    if backwards:
        outer = [Range(first_row, rows, -1), *(Range(size - 1, size, -1) for size in middle)]
        column = column - row + columns * step
    else:
        outer = [Range(first_row, rows), *(Range(0, size) for size in middle)]
        column = 0 if step == 1 else column
    return (floordiv(extent, row), *middle, columns * step), [*outer, Range(column, columns, part.stride)]


@rule(Collapse, on_request=True)
def hoist_collapse_above_slice(op: Collapse, derivation: Derivation) -> Value | None:
    """collapse(slice(x)) becomes slice(collapse(x)), when the slice takes evenly spaced elements of each group."""
    if not isinstance(inner := op.source, Slice) or not op.groups:
        return None
    derivation.matched(inner)
    # A dropped dim inside a group joins it; one between groups is a group of its own, dropped again.
    spans = {inner.kept[group[0]]: inner.kept[group[-1]] + 1 for group in op.groups}
    starts = [dim for dim in range(len(inner.window)) if not any(start < dim < end for start, end in spans.items())]
    groups = consecutive_groups(spans.get(start, start + 1) - start for start in starts)
    collapsed = derivation.require_contiguous_memory(make_collapse(inner.source, groups))
    blocks = [((dim,), group) for dim, group in enumerate(groups)]
    found = analyse(blocks, collapsed.shape, inner.source.shape, inner.window, derivation.facts)
    derivation.require_groups(found)
    return make_slice(
        collapsed, tuple(group.flat for group in found), [d for d, start in enumerate(starts) if start in spans]
    )
