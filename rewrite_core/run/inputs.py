"""The seeded input that both programs get."""

from __future__ import annotations

import math
import zlib
from typing import Literal, NamedTuple

import numpy as np

from rewrite_core.algebra.geometry import weights
from rewrite_core.ir.float_formats import FLOATS
from rewrite_core.ir.primitives import Addressing
from rewrite_core.ir.primitives.maps import repeats_no_address
from rewrite_core.ir.types import Layout, Type
from rewrite_core.run.arrays import Sizes
from rewrite_core.run.errors import NotRunnableError
from rewrite_core.run.numbers import Data, fitted, integer_bits

# Positive data suits roots and logarithms. Small data suits elements that are used as indices.
Style = Literal["signed", "positive", "small"]
Placement = tuple[Sizes, int]  # strides and offset
PADDED_OFFSET = 3


class Sample(NamedTuple):
    """`numbers` has `vscale`, each integer scalar argument under its position, and each external one under its name.

    In a `padded` sample, each stride or offset that a type leaves open leaves a gap.
    """

    shapes: tuple[Sizes, ...]
    numbers: tuple[tuple[int | str, int], ...]
    padded: bool
    style: Style
    seed: int
    placements: tuple[tuple[int, Placement], ...] = ()  # of the arguments that must have certain ones


def _pool(element: str, style: Style) -> Data:
    """The numbers that elements are drawn from. Sums of their products are exact in the type, in any order."""
    positive: Data
    if form := FLOATS.get(element):
        count, unit = (127, 1 / 32) if form.precision >= 24 else (8, 1 / 4) if form.precision >= 11 else (3, 1.0)
        positive = np.arange(1, 9) / 8 if style == "small" else np.arange(1, count + 1) * unit
    elif integer_bits(element) == 1 or style == "small":  # the first refuses a type that cannot be run
        return np.arange(2)
    else:
        positive = np.arange(1, 8 if style == "positive" else 128)
    is_signed = style == "signed" and not element.startswith("u")
    return fitted(np.concatenate([positive, -positive]) if is_signed else positive, element)


def has_few_values(element: str) -> bool:
    """Whether an element in the wrong place will often have the right value by chance."""
    return FLOATS[element].precision < 24 if element in FLOATS else integer_bits(element) < 8


def seeded(sample: Sample, name: int | str, element: str, count: int) -> Data:
    """Neighbours mostly differ, and a larger count only adds elements at the end."""
    pool = _pool(element, sample.style)
    generator = np.random.default_rng([sample.seed, zlib.crc32(str(name).encode())])
    drawn = (len(pool) + 1) // 2  # Drawing the whole pool in each round would give all rounds one sum.
    rounds = np.broadcast_to(pool, (math.ceil(count / drawn), len(pool)))
    return generator.permuted(rounds, axis=1)[:, :drawn].reshape(-1)[:count]


def placement(type_: Type, shape: Sizes, padded: bool) -> Placement:
    if type_.layout is None:
        return weights(shape), 0  # type: ignore[return-value]
    if isinstance(type_.layout, str):
        raise NotRunnableError(f"the layout of {type_} has no strides")
    given, offset = type_.layout
    strides, reach = [0] * len(shape), 1
    open_dims = [dim for dim, stride in enumerate(given) if stride is None]
    for dim in reversed(range(len(shape))):
        stride = given[dim]
        strides[dim] = reach + int(padded) if stride is None else stride
        reach = max(reach, abs(strides[dim]) * shape[dim])
    if not repeats_no_address(shape, Addressing(tuple(strides), 0)):  # the open ones did not fit between the others
        for dim in reversed(open_dims):
            strides[dim], reach = reach, reach * max(shape[dim], 1)
    if offset is None:
        below = sum(min(stride, 0) * max(size - 1, 0) for stride, size in zip(strides, shape, strict=True))
        offset = (PADDED_OFFSET if padded else 0) - below
    return tuple(strides), offset


def has_room_for(type_: Type, wanted: Placement) -> bool:
    if not isinstance(type_.layout, Layout):
        return False
    pairs = zip((*type_.layout.strides, type_.layout.offset), (*wanted[0], wanted[1]), strict=True)
    return all(static in (None, number) for static, number in pairs)
