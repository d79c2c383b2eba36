"""Reads affine expressions and maps."""

import re
from collections.abc import Callable

from rewrite_core.algebra.index import Index, ceildiv, floordiv, mod, size_of
from rewrite_core.ir.attributes import AffineMap
from rewrite_core.ir.primitives import position
from rewrite_core.limits import LimitError
from rewrite_core.syntax.cursor import Cursor, ParseError

_IDENTIFIER = re.compile(r"[A-Za-z_][\w$.]*")
_DIVISIONS = {"floordiv": floordiv, "ceildiv": ceildiv, "mod": mod}


class Expressions:
    """`variable` reads whatever is not a number or a bracket."""

    def __init__(self, cursor: Cursor, variable: Callable[[], Index]) -> None:
        self.cursor, self.variable = cursor, variable
        self.divisors: list[Index] = []
        self._depth = 0

    def read(self) -> Index:
        total = self._product()
        while self.cursor.sees(("+", "-")):
            total = self._limited(
                total + self._product() if self.cursor.accept("+") else total + self._negated_product()
            )
        return total

    def _negated_product(self) -> Index:
        self.cursor.expect("-")
        return -self._product()

    def _product(self) -> Index:
        value = self._factor()
        while True:
            if self.cursor.accept("*"):
                value = self._limited(value * self._factor())
            elif word := next((word for word in _DIVISIONS if self.cursor.accept(word)), None):
                self.divisors.append(self._factor())
                value = self._limited(_DIVISIONS[word](value, self.divisors[-1]))
            else:
                return value

    def _factor(self) -> Index:
        self._depth += 1
        if self._depth > self.cursor.limits.nesting:
            raise LimitError(f"an expression is nested deeper than the limit of {self.cursor.limits.nesting}")
        if self.cursor.accept("("):
            value = self.read()
            self.cursor.expect(")")
        elif self.cursor.accept("-"):
            value = -self._factor()
        else:
            value = self.cursor.integer() if self.cursor.sees(tuple("0123456789")) else self.variable()
        self._depth -= 1
        return value

    def _limited(self, index: Index) -> Index:
        limits = self.cursor.limits
        if size_of(index) > limits.expression_size:
            raise LimitError(f"an expression grows past the limit of {limits.expression_size} parts")
        if len(self.divisors) > limits.nesting:
            raise LimitError(f"an expression has more divisions than the nesting limit of {limits.nesting}")
        if any(abs(c) >> 127 for c in ([index] if isinstance(index, int) else index.terms.values())):
            raise LimitError("a number in an expression grows past the limit of 128 bits")
        return index


def parse_affine_map(cursor: Cursor) -> AffineMap:
    cursor.expect("affine_map")
    cursor.expect("<")
    return parse_bare_map(cursor)


def parse_bare_map(cursor: Cursor) -> AffineMap:
    """`(i, j) -> (j, i)`"""

    def name() -> str:
        return cursor.take(_IDENTIFIER, "a name")[0]

    def variable() -> Index:
        found = cursor.take(_IDENTIFIER, "an affine expression")[0]
        if found not in known:
            raise ParseError(f"'{found}' is not a dim or symbol of the affine map")
        return known[found]

    dims = cursor.listed("()", name)
    symbols = cursor.listed("[]", name) if cursor.sees("[") else ()
    known = dict(zip(dims + symbols, position(len(dims + symbols)), strict=True))
    if len(known) < len(dims + symbols):
        raise ParseError("two of its dims and symbols have the same name")
    cursor.expect("->")
    expressions = Expressions(cursor, variable)
    results = cursor.listed("()", expressions.read)
    divisors = (divisor for divisor in expressions.divisors if not isinstance(divisor, int) or divisor < 1)
    return AffineMap(len(dims), len(symbols), results, tuple(divisors))
