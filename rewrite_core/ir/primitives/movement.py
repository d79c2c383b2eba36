"""The primitives that take part of a value, or put its elements in other places. On a memref, each is a view."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterable, Iterator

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
from rewrite_core.algebra.geometry import Range, Shape, Window, dot
from rewrite_core.algebra.index import Compound, Index, Poly, atoms_in, floordiv, is_unwieldy, maximum, minimum
from rewrite_core.algebra.notation import show, show_shape
from rewrite_core.ir.primitives.sources import sizes_not_negative, unknown_addressing
from rewrite_core.ir.primitives.value import (
    Addressing,
    Choice,
    Element,
    IndexMap,
    Read,
    Requirement,
    Value,
    static_shape,
)
from rewrite_core.records import record

MOST_VIEWS_FOLLOWED = 16


def in_bounds(part: Range, extent: Index) -> Condition:
    """An empty range reads nothing, wherever it starts."""
    first, last = inside(part.offset, extent), inside(part.last, extent)
    if first is True and last is True:
        return True
    return implies(at_least(part.size, 1), all_of((first, last)))


def stays_in_order(part: Range) -> Condition:
    """Whether a range as long as its dim leaves each element where it is."""
    return any_of((at_most(part.size, 1), all_of((equal(part.stride, 1), equal(part.offset, 0)))))


def within(part: Range, extent: Index, dim: int) -> Requirement:
    def explain(number: IndexMap) -> str:
        first, last = show(number(part.offset)), show(number(part.last))
        taken = f"index {first}" if first == last else f"{first} to {last}"
        return f"it takes {taken} of dim {dim}, which has size {show(number(extent))}"

    return Requirement(in_bounds(part, extent), "bounds", explain)


def _is_static_and_inside(part: Range, extent: Index) -> bool:
    offset, size, stride = part
    if type(offset) is int and type(size) is int and type(stride) is int and type(extent) is int:
        return 0 <= offset < extent and 0 <= offset + (size - 1) * stride < extent
    return False


def divisors_not_zero(indices: Shape) -> Iterator[Requirement]:
    for atom in atoms_in(indices) if Poly in map(type, indices) else ():
        if isinstance(atom, Compound) and atom.kind == "floordiv":
            yield Requirement(unequal(atom.right, 0), "operand", lambda _: "an index is divided by 0")


@record(eq=False)
class Derived(Value, abstract=True):
    """A value whose elements come from `source`."""

    source: Value

    @property
    def operands(self) -> tuple[Value, ...]:
        return (self.source,)

    @property
    def strict_operands(self) -> tuple[Value, ...]:
        return self.operands

    def _depth(self) -> int:
        return self.source.depth + 1 if len(self.operands) == 1 else super()._depth()

    def _can_repeat(self) -> bool:
        return True

    def _may_overrun(self) -> bool:
        return next(open_bounds(self), None) is not None

    def _addressing(self) -> Addressing | None:
        found = self.source.addressing and self._addressing_from(self.source.addressing)
        if found and any(map(is_unwieldy, (*found.strides, found.offset))):
            return unknown_addressing(self.type, self.shape, self.name)  # or a long chain would cost its square
        return found

    def _addressing_from(self, source: Addressing) -> Addressing | None:
        return None


@record(eq=False)
class Windowed(Derived, abstract=True):
    """`kept` lists the dims of the window that the smaller value has. The others have size 1."""

    window: Window
    kept: tuple[int, ...]

    @property
    def extents(self) -> Shape:
        """The shape that the window lies in."""
        return self.source.shape

    @functools.cached_property
    def indices(self) -> Shape:
        if self.source.type.kind == "vector" or self.type.kind == "vector":  # the sizes follow from the types
            return tuple([part.offset for part in self.window])
        return tuple(itertools.chain.from_iterable(self.window))

    @functools.cached_property
    def sizes(self) -> Shape:
        return tuple(part.size for part in self.window)

    def requirements(self) -> Iterator[Requirement]:
        yield from divisors_not_zero(self.indices)
        yield from sizes_not_negative(self.sizes)
        for dim, (part, extent) in enumerate(zip(self.window, self.extents, strict=True)):
            if not _is_static_and_inside(part, extent):
                yield within(part, extent, dim)

    @property
    def strictly_defined(self) -> Condition:
        """Even an empty window starts inside its source, as LLVM's verifier asks of static ones."""
        return all_of(inside(part.offset, extent) for part, extent in zip(self.window, self.extents, strict=True))


@record(eq=False)
class Slice(Windowed):
    """The elements of `source` in the window."""

    def _shape(self) -> Shape:
        return tuple(self.window[dim].size for dim in self.kept)

    def _addressing_from(self, source: Addressing) -> Addressing:
        offset = source.offset + dot((part.offset for part in self.window), source.strides)
        return Addressing(tuple(source.strides[dim] * self.window[dim].stride for dim in self.kept), offset)

    def read(self, at: Shape) -> Element:
        found = [part.offset for part in self.window]
        for dim, position in zip(self.kept, at, strict=True):
            found[dim] = self.window[dim].at(position)
        return Read(self.source, tuple(found))


