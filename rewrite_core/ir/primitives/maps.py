"""The primitives whose elements are given by formulas of their position."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Sequence
from typing import Self

from rewrite_core.algebra.conditions import Condition, all_of, inside
from rewrite_core.algebra.geometry import Shape, as_integers, dot, one_step
from rewrite_core.algebra.index import Index, Monomial, Poly, Symbol, from_terms, substitute, symbols_in, terms_of
from rewrite_core.ir.primitives.movement import Derived
from rewrite_core.ir.primitives.sources import Leaf, sizes_not_negative
from rewrite_core.ir.primitives.value import Addressing, Element, IndexMap, OperandMap, Read, Requirement, Value
from rewrite_core.limits import LimitError
from rewrite_core.records import record

# Every formula names its own position by these symbols, so equal formulas are equal as Python values.
POSITION_SYMBOLS = {Symbol(f"d{dim}"): dim for dim in range(128)}
_POSITION = tuple(symbol.value for symbol in POSITION_SYMBOLS)


def position(rank: int) -> Shape:
    """`d0`, `d1` and so on."""
    if rank > len(_POSITION):
        raise LimitError(f"an op has more than {len(_POSITION)} dims")
    return _POSITION[:rank]


def placed(formula: Index, at: Sequence[Index]) -> Index:
    """The formula's value at one position."""
    return substitute(formula, lambda symbol: at[POSITION_SYMBOLS[symbol]] if symbol in POSITION_SYMBOLS else None)


def as_strides(address: Index, rank: int) -> Addressing | None:
    """A formula of the position as `offset + dot(position, strides)`, if it is written so."""
    parts: list[dict[Monomial, int]] = [{} for _ in range(rank + 1)]  # the last is the offset's
    for monomial, coefficient in terms_of(address).items():
        dims = [POSITION_SYMBOLS[atom] for atom in monomial if isinstance(atom, Symbol) and atom in POSITION_SYMBOLS]
        rest = tuple([atom for atom in monomial if atom not in POSITION_SYMBOLS])
        if len(dims) > 1 or (rest and not POSITION_SYMBOLS.keys().isdisjoint(symbols_in([Poly({rest: 1})]))):
            return None
        parts[dims[0] if dims else rank][rest] = coefficient
    *strides, offset = map(from_terms, parts)
    return Addressing(tuple(strides), offset)


def addressing_of(address: Index, rank: int) -> Addressing:
    """The first element's address, and how far it is to each neighbour. It says all only of a linear formula."""
    offset = placed(address, (0,) * rank)
    return Addressing(tuple(placed(address, one_step(rank, dim)) - offset for dim in range(rank)), offset)


def repeats_no_address(shape: Shape, addressing: Addressing | None) -> bool:
    """Whether a layout is static, and each of its strides passes over all the smaller ones."""
    sizes, strides = as_integers(shape), as_integers(addressing.strides) if addressing else None
    if sizes is None or strides is None:
        return False
    span = 0
    for stride, size in sorted((abs(stride), size) for stride, size in zip(strides, sizes, strict=True) if size > 1):
        if stride <= span:
            return 0 in sizes
        span += stride * (size - 1)
    return True


def _outer_symbols(formulas: Iterable[Index]) -> Shape:
    return tuple(symbol.value for symbol in symbols_in(formulas) if symbol not in POSITION_SYMBOLS)


def _mapped_formula(formula: Index, indices: IndexMap) -> Index:
    return substitute(formula, lambda symbol: None if symbol in POSITION_SYMBOLS else indices(symbol.value))


@record(eq=False)
class Gather(Derived):
    """A value of shape `sizes` whose element at `position(rank)` is `source[index_map]`. On a memref, a view.

    An element that falls outside the source is poison, and the others are not.
    """

    sizes: Shape
    index_map: Shape

    @property
    def indices(self) -> Shape:
        return *self.sizes, *_outer_symbols(self.index_map)

    def _shape(self) -> Shape:
        return self.sizes

    def _addressing_from(self, source: Addressing) -> Addressing | None:
        return as_strides(source.offset + dot(self.index_map, source.strides), len(self.sizes))

    def requirements(self) -> Iterable[Requirement]:
        return sizes_not_negative(self.sizes)

    def element_defined(self, at: Shape) -> Condition:
        return all_of(map(inside, self.read(at).at, self.source.shape))

    def read(self, at: Shape) -> Read:
        return Read(self.source, tuple(placed(formula, at) for formula in self.index_map))

    def mapped(self, operands: OperandMap, indices: IndexMap) -> Self:
        sizes = tuple(_mapped_formula(size, indices) for size in self.sizes)
        index_map = tuple(_mapped_formula(formula, indices) for formula in self.index_map)
        return dataclasses.replace(self, source=operands(self.source), sizes=sizes, index_map=index_map)


@record(eq=False)
class Tabulate(Leaf):
    """Integers of shape `sizes`, each `element` of its `position(rank)`. A mask is one, through `indicator`."""

    sizes: Shape
    element: Index

    @property
    def indices(self) -> Shape:
        return *self.sizes, *_outer_symbols([self.element])

    def _shape(self) -> Shape:
        return self.sizes

    def requirements(self) -> Iterable[Requirement]:
        return sizes_not_negative(self.sizes)

    def read(self, at: Shape) -> Element | None:
        return None

    def mapped(self, operands: OperandMap, indices: IndexMap) -> Self:
        sizes = tuple(_mapped_formula(size, indices) for size in self.sizes)
        return dataclasses.replace(self, sizes=sizes, element=_mapped_formula(self.element, indices))


def gather(source: Value, sizes: Shape, index_map: Sequence[Index]) -> Gather:
    """With a type that says what is static."""
    return Gather(source.type.with_shape(sizes), source, sizes, tuple(index_map))
