"""Which dims of two shapes belong together."""

import functools
from collections.abc import Callable, Sequence
from typing import TypeVar

from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Groups
from rewrite_core.algebra.index import Index, product
from rewrite_core.ir.primitives import Collapse, Expand, Reshape
from rewrite_core.ir.verify import match_dims

Size = TypeVar("Size")
Block = tuple[tuple[int, ...], tuple[int, ...]]  # dims of the source, and the dims of the result with the same elements


def same_shape(left: Sequence[Index], right: Sequence[Index], facts: Facts) -> bool:
    return len(left) == len(right) and all(map(facts.equal, left, right))


def groupings(
    large: Sequence[Size], count: int, fits: Callable[[Sequence[Size], int], bool], most: int
) -> list[Groups]:
    """Up to `most` ways to cut `large` into `count` groups, such that each group's sizes and its number fit.

    Ways that differ only in where the unit dims go count as one.
    """

    @functools.cache
    def ways(start: int, number: int) -> list[Groups]:
        if number == count:
            return [()] if start == len(large) else []
        found: dict[object, Groups] = {}
        for end in range(start + 1, len(large) - (count - number - 1) + 1):
            if not fits(large[start:end], number):
                continue
            for rest in ways(end, number + 1):
                groups = (tuple(range(start, end)), *rest)
                found.setdefault(tuple(tuple(large[d] for d in group if large[d] != 1) for group in groups), groups)
                if len(found) == most:
                    return list(found.values())
        return list(found.values())

    return ways(0, 0)


def join(large: Sequence[Index], small: Sequence[Index], facts: Facts) -> Groups | None:
    """The reassociation that collapses `large` into `small`, if there is one."""
    if not small:
        return () if all(facts.equal(size, 1) for size in large) else None
    found = groupings(large, len(small), lambda sizes, number: facts.equal(product(sizes), small[number]), most=1)
    return found[0] if found else None


def blocks_between(source: Sequence[Index], result: Sequence[Index], facts: Facts) -> list[Block]:
    """The finest split of two shapes with equally many elements into runs of dims with equally many elements."""
    if len(source) >= len(result) > 0 and (groups := join(source, result, facts)):
        return [(group, (dim,)) for dim, group in enumerate(groups)]
    if len(result) > len(source) > 0 and (groups := join(result, source, facts)):
        return [((dim,), group) for dim, group in enumerate(groups)]
    cuts = [(0, 0)]
    for i, j in sorted(((i, j) for i in range(1, len(source)) for j in range(1, len(result))), key=sum):
        a, b = cuts[-1]
        before, after = (source[a:i], result[b:j]), (source[i:], result[j:])
        if i > a and j > b and all(facts.equal(product(left), product(right)) for left, right in (before, after)):
            cuts.append((i, j))
    ends = [*cuts[1:], (len(source), len(result))]
    return [(tuple(range(a, i)), tuple(range(b, j))) for (a, b), (i, j) in zip(cuts, ends, strict=True)]


def blocks_of(reshape: Reshape, facts: Facts) -> list[Block]:
    match reshape:
        case Expand(groups=groups) if groups:
            return [((dim,), group) for dim, group in enumerate(groups)]
        case Collapse(groups=groups) if groups:
            return [(group, (dim,)) for dim, group in enumerate(groups)]
    return blocks_between(reshape.source.shape, reshape.shape, facts)


def with_unit_dims(sizes: Sequence[Index], shape: Sequence[Index], facts: Facts) -> tuple[int, ...] | None:
    """The dims of `sizes` that spell `shape`, when all the others are a literal 1."""
    return match_dims(sizes, sizes, shape, facts.equal)


def differ_by_unit_dims(left: Sequence[Index], right: Sequence[Index], facts: Facts) -> bool:
    return same_shape([size for size in left if size != 1], [size for size in right if size != 1], facts)
