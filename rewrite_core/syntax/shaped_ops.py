"""Builds and verifies the reshapes, slices, inserts and casts from their fields."""

import math
import re
from collections.abc import Callable
from dataclasses import replace

from rewrite_core.algebra.conditions import bounded_symbol
from rewrite_core.algebra.geometry import Range, Shape, Window, at_position, whole
from rewrite_core.algebra.index import floordiv
from rewrite_core.ir import verify
from rewrite_core.ir.inference import InvalidError, make_slice, make_transpose, slice_type
from rewrite_core.ir.ops import (
    Broadcast,
    Cast,
    Collapse,
    Constant,
    Empty,
    Expand,
    Insert,
    ShapeCast,
    Slice,
    TensorReshape,
    Value,
)
from rewrite_core.ir.types import Type
from rewrite_core.ir.verify import WrongTypeError, require
from rewrite_core.syntax.cursor import UnknownMeaningError
from rewrite_core.syntax.fields import Fields
from rewrite_core.syntax.operands import Operands

# None: valid, but with no meaning that can be modelled, such as a cast of an unranked argument.
Builder = Callable[[Fields, Operands], Value | None]


def operand(
    fields: Fields, operands: Operands, type_: Type | None = None, number: int = 0, ranked: bool = True
) -> Value:
    type_ = type_ or fields.operand_types[number]
    dialect = fields.name.partition(".")[0]
    if type_.kind != dialect or (ranked and not type_.ranked):
        undefined = type_.element.startswith("!") and type_.kind == "scalar" and "." not in type_.element
        hint = f"; {type_} is not defined, so paste its line too" if undefined else ""
        raise InvalidError(f"{fields.name} takes a {'ranked ' * ranked}{dialect}, not {type_}{hint}")
    return operands.value(fields.operands[number], type_)


def window_of(fields: Fields, operands: Operands, shape: Shape) -> Window:
    offsets, sizes, strides = (operands.indices(fields.lists[key]) for key in ("offsets", "sizes", "strides"))
    if not len(offsets) == len(sizes) == len(strides):
        raise InvalidError(f"the slice has {len(offsets)} offsets, {len(sizes)} sizes and {len(strides)} strides")
    window = tuple(map(Range, offsets, sizes, strides))
    # LLVM 13 let a slice leave out trailing dims. Its `func` tells that from a mistake in today's syntax.
    may_be_short = operands.document.old_spelling_at is not None or fields.name.startswith("vector")
    return window + whole(shape[len(window) :]) if may_be_short else window


def _slice(fields: Fields, operands: Operands) -> Value:
    source, result = operand(fields, operands), fields.result_types[0]
    window = window_of(fields, operands, source.shape)
    return Slice(result, source, window, verify.verify_slice(source.type, window, result))


def _insert_slice(fields: Fields, operands: Operands) -> Value:
    source, dest = operand(fields, operands), _dest(fields, operands)
    window = window_of(fields, operands, dest.shape)
    return Insert(dest.type, source, window, verify.verify_slice(dest.type, window, source.type), dest)


def _dest(fields: Fields, operands: Operands) -> Value:
    result = fields.result_types[0]
    require(fields.operand_types[1:2] in ([], [result]), f"the destination must have the result's type, {result}")
    return operand(fields, operands, result, 1)


def _expand(fields: Fields, operands: Operands) -> Value:
    source, result = operand(fields, operands), fields.result_types[0]
    given = tuple(operands.indices(fields.lists["output_shape"])) if "output_shape" in fields.lists else None
    verify.verify_expand(source.type, fields.groups, given, result)
    fields.old_spelling |= given is None
    return Expand(result, source, fields.groups, _implied_shape(fields, source) if given is None else given)


def _implied_shape(fields: Fields, source: Value) -> Shape:
    """Before `output_shape`, a group could have one dynamic dim, and it took what the others left."""
    dims = fields.result_types[0].dims
    require(fields.groups or None not in dims, "a dynamic result needs an output_shape")
    shape: Shape = ()
    for number, (group, extent) in enumerate(zip(fields.groups, source.shape, strict=True)):
        known = [size for dim in group if (size := dims[dim]) is not None]
        if len(known) < len(group) and (len(known) < len(group) - 1 or 0 in known):
            raise InvalidError(f"the sizes of group {number} do not follow from the types, so it needs an output_shape")
        shape += tuple(floordiv(extent, math.prod(known)) if (size := dims[dim]) is None else size for dim in group)
    return shape or tuple(size or 0 for size in dims)


def _collapse(fields: Fields, operands: Operands) -> Value:
    source, result = operand(fields, operands), fields.result_types[0]
    verify.verify_collapse(source.type, fields.groups, result)
    return Collapse(result, source, fields.groups)