@record(eq=False)
class Insert(Windowed):
    """`dest` with `source` written into the window. Poison in either stays in its own elements."""

    dest: Value

    def __post_init__(self) -> None:
        super().__post_init__()
        # Kept at once, since asking for them later would recurse down a long chain of inserts.
        self.__dict__["_dest_bounds"] = tuple(open_bounds(self.dest)) if self.type.kind == "tensor" else ()

    @property
    def destination_bounds(self) -> tuple[Requirement, ...]:
        bounds: tuple[Requirement, ...] = self.__dict__["_dest_bounds"]
        return bounds

    def _shape(self) -> Shape:
        return self.dest.shape

    @property
    def extents(self) -> Shape:
        return self.dest.shape

    @property
    def operands(self) -> tuple[Value, ...]:
        return self.source, self.dest

    @property
    def strict_operands(self) -> tuple[Value, ...]:
        return ()

    def requirements(self) -> Iterator[Requirement]:
        sizes = tuple(self.window[dim].size for dim in self.kept)

        def explain(number: IndexMap) -> str:
            written, window = (show_shape(map(number, shape)) for shape in (self.source.shape, sizes))
            return f"it writes {written} into a slice of {window}"

        yield from super().requirements()
        yield Requirement(all_of(map(equal, sizes, self.source.shape)), "size", explain)
        yield from self.destination_bounds

    def misses(self, at: Shape) -> bool:
        """Whether plain numbers show that the window does not hold the position."""
        for (offset, size, stride), index in zip(self.window, at, strict=True):
            is_static = type(index) is int and type(offset) is int and type(size) is int
            if is_static and stride == 1 and not offset <= index < offset + size:  # type: ignore[operator]
                return True
        return False

    def read(self, at: Shape) -> Element:
        if self.misses(at):
            return Read(self.dest, at)
        written = [_written_from(part, index) for part, index in zip(self.window, at, strict=True)]
        hit: list[Condition] = []
        for part, position, index in zip(self.window, written, at, strict=True):
            hit += inside(position, part.size), equal(part.at(position), index)
        return Choice(all_of(hit), Read(self.source, tuple(written[dim] for dim in self.kept)), Read(self.dest, at))


def _written_from(part: Range, index: Index) -> Index:
    """The only position in a window that can have written `index`. With stride 0, the last write stays."""
    if part.size == 1:
        return 0
    stride_is_zero = 1 - minimum(maximum(part.stride, -part.stride), 1)
    return floordiv(index - part.offset, part.stride) + stride_is_zero * (part.size - 1)


@record(eq=False)
class Transpose(Derived):
    """Result dim `d` is source dim `permutation[d]`."""

    permutation: tuple[int, ...]

    @property
    def indices(self) -> Shape:
        return ()

    def _shape(self) -> Shape:
        return tuple(self.source.shape[dim] for dim in self.permutation)

    def _addressing_from(self, source: Addressing) -> Addressing:
        return Addressing(tuple(source.strides[dim] for dim in self.permutation), source.offset)

    def requirements(self) -> Iterable[Requirement]:
        return ()

    def read(self, at: Shape) -> Element:
        return Read(self.source, tuple(at[self.permutation.index(dim)] for dim in range(len(at))))


@record(eq=False)
class Broadcast(Derived):
    """The source's dims line up with the last dims of the result, and those of size 1 stretch.

    Without `sizes`, the type gives the shape.
    """

    sizes: Shape | None = None

    @property
    def indices(self) -> Shape:
        return self.sizes or ()

    def _shape(self) -> Shape:
        return static_shape(self.type) if self.sizes is None else self.sizes

    def requirements(self) -> Iterator[Requirement]:
        def explain(number: IndexMap) -> str:
            before, after = (show_shape(map(number, value.shape)) for value in (self.source, self))
            return f"{before} cannot be broadcast to {after}"

        yield from sizes_not_negative(self.shape)
        pairs = zip(reversed(self.source.shape), reversed(self.shape), strict=False)
        yield Requirement(all_of(equal(before, after) for before, after in pairs if before != 1), "size", explain)

    def read(self, at: Shape) -> Element:
        trailing = at[len(at) - len(self.source.shape) :]
        return Read(self.source, tuple(0 if n == 1 else i for i, n in zip(trailing, self.source.shape, strict=True)))


def open_bounds(view: Value) -> Iterator[Requirement]:
    """What a write to `view` needs to stay inside the tensor that it is a slice of, unless the numbers settle it.

    The old elements may go unread, but once bufferized the write goes to that tensor's memory.
    """
    for _ in range(MOST_VIEWS_FOLLOWED):
        yield from view.destination_bounds
        if not isinstance(view, Derived) or isinstance(view, (Insert, Transpose, Broadcast)):
            return
        if isinstance(view, Slice) and view.defined is not True:
            yield from (_of_destination(own) for own in view.open_requirements)
        view = view.source


def _of_destination(own: Requirement) -> Requirement:
    return Requirement(own.condition, "destination", lambda number: f"it writes to a slice, and {own.explain(number)}")
