"""What loads, stores and transfers have in common: which elements they touch, and their meaning on any base."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rewrite_core.algebra.conditions import (
    VSCALE,
    Condition,
    all_of,
    at_least,
    implies,
    indicator,
    inside,
    less,
    map_indices,
)
from rewrite_core.algebra.geometry import Range, Shape, Window
from rewrite_core.algebra.index import Index, inline, minimum
from rewrite_core.algebra.notation import show_list, show_shape
from rewrite_core.dialects.common import transposed
from rewrite_core.ir.composite import Composite
from rewrite_core.ir.definition import Context
from rewrite_core.ir.errors import NotModelledError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import (
    Broadcast,
    Insert,
    Requirement,
    Select,
    Slice,
    Tabulate,
    Value,
    gather,
    in_bounds,
    position,
)
from rewrite_core.ir.primitives.value import IndexMap
from rewrite_core.ir.types import BOOL, Type

# Each access op's module adds its entry.
DESCRIPTIONS: dict[str, Callable[[Instance], Transfer]] = {}


@dataclass(frozen=True)
class Transfer:
    """A read, or with `stored` a write, of the elements of `base` from `start` on. A scalar has no lanes.

    Lane dim `k` has `sizes[k]` lanes, which walk dim `dims[k]` of the base, or repeat one element if that is None.
    Where `in_bounds[k]` is false, lanes past the end of the dim are left out, as are those that `mask` turns off.
    The mask's dims are the walked dims, in the base's order. A lane that is left out reads `padding`.
    """

    base: Value
    start: Shape
    dims: tuple[int | None, ...] = ()
    sizes: Shape = ()
    in_bounds: tuple[bool, ...] = ()
    mask: Value | None = None
    padding: Value | None = None
    stored: Value | None = None

    @property
    def walked(self) -> tuple[int, ...]:
        """The dims of the base that lanes walk, in the base's order."""
        return tuple(sorted(dim for dim in self.dims if dim is not None))

    @property
    def window(self) -> Window:
        sizes = dict(zip(self.dims, self.sizes, strict=True))
        return tuple(Range(first, sizes.get(dim, 1)) for dim, first in enumerate(self.start))

    @property
    def walked_sizes(self) -> Shape:
        return tuple(self.sizes[self.dims.index(dim)] for dim in self.walked)

    @property
    def clipped(self) -> tuple[int, ...]:
        """The dims of the base at whose end lanes may be left out."""
        window = self.window
        unchecked = (dim for dim in self.walked if not self.in_bounds[self.dims.index(dim)])
        return tuple(dim for dim in unchecked if not is_evident(less(window[dim].last, self.base.shape[dim])))


def access_of(op: Instance) -> Transfer | None:
    """None unless the op is a load, a store or a transfer."""
    describe = DESCRIPTIONS.get(op.name)
    return describe(op) if describe else None


def is_evident(condition: Condition) -> bool:
    """Whether constants alone make it true."""
    return map_indices(condition, inline) is True


def accessed_type(op: Instance) -> Type:
    """The type of what a load, a store or a transfer reads or writes."""
    return op.value("valueToStore").type if op.has("valueToStore") else op.type


def are_last(dims: Sequence[int | None], rank: int) -> bool:
    """Whether they are the last dims of that rank, in order."""
    return list(dims) == list(range(rank - len(dims), rank))


def perform(transfer: Transfer, op: Instance, context: Context) -> Sequence[Value]:
    """The results of the op that makes this access."""
    if transfer.stored:
        return _write(transfer, transfer.stored, context)
    return (_read(transfer, op.type, context),)


def _read(transfer: Transfer, type_: Type, context: Context) -> Value:
    base, enabled = transfer.base, _enabled(transfer)
    lanes_type = type_ if type_.kind == "scalar" else type_.with_shape(transfer.walked_sizes)
    lanes = _part(transfer, enabled)
    if base.type.kind == "memref":
        lanes = context.load(lanes, lanes_type, enabled)
    if enabled and transfer.padding:
        padding = transfer.padding
        if padding.type.kind == "scalar":
            padding = Broadcast(lanes_type, padding, transfer.walked_sizes)
        lanes = Select(lanes_type, enabled, lanes, padding)
    if None in transfer.dims:
        at = position(len(transfer.dims))
        return gather(lanes, transfer.sizes, [at[transfer.dims.index(dim)] for dim in transfer.walked])
    return _in_lane_order(lanes, transfer)


