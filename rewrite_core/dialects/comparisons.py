"""`arith.cmpi`, `arith.select`, and the casts between indices and other integers."""

from collections.abc import Callable, Sequence

from rewrite_core.algebra.conditions import Condition, all_of, any_of, at_least, equal, indicator, less, negation
from rewrite_core.algebra.index import Index, mod
from rewrite_core.dialects.common import infer_by, require_known, require_result
from rewrite_core.dialects.elementwise import (
    applied,
    listed_operands,
    mask_type,
    operand_type,
    predicate_format,
    require_elements,
    require_one_type,
    require_same_shape,
)
from rewrite_core.dialects.integer_functions import comparison, resizing
from rewrite_core.ir.definition import Context, OpDefinition, cannot_infer
from rewrite_core.ir.errors import NotModelledError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Apply, Number, Select, Value
from rewrite_core.ir.types import BOOL, Type
from rewrite_core.syntax.directives import attributes, flag, operand, result_type, type_of
from rewrite_core.syntax.format import Directive, Format
from rewrite_core.syntax.op_reader import OpReader, Typed
from rewrite_core.syntax.printer import Printer

PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")  # as the generic form numbers them


def _unsigned_less(left: Index, right: Index) -> Condition:
    """Read as unsigned, a negative number is larger than any other."""
    return any_of(
        (
            all_of((at_least(left, 0), less(right, 0))),
            all_of((less(left, right), any_of((at_least(left, 0), less(right, 0))))),
        )
    )


def compared(predicate: str, left: Index, right: Index) -> Condition:
    below: Callable[[Index, Index], Condition] = _unsigned_less if predicate.startswith("u") else less
    match predicate[-2:]:
        case "eq":
            return equal(left, right)
        case "ne":
            return negation(equal(left, right))
        case "lt":
            return below(left, right)
        case "gt":
            return below(right, left)
        case "le":
            return negation(below(right, left))
    return negation(below(left, right))


def _verify_cmpi(op: Instance) -> None:
    type_ = require_one_type(op, "integers or indices")
    require(op.keyword("predicate") in PREDICATES, f"the predicate must be one of {', '.join(PREDICATES)}")
    require(type_ == op.value("rhs").type, "it takes two integers or indices of one type")
    require_result(op, mask_type(op))


def compared_numbers(predicate: str, lhs: Value, rhs: Value) -> Number:
    return Number(BOOL, indicator(compared(predicate, lhs.number, rhs.number)), (lhs.number, rhs.number))


def _cmpi(op: Instance, _: Context) -> Sequence[Value]:
    predicate, lhs, rhs = op.keyword("predicate"), op.value("lhs"), op.value("rhs")
    if op.type == BOOL and lhs.type != BOOL:
        return [compared_numbers(predicate, lhs, rhs)]
    return [applied(op.type, comparison(predicate), (lhs, rhs))]


def _read_select_types(reader: OpReader) -> None:
    condition, result = Typed(BOOL, None), reader.typed()
    if reader.cursor.accept(","):
        condition, result = result, reader.typed()
    reader.types |= {"condition": [condition], "true_value": [result], "false_value": [result]}
    reader.set_results([result])


def _write_select_types(op: Instance, printer: Printer) -> str:
    condition = op.value("condition").type
    return printer.types([op.type] if condition == BOOL else [condition, op.type])


def _verify_select(op: Instance) -> None:
    condition = op.value("condition").type
    require_known(op.type, condition)
    require(op.value("true_value").type == op.value("false_value").type == op.type, "both arms have the result's type")
    has_shape = (condition.kind, condition.dims, condition.scalable) == (op.type.kind, op.type.dims, op.type.scalable)
    require(condition == BOOL or (condition.element == "i1" and has_shape), f"{condition} cannot select in {op.type}")


def _select(op: Instance, _: Context) -> Sequence[Value]:
    require(op.type.kind != "memref" and op.type.ranked, f"it chooses between values of {op.type}", NotModelledError)
    condition, then, otherwise = op.value("condition"), op.value("true_value"), op.value("false_value")
    require(condition.shape or None not in op.type.dims, "the arms may differ in shape", NotModelledError)
    return [Select(op.type, condition, then, otherwise)]


def _verify_index_cast(op: Instance) -> None:
    source = op.value("in").type
    for type_ in (source, op.type):
        require_elements(type_.scalar if type_.kind == "memref" else type_, "integers or indices")
    require((source.element == "index") != (op.type.element == "index"), "one side must be index")
    require_same_shape(source, op.type)


def resized(number: Index, source_bits: int, bits: int, signed: bool) -> Index:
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
        return Number(type_, resized(source.number, before, after, signed), (source.number,), needs)
    name = "arith.index_cast" if signed else "arith.index_castui"
    return Apply(type_, resizing(name, signed, ("nneg",) if not_negative else ()), (source,))


def _index_cast(op: Instance, _: Context) -> Sequence[Value]:
    return [resized_value(op.value("in"), op.type, op.name == "arith.index_cast", op.flag("nonNeg"))]


_CAST = Format(" ", operand("in"), flag(" nneg", "nonNeg"), attributes(), " : ", type_of("in"), " to ", result_type())
DEFINITIONS = (
    OpDefinition(
        name="arith.cmpi",
        format=predicate_format(
            PREDICATES, ",", listed_operands(("lhs", "rhs")), attributes(), " : ", operand_type("lhs", "rhs")
        ),
        effects="pure",
        infer=infer_by(mask_type),
        verify=_verify_cmpi,
        meaning=_cmpi,
        spelling=None,
    ),
    OpDefinition(
        name="arith.select",
        format=Format(
            " ",
            operand("condition"),
            ", ",
            operand("true_value"),
            ", ",
            operand("false_value"),
            attributes(),
            " : ",
            Directive(_read_select_types, _write_select_types),
        ),
        effects="pure",
        infer=infer_by(lambda op: op.value("true_value").type),
        verify=_verify_select,
        meaning=_select,
        spelling=None,
    ),
    *(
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
    ),
)
