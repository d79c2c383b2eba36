"""The primitives that keep every element, in row-major order. On a memref, each is a view."""

from __future__ import annotations

import functools
from collections.abc import Iterator

from rewrite_core.algebra.conditions import Condition, all_of, any_of, at_most, equal
from rewrite_core.algebra.geometry import Groups, Shape, delinearize, linearize, weights
from rewrite_core.algebra.index import Index, minimum, product
from rewrite_core.algebra.notation import show, show_list, show_shape
from rewrite_core.ir.primitives.movement import Derived, divisors_not_zero
from rewrite_core.ir.primitives.sources import sizes_not_negative
from rewrite_core.ir.primitives.value import (
    Addressing,
    Element,
    IndexMap,
    Read,
    Requirement,
    Value,
    declared_shape,
    static_shape,
)
from rewrite_core.ir.types import Layout
from rewrite_core.records import record


def _unless_empty(shape: Shape, claim: Condition) -> Condition:
    return claim is True or any_of((*(at_most(size, 0) for size in shape), claim))


def _same_count(before: Shape, after: Shape) -> Requirement:
    def explain(number: IndexMap) -> str:
        shapes = [tuple(map(number, shape)) for shape in (before, after)]
        first, second = (f"{show_shape(shape)} holds {show(product(shape))}" for shape in shapes)
        return f"the numbers of elements differ: {first}, but {second}"

    return Requirement(equal(product(after), product(before)), "size", explain)


@record(eq=False)
class Reshape(Derived, abstract=True):
    """The source's elements under another shape."""

    @property
    def indices(self) -> Shape:
        return ()

    def requirements(self) -> Iterator[Requirement]:
        yield _same_count(self.source.shape, self.shape)

    def _has_sizes(self, given: Shape) -> Iterator[Requirement]:
        def explain(number: IndexMap) -> str:
            return f"the sizes {show_list(map(number, given))} contradict the type {self.type}"

        yield from divisors_not_zero(given)
        yield Requirement(all_of(map(equal, self.shape, given)), "size", explain)
        yield from sizes_not_negative(self.shape)

    def read(self, at: Shape) -> Element:
        return Read(self.source, delinearize(linearize(at, self.shape), self.source.shape))


@record(eq=False)
class ShapeCast(Reshape):
    """To the shape of its static type."""

    def _shape(self) -> Shape:
        return static_shape(self.type)


@record(eq=False)
class TensorReshape(Reshape):
    """To `sizes`, which stands for the elements of `shape_operand`."""

    shape_operand: Value
    sizes: Shape

    def _shape(self) -> Shape:
        return declared_shape(self.type, self.sizes)

    @property
    def operands(self) -> tuple[Value, ...]:
        return self.source, self.shape_operand

    def requirements(self) -> Iterator[Requirement]:
        yield from self._has_sizes(self.sizes)
        yield from super().requirements()


@record(eq=False)
class Expand(Reshape):
    """`groups` lists the result dims that each source dim splits into."""

    groups: Groups
    output_shape: Shape

    def _shape(self) -> Shape:
        return declared_shape(self.type, self.output_shape)

    def _addressing_from(self, source: Addressing) -> Addressing:
        parts = (weights([self.shape[dim] for dim in group]) for group in self.groups)
        strides = tuple(stride * weight for stride, part in zip(source.strides, parts, strict=True) for weight in part)
        return Addressing(strides or (1,) * len(self.shape), source.offset)

    @property
    def indices(self) -> Shape:
        return self.output_shape

    def requirements(self) -> Iterator[Requirement]:
        yield from self._has_sizes(self.output_shape)
        for group, extent in zip(self.groups, self.source.shape, strict=True):
            yield _same_count((extent,), tuple(self.shape[dim] for dim in group))
        if not self.groups:
            yield from super().requirements()

    def read(self, at: Shape) -> Element:
        flat = (linearize([at[dim] for dim in group], [self.shape[dim] for dim in group]) for group in self.groups)
        return Read(self.source, tuple(flat))


