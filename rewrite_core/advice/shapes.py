"""From two shapes alone: the reassociation that joins them, or the collapse and expand that do."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Groups, show_groups
from rewrite_core.ir.errors import InvalidError
from rewrite_core.ir.inference import collapsed_dims
from rewrite_core.ir.types import Static, show_dims
from rewrite_core.limits import LimitError, Limits
from rewrite_core.rewrite.reassociation import blocks_between, groupings
from rewrite_core.syntax.cursor import ParseError
from rewrite_core.syntax.entries import Entries, parse_shape


@dataclass
class ReshapeStep:
    op: Literal["expand_shape", "collapse_shape"]
    reassociation: list[list[int]]
    shape: list[Static]


@dataclass
class Route:
    """`steps` is empty where the shapes are equal, and None where no reshape joins them."""

    summary: str
    steps: list[ReshapeStep] | None


def _groupings(large: Sequence[Static], small: Sequence[Static]) -> list[Groups]:
    """At most two of the reassociations that the verifier accepts, and that put the `?`s together differently."""
    if not small:
        return [()] if all(size == 1 for size in large) else []

    def fits(sizes: Sequence[Static], number: int) -> bool:
        return collapsed_dims(sizes, (tuple(range(len(sizes))),)) == (small[number],)

    return groupings(large, len(small), fits, most=2)


def reassociation_between(large: Sequence[Static], small: Sequence[Static]) -> Groups | None:
    """None also where `?`s leave a real choice."""
    options = _groupings(large, small)
    return options[0] if len(options) == 1 or (options and None not in large) else None


def _step(source: Sequence[Static], target: Sequence[Static], groups: Groups) -> ReshapeStep:
    op: Literal["expand_shape", "collapse_shape"] = "expand_shape" if len(target) > len(source) else "collapse_shape"
    return ReshapeStep(op, [list(group) for group in groups], list(target))


def read_shapes(source: Entries, target: Entries, limits: Limits | None) -> tuple[Sequence[Static], Sequence[Static]]:
    """Raises `InvalidError`, with a whole sentence."""
    try:
        return parse_shape(source, limits or Limits()), parse_shape(target, limits or Limits())
    except (ParseError, LimitError) as error:
        raise InvalidError(f"A shape cannot be read: {error}.") from None


def route(source: Entries, target: Entries, limits: Limits | None = None) -> Route:
    try:
        return route_between(*read_shapes(source, target, limits))
    except InvalidError as error:
        return Route(str(error), None)


def route_between(source: Sequence[Static], target: Sequence[Static]) -> Route:
    before, after = show_dims(source), show_dims(target)
    large, small = (source, target) if len(source) >= len(target) else (target, source)
    if list(source) == list(target):
        return Route("The shapes are equal, if their ? dims are." if None in source else "The shapes are equal.", [])
    if (groups := reassociation_between(large, small)) is not None:
        step = _step(source, target, groups)
        return Route(f"One {step.op} with {show_groups(groups)} takes {before} to {after}.", [step])
    if options := _groupings(large, small):
        choices = " and ".join(map(show_groups, options))
        return Route(
            f"The ? dims leave a choice: {choices} both join {before} and {after}, and differ in meaning.", None
        )
    if (None in source) != (None in target):
        return Route(f"Only one of {before} and {after} is dynamic, so a cast must come first.", None)
    if None in source:
        merged, split = (tuple(range(len(source))),), (tuple(range(len(target))),)
        return _through(source, target, merged, split)
    sizes = [[size or 0 for size in shape] for shape in (source, target)]
    if math.prod(sizes[0]) != math.prod(sizes[1]):
        return Route(f"{before} has {math.prod(sizes[0])} elements, but {after} has {math.prod(sizes[1])}.", None)
    blocks = blocks_between(sizes[0], sizes[1], Facts())
    return _through(source, target, tuple(dims for dims, _ in blocks), tuple(dims for _, dims in blocks))


def _through(source: Sequence[Static], target: Sequence[Static], merged: Groups, split: Groups) -> Route:
    middle = collapsed_dims(source, merged)
    summary = (
        f"No single reshape takes {show_dims(source)} to {show_dims(target)}: collapse by {show_groups(merged)} "
        f"to {show_dims(middle)}, then expand by {show_groups(split)}."
    )
    return Route(summary, [_step(source, middle, merged), _step(middle, target, split)])
