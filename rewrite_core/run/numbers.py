"""Element types. Every float is held as a float64 and every integer as an int64, and then fitted to its type."""

import functools
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rewrite_core.ir.float_formats import FLOATS, float_bits
from rewrite_core.ir.primitives import Constant
from rewrite_core.ir.primitives.sources import integer_literal
from rewrite_core.ir.types import Type
from rewrite_core.run.errors import NotRunnableError

Data: TypeAlias = NDArray[Any]


@functools.lru_cache(maxsize=256)
def integer_bits(element: str) -> int:
    bits = Type("scalar", (), element).integer_bits
    if bits is None or bits > 64:
        raise NotRunnableError(f"elements of type {element} cannot be run")
    return bits


def dtype_of(element: str) -> type:
    if element in FLOATS:
        return np.float64
    integer_bits(element)
    return np.int64


def spacing(data: Data, element: str) -> Data:
    """The distance between neighbouring floats at each value."""
    form = FLOATS[element]
    exponent = np.where(data == 0, form.least_exponent, np.frexp(data)[1] - 1)
    return np.asarray(np.ldexp(1.0, np.maximum(exponent, form.least_exponent) - form.precision + 1))


def fitted(data: Data, element: str) -> Data:
    """Rounds floats to the nearest of the type, and wraps integers around."""
    if form := FLOATS.get(element):
        if form.native:
            return data.astype(form.native).astype(np.float64)
        step = spacing(data, element)
        rounded = np.rint(data / step) * step
        return np.where(abs(rounded) > form.largest, np.copysign(form.overflow, data), rounded)
    bits, data = integer_bits(element), data.astype(np.int64, copy=False)
    if bits == 64:
        return data
    if bits == 1 or element.startswith("u"):
        return np.asarray(data & ((1 << bits) - 1))
    return np.asarray(data << (64 - bits) >> (64 - bits))


def _from_bytes(raw: bytes, element: str) -> Data:
    if element == "bf16":
        return np.asarray(np.frombuffer(raw, "<u2").astype("<u4") << 16).view("<f4").astype(np.float64)
    if element in FLOATS:
        if native := FLOATS[element].native:
            return np.frombuffer(raw, native).astype(np.float64)
    elif integer_bits(element) in (8, 16, 32, 64):
        return fitted(np.frombuffer(raw, f"<i{integer_bits(element) // 8}"), element)
    raise NotRunnableError(f"a constant of {element} in hexadecimal cannot be run")


def _literal(text: str, type_: Type) -> float | int:
    if bits := float_bits(type_.element):
        if text.startswith("0x"):
            return float(_from_bytes(int(text, 16).to_bytes(bits // 8, "little"), type_.element)[0])
        return float(text)
    number = integer_literal(text, type_)
    if number is None:
        raise ValueError(text)
    return wrapped(number)


def wrapped(number: int) -> int:
    """As a signed 64-bit integer."""
    return (number + 2**63) % 2**64 - 2**63


def constant_data(constant: Constant, shape: tuple[int, ...]) -> Data:
    element = constant.type.element
    try:
        if constant.elements and constant.elements[0].startswith('"'):
            flat = _from_bytes(bytes.fromhex(constant.elements[0].strip('"').removeprefix("0x")), element)
        else:
            flat = fitted(
                np.array([_literal(text, constant.type) for text in constant.elements], dtype_of(element)), element
            )
        return np.broadcast_to(flat[0], shape) if flat.size == 1 and shape else flat.reshape(shape)
    except (ValueError, OverflowError):
        raise NotRunnableError("the elements of the constant cannot be read") from None


def show_number(number: float, element: str) -> str:
    """With the fewest digits that tell it from its neighbours."""
    if element not in FLOATS:
        return str(int(number))
    return str(np.float64(number) if element == "f64" else np.float32(number)).removesuffix(".0")
