"""When two elements that are no copies of others are equal."""

from collections.abc import Iterator

from rewrite_core.algebra.conditions import Condition, equal
from rewrite_core.algebra.geometry import Shape, linearize
from rewrite_core.ir.primitives import (
    Apply,
    Constant,
    Empty,
    Poison,
    Read,
    Reduce,
    address_of,
    buffer_of,
    literal_at,
    origin,
)
from rewrite_core.proof import literals
from rewrite_core.proof.positions import same_position


def is_same_function(first: Apply | Reduce, second: Apply | Reduce) -> bool:
    ours, theirs = ([value.type.element for value in (op, *op.operands)] for op in (first, second))
    return first.function == second.function and ours == theirs


def paired_arguments(first: Apply, second: Apply, ours_at: Shape, theirs_at: Shape) -> Iterator[tuple[Read, Read]]:
    """Those of a commutative function are crossed if they look more alike that way."""
    ours = [Read(argument, ours_at) for argument in first.arguments]
    theirs = [Read(argument, theirs_at) for argument in second.arguments]
    if first.function.commutative and len(ours) == 2 and first.arguments != second.arguments:
        (a, b), (c, d) = map(_look, ours), map(_look, theirs)
        if _likeness(a, d) + _likeness(b, c) > _likeness(a, c) + _likeness(b, d):
            theirs.reverse()
    return zip(ours, theirs, strict=True)


def _look(element: Read) -> tuple[object, ...]:
    holder, at = origin(*element)
    return type(holder), holder.function if isinstance(holder, (Apply, Reduce)) else None, holder, at


def _likeness(ours: tuple[object, ...], theirs: tuple[object, ...]) -> int:
    return next((count for count, (a, b) in enumerate(zip(ours, theirs, strict=True)) if a != b), len(ours))


def same_origin(left: Read, right: Read) -> Condition:
    ours, theirs = left.value, right.value
    if isinstance(ours, Empty):
        return not isinstance(theirs, Poison)
    if (a := literal_at(left)) is not None and (b := literal_at(right)) is not None:
        return literals.canonical(a, ours.type.element) == literals.canonical(b, theirs.type.element)
    if isinstance(ours, Constant) and isinstance(theirs, Constant) and ours.elements == theirs.elements:
        return equal(linearize(left.at, ours.shape), linearize(right.at, theirs.shape))
    is_strided = ours.type.kind == theirs.type.kind == "memref" and (ours is not theirs or ours.type.layout)
    if is_strided and buffer_of(ours) is buffer_of(theirs):
        first, second = address_of(*left), address_of(*right)
        if first is not None and second is not None:
            return equal(first, second)
    return ours is theirs and same_position(left, right)
