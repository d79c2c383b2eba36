"""Chains of memref views that hold a transpose or a reinterpret_cast, which the rules on slices and reshapes leave."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Shape, one_step
from rewrite_core.algebra.index import Index, symbols_in
from rewrite_core.algebra.notation import show, show_list, show_shape, show_window
from rewrite_core.dialects import DEFINITIONS, op_name
from rewrite_core.ir.composite import Composite, compose, unwrapped
from rewrite_core.ir.errors import InvalidError
from rewrite_core.ir.inference import make_slice, make_transpose
from rewrite_core.ir.primitives import Cast, Collapse, Expand, Slice, Transpose, Value, View, origin
from rewrite_core.proof.prover import prove
from rewrite_core.rewrite import windows
from rewrite_core.rewrite.reassociation import same_shape
from rewrite_core.rewrite.rules import build
from rewrite_core.rewrite.rules.rule import Derivation, rule

MOST_VIEWS = 16


@rule(Slice)
def bubble_subview_above_transpose(op: Slice, derivation: Derivation) -> Value | None:
    """A subview of a memref.transpose takes the same ranges of its source, and transposes the dims that it keeps."""
    transpose = op.source
    if not isinstance(transpose, Transpose) or op.type.kind != "memref":
        return None
    derivation.matched(transpose)
    window, remaining = windows.before_transpose(op, transpose)
    order, kept = transpose.permutation, sorted(remaining)
    derivation.passed(f"undoing the permutation {list(order)} gives {transpose.source.name}{show_window(window)}")
    part = make_slice(transpose.source, window, kept)
    return part if remaining == kept else make_transpose(part, [kept.index(dim) for dim in remaining])


def view_path(view: Value, viewed: Callable[[Value], Value | None]) -> list[Value]:
    """The view, the value that it is a view of, and so on."""
    path = [view]
    while len(path) <= MOST_VIEWS and (source := viewed(path[-1])):
        path.append(source)
    return path


def _viewed(value: Value) -> Value | None:
    if isinstance(value, Composite):
        is_view = value.op.name in ("memref.reinterpret_cast", "memref.extract_strided_metadata")
        return value.op.value("source") if is_view else None
    return value.operands[0] if isinstance(value, (Slice, Expand, Collapse, Transpose, Cast)) else None


@rule(Slice, Expand, Collapse, Transpose, Composite)
def merge_views(op: Value, derivation: Derivation) -> Value | None:
    """Views with a transpose or reinterpret_cast among them become no view, or one, with the same addresses."""
    if op.type.kind != "memref" or not op.addressing:
        return None
    path, facts = view_path(op, _viewed), derivation.facts
    for count in range(len(path) - 1, 0, -1):
        views, source = path[:count], path[count]
        sets_strides = any(isinstance(unwrapped(view), View) for view in views)
        if not sets_strides and not any(isinstance(view, Transpose) for view in views):
            return None
        for candidate in _candidates(op, source, sets_strides, facts):
            is_shorter = candidate is source or count > 1
            if is_shorter and _same_addresses(op, candidate, facts) and prove(op, candidate, facts).status == "proved":
                derivation.matched(*reversed(views[1:]))
                strides = show_list(map(facts.simplify, op.addressing.strides))
                offset = facts.simplify(op.addressing.offset)
                what = source.name if candidate is source else f"one {op_name(candidate)} of {source.name}"
                derivation.passed(
                    f"{what} has the same shape {show_shape(op.shape)}, strides {strides} and offset {show(offset)}"
                )
                return candidate
    return None


def _same_addresses(first: Value, second: Value, facts: Facts) -> bool:
    if not first.addressing or not second.addressing or not same_shape(first.shape, second.shape, facts):
        return False
    return facts.proves(windows.same_addresses(first.shape, first.addressing, second.addressing))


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
    return build.one_reshape(source, op.shape, facts)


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
        neighbour = origin(op, one_step(rank, dim), source).at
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
    box = windows.box_of_steps(first, zip(op.shape, steps, strict=True))
    return make_slice(source, *box) if box else None
