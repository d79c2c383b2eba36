"""What the first program tells of each place: it is undefined unless the requirements of the ops that run hold."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from rewrite_core.algebra.conditions import Condition, all_of, conjuncts, implies, indices_in
from rewrite_core.algebra.index import Symbol, symbols_in
from rewrite_core.check.places import Frame, Gate, Place
from rewrite_core.limits import check_time


def mentioned(conditions: Iterable[Condition]) -> list[Symbol]:
    return symbols_in(indices_in(conditions))


class Entry(NamedTuple):
    """The first program gets to `place` once it has passed `gates`."""

    place: Place
    gates: frozenset[Gate]


class Ledger:
    """An op further down counts too, once the second program has passed the same gates."""

    def __init__(self) -> None:
        self.passed: dict[Gate, None] = {}
        self._entries: defaultdict[tuple[Hashable, Frame], list[Entry]] = defaultdict(list)
        self._about: defaultdict[tuple[Symbol, Frame], dict[Condition, None]] = defaultdict(dict)

    def note(self, event: Hashable, entry: Entry) -> None:
        """Records something that the first program does, such as touching a buffer."""
        entries = self._entries[event, entry.place.frame]
        if not any(earlier.place.path == entry.place.path for earlier in entries[:1] + entries[-1:]):
            entries.append(entry)

    def add(self, condition: Condition, entry: Entry) -> None:
        for part in conjuncts(condition):
            self.note(part, entry)
            for symbol in mentioned([part, *entry.place.path]):
                self._about[symbol, entry.place.frame][part] = None

    def paths(self, event: Hashable, at: Place) -> Iterator[Condition]:
        """For each time that the first program does it, what else must hold at the place for that to count."""
        for frame in at.frame.chain():
            for entry in self._entries.get((event, frame), ()):
                if all(gate in self.passed for gate in entry.gates):
                    yield all_of(part for part in entry.place.path if part not in at.path)

    def knows(self, event: Hashable, at: Place) -> bool:
        return any(path is True for path in self.paths(event, at))

    def is_unconditional(self, event: Hashable, root: Frame) -> bool:
        """Whether the first program does it on every run."""
        return any(not entry.gates and not entry.place.path for entry in self._entries.get((event, root), ()))

    def connected(self, symbols: Iterable[Symbol], at: Place) -> Iterator[Condition]:
        """The facts that share a symbol with these, directly or not, nearest first."""
        queue = list(dict.fromkeys(symbols))
        seen, given = set(queue), set()
        for symbol in queue:
            check_time()
            found = list(symbol.facts)
            for part in (part for frame in at.frame.chain() for part in self._about.get((symbol, frame), ())):
                if part not in given:
                    given.add(part)
                    facts = [implies(path, part) for path in self.paths(part, at)]
                    found += facts
                    yield from facts
            queue += (fresh := [other for other in mentioned(found) if other not in seen])
            seen.update(fresh)
