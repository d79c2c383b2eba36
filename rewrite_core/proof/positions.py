"""Symbolic positions in a shape."""

import itertools

from rewrite_core.algebra.conditions import Condition, all_of, at_least, equal, inside
from rewrite_core.algebra.geometry import Shape, delinearize, linearize
from rewrite_core.algebra.index import Symbol, evaluate, product
from rewrite_core.ir.primitives import Read
from rewrite_core.proof.cases import Case

MOST_LANES = 256


def symbolic_position(shape: Shape, letter: str = "i") -> tuple[Shape, list[Condition]]:
    """New symbols for one position, and that it lies in the shape."""
    at = tuple(0 if size == 1 else Symbol(f"{letter}{dim}").value for dim, size in enumerate(shape))
    return at, [*map(inside, at, shape), *(at_least(size, 1) for size in shape)]


def any_position(shape: Shape, case: Case, letter: str = "i") -> tuple[Shape, Case]:
    at, bounds = symbolic_position(shape, letter)
    return at, case.assuming(*bounds)


def lane_count(shape: Shape) -> int:
    """The number of elements of a static shape that is small enough to go through; 0 for any other."""
    count = product(shape)
    return count if isinstance(count, int) and 0 < count <= MOST_LANES else 0


def every_position(shape: Shape) -> list[tuple[int, ...]]:
    """Of a static shape, in row-major order."""
    return list(itertools.product(*(range(evaluate(size, {})) for size in shape)))


def matching_position(at: Shape, shape: Shape, other: Shape, case: Case) -> tuple[Shape, Condition]:
    """The position in `other` that comes at the same time in row-major order, and what makes the two shapes fit."""
    ours, theirs = ([dim for dim, size in enumerate(sizes) if size != 1] for sizes in (shape, other))
    if len(shape) == len(other) and (ours == theirs or len(ours) != len(theirs)):
        ours = theirs = list(range(len(shape)))
    fits = len(ours) == len(theirs) and all_of(equal(shape[a], other[b]) for a, b in zip(ours, theirs, strict=True))
    if fits is not False:
        moved = dict(zip(theirs, ours, strict=True))
        return tuple(at[moved[dim]] if dim in moved else 0 for dim in range(len(other))), fits
    digits = delinearize(linearize(at, shape), other)
    return tuple(map(case.facts.normal, digits)), equal(product(shape), product(other))


def same_position(left: Read, right: Read) -> Condition:
    return len(left.at) == len(right.at) and all_of(map(equal, left.at, right.at))
