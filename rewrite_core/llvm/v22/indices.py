"""What LLVM 22 knows of index operands, by folding them and by its value bounds. It is less than Reslice can prove."""

from rewrite_core.algebra.index import (
    Index,
    Symbol,
    as_symbol,
    inline,
    is_affine,
    is_constant_or_value,
    substitute,
    symbols_in,
    terms_of,
)
from rewrite_core.ir.types import Static, static

MOST_OPS_FOLLOWED = 6


def resolved(index: Index) -> Index:
    """What an operand really stands for, whether or not LLVM can tell."""
    if isinstance(index, int):
        return index
    return symbol.inlined if (symbol := as_symbol(index)) else inline(index)


def constant(index: Index) -> Static:
    """A literal, or an operand that folds to an `arith.constant`."""
    if isinstance(index, int):
        return index
    return static(_folded(index)) if isinstance(resolved(index), int) else None


def identical(left: Index, right: Index) -> bool:
    """The same literal, or operands that fold to one value. A literal is never a value."""
    if isinstance(left, int) or isinstance(right, int) or left == right:
        return left == right
    return resolved(left) == resolved(right) and _folded(left) == _folded(right)


def bounds_show_equal(left: Index, right: Index) -> bool:
    """Value bounds reason about affine expressions only."""
    if resolved(left) != resolved(right):
        return False
    return left == right or _affine(_folded(left)) == _affine(_folded(right))


def _folded(index: Index, depth: int = MOST_OPS_FOLLOWED) -> Index:
    return substitute(index, lambda symbol: _folded_symbol(symbol, depth))


def _folded_symbol(symbol: Symbol, depth: int) -> Index | None:
    """An op folds to a constant or to another value, as `%i + 0` does, and `(%a + %b) - %b`."""
    if symbol.definition is None or symbol.counts_loop:
        return None
    if not depth or not symbols_in([symbol.definition]):
        return static(symbol.inlined)
    definition = _folded(symbol.definition, depth - 1)
    if is_constant_or_value(definition):
        return definition
    if _is_sum(definition):
        for operand in symbols_in([definition]):
            inner = operand.definition
            if inner is not None and not operand.counts_loop and _is_sum(inner := _folded(inner, depth - 1)):
                cancelled = substitute(definition, {operand: inner}.get)
                if is_constant_or_value(cancelled):
                    return cancelled
    return None


def _is_sum(index: Index) -> bool:
    """Whether it only adds and subtracts values and a constant."""
    terms = [(atoms, factor) for atoms, factor in terms_of(index).items() if atoms]
    return all(len(atoms) == 1 and isinstance(atoms[0], Symbol) and abs(factor) == 1 for atoms, factor in terms)


def _affine(index: Index, depth: int = MOST_OPS_FOLLOWED) -> Index:
    """The expression with each value that has an affine definition replaced by it."""

    def definition(symbol: Symbol) -> Index | None:
        if symbol.definition is None or symbol.counts_loop or not depth:
            return None
        folded = _folded(symbol.definition)
        return _affine(folded, depth - 1) if is_affine(folded) else None

    return substitute(index, definition)
