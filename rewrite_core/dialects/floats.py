"""The floating-point arithmetic and comparison of `arith`."""

import operator
from collections.abc import Sequence
from typing import Any

from rewrite_core.dialects.common import infer_by, require_result
from rewrite_core.dialects.elementwise import (
    FASTMATH,
    applied,
    fastmath_flags,
    float_function,
    float_op,
    listed_operands,
    mask_type,
    of_arrays,
    operand_type,
    predicate_format,
    require_one_type,
    ufunc,
)
from rewrite_core.ir.definition import Context, OpDefinition
from rewrite_core.ir.errors import require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Value
from rewrite_core.syntax.directives import attributes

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
FUNCTIONS = {
    f"arith.{name}": float_function(f"arith.{name}", ufunc(function), commutative=name in _COMMUTATIVE)
    for name, function in (_COMMUTATIVE | _OTHERS).items()
}


def _compared(predicate: str, np: Any, left: Any, right: Any) -> Any:
    unordered = np.isnan(left) | np.isnan(right)
    if predicate in ("false", "true"):
        return np.full(np.shape(unordered), predicate == "true")
    if predicate in ("ord", "uno"):
        return unordered == (predicate == "uno")
    return np.where(unordered, predicate.startswith("u"), getattr(operator, predicate[1:])(left, right))


def _verify_cmpf(op: Instance) -> None:
    require(op.keyword("predicate") in PREDICATES, f"the predicate must be one of {', '.join(PREDICATES)}")
    require(require_one_type(op, "floats") == op.value("rhs").type, "it takes two floats of one type")
    require_result(op, mask_type(op))
    fastmath_flags(op)


def _cmpf(op: Instance, _: Context) -> Sequence[Value]:
    predicate = op.keyword("predicate")
    compute = of_arrays(lambda np, left, right: _compared(predicate, np, left, right))
    is_symmetric = predicate[1:] not in ("gt", "ge", "lt", "le")
    return [
        applied(op.type, float_function(op.name, compute, (predicate, *fastmath_flags(op)), is_symmetric), op.operands)
    ]


DEFINITIONS = (
    *(
        float_op(function, listed_operands(("operand",) if name == "arith.negf" else ("lhs", "rhs")))
        for name, function in FUNCTIONS.items()
    ),
    OpDefinition(
        name="arith.cmpf",
        format=predicate_format(
            PREDICATES, ",", listed_operands(("lhs", "rhs")), FASTMATH, attributes(), " : ", operand_type("lhs", "rhs")
        ),
        effects="pure",
        infer=infer_by(mask_type),
        verify=_verify_cmpf,
        meaning=_cmpf,
        spelling=None,
    ),
)
