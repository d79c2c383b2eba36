"""The ops of `arith` that give a sum with its carry, or both halves of a product."""

from collections.abc import Sequence
from typing import Any

from rewrite_core.dialects.elementwise import applied, listed_operands, mask_type, operand_type, require_one_type
from rewrite_core.dialects.integer_functions import as_signed, as_unsigned, integer_function, width
from rewrite_core.ir.definition import Context, Inferred, OpDefinition
from rewrite_core.ir.errors import WrongTypeError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import ScalarFunction, Value
from rewrite_core.ir.types import Type
from rewrite_core.syntax.directives import attributes, implied, result_types
from rewrite_core.syntax.format import Directive, Format

_SUM = "arith.addui_extended"


def _result_types(op: Instance) -> tuple[Type, Type]:
    type_ = op.value("lhs").type
    return type_, mask_type(op) if op.name == _SUM else type_


def _verify(op: Instance) -> None:
    require(require_one_type(op, "integers or indices") == op.value("rhs").type, "it takes two integers of one type")
    first, second = _result_types(op)
    require(op.result_types == (first, second), f"its results have the types {first} and {second}", WrongTypeError)


def _meaning(op: Instance, _: Context) -> Sequence[Value]:
    def high_bits(np: Any, _result: Type, types: Sequence[Type], *arrays: Any) -> Any:
        bits, read = width(types[0]), as_signed if op.name == "arith.mulsi_extended" else as_unsigned
        left, right = (np.asarray(read(array, bits)).astype(object) for array in arrays)  # Python's integers have room
        whole = left + right if op.name == _SUM else left * right
        return np.asarray((whole >> bits) % 2**64, object).astype("u8")

    functions = integer_function("addi" if op.name == _SUM else "muli"), ScalarFunction(op.name, (), True, high_bits)
    return [applied(type_, function, op.operands) for type_, function in zip(op.result_types, functions, strict=True)]


def _definition(name: str, *types: Directive) -> OpDefinition:
    return OpDefinition(
        name=name,
        format=Format(listed_operands(("lhs", "rhs")), attributes(), " : ", *types),
        effects="pure",
        infer=lambda op: [Inferred(_result_types(op))],
        verify=_verify,
        meaning=_meaning,
        spelling=None,
    )


DEFINITIONS = (
    _definition(
        _SUM, result_types(), *(implied(slot, lambda reader: (reader.result_types or ())[0]) for slot in ("lhs", "rhs"))
    ),
    _definition("arith.mulsi_extended", operand_type("lhs", "rhs")),
    _definition("arith.mului_extended", operand_type("lhs", "rhs")),
)
