"""What the integer ops compute on arrays. Elements arrive as signed 64-bit integers, except that an `i1` is 0 or 1."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from rewrite_core.ir.primitives import Partial, ScalarFunction
from rewrite_core.ir.types import Type


def as_signed(array: Any, bits: int) -> Any:
    """The low bits, with the highest of them as the sign."""
    return array.astype("i8") << (64 - bits) >> (64 - bits)


def as_unsigned(array: Any, bits: int) -> Any:
    return array.astype("u8") << (64 - bits) >> (64 - bits)


def width(type_: Type) -> int:
    return type_.integer_bits or 64


def _truncated_quotient(np: Any, left: Any, right: Any) -> Any:
    return (left - np.fmod(left, right)) // right


_FUNCTIONS: dict[str, Callable[[Any, Any, Any], Any]] = {
    "addi": lambda _, a, b: a + b,
    "subi": lambda _, a, b: a - b,
    "muli": lambda _, a, b: a * b,
    "minsi": lambda np, a, b: np.minimum(a, b),
    "maxsi": lambda np, a, b: np.maximum(a, b),
    "minui": lambda np, a, b: np.minimum(a, b),
    "maxui": lambda np, a, b: np.maximum(a, b),
    "floordivsi": lambda _, a, b: a // b,
    "ceildivsi": lambda _, a, b: a // b + (a % b != 0),
    "ceildivui": lambda _, a, b: a // b + (a % b != 0),
    "divsi": _truncated_quotient,
    "divui": lambda _, a, b: a // b,
    "remsi": lambda np, a, b: np.fmod(a, b),
    "remui": lambda _, a, b: a % b,
    "shli": lambda _, a, b: a << b,
    "shrsi": lambda _, a, b: a >> b,
    "shrui": lambda _, a, b: a >> b,
    "andi": lambda _, a, b: a & b,
    "ori": lambda _, a, b: a | b,
    "xori": lambda _, a, b: a ^ b,
}
_COMMUTATIVE = ("addi", "muli", "minsi", "maxsi", "minui", "maxui", "andi", "ori", "xori")
_UNBOUNDED: dict[str, Callable[[Any, Any], Any]] = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "shli": lambda a, b: a * 2.0**b,
}


def _keeps(flag: str, name: str, bits: int, left: Any, right: Any, result: Any) -> Any:
    """Where the promise of a flag holds."""
    if flag == "exact":
        undone = result << right if name.startswith("sh") else result * right
        return as_unsigned(undone, bits) == as_unsigned(left, bits)
    read = as_signed if flag == "nsw" else as_unsigned
    amount = as_unsigned(right, bits) if name == "shli" else read(right, bits)
    # Wrapping around changes a result by a multiple of 2^bits, which even a float shows.
    unbounded = _UNBOUNDED[name](read(left, bits).astype("f8"), amount.astype("f8"))
    return abs(unbounded - read(result, bits)) < 2.0 ** (bits - 1)


def integer_function(name: str, flags: tuple[str, ...] = ()) -> ScalarFunction:
    """Of the `arith` op of that name, with the flags `nsw`, `nuw` or `exact`."""

    def compute(np: Any, type_: Type, _types: Sequence[Type], left: Any, right: Any) -> Any:
        bits = width(type_)
        if name.endswith("ui"):
            left, right = as_unsigned(left, bits), as_unsigned(right, bits)
        elif bits == 1:
            left, right = -left, -right
        result = _FUNCTIONS[name](np, left, right)
        if "div" in name or "rem" in name:
            overflows = name.endswith("divsi") and (left == -(2 ** (bits - 1))) & (right == -1)
            if (undefined := (right == 0) | overflows).any():
                return Partial(result, ~undefined, "it divides by 0, or the least integer by -1", traps=True)
        defined = as_unsigned(right, bits) < bits if name.startswith("sh") else True
        for flag in flags:
            if flag == "exact" or name in _UNBOUNDED:
                defined = defined & _keeps(flag, name, bits, left, right, result)
        reason = f"it breaks its promise {' or '.join(flags)}" if flags else f"it shifts by {bits} or more"
        return result if defined is True else Partial(result, defined, reason)

    return ScalarFunction(f"arith.{name}", flags, name in _COMMUTATIVE, compute)


def comparison(predicate: str) -> ScalarFunction:
    def compute(_np: Any, _result: Type, types: Sequence[Type], *arrays: Any) -> Any:
        read = as_unsigned if predicate.startswith("u") else as_signed
        return getattr(operator, predicate[-2:])(*(read(array, width(types[0])) for array in arrays))

    return ScalarFunction("arith.cmpi", (predicate,), predicate in ("eq", "ne"), compute)


def resizing(name: str, signed: bool, flags: tuple[str, ...] = ()) -> ScalarFunction:
    """To another width, with the flags `nneg`, `nsw` or `nuw`."""

    def compute(_np: Any, type_: Type, types: Sequence[Type], array: Any) -> Any:
        before, after = width(types[0]), width(type_)
        result, defined = (as_signed if signed else as_unsigned)(array, before), True
        for flag in flags:
            read = as_unsigned if flag == "nuw" else as_signed
            defined = defined & (
                read(array, before) >= 0 if flag == "nneg" else read(array, after) == read(array, before)
            )
        return Partial(result, defined, f"it breaks its promise {' or '.join(flags)}") if flags else result

    return ScalarFunction(name, flags, False, compute)
