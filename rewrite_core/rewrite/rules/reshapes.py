"""Reshapes of reshapes."""

from dataclasses import replace

from rewrite_core.algebra.conditions import all_of, equal
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import consecutive_groups, show_groups
from rewrite_core.algebra.index import product
from rewrite_core.algebra.notation import show_shape
from rewrite_core.ir.inference import make_collapse
from rewrite_core.ir.ops import Broadcast, Collapse, Derived, Expand, Reshape, TensorReshape, Transpose, Value
from rewrite_core.rewrite.reassociation import blocks_between, join, same_shape
from rewrite_core.rewrite.rules import build
from rewrite_core.rewrite.rules.rule import Derivation, rule


def moved_dims(op: Transpose) -> list[int]:
    """The source dims longer than 1, in the order that the result has them."""
    return [dim for dim in op.permutation if op.source.shape[dim] != 1]


def only_reshapes(op: Value) -> bool:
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
    if not isinstance(inner, Derived) or not all(isinstance(v, Transpose) or only_reshapes(v) for v in (op, inner)):
        return None
    if isinstance(op, Transpose) and isinstance(inner, Transpose):
        return None
    derivation.matched(inner)
    for transpose in (value for value in (inner, op) if isinstance(value, Transpose)):
        order = moved_dims(transpose)
        otherwise = f"the transpose puts the dims longer than 1 in the order {order}, which no reshape can do"
        derivation.require(only_reshapes(transpose), "the transpose moves only unit dims", otherwise)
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
        _explain(inner.source, op, derivation)
    derivation.passed(found or "the outer shapes are equal")
    derivation.show(*_products(inner.source, op, facts))
    return _reshaped(inner.source, op, derivation) if found else inner.source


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


def _explain(source: Value, op: Value, derivation: Derivation) -> None:
    """Declines, unless the shapes turn out to be equal."""
    reason = f"no single reshape joins {show_shape(source.shape)} and {show_shape(op.shape)}"
    blocks = blocks_between(source.shape, op.shape, derivation.facts)
    for number, (dims, targets) in enumerate(blocks):
        before, after = [source.shape[d] for d in dims], [op.shape[d] for d in targets]
        if len(dims) > 1 and len(targets) > 1:
            change = f"goes from {show_shape(before)} to {show_shape(after)}"
            reason += f": group {number} {change}, and neither side is a split of the other"
            break
    else:
        reason += ": some dims merge while others split"
    if len(source.shape) != len(op.shape):
        derivation.refuse(reason)
    claim = f"{show_shape(source.shape)} and {show_shape(op.shape)} are the same shape"
    derivation.require(all_of(map(equal, source.shape, op.shape)), claim, reason)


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
