"""Chains of memref views that hold a transpose or a reinterpret_cast, which the rules on slices and reshapes leave."""

from collections.abc import Iterator
from contextlib import suppress

from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Range, Shape
from rewrite_core.algebra.index import Index, symbols_in
from rewrite_core.algebra.notation import show, show_list, show_shape, show_window
from rewrite_core.dialects import DEFINITIONS, op_name
from rewrite_core.ir.composite import Composite, compose, unwrapped
from rewrite_core.ir.errors import InvalidError
from rewrite_core.ir.inference import make_collapse, make_slice, make_transpose
from rewrite_core.ir.primitives import Cast, Collapse, Expand, Slice, Transpose, Value, View, origin
from rewrite_core.proof.prover import prove
from rewrite_core.rewrite.reassociation import join, same_shape
from rewrite_core.rewrite.rules import build
from rewrite_core.rewrite.rules.rule import Derivation, rule

LONGEST_CHAIN = 16


@rule(Slice)
def bubble_subview_above_transpose(op: Slice, derivation: Derivation) -> Value | None:
    """A subview of a memref.transpose takes the same ranges of its source, and transposes the dims that it keeps."""
    transpose = op.source
    if not isinstance(transpose, Transpose) or op.type.kind != "memref":
        return None
    derivation.matched(transpose)
    order = transpose.permutation
    window = tuple(op.window[order.index(dim)] for dim in range(len(order)))
    remaining = [order[dim] for dim in op.kept]
    kept = sorted(remaining)
    derivation.passed(f"undoing the permutation {list(order)} gives {transpose.source.name}{show_window(window)}")
    part = make_slice(transpose.source, window, kept)
    return part if remaining == kept else make_transpose(part, [kept.index(dim) for dim in remaining])


def _viewed(value: Value) -> Value | None:
    if isinstance(value, Composite):
        is_view = value.op.name in ("memref.reinterpret_cast", "memref.extract_strided_metadata")
        return value.op.value("source") if is_view else None
    return value.operands[0] if isinstance(value, Slice | Expand | Collapse | Transpose | Cast) else None


@rule(Slice, Expand, Collapse, Transpose, Composite)
def merge_views(op: Value, derivation: Derivation) -> Value | None:
    """Views with a transpose or reinterpret_cast among them become no view, or one, with the same addresses."""
    if op.type.kind != "memref" or not op.addressing:
        return None
    path = [op]
    while len(path) <= LONGEST_CHAIN and (source := _viewed(path[-1])):
        path.append(source)
    facts = derivation.facts
    for count in range(len(path) - 1, 0, -1):
        views, source = path[:count], path[count]
        sets_strides = any(isinstance(unwrapped(view), View) for view in views)
        if not sets_strides and not any(isinstance(view, Transpose) for view in views):
            return None
        for candidate in _candidates(op, source, sets_strides, facts):
            is_shorter = candidate is source or count > 1
            if is_shorter and _same_addresses(op, candidate, facts) and prove(op, candidate, facts).status == "proved":
                derivation.matched(*reversed(views[1:]))
                strides, offset = (
                    show_list(map(facts.simplify, op.addressing.strides)),
                    facts.simplify(op.addressing.offset),
                )
                what = source.name if candidate is source else f"one {op_name(candidate)} of {source.name}"
                derivation.passed(
                    f"{what} has the same shape {show_shape(op.shape)}, strides {strides} and offset {show(offset)}"
                )
                return candidate
    return None


def _same_addresses(first: Value, second: Value, facts: Facts) -> bool:
    if not first.addressing or not second.addressing or not same_shape(first.shape, second.shape, facts):
        return False
    steps = zip(first.shape, first.addressing.strides, second.addressing.strides, strict=True)
    same_strides = all(size == 1 or facts.equal(ours, theirs) for size, ours, theirs in steps)
    return same_strides and facts.equal(first.addressing.offset, second.addressing.offset)


