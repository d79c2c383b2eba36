"""The floating-point arithmetic and comparison of `arith`."""

import operator
from collections.abc import Sequence
from typing import Any

from rewrite_core.dialects.comparisons import comparison_op
from rewrite_core.dialects.elementwise import (
    applied,
    fastmath_flags,
    float_function,
    float_op,
    listed_operands,
    of_arrays,
    ufunc,
)
from rewrite_core.ir.definition import Context, OpDefinition
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Value

# In the order in which the generic form numbers them.
PREDICATES = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true".split()  # noqa: SIM905
_COMMUTATIVE = {
    "addf": "add",
    "mulf": "multiply",
    "maximumf": "maximum",
    "minimumf": "minimum",
    "maxnumf": "fmax",
    "minnumf": "fmin",
}
_OTHERS = {"subf": "subtract", "divf": "divide", "remf": "fmod", "negf": "negative"}


def _arithmetic(name: str, function: str) -> OpDefinition:
    operands = listed_operands(("operand",) if name == "negf" else ("lhs", "rhs"))
    return float_op(f"arith.{name}", ufunc(function), operands, commutative=name in _COMMUTATIVE)


def _compared(predicate: str, np: Any, left: Any, right: Any) -> Any:
    unordered = np.isnan(left) | np.isnan(right)
    if predicate in ("false", "true"):
        return np.full(np.shape(unordered), predicate == "true")
    if predicate in ("ord", "uno"):
        return unordered == (predicate == "uno")
    return np.where(unordered, predicate.startswith("u"), getattr(operator, predicate[1:])(left, right))


def _cmpf(op: Instance, _: Context) -> Sequence[Value]:
    predicate = op.keyword("predicate")
    compute = of_arrays(lambda np, left, right: _compared(predicate, np, left, right))
    is_symmetric = predicate[1:] not in ("gt", "ge", "lt", "le")
    return [
        applied(op.type, float_function(op.name, compute, (predicate, *fastmath_flags(op)), is_symmetric), op.operands)
    ]


DEFINITIONS = (
    *(_arithmetic(name, function) for name, function in (_COMMUTATIVE | _OTHERS).items()),
    comparison_op("arith.cmpf", PREDICATES, "floats", _cmpf),
)
