"""NumPy's ops. The parameters have NumPy's names, so that keyword arguments bind."""

from collections.abc import Callable

from rewrite_core.algebra.conditions import equal
from rewrite_core.algebra.index import product
from rewrite_core.ir.primitives import Value
from rewrite_core.views import memrefs, reshaping
from rewrite_core.views.step import ArrayStep, RaisesError, UnsupportedError, sizes_in, spell, unpacked


def _in_order(step: ArrayStep, order: object, operation: Callable[[], Value]) -> Value:
    """Column-major order is row-major order with the dims reversed."""
    if order == "C":
        return operation()
    if order != "F":
        raise UnsupportedError('only the orders "C" and "F" are read')
    step.array = reshaping.reverse_dims(step)
    step.array = operation()
    step.suggestions.clear()
    if step.blame:
        step.reason, step.blame = f"with the dims reversed for column-major order, {step.reason}", ()
    return reshaping.reverse_dims(step)


def _reshape(step: ArrayStep, *shape: object, order: object = "C") -> Value:
    target = reshaping.resolved(step, sizes_in(*shape), product(step.shape))
    return _in_order(step, order, lambda: reshaping.reshape(step, target if order == "C" else target[::-1]))


def _reshape_function(step: ArrayStep, shape: object, order: object = "C") -> Value:
    return _reshape(step, shape, order=order)


def _ravel(step: ArrayStep, order: object = "C") -> Value:
    return _in_order(step, order, lambda: reshaping.ravel(step))


def _flatten(step: ArrayStep, order: object = "C") -> Value:
    def flat_copy() -> Value:
        reshaping.suggest_flat_view(step)
        return memrefs.reshaped(reshaping.always_copy(step, "NumPy's flatten"), (product(step.shape),), step.facts)

    return _in_order(step, order, flat_copy)


def _copy(step: ArrayStep, order: object = "C") -> Value:
    if order != "K":
        return _in_order(step, order, lambda: reshaping.always_copy(step, "copy"))
    strides = [abs(stride) for stride in step.addressing.strides if isinstance(stride, int)]
    if len(strides) < step.rank:
        raise UnsupportedError('the order "K" depends on strides that have names; write order="C"')
    by_stride = sorted(range(step.rank), key=strides.__getitem__, reverse=True)
    step.array = memrefs.transposed(step.array, by_stride)
    return memrefs.transposed(reshaping.always_copy(step, "copy"), map(by_stride.index, range(step.rank)))


def _copy_function(step: ArrayStep, order: object = "K") -> Value:
    return _copy(step, order)


def _view(step: ArrayStep, *arguments: object) -> Value:
    if arguments:
        sizes_in(*arguments)
        raise RaisesError("NumPy's view takes an element type and not a shape; write reshape")
    return step.array


def _squeeze(step: ArrayStep, axis: object = None) -> Value:
    if axis is None or (not step.rank and axis in (0, -1)):
        return reshaping.without_unit_dims(step, range(step.rank))
    for dim in step.axes(axis):
        step.raises_unless(equal(step.shape[dim], 1), f"dim {dim} has size {spell(step.shape[dim])}, and not 1")
    return reshaping.without_unit_dims(step, step.axes(axis))


def _expand_dims(step: ArrayStep, axis: object) -> Value:
    return reshaping.with_unit_dims(step, step.array, step.axes(axis, step.rank + len(unpacked([axis]))))


def _transpose(step: ArrayStep, *axes: object) -> Value:
    return reshaping.reverse_dims(step) if axes in ((), (None,)) else reshaping.permute(step, unpacked(axes))


def _transpose_function(step: ArrayStep, axes: object = None) -> Value:
    return _transpose(step, axes)


def _swapaxes(step: ArrayStep, axis1: object, axis2: object) -> Value:
    return reshaping.swap(step, axis1, axis2)


def _broadcast_to(step: ArrayStep, shape: object) -> Value:
    return reshaping.broadcast(step, sizes_in(shape))


def _ascontiguousarray(step: ArrayStep) -> Value:
    return memrefs.reshaped(reshaping.contiguous(step), step.shape or (1,), step.facts)


METHODS: dict[str, Callable[..., Value]] = {
    "reshape": _reshape,
    "view": _view,
    "ravel": _ravel,
    "flatten": _flatten,
    "squeeze": _squeeze,
    "transpose": _transpose,
    "swapaxes": _swapaxes,
    "copy": _copy,
}
FUNCTIONS: dict[str, Callable[..., Value]] = {
    "reshape": _reshape_function,
    "ravel": _ravel,
    "squeeze": _squeeze,
    "expand_dims": _expand_dims,
    "transpose": _transpose_function,
    "permute_dims": _transpose_function,
    "swapaxes": _swapaxes,
    "broadcast_to": _broadcast_to,
    "ascontiguousarray": _ascontiguousarray,
    "copy": _copy_function,
}
# What to write for an op that NumPy has under another name, or only as a function.
INSTEAD = {
    "permute": "x.transpose(order)",
    "unsqueeze": "np.expand_dims(x, axis)",
    "expand_dims": "np.expand_dims(x, axis)",
    "expand": "np.broadcast_to(x, shape)",
    "broadcast_to": "np.broadcast_to(x, shape)",
    "contiguous": "np.ascontiguousarray(x)",
    "unflatten": "x.reshape(shape)",
    "flatten": "x.flatten()",
    "view": "x.reshape(shape)",
    "narrow": "a slice",
}