@record(eq=False)
class Collapse(Reshape):
    """`groups` lists the source dims that merge into each result dim."""

    groups: Groups

    def _shape(self) -> Shape:
        return tuple(product(self.source.shape[dim] for dim in group) for group in self.groups)

    def _addressing_from(self, source: Addressing) -> Addressing:
        if self.source.type.layout is None:
            return Addressing(weights(self.shape), source.offset)

        def innermost(outer: Index, dim: int) -> Index:
            # The stride of the innermost dim that is longer than 1 at run time.
            size, stride = self.source.shape[dim], source.strides[dim]
            return stride if outer == stride * size else outer + (stride - outer) * minimum(size - 1, 1)

        strides = (functools.reduce(innermost, group[1:], source.strides[group[0]]) for group in self.groups)
        return Addressing(tuple(strides), source.offset)

    def requirements(self) -> Iterator[Requirement]:
        if not self.groups:
            yield from super().requirements()
        if self.source.type.layout is None or not self.addressing or not self.source.addressing:
            return
        shape, strides = self.source.shape, self.source.addressing.strides

        def explain(number: IndexMap) -> str:
            return f"{show_shape(map(number, shape))} with strides {show_list(map(number, strides))} is not contiguous"

        for group, stride in zip(self.groups, self.addressing.strides, strict=True):
            for dim, weight in zip(group, weights([shape[dim] for dim in group]), strict=True):
                in_step = any_of((at_most(shape[dim], 1), equal(strides[dim], stride * weight)))
                yield Requirement(_unless_empty(shape, in_step), "layout", explain)

    def read(self, at: Shape) -> Element:
        if not self.groups:
            return super().read(at)
        digits: Shape = ()
        for index, group in zip(at, self.groups, strict=True):
            digits += delinearize(index, [self.source.shape[dim] for dim in group])
        return Read(self.source, digits)


@record(eq=False)
class Cast(Derived):
    """The source under a type that says more, or less. A cast to an unranked type keeps its source's shape."""

    @property
    def indices(self) -> Shape:
        return ()

    def _shape(self) -> Shape:
        return declared_shape(self.type, self.source.shape) if self.type.ranked else self.source.shape

    def _addressing_from(self, source: Addressing) -> Addressing:
        return source

    def _explain(self, number: IndexMap) -> str:
        actual = f"shape {show_shape(map(number, self.source.shape))}"
        if self.addressing:
            strides, offset = show_list(map(number, self.addressing.strides)), show(number(self.addressing.offset))
            actual += f", strides {strides} and offset {offset}"
        return f"its operand has {actual}, so it cannot have type {self.type}"

    def requirements(self) -> Iterator[Requirement]:
        yield Requirement(all_of(map(equal, self.shape, self.source.shape)), "size", self._explain)
        for matters_not, claim in self._layout_claims():
            yield Requirement(_unless_empty(self.shape, any_of((matters_not, claim))), "layout", self._explain)

    def _layout_claims(self) -> Iterator[tuple[Condition, Condition]]:
        """What the type says of each stride and of the offset, each after when no address depends on it."""
        if not self.addressing or not self.type.ranked or isinstance(self.type.layout, str):
            return
        layout = self.type.layout
        strides, offset = layout if isinstance(layout, Layout) else (weights(self.shape), 0)
        for size, claimed, actual in zip(self.shape, strides, self.addressing.strides, strict=True):
            if claimed is not None:
                yield at_most(size, 1), equal(actual, claimed)
        if offset is not None:
            yield False, equal(self.addressing.offset, offset)

    @property
    def strictly_defined(self) -> Condition:
        """The type is true even of the strides of unit dims."""
        return all_of(claim for _, claim in self._layout_claims())

    def read(self, at: Shape) -> Element:
        return Read(self.source, at)
