"""Which tile sizes pass through a reshape at every offset of a tiling loop.

A loop with tile size t visits the offsets 0, t, 2t and so on. Its last tile is shorter if t does not divide the dim.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from rewrite_core.advice.shapes import read_shapes, route_between
from rewrite_core.algebra.geometry import Groups, show_groups
from rewrite_core.ir.errors import InvalidError
from rewrite_core.ir.types import Static, Type, show_dims, show_static
from rewrite_core.ir.verify import verify_collapse
from rewrite_core.limits import Limits
from rewrite_core.syntax.entries import Entries

MOST_LISTED = 64
LARGEST_TRIAL_DIVISOR = 2**14


@dataclass
class TileSizes:
    """`unit * m` for each `m` from `lowest` to `highest` (None: the dim's own size) that divides `divides`, if set.

    `even` lists those that leave no shorter last tile, unless they are too many.
    """

    description: str
    unit: int = 1
    lowest: int | None = 1
    highest: int | None = 1
    divides: int | None = None
    even: list[int] | None = None


@dataclass
class TileFamily:
    """One choice of sizes for each of the group's tiled dims; every combination can be bubbled up."""

    sizes: list[TileSizes]
    selection: Literal["contiguous", "strided"]
    llvm: bool
    llvm_reason: str


@dataclass
class TileGroup:
    index: int
    dims: list[int]  # of the reshape's result, which the loops tile
    extents: list[Static]  # of the expanded side
    families: list[TileFamily]


@dataclass
class TileTable:
    """A tile can be bubbled up when its sizes are in one family of each group."""

    valid: bool
    summary: str
    op: Literal["expand_shape", "collapse_shape"] | None = None
    reassociation: list[list[int]] = field(default_factory=list)
    groups: list[TileGroup] = field(default_factory=list)


def tile_table(
    source: Entries, result: Entries, groups: Sequence[Sequence[int]] | None = None, limits: Limits | None = None
) -> TileTable:
    try:
        shapes = read_shapes(source, result, limits)
    except InvalidError as error:
        return TileTable(False, str(error))
    return _table(*shapes, None if groups is None else tuple(map(tuple, groups)))


def _table(source: Sequence[Static], result: Sequence[Static], groups: Groups | None) -> TileTable:
    expands = len(result) >= len(source)
    large, small = (result, source) if expands else (source, result)
    if groups is None:
        found = route_between(source, result)
        if found.steps is None or len(found.steps) > 1:
            return TileTable(False, f"{found.summary} A tile table is for one reshape.")
        groups = (
            tuple(map(tuple, found.steps[0].reassociation)) if found.steps else tuple((d,) for d in range(len(source)))
        )
    try:
        verify_collapse(Type("tensor", tuple(large), "f32"), groups, Type("tensor", tuple(small), "f32"))
    except InvalidError as error:
        return TileTable(False, f"This is not a valid reshape: {error}.")
    if 0 in large:
        return TileTable(False, f"{show_dims(large)} has no elements to tile.")
    rows = []
    for number, group in enumerate(groups):
        extents = [large[dim] for dim in group]
        families = list((_expand_families if expands else _collapse_families)(extents))
        rows.append(TileGroup(number, list(group) if expands else [number], extents, families))
    families = [family for row in rows for family in row.families]
    summary = (
        f"{show_dims(source)} to {show_dims(result)} by {show_groups(groups)} has {len(families)} families of tile "
        f"sizes that can be bubbled up at every loop offset; LLVM 22 takes {sum(f.llvm for f in families)} of them."
    )
    return TileTable(True, summary, "expand_shape" if expands else "collapse_shape", [list(g) for g in groups], rows)


def divisors_of(number: int | None) -> list[int] | None:
    if number is None:
        return None
    divisors, rest = [1], number
    for prime in itertools.chain([2], range(3, LARGEST_TRIAL_DIVISOR, 2)):
        if prime * prime > rest or len(divisors) > MOST_LISTED:
            break
        multiples = divisors
        while rest % prime == 0:
            rest, multiples = rest // prime, [divisor * prime for divisor in multiples]
            divisors = divisors + multiples
    else:
        return None
    if rest > 1:
        divisors += [divisor * rest for divisor in divisors]
    return sorted(divisors) if len(divisors) <= MOST_LISTED else None


def _exactly(size: Static) -> TileSizes:
    if size is None:
        return TileSizes("the whole dim", lowest=None, highest=None)
    return TileSizes(str(size), lowest=size, highest=size, even=[size])


def _multiples(unit: int, lowest: int, highest: Static, extent: Static, must_divide: bool) -> TileSizes:
    if highest == lowest:
        return _exactly(unit * lowest)
    divisors = divisors_of(extent)
    even = None if divisors is None else [unit * m for m in divisors if lowest <= m <= (highest or m)]
    times = f"{unit} times " if unit > 1 else ""
    span = f"from {lowest}" + (f" to {highest}" if highest else " up")
    what = f"a divisor of {extent} {span}" if must_divide else f"any number {span}"
    return TileSizes(times + what, unit, lowest, highest, extent if must_divide else None, even)


def _expand_families(extents: Sequence[Static]) -> Iterator[TileFamily]:
    """A tile is evenly spaced when it is 1s, then any size, then whole dims, then 1s again."""
    long = [dim for dim, extent in enumerate(extents) if extent != 1]
    takes = "its sizes are 1s, then any size, then whole dims"
    yield TileFamily([_exactly(1)] * len(extents), "contiguous", True, takes)
    for first, last in itertools.combinations_with_replacement(long, 2):
        free = _multiples(1, 2, extents[first], extents[first], must_divide=False)
        sizes = [free if d == first else _exactly(n if first < d <= last else 1) for d, n in enumerate(extents)]
        partial = next((dim for dim in long if dim > last), None)
        if partial is None:
            yield TileFamily(sizes, "contiguous", True, takes)
        else:
            reason = f"it needs whole dims after the first size above 1, not 1 of {show_static(extents[partial])}"
            yield TileFamily(sizes, "strided", False, reason)


def _collapse_families(extents: Sequence[Static]) -> Iterator[TileFamily]:
    """A tile is a box when it is whole inner dims times a divisor of the next; in the outermost dim, times anything."""
    long = [extent for extent in extents if extent != 1]
    if len(long) <= 1:
        extent = next(iter(long), 1)
        yield TileFamily([_multiples(1, 1, extent, extent, False)], "contiguous", True, "the group has one dim above 1")
        return
    declined, unit = "it takes a loop's offset only in a group with one dim above 1", 1
    for dim, extent in reversed(list(enumerate(long))):
        if extent is None and dim:
            yield TileFamily([_exactly(unit)], "contiguous", False, declined)
            return
        highest = extent and (extent - 1 if dim == 0 else extent // 2)
        yield TileFamily([_multiples(unit, 1, highest, extent, must_divide=dim > 0)], "contiguous", False, declined)
        unit *= extent or 1
    if None not in long:
        whole = math.prod(extent or 1 for extent in long)
        yield TileFamily([_exactly(whole)], "contiguous", True, "one tile needs no loop, so its offset is static")
