"""`vector.extract`, `vector.extract_strided_slice` and `vector.insert`."""

from rewrite_core.algebra.geometry import delinearize, linearize
from rewrite_core.algebra.index import evaluate
from rewrite_core.algebra.notation import show, show_list
from rewrite_core.dialects.vector.positions import position_of
from rewrite_core.ir.primitives import Broadcast, Insert, ShapeCast, Slice, Transpose, Value, Windowed
from rewrite_core.ir.types import Static, show_dims
from rewrite_core.ir.verify import POISON_POSITION, verify_broadcast
from rewrite_core.llvm.pattern import Problem, Review
from rewrite_core.llvm.v22.indices import constant, identical
from rewrite_core.llvm.v22.operands import first, rejection
from rewrite_core.rewrite.rules.chains import LONGEST_CHAIN


def _base_shape(value: Value) -> list[int]:
    """LLVM computes with these, and forgets vscale."""
    return [size or 0 for size in value.type.dims]


def _static_position(op: Windowed) -> list[Static]:
    """Once constants are folded into it. One that is out of bounds stays an operand."""
    dims = (op.dest if isinstance(op, Insert) else op.source).type.dims
    numbers = zip(map(constant, position_of(op)), dims, strict=False)
    return [number if POISON_POSITION <= (number or 0) < (size or 0) else None for number, size in numbers]


def _need_constant_position(review: Review, *ops: Windowed) -> bool:
    dynamic = (
        f"{op.name} has {show(index)}"
        for op in ops
        for index, number in zip(position_of(op), _static_position(op), strict=True)
        if number is None
    )
    return review.need("constant positions", first(dynamic))


def _not_trailing(op: Value, source: Value) -> Problem:
    dims, wanted = source.type.dims, op.type.dims
    return bool(wanted) and dims[-len(wanted) :] != wanted and f"{show_dims(wanted)} does not end {show_dims(dims)}"


def _need_trailing_dims(review: Review, op: Slice, source: Value) -> None:
    review.need("a result whose shape ends the source's shape", _not_trailing(op, source))


def _padded_position(op: Windowed) -> list[int]:
    return [number or 0 for number in _static_position(op)] + [0] * op.type.rank


def poison_position(op: Windowed, _: Windowed, review: Review) -> None:
    position, numbers, cast = position_of(op), _static_position(op), op.source
    review.need("an index of -1", POISON_POSITION not in numbers and f"it has {show_list(position)}")
    # A -1 that is an operand becomes static after this fold has looked, and the next fold computes with it.
    if review.fires and isinstance(op, Slice) and isinstance(cast, ShapeCast) and POISON_POSITION not in position:
        flat = evaluate(linearize(_padded_position(op), _base_shape(cast)), {})
        digits = [-evaluate(digit, {}) for digit in delinearize(max(-flat, 0), _base_shape(cast.source))]
        if None not in numbers and not _not_trailing(op, cast.source) and min(digits, default=0) < POISON_POSITION:
            review.goes_wrong("invalid", f"it first carries the -1 through {cast.name}, and gets index {min(digits)}")


def constant_position(op: Windowed, _: Windowed, review: Review) -> None:
    pairs = list(zip(position_of(op), _static_position(op), strict=True))
    foldable = any(not isinstance(index, int) and number is not None for index, number in pairs)
    review.need(
        "a constant operand that is in bounds", not foldable and f"the position is {show_list(position_of(op))}"
    )


def extract_of_extract(op: Slice, inner: Slice, review: Review) -> None:
    _need_constant_position(review, inner, op)


def _cut_dims(op: Slice) -> list[int]:
    pairs = enumerate(zip(op.type.dims, op.source.type.dims, strict=True))
    return [dim for dim, (size, extent) in pairs if size != extent]


def extract_of_strided_slice(op: Slice, inner: Slice, review: Review) -> None:
    _need_constant_position(review, op)
    cut = (f"{inner.name} cuts dim {dim}" for dim in _cut_dims(inner) if dim in op.kept)
    review.need("a position that indexes every dim that the slice cuts", first(cut))


def contiguous_strided_slice(op: Slice, _: Slice, review: Review) -> None:
    indexed = op.type.dims[: max(_cut_dims(op), default=-1) + 1]
    rows = set(indexed) == {1} and len(indexed) < op.type.rank
    review.need("sizes of 1 and then whole dims", not rows and f"the sizes are {show_dims(op.type.dims)}")


def shape_cast_of_rows(op: ShapeCast, inner: Slice, review: Review) -> None:
    """The slice becomes an extract of all its leading unit dims but a last one, and a shape_cast that may cancel."""
    contiguous_strided_slice(inner, inner, review)
    dims = inner.type.dims
    row = dims[next((dim for dim, size in enumerate(dims) if size != 1), len(dims) - 1) :]
    review.need(
        "a shape_cast that drops the leading unit dims",
        op.type.dims != row and f"that gives {show_dims(row)}, not {show_dims(op.type.dims)}",
    )


