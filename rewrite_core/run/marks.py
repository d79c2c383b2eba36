"""What the marks of elements mean: why one has no value, or where its value came from."""

from __future__ import annotations

import bisect
import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rewrite_core.ir.control import Statement
from rewrite_core.run.arrays import Sizes
from rewrite_core.run.numbers import Data

POISON = -(2**32)  # marks below it are poison, and those from there to -1 unspecified; so the least mark wins
MOST_TRACED = 2**23
MOST_VISITED = 4000


class Cause(NamedTuple):
    """Why an element is poison or unspecified."""

    statement: Statement | None
    text: str


class Causes:
    def __init__(self) -> None:
        self._numbers: dict[Cause, int] = {}

    def unspecified(self, statement: Statement | None, text: str) -> int:
        return -self._numbers.setdefault(Cause(statement, text), len(self._numbers) + 1)

    def poison(self, statement: Statement | None, text: str) -> int:
        return POISON + self.unspecified(statement, text)

    def of(self, mark: int) -> Cause:
        return list(self._numbers)[-mark % -POISON - 1]


class InputElement(NamedTuple):
    name: str
    at: Sizes


class Event(NamedTuple):
    """Gave one new mark to each element of an array. An input has a `name`; anything else has `parents`."""

    shape: Sizes
    name: str | None
    statement: Statement | None
    parents: Sequence[Data]
    computes: bool


class Provenance(NamedTuple):
    """`inputs` are the elements that one element was made of, each with the op that read it."""

    last: Statement | None  # the last op that wrote, moved or computed it
    first: Statement | None  # of an element that was only moved, the op that made or read it
    computed_by: Statement | None
    inputs: dict[InputElement, Statement | None]
    complete: bool


class History:
    """Where every element came from. It is kept only in the run that explains a difference."""

    def __init__(self) -> None:
        self._starts: list[int] = []
        self._events: list[Event] = []
        self._next = 1
        self._is_full = False

    def _marks(self, event: Event) -> Data:
        count = math.prod(event.shape)
        if self._next + count > MOST_TRACED:
            self._is_full = True
            return np.zeros(event.shape, np.int64)
        self._starts.append(self._next)
        self._events.append(event)
        self._next += count
        return np.arange(self._next - count, self._next).reshape(event.shape)

    def input(self, name: str, shape: Sizes) -> Data:
        return self._marks(Event(shape, name, None, (), False))

    def step(self, statement: Statement | None, shape: Sizes, parents: Sequence[Data], computes: bool) -> Data:
        """New marks for elements that are made of `parents`. Negative marks stay."""
        marks = self._marks(Event(shape, None, statement, parents, computes))
        for parent in parents:
            marks = np.where(parent < 0, np.minimum(parent, marks), marks)
        return marks

    def origin(self, mark: int) -> Provenance:
        last = first = computed_by = None
        inputs: dict[InputElement, Statement | None] = {}
        waiting: deque[tuple[int, Statement | None]] = deque([(mark, None)])
        seen = {mark}
        while waiting and len(seen) < MOST_VISITED:
            mark, reader = waiting.popleft()
            if mark <= 0:
                continue
            number = bisect.bisect(self._starts, mark) - 1
            event = self._events[number]
            index = tuple(map(int, np.unravel_index(mark - self._starts[number], event.shape)))
            if event.name is not None:
                inputs.setdefault(InputElement(event.name, index), reader)
            last, first = last or event.statement, event.statement or first
            if event.computes:
                computed_by = computed_by or event.statement
            for marks in event.parents:
                if (parent := int(np.broadcast_to(marks, event.shape)[index])) not in seen:
                    seen.add(parent)
                    waiting.append((parent, event.statement))
        return Provenance(last, first, computed_by, inputs, not waiting and not self._is_full)
