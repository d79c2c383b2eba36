"""Writes an access again at its new place: as the same op where that can say it, and otherwise as a transfer."""

from dataclasses import replace

from rewrite_core.algebra.geometry import Shape
from rewrite_core.algebra.index import inline, is_affine, minimum, symbols_in
from rewrite_core.dialects import DEFINITIONS
from rewrite_core.dialects.accesses import Transfer, accessed_type, are_last, leading_lanes
from rewrite_core.dialects.common import selecting
from rewrite_core.dialects.vector.loads import has_unit_stride
from rewrite_core.ir.composite import Composite, compose
from rewrite_core.ir.inference import make_transpose, vector_type
from rewrite_core.ir.primitives import Broadcast, Poison, ShapeCast, Value, origin
from rewrite_core.ir.primitives.maps import POSITION_SYMBOLS
from rewrite_core.ir.types import BOOL
from rewrite_core.rewrite.rules.accesses.retarget import Target
from rewrite_core.rewrite.rules.rule import Derivation


def rebuild(op: Composite, transfer: Transfer, target: Target, derivation: Derivation) -> Value:
    """A read may come back without its unit dims."""
    if op.op.name.startswith("vector."):
        new = _moved(op, transfer, target, derivation)
        build = _in_base_order if new.mask and new.dims != new.walked else vector_access
        return build(op, new, derivation)
    if op.op.name.startswith("affine."):
        map_ = op.op.affine_map("map")
        results = tuple(map(inline, origin(transfer.base, map_.results, target.root).at))
        if all(map(is_affine, results)) and all(symbol in POSITION_SYMBOLS for symbol in symbols_in(results)):
            moved = op.op.changed(base=target.root, map=replace(map_, results=results))
            return compose(moved.definition, moved.result_types, (), op.memory, **moved.fields)
        derivation.show("the new indices are no affine map of its operands, so it becomes a memref op")
    fields = {**op.op.fields, "memref": target.root, "indices": target.start, "value": transfer.stored}
    return compose(DEFINITIONS["memref.store" if transfer.stored else "memref.load"], None, (), op.memory, **fields)


def _placed(transfer: Transfer, lanes: list[int], target: Target) -> list[int | None] | None:
    """A dim of the root for each of `lanes`: the last ones, if that suits. None if there are too few."""
    rank, moving = len(target.start), [lane for lane in lanes if transfer.dims[lane] is not None]
    if len(moving) > rank:
        return None
    dims = dict(zip(moving, range(rank - len(moving), rank), strict=True))
    if any(dims[lane] != dim for lane, dim in target.dims.items()):
        free = [dim for dim in range(rank) if dim not in target.dims.values()]
        dims = {lane: target.dims[lane] if lane in target.dims else free.pop() for lane in reversed(moving)}
    return [dims.get(lane) for lane in lanes]


def _moved(op: Composite, transfer: Transfer, target: Target, derivation: Derivation) -> Transfer:
    lanes, rank = list(range(len(transfer.dims))), len(target.start)
    dims = _placed(transfer, lanes, target)
    if dims is None or (not op.op.has("permutation_map") and not are_last(dims, rank)):
        units = [lane for lane in lanes if lane not in target.dims and transfer.dims[lane] is not None]
        if rank and not target.dims:
            units = units[:-1]  # a mask needs a dim, and LLVM lowers no transfer that walks none
        lanes = [lane for lane in lanes if lane not in units]
        dims = _placed(transfer, lanes, target)
        assert dims is not None
    sizes = tuple(transfer.sizes[lane] for lane in lanes)
    # The mask's dims follow the order of the base's, before and after.
    old_order, new_order = (
        [lane for _, lane in sorted((dim, lane) for dim, lane in zip(found, lanes, strict=True) if dim is not None)]
        for found in ([transfer.dims[lane] for lane in lanes], dims)
    )
    mask = transfer.mask
    if target.limits:
        mask = _limited_mask(transfer, new_order, target, derivation)
    elif mask:
        mask = _reshaped(mask, tuple(transfer.sizes[lane] for lane in old_order))
        if old_order != new_order:
            mask = make_transpose(mask, [old_order.index(lane) for lane in new_order])
    in_bounds = tuple(lane not in target.clipped for lane in lanes)
    padding, stored = (value and _reshaped(value, sizes) for value in (transfer.padding, transfer.stored))
    return Transfer(target.root, target.start, tuple(dims), sizes, in_bounds, mask, padding, stored)


