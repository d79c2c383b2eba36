"""Basic indexing: integers, slices, `None` and `...`."""

from rewrite_core.algebra.conditions import at_least, inside, less
from rewrite_core.algebra.geometry import Range
from rewrite_core.algebra.index import Index, ceildiv
from rewrite_core.ir.primitives import Value
from rewrite_core.views import memrefs
from rewrite_core.views.reshaping import with_unit_dims
from rewrite_core.views.step import ArrayStep, RaisesError, UnsupportedError, integer, spell


def index(step: ArrayStep, *parts: object) -> Value:
    window: list[Range] = []
    dropped: list[int] = []
    added: list[int] = []
    for part in _one_part_for_each_dim(step, parts):
        if part is None:
            added.append(len(window) - len(dropped) + len(added))
        elif isinstance(part, slice):
            window.append(_range_of(step, part, step.shape[len(window)]))
        else:
            dropped.append(len(window))
            window.append(Range(_position(step, integer(part), len(window)), 1))
    result = with_unit_dims(step, memrefs.sliced(step.array, tuple(window), dropped), added)
    if step.library == "numpy" and not result.shape and Ellipsis not in parts:
        step.kind, step.is_scalar = "copy", True
        step.reason = "an integer for every dim gives a scalar, which is a copy; end the index with ... for a view"
        return memrefs.copied(result)
    return result


def _one_part_for_each_dim(step: ArrayStep, parts: tuple[object, ...]) -> list[object]:
    if any(isinstance(part, (tuple, bool, ArrayStep)) for part in parts):
        raise UnsupportedError("only basic indexing is read; an index that is a list, an array or a mask always copies")
    if parts.count(Ellipsis) > 1:
        raise RaisesError("an index can have only one ...")
    count = sum(part is not None and part is not Ellipsis for part in parts)
    if count > step.rank:
        raise RaisesError(f"it has {count} indices, but the array has {step.rank} dims")
    gap = parts.index(Ellipsis) if Ellipsis in parts else len(parts)
    return [*parts[:gap], *[slice(None)] * (step.rank - count), *parts[gap + 1 :]]


def from_start(step: ArrayStep, position: Index, extent: Index) -> Index:
    """A negative position counts from the end. One of unknown sign is taken not to be negative."""
    if step.facts.proves(less(position, 0)):
        return position + extent
    step.assume(at_least(position, 0))
    return position


def _position(step: ArrayStep, given: Index, dim: int) -> Index:
    extent = step.shape[dim]
    position = from_start(step, given, extent)
    step.raises_unless(inside(position, extent), f"index {spell(given)} is outside dim {dim}, of size {spell(extent)}")
    return position


def _range_of(step: ArrayStep, part: slice, extent: Index) -> Range:
    stride = 1 if part.step is None else integer(part.step)
    if stride == 0:
        raise RaisesError("a slice's step cannot be 0")
    is_backwards = step.facts.proves(less(stride, 0))
    if is_backwards and step.library == "torch":
        raise RaisesError("PyTorch has no negative strides, so a step must be positive; torch.flip reverses by copying")
    if not is_backwards:
        step.assume(at_least(stride, 1))
    lowest, highest = (-1, extent - 1) if is_backwards else (0, extent)

    def bound(given: object, default: Index) -> Index:
        if given is None:
            return default
        position = from_start(step, integer(given), extent)
        return _clamped(step, position, lowest, highest)

    first, last = (highest, lowest) if is_backwards else (lowest, highest)
    start, stop = bound(part.start, first), bound(part.stop, last)
    distance, pace = (start - stop, -stride) if is_backwards else (stop - start, stride)
    if isinstance(distance, int):
        distance = max(distance, 0)
    else:
        step.assume(at_least(distance, 0))
    return Range(0 if distance == 0 else start, ceildiv(distance, pace), stride)


def _clamped(step: ArrayStep, position: Index, lowest: Index, highest: Index) -> Index:
    """Where clamping depends on the names, the bound is taken to lie in range, which keeps the formulas readable."""
    if step.facts.proves(at_least(position, highest)):
        return highest
    if step.facts.proves(at_least(lowest, position)):
        return lowest
    step.assume(at_least(position, lowest))
    step.assume(at_least(highest, position))
    return position