def _write(transfer: Transfer, lanes: Value, context: Context) -> Sequence[Value]:
    """The new tensor, or nothing for a memref."""
    base, enabled = transfer.base, _enabled(transfer)
    if base.type.kind == "memref":
        view = _in_lane_order(_part(transfer, enabled), transfer)
        context.write(view, lanes, enabled and _in_lane_order(enabled, transfer))
        return ()
    context.overwrite(base)
    lanes = transposed(lanes, [transfer.dims.index(dim) for dim in transfer.walked])
    if not enabled:
        return (Insert(base.type, lanes, transfer.window, transfer.walked, base),)
    context.poison_unless(_stays_inside(transfer))
    at = [index - first for index, first in zip(position(len(base.shape)), transfer.start, strict=True)]
    lane = [at[dim] for dim in transfer.walked]
    hit = _where(base.shape, all_of(inside(index, part.size) for index, part in zip(at, transfer.window, strict=True)))
    if transfer.mask:
        hit = _both(hit, gather(transfer.mask, base.shape, lane))
    return (Select(base.type, hit, gather(lanes, base.shape, lane), base),)


def _in_lane_order(value: Value, transfer: Transfer) -> Value:
    """For a value whose dims are in the base's order."""
    return transposed(value, [transfer.walked.index(dim) for dim in transfer.dims if dim is not None])


def _where(shape: Shape, condition: Condition) -> Value:
    return Tabulate(BOOL.with_shape(shape), shape, indicator(condition))


def _both(first: Value, second: Value) -> Value:
    return Select(first.type, first, second, _where(first.shape, False))


def _lane_positions(transfer: Transfer) -> Shape:
    """The element of the base that a lane touches, in terms of its position along the walked dims."""
    steps = dict(zip(transfer.walked, position(len(transfer.walked)), strict=True))
    return tuple(first + steps.get(dim, 0) for dim, first in enumerate(transfer.start))


def _enabled(transfer: Transfer) -> Value | None:
    """Which lanes take part, or None if all do."""
    mask, clipped = transfer.mask, transfer.clipped
    require(not mask or transfer.walked, "a mask on a transfer of one element is not modelled", NotModelledError)
    if not clipped:
        return mask
    at = _lane_positions(transfer)
    fitting = _where(transfer.walked_sizes, all_of(less(at[dim], transfer.base.shape[dim]) for dim in clipped))
    return _both(fitting, mask) if mask else fitting


def _part(transfer: Transfer, enabled: Value | None) -> Value:
    """Lanes that are left out may lie outside the base, which a `Gather` allows and a `Slice` does not."""
    base, sizes = transfer.base, transfer.walked_sizes
    if enabled:
        return gather(base, sizes, _lane_positions(transfer))
    return Slice(base.type.with_shape(sizes), base, transfer.window, transfer.walked)


def _stays_inside(transfer: Transfer) -> Requirement:
    """That a partial write to a tensor leaves out every lane that lies outside it."""
    shape, window, clipped = transfer.base.shape, list(transfer.window), transfer.clipped
    limits: list[tuple[int, Index]] = [(dim, shape[dim] - window[dim].offset) for dim in clipped]
    mask = transfer.mask
    if mask and (bounds := leading_lanes(mask)) is not None:
        limits += zip(transfer.walked, bounds, strict=True)
    elif mask:
        promised = (in_bounds(part, shape[dim]) for dim, part in enumerate(window) if dim not in clipped)
        message = "whether the lanes of this mask stay inside the tensor is not modelled"
        require(is_evident(all_of(promised)), message, NotModelledError)
    for dim, limit in limits:
        window[dim] = Range(window[dim].offset, minimum(window[dim].size, limit))

    def explain(number: IndexMap) -> str:
        sizes, extents = (show_shape(map(number, found)) for found in ([part.size for part in window], shape))
        return f"it writes {sizes} at {show_list(map(number, transfer.start))} of a tensor of {extents}"

    writes = all_of(at_least(part.size, 1) for part in window)
    return Requirement(implies(writes, all_of(map(in_bounds, window, shape))), "bounds", explain)


def mask_bounds(op: Instance) -> Shape:
    """How many leading lanes of each dim a `create_mask` or `constant_mask` turns on."""
    if op.name == "vector.create_mask":
        return op.indices("sizes")
    bounds, scalable = op.integers("mask_dim_sizes"), op.type.scalable
    return tuple(bound * VSCALE if dim in scalable else bound for dim, bound in enumerate(bounds))


def leading_lanes(mask: Value) -> Shape | None:
    """The `mask_bounds` of a mask that has them."""
    if isinstance(mask, Composite) and mask.op.name in ("vector.create_mask", "vector.constant_mask"):
        return mask_bounds(mask.op)
    return None
