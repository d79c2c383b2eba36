"""What the first program tells of each place: it is undefined unless the requirements of the ops that run hold."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from rewrite_core.algebra.conditions import Condition, NonNegative, all_of, at_least, conjuncts, implies, mentioned
from rewrite_core.algebra.index import Index, Symbol
from rewrite_core.check.places import Frame, Gate, Place
from rewrite_core.limits import check_time


class Arrival(NamedTuple):
    """The first program gets to `place` once it has passed `gates`. `slack` is the constant of an inequality."""

    place: Place
    gates: frozenset[Gate]
    slack: int = 0


class _Bound(NamedTuple):
    """An inequality without its constant. Unrolled code has many that differ only in that, and one implies the rest."""

    terms: Index

    @classmethod
    def of(cls, inequality: NonNegative) -> "_Bound":
        return cls(inequality.index - _constant(inequality))


def _constant(inequality: NonNegative) -> int:
    return inequality.index.terms.get((), 0)


def _split(event: Hashable) -> tuple[Hashable, int]:
    """The key that an event is filed under, and its slack."""
    return (_Bound.of(event), _constant(event)) if isinstance(event, NonNegative) else (event, 0)


class Ledger:
    """A later op of the first program gives facts too, once the second has passed the gates that lie before it."""

    def __init__(self) -> None:
        self.passed: dict[Gate, None] = {}
        self._entries: defaultdict[tuple[Hashable, Frame], list[Arrival]] = defaultdict(list)
        self._about: defaultdict[tuple[Symbol, Frame], dict[Condition | _Bound, None]] = defaultdict(dict)

    def note(self, event: Hashable, entry: Arrival) -> None:
        """Records something that the first program does, such as touching a buffer."""
        key, slack = _split(event)
        entries = self._entries[key, entry.place.frame]
        if entries and entries[-1].place.path == entry.place.path:
            last = entries[-1]
            if last.slack <= slack and (entry.gates or not last.gates):
                return
            if last.gates == entry.gates:
                entries.pop()
        entries.append(entry._replace(slack=slack))

    def add(self, condition: Condition, entry: Arrival) -> None:
        for part in conjuncts(condition):
            self.note(part, entry)
            key = _Bound.of(part) if isinstance(part, NonNegative) else part
            for symbol in mentioned([part, *entry.place.path]):
                self._about[symbol, entry.place.frame][key] = None

    def _reached(self, key: Hashable, at: Place) -> Iterator[tuple[Condition, int]]:
        """The entries that count at the place, each as what else must hold there, and its slack."""
        for frame in at.frame.chain():
            for entry in self._entries.get((key, frame), ()):
                if all(gate in self.passed for gate in entry.gates):
                    yield all_of(part for part in entry.place.path if part not in at.path), entry.slack

    def paths(self, event: Hashable, at: Place) -> Iterator[Condition]:
        """For each time that the first program does it, what else must hold at the place for that to count."""
        key, wanted = _split(event)
        return (path for path, slack in self._reached(key, at) if slack <= wanted)

    def knows(self, event: Hashable, at: Place) -> bool:
        return any(path is True for path in self.paths(event, at))

    def is_unconditional(self, event: Hashable, root: Frame) -> bool:
        """Whether the first program does it on every run."""
        key, wanted = _split(event)
        entries = self._entries.get((key, root), ())
        return any(not entry.gates and not entry.place.path and entry.slack <= wanted for entry in entries)

    def connected(self, symbols: Iterable[Symbol], at: Place) -> Iterator[Condition]:
        """The facts that share a symbol with these, directly or not, nearest first."""
        queue = list(dict.fromkeys(symbols))
        seen, given = set(queue), set()
        for symbol in queue:
            check_time()
            found = list(symbol.facts)
            for key in (key for frame in at.frame.chain() for key in self._about.get((symbol, frame), ())):
                if key not in given:
                    given.add(key)
                    found += (facts := self._facts(key, at))
                    yield from facts
            queue += (fresh := [other for other in mentioned(found) if other not in seen])
            seen.update(fresh)

    def _facts(self, key: Condition | _Bound, at: Place) -> list[Condition]:
        least: dict[Condition, int] = {}
        for path, slack in self._reached(key, at):
            least[path] = min(slack, least.get(path, slack))
        if isinstance(key, _Bound):
            return [implies(path, at_least(key.terms + slack, 0)) for path, slack in least.items()]
        return [implies(path, key) for path in least]
