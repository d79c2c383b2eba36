"""The chain's ops that keep all elements in their order."""

from collections.abc import Sequence

from rewrite_core.advice.shapes import reassociation_between
from rewrite_core.algebra.conditions import at_least
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Groups, Shape
from rewrite_core.algebra.index import Index, floordiv, product
from rewrite_core.algebra.notation import show, show_list
from rewrite_core.chain.definitions import ChainOp
from rewrite_core.chain.operands import Operands, given
from rewrite_core.ir import inference, verify
from rewrite_core.ir.errors import InvalidError, require
from rewrite_core.ir.primitives import Cast, ShapeCast, Value
from rewrite_core.ir.types import Static, Type, show_dims, static
from rewrite_core.rewrite.rules.build import expand
from rewrite_core.syntax.entries import Entries, parse_shape

INFERRED = -1


def shape_entries(op: ChainOp) -> Entries:
    return given(op.output_shape if op.shape is None else op.shape, "a shape")


def result_dims(op: ChainOp, operands: Operands) -> tuple[Static, ...]:
    return parse_shape(shape_entries(op), operands.limits)


def with_inferred_size(sizes: Shape, count: Index) -> Shape:
    """The sizes that hold `count` elements, where one of them may be -1."""
    if INFERRED not in sizes:
        return sizes
    require(sizes.count(INFERRED) == 1, f"only one size in {show_list(sizes)} can be -1")
    known = product(size for size in sizes if size != INFERRED)
    require(at_least(known, 1) is not False, f"the other sizes in {show_list(sizes)} must be positive")
    if isinstance(count, int) and isinstance(known, int):
        require(count % known == 0, f"no size fits the -1: {count} is not a multiple of {show(known)}")
    missing = Facts([at_least(known, 1)]).normal(floordiv(count, known))
    return tuple(missing if size == INFERRED else size for size in sizes)


def dims_holding(count: Static, dims: Sequence[Static]) -> tuple[Static, ...]:
    """Like `with_inferred_size`, for types: beside a `?`, a -1 is a `?` too."""
    if count is None or None in dims:
        return tuple(None if size == INFERRED else size for size in dims)
    return tuple(map(static, with_inferred_size(tuple(size or 0 for size in dims), count)))


def _target_dims(op: ChainOp, source: Value, operands: Operands) -> tuple[Static, ...]:
    dims = operands.static(shape_entries(op))
    if INFERRED not in dims:
        return result_dims(op, operands)
    return dims_holding(static(product(source.shape)), dims)


def _groups(op: ChainOp, large: Sequence[Static], small: Sequence[Static] | None) -> Groups:
    if op.reassociation is not None:
        groups = tuple(map(tuple, op.reassociation))
        verify.verify_groups(groups, len(large))
        return groups
    if small is None:
        raise InvalidError("it needs a reassociation")
    if (found := reassociation_between(large, small)) is None:
        shapes = f"{show_dims(large)} and {show_dims(small)}"
        raise InvalidError(f"it needs a reassociation: none joins {shapes} in just one way")
    return found


def _expanded_shape(op: ChainOp, source: Value, operands: Operands) -> Shape:
    """With a reassociation, each group may have a -1 of its own."""
    shape = operands.indices(op.shape if op.output_shape is None else op.output_shape, "an output_shape")
    groups = op.reassociation
    if not groups or len(groups) != source.type.rank or [dim for g in groups for dim in g] != list(range(len(shape))):
        return with_inferred_size(shape, product(source.shape))
    parts = (tuple(shape[dim] for dim in group) for group in groups)
    return tuple(size for part in map(with_inferred_size, parts, source.shape) for size in part)


def expand_shape(op: ChainOp, source: Value, operands: Operands) -> Value:
    shape, type_ = _expanded_shape(op, source, operands), source.type
    dims = [static(size) for size in shape]
    require(all((size or 0) >= 0 for size in dims), f"the shape {show_dims(dims)} has a negative size")
    groups = _groups(op, dims, type_.dims)
    require(len(groups) == type_.rank, f"{type_} has rank {type_.rank}, but there are {len(groups)} groups")
    for number, (actual, size) in enumerate(zip(type_.dims, inference.collapsed_dims(dims, groups), strict=True)):
        parts = show_dims(dims[dim] for dim in groups[number])
        message = f"group {number} is {parts} = {size}, but dim {number} of {type_} is {actual}"
        require(None in (actual, size) or actual == size, message)
    return expand(source, groups, shape)


def collapse_shape(op: ChainOp, source: Value, operands: Operands) -> Value:
    if op.shape is None and op.output_shape is None:
        return inference.make_collapse(source, _groups(op, source.type.dims, None))
    target = _target_dims(op, source, operands)
    result = inference.make_collapse(source, _groups(op, source.type.dims, target))
    require(target == result.type.dims, f"the groups give {show_dims(result.type.dims)}, not {show_dims(target)}")
    return result


def cast(op: ChainOp, source: Value, operands: Operands) -> Value:
    type_ = source.type.reshaped(result_dims(op, operands), source.type.layout)
    verify.verify_cast(source.type, type_)
    return Cast(type_, source)


def vector_of(source: Value, dims: Sequence[Static]) -> Type:
    is_valid = all(size is not None and size > 0 for size in dims)
    require(is_valid, f"a vector's sizes must be static and positive, not {show_dims(dims)}")
    return source.type.reshaped(dims)


def shape_cast(op: ChainOp, source: Value, operands: Operands) -> Value:
    return ShapeCast(vector_of(source, _target_dims(op, source, operands)), source)