def _reshape(fields: Fields, operands: Operands) -> Value | None:
    source, result = operand(fields, operands, ranked=False), fields.result_types[0]
    shape = operand(fields, operands, number=1)
    verify.verify_tensor_reshape(source.type, shape.type, result)
    if not (source.type.ranked and result.ranked and shape.site):
        return None
    literals = shape.elements * (result.rank // max(len(shape.elements), 1)) if isinstance(shape, Constant) else ()
    sizes: Shape = tuple(int(word) for word in literals if re.fullmatch("[0-9]{1,18}", word))
    if len(sizes) != result.rank:
        sizes = tuple(bounded_symbol(f"{shape.name}[{dim}]", 0) for dim in range(result.rank))
    return TensorReshape(result, source, shape, operands.document.shapes.setdefault(shape.site, sizes))


def _cast(fields: Fields, operands: Operands) -> Value | None:
    source, result = operand(fields, operands, ranked=False), fields.result_types[0]
    verify.verify_cast(source.type, result)
    known = source.type.ranked or (isinstance(source, Cast) and (not result.ranked or result.rank == len(source.shape)))
    return Cast(result, source) if known else None


def _empty(fields: Fields, operands: Operands) -> Value:
    result, given = fields.result_types[0], operands.indices(fields.operands)
    require(result.kind == "tensor" and result.ranked, f"tensor.empty gives a ranked tensor, not {result}")
    require(len(given) == result.dims.count(None), f"{result} needs {result.dims.count(None)} sizes, not {len(given)}")
    return Empty(result, tuple(given.pop(0) if size is None else size for size in result.dims))


def _shape_cast(fields: Fields, operands: Operands) -> Value:
    source = operand(fields, operands)
    verify.verify_shape_cast(source.type, fields.result_types[0])
    return ShapeCast(fields.result_types[0], source)


def _broadcast(fields: Fields, operands: Operands) -> Value:
    verify.verify_broadcast(fields.operand_types[0], fields.result_types[0])
    return Broadcast(fields.result_types[0], operands.value(fields.operands[0], fields.operand_types[0]))


def _as_declared(op: Value, fields: Fields) -> Value:
    if fields.result_types and fields.result_types[0] != op.type:
        raise WrongTypeError(f"the result has type {op.type}, not {fields.result_types[0]}")
    return op


def _transpose(fields: Fields, operands: Operands) -> Value:
    source = operand(fields, operands)
    order = verify.verify_permutation(source.type, operands.indices(fields.lists["permutation"]))
    op, result = make_transpose(source, order), fields.result_types[0]
    if result != op.type and replace(result, scalable=op.type.scalable) == op.type:  # LLVM 22 compares only the sizes
        raise UnknownMeaningError(f"the scalable dims move with the others, which gives {op.type}")
    return _as_declared(op, fields)


def _strided_slice(fields: Fields, operands: Operands) -> Value:
    source = operand(fields, operands)
    window = window_of(fields, operands, source.shape)
    require(
        len(window) == source.type.rank, f"the slice has {len(window)} dims, but {source.type} has {source.type.rank}"
    )
    # In a scalable dim the size counts in units of vscale.
    parts = zip(window, source.type.dims, source.shape, strict=True)
    window = tuple(part._replace(size=extent) if part.size == base else part for part, base, extent in parts)
    verify.verify_strided_slice(source, window)
    return _as_declared(make_slice(source, window), fields) if window else ShapeCast(source.type, source)


def _position(fields: Fields, operands: Operands, vector: Value) -> tuple[Window, tuple[int, ...]]:
    position = operands.indices(fields.lists["position"])
    verify.verify_position(vector.type, position)
    window = at_position(position, vector.shape)
    return window, tuple(range(len(position), len(window)))


def _extract(fields: Fields, operands: Operands) -> Value | None:
    source = operand(fields, operands)
    op = make_slice(source, *_position(fields, operands, source))
    # LLVM lets a scalar and a vector of one element stand in for each other here.
    alike = {op.type.scalar, op.type.reshaped([1]), op.type.reshaped([1], scalable=(0,))}
    return (
        None
        if {op.type, *fields.result_types} <= alike and fields.result_types not in ([], [op.type])
        else _as_declared(op, fields)
    )


def _insert(fields: Fields, operands: Operands) -> Value:
    source, dest = operands.value(fields.operands[0], fields.operand_types[0]), _dest(fields, operands)
    window, kept = _position(fields, operands, dest)
    wanted = slice_type(dest.type, window, kept)
    if wanted != source.type:
        accepted = all(getattr(wanted, part) == getattr(source.type, part) for part in ("kind", "rank", "element"))
        error = UnknownMeaningError if accepted else InvalidError  # LLVM 22 compares only the ranks
        raise error(f"this position in {dest.type} holds {wanted}, not {source.type}")
    return Insert(dest.type, source, window, kept, dest)


BUILDERS: dict[str, Builder] = {
    "extract_slice": _slice,
    "subview": _slice,
    "insert_slice": _insert_slice,
    "expand_shape": _expand,
    "collapse_shape": _collapse,
    "reshape": _reshape,
    "cast": _cast,
    "empty": _empty,
    "shape_cast": _shape_cast,
    "broadcast": _broadcast,
    "transpose": _transpose,
    "extract_strided_slice": _strided_slice,
    "extract": _extract,
    "insert": _insert,
}
