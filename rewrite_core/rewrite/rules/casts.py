"""Casts. Those that forget sizes move down and those that assert sizes move up, so that the ops around them meet."""

import math
from collections.abc import Sequence

from rewrite_core.ir.graph import new_ops, with_operands
from rewrite_core.ir.inference import collapsed_dims, make_collapse, make_slice
from rewrite_core.ir.primitives import Cast, Collapse, Derived, Expand, Insert, Slice, TensorReshape, Value
from rewrite_core.ir.types import Static, show_dims, static
from rewrite_core.rewrite.rules import build
from rewrite_core.rewrite.rules.rule import Derivation, rule


def is_widening(cast: Cast) -> bool:
    """Whether the cast only forgets static information."""
    if not (cast.source.type.ranked and cast.type.ranked):
        return False
    known, claimed = cast.source.type.numbers, cast.type.numbers
    asserts_identity = cast.type.layout is None and cast.source.type.layout is not None and None in known
    return not asserts_identity and all(b in (None, a) for a, b in zip(known, claimed, strict=False))


@rule(Cast)
def compose_casts(op: Cast, derivation: Derivation) -> Value | None:
    """Two casts in a row are one cast, or none."""
    if not isinstance(inner := op.source, Cast):
        return None
    derivation.matched(inner)
    derivation.passed(f"a cast moves no element, so {inner.source.type} can go straight to {op.type}")
    return inner.source


@rule(Cast)
def absorb_cast_into_slice(op: Cast, derivation: Derivation) -> Value | None:
    """The sizes that a cast asserts of a slice become the slice's static sizes."""
    if not isinstance(inner := op.source, Slice) or not op.type.ranked:
        return None
    window = list(inner.window)
    for dim, before, after in zip(inner.kept, inner.type.dims, op.type.dims, strict=True):
        if before is None and after is not None:
            window[dim] = window[dim]._replace(size=after)
            derivation.passed(f"the cast asserts that dim {dim} of the slice has size {after}")
    if not derivation.checks:
        return None
    derivation.matched(inner)
    return make_slice(inner.source, tuple(window), inner.kept)


@rule(Cast)
def absorb_cast_into_reshape(op: Cast, derivation: Derivation) -> Value | None:
    """The sizes that a cast asserts of a reshape become static in the reshape, and so in its source."""
    inner = op.source
    if not isinstance(inner, (Expand, Collapse)) or not op.type.ranked or not forgets(op.type.dims, inner.type.dims):
        return None
    derivation.matched(inner)
    derivation.passed(f"the cast asserts that {inner.name} is {show_dims(op.type.dims)}")
    if isinstance(inner, Expand):
        return build.expand(inner.source, inner.groups, tuple(map(derivation.facts.simplify, op.shape)))
    dims = [static(derivation.facts.simplify(size)) for size in inner.source.shape]
    for group, asserted in zip(inner.groups, op.type.dims, strict=True):
        unknown = [dim for dim in group if dims[dim] is None]
        if asserted and asserted == math.prod(size for dim in group if (size := dims[dim]) is not None):
            for dim in unknown:
                dims[dim] = 1
    if collapsed_dims(dims, inner.groups) == inner.type.dims:
        derivation.refuse(
            f"the asserted sizes do not fix those of {show_dims(inner.source.type.dims)}, which were merged"
        )
    return make_collapse(build.with_dims(inner.source, dims), inner.groups)


@rule(Slice, Insert, Expand, Collapse, TensorReshape)
def sink_cast(op: Derived, derivation: Derivation) -> Value | None:
    """An op on a cast that only forgets static information works on the cast's source, and keeps that information."""
    casts = [operand for operand in op.operands if isinstance(operand, Cast) and is_widening(operand)]
    if not casts:
        return None
    cast = casts[0]
    derivation.matched(cast)
    derivation.passed(f"the cast from {cast.source.type} to {cast.type} only forgets static information")
    direct = with_operands(op, {cast: cast.source}).named(None)
    match direct:
        case Slice():
            return make_slice(direct.source, direct.window, direct.kept)
        case Insert():
            return build.insert(direct.source, direct.dest, direct.window, direct.kept)
        case Collapse():
            return make_collapse(direct.source, direct.groups)
        case Expand():
            expanded = build.expand(direct.source, direct.groups, tuple(map(derivation.facts.simplify, op.shape)))
            if any(isinstance(new, Cast) and forgets(new.source.type.dims, new.type.dims) for new in new_ops(expanded)):
                reason = f"a static dim of {cast.source.type} cannot expand into dims whose sizes are unknown"
                derivation.refuse(reason, "unwritable")
            return expanded
    return direct


def forgets(before: Sequence[Static], after: Sequence[Static]) -> bool:
    """Whether a static size becomes a `?`."""
    return any(a is not None and b is None for a, b in zip(before, after, strict=True))
