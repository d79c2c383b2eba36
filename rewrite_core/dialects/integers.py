"""The integer arithmetic of `arith`. On indices it is a formula where one can say it, and otherwise a function."""

import operator
from collections.abc import Callable, Sequence
from functools import partial

from rewrite_core.algebra.conditions import (
    Condition,
    all_of,
    any_of,
    at_least,
    choose,
    equal,
    indicator,
    less,
    negation,
    truth,
    unequal,
)
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.index import Index, ceildiv, floordiv, inline, maximum, minimum, mod, symbols_in
from rewrite_core.dialects.common import infer_by, require_result
from rewrite_core.dialects.elementwise import OVERFLOW, listed_operands, overflow_flags, require_one_type
from rewrite_core.dialects.integer_functions import integer_function, width
from rewrite_core.ir.definition import Context, OpDefinition
from rewrite_core.ir.errors import NotModelledError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Apply, Broadcast, Constant, Number, Value
from rewrite_core.ir.primitives.sources import integer_literal
from rewrite_core.ir.types import BOOL, INDEX
from rewrite_core.syntax.directives import attributes, flag, result_type
from rewrite_core.syntax.format import Format

Formula = Callable[[Index, Index, Facts], Index | None]


def _exactly(function: Callable[[Index, Index], Index]) -> Formula:
    return lambda left, right, _: function(left, right)


def _if_not_negative(function: Callable[[Index, Index], Index]) -> Formula:
    """An unsigned op agrees with the plain one on such operands."""

    def formula(left: Index, right: Index, facts: Facts) -> Index | None:
        return function(left, right) if facts.proves(all_of((at_least(left, 0), at_least(right, 0)))) else None

    return formula


def _truncating_quotient(left: Index, right: Index, facts: Facts) -> Index:
    if not facts.proves(at_least(right, 0)):
        return choose(
            equal(indicator(less(left, 0)), indicator(less(right, 0))), floordiv(left, right), ceildiv(left, right)
        )
    if facts.proves(at_least(left, 0)):
        return floordiv(left, right)
    return floordiv(maximum(left, 0), right) - floordiv(maximum(-left, 0), right)


def _unsigned_remainder(left: Index, right: Index, facts: Facts) -> Index | None:
    if isinstance(divisor := inline(right), int) and divisor > 0 and not facts.proves(at_least(left, 0)):
        # The operand counts modulo 2^64, which a power of two divides.
        return mod(mod(left, 2**64) if divisor & (divisor - 1) else left, divisor)
    return _if_not_negative(mod)(left, right, facts)


def _by_power_of_two(function: Formula) -> Formula:
    def formula(left: Index, right: Index, facts: Facts) -> Index | None:
        shift = inline(right)
        return function(left, 2**shift, facts) if isinstance(shift, int) and 0 <= shift <= 62 else None

    return formula


def _low_bits(left: Index, right: Index, _: Facts) -> Index | None:
    mask = inline(right)
    return mod(left, mask + 1) if isinstance(mask, int) and mask >= 0 and not mask & (mask + 1) else None


def _no_formula(_left: Index, _right: Index, _facts: Facts) -> None:
    return None


_FORMULAS: dict[str, Formula] = {
    "addi": _exactly(operator.add),
    "subi": _exactly(operator.sub),
    "muli": _exactly(operator.mul),
    "minsi": _exactly(minimum),
    "maxsi": _exactly(maximum),
    "minui": _if_not_negative(minimum),
    "maxui": _if_not_negative(maximum),
    "floordivsi": _exactly(floordiv),
    "ceildivsi": _exactly(ceildiv),
    "divsi": _truncating_quotient,
    "remsi": lambda left, right, facts: left - _truncating_quotient(left, right, facts) * right,
    "divui": _if_not_negative(floordiv),
    "ceildivui": _if_not_negative(ceildiv),
    "remui": _unsigned_remainder,
    "shli": _by_power_of_two(_exactly(operator.mul)),
    "shrsi": _by_power_of_two(_exactly(floordiv)),
    "shrui": _by_power_of_two(_if_not_negative(floordiv)),
    "andi": _low_bits,
    "ori": _no_formula,
    "xori": _no_formula,
}


