"""Reshapes of reshapes."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from rewrite_core.algebra.conditions import all_of, equal, unequal
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Shape, consecutive_groups, show_groups, weights
from rewrite_core.algebra.index import Index, product
from rewrite_core.algebra.notation import show_shape
from rewrite_core.algebra.outlook import outlook
from rewrite_core.ir.inference import make_collapse
from rewrite_core.ir.primitives import Broadcast, Collapse, Derived, Expand, Reshape, TensorReshape, Transpose, Value
from rewrite_core.rewrite.reassociation import blocks_between, groupings, join, same_shape
from rewrite_core.rewrite.rules import build
from rewrite_core.rewrite.rules.rule import Derivation, rule

MOST_GROUPINGS_TRIED = 8


def moved_dims(op: Transpose) -> list[int]:
    """The source dims longer than 1, in the order that the result has them."""
    return [dim for dim in op.permutation if op.source.shape[dim] != 1]


def _only_reshapes(op: Value) -> bool:
    """Also true of a transpose of unit dims, and of a broadcast that only adds unit dims."""
    if isinstance(op, Transpose):
        return moved_dims(op) == sorted(moved_dims(op))
    if isinstance(op, Broadcast):
        return op.source.type.kind == "vector" and product(op.shape) == product(op.source.shape)
    return isinstance(op, Reshape)


def _joined(source: Value, op: Value, facts: Facts) -> str | None:
    large, small = sorted((source.shape, op.shape), key=len, reverse=True)
    groups = join(large, small, facts)
    return None if groups is None else f"{show_shape(large)} collapses to {show_shape(small)} by {show_groups(groups)}"


@rule(Reshape, Transpose, Broadcast)
def compose_reshapes(op: Derived, derivation: Derivation) -> Value | None:
    """Two reshapes in a row are one, or none, when one reshape joins the outer shapes. Three are at most two."""
    inner, facts = op.source, derivation.facts
    if not isinstance(inner, Derived) or not all(isinstance(v, Transpose) or _only_reshapes(v) for v in (op, inner)):
        return None
    transposes = [value for value in (inner, op) if isinstance(value, Transpose)]
    if len(transposes) > 1 or (transposes and op.type.kind == "memref"):
        return None
    derivation.matched(inner)
    for transpose in transposes:
        order = moved_dims(transpose)
        otherwise = f"the transpose puts the dims longer than 1 in the order {order}, which no reshape can do"
        derivation.require(_only_reshapes(transpose), "the transpose moves only unit dims", otherwise)
    if op.type.kind == "vector":
        derivation.passed("a shape_cast joins any two shapes with the same number of elements")
        return inner.source
    if isinstance(op, TensorReshape):
        derivation.passed("tensor.reshape takes its result's shape from an operand, whatever the source's is")
        return replace(op, source=inner.source, site=None)
    if isinstance(earlier := inner.source, Reshape):
        found = _joined(earlier.source, op, facts)
        if found or not _joined(earlier, op, facts):
            derivation.matched(earlier, inner)
            derivation.passed(found or "a collapse and an expand join any two shapes")
            return _reshaped(earlier.source, op, derivation)
    if not (found := _joined(inner.source, op, facts)):
        return _joined_if(inner.source, op, derivation)
    derivation.passed(found)
    derivation.show(*_products(inner.source, op, facts))
    return _reshaped(inner.source, op, derivation)


def _reshaped(source: Value, op: Value, derivation: Derivation) -> Value:
    return derivation.require_contiguous_memory(build.reshape_to(source, op.shape, derivation.facts))


def _products(source: Value, op: Value, facts: Facts) -> list[str]:
    if same_shape(source.shape, op.shape, facts):
        return []
    blocks = blocks_between(source.shape, op.shape, facts)
    sides = [
        (show_shape(source.shape[d] for d in dims), show_shape(op.shape[d] for d in targets))
        for dims, targets in blocks
    ]
    return [f"group {number}: {before} = {after}" for number, (before, after) in enumerate(sides)]


def _joined_if(source: Value, op: Value, derivation: Derivation) -> Value:
    """No reshape plainly joins the shapes, but one may, for some values of the dynamic sizes or for all."""
    facts, reason = derivation.facts, _why_not_joined(source, op, derivation.facts)
    if len(source.shape) == len(op.shape):
        claim = f"{show_shape(source.shape)} and {show_shape(op.shape)} are the same shape"
        derivation.require(all_of(map(equal, source.shape, op.shape)), claim, reason)
        return source
    large, small = sorted((source.shape, op.shape), key=len, reverse=True)

    def may_fit(sizes: Sequence[Index], number: int) -> bool:
        return not facts.proves(unequal(product(sizes), small[number]))

    options = groupings(large, len(small), may_fit, MOST_GROUPINGS_TRIED)
    for groups in options:
        fits = all_of(equal(product(large[d] for d in group), size) for group, size in zip(groups, small, strict=True))
        if outlook(fits, facts).status != "fails":
            claim = f"{show_shape(large)} collapses to {show_shape(small)} by {show_groups(groups)}"
            derivation.require(fits, claim, reason)
            if len(source.shape) > len(op.shape):
                return derivation.require_contiguous_memory(make_collapse(source, groups))
            return build.expand(source, groups, op.shape)
    return derivation.refuse(reason, "impossible" if len(options) < MOST_GROUPINGS_TRIED else "unproved")


def _why_not_joined(source: Value, op: Value, facts: Facts) -> str:
    reason = f"no single reshape joins {show_shape(source.shape)} and {show_shape(op.shape)}"
    blocks = blocks_between(source.shape, op.shape, facts)
    for number, (dims, targets) in enumerate(blocks):
        before, after = [source.shape[d] for d in dims], [op.shape[d] for d in targets]
        if len(dims) > 1 and len(targets) > 1:
            change = f"goes from {show_shape(before)} to {show_shape(after)}"
            return f"{reason}: group {number} {change}, and neither side is a split of the other"
    return f"{reason}: some dims merge while others split"


def _rows_clash(before: Shape, after: Shape) -> bool:
    """Whether a row of one shape neither holds nor divides a row of the other, so that no shape splits both."""
    rows = ([size for size in weights(shape) if isinstance(size, int) and size] for shape in (before, after))
    return any(a % b and b % a for a, b in itertools.product(*rows))


@rule(Expand)
def swap_parallel_reshapes(op: Expand, derivation: Derivation) -> Value | None:
    """expand(collapse(x)) becomes collapse(expand(x)), when no dim is both merged and split."""
    inner, facts = op.source, derivation.facts
    if not isinstance(inner, Collapse) or not op.groups:
        return None
    derivation.matched(inner)
    parts, lengths = [], []
    for number, (merged, split) in enumerate(zip(inner.groups, op.groups, strict=True)):
        before, after = tuple(inner.source.shape[d] for d in merged), tuple(op.shape[d] for d in split)
        if len(merged) > 1 and len(split) > 1 and not same_shape(before, after, facts):
            if not _rows_clash(before, after):
                return None  # a swap may exist, but compose-reshapes says more of the pair as it is
            derivation.refuse(
                f"group {number} is merged from {show_shape(before)} and then split into {show_shape(after)}"
            )
        if len(merged) == 1:
            parts.append((1, after))
        else:
            parts += [(1, (size,)) for size in before]
        lengths += [len(merged)] if len(split) == 1 else [1] * len(split)
    derivation.passed("each group is either merged or split")
    expanded = build.regroup(inner.source, parts, facts)
    return derivation.require_contiguous_memory(make_collapse(expanded, consecutive_groups(lengths)))
