"""Compares what two runs on the same sample show."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from rewrite_core.ir.float_formats import FLOATS
from rewrite_core.run.arrays import Array
from rewrite_core.run.errors import NotRunnableError
from rewrite_core.run.execution import RunOutcome, Shown
from rewrite_core.run.inputs import Sample, seeded
from rewrite_core.run.marks import POISON
from rewrite_core.run.numbers import Data
from rewrite_core.run.program import RunnableProgram

# Beyond the bounds on rounding, inexact results get this room for library functions that are only approximations.
ERROR_FACTOR, RELATIVE_ROOM, ROOM_OF_LARGEST = 4, 1e-4, 1e-6
NEAR = 1 / 32  # of the largest element: a difference that rounding may explain, but is larger than this, is a doubt


class Output(NamedTuple):
    """A result by its position, a memref argument or its whole buffer by its position, or an external by its name."""

    kind: Literal["result", "memory", "buffer"]
    key: int | str


class OutputPair(NamedTuple):
    place: Output
    after_place: Output
    element: str
    before: Array
    after: Array


def _result_pairs(first: RunOutcome, second: RunOutcome, arguments: int) -> Iterator[tuple[int, Output, Shown]]:
    """A pass may drop a result that is an argument, or turn memref results into arguments."""
    results = iter(enumerate(second.results))
    added = [key for key in second.memory if isinstance(key, int) and key >= arguments]
    dropped = len(first.results) - len(second.results) - len(added)
    if dropped < 0 or dropped not in (0, sum(result.argument is not None for result in first.results)):
        raise NotRunnableError("the two functions have different numbers of results")
    for position, result in enumerate(first.results):
        if dropped and result.argument is not None:
            continue
        if added and result.is_memref:
            yield position, Output("memory", added[0]), second.memory[added.pop(0)]
        elif (found := next(results, None)) is not None:
            yield position, Output("result", found[0]), found[1]
        else:
            raise NotRunnableError("the two functions have different numbers of results")


def _untouched_up_to(shown: Shown | None, like: Shown, name: str, sample: Sample) -> Array:
    """An external buffer, with its seeded elements where this run did not reach as far as the other."""
    if shown and (not shown.is_endless or shown.array.shape >= like.array.shape):
        return shown.array
    data = seeded(sample, name, like.element, like.array.data.size).reshape(like.array.shape)
    if not shown:
        return Array(data, like.array.shape)
    (known,), (wanted,) = shown.array.shape, like.array.shape
    longer = shown.array.moved((wanted,), lambda part: np.pad(part, (0, wanted - known)))
    longer.data[known:] = data[known:]
    return longer


def pairs(
    before: RunnableProgram, after: RunnableProgram, first: RunOutcome, second: RunOutcome, sample: Sample
) -> Iterator[OutputPair]:
    """What must be the same. A tensor argument that became a memref may be overwritten."""
    for position, place, theirs in _result_pairs(first, second, len(sample.shapes)):
        ours = first.results[position]
        if ours.element != theirs.element or len(ours.array.shape) != len(theirs.array.shape):
            raise NotRunnableError(f"result {position} has another type in the second function")
        yield OutputPair(Output("result", position), place, ours.element, ours.array, theirs.array)
    for key in {**first.memory, **second.memory}:
        place, mine, other = Output("memory", key), first.memory.get(key), second.memory.get(key)
        if mine and other and mine.element != other.element:
            raise NotRunnableError(f"{key} has another element type in the second function")
        if isinstance(key, str) and not (before.global_named(key) or after.global_named(key)):
            like = max((shown for shown in (mine, other) if shown), key=lambda shown: shown.array.shape)
            yield OutputPair(
                place, place, like.element, *(_untouched_up_to(shown, like, key, sample) for shown in (mine, other))
            )
        elif mine and other and (isinstance(key, int) or _is_variable(key, before, after)):
            yield OutputPair(place, place, mine.element, mine.array, other.array)
    for key, whole in first.buffers.items():
        if before.arguments[key].type == after.arguments[key].type:
            yield OutputPair(
                Output("buffer", key), Output("buffer", key), whole.element, whole.array, second.buffers[key].array
            )


def _is_variable(name: str, *programs: RunnableProgram) -> bool:
    """Passes rename constant globals freely, so only what is read from them counts."""
    return all((found := program.global_named(name)) and not found.constant for program in programs)


def _has_value(array: Array) -> Data:
    return np.ones(array.shape, bool) if array.marks is None else np.asarray(array.marks >= 0)


def _unequal(pair: OutputPair) -> Data:
    ours, theirs = pair.before.data, pair.after.data
    return np.asarray((ours != theirs) & ~(np.isnan(ours) & np.isnan(theirs)))


def are_identical(pair: OutputPair) -> bool:
    """Whether the second has the same value wherever the first has one."""
    if pair.before.shape != pair.after.shape or pair.after.void:
        return False
    return not (_has_value(pair.before) & (_unequal(pair) | ~_has_value(pair.after))).any()


def share_not_finite(outcome: RunOutcome) -> float:
    """The largest share of infinities and NaNs in anything that a run shows. To agree on those says little."""
    arrays = [shown.array for shown in (*outcome.results, *outcome.memory.values()) if shown.element in FLOATS]
    return max(
        (float((~np.isfinite(array.data) & _has_value(array)).mean()) for array in arrays if array.data.size),
        default=0.0,
    )


class Judgement(NamedTuple):
    """The elements that are `wrong` for certain, and those that differ by much but perhaps only by rounding."""

    wrong: Data
    doubtful: Data


def judge(pair: OutputPair) -> Judgement:
    """For arrays of one shape, from runs that bounded their rounding errors."""
    ours, theirs = pair.before, pair.after
    unequal, counts = _unequal(pair), _has_value(ours)
    bound = sum((array.error for array in (ours, theirs) if array.error is not None), np.zeros(ours.shape))
    distance = abs(ours.data.astype(np.float64) - theirs.data)
    largest = float(np.max(abs(ours.data), initial=0, where=counts & np.isfinite(ours.data)))
    room = ERROR_FACTOR * bound
    if pair.element in FLOATS:
        room = room + RELATIVE_ROOM * np.nan_to_num(abs(ours.data), posinf=0) + ROOM_OF_LARGEST * largest
    # Zeros of either sign count as equal, so the infinities that dividing by them gives cannot be told apart.
    is_open = ((bound > 0) & ((distance <= room) | np.isinf(bound))) | (np.isinf(ours.data) & np.isinf(theirs.data))
    wrong, doubtful = unequal & ~is_open, unequal & is_open & ~(distance <= NEAR * largest)
    if theirs.marks is not None:
        is_unspecified = (theirs.marks < 0) & (theirs.marks > POISON)
        wrong = wrong | (theirs.marks < POISON) | (is_unspecified & unequal)
        doubtful = doubtful | is_unspecified  # as in `x & 0`, what was never written need not matter
    return Judgement(np.asarray(wrong & counts), np.asarray(doubtful & counts))
