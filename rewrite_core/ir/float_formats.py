"""The floating-point types."""

import math
import re
from typing import NamedTuple

_FLOAT = re.compile(r"(?:bf(?=16$)|f)(16|32|64|80|128|[468](?=E[0-9]M))\w*")


class FloatFormat(NamedTuple):
    precision: int  # with the hidden bit
    least_exponent: int  # of a normal number
    largest: float
    overflow: float  # what a larger number becomes
    native: str | None  # NumPy's name for it


# Those that can be run.
FLOATS = {
    "f64": FloatFormat(53, -1022, 1.7976931348623157e308, math.inf, "<f8"),
    "f32": FloatFormat(24, -126, 3.4028234663852886e38, math.inf, "<f4"),
    "f16": FloatFormat(11, -14, 65504.0, math.inf, "<f2"),
    "bf16": FloatFormat(8, -126, 3.3895313892515355e38, math.inf, None),
    "f8E5M2": FloatFormat(3, -14, 57344.0, math.inf, None),
    "f8E4M3FN": FloatFormat(4, -6, 448.0, math.nan, None),
}


def float_bits(element: str) -> int | None:
    """The width of any floating-point type, and None for another type."""
    if element == "tf32":
        return 19
    found = _FLOAT.fullmatch(element)
    return int(found[1]) if found else None
