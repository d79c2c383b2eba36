"""One spelling for each constant, so that `1.0` and `1.000000e+00` are the same."""

import math
import re
import struct
from collections.abc import Sequence
from contextlib import suppress

_INTEGER_TYPE = re.compile(r"[su]?i([1-9][0-9]{0,2})|index")
_FLOAT_FORMATS = {"f16": ">e", "f32": ">f", "f64": ">d"}
_DECIMAL = re.compile(r"-?[0-9]+\.?[0-9]*(?:e[-+]?[0-9]+)?")


def canonical(literal: str, element: str) -> str:
    """The literal itself where its type's rounding is not known here."""
    if literal.startswith('"'):  # the bytes of all the elements
        return literal
    with suppress(ValueError, OverflowError):
        if element.startswith("complex<") and literal.startswith("("):
            return f"({','.join(canonical(part.strip(), element[8:-1]) for part in literal[1:-1].split(','))})"
        if integer := _INTEGER_TYPE.fullmatch(element):
            return _integer(literal, int(integer[1] or 64), signed=not element.startswith("u"))
        if element in _FLOAT_FORMATS:
            return _float(literal, _FLOAT_FORMATS[element])
        if element.startswith(("f8", "bf")):
            return repr(float(literal))
    return literal


def is_exact(literal: str, element: str) -> bool:
    """Whether another canonical literal is sure to be another value."""
    return bool((_INTEGER_TYPE.fullmatch(element) or element in _FLOAT_FORMATS) and _DECIMAL.fullmatch(literal))


def are_same(ours: Sequence[str], theirs: Sequence[str], element: str) -> bool:
    """Whether two lists of one length hold the same values."""
    pairs = zip(ours, theirs, strict=True)
    return ours == theirs or all(a == b or canonical(a, element) == canonical(b, element) for a, b in pairs)


def _integer(literal: str, bits: int, signed: bool) -> str:
    number = int(literal == "true") if literal in ("true", "false") else int(literal, 16 if "x" in literal else 10)
    number %= 1 << bits
    return str(number - (1 << bits) if signed and bits > 1 and number >> (bits - 1) else number)


def _float(literal: str, layout: str) -> str:
    if literal.startswith("0x"):
        bits = int(literal, 16).to_bytes(struct.calcsize(layout))
    else:
        bits = struct.pack(layout, float(literal))
    (number,) = struct.unpack(layout, bits)
    if not math.isfinite(number):
        return f"0x{bits.hex().upper()}"
    rounded = (float(f"{number:.{digits}g}") for digits in range(1, 18))
    return repr(next(shorter for shorter in rounded if _packs_to(shorter, layout, bits)))


def _packs_to(number: float, layout: str, bits: bytes) -> bool:
    with suppress(OverflowError):
        return struct.pack(layout, number) == bits
    return False
