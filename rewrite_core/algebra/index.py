"""Index expressions: integer polynomials over symbols, floor divisions, minimums and choices.

A static value is a plain `int`, and Python's operators work on both, so one piece of arithmetic serves static and
dynamic shapes. `a % b` is stored as `a - b * (a // b)`, which lets linearizing undo delinearizing by cancellation.
Dividing by 0 gives 0 here; that a divisor is not 0 is a separate condition.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from rewrite_core.algebra.site import Site
from rewrite_core.limits import LimitError

if TYPE_CHECKING:
    from rewrite_core.algebra.conditions import Condition

# A longer definition is not inlined, so that reasoning about a long chain of index ops stays linear.
INLINED_SIZE = 48
MOST_TERMS = 4096

_serial = itertools.count()


class Symbol:
    """An unknown integer: an SSA value (`site`), a dim of one (`site` and `dim`), or a value with no spelling."""

    __slots__ = (
        "counts_loop", "definition", "dim", "facts", "holder", "inlined", "name", "order", "original", "site",
        "validity", "value",
    )  # fmt: skip
    size = 1

    def __init__(
        self, name: str, site: Site | None = None, dim: int | None = None, definition: Index | None = None
    ) -> None:
        self.name, self.site, self.dim, self.definition = name, site, dim, definition
        self.counts_loop = False
        self.original: Index | None = None  # for a value that a step made: the same in terms of the input's values
        self.order: tuple[Any, ...] = (0, next(_serial))
        self.value = Poly({(self,): 1})
        # What holds wherever the symbol exists. Set by whoever creates it, since the facts mention the symbol.
        self.facts: tuple[Condition, ...] = ()
        self.validity: Condition = True  # where it fails the value is poison, so it is a fact only for what uses it
        self.holder: Any = None  # the scalar `Value` that the symbol is the number of
        inlined = None if definition is None else inline(definition)
        self.inlined: Index = self.value if inlined is None or is_unwieldy(inlined) else inlined

    def __repr__(self) -> str:
        return self.name


class Compound:
    """A "floordiv", a "min" or a "when" that does not simplify. Equal when spelled alike."""

    __slots__ = ("_hash", "kind", "left", "order", "right", "size")

    def __init__(self, kind: str, left: Index, right: Index) -> None:
        self.kind, self.left, self.right = kind, left, right
        self.order: tuple[Any, ...] = (1, kind, _order(left), _order(right))
        self.size: int = 1 + size_of(left) + size_of(right)
        self._hash: int = hash((len(kind), left, right))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Compound) and self._hash == other._hash and self.order == other.order

    def applied_to(self, left: Index, right: Index) -> Index:
        return _COMPOUNDS[self.kind](left, right)


Atom: TypeAlias = Symbol | Compound
Monomial: TypeAlias = tuple[Atom, ...]


class Poly:
    """A sum of monomials with integer coefficients. Never constant: constants are `int`s."""

    __slots__ = ("_hash", "terms")

    def __init__(self, terms: dict[Monomial, int]) -> None:
        self.terms = terms
        self._hash: int | None = None

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(frozenset(self.terms.items()))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.terms == other.terms

    def __add__(self, other: Index) -> Index:
        return self.plus(other, 1)

    __radd__ = __add__

    def __sub__(self, other: Index) -> Index:
        return self.plus(other, -1)

    def __rsub__(self, other: int) -> Index:
        terms = {monomial: -coefficient for monomial, coefficient in self.terms.items()}
        return _with_constant(terms, other)

    def __neg__(self) -> Index:
        return self * -1

    def plus(self, other: Index, factor: int) -> Index:
        if not other:
            return self
        terms = self.terms.copy()
        if isinstance(other, int):
            return _with_constant(terms, other * factor)
        for monomial, coefficient in other.terms.items():
            if total := terms.get(monomial, 0) + coefficient * factor:
                terms[monomial] = total
            else:
                terms.pop(monomial, None)
        return from_terms(terms)

    def __mul__(self, other: Index) -> Index:
        if isinstance(other, int):
            return self if other == 1 else other and Poly({m: c * other for m, c in self.terms.items()})
        if len(self.terms) * len(other.terms) > MOST_TERMS:
            raise LimitError(f"an index expression has more than {MOST_TERMS} terms")
        terms: dict[Monomial, int] = {}
        for left, a in self.terms.items():
            for right, b in other.terms.items():
                monomial = tuple(sorted(left + right, key=lambda atom: atom.order)) if left and right else left + right
                terms[monomial] = terms.get(monomial, 0) + a * b
        return from_terms({m: c for m, c in terms.items() if c})

    __rmul__ = __mul__

    def __repr__(self) -> str:
        return f"Poly({self.terms})"


Index: TypeAlias = int | Poly


def _with_constant(terms: dict[Monomial, int], added: int) -> Poly:
    """Takes over `terms`, which are those of a `Poly`."""
    if total := terms.get((), 0) + added:
        terms[()] = total
    else:
        terms.pop((), None)
    return Poly(terms)


def terms_of(index: Index) -> dict[Monomial, int]:
    return index.terms if isinstance(index, Poly) else {(): index}


def from_terms(terms: dict[Monomial, int]) -> Index:
    is_constant = not terms or (len(terms) == 1 and () in terms)
    return terms.get((), 0) if is_constant else Poly(terms)


def _order(index: Index) -> tuple[Any, ...]:
    return tuple(sorted((tuple(atom.order for atom in monomial), c) for monomial, c in terms_of(index).items()))


def size_of(index: Index) -> int:
    if isinstance(index, int):
        return 1
    size = 0
    for monomial, coefficient in index.terms.items():
        if coefficient != 1 or not monomial:
            size += 1
        for atom in monomial:
            size += atom.size
    return size


def is_unwieldy(index: Index) -> bool:
    """Too long to reason about cheaply, or with a number that no 64-bit index arithmetic gives."""
    if isinstance(index, int):
        return abs(index) > 2**64
    return size_of(index) > INLINED_SIZE or _has_huge_number(index)


def _has_huge_number(index: Index) -> bool:
    for monomial, coefficient in terms_of(index).items():
        if abs(coefficient) > 2**64:
            return True
        for atom in monomial:
            if isinstance(atom, Compound) and (_has_huge_number(atom.left) or _has_huge_number(atom.right)):
                return True
    return False


def as_atom(index: Index) -> Atom | None:
    if isinstance(index, Poly) and len(index.terms) == 1:
        ((monomial, coefficient),) = index.terms.items()
        if coefficient == 1 and len(monomial) == 1:
            return monomial[0]
    return None


def as_symbol(index: Index) -> Symbol | None:
    atom = as_atom(index)
    return atom if isinstance(atom, Symbol) else None


def is_constant_or_value(index: Index) -> bool:
    """Whether an op can take it as an operand as it is: a number, or an SSA value of the program."""
    symbol = as_symbol(index)
    return isinstance(index, int) or (symbol is not None and symbol.site is not None and symbol.dim is None)


def is_affine(index: Index) -> bool:
    """Whether it multiplies and divides only by constants, and has no minimum or choice."""
    compounds = [atom for atom in atoms_in([index]) if isinstance(atom, Compound)]
    if not all(atom.kind == "floordiv" and isinstance(atom.right, int) for atom in compounds):
        return False
    sums = (index, *(atom.left for atom in compounds))
    return all(len(monomial) <= 1 for part in sums for monomial in terms_of(part))


def content(index: Poly) -> int:
    """The greatest common divisor of the coefficients, leaving out the constant."""
    return math.gcd(*[c for monomial, c in index.terms.items() if monomial])


def divide_terms(index: Poly, divisor: int) -> Index:
    """`index // divisor` for a divisor of `content(index)`."""
    return index if divisor == 1 else from_terms({m: c // divisor for m, c in index.terms.items() if c // divisor})


def product(factors: Iterable[Index]) -> Index:
    result: Index = 1
    for factor in factors:
        result = result * factor
    return result


def floordiv(left: Index, right: Index) -> Index:
    if isinstance(right, Poly):
        return left and Poly({(Compound("floordiv", left, right),): 1})
    if right <= 0:
        return right and floordiv(-left, -right)
    if isinstance(left, int):
        return left // right
    whole = from_terms({m: c // right for m, c in left.terms.items() if (c % right == 0 or not m) and c // right})
    rest = left - whole * right
    if isinstance(rest, int):
        return whole
    common = math.gcd(content(rest), right)
    rest, right = divide_terms(rest, common), right // common
    constant = terms_of(rest).get((), 0)
    inner = as_atom(rest - constant)
    if isinstance(inner, Compound) and inner.kind == "floordiv" and isinstance(inner.right, int):
        return whole + floordiv(inner.left + constant * inner.right, inner.right * right)
    return whole + Poly({(Compound("floordiv", rest, right),): 1})


def ceildiv(left: Index, right: Index) -> Index:
    if isinstance(right, int) and right > 0:
        return floordiv(left + (right - 1), right)
    return -floordiv(-left, right)


def mod(left: Index, right: Index) -> Index:
    return left - floordiv(left, right) * right


def minimum(left: Index, right: Index) -> Index:
    if isinstance(difference := left - right, int):
        return left if difference <= 0 else right
    common = math.gcd(*terms_of(left).values(), *terms_of(right).values())
    sides = sorted((floordiv(side, common) if common > 1 else side for side in (left, right)), key=_order)
    return Poly({(Compound("min", sides[0], sides[1]),): common})


def maximum(left: Index, right: Index) -> Index:
    return -minimum(-left, -right)


def when(test: Index, value: Index) -> Index:
    """`value` where `test` is not negative, and 0 elsewhere."""
    if isinstance(test, int):
        return value if test >= 0 else 0
    return value and Poly({(Compound("when", divide_terms(test, content(test)), value),): 1})


_COMPOUNDS = {"floordiv": floordiv, "min": minimum, "when": when}


def map_atoms(index: Index, replace: Callable[[Atom], Index | None]) -> Index:
    """Replaces each top-level atom for which `replace` does not answer None."""
    if isinstance(index, int):
        return index
    terms = None
    for monomial, coefficient in index.terms.items():
        if len(monomial) == 1:
            new = replace(monomial[0])
        else:
            replacements = [replace(atom) for atom in monomial]
            pairs = zip(monomial, replacements, strict=True)
            changes = replacements.count(None) < len(monomial)
            new = product(Poly({(old,): 1}) if part is None else part for old, part in pairs) if changes else None
        if new is None:
            continue
        if coefficient == 1 and len(index.terms) == 1:
            return new
        terms = dict(index.terms) if terms is None else terms
        for key, amount in (*terms_of(new).items(), (monomial, -1)):
            if total := terms.get(key, 0) + amount * coefficient:
                terms[key] = total
            else:
                terms.pop(key, None)
    return index if terms is None else from_terms(terms)


def substitute(index: Index, replace: Callable[[Symbol], Index | None]) -> Index:
    """Replaces symbols at any depth. With a number for each, this evaluates the expression."""
    if isinstance(index, int):
        return index
    done: dict[Compound, Index | None] = {}

    def visit(atom: Atom) -> Index | None:
        if isinstance(atom, Symbol):
            return replace(atom)
        if atom not in done:
            left, right = map_atoms(atom.left, visit), map_atoms(atom.right, visit)
            done[atom] = None if left is atom.left and right is atom.right else atom.applied_to(left, right)
        return done[atom]

    return map_atoms(index, visit)


def inline(index: Index) -> Index:
    """The expression with each defined symbol replaced by what it stands for."""
    return substitute(index, lambda symbol: None if symbol.inlined is symbol.value else symbol.inlined)


def evaluate(index: Index, values: Mapping[Symbol, int], done: dict[Compound, int] | None = None) -> int:
    """The value of an expression whose symbols are all in `values`."""
    if isinstance(index, int):
        return index
    total, done = 0, {} if done is None else done
    for monomial, term in index.terms.items():
        for atom in monomial:
            if isinstance(atom, Compound) and atom not in done:
                left, right = evaluate(atom.left, values, done), evaluate(atom.right, values, done)
                if atom.kind == "floordiv":
                    done[atom] = right and left // right
                elif atom.kind == "min":
                    done[atom] = min(left, right)
                else:
                    done[atom] = right if left >= 0 else 0
            term *= values[atom] if isinstance(atom, Symbol) else done[atom]  # noqa: PLW2901
        total += term
    return total


def evaluate_or_zero(index: Index, values: Mapping[Symbol, int]) -> int:
    """Like `evaluate`, with 0 for each symbol that `values` leaves open."""
    return evaluate(index, {symbol: values.get(symbol, 0) for symbol in symbols_in([index])})


def atoms_in(indices: Iterable[Index]) -> Iterator[Atom]:
    """Each atom at any depth, once, and after the atoms inside it."""
    seen: set[Atom] = set()

    def visit(index: Index) -> Iterator[Atom]:
        for monomial in terms_of(index):
            for atom in monomial:
                if atom not in seen:
                    seen.add(atom)
                    if isinstance(atom, Compound):
                        yield from visit(atom.left)
                        yield from visit(atom.right)
                    yield atom

    for index in indices:
        if isinstance(index, Poly):
            yield from visit(index)


def symbols_in(indices: Iterable[Index]) -> list[Symbol]:
    dynamic = [index for index in indices if type(index) is not int]
    return [atom for atom in atoms_in(dynamic) if isinstance(atom, Symbol)] if dynamic else []
