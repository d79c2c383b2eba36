"""Whether a view is one run of memory, and what a tensor would be as a view."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from rewrite_core.algebra.conditions import Condition, all_of, any_of, at_most, equal, negation
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Shape, weights
from rewrite_core.algebra.index import Index, product
from rewrite_core.algebra.notation import show, show_condition, show_factor
from rewrite_core.ir.graph import cone
from rewrite_core.ir.primitives import Addressing, Cast, Collapse, Derived, Expand, Slice, Unknown, Value
from rewrite_core.ir.types import Type


class Runs(NamedTuple):
    """`number` runs of `length` elements. Unless `condition` holds, dim `blame` starts the next one too far on."""

    number: Index
    length: Index
    blame: int | None = None
    stride: Index = 0  # of that dim
    evenly: bool = True  # whether all runs are `stride` apart, and not only the first ones
    condition: Condition = True  # under which it is one run after all

    def describe(self) -> str:
        if self.blame is None:
            return f"one run of {show(self.length)}"
        apart = f"{show(self.stride)} apart" if self.evenly else f"the first ones {show(self.stride)} apart"
        text = f"{show_factor(self.number)} runs of {show(self.length)}, {apart}"
        cause = f"dim {self.blame} has stride {show(self.stride)}, needs {show(self.length)}"
        if self.condition is False:
            return f"{text}: {cause}"
        return f"one run if {show_condition(self.condition)}; otherwise up to {text}: {cause}"


class Break(NamedTuple):
    """Dim `outer` merges with dim `inner` only if its stride is the `needed` one."""

    outer: int
    inner: int
    needed: Index


def breaks(pairs: Iterable[tuple[int, int]], shape: Shape, strides: Shape, facts: Facts) -> Iterator[Break]:
    """The pairs of dims that are not shown to merge. Any dims between the two are taken to have size 1."""
    for outer, inner in pairs:
        needed = shape[inner] * strides[inner]
        if not facts.proves(equal(strides[outer], needed)):
            yield Break(outer, inner, needed)


def runs_of(shape: Shape, strides: Shape, facts: Facts) -> Runs:
    """In row-major order of the view."""
    shape, strides = tuple(map(facts.simplify, shape)), tuple(map(facts.simplify, strides))
    long = [] if 0 in shape else [dim for dim, size in enumerate(shape) if size != 1]
    needs = weights(shape)
    claims = {dim: any_of((at_most(shape[dim], 1), equal(strides[dim], needs[dim]))) for dim in long}
    broken = [dim for dim in long if not facts.proves(claims[dim])]
    if not broken:
        return Runs(1, product(shape))
    blame = broken[-1]
    evenly = not any(breaks(itertools.pairwise(dim for dim in long if dim <= blame), shape, strides, facts))
    condition = all_of(claims[dim] for dim in broken)
    if facts.proves(negation(condition)):
        condition = False
    return Runs(product(shape[: blame + 1]), needs[blame], blame, strides[blame], evenly, condition)


def group_runs(collapse: Collapse, source: Value, facts: Facts) -> tuple[int, Runs] | None:
    """The first group whose dims are not surely in step in memory, with its runs counted in its innermost stride."""
    assert source.addressing
    strides = source.addressing.strides
    for number, group in enumerate(collapse.groups):
        long = [dim for dim in group if source.shape[dim] != 1]
        for outer, _, needed in breaks(reversed([*itertools.pairwise(long)]), source.shape, strides, facts):
            count, merges = product(source.shape[dim] for dim in long if dim <= outer), equal(strides[outer], needed)
            condition = False if facts.proves(negation(merges)) else merges
            return number, Runs(count, facts.simplify(needed), outer, facts.simplify(strides[outer]), True, condition)
    return None


class Buffers:
    """Tensors as bufferization would lay them out: slices and reshapes are views, and any other is row-major."""

    def __init__(self) -> None:
        self._views: dict[Value, Value] = {}

    def view(self, value: Value) -> Value:
        if value.type.kind == "memref":
            return value
        for link in cone([value], lambda other: other not in self._views, _viewed):
            self._views[link] = self._as_view(link)
        return self._views[value]

    def _as_view(self, value: Value) -> Value:
        type_ = Type("memref", value.type.dims, value.type.element)
        if isinstance(value, Derived) and _viewed(value):
            source = self._views[value.source]
            if not (isinstance(value, Collapse) and group_runs(value, source, Facts())):
                return replace(value, type=type_.with_shape(value.shape), source=source)
        return Unknown(type_, value.shape, Addressing(weights(value.shape), 0), site=value.site)


def _viewed(value: Value) -> tuple[Value, ...]:
    is_view = isinstance(value, (Slice, Expand, Collapse, Cast)) and value.type.kind == "tensor"
    return value.operands if is_view else ()
