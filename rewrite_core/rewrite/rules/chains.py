"""A whole static chain as one slice."""

import math
from contextlib import suppress
from typing import NoReturn

from rewrite_core.algebra.geometry import Range, Shape, Window, delinearize
from rewrite_core.algebra.index import evaluate, evaluate_or_zero
from rewrite_core.algebra.notation import show_list, show_shape
from rewrite_core.dialects import op_name
from rewrite_core.ir.inference import make_slice
from rewrite_core.ir.primitives import Cast, Derived, Reshape, ShapeCast, Slice, TensorReshape, Value, origin
from rewrite_core.proof.prover import Proof, prove
from rewrite_core.rewrite.reassociation import with_unit_dims
from rewrite_core.rewrite.rules import build
from rewrite_core.rewrite.rules.bubble import slice_vector
from rewrite_core.rewrite.rules.rule import DeclinedError, Derivation, rule

LONGEST_CHAIN = 32


def _is_static(value: Value) -> bool:
    return value.type.ranked and all(isinstance(index, int) for index in (*value.shape, *value.indices))


def _static_chain(op: Slice) -> list[Derived]:
    """From `op` upwards."""
    chain: list[Derived] = []
    value: Value = op
    while isinstance(value, (Slice, Reshape, Cast)) and _is_static(value) and len(chain) < LONGEST_CHAIN:
        if not all(isinstance(size, int) for size in value.source.shape) or not value.source.type.ranked:
            break
        chain.append(value)
        value = value.source
    return chain


@rule(Slice)
def merge_chain(op: Slice, derivation: Derivation) -> Value | None:
    """A static chain of slices and reshapes that selects one box of its source becomes one slice and reshapes."""
    chain = _static_chain(op)
    # A pair is decided by its own rule, unless both sides of the reshape can have several dims in a group.
    regrouped = isinstance(op.source, (ShapeCast, TensorReshape)) and op_name(op) != "vector.extract"
    shortest = 2 if regrouped else 3
    if len(chain) < shortest or not isinstance(op.source, Reshape) or 0 in op.shape:
        return None
    previous = next((n for n, value in enumerate(chain) if n and isinstance(value, Slice)), len(chain))
    try:
        return _merge(op, chain, derivation)
    except DeclinedError:
        if previous < len(chain) - 1:  # the last two slices may still be one
            shorter = Derivation(derivation.facts)
            with suppress(DeclinedError):
                merged = _merge(op, chain[: previous + 1], shorter)
                vars(derivation).update(vars(shorter))
                return merged
        raise


def _merge(op: Slice, chain: list[Derived], derivation: Derivation) -> Value:
    root, facts = chain[-1].source, derivation.facts
    derivation.matched(*reversed(chain[1:]))
    window = _only_candidate(op, root, derivation)
    if root.type.kind == "vector":
        merged = build.reshape_to(slice_vector(op, root, window, derivation), op.shape, facts)
    else:
        kept = with_unit_dims([part.size for part in window], op.shape, facts)
        merged = build.reshape_to(make_slice(root, window, kept), op.shape, facts)
    if (at := differing_element(prove(op, merged, facts))) is not None:
        _refuse(root, _misfit(op, root, at), derivation)
    derivation.passed(f"the chain takes a box of {show_shape(part.size for part in window)} from {root.name}")
    return merged


def differing_element(proof: Proof) -> Shape | None:
    """Where two values differ, if that is what refutes their equality."""
    if proof.status != "refuted" or not proof.failed or proof.failed.subject != "element":
        return None
    return tuple(evaluate_or_zero(index, proof.model) for index in proof.failed.at)


def _misfit(op: Slice, root: Value, at: Shape) -> str:
    found = f"{root.name}{show_list(origin(op, at, root).at)}"
    return f"element {show_list(at)} is {found}, which fits no box between the first and the last"


def _refuse(root: Value, reason: str, derivation: Derivation) -> NoReturn:
    derivation.refuse(f"the {len(derivation.involved) + 1} ops together are no single slice of {root.name}: {reason}")


def _only_candidate(op: Slice, root: Value, derivation: Derivation) -> Window:
    """A box is fixed by its first and last elements, and by where one step in each dim lands."""
    total = math.prod(evaluate(size, {}) for size in op.shape)

    def element(number: int) -> list[int]:
        return [evaluate(index, {}) for index in origin(op, delinearize(number, op.shape), root).at]

    first, last = element(0), element(total - 1)
    derivation.show(f"first element = {root.name}{first}", f"last element = {root.name}{last}")
    window, inner = [Range(start, 1) for start in first], 1
    for dim in reversed(range(len(first))):
        if first[dim] != last[dim]:
            probe = element(min(inner, total - 1))
            stride = probe[dim] - first[dim]
            steps, uneven = divmod(last[dim] - first[dim], stride) if stride else (0, 1)
            if uneven or steps < 1 or probe != [*first[:dim], probe[dim], *first[dim + 1 :]]:
                _refuse(root, _misfit(op, root, delinearize(min(inner, total - 1), op.shape)), derivation)
            derivation.show(f"dim {dim}: stride = {probe[dim]} - {first[dim]} = {stride}, size = {steps + 1}")
            window[dim], inner = Range(first[dim], steps + 1, stride), inner * (steps + 1)
    if inner != total:
        box = f"the only box from {first} to {last} that starts as they do"
        _refuse(root, f"they take {total} elements, but {box} holds {inner}", derivation)
    return tuple(window)
