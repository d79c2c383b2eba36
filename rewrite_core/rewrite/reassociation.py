"""Which dims of two shapes belong together."""

from collections.abc import Sequence

from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Groups, consecutive_groups
from rewrite_core.algebra.index import Index, product
from rewrite_core.ir.ops import Collapse, Expand, Reshape

Block = tuple[tuple[int, ...], tuple[int, ...]]  # dims of the source, and the dims of the result with the same elements


def same_shape(left: Sequence[Index], right: Sequence[Index], facts: Facts) -> bool:
    return len(left) == len(right) and all(map(facts.equal, left, right))


def join(large: Sequence[Index], small: Sequence[Index], facts: Facts) -> Groups | None:
    """The reassociation that collapses `large` into `small`, if there is one."""
    if not small:
        return () if all(facts.equal(size, 1) for size in large) else None
    dead_ends: set[tuple[int, int]] = set()

    def lengths(start: int, group: int) -> list[int] | None:
        if group == len(small) or (start, group) in dead_ends:
            return [] if (start, group) == (len(large), len(small)) else None
        size: Index = 1
        for end in range(start + 1, len(large) - len(small) + group + 2):
            size = size * large[end - 1]
            if facts.equal(size, small[group]) and (rest := lengths(end, group + 1)) is not None:
                return [end - start, *rest]
        dead_ends.add((start, group))
        return None

    found = lengths(0, 0)
    return None if found is None else consecutive_groups(found)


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
    kept: list[int] = []
    for dim, size in enumerate(sizes):
        if len(kept) < len(shape) and facts.equal(size, shape[len(kept)]):
            kept.append(dim)
        elif size != 1:
            return None
    return tuple(kept) if len(kept) == len(shape) else None


def differ_by_unit_dims(left: Sequence[Index], right: Sequence[Index], facts: Facts) -> bool:
    return same_shape([size for size in left if size != 1], [size for size in right if size != 1], facts)
