"""Finds the box of a view's source that an access takes, where that has another shape than the access's vector."""

import math

from rewrite_core.algebra.conditions import all_of
from rewrite_core.algebra.geometry import Shape, as_integers, delinearize, one_step
from rewrite_core.algebra.notation import show_list, show_shape
from rewrite_core.dialects.accesses import Transfer
from rewrite_core.ir.inference import vector_type
from rewrite_core.ir.primitives import ShapeCast, Value, in_bounds, origin
from rewrite_core.rewrite.rules.accesses.retarget import difference, start_in
from rewrite_core.rewrite.rules.rule import Derivation


def regrouped(transfer: Transfer, root: Value, derivation: Derivation) -> Transfer | None:
    """The same lanes in the same order, as a box of `root`. None if they are none, or if its dims are the vector's."""
    facts, sizes = derivation.facts, as_integers(transfer.sizes)
    if transfer.mask or None in transfer.dims or sizes is None or math.prod(sizes) == 1:
        return None
    if not facts.proves(all_of(in_bounds(transfer.window[d], transfer.base.shape[d]) for d in transfer.clipped)):
        return None
    count, first = math.prod(sizes), origin(transfer.base, transfer.start, root).at

    def reach(lane: int) -> Shape:
        """How far from the first lane this one lies in the root."""
        moves = dict(zip(transfer.dims, delinearize(lane, sizes), strict=True))
        at = tuple(index + moves.get(dim, 0) for dim, index in enumerate(transfer.start))
        return difference(first, origin(transfer.base, at, root).at, facts)

    extents = {dim: far + 1 for dim, far in enumerate(reach(count - 1)) if isinstance(far, int) and far > 0}
    if math.prod(extents.values()) != count:
        return None
    # The innermost dim is the one that lane 1 steps along, and so on outwards.
    units = {one_step(len(first), dim): dim for dim in extents}
    dims: list[int] = []
    while units:
        dim = units.pop(reach(math.prod(extents[inner] for inner in dims)), None)
        if dim is None:
            return None
        dims.insert(0, dim)
    box = tuple(extents[dim] for dim in dims)
    if list(box) == [size for size in sizes if size != 1]:
        return None
    start = start_in(root, transfer, derivation)
    derivation.passed(
        f"its {show_shape(sizes)} lanes are, in order, the box of {show_shape(box)} along dims {show_list(dims)} of "
        f"{root.name}, so a shape_cast joins the two"
    )
    stored = transfer.stored and ShapeCast(vector_type(transfer.stored.type, box), transfer.stored)
    return Transfer(root, start, tuple(dims), box, (True,) * len(box), None, transfer.padding, stored)
