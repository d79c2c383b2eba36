"""Which of the indices that a slice takes of one dim fall in a stretch of it, such as the source inside a pad."""

from typing import NamedTuple

from rewrite_core.algebra.conditions import at_least, at_most, less
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Range
from rewrite_core.algebra.index import Index, ceildiv, maximum, minimum
from rewrite_core.algebra.notation import show
from rewrite_core.rewrite.rules.rule import Derivation


class Overlap(NamedTuple):
    """The slice takes `before` indices outside the stretch, then `taken` of it, and then `after` more outside."""

    before: Index
    taken: Range
    after: Index


def overlap(part: Range, start: Index, length: Index, dim: int, derivation: Derivation) -> Overlap:
    """Even if nothing is taken, `taken` starts inside the stretch, as the stricter reading of MLIR asks."""
    facts = derivation.facts
    offset, size, stride = part.offset - start, part.size, part.stride
    if stride == 0:
        first, end = (size * _clamped(edge - offset, 1, facts) for edge in (0, length))
    elif facts.proves(less(stride, 0)):
        first, end = ceildiv(offset - length + 1, -stride), ceildiv(offset + 1, -stride)
    else:
        if stride != 1:
            otherwise = f"dim {dim} has stride {show(stride)}"
            derivation.require(at_least(stride, 1), f"dim {dim} runs forwards", otherwise, "unproved")
        facts = derivation.facts
        first, end = ceildiv(-offset, stride), ceildiv(length - offset, stride)
    first, end = _clamped(first, size, facts), _clamped(end, size, facts)
    count = facts.simplify(end - first)
    if count == 0:
        return Overlap(size, Range(0, 0), 0)
    position = _larger(offset, 0, facts) if stride == 1 else offset + first * stride
    if first != 0 or end != size:
        if not facts.proves(at_least(count, 1)):
            position = _clamped(position, _larger(length - 1, 0, facts), facts)
        if not isinstance(length, int) and not facts.proves(at_least(length, 1)):
            claim = f"dim {dim} of the source has an index for a slice to start at"
            derivation.require(at_least(length, 1), claim, f"dim {dim} of the source is empty", "unproved")
    taken = Range(facts.simplify(position), count, 1 if count == 1 else stride)
    return Overlap(facts.simplify(first), taken, facts.simplify(size - end))


def _clamped(index: Index, highest: Index, facts: Facts) -> Index:
    """`highest` is not negative."""
    if facts.proves(at_most(index, 0)):
        return 0
    if facts.proves(at_least(index, highest)):
        return highest
    positive = _larger(index, 0, facts)
    return positive if facts.proves(at_most(index, highest)) else minimum(positive, highest)


def _larger(left: Index, right: Index, facts: Facts) -> Index:
    if facts.proves(at_least(left, right)):
        return left
    return right if facts.proves(at_least(right, left)) else maximum(left, right)


def show_overlap(part: Range, found: Overlap, name: str) -> str:
    """Such as `5 from 0 is 2 outside, then 3 from 0 of %m`."""
    if found.taken.size == 0:
        return f"{show(part.size)} from {show(part.offset)} misses {name}"
    pieces = [f"{show(found.taken.size)} from {show(found.taken.offset)} of {name}"]
    if found.before != 0:
        pieces.insert(0, f"{show(found.before)} outside it")
    if found.after != 0:
        pieces.append(f"{show(found.after)} outside it")
    return f"{show(part.size)} from {show(part.offset)} is {', then '.join(pieces)}"
