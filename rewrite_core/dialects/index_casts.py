"""The casts between indices and other integers."""

from collections.abc import Sequence

from rewrite_core.algebra.conditions import at_least
from rewrite_core.algebra.index import Index, mod
from rewrite_core.dialects.elementwise import (
    require_elements,
    require_same_shape,
)
from rewrite_core.dialects.formats import conversion
from rewrite_core.dialects.integer_functions import resizing
from rewrite_core.ir.definition import Context, OpDefinition, cannot_infer
from rewrite_core.ir.errors import NotModelledError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Apply, Number, Value
from rewrite_core.ir.types import Type
from rewrite_core.syntax.directives import flag
from rewrite_core.syntax.format import Format


def _verify_index_cast(op: Instance) -> None:
    source = op.value("in").type
    for type_ in (source, op.type):
        require_elements(type_.scalar if type_.kind == "memref" else type_, "integers or indices")
    require((source.element == "index") != (op.type.element == "index"), "one side must be index")
    require_same_shape(source, op.type)


def _resized(number: Index, source_bits: int, bits: int, signed: bool) -> Index:
    """An integer in another width. Numbers are signed, except that an `i1` is 0 or 1."""
    if bits == 1:
        return mod(number, 2)
    if bits < source_bits:
        half = 1 << (bits - 1)
        return mod(number + half, 2 * half) - half
    if source_bits == 1:
        return -number if signed else number
    return number if signed or bits == source_bits else mod(number, 2**source_bits)


def resized_value(source: Value, type_: Type, signed: bool, not_negative: bool) -> Value:
    before, after = source.type.integer_bits or 0, type_.integer_bits or 0
    is_modelled = type_.kind != "memref" and type_.ranked and max(before, after) <= 64
    require(is_modelled, f"it casts {source.type}", NotModelledError)
    if type_.kind == "scalar":
        needs = at_least(source.number, 0) if not_negative else True
        return Number(type_, _resized(source.number, before, after, signed), (source.number,), needs)
    name = "arith.index_cast" if signed else "arith.index_castui"
    return Apply(type_, resizing(name, signed, ("nneg",) if not_negative else ()), (source,))


def _index_cast(op: Instance, _: Context) -> Sequence[Value]:
    return [resized_value(op.value("in"), op.type, op.name == "arith.index_cast", op.flag("nonNeg"))]


_CAST = Format(conversion("in", flag(" nneg", "nonNeg")))


DEFINITIONS = tuple(
    OpDefinition(
        name=name,
        format=_CAST,
        effects="pure",
        infer=cannot_infer,
        verify=_verify_index_cast,
        meaning=_index_cast,
        spelling=None,
    )
    for name in ("arith.index_cast", "arith.index_castui")
)
