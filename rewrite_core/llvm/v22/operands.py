"""What LLVM 22 sees of an op's operands and types. It is less than Reslice can prove."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from rewrite_core.algebra.geometry import Window
from rewrite_core.algebra.notation import show, show_shape
from rewrite_core.ir.errors import InvalidError
from rewrite_core.ir.primitives import Derived, Slice, Value, Windowed
from rewrite_core.ir.types import Static, Type, show_dims, static
from rewrite_core.ir.verify import match_dims
from rewrite_core.llvm.pattern import Problem, Review
from rewrite_core.llvm.v22.indices import constant, identical, resolved


def first(problems: Iterable[Problem]) -> Problem:
    return next(filter(None, problems), None)


def static_sizes(op: Windowed) -> tuple[Static, ...]:
    return tuple(static(part.size) for part in op.window)


def with_static_sizes(window: Window, kept: Sequence[int], dims: Sequence[Static]) -> Window:
    """The window with each static size of `dims` in its dim of `kept`."""
    sizes = {dim: size for dim, size in zip(kept, dims, strict=True) if size is not None}
    return tuple(part._replace(size=sizes.get(dim, part.size)) for dim, part in enumerate(window))


def rejection(verify: Callable[..., object], *arguments: object) -> Problem:
    """Why the verifier would reject an op, if it would."""
    try:
        verify(*arguments)
    except InvalidError as error:
        return str(error)
    return None


def need_unit_strides(review: Review, *ops: Windowed) -> None:
    strided = (
        f"dim {dim} of {op.name} has {show(part.stride)}" if len(ops) > 1 else f"dim {dim} has {show(part.stride)}"
        for op in ops
        for dim, part in enumerate(op.window)
        if part.stride != 1 and constant(part.stride) != 1
    )
    review.need("unit strides", first(strided))


def need_zero_offsets(review: Review, op: Windowed) -> None:
    offsets = (f"dim {dim} has {show(p.offset)}" for dim, p in enumerate(op.window) if constant(p.offset) != 0)
    review.need("zero offsets", first(offsets))


def need_full_rank(review: Review, op: Slice, what: str = "a slice") -> None:
    reduced = len(op.kept) < len(op.window)
    review.need(
        f"{what} that drops no dim", reduced and f"{op.name} takes {show_shape(op.sizes)} as {show_dims(op.type.dims)}"
    )


def need_one_use(review: Review, op: Value) -> None:
    count = review.uses(op)
    review.need(f"{op.name} to have one use", count > 1 and f"it has {count}")


def need_same_type(review: Review, what: str, left: Type, right: Type) -> bool:
    return review.need(what, left != right and f"they are {left} and {right}")


def need_unchanged_type(review: Review, op: Derived) -> None:
    need_same_type(review, "the same type before and after", op.source.type, op.type)


def need_same_window(review: Review, op: Windowed, other: Windowed) -> None:
    differences = (
        f"in dim {dim}, {other.name} has {field} {show(theirs)} and {op.name} has {show(ours)}"
        for dim, parts in enumerate(zip(op.window, other.window, strict=True))
        for field, ours, theirs in zip(("offset", "size", "stride"), *parts, strict=True)
        if not identical(ours, theirs)
    )
    review.need("identical offsets, sizes and strides", first(differences))


def need_only_unit_dims_between(review: Review, large: Type, small: Type) -> None:
    differ = match_dims(large.dims, large.dims, small.dims) is None
    review.need(
        "shapes that differ only by static unit dims",
        differ and f"they are {show_dims(large.dims)} and {show_dims(small.dims)}",
    )


def dropped_from_tensor(op: Windowed) -> list[int]:
    """LLVM matches the sizes to the smaller type from the right, so among unit dims the outer ones go."""
    remaining, dropped = [static(op.window[dim].size) for dim in op.kept], []
    for dim, size in reversed(list(enumerate(static_sizes(op)))):
        if remaining and (size != 1 or remaining[-1] == 1):
            remaining.pop()
        else:
            dropped.append(dim)
    return dropped[::-1]


def kept_by_subview(op: Slice) -> list[int] | None:
    """LLVM tells the dropped dims by which of the source's strides the result lacks. None where it cannot tell."""
    dims, count = range(len(op.window)), len(op.window) - len(op.kept)
    units = [dim for dim in dims if op.window[dim].size == 1]
    before, after = (op.source.type.strided, op.type.strided) if 0 < count < len(units) else (None, None)
    if not before or not after:
        return list(op.kept)
    surplus, dropped = Counter(before.strides), []
    surplus.subtract(after.strides)
    for dim in units:
        if surplus[before.strides[dim]] < 0:
            return None
        if surplus[before.strides[dim]]:
            surplus[before.strides[dim]] -= 1
            dropped.append(dim)
    return [dim for dim in dims if dim not in dropped] if len(dropped) == count else None


def misplaced_dims(op: Windowed, kept: Sequence[int]) -> Problem:
    """How taking `kept` for the dims that stay changes the shape, if it does."""
    right, guessed = ([resolved(op.window[dim].size) for dim in dims] for dims in (op.kept, kept))
    if right == guessed:
        return None
    given, wanted = (show_shape(op.sizes[dim] for dim in dims) for dims in (kept, op.kept))
    return f"it drops the wrong unit dim of {show_shape(op.sizes)}, which gives {given} and not {wanted}"