def _reshaped(value: Value, shape: Shape) -> Value:
    if value.type.kind == "scalar" or value.shape == shape:
        return value
    return ShapeCast(vector_type(value.type, shape), value)


def _limited_mask(transfer: Transfer, order: list[int], target: Target, derivation: Derivation) -> Value:
    """Turns off the lanes past the end of the view, which the root's own end does not."""
    bounds = dict(enumerate(transfer.sizes))
    if mask := transfer.mask:
        given = leading_lanes(mask)
        if given is None:
            reason = f"the lanes past the end of {transfer.base.name} would need a second mask, besides {mask.name}"
            derivation.refuse(reason, "unwritable")
        bounds = {transfer.dims.index(dim): bound for dim, bound in zip(transfer.walked, given, strict=True)}
    for lane, limit in target.limits.items():
        bounds[lane] = derivation.facts.simplify(minimum(bounds[lane], limit)) if mask else limit
    type_ = vector_type(BOOL, [transfer.sizes[lane] for lane in order])
    return compose(DEFINITIONS["vector.create_mask"], [type_], sizes=tuple(bounds[lane] for lane in order))


def _in_base_order(op: Composite, new: Transfer, derivation: Derivation) -> Value:
    """LLVM 22 misreads the mask of a transfer that permutes or repeats dims, so separate ops do that."""
    order = [new.dims.index(dim) for dim in new.walked]
    derivation.show(f"with a mask, the lanes keep the order of the dims of {new.base.name}")
    padding, stored = (
        make_transpose(value, order) if value and value.shape else value for value in (new.padding, new.stored)
    )
    in_bounds = tuple(new.in_bounds[lane] for lane in order)
    plain = Transfer(new.base, new.start, new.walked, new.walked_sizes, in_bounds, new.mask, padding, stored)
    result = vector_access(op, plain, derivation)
    if stored:
        return result
    if repeated := [lane for lane, dim in enumerate(new.dims) if dim is None]:
        order = repeated + order
        result = Broadcast(vector_type(result.type, [new.sizes[lane] for lane in order]), result)
    return result if order == sorted(order) else make_transpose(result, [order.index(lane) for lane in sorted(order)])


def vector_access(op: Composite, new: Transfer, derivation: Derivation) -> Value:
    base, definition = new.base.type, op.op.definition
    fields = {**op.op.fields, "base": new.base, "indices": new.start, "mask": new.mask, "valueToStore": new.stored}
    is_contiguous = are_last(new.dims, base.rank) and (has_unit_stride(base) or set(new.sizes) <= {1})
    gains_dims = len(new.dims) > accessed_type(op.op).rank  # LLVM lowers those only as transfers
    if op.op.has("permutation_map") or gains_dims or not is_contiguous:
        if op.op.has("pass_thru"):
            reason = (
                f"a maskedload walks the last dims with stride 1, and these lanes walk dims {list(new.dims)} of {base}"
            )
            derivation.refuse(reason, "unwritable")
        definition = DEFINITIONS["vector.transfer_write" if new.stored else "vector.transfer_read"]
        fields |= {"permutation_map": selecting(base.rank, new.dims), "in_bounds": new.in_bounds}
        fields["padding"] = None if new.stored else new.padding or Poison(base.scalar)
    else:
        fields["pass_thru"] = new.padding
    types = None if new.stored else [vector_type(op.type, new.sizes)]
    return compose(definition, types, (), op.memory, **fields)
