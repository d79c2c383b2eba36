"""The calls that make a new array, and the layout of one that exists already."""

from collections.abc import Mapping
from typing import Any

from rewrite_core.algebra.conditions import at_least
from rewrite_core.algebra.geometry import Shape
from rewrite_core.algebra.index import ceildiv, product
from rewrite_core.ir.primitives import Value
from rewrite_core.views import memrefs
from rewrite_core.views.report import Library
from rewrite_core.views.step import ArrayStep, RaisesError, UnsupportedError, integer, sizes_in, spell_tuple

SOURCES = ("zeros", "ones", "empty", "rand", "randn", "arange")
_WITHOUT_EFFECT = ("dtype", "device", "requires_grad", "pin_memory")
_DEFAULT_FLOATS = {"numpy": "f64", "torch": "f32"}
_ELEMENTS = {
    "float16": "f16", "half": "f16", "bfloat16": "bf16", "float32": "f32", "float64": "f64", "double": "f64",
    "int8": "i8", "uint8": "i8", "int16": "i16", "int32": "i32", "int64": "i64", "long": "i64", "bool": "i1",
}  # fmt: skip


def element_type(library: Library, dtype: object, name: str = "") -> str:
    """It shows only in the MLIR, since strides count elements."""
    usual = "i64" if name == "arange" else _DEFAULT_FLOATS[library]
    return _ELEMENTS.get(str(dtype).rpartition(".")[2], usual)


def new_array(step: ArrayStep, name: str, arguments: list[object], keywords: Mapping[str, object]) -> Value:
    others = {key: value for key, value in keywords.items() if key not in _WITHOUT_EFFECT}
    dtype, order = keywords.get("dtype"), "C"
    if step.library == "numpy" and name in ("zeros", "ones", "empty"):
        order = str(others.pop("order", "C"))
        if "shape" in others:
            arguments.append(others.pop("shape"))
        if len(arguments) == 2 and isinstance(arguments[1], str):
            dtype = arguments.pop()
        if len(arguments) > 1:
            raise RaisesError(f"np.{name} takes its shape as one tuple")
    elif step.library == "numpy" and name != "arange" and not arguments:
        raise UnsupportedError("without sizes it gives a number, and not an array")
    elif "size" in others and step.library == "torch":
        arguments.append(others.pop("size"))
    if others or order not in ("C", "F"):
        raise UnsupportedError(f"its argument {next(iter(others), 'order')} is not read")
    shape = _arange_shape(step, arguments) if name == "arange" else sizes_in(*arguments)
    for size in shape:
        step.raises_unless(at_least(size, 0), f"the shape {spell_tuple(shape)} has a negative size")
    if isinstance(count := product(size or 1 for size in shape), int) and count >= 2**63:
        raise RaisesError(f"the shape {spell_tuple(shape)} has more elements than 64 bits can count")
    element = element_type(step.library, dtype, name)
    if order == "F":
        return memrefs.transposed(memrefs.allocated(shape[::-1], element), range(len(shape))[::-1])
    return memrefs.allocated(shape, element)


def _arange_shape(step: ArrayStep, arguments: list[object]) -> Shape:
    if not 1 <= len(arguments) <= 3:
        raise RaisesError("it takes a stop, or a start, a stop and perhaps a step")
    numbers = [*map(integer, arguments)]
    start, stop, pace = (0, numbers[0], 1) if len(numbers) == 1 else (*numbers, 1)[:3]
    if pace == 0:
        raise RaisesError("its step cannot be 0")
    distance, pace = (start - stop, -pace) if isinstance(pace, int) and pace < 0 else (stop - start, pace)
    if step.library == "numpy" and isinstance(distance, int):
        distance = max(distance, 0)
    step.assume(at_least(pace, 1))
    step.raises_unless(at_least(distance, 0), "its step leads away from its stop")
    return (ceildiv(distance, pace),)


def live_array(array: Any) -> tuple[Library, Value]:
    """A PyTorch tensor, a NumPy array, or anything else with `shape` and `strides`: in bytes if it has `itemsize`."""
    shape = tuple(map(int, array.shape))
    if callable(getattr(array, "stride", None)):
        offset = int(array.storage_offset()) if hasattr(array, "storage_offset") else 0
        element = element_type("torch", getattr(array, "dtype", None))
        return "torch", memrefs.given(shape, tuple(map(int, array.stride())), offset, element)
    unit = int(getattr(array, "itemsize", 1))
    if any(stride % unit for stride in array.strides):
        raise ValueError(f"the strides {array.strides} are not whole elements of {unit} bytes")
    strides = tuple(int(stride) // unit for stride in array.strides)
    # The start of the buffer is not known, so addresses count from the lowest one.
    offset = sum((size - 1) * -stride for size, stride in zip(shape, strides, strict=True) if stride < 0 and size)
    return "numpy", memrefs.given(shape, strides, offset, element_type("numpy", getattr(array, "dtype", None)))
