"""What each op means: when it is defined, and which element of which operand a result element is.

Written once over `Index`, so it runs on plain integers and on expressions alike.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

from rewrite_core.algebra.conditions import (
    Condition,
    all_of,
    any_of,
    at_least,
    at_most,
    equal,
    implies,
    inside,
    unequal,
)
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Range, Shape, delinearize, linearize, weights
from rewrite_core.algebra.index import Compound, Index, atoms_in, floordiv, maximum, minimum, product
from rewrite_core.ir.graph import nearby
from rewrite_core.ir.ops import (
    Broadcast,
    Cast,
    Collapse,
    Empty,
    Expand,
    Insert,
    Reshape,
    Slice,
    TensorReshape,
    Transpose,
    Value,
    Windowed,
)
from rewrite_core.ir.types import Layout

FACT_HOPS = 3
_DEFINED: WeakKeyDictionary[Value, Condition] = WeakKeyDictionary()


class Read(NamedTuple):
    """Element `at` of `value`."""

    value: Value
    at: Shape


class Choice(NamedTuple):
    condition: Condition
    then: Read
    otherwise: Read


Element: TypeAlias = Read | Choice


def _windowed_shape(op: Windowed) -> Shape:
    return op.shape if isinstance(op, Insert) else op.source.shape


def defined(op: Value) -> Condition:
    """When the op is defined, given that its operands are."""
    if (known := _DEFINED.get(op)) is None:
        known = _DEFINED[op] = all_of(_requirements(op))
    return known


def _requirements(op: Value) -> Iterator[Condition]:
    for atom in atoms_in(op.indices):
        if isinstance(atom, Compound) and atom.kind == "floordiv":
            yield unequal(atom.right, 0)
    match op:
        case Windowed():
            for part, extent in zip(op.window, _windowed_shape(op), strict=True):
                yield at_least(part.size, 0)
                yield in_bounds(part, extent)
            if isinstance(op, Insert):
                yield from (
                    equal(op.window[dim].size, size) for dim, size in zip(op.kept, op.source.shape, strict=True)
                )
        case Expand(groups=groups) if groups:
            yield from map(equal, op.shape, op.output_shape)
            yield from (at_least(size, 0) for size in op.shape)
            for group, extent in zip(groups, op.source.shape, strict=True):
                yield equal(product(op.shape[dim] for dim in group), extent)
        case Collapse(groups=groups) if groups:
            yield from _contiguous_in_memory(op)
        case Reshape():
            yield from map(equal, op.shape, op.sizes if isinstance(op, TensorReshape) else op.indices)
            yield from (at_least(size, 0) for size in op.shape)
            yield equal(product(op.shape), product(op.source.shape))
        case Cast():
            yield from map(equal, op.shape, op.source.shape)
            yield from (_unless_empty(op.shape, any_of((at_most(n, 1), claim))) for n, claim in _layout_claims(op))
        case Empty():
            yield from (at_least(size, 0) for size in op.shape)


def in_bounds(part: Range, extent: Index) -> Condition:
    """An empty range reads nothing, wherever it starts."""
    first, last = inside(part.offset, extent), inside(part.last, extent)
    return (first is True and last is True) or implies(at_least(part.size, 1), all_of((first, last)))


def stays_in_order(part: Range) -> Condition:
    """Whether a range as long as its dim leaves each element where it is."""
    return any_of((at_most(part.size, 1), all_of((equal(part.stride, 1), equal(part.offset, 0)))))


def _unless_empty(shape: Shape, claim: Condition) -> Condition:
    return claim is True or any_of((*(at_most(size, 0) for size in shape), claim))


def _contiguous_in_memory(op: Collapse) -> Iterator[Condition]:
    if op.source.type.layout is None or not op.addressing or not op.source.addressing:
        return
    shape, strides = op.source.shape, op.source.addressing.strides
    for group, stride in zip(op.groups, op.addressing.strides, strict=True):
        for dim, weight in zip(group, weights([shape[dim] for dim in group]), strict=True):
            yield _unless_empty(shape, any_of((at_most(shape[dim], 1), equal(strides[dim], stride * weight))))


def _layout_claims(op: Cast) -> Iterator[tuple[Index, Condition]]:
    """What the cast says of each stride, with that dim's size, and of the offset."""
    if not op.addressing or not op.type.ranked:
        return
    layout = op.type.layout
    strides, offset = layout if isinstance(layout, Layout) else (weights(op.shape), 0)
    for size, claimed, actual in zip(op.shape, strides, op.addressing.strides, strict=True):
        if claimed is not None:
            yield size, equal(actual, claimed)
    if offset is not None:
        yield 2, equal(op.addressing.offset, offset)


