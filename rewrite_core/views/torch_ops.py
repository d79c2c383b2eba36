"""PyTorch's ops. The parameters have PyTorch's names, so that keyword arguments bind."""

from collections.abc import Callable

from rewrite_core.algebra.conditions import all_of, at_least, at_most
from rewrite_core.algebra.geometry import Range, Shape, whole
from rewrite_core.algebra.index import product
from rewrite_core.ir.primitives import Value
from rewrite_core.views import memrefs, reshaping
from rewrite_core.views.indexing import from_start
from rewrite_core.views.step import ArrayStep, RaisesError, integer, sizes_in, spell, unpacked


def _given(positional: tuple[object, ...], keyword: object) -> tuple[object, ...]:
    return positional if keyword is None else (*positional, keyword)


def _target(step: ArrayStep, arguments: tuple[object, ...]) -> Shape:
    return reshaping.resolved(step, sizes_in(*arguments), product(step.shape))


def _reshape(step: ArrayStep, *sizes: object, shape: object = None) -> Value:
    return reshaping.reshape(step, _target(step, _given(sizes, shape)))


def _view(step: ArrayStep, *sizes: object, size: object = None) -> Value:
    return reshaping.view(step, _target(step, _given(sizes, size)))


def _flatten(step: ArrayStep, start_dim: object = 0, end_dim: object = -1) -> Value:
    first, last, shape = step.axis(start_dim), step.axis(end_dim), step.shape
    if first > last:
        raise RaisesError(f"its start_dim, {first}, comes after its end_dim, {last}")
    return reshaping.reshape(step, (*shape[:first], product(shape[first : last + 1]), *shape[last + 1 :]))


def _dim_of_shaped(step: ArrayStep, dim: object) -> int:
    if not step.rank:
        raise RaisesError("the tensor has no dims")
    return step.axis(dim)


def _unflatten(step: ArrayStep, dim: object, sizes: object) -> Value:
    split, shape = _dim_of_shaped(step, dim), step.shape
    if not isinstance(sizes, tuple) or not sizes:
        raise RaisesError("its sizes must be a tuple that is not empty")
    parts = reshaping.resolved(step, sizes_in(sizes), shape[split])
    return memrefs.reshaped(step.array, (*shape[:split], *parts, *shape[split + 1 :]), step.facts)


def _squeeze(step: ArrayStep, *dims: object, dim: object = None) -> Value:
    given = _given(dims, dim)
    return reshaping.without_unit_dims(step, step.axes(unpacked(given)) if given else range(step.rank))


def _unsqueeze(step: ArrayStep, dim: object) -> Value:
    return reshaping.with_unit_dims(step, step.array, [step.axis(dim, step.rank + 1)])


def _transpose(step: ArrayStep, *dims: object, dim0: object = None, dim1: object = None) -> Value:
    given = _given(_given(dims, dim0), dim1)
    if len(given) != 2:
        raise RaisesError("PyTorch's transpose swaps exactly two dims; for a whole order, write permute")
    return reshaping.swap(step, *given)


def _swapaxes(step: ArrayStep, axis0: object, axis1: object) -> Value:
    return reshaping.swap(step, axis0, axis1)


def _t(step: ArrayStep) -> Value:
    if step.rank > 2:
        raise RaisesError(f"t() takes at most 2 dims, but there are {step.rank}")
    return reshaping.reverse_dims(step)


def _permute(step: ArrayStep, *order: object, dims: object = None) -> Value:
    if not _given(order, dims):
        raise RaisesError("it needs the dims in their new order")
    return reshaping.permute(step, unpacked(_given(order, dims)))


def _expand(step: ArrayStep, *sizes: object, size: object = None) -> Value:
    """A size of -1 keeps its dim as it is."""
    wanted = sizes_in(*_given(sizes, size))
    own = dict(enumerate(step.shape, len(wanted) - step.rank))
    return reshaping.broadcast(step, tuple(own.get(dim, -1) if n == -1 else n for dim, n in enumerate(wanted)))


def _narrow(step: ArrayStep, dim: object, start: object, length: object) -> Value:
    narrowed, count = _dim_of_shaped(step, dim), integer(length)
    extent, window = step.shape[narrowed], list(whole(step.shape))
    first = from_start(step, integer(start), extent)
    fits = all_of((at_least(first, 0), at_least(count, 0), at_most(first + count, extent)))
    step.raises_unless(fits, f"{spell(count)} from {spell(first)} do not fit dim {narrowed}, of size {spell(extent)}")
    window[narrowed] = Range(first, count)
    return memrefs.sliced(step.array, tuple(window), [])


def _with_tuple(method: Callable[..., Value]) -> Callable[..., Value]:
    """As a function, the op takes one tuple where the method also takes several numbers."""

    def function(
        step: ArrayStep, *arguments: object, shape: object = None, size: object = None, dims: object = None
    ) -> Value:
        given = _given(_given(_given(arguments, shape), size), dims)
        if len(given) != 1 or not isinstance(given[0], tuple):
            raise RaisesError("as a function, it takes the tensor and one tuple")
        return method(step, *given)

    return function


_BOTH: dict[str, Callable[..., Value]] = {
    "ravel": reshaping.ravel,
    "flatten": _flatten,
    "unflatten": _unflatten,
    "squeeze": _squeeze,
    "unsqueeze": _unsqueeze,
    "t": _t,
    "transpose": _transpose,
    "swapdims": _transpose,
    "swapaxes": _swapaxes,
    "narrow": _narrow,
}
_TAKING_TUPLES: dict[str, Callable[..., Value]] = {"reshape": _reshape, "permute": _permute, "broadcast_to": _expand}
METHODS = _BOTH | _TAKING_TUPLES | {"view": _view, "expand": _expand, "contiguous": reshaping.contiguous}
FUNCTIONS = _BOTH | {name: _with_tuple(method) for name, method in _TAKING_TUPLES.items()}
# What to write for an op that PyTorch has under another name, or only as a method.
INSTEAD = {
    "copy": "x.clone(), or x.contiguous() to copy only where needed",
    "expand_dims": "x.unsqueeze(dim)",
    "ascontiguousarray": "x.contiguous()",
    "contiguous": "x.contiguous()",
    "view": "x.view(shape)",
    "expand": "x.expand(shape)",
}
