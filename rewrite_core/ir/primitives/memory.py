"""Buffers, views that set their own addresses, and memory as a value: each state is made from the one before."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from rewrite_core.algebra.conditions import Condition, truth
from rewrite_core.algebra.geometry import Shape, dot
from rewrite_core.algebra.index import Index
from rewrite_core.algebra.site import Site
from rewrite_core.ir.primitives.compute import formula_at, same_shapes
from rewrite_core.ir.primitives.movement import Derived
from rewrite_core.ir.primitives.sources import Leaf, sizes_not_negative
from rewrite_core.ir.primitives.value import Addressing, Element, Read, Requirement, Value, origin
from rewrite_core.ir.types import MEMORY
from rewrite_core.records import record


@record(eq=False)
class Allocation(Leaf):
    """A new buffer each time that it runs. It aliases no other, and its elements are unspecified at first."""

    sizes: Shape
    placement: Addressing

    @property
    def indices(self) -> Shape:
        return self.sizes

    def _shape(self) -> Shape:
        return self.sizes

    def _addressing(self) -> Addressing:
        return self.placement

    def requirements(self) -> Iterable[Requirement]:
        return sizes_not_negative(self.sizes)


@record(eq=False)
class View(Derived):
    """Any strided part of the buffer behind `source`. The offset counts from the buffer's start, not the source's."""

    sizes: Shape
    placement: Addressing

    @property
    def indices(self) -> Shape:
        return self.placement.offset, *self.sizes, *self.placement.strides

    def _shape(self) -> Shape:
        return self.sizes

    def _addressing(self) -> Addressing:
        return self.placement

    def requirements(self) -> Iterable[Requirement]:
        return sizes_not_negative(self.sizes)

    def read(self, at: Shape) -> Element | None:
        return None


@record(eq=False)
class Access(Value, abstract=True):
    """Touches each element of `view`, or only where `mask` is true. If one is poison, that is undefined at once."""

    memory: Value
    view: Value
    mask: Value | None

    @property
    def operands(self) -> tuple[Value, ...]:
        return (self.memory, self.view, self.mask) if self.mask else (self.memory, self.view)

    @property
    def strict_operands(self) -> tuple[Value, ...]:
        return (self.view,)

    @property
    def indices(self) -> Shape:
        return ()

    def requirements(self) -> Iterator[Requirement]:
        if self.mask:
            yield from same_shapes(self.view, self.mask)

    def touches(self, at: Shape) -> Condition | None:
        """Whether element `at` of the view is accessed. None where the mask is data, with no formula."""
        formula = formula_at(self.mask, at) if self.mask else 1
        return None if formula is None else truth(formula)

    def read(self, at: Shape) -> Element | None:
        return None


@record(eq=False)
class Load(Access):
    """What `view` holds in `memory`, as a tensor, vector or scalar. An element that the mask leaves out is poison."""

    def _shape(self) -> Shape:
        return self.view.shape


@record(eq=False)
class Write(Access):
    """`memory` after `value`, of the view's shape, is written to `view`."""

    value: Value

    @property
    def operands(self) -> tuple[Value, ...]:
        return *super().operands, self.value

    def _shape(self) -> Shape:
        return ()

    def requirements(self) -> Iterator[Requirement]:
        yield from super().requirements()
        yield from same_shapes(self.view, self.value)


@record(eq=False)
class Clobber(Leaf):
    """Memory that may hold anything: at the start of a region, or after an op that may write anywhere."""

    @classmethod
    def new(cls) -> Clobber:
        """It has a site, as any value that is already in the program does."""
        return cls(MEMORY, site=Site("memory", 0))

    def _shape(self) -> Shape:
        return ()


def buffer_of(view: Value) -> Value:
    """The argument, allocation or other result that a view is of."""
    while True:
        if isinstance(view, Derived):
            view = view.source
        elif isinstance(found := view.read((0,) * len(view.shape)), Read):
            view = found.value
        else:
            return view


def address_of(view: Value, at: Shape) -> Index | None:
    """Where an element lies in the view's buffer. None under a layout that has no strides."""
    holder, at = Read(view, at) if view.addressing else origin(view, at)
    return holder.addressing.offset + dot(at, holder.addressing.strides) if holder.addressing else None