def starts_inside(op: Value) -> Condition:
    """Whether even an empty slice has its offsets inside its source, as LLVM's verifier asks of static ones."""
    if not isinstance(op, Windowed):
        return True
    return all_of(inside(part.offset, extent) for part, extent in zip(op.window, _windowed_shape(op), strict=True))


def strictly_defined(op: Value) -> Condition:
    """What LLVM may also ask though no element depends on it: `starts_inside`, and a cast's claims about unit dims."""
    return all_of(claim for _, claim in _layout_claims(op)) if isinstance(op, Cast) else starts_inside(op)


def facts_of(values: Iterable[Value]) -> Facts:
    """What must hold for the values to exist."""

    def conditions() -> Iterator[Condition]:
        for value in values:
            yield defined(value)
            yield from (at_least(size, 0) for size in value.shape if not isinstance(size, int) or size < 0)

    return Facts(conditions())


def facts_at(op: Value) -> Facts:
    return facts_of(nearby(op, FACT_HOPS))


def read(op: Value, at: Shape) -> Element | None:
    """The operand element behind element `at`, or None where the op has no operand to read."""
    match op:
        case Slice():
            positions = dict(zip(op.kept, at, strict=True))
            return Read(op.source, tuple(part.at(positions.get(dim, 0)) for dim, part in enumerate(op.window)))
        case Insert():
            written = [_written_from(part, index) for part, index in zip(op.window, at, strict=True)]
            hit = all_of(
                c
                for part, j, i in zip(op.window, written, at, strict=True)
                for c in (inside(j, part.size), equal(part.at(j), i))
            )
            return Choice(hit, Read(op.source, tuple(written[dim] for dim in op.kept)), Read(op.dest, at))
        case Expand():
            return Read(op.source, tuple(linearize([at[d] for d in g], [op.shape[d] for d in g]) for g in op.groups))
        case Collapse(groups=groups) if groups:
            parts = (delinearize(index, [op.source.shape[d] for d in g]) for index, g in zip(at, groups, strict=True))
            return Read(op.source, tuple(index for part in parts for index in part))
        case Reshape():
            return Read(op.source, delinearize(linearize(at, op.shape), op.source.shape))
        case Cast():
            return Read(op.source, at)
        case Transpose():
            return Read(op.source, tuple(at[op.permutation.index(dim)] for dim in range(len(at))))
        case Broadcast():
            trailing = at[len(at) - len(op.source.shape) :]
            return Read(op.source, tuple(0 if n == 1 else i for i, n in zip(trailing, op.source.shape, strict=True)))
    return None


def _written_from(part: Range, index: Index) -> Index:
    """The only position in a window that can have written `index`. With stride 0, the last write stays."""
    if part.size == 1:
        return 0
    stride_is_zero = 1 - minimum(maximum(part.stride, -part.stride), 1)
    return floordiv(index - part.offset, part.stride) + stride_is_zero * (part.size - 1)


def origin(op: Value, at: Shape, stop: Value | None = None) -> Read:
    """Follows one element of a static program back to `stop`, or to the value that holds it."""
    here = Read(op, at)
    while here.value is not stop and (found := read(*here)):
        here = found if isinstance(found, Read) else found.then if found.condition is True else found.otherwise
    return here
