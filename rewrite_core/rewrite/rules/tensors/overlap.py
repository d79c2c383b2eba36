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
    part = part._replace(offset=part.offset - start)
    first, end = _entry_and_exit(part, length, dim, derivation)
    facts = derivation.facts
    before, after = (facts.simplify(_clamped(outside, part.size, facts)) for outside in (first, part.size - end))
    count = facts.simplify(_clamped(end, part.size, facts) if before == 0 else part.size - before - after)
    if count == 0:
        return Overlap(part.size, Range(0, 0), 0)
    offset = _larger(part.offset, 0, facts) if part.stride == 1 else part.at(before)
    if (before != 0 or after != 0) and not facts.proves(at_least(count, 1)):
        if not facts.proves(at_least(length, 1)):
            claim = f"dim {dim} of the source has an index for a slice to start at"
            derivation.require(at_least(length, 1), claim, f"dim {dim} of the source is empty", "unproved")
        offset = _clamped(offset, length - 1, derivation.facts)
    return Overlap(before, Range(facts.simplify(offset), count, 1 if count == 1 else part.stride), after)


def _entry_and_exit(part: Range, length: Index, dim: int, derivation: Derivation) -> tuple[Index, Index]:
    """After how many steps the range enters the indices from 0 to `length`, and leaves them, were it endless."""
    offset, size, stride = part
    if stride == 0:
        return size * _clamped(-offset, 1, derivation.facts), size * _clamped(length - offset, 1, derivation.facts)
    if derivation.facts.proves(less(stride, 0)):
        return ceildiv(offset - length + 1, -stride), ceildiv(offset + 1, -stride)
    if not isinstance(stride, int):
        otherwise = f"dim {dim} has stride {show(stride)}"
        derivation.require(at_least(stride, 1), f"dim {dim} runs forwards", otherwise, "unproved")
    return ceildiv(-offset, stride), ceildiv(length - offset, stride)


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
    """Such as `6 from 0 takes 3 of %m from 0, with 2 before that and 1 after`."""
    subject = f"{show(part.size)} from {show(part.offset)}"
    if found.taken.size == 0:
        return f"{subject} misses {name}"
    taken = f"{subject} takes {show(found.taken.size)} of {name} from {show(found.taken.offset)}"
    if found.before == 0 and found.after == 0:
        return taken
    return f"{taken}, with {show(found.before)} before that and {show(found.after)} after"