def extract_of_writes(op: Slice, _: Insert | Transpose, review: Review) -> None:
    if _need_constant_position(review, op):
        review.need(
            "to reach a value that holds the result in its last dims, in order, past no insert that writes part of it",
            _follow_position(op),
        )


def _follow_position(op: Slice) -> Problem:
    """LLVM follows the position up through all inserts and transposes, and folds only if the whole walk succeeds."""
    free: list[Static] = [-1 - number for number in range(len(op.kept))]
    position, value = [*_static_position(op), *free], op.source
    for _ in range(LONGEST_CHAIN):
        if isinstance(value, Transpose):
            position = [position[value.permutation.index(dim)] for dim in range(len(position))]
            value = value.source
        elif isinstance(value, Insert):
            written = _static_position(value)
            if written == position[: len(written)]:
                break
            if not any(a is not None and a != b and b not in free for a, b in zip(written, position, strict=False)):
                return f"{value.name} writes at {show_list(position_of(value))}, which may be part of it"
            value = value.dest
        else:
            break
    dims = [position.index(marker) for marker in free]
    return position[len(position) - len(free) :] != free and f"the result is dims {dims} of {value.name}"


def _need_broadcast_like(review: Review, inner: Broadcast | ShapeCast) -> None:
    if isinstance(inner, ShapeCast):
        before, after = inner.source.type.dims, inner.type.dims
        prepends = len(after) >= len(before) and after[len(after) - len(before) :] == before
        review.need(
            "a shape_cast that only puts unit dims in front",
            not prepends and f"it goes from {show_dims(before)} to {show_dims(after)}",
        )


def extract_of_broadcast(op: Slice, inner: Broadcast | ShapeCast, review: Review) -> None:
    _need_broadcast_like(review, inner)
    _need_trailing_dims(review, op, inner.source)


def broadcast_instead(op: Slice, inner: Broadcast | ShapeCast, review: Review) -> None:
    _need_broadcast_like(review, inner)
    review.need("a result that the source broadcasts to", rejection(verify_broadcast, inner.source.type, op.type))


def extract_of_shape_cast(op: Slice, cast: ShapeCast, review: Review) -> None:
    _need_constant_position(review, op)
    _need_trailing_dims(review, op, cast.source)
    if review.failures or not cast.type.scalable:
        return
    source, rank = cast.source, op.type.rank
    position = _padded_position(op)
    split = delinearize(linearize(position, _base_shape(cast)), _base_shape(source))
    if source.shape[len(split) - rank :] != op.shape:
        review.goes_wrong("invalid", f"it ignores which dims are scalable, and extracts {op.type} from {source.type}")
    elif linearize(split, source.shape) != linearize(position, cast.shape):
        review.goes_wrong(
            "wrong",
            f"it reads {source.name}{show_list(split[: len(split) - rank])}, which is right only if vscale is 1",
        )


def whole_extract(op: Slice, cast: ShapeCast, review: Review) -> None:
    taken, count = op.type.element_count, cast.type.element_count
    review.need("a vector result", op.type.kind == "scalar" and f"it is {op.type}")
    review.need("a result with all of the source's elements", taken != count and f"it has {taken} of {count}")


def filling_insert(op: Insert, _: Insert, review: Review) -> None:
    written, count = op.source.type.element_count, op.type.element_count
    review.need("a vector to insert", op.source.type.kind == "scalar" and f"it is {op.source.type}")
    review.need("a value that fills the destination", written != count and f"it has {written} of {count} elements")


def overwritten_insert(op: Insert, earlier: Insert, review: Review) -> None:
    ours, theirs = position_of(op), position_of(earlier)
    same = len(ours) == len(theirs) and all(map(identical, ours, theirs))
    review.need("identical positions", not same and f"they are {show_list(theirs)} and {show_list(ours)}")


def filling_chain(op: Insert, _: Insert, review: Review) -> None:
    """Its result is a `vector.from_elements`, which none of our rules builds."""
    review.need("a vector that is not scalable", bool(op.type.scalable) and f"it is {op.type}")
    later = (f"{v.name} writes into it" for v in review.neighbours if isinstance(v, Insert) and v.dest is op)
    review.need("the last insert of a chain", first(later))
    chain = [op]
    while isinstance(dest := chain[-1].dest, Insert) and len(chain) < LONGEST_CHAIN:
        chain.append(dest)
    shared = (f"{insert.name} has {review.uses(insert)}" for insert in chain[1:] if review.uses(insert) > 1)
    review.need("earlier inserts with one use", first(shared))
    if _need_constant_position(review, *chain):
        starts = {tuple(_static_position(insert)): insert.source.type.element_count for insert in chain}
        outermost = (n for at, n in starts.items() if not any(at[:length] in starts for length in range(len(at))))
        written, count = sum(outermost), op.type.element_count
        review.need("inserts that write every element", written < count and f"they write {written} of {count}")
