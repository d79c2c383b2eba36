"""The `math` dialect."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from rewrite_core.dialects.common import infer_by, require_result
from rewrite_core.dialects.elementwise import (
    FASTMATH,
    Compute,
    applied,
    fastmath_flags,
    float_function,
    float_op,
    listed_operands,
    mask_type,
    of_arrays,
    operand_type,
    require_elements,
    require_one_type,
    require_same_shape,
    same_type_op,
    ufunc,
)
from rewrite_core.dialects.integer_functions import as_signed, as_unsigned, width
from rewrite_core.ir.definition import Context, Inferred, OpDefinition
from rewrite_core.ir.errors import NotModelledError, WrongTypeError, require
from rewrite_core.ir.float_formats import FLOATS
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Partial, ScalarFunction, Value
from rewrite_core.ir.types import Type
from rewrite_core.syntax.directives import attributes, operand, result_type, type_of
from rewrite_core.syntax.format import Directive, Format, sequence

_ONE, _TWO = listed_operands(("operand",)), listed_operands(("lhs", "rhs"))


def _one_by_one(function: Callable[[float], float]) -> Compute:
    """For a function that NumPy lacks."""
    return of_arrays(lambda np, array: np.vectorize(function, otypes=["f8"])(array))


def _rounded_away(np: Any, array: Any) -> Any:
    whole = np.trunc(array)
    return np.where(abs(array - whole) >= 0.5, whole + np.sign(array), whole)


def _clamped(*_: Any) -> Any:
    raise NotModelledError("LLVM 22 documents and lowers math.clampf with its bounds swapped, so its meaning is unsure")


def _is_normal(np: Any, _result: Type, types: Sequence[Type], array: Any) -> Any:
    return np.isfinite(array) & (abs(array) >= 2.0 ** FLOATS[types[0].element].least_exponent)


_SAME_NAME = "cbrt ceil cos cosh exp exp2 expm1 floor log log10 log1p log2 sin sinh sqrt tan tanh trunc".split()  # noqa: SIM905
_FLOAT_OPS: dict[str, tuple[Compute, Directive]] = {
    **{name: (ufunc(name), _ONE) for name in _SAME_NAME},
    **{f"a{name}": (ufunc(f"arc{name}"), _ONE) for name in ("cos", "cosh", "sin", "sinh", "tan", "tanh")},
    "absf": (ufunc("abs"), _ONE),
    "erf": (_one_by_one(math.erf), _ONE),
    "erfc": (_one_by_one(math.erfc), _ONE),
    "round": (of_arrays(_rounded_away), _ONE),
    "roundeven": (ufunc("rint"), _ONE),
    "rsqrt": (of_arrays(lambda np, array: 1 / np.sqrt(array)), _ONE),
    "atan2": (ufunc("arctan2"), _TWO),
    "copysign": (ufunc("copysign"), _TWO),
    "powf": (ufunc("power"), _TWO),
    "fma": (of_arrays(lambda _, a, b, c: a * b + c), listed_operands(("a", "b", "c"))),
    "clampf": (_clamped, sequence(" ", operand("value"), " to [", operand("min"), ", ", operand("max"), "]")),
}


def _leading_zeros(np: Any, type_: Type, _types: Sequence[Type], array: Any) -> Any:
    smeared = as_unsigned(array, width(type_))
    for shift in (1, 2, 4, 8, 16, 32):
        smeared = smeared | smeared >> shift
    return width(type_) - np.bitwise_count(smeared)


def _trailing_zeros(np: Any, type_: Type, _types: Sequence[Type], array: Any) -> Any:
    return np.bitwise_count(as_unsigned(~array & (array - 1), width(type_)))


def _integer_power(np: Any, type_: Type, _types: Sequence[Type], base: Any, exponent: Any) -> Partial:
    base, exponent = as_signed(base, width(type_)), as_signed(exponent, width(type_))
    power = np.where((exponent < 0) & (abs(base) != 1), 0, base ** np.where(exponent < 0, exponent & 1, exponent))
    return Partial(power, (exponent >= 0) | (base != 0), "it raises 0 to a negative power")


_INTEGER_OPS: dict[str, tuple[Compute, Directive]] = {
    "absi": (ufunc("abs"), _ONE),
    "ctlz": (_leading_zeros, _ONE),
    "cttz": (_trailing_zeros, _ONE),
    "ctpop": (lambda np, type_, _, array: np.bitwise_count(as_unsigned(array, width(type_))), _ONE),
    "ipowi": (_integer_power, _TWO),
}


def _integer_op(name: str, compute: Compute, operands: Directive) -> OpDefinition:
    return same_type_op(name, operands, "integers or indices", lambda _: ScalarFunction(name, (), False, compute))


def _classification(name: str, compute: Compute) -> OpDefinition:
    def verify(op: Instance) -> None:
        require_one_type(op, "floats")
        require_result(op, mask_type(op))

    return OpDefinition(
        name=name,
        format=Format(_ONE, attributes("fastmath"), " : ", operand_type("operand")),
        effects="pure",
        infer=infer_by(mask_type),
        verify=verify,
        meaning=lambda op, _: [applied(op.type, float_function(name, compute, fastmath_flags(op)), op.operands)],
        spelling=None,
    )


def _verify_fpowi(op: Instance) -> None:
    require_elements(base := op.value("lhs").type, "floats")
    require_elements(op.value("rhs").type, "integers or indices")
    require_same_shape(base, op.value("rhs").type)
    require_result(op, base)


def _fpowi(op: Instance, _: Context) -> Sequence[Value]:
    def compute(np: Any, _result: Type, types: Sequence[Type], base: Any, exponent: Any) -> Any:
        return np.power(base, as_signed(exponent, width(types[1])))

    return [applied(op.type, float_function(op.name, compute, fastmath_flags(op)), op.operands)]


def _verify_sincos(op: Instance) -> None:
    type_ = require_one_type(op, "floats")
    require(op.result_types == (type_, type_), f"it has 2 results of type {type_}", WrongTypeError)


def _sincos(op: Instance, _: Context) -> Sequence[Value]:
    functions = (float_function(f"math.{name}", ufunc(name), fastmath_flags(op)) for name in ("sin", "cos"))
    return [applied(op.result_types[0], function, op.operands) for function in functions]


DEFINITIONS = (
    *(float_op(f"math.{name}", compute, operands) for name, (compute, operands) in _FLOAT_OPS.items()),
    *(_integer_op(f"math.{name}", compute, operands) for name, (compute, operands) in _INTEGER_OPS.items()),
    *(_classification(f"math.{name}", ufunc(name)) for name in ("isfinite", "isinf", "isnan")),
    _classification("math.isnormal", _is_normal),
    OpDefinition(
        name="math.fpowi",
        format=Format(_TWO, FASTMATH, attributes(), " : ", result_type("lhs"), ", ", type_of("rhs")),
        effects="pure",
        infer=infer_by(lambda op: op.value("lhs").type),
        verify=_verify_fpowi,
        meaning=_fpowi,
        spelling=None,
    ),
    OpDefinition(
        name="math.sincos",
        format=Format(_ONE, FASTMATH, attributes(), " : ", operand_type("operand")),
        effects="pure",
        infer=lambda op: [Inferred((op.value("operand").type,) * 2)],
        verify=_verify_sincos,
        meaning=_sincos,
        spelling=None,
    ),
)
