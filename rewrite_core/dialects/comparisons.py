"""`arith.cmpi` and `arith.select`, and what all comparisons share."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from rewrite_core.algebra.conditions import Condition, all_of, any_of, at_least, equal, indicator, less, negation
from rewrite_core.algebra.index import Index
from rewrite_core.dialects.common import infer_by, require_known, require_result
from rewrite_core.dialects.elementwise import (
    FASTMATH,
    Elements,
    applied,
    fastmath_flags,
    listed_operands,
    mask_type,
    operand_type,
    require_one_type,
)
from rewrite_core.dialects.integer_functions import comparison
from rewrite_core.ir.definition import Context, OpDefinition
from rewrite_core.ir.errors import NotModelledError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Number, Select, Value
from rewrite_core.ir.types import BOOL
from rewrite_core.syntax.directives import attributes, operand, word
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


def _compared(predicate: str, left: Index, right: Index) -> Condition:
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


def require_predicate(predicate: str, predicates: Sequence[str]) -> None:
    require(predicate in predicates, f"the predicate must be one of {', '.join(predicates)}")


def comparison_op(
    name: str, predicates: Sequence[str], elements: Elements, meaning: Callable[[Instance, Context], Sequence[Value]]
) -> OpDefinition:
    """The generic form has the predicate's position in `predicates`."""

    def read_predicate(reader: OpReader) -> None:
        if reader.cursor.sees('"'):  # as LLVM once wrote it
            reader.fields["predicate"] = reader.attribute()
        else:
            word("predicate").read(reader)

    def name_predicate(reader: OpReader) -> None:
        number = reader.fields.get("predicate")
        if isinstance(number, int) and 0 <= number < len(predicates):
            reader.fields["predicate"] = predicates[number]

    def verify(op: Instance) -> None:
        require_predicate(op.keyword("predicate"), predicates)
        require(require_one_type(op, elements) == op.value("rhs").type, f"it takes two {elements} of one type")
        require_result(op, mask_type(op))
        fastmath_flags(op)

    flags = [FASTMATH] if elements == "floats" else []
    format_ = Format(
        " ", replace(word("predicate"), read=read_predicate), ",", listed_operands(("lhs", "rhs")), *flags,
        attributes(), " : ", operand_type("lhs", "rhs"),
        from_generic=name_predicate,
        to_generic=lambda op: op.changed(predicate=predicates.index(op.keyword("predicate"))),
    )  # fmt: skip
    return OpDefinition(
        name=name,
        format=format_,
        effects="pure",
        infer=infer_by(mask_type),
        verify=verify,
        meaning=meaning,
        spelling=None,
    )


def compared_numbers(predicate: str, lhs: Value, rhs: Value) -> Number:
    return Number(BOOL, indicator(_compared(predicate, lhs.number, rhs.number)), (lhs.number, rhs.number))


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
    require(op.value("true_value").type == op.value("false_value").type == op.type, "its arms must have its type")
    has_shape = (condition.kind, condition.dims, condition.scalable) == (op.type.kind, op.type.dims, op.type.scalable)
    require(condition == BOOL or (condition.element == "i1" and has_shape), f"{condition} cannot select in {op.type}")


def _select(op: Instance, _: Context) -> Sequence[Value]:
    require(op.type.kind != "memref" and op.type.ranked, f"it chooses between values of {op.type}", NotModelledError)
    condition, then, otherwise = op.value("condition"), op.value("true_value"), op.value("false_value")
    require(condition.shape or None not in op.type.dims, "the arms may differ in shape", NotModelledError)
    return [Select(op.type, condition, then, otherwise)]


DEFINITIONS = (
    comparison_op("arith.cmpi", PREDICATES, "integers or indices", _cmpi),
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
)
