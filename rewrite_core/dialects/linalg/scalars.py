"""The arithmetic of linalg's named ops, as the `arith` and `math` ops that LLVM puts in their bodies."""

from collections.abc import Mapping
from typing import Any

from rewrite_core.dialects.lifting import on_tensors, spread
from rewrite_core.dialects.operands import is_float
from rewrite_core.ir.errors import InvalidError, NotModelledError, require
from rewrite_core.ir.float_formats import float_bits
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Constant, Poison, Value
from rewrite_core.ir.types import Type

UNARY = {
    "exp": "math.exp", "log": "math.log", "abs": "math.absf", "ceil": "math.ceil", "floor": "math.floor",
    "negf": "arith.negf", "round": "math.round", "sqrt": "math.sqrt", "rsqrt": "math.rsqrt", "tanh": "math.tanh",
    "erf": "math.erf",
}  # fmt: skip
# The op on floats, on integers, and on i1.
BINARY = {
    "add": ("arith.addf", "arith.addi", "arith.ori"),
    "sub": ("arith.subf", "arith.subi", None),
    "mul": ("arith.mulf", "arith.muli", "arith.andi"),
    "div": ("arith.divf", "arith.divsi", None),
    "div_unsigned": (None, "arith.divui", None),
    "max_signed": ("arith.maximumf", "arith.maxsi", "arith.maxsi"),
    "min_signed": ("arith.minimumf", "arith.minsi", "arith.minsi"),
    "max_unsigned": ("arith.maximumf", "arith.maxui", "arith.maxui"),
    "min_unsigned": ("arith.minimumf", "arith.minui", "arith.minui"),
    "powf": ("math.powf", None, None),
}
ARITY = dict.fromkeys([*UNARY, "reciprocal", "square"], 1) | dict.fromkeys(BINARY, 2) | {"select": 3}


def apply_op(name: str, element: str, *operands: Value, attributes: Mapping[str, Any] | None = None) -> Value:
    """The op `name` on each element of tensors of one shape."""
    from rewrite_core.dialects import DEFINITIONS

    require(name in DEFINITIONS, f"its body holds {name}, which is not modelled", NotModelledError)
    slots = [slot.name for slot in DEFINITIONS[name].format.slots]
    require(len(slots) == len(operands), f"{name} takes {len(slots)} operands, not {len(operands)}")
    fields = {**(attributes or {}), **dict(zip(slots, operands, strict=True))}
    op = Instance(DEFINITIONS[name], fields, (Type("scalar", (), element),))
    op.definition.verify(op.mapped(lambda operand: Poison(operand.type.scalar), lambda index: index))
    return on_tensors(op)[0]


def compute(function: str, *operands: Value) -> Value:
    """One of the functions of `ARITY`."""
    type_ = operands[-1].type
    element = type_.element
    if function == "select":
        return apply_op("arith.select", element, *operands)
    require(is_float(type_) or type_.integer_bits, f"it computes on {element}", NotModelledError)
    if function in BINARY:
        on_floats, on_integers, on_bits = BINARY[function]
        name = on_floats if is_float(type_) else on_bits if element == "i1" else on_integers
        if name is None or element == "index":
            raise InvalidError(f"{function} is not defined on {element}")
        return apply_op(name, element, *operands)
    require(is_float(type_), f"{function} takes floats, not {element}")
    (operand,) = operands
    if function == "square":
        return compute("mul", operand, operand)
    if function == "reciprocal":
        return compute("div", spread(Constant(type_.scalar, ("1.000000e+00",)), operand.shape), operand)
    return apply_op(UNARY[function], element, operand)


def is_unsigned(op: Instance) -> bool:
    """Whether the op reads integers as unsigned where it converts them."""
    return op.name.endswith("_unsigned") or op.keyword("cast", "cast_signed") == "cast_unsigned"


def convert(value: Value, element: str, unsigned: bool = False) -> Value:
    """The value with another element type."""
    if value.type.element == element:
        return value
    name = _conversion(value.type.scalar, Type("scalar", (), element), "ui" if unsigned else "si")
    if name is None:
        raise NotModelledError(f"it converts {value.type.element} to {element}")
    return apply_op(f"arith.{name}", element, value)


def _conversion(before: Type, after: Type, sign: str) -> str | None:
    float_before, float_after = float_bits(before.element), float_bits(after.element)
    if after.element == "index":
        return None
    if before.element == "index":
        return "index_cast" if after.integer_bits else None
    if before.integer_bits and after.integer_bits:
        return f"ext{sign}" if before.integer_bits < after.integer_bits else "trunci"
    if float_before and float_after and float_before != float_after:
        return "extf" if float_before < float_after else "truncf"
    if float_before and after.integer_bits:
        return f"fpto{sign}"
    return f"{sign}tofp" if before.integer_bits and float_after else None
