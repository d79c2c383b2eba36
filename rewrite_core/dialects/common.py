"""The checks and pieces of meaning that several dialects share."""

from collections.abc import Callable, Iterable, Sequence

from rewrite_core.algebra.geometry import Shape
from rewrite_core.ir.attributes import AffineMap
from rewrite_core.ir.definition import Context, Inferred
from rewrite_core.ir.errors import InvalidError, NotModelledError, WrongTypeError
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Transpose, Value, position
from rewrite_core.ir.types import Static, Type


def require_kind(type_: Type, kind: str, ranked: bool = True) -> Type:
    if type_.kind != kind or (ranked and not type_.ranked):
        wanted = f"a ranked {kind}" if ranked else f"a {kind}"
        hint = f"; {type_} is not defined, so paste its line too" if type_.is_undefined_alias else ""
        raise InvalidError(f"it takes {wanted}, not {type_}{hint}")
    return type_


def require_known(*types: Type) -> None:
    """For an op that may as well stay opaque where the line that defines an alias was not pasted."""
    if undefined := next((type_ for type_ in types if type_.is_undefined_alias), None):
        raise NotModelledError(f"{undefined} is not defined")


def require_result(op: Instance, wanted: Type) -> None:
    if op.type != wanted:
        raise WrongTypeError(f"the result has type {wanted}, not {op.type}")


def may_be_equal(left: Sequence[Static], right: Sequence[Static]) -> bool:
    """Whether two shapes differ only where one has a `?`."""
    return len(left) == len(right) and all(None in (a, b) or a == b for a, b in zip(left, right, strict=True))


def shapes_may_agree(first: Type, second: Type) -> bool:
    return not (first.ranked and second.ranked) or may_be_equal(first.dims, second.dims)


def sizes_of_type(type_: Type, dynamic: Shape) -> Shape:
    """The type's sizes, with the next of `dynamic` for each `?`."""
    count = type_.dims.count(None)
    if count != len(dynamic):
        raise InvalidError(f"{type_} needs {count} sizes, not {len(dynamic)}")
    rest = iter(dynamic)
    return tuple([next(rest) if size is None else size for size in type_.dims])


def selecting(rank: int, dims: Iterable[int | None]) -> AffineMap:
    """The map whose results are these of its dims, with 0 for each None."""
    return AffineMap(rank, 0, tuple(0 if dim is None else position(rank)[dim] for dim in dims))


def transposed(value: Value, order: Sequence[int]) -> Value:
    """For use inside an op's meaning."""
    if list(order) == sorted(order):
        return value
    return Transpose(value.type.with_shape(value.shape[dim] for dim in order), value, tuple(order))


def always_valid(_: Instance) -> None:
    """For an op whose format says all."""


def infer_by(find: Callable[[Instance], Type]) -> Callable[[Instance], Iterable[Inferred]]:
    """For an op that has just one valid result type."""
    return lambda op: [Inferred((find(op),))]


def does_nothing(_op: Instance, _context: Context) -> Sequence[Value]:
    return ()
