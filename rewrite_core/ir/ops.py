"""The modelled ops. An op is also the value it defines, so a program is an immutable graph.

`type` is what the text declares. `shape` and `addressing` are what the value has at run time, as expressions.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from rewrite_core.algebra.conditions import VSCALE, bounded_symbol
from rewrite_core.algebra.geometry import Groups, Range, Shape, Window, dot, weights
from rewrite_core.algebra.index import Index, Symbol, is_unwieldy, minimum, product
from rewrite_core.algebra.site import Site
from rewrite_core.ir.types import Layout, Static, Type

Operands = Callable[["Value"], "Value"]
Indices = Callable[[Index], Index]


class Addressing(NamedTuple):
    """Element `i` of a memref lies at `offset + dot(i, strides)` in its buffer."""

    strides: Shape
    offset: Index


@dataclass(frozen=True, eq=False, repr=False)
class Value:
    type: Type
    site: Site | None = field(default=None, kw_only=True)  # None until a step puts the op in the program
    shape: Shape = field(init=False)
    addressing: Addressing | None = field(init=False)
    depth: int = field(init=False)  # the length of the longest path to a value that has no operands

    def __post_init__(self) -> None:
        object.__setattr__(self, "depth", max([operand.depth + 1 for operand in self.operands], default=0))
        object.__setattr__(self, "shape", self._shape())
        object.__setattr__(self, "addressing", self._addressing() if self.type.kind == "memref" else None)

    def _shape(self) -> Shape:
        return tuple(VSCALE * (n or 0) if d in self.type.scalable else n or 0 for d, n in enumerate(self.type.dims))

    def _addressing(self) -> Addressing | None:
        return None

    @property
    def operands(self) -> tuple[Value, ...]:
        return ()

    @property
    def indices(self) -> Shape:
        """The op's index operands, static and dynamic."""
        return ()

    def mapped(self, operands: Operands, indices: Indices) -> Self:
        """The same op on other operands."""
        return self

    def named(self, site: Site | None) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__, site=site)
        return twin

    @property
    def name(self) -> str:
        return self.site.name if self.site else "%?"

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name}: {self.type})"


def _declared(type_: Type, sizes: Iterable[Index]) -> Shape:
    return tuple(size if n is None else n for n, size in zip(type_.dims, sizes, strict=True))


def _unknown_addressing(type_: Type, shape: Shape, name: str) -> Addressing | None:
    if type_.kind != "memref" or not type_.ranked or isinstance(type_.layout, str):
        return None
    if not isinstance(type_.layout, Layout):
        return Addressing(weights(shape), 0)

    def known(number: Static, label: str) -> Index:
        return Symbol(label).value if number is None else number

    strides = tuple(known(stride, f"stride({name}, {d})") for d, stride in enumerate(type_.layout.strides))
    return Addressing(strides, known(type_.layout.offset, f"offset({name})"))


@dataclass(frozen=True, eq=False, repr=False)
class Unknown(Value):
    """An argument, or the result of an opaque op."""

    sizes: Shape = ()
    memory: Addressing | None = None

    @classmethod
    def of(cls, type_: Type, site: Site) -> Unknown:
        sizes = tuple(
            bounded_symbol(f"dim({site.name}, {d})", 0, site, d)
            if n is None
            else n * (VSCALE if d in type_.scalable else 1)
            for d, n in enumerate(type_.dims)
        )
        return cls(type_, sizes, _unknown_addressing(type_, sizes, site.name), site=site)

    def _shape(self) -> Shape:
        return self.sizes

    def _addressing(self) -> Addressing | None:
        return self.memory

    def mapped(self, operands: Operands, indices: Indices) -> Self:
        memory = self.memory and Addressing(tuple(map(indices, self.memory.strides)), indices(self.memory.offset))
        return replace(self, sizes=tuple(map(indices, self.sizes)), memory=memory)


@dataclass(frozen=True, eq=False, repr=False)
class Empty(Value):
    """`tensor.empty`: a shape whose elements are unspecified."""

    sizes: Shape

    def _shape(self) -> Shape:
        return self.sizes

    @property
    def indices(self) -> Shape:
        return self.sizes

    def mapped(self, operands: Operands, indices: Indices) -> Self:
        return replace(self, sizes=tuple(map(indices, self.sizes)))


@dataclass(frozen=True, eq=False, repr=False)
class Poison(Value):
    """`ub.poison`: like `Empty`, any elements may stand in for it."""


@dataclass(frozen=True, eq=False, repr=False)
class Constant(Value):
    """A dense constant. `elements` holds the literals in row-major order, or one splat, or one hex string."""

    elements: tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Number(Value):
    """An index value that a step has worked out."""

    index: Index

    @property
    def indices(self) -> Shape:
        return (self.index,)

    def mapped(self, operands: Operands, indices: Indices) -> Self:
        return replace(self, index=indices(self.index))


@dataclass(frozen=True, eq=False, repr=False)
class Derived(Value):
    """An op with a shaped operand."""

    source: Value

    @property
    def operands(self) -> tuple[Value, ...]:
        return (self.source,)

    def mapped(self, operands: Operands, indices: Indices) -> Self:
        return replace(self, source=operands(self.source))

    def _addressing(self) -> Addressing | None:
        found = self.source.addressing and self._addressing_from(self.source.addressing)
        if found and any(map(is_unwieldy, (*found.strides, found.offset))):
            return _unknown_addressing(self.type, self.shape, self.name)  # or a long chain would cost its square
        return found

    def _addressing_from(self, source: Addressing) -> Addressing:
        return source


