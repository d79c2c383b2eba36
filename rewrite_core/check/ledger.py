"""What is known at each place: the requirements of the ops that surely run if that place is reached."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from rewrite_core.algebra.conditions import Condition, conjuncts, indices_in
from rewrite_core.algebra.index import Symbol, symbols_in
from rewrite_core.check.skeleton import Block, Place
from rewrite_core.limits import check_time


def mentioned(conditions: Iterable[Condition]) -> list[Symbol]:
    return symbols_in(indices_in(conditions))


class Ledger:
    def __init__(self) -> None:
        self._places: dict[Condition, dict[Block, Place]] = {}  # the first in each block
        self._about: defaultdict[Symbol, list[Condition]] = defaultdict(list)

    def add(self, condition: Condition, place: Place) -> None:
        for part in conjuncts(condition):
            if part not in self._places:
                for symbol in mentioned([part]):
                    self._about[symbol].append(part)
            places = self._places.setdefault(part, {})
            if place.block not in places or place.slot < places[place.block].slot:
                places[place.block] = place

    def knows(self, part: Condition, at: Place) -> bool:
        """An op further down counts if it is in the same block, and every op on the way is sure to return."""
        places = self._places.get(part)
        if not places:
            return part is True
        if at.block in places and places[at.block].stretch <= at.stretch:
            return True
        return any(block in places and places[block].slot <= at.slot for block in at.block.chain())

    def missing(self, condition: Condition, at: Place) -> list[Condition]:
        if self.knows(False, at):
            return []
        return [part for part in conjuncts(condition) if not self.knows(part, at)]

    def known(self, conditions: Iterable[Condition], at: Place) -> list[Condition]:
        return [part for condition in conditions for part in conjuncts(condition) if self.knows(part, at)]

    def everything(self, at: Place, most: int) -> list[Condition]:
        """Nothing, if there are more facts than `most`."""
        return self.known(self._places, at) if len(self._places) <= most else []

    def connected(self, symbols: Iterable[Symbol], at: Place) -> Iterator[Condition | None]:
        """The facts that share a symbol with these, directly or not; None for each one that is not known here."""
        queue = list(dict.fromkeys(symbols))
        seen, given = set(queue), set()
        for symbol in queue:
            check_time()
            found = list(symbol.facts)
            for part in self._about.get(symbol, ()):
                if part not in given:
                    given.add(part)
                    is_known = self.knows(part, at)
                    found += [part] * is_known
                    yield part if is_known else None
            queue += (fresh := [other for other in mentioned(found) if other not in seen])
            seen.update(fresh)