def _no_unsigned_wrap(name: str, left: Index, right: Index) -> Condition:
    """Read as unsigned, a negative index is 2^64 larger."""
    left_small, right_small = at_least(left, 0), at_least(right, 0)
    left_large, right_large = less(left, 0), less(right, 0)
    if name == "addi":
        one_large = any_of((all_of((left_small, right_large)), all_of((left_large, right_small))))
        return any_of((all_of((left_small, right_small)), all_of((one_large, less(left + right, 0)))))
    if name == "subi":
        same_half = any_of((all_of((left_small, right_small)), all_of((left_large, right_large))))
        return any_of((all_of((left_large, right_small)), all_of((same_half, at_least(left, right)))))
    if name == "shli":
        return any_of((left_small, equal(right, 0)))
    neutral = (equal(side, number) for side in (left, right) for number in (0, 1))
    return any_of((*neutral, all_of((left_small, right_small))))


def _flags(op: Instance) -> tuple[str, ...]:
    return *overflow_flags(op), *(["exact"] if op.flag("isExact") else [])


def _needs(name: str, flags: Sequence[str], left: Index, right: Index) -> Condition:
    """Indices are unbounded here, so `nsw` always holds."""
    if "nuw" in flags:
        return _no_unsigned_wrap(name, left, right)
    if "exact" in flags:
        shift = inline(right)
        return equal(mod(left, 2**shift if name.startswith("sh") and isinstance(shift, int) else right), 0)
    return True


def _require_division(name: str, dividend: Value, divisor: Value, context: Context) -> None:
    """It is undefined by 0, and if the quotient of signed integers of a fixed width overflows."""
    if isinstance(divisor, Broadcast) and isinstance(divisor.source, Constant):
        divisor = divisor.source
    type_ = divisor.type
    minus_one = integer_literal("-1", type_) if name.endswith("divsi") and type_.element != "index" else None
    if dividend.type.kind != "scalar" and isinstance(divisor, Constant):
        numbers = {integer_literal(literal, type_) for literal in set(divisor.elements)}
        require(numbers.isdisjoint((None, 0, minus_one)), f"it may be undefined for {divisor.name}", NotModelledError)
        return
    require(dividend.type.kind == "scalar", f"an element of {divisor.name} may be 0", NotModelledError)
    context.undefined_unless(unequal(divisor.number, 0), lambda _: f"it divides by {divisor.name}, which is 0")
    if minus_one is not None and unequal(inline(divisor.number), minus_one) is not True:
        least = integer_literal(str(1 << (width(type_) - 1)), type_) or 0
        fits = any_of((unequal(divisor.number, minus_one), unequal(dividend.number, least)))
        context.undefined_unless(fits, lambda _: f"it divides the least {type_} by -1")


def _logic(name: str, left: Index, right: Index) -> Condition | None:
    a, b = truth(left), truth(right)
    if name == "xori":
        return any_of((all_of((a, negation(b))), all_of((negation(a), b))))
    return {"andi": all_of((a, b)), "ori": any_of((a, b))}.get(name)


def may_trap(name: str) -> bool:
    return "div" in name or "rem" in name


def binary_meaning(name: str, op: Instance, context: Context) -> Sequence[Value]:
    """What the `arith` op of that name means on the operands of `op`."""
    flags, lhs, rhs = _flags(op), op.value("lhs"), op.value("rhs")
    require(op.type.ranked, "the rank is not known", NotModelledError)
    if may_trap(name):
        _require_division(name, lhs, rhs, context)
    if op.type == INDEX:
        left, right = inputs = lhs.number, rhs.number
        facts = Facts(symbol.validity for symbol in symbols_in(inputs))
        if (formula := _FORMULAS[name](left, right, facts)) is not None:
            return [Number(INDEX, formula, inputs, _needs(name, flags, left, right))]
    elif op.type == BOOL and (condition := _logic(name, lhs.number, rhs.number)) is not None:
        return [Number(BOOL, indicator(condition), (lhs.number, rhs.number))]
    return [Apply(op.type, integer_function(name, flags), (lhs, rhs))]


def _verify(op: Instance) -> None:
    require_result(op, require_one_type(op, "integers or indices"))
    _flags(op)


def _format(name: str) -> Format:
    flags = []
    if name in ("addi", "subi", "muli", "shli"):
        flags.append(OVERFLOW)
    if name in ("divsi", "divui", "shrsi", "shrui"):
        flags.append(flag(" exact", "isExact"))
    return Format(listed_operands(("lhs", "rhs")), *flags, attributes(), " : ", result_type("lhs", "rhs"))


DEFINITIONS = tuple(
    OpDefinition(
        name=f"arith.{name}",
        format=_format(name),
        effects="traps" if may_trap(name) else "pure",
        infer=infer_by(lambda op: op.value("lhs").type),
        verify=_verify,
        meaning=partial(binary_meaning, name),
        spelling=None,
    )
    for name in _FORMULAS
)
