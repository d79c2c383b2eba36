"""Guesses the one op that a chain could be, from where its elements come from. The prover has the last word."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Shape, linearize, one_step, weights
from rewrite_core.algebra.index import Index, symbols_in
from rewrite_core.algebra.notation import show_list, show_shape, show_window
from rewrite_core.dialects.constructors import (
    make_pack,
    make_pad,
    make_tensor_broadcast,
    make_tensor_transpose,
    make_unpack,
)
from rewrite_core.dialects.linalg import Tiling
from rewrite_core.ir.composite import Composite
from rewrite_core.ir.errors import InvalidError
from rewrite_core.ir.inference import make_slice
from rewrite_core.ir.primitives import Cast, Value
from rewrite_core.rewrite.reassociation import same_shape, with_unit_dims
from rewrite_core.rewrite.rules import build
from rewrite_core.rewrite.rules.casts import is_widening
from rewrite_core.rewrite.rules.tensors import ops
from rewrite_core.rewrite.rules.tensors.sources import Ascent, ElementSource
from rewrite_core.rewrite.windows import box_of_steps


class Guess(NamedTuple):
    value: Value
    description: str


Guesser = Callable[[Value, ElementSource, Facts], Guess | None]


def guesses(op: Value, source: ElementSource, facts: Facts) -> Iterator[Guess]:
    """The cheapest first. One op that copies is exchanged only for a view."""
    views: list[Guesser] = [] if source.padding else [_itself, _reshape, _slice]
    copies: list[Guesser] = [_pad, _pack] if source.padding else [_transpose, _broadcast, _pack, _unpack]
    takes_in_a_fill = source.padding and ops.op_among(op, "tensor.concat")
    # Without a cast that asserts sizes, the op would know less than it did.
    spared = [value for value in source.ops[1:] if not isinstance(value, Cast) or is_widening(value)]
    for guesser in views + copies if spared or takes_in_a_fill else views:
        with suppress(InvalidError):
            guess = guesser(op, source, facts)
            if guess and same_shape(guess.value.shape, op.shape, facts):
                yield guess


def _shape(op: Value, facts: Facts) -> Shape:
    return tuple(map(facts.simplify, op.shape))


def _steps_agree(source: ElementSource, flat: Callable[[Shape], Index], expected: Sequence[Index]) -> bool:
    """Whether one step from the first position, in each dim, moves the flat index as expected."""
    steps = ((dim, step) for dim, step in enumerate(expected) if source.position[dim] != 0)
    found = ((flat(source.probe(one_step(len(expected), dim))), step) for dim, step in steps)
    return all(not (isinstance(got, int) and isinstance(step, int)) or got == step for got, step in found)


def _itself(op: Value, source: ElementSource, facts: Facts) -> Guess | None:
    if not same_shape(op.shape, source.value.shape, facts) or not _keeps_order(op, source):
        return None
    return Guess(source.value, f"{source.value.name} itself")


def _keeps_order(op: Value, source: ElementSource) -> bool:
    return _steps_agree(source, lambda at: linearize(at, source.value.shape), weights(op.shape))


def _reshape(op: Value, source: ElementSource, facts: Facts) -> Guess | None:
    if not _keeps_order(op, source) or not (reshaped := build.one_reshape(source.value, op.shape, facts)):
        return None
    return Guess(reshaped, f"one reshape of {source.value.name}, to {show_shape(reshaped.shape)}")


def _slice(op: Value, source: ElementSource, facts: Facts) -> Guess | None:
    """A box is fixed by its first element, and by where one step in each dim lands."""
    first = tuple(map(facts.simplify, source.probe((0,) * len(op.shape))))

    def step(dim: int) -> Shape:
        following = source.probe(one_step(len(op.shape), dim))
        return tuple(facts.simplify(index - offset) for index, offset in zip(following, first, strict=True))

    box = box_of_steps(first, ((size, step(dim)) for dim, size in enumerate(_shape(op, facts)) if size != 1))
    if not box:
        return None
    window, _ = box
    if (kept := with_unit_dims([part.size for part in window], op.shape, facts)) is None:
        return None
    return Guess(make_slice(source.value, window, kept), f"one slice of {source.value.name}, {show_window(window)}")


def _completed(partial: Sequence[int | None], choices: Sequence[int]) -> tuple[int, ...] | None:
    """Distinct choices, with an unused one for each None. A dim of size 1 has no index to tell its own."""
    known = [choice for choice in partial if choice is not None]
    unused = [choice for choice in choices if choice not in known]
    if len(set(known)) < len(known) or len(partial) - len(known) > len(unused):
        return None
    return tuple(unused.pop(0) if choice is None else choice for choice in partial)


def _result_dims(source: ElementSource) -> list[int | None] | None:
    """For each dim of the source, the one dim of the result that it follows."""
    return _at_most_one_each([source.dims_behind(dim) for dim in range(len(source.at))])


def _source_dims(source: ElementSource) -> list[int | None] | None:
    """For each dim of the result, the one dim of the source that follows it."""
    behind = [source.dims_behind(dim) for dim in range(len(source.at))]
    found = [[dim for dim, dims in enumerate(behind) if number in dims] for number in range(len(source.position))]
    return _at_most_one_each(found)


def _at_most_one_each(found: Sequence[list[int]]) -> list[int | None] | None:
    return None if any(len(dims) > 1 for dims in found) else [dims[0] if dims else None for dims in found]


def _transpose(_op: Value, source: ElementSource, _facts: Facts) -> Guess | None:
    root, dims = source.value, _source_dims(source)
    permutation = dims and len(dims) == len(root.shape) and _completed(dims, range(len(dims)))
    if not permutation:
        return None
    turned = make_tensor_transpose(root, permutation)
    return Guess(turned, f"one transpose of {root.name}, by {list(permutation)}")


def _broadcast(op: Value, source: ElementSource, facts: Facts) -> Guess | None:
    root, dims = source.value, _result_dims(source)
    if dims is None or len(dims) >= len(op.shape):
        return None
    kept = [-1]
    for dim in dims:
        units = (later for later in range(kept[-1] + 1, len(op.shape)) if op.shape[later] == 1)
        kept.append(next(units, -1) if dim is None else dim)
        if kept[-1] <= kept[-2]:
            return None
    added = tuple(dim for dim in range(len(op.shape)) if dim not in kept)
    repeated = make_tensor_broadcast(root, _shape(op, facts), added)
    return Guess(repeated, f"one broadcast of {root.name}, which adds the dims {list(added)}")


def _shift(source: ElementSource, dim: int) -> Index | None:
    """How far the elements move along a dim, if all move equally far."""
    shift = source.facts.simplify(source.position[dim] - source.at[dim])
    return None if any(symbol.value in source.position for symbol in symbols_in([shift])) else shift


def _pad(op: Value, source: ElementSource, facts: Facts) -> Guess | None:
    root, shape = source.value, _shape(op, facts)
    if len(root.shape) != len(shape) or not source.padding:
        return None
    low = tuple(shift for dim in range(len(shape)) if (shift := _shift(source, dim)) is not None)
    if len(low) < len(shape):
        return None
    high = tuple(
        facts.simplify(size - before - extent) for size, before, extent in zip(shape, low, root.shape, strict=True)
    )
    if any(isinstance(amount, int) and amount < 0 for amount in (*low, *high)):
        return None
    padded = make_pad(root, low, high, source.padding, shape)
    return Guess(padded, f"one pad of {root.name}, by low {show_list(low)} and high {show_list(high)}")


def _tiling(dims: Sequence[int | None] | None, packed: Shape, rank: int) -> Tiling | None:
    """`dims` has, for each packed dim, the plain one that it is part of."""
    if dims is None or len(dims) <= rank:
        return None
    outer, inner = _completed(dims[:rank], range(rank)), _completed(dims[rank:], range(rank))
    if outer is None or inner is None:
        return None
    return Tiling(inner, packed[rank:], outer)


def _among(source: ElementSource, names: Sequence[str]) -> Composite | None:
    """A pack or an unpack is made only from a chain that has one, so that their lowering is not undone."""
    return next(filter(None, (ops.op_among(value, *names) for value in source.ops)), None)


def _pack(op: Value, source: ElementSource, facts: Facts) -> Guess | None:
    root, like = source.value, _among(source, ops.PACKS)
    if not like or not (tiling := _tiling(_source_dims(source), _shape(op, facts), len(root.shape))):
        return None
    packed = make_pack(root, tiling, source.padding, like.op.definition)
    return Guess(packed, f"one pack of {root.name}, into {show_shape(packed.shape)}")


def _unpack(op: Value, source: ElementSource, facts: Facts) -> Guess | None:
    root, like = source.value, _among(source, ops.UNPACKS)
    if not like or not (tiling := _tiling(_result_dims(source), root.shape, len(op.shape))):
        return None
    unpacked = make_unpack(root, tiling, _shape(op, facts), like.op.definition)
    return Guess(unpacked, f"one unpack of {root.name}, into {show_shape(unpacked.shape)}")


def concat_inputs(op: Value, pieces: Sequence[Ascent], dim: int) -> list[ElementSource] | None:
    """For each piece, the farthest source that lies in the result whole, shifted only along `dim`."""

    def fits(source: ElementSource) -> bool:
        shape, facts = source.value.shape, source.facts
        if source.padding or len(shape) != len(op.shape) or _shift(source, dim) is None:
            return False
        others = (other for other in range(len(shape)) if other != dim)
        return all(facts.equal(shape[n], op.shape[n]) and facts.equal(source.at[n], source.position[n]) for n in others)

    found = [next(filter(fits, reversed(piece.sources)), None) for piece in pieces]
    return list(filter(None, found)) if all(found) else None
