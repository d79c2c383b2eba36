"""Bounds on how far rounding may have moved each element from what exact arithmetic would give.

They come from evaluating each function again at the ends of its arguments' ranges, so they need no rule for any op,
and they follow a comparison or a conversion to an integer that rounding could tip either way.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from rewrite_core.ir.errors import NotModelledError
from rewrite_core.ir.float_formats import FLOATS
from rewrite_core.ir.primitives import Partial
from rewrite_core.ir.types import Type
from rewrite_core.run.arrays import Array
from rewrite_core.run.numbers import Data, fitted, spacing


def _is_plain(data: Data, fraction_bits: int) -> Data:
    """Whether each number is short enough in binary that it is hardly the rounding of another."""
    return np.asarray((abs(data) < 2**24) & (data * 2**fraction_bits % 1 == 0))


def of_constant(data: Data, element: str) -> Data | None:
    """A constant such as 0.333333343 may be what a pass made of a division by 3."""
    if element not in FLOATS:
        return None
    is_exact = _is_plain(data, min(12, FLOATS[element].precision // 2)) | ~np.isfinite(data)
    return None if is_exact.all() else np.where(is_exact, 0.0, spacing(data, element))


def _ends(argument: Array, element: str) -> tuple[Data, Data]:
    if argument.error is None:
        return argument.data, argument.data
    if element in FLOATS:
        return argument.data - argument.error, argument.data + argument.error
    reach = np.ceil(np.minimum(argument.error, 2**62)).astype(np.int64)
    return fitted(argument.data - reach, element), fitted(argument.data + reach, element)


def _probes(arguments: Sequence[Array], types: Sequence[Type]) -> Iterator[Sequence[Data]]:
    """The corners of the arguments' ranges, and where functions turn inside them: at 0, and at equal arguments."""
    ranges = [_ends(argument, type_.element) for argument, type_ in zip(arguments, types, strict=True)]
    yield from itertools.product(*[(low,) if low is high else (low, high) for low, high in ranges])
    yield [np.clip(0, low, high) for low, high in ranges]
    if len(ranges) == 2 and types[0].element == types[1].element:
        first = np.clip(arguments[1].data, *ranges[0])
        yield first, np.clip(first, *ranges[1])


def _distance(first: Data, second: Data) -> Data:
    same = (first == second) | (np.isnan(first) & np.isnan(second))
    return np.where(same, 0.0, np.nan_to_num(abs(first.astype(np.float64) - second), nan=np.inf, posinf=np.inf))


def of_result(
    compute: Callable[..., Any],
    arguments: Sequence[Array],
    types: Sequence[Type],
    unrounded: Data,
    result: Data,
    element: str,
) -> Data | None:
    error = np.zeros(result.shape)
    inherited = [argument.error for argument in arguments if argument.error is not None]
    for probe in _probes(arguments, types) if inherited else ():
        try:
            answer = compute(*probe)
        except NotModelledError:
            return np.full(result.shape, np.inf)
        moved = np.asarray(answer.values if isinstance(answer, Partial) else answer)
        error = np.maximum(
            error, _distance(moved, unrounded) if element in FLOATS else _distance(fitted(moved, element), result)
        )
    for bound in inherited:
        error = np.where(np.isinf(bound), np.inf, error)
    if element in FLOATS:
        is_exact = (result == unrounded) & _is_plain(result, 24) & (error == 0)
        own = np.where(np.isfinite(result), spacing(result, element), _distance(result, unrounded))
        error = np.where(is_exact, 0.0, error + own)
    return error if error.any() else None


def of_choice(is_open: Data, then: Array, otherwise: Array, chosen: Array) -> Data:
    """Where rounding could tip the condition, the element could as well be the other one."""
    either = _distance(then.data, otherwise.data) + sum(arm.error for arm in (then, otherwise) if arm.error is not None)
    return np.where(is_open, either, 0.0 if chosen.error is None else chosen.error)
