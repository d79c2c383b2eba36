"""Arrays as memrefs. Each function gives the plainest ops that say a step, and none if it changes nothing."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from rewrite_core import dialects
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Shape, Window, weights, whole
from rewrite_core.algebra.index import Index
from rewrite_core.ir.errors import InvalidError
from rewrite_core.ir.graph import cone
from rewrite_core.ir.inference import make_slice, make_transpose
from rewrite_core.ir.primitives import Addressing, Allocation, Unknown, Value, View
from rewrite_core.ir.types import Layout, Type, static
from rewrite_core.records import record
from rewrite_core.rewrite.reassociation import blocks_between
from rewrite_core.rewrite.rules.build import reshape_to


@record(eq=False)
class Copy(Allocation):
    """A new buffer that starts with the elements of `original`."""

    original: Value

    @property
    def operands(self) -> tuple[Value, ...]:
        return (self.original,)


def _type(shape: Shape, element: str, placement: Addressing | None = None) -> Type:
    layout = None if placement is None else Layout(tuple(map(static, placement.strides)), static(placement.offset))
    return Type("memref", tuple(map(static, shape)), element, layout=layout)


def allocated(shape: Shape, element: str) -> Value:
    return Allocation(_type(shape, element), shape, Addressing(weights(shape), 0))


def given(shape: Shape, strides: Shape, offset: Index, element: str) -> Value:
    placement = Addressing(strides, offset)
    return Unknown(_type(shape, element, placement), shape, placement)


def copied(array: Value) -> Value:
    return Copy(_type(array.shape, array.type.element), array.shape, Addressing(weights(array.shape), 0), array)


def strided(array: Value, shape: Shape, strides: Shape, offset: Index) -> Value:
    """A `reinterpret_cast`, which can say any view."""
    placement = Addressing(strides, offset)
    if (shape, placement) == (array.shape, array.addressing):
        return array
    return View(_type(shape, array.type.element, placement), array, shape, placement)


def _verifies(result: Value, array: Value) -> bool:
    try:
        for op in cone([result], lambda value: value is not array):
            dialects.verify(op)
    except InvalidError:
        return False
    return True


def transposed(array: Value, order: Iterable[int]) -> Value:
    order = list(order)
    return array if order == sorted(order) else make_transpose(array, order)


def sliced(array: Value, window: Window, dropped: Sequence[int]) -> Value:
    """LLVM rejects some subviews, such as an empty one at the end of a dim."""
    if window == whole(array.shape) and not dropped:
        return array
    result = make_slice(array, window, [dim for dim in range(len(window)) if dim not in dropped])
    assert result.addressing
    return result if _verifies(result, array) else strided(array, result.shape, *result.addressing)


def _reshaped_strides(array: Value, shape: Shape, facts: Facts) -> Shape:
    """Each run of dims that merge is split again, in steps of its innermost stride."""
    assert array.addressing
    strides: list[Index] = []
    for dims, new_dims in blocks_between(array.shape, shape, facts):
        moving = [dim for dim in dims if not facts.equal(array.shape[dim], 1)]
        innermost = array.addressing.strides[moving[-1]] if moving else 1
        strides += (weight * innermost for weight in weights([shape[dim] for dim in new_dims]))
    return tuple(strides)


def reshaped(array: Value, shape: Shape, facts: Facts) -> Value:
    """The facts must allow it as a view. Where the types do not show that, it cannot be a collapse and an expand."""
    assert array.addressing
    if shape == array.shape:
        return array
    if 0 in shape:
        return strided(array, shape, weights([size or 1 for size in shape]), array.addressing.offset)
    strides = _reshaped_strides(array, shape, facts)
    with suppress(InvalidError):
        result = reshape_to(array, shape, facts)
        if result.shape == shape and result.addressing and _verifies(result, array):
            pairs = zip(shape, result.addressing.strides, strides, strict=True)
            if all(actual == wanted for size, actual, wanted in pairs if size != 1):
                return result
    return strided(array, shape, strides, array.addressing.offset)