@dataclass(frozen=True, eq=False, repr=False)
class Dim(Derived):
    """`tensor.dim` or `memref.dim` at a constant position, which `position` names."""

    dim: int
    position: Index

    @property
    def indices(self) -> Shape:
        return (self.position,)

    def mapped(self, operands: Operands, indices: Indices) -> Self:
        return replace(self, source=operands(self.source), position=indices(self.position))


@dataclass(frozen=True, eq=False, repr=False)
class Windowed(Derived):
    """`kept` lists the dims of the window that the smaller value has. The others have size 1."""

    window: Window
    kept: tuple[int, ...]

    @functools.cached_property
    def indices(self) -> Shape:
        if self.source.type.kind in ("vector", "scalar"):  # a vector op's sizes follow from its types
            return tuple(part.offset for part in self.window)
        return tuple(index for part in self.window for index in part)

    @functools.cached_property
    def sizes(self) -> Shape:
        return tuple(part.size for part in self.window)

    def _mapped_window(self, indices: Indices) -> Window:
        return tuple(Range(*map(indices, part)) for part in self.window)


@dataclass(frozen=True, eq=False, repr=False)
class Slice(Windowed):
    """`tensor.extract_slice`, `memref.subview`, `vector.extract` and `vector.extract_strided_slice`."""

    def _shape(self) -> Shape:
        return tuple(self.window[dim].size for dim in self.kept)

    def _addressing_from(self, source: Addressing) -> Addressing:
        offset = source.offset + dot((part.offset for part in self.window), source.strides)
        return Addressing(tuple(source.strides[dim] * self.window[dim].stride for dim in self.kept), offset)

    def mapped(self, operands: Operands, indices: Indices) -> Self:
        return replace(self, source=operands(self.source), window=self._mapped_window(indices))


@dataclass(frozen=True, eq=False, repr=False)
class Insert(Windowed):
    """`tensor.insert_slice` and `vector.insert`: `dest` with `source` written into the window."""

    dest: Value

    def _shape(self) -> Shape:
        return self.dest.shape

    @property
    def operands(self) -> tuple[Value, ...]:
        return self.source, self.dest

    def mapped(self, operands: Operands, indices: Indices) -> Self:
        window = self._mapped_window(indices)
        return replace(self, source=operands(self.source), dest=operands(self.dest), window=window)


@dataclass(frozen=True, eq=False, repr=False)
class Reshape(Derived):
    """The source's elements in the same row-major order, under another shape."""


@dataclass(frozen=True, eq=False, repr=False)
class ShapeCast(Reshape):
    """`vector.shape_cast`."""


@dataclass(frozen=True, eq=False, repr=False)
class TensorReshape(Reshape):
    """`tensor.reshape`. `sizes` stands for the elements of `shape_operand`."""

    shape_operand: Value
    sizes: Shape

    def _shape(self) -> Shape:
        return _declared(self.type, self.sizes)

    @property
    def operands(self) -> tuple[Value, ...]:
        return self.source, self.shape_operand

    def mapped(self, operands: Operands, indices: Indices) -> Self:
        sizes = tuple(map(indices, self.sizes))
        return replace(self, source=operands(self.source), shape_operand=operands(self.shape_operand), sizes=sizes)


@dataclass(frozen=True, eq=False, repr=False)
class Expand(Reshape):
    """`groups` lists the result dims that each source dim splits into."""

    groups: Groups
    output_shape: Shape

    def _shape(self) -> Shape:
        return _declared(self.type, self.output_shape)

    def _addressing_from(self, source: Addressing) -> Addressing:
        parts = (weights([self.shape[dim] for dim in group]) for group in self.groups)
        strides = tuple(stride * weight for stride, part in zip(source.strides, parts, strict=True) for weight in part)
        return Addressing(strides or (1,) * len(self.shape), source.offset)

    @property
    def indices(self) -> Shape:
        return self.output_shape

    def mapped(self, operands: Operands, indices: Indices) -> Self:
        return replace(self, source=operands(self.source), output_shape=tuple(map(indices, self.output_shape)))


@dataclass(frozen=True, eq=False, repr=False)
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


@dataclass(frozen=True, eq=False, repr=False)
class Cast(Derived):
    """`tensor.cast` and `memref.cast`. A cast to an unranked type keeps its source's shape."""

    def _shape(self) -> Shape:
        return _declared(self.type, self.source.shape) if self.type.ranked else self.source.shape


@dataclass(frozen=True, eq=False, repr=False)
class Transpose(Derived):
    """Result dim `d` is source dim `permutation[d]`."""

    permutation: tuple[int, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Broadcast(Derived):
    """The source's dims line up with the last dims of the result, and those of size 1 stretch."""


def op_name(op: Value) -> str:
    """The name that LLVM 22 has for the op."""
    dialect = op.source.type.kind if isinstance(op, Slice | Dim) else op.type.kind
    match op:
        case Slice() if dialect == "vector":
            extracts = len(op.kept) < len(op.window) or op.type.kind == "scalar"
            return "vector.extract" if extracts else "vector.extract_strided_slice"
        case Slice():
            return "memref.subview" if dialect == "memref" else "tensor.extract_slice"
        case Insert():
            return "vector.insert" if dialect == "vector" else "tensor.insert_slice"
    return _NAMES[type(op)].format(dialect)


_NAMES: dict[type[Value], str] = {
    Unknown: "unknown",
    Empty: "tensor.empty",
    Poison: "ub.poison",
    Constant: "arith.constant",
    Number: "arith.constant",
    Dim: "{}.dim",
    ShapeCast: "vector.shape_cast",
    TensorReshape: "tensor.reshape",
    Expand: "{}.expand_shape",
    Collapse: "{}.collapse_shape",
    Cast: "{}.cast",
    Transpose: "vector.transpose",
    Broadcast: "vector.broadcast",
}
