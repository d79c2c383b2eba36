"""Which of the first program's loops, opaque ops and numbers the second has found again."""

import itertools
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")
MOST_CANDIDATES = 6
MOST_LOOKED_AT = 64


class Counterparts:
    """Both programs mostly have them in one order, so only the few nearest to the last one found are offered."""

    def __init__(self) -> None:
        self.found: dict[object, None] = {}
        self._next: dict[int, int] = {}  # for each list, how many of its first entries are found or given up

    def add(self, counterpart: object) -> None:
        self.found[counterpart] = None

    def forget_all_but(self, count: int) -> None:
        while len(self.found) > count:
            self.found.popitem()
        self._next.clear()

    def _start(self, entries: Sequence[T]) -> int:
        start = self._next.get(id(entries), 0)
        while start < len(entries) and entries[start] in self.found:
            start += 1
        self._next[id(entries)] = start
        return start

    def fresh(self, entries: Sequence[T], fits: Callable[[T], bool] = lambda _: True) -> list[T]:
        """The first few that are not found yet."""
        ahead = (entries[number] for number in range(self._start(entries), len(entries)))
        return list(itertools.islice((e for e in ahead if e not in self.found and fits(e)), MOST_CANDIDATES))

    def recent(self, entries: Sequence[T], fits: Callable[[T], bool] = lambda _: True) -> list[T]:
        """The last few that are found already. A pure op may be computed twice."""
        start = self._start(entries)
        near = entries[max(start - MOST_LOOKED_AT, 0) : start + MOST_LOOKED_AT]
        return [entry for entry in near if entry in self.found and fits(entry)][-MOST_CANDIDATES:]