def _candidates(op: Value, source: Value, sets_strides: bool, facts: Facts) -> Iterator[Value]:
    """The plainest op first."""
    assert op.addressing
    if source.addressing and source.type.ranked:
        yield source
        for make in (_as_reshape, _as_transpose, _as_strided_subview if sets_strides else _as_subview):
            with suppress(InvalidError):
                if candidate := make(op, source, facts):
                    yield candidate
    strides, offset = op.addressing
    sizes, strides, offsets = (tuple(map(facts.simplify, part)) for part in (op.shape, strides, [offset]))
    if sets_strides and all(symbol.site for symbol in symbols_in([*sizes, *strides, *offsets])):
        cast = DEFINITIONS["memref.reinterpret_cast"]
        fields = {"source": source, "offsets": offsets, "sizes": sizes, "strides": strides}
        try:
            yield compose(cast, [op.type], **fields)
        except InvalidError:
            yield compose(cast, **fields)


def _as_reshape(op: Value, source: Value, facts: Facts) -> Value | None:
    if len(op.shape) < len(source.shape) and (groups := join(source.shape, op.shape, facts)) is not None:
        return make_collapse(source, groups)
    if len(op.shape) > len(source.shape) and (groups := join(op.shape, source.shape, facts)) is not None:
        return build.expand(source, groups, tuple(map(facts.simplify, op.shape)))
    return None


def _as_transpose(op: Value, source: Value, facts: Facts) -> Value | None:
    assert op.addressing
    assert source.addressing
    left, order = dict(enumerate(zip(source.shape, source.addressing.strides, strict=True))), []
    for wanted in zip(op.shape, op.addressing.strides, strict=True):
        dim = next((dim for dim, found in left.items() if same_shape(wanted, found, facts)), None)
        if dim is None:
            return None
        order.append(dim)
        del left[dim]
    return None if left else make_transpose(source, order)


def _as_subview(op: Value, source: Value, facts: Facts) -> Value | None:
    rank = len(op.shape)
    first = origin(op, (0,) * rank, source).at
    steps = []
    for dim in range(rank):
        neighbour = origin(op, tuple(int(other == dim) for other in range(rank)), source).at
        steps.append(tuple(facts.simplify(after - before) for before, after in zip(first, neighbour, strict=True)))
    return _subview(op, source, tuple(map(facts.simplify, first)), steps)


def _as_strided_subview(op: Value, source: Value, facts: Facts) -> Value | None:
    """A reinterpret_cast keeps no indices, so they are recovered from static addresses."""
    assert op.addressing
    assert source.addressing
    strides = tuple(map(facts.normal, source.addressing.strides))
    distances = map(facts.normal, (op.addressing.offset - source.addressing.offset, *op.addressing.strides))
    found = [at for distance in distances if (at := _position(distance, strides)) is not None]
    return _subview(op, source, found[0], found[1:]) if len(found) > len(op.shape) else None


def _position(distance: Index, strides: Shape) -> Shape | None:
    """The element that lies `distance` after the first."""
    known = {dim: stride for dim, stride in enumerate(strides) if isinstance(stride, int) and stride > 0}
    if not isinstance(distance, int) or len(known) < len(strides):
        return None
    at = [0] * len(strides)
    for dim in sorted(known, key=lambda dim: (known[dim], dim), reverse=True):
        at[dim], distance = divmod(distance, known[dim])
    return None if distance else tuple(at)


def _subview(op: Value, source: Value, first: Shape, steps: list[Shape]) -> Value | None:
    """Each of `steps` is the way in `source` to the next element along a dim of `op`."""
    window = [Range(index, 1) for index in first]
    kept: list[int] = []
    for size, step in zip(op.shape, steps, strict=True):
        moving = [dim for dim, distance in enumerate(step) if distance != 0]
        if len(moving) != 1 or (kept and moving[0] <= kept[-1]):
            return None
        kept.append(moving[0])
        window[moving[0]] = Range(first[moving[0]], size, step[moving[0]])
    return make_slice(source, tuple(window), kept)
