"""An access addresses the buffer or tensor itself, and not a view of it."""

from dataclasses import replace

from rewrite_core.algebra.conditions import all_of, at_least, equal, map_indices
from rewrite_core.algebra.notation import show_list, show_shape
from rewrite_core.dialects.accesses import Transfer, access_of
from rewrite_core.ir.composite import Composite
from rewrite_core.ir.inference import make_slice
from rewrite_core.ir.primitives import Cast, Collapse, Expand, Insert, Slice, Transpose, Unknown, Value
from rewrite_core.rewrite.rules.accesses.rebuild import rebuild, vector_access
from rewrite_core.rewrite.rules.accesses.regroup import regrouped
from rewrite_core.rewrite.rules.accesses.retarget import retarget, tidy
from rewrite_core.rewrite.rules.rule import Derivation, first_that_applies, rule
from rewrite_core.rewrite.rules.views import view_path
from rewrite_core.rewrite.windows import is_slice_at


def _viewed(value: Value) -> Value | None:
    if isinstance(value, Composite) and value.op.name == "linalg.transpose":
        return value.op.value("input")
    is_view = isinstance(value, (Slice, Expand, Collapse, Transpose, Cast))
    return value.operands[0] if is_view and value.operands[0].type.ranked else None


def _path(base: Value) -> list[Value]:
    path = view_path(base, _viewed)
    while len(path) > 1 and isinstance(cast := path[-2], Cast) and _unknowns(cast) < _unknowns(cast.source):
        path.pop()  # what the cast asserts is worth keeping
    return path


def _unknowns(value: Value) -> int:
    return value.type.numbers.count(None)


@rule(Composite)
def access_source_directly(op: Composite, derivation: Derivation) -> Value | None:
    """A load, store or transfer through slices, reshapes and transposes addresses their source, if its lanes can."""
    transfer = access_of(op.op)
    if not transfer or (transfer.stored and transfer.base.type.kind == "tensor"):
        return None
    path = _path(transfer.base)

    def through(count: int, derivation: Derivation) -> Value:
        derivation.matched(*reversed(path[:count]))
        if box := regrouped(transfer, path[count], derivation):
            return vector_access(op, box, derivation)
        return rebuild(op, transfer, retarget(transfer, path[: count + 1], derivation), derivation)

    return first_that_applies(through, range(len(path) - 1, 0, -1), derivation)


@rule(Insert)
def write_into_destination(op: Insert, derivation: Derivation) -> Value | None:
    """A transfer_write to a tile that is then inserted writes to the destination, if the tile brings nothing else."""
    write = op.source
    transfer = access_of(write.op) if isinstance(write, Composite) and op.type.kind == "tensor" else None
    if not isinstance(write, Composite) or not transfer or not transfer.stored:
        return None
    derivation.matched(write)
    if is_slice_at(tile := transfer.base, op, derivation.facts) and tile.kept == op.kept:
        derivation.passed(f"{transfer.base.name} is the part of {op.dest.name} that it is inserted into")
    else:
        _require_filled(transfer, derivation)
    # Otherwise only the tile would be poison, and now all of the destination.
    defined = map_indices(write.defined, lambda index: tidy(index, derivation.facts))
    derivation.require(
        defined, f"the write stays inside {transfer.base.name}", "the write leaves its tile", "undefined"
    )
    window = make_slice(op.dest, op.window, op.kept)
    transfer = replace(transfer, base=window)
    return rebuild(write, transfer, retarget(transfer, [window, op.dest], derivation), derivation)


def _require_filled(transfer: Transfer, derivation: Derivation) -> None:
    tile, sizes = transfer.base, [part.size for part in transfer.window]
    if transfer.mask:
        derivation.refuse(
            f"{transfer.mask.name} may leave elements of {tile.name}, which the insert brings too", "unproved"
        )
    start = [tidy(index, derivation.facts) for index in transfer.start]
    covers = all_of((*(equal(index, 0) for index in start), *map(at_least, sizes, tile.shape)))
    derivation.require(
        covers,
        f"the vector fills all of {tile.name}",
        f"the vector fills {show_shape(sizes)} at {show_list(start)} of the {show_shape(tile.shape)} of {tile.name}, "
        "and the insert brings the other elements too",
        "impossible" if isinstance(tile, Unknown) else "unproved",
    )
