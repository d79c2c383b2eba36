"""A chain of moves that equals no op, or one."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from rewrite_core.algebra.conditions import all_of, equal
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.notation import show_list, show_shape
from rewrite_core.dialects.constructors import make_concat
from rewrite_core.ir.composite import Composite
from rewrite_core.ir.errors import InvalidError
from rewrite_core.ir.graph import new_ops, with_operands
from rewrite_core.ir.primitives import Reshape, Slice, Value, origin
from rewrite_core.proof.facts import FACT_HOPS, facts_at
from rewrite_core.proof.prover import prove
from rewrite_core.rewrite.rules import build
from rewrite_core.rewrite.rules.chains import LONGEST_CHAIN, differing_element
from rewrite_core.rewrite.rules.rule import Derivation, rule
from rewrite_core.rewrite.rules.tensors import ops
from rewrite_core.rewrite.rules.tensors.single_ops import Guess, concat_inputs, guesses
from rewrite_core.rewrite.rules.tensors.sources import Ascent, ElementSource, ascend, itself, only_moves, pieces

Chain = Sequence[Value]  # from the last op up


@rule(Slice, Reshape, Composite, tidies=True)
def merge_moves(op: Value, derivation: Derivation) -> Value | None:
    """A chain of transposes, broadcasts, pads, concats, packs, slices and reshapes that equals no op, or one,
    becomes that.
    """
    if not _may_copy(op) or 0 in op.shape:
        return None
    ascent = ascend(itself(op, derivation.facts))
    if len(ascent.sources) > FACT_HOPS:
        derivation.facts = facts_at(op, len(ascent.sources), derivation.facts)
    facts = derivation.facts
    for guess, chain, source in _guesses(op, ascent, facts):
        merged = _into_same_destination(guess.value, chain)
        if prove(op, build.with_type(merged, op.type), facts).status == "proved":
            _explain(guess, chain, source, derivation)
            return merged
    return _explain_round_trip(op, ascent, derivation)


def _into_same_destination(new: Value, chain: Chain) -> Value:
    """A new op writes where the last one did, if it can."""
    fresh, old = ops.destination(new), ops.destination(chain[0])
    if new.site or not fresh or not old or old.type != fresh.type or old in chain:
        return new
    return with_operands(new, {fresh: old})


def _may_copy(op: Value) -> bool:
    """Whether the chain has more than slices and reshapes, which have their own rules."""
    for _ in range(LONGEST_CHAIN):
        if not only_moves(op):
            return isinstance(op, Composite) and ops.repeated_scalar(op) is not None
        if isinstance(op, Composite):
            return True
        op = op.operands[0]
    return False


def _copies(chain: Chain) -> bool:
    return any(isinstance(value, Composite) for value in chain)


def _guesses(op: Value, ascent: Ascent, facts: Facts) -> Iterator[tuple[Guess, Chain, ElementSource | None]]:
    """Those that replace the most ops come first."""
    top = ascent.sources[-1]
    if ascent.filling:
        fills = [
            value for value in top.value.operands[:1] if isinstance(value, Composite) and ops.repeated_scalar(value)
        ]
        chain = (*top.ops, top.value, *fills)
        filled = ops.filled_with(ascent.filling, op, tuple(map(facts.simplify, op.shape)))
        yield Guess(filled, "one fill"), chain, None
    if len(found := pieces(ascent.branches)) > 1:
        yield from _guesses_from_pieces(op, found, facts)
    for source in reversed(ascent.sources):
        if _copies(source.ops):
            yield from ((guess, source.ops, source) for guess in guesses(op, source, facts))


def _guesses_from_pieces(op: Value, found: Sequence[Ascent], facts: Facts) -> Iterator[tuple[Guess, Chain, None]]:
    by_value = [{source.value: source for source in piece.sources} for piece in found]
    for value, source in reversed(by_value[0].items()):
        if all(value in others for others in by_value):
            chain = _all_ops([others[value] for others in by_value])
            whole = replace(_continued(source, by_value[1][value]), ops=tuple(chain))
            yield from ((guess, chain, None) for guess in guesses(op, whole, facts))
    for dim in range(len(op.shape)):
        inputs = concat_inputs(op, found, dim)
        if inputs and len(chain := _all_ops(inputs)) > 1:
            with suppress(InvalidError):
                joined = make_concat([source.value for source in inputs], dim, tuple(map(facts.simplify, op.shape)))
                names = ", ".join(source.value.name for source in inputs)
                yield Guess(joined, f"one concat of {names}, along dim {dim}"), chain, None


def _continued(first: ElementSource, second: ElementSource) -> ElementSource:
    """A piece of size 1 has no stride of its own, so it gets the one that leads to the next piece."""
    followed = {number for dim in range(len(first.at)) for number in first.dims_behind(dim)}
    dim = next((n for n, index in enumerate(first.position) if index != 0 and n not in followed), None)
    if dim is None:
        return first
    following = second.probe((*first.position[:dim], 1, *first.position[dim + 1 :]))
    at = tuple(here + (there - here) * first.position[dim] for here, there in zip(first.at, following, strict=True))
    return replace(first, at=at)


def _all_ops(sources: Sequence[ElementSource]) -> Chain:
    distinct = dict.fromkeys(value for source in sources for value in source.ops)
    return sorted(distinct, key=lambda value: -value.depth)


def _explain(guess: Guess, chain: Chain, source: ElementSource | None, derivation: Derivation) -> None:
    op = chain[0]
    derivation.matched(*reversed(chain[1:]))
    if source:
        where = ", unless it is padding" if source.padding else ""
        derivation.show(f"{op.name}{show_list(source.position)} = {source.value.name}{show_list(source.at)}{where}")
    subject = f"the {len(chain)} ops together are" if len(chain) > 1 else f"{op.name} is"
    derivation.passed(f"{subject} {guess.description}")
    if not isinstance(op, Composite) and _copies(new_ops(guess.value)):
        # A view becomes a copy, which saves nothing unless the copy above it goes.
        first_copy = next((n for n, value in enumerate(chain) if isinstance(value, Composite)), len(chain) - 1)
        derivation.recomputed = list(chain[1 : first_copy + 1])


def _explain_round_trip(op: Value, ascent: Ascent, derivation: Derivation) -> Value | None:
    """Says why a chain that ends in the type that it started from is not its source."""
    alike = (source for source in reversed(ascent.sources) if source.value.type == op.type and len(source.ops) > 1)
    source = next((source for source in alike if _copies(source.ops)), None)
    if not source:
        return None
    root = source.value
    derivation.matched(*reversed(source.ops[1:]))
    sizes = all_of(map(equal, op.shape, root.shape))
    proof = prove(op, root, derivation.facts.assuming(sizes))
    if proof.status == "proved":
        shapes = f"{op.name} is {show_shape(op.shape)}, but {root.name} is {show_shape(root.shape)}"
        derivation.require(sizes, f"{op.name} has the shape of {root.name}", shapes)
        derivation.passed(f"the {len(source.ops)} ops together are {root.name} itself")
        return root
    if (at := differing_element(proof)) is not None:
        found = origin(op, at, root)
        other = f"{root.name}{show_list(found.at)}" if found.value is root else f"not always from {root.name}"
        derivation.refuse(
            f"the {len(source.ops)} ops give the type of {root.name} back, but element {show_list(at)} is {other}, "
            "and no single op was found that does the same",
            "unproved",
        )
    return None
