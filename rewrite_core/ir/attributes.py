"""Attributes as Python values.

An integer is an `int`, `true`, `false` and a unit attribute are `bool`s, a string is a `str`, and `[...]` and
`array<...>` are tuples. The classes here hold the rest.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

from rewrite_core.algebra.geometry import Shape
from rewrite_core.algebra.index import Index, Symbol, substitute
from rewrite_core.algebra.notation import show
from rewrite_core.ir.errors import require
from rewrite_core.ir.primitives.maps import POSITION_SYMBOLS, position
from rewrite_core.ir.types import Type


@dataclass(frozen=True, slots=True)
class Text:
    """Any other attribute, such as `#arith.fastmath<none>`, `@callee` or `1.5 : f32`, without aliases or spaces."""

    text: str

    @property
    def is_alias(self) -> bool:
        """Then the input does not define it."""
        return self.text.startswith("#") and "." not in self.text and "<" not in self.text

    @property
    def keyword(self) -> str:
        """What stands in the last angle brackets: `add` of `#vector.kind<add>`."""
        return self.text.rpartition("<")[2].rstrip(">")


@dataclass(frozen=True, slots=True)
class Dense:
    """`dense<literal> : type`."""

    literal: str
    type: Type


@dataclass(frozen=True)
class AffineMap:
    """`results` are formulas over `position(dims + symbols)`, so maps that differ only in names are equal."""

    dims: int
    symbols: int
    results: Shape
    divisors: Shape = ()  # each must be positive

    def applied(self, operands: Sequence[Index], formulas: Shape | None = None) -> Shape:
        """The results, or other formulas of the map, on its dims and then its symbols."""
        count = self.dims + self.symbols
        require(len(operands) == count, f"the map takes {count} operands, but has {len(operands)}")

        def operand(symbol: Symbol) -> Index:
            return operands[POSITION_SYMBOLS[symbol]]

        return tuple(substitute(formula, operand) for formula in (self.results if formulas is None else formulas))

    @functools.cached_property
    def selected_dims(self) -> tuple[int | None, ...]:
        """For each result, the dim that it is, or None if it is anything else."""
        dims = {index: dim for dim, index in enumerate(position(self.dims))}
        return tuple(dims.get(result) for result in self.results)

    def __hash__(self) -> int:
        return self._hash

    @functools.cached_property
    def _hash(self) -> int:
        return hash((self.dims, self.results))

    def __str__(self) -> str:
        return self._text

    @functools.cached_property
    def _text(self) -> str:
        names = [*(f"d{n}" for n in range(self.dims)), *(f"s{n}" for n in range(self.symbols))]
        symbols = f"[{', '.join(names[self.dims :])}]" if self.symbols else ""
        results = ", ".join(show(result, lambda symbol: names[POSITION_SYMBOLS[symbol]]) for result in self.results)
        return f"affine_map<({', '.join(names[: self.dims])}){symbols} -> ({results.replace('*', ' * ')})>"
