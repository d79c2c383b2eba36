"""Python's arithmetic on sizes, and `+` on tuples."""

import ast
import operator
from collections.abc import Callable

from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.index import Index, floordiv, mod, product
from rewrite_core.limits import LimitError, Limits
from rewrite_core.views.step import ArrayStep, UnsupportedError, integer, is_too_large

LARGEST_EXPONENT = 63


def _power(base: Index, exponent: Index) -> Index:
    if not isinstance(exponent, int) or not 0 <= exponent <= LARGEST_EXPONENT:
        raise UnsupportedError(f"an exponent must be a number from 0 to {LARGEST_EXPONENT}")
    return product([base] * exponent)


_OPERATORS: dict[type[ast.operator], Callable[[Index, Index], Index]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: floordiv,
    ast.Mod: mod,
    ast.Pow: _power,
}


def negate(operand: object) -> Index:
    return -integer(operand)


def combine(op: ast.operator, left: object, right: object, limits: Limits) -> object:
    if isinstance(op, ast.Add) and isinstance(left, tuple) and isinstance(right, tuple):
        if len(left) + len(right) > limits.rank:
            raise LimitError(f"it has more entries than the rank limit of {limits.rank}")
        return left + right
    if isinstance(left, ArrayStep) or isinstance(right, ArrayStep):
        raise UnsupportedError("arithmetic on arrays is not read; it always makes a new array")
    if type(op) not in _OPERATORS:
        raise UnsupportedError("sizes are whole numbers, so they take only +, -, *, //, % and **")
    if right == 0 and isinstance(op, (ast.FloorDiv, ast.Mod)):
        raise UnsupportedError("it divides by 0")
    result = Facts().normal(_OPERATORS[type(op)](integer(left), integer(right)))
    if is_too_large(result):
        raise LimitError("the result does not fit in 64 bits, or its formula is too long")
    return result
