"""Whether one state of memory may replace another."""

from collections.abc import Callable, Generator

from rewrite_core.algebra.conditions import all_of, equal
from rewrite_core.algebra.geometry import Shape
from rewrite_core.check.nodes import Either, Store
from rewrite_core.check.records import FailedClaim
from rewrite_core.ir.primitives import Choice, Empty, Read, Value
from rewrite_core.proof.cases import Case, Lemma, Obligation
from rewrite_core.proof.elements import Claims, same_element
from rewrite_core.proof.positions import any_position, every_position, lane_count, matching_position
from rewrite_core.proof.values import same_lanes_written

# It asks for lemmas, is sent why each one fails, and returns why it fails itself.
Attempt = Generator[Lemma, FailedClaim | None, FailedClaim | None]
Discharge = Callable[[Claims], Attempt]
FEW_STORES = 4
MOST_STORES = 64


def same_memory(before: Value, after: Value, case: Case, discharged: Discharge) -> Attempt:
    return _Comparison(case, discharged).states(before, after, case)


class _Comparison:
    def __init__(self, case: Case, discharged: Discharge) -> None:
        self._start, self._discharged = case, discharged

    def states(self, before: Value, after: Value, case: Case) -> Attempt:
        if before is after or isinstance(before, Empty):
            return None
        if isinstance(before, Either) != isinstance(after, Either):
            return (yield from self._with_one_branch(before, after, case))
        if isinstance(before, Either):
            return (yield from self._arms(before, after, case))
        refusal = None
        if isinstance(before, Store) and isinstance(after, Store) and before.buffer == after.buffer:
            refusal = yield from self._discharged(self._same_store(before, after, case))
            refusal = refusal or (yield from self._earlier(before.memory, after.memory, case))
            if not refusal:
                return None
        ours, theirs, stores = _without_last_stores(before, after, through_branches=False)
        if not stores or (refusal and any(store.nesting is None for store in stores)):
            return refusal or (yield from self._discharged(_never(before, after, case)))
        if found := (yield from self._discharged(self._same_cells(stores, before, after, case))):
            return refusal or found
        found = yield from self._earlier(ours, theirs, case)
        return found and (refusal or found)

    def _with_one_branch(self, before: Value, after: Value, case: Case) -> Attempt:
        """One store may do what several branches do, as a masked write does. So the cells are compared first."""
        ours, theirs, stores = _without_last_stores(before, after, through_branches=True)
        if ours is not theirs or any(store.nesting is None for store in stores):
            return (yield from self._arms(before, after, case))
        refusal = yield from self._discharged(self._same_cells(stores, before, after, case))
        if refusal and (yield from self._arms(before, after, case)):
            return refusal
        return None

    def _earlier(self, before: Value, after: Value, case: Case) -> Attempt:
        """Most often it holds whichever way the branches go, and then it is proved only once."""
        refusal = yield Lemma(before, after)
        if refusal and case is not self._start:
            return (yield from self.states(before, after, case))
        return refusal

    def _arms(self, before: Value, after: Value, case: Case) -> Attempt:
        splits_first = isinstance(before, Either) and (before.depth >= after.depth or not isinstance(after, Either))
        split, other = (before, after) if splits_first else (after, before)
        choice = split.read(())
        assert isinstance(choice, Choice)
        for (arm, _), known in case.arms(choice):
            following = known.decided(other.read(())) if isinstance(other, Either) else None
            partner = following.value if following else other
            states = (arm, partner) if splits_first else (partner, arm)
            is_in_step = following or not isinstance(other, Either)
            if refusal := (yield from (self._earlier if is_in_step else self.states)(*states, known)):
                return refusal
        return None

    def _same_store(self, before: Store, after: Store, case: Case) -> Claims:
        """The two write the same values to the same cells, in the same order."""
        ours, filled = any_position(before.sizes, case)
        theirs, fits = matching_position(ours, before.sizes, after.sizes, filled)
        ends = Read(before, ()), Read(after, ())
        yield Obligation("shape", fits, case.facts, after, (), ends)
        filled = filled.assuming(fits)
        filled = yield from same_lanes_written((before.mask, ours), (after.mask, theirs), filled, after)
        cells = before.cell(ours), after.cell(theirs)
        same_cell = len(cells[0]) == len(cells[1]) and all_of(map(equal, *cells))
        yield Obligation("offset", same_cell, filled.facts, after, ours, ends)
        if before.sizes != after.sizes or not (before.value is after.value or (yield Lemma(before.value, after.value))):
            yield from same_element(Read(before.value, ours), Read(after.value, theirs), filled)

    def _same_cells(self, stores: list[Store], before: Value, after: Value, case: Case) -> Claims:
        """The two states agree wherever the stores write. Among many small ones, each cell is taken by itself."""
        by_lane = len(stores) > FEW_STORES and all(lane_count(store.sizes) for store in stores)
        seen: set[Shape] = set()
        for store in stores:
            lanes = [(at, case) for at in every_position(store.sizes)] if by_lane else [any_position(store.sizes, case)]
            for at, filled in lanes:
                written, cell = store.writes(at), store.cell(at)
                if written is False or cell in seen:
                    continue
                if written is True:
                    seen.add(cell)
                yield from same_element(
                    Read(before, cell), Read(after, cell), filled.assuming(written is None or written)
                )


def _never(before: Value, after: Value, case: Case) -> Claims:
    yield Obligation("element", False, case.facts, after, (), (Read(before, ()), Read(after, ())))


def _without_last_stores(before: Value, after: Value, through_branches: bool) -> tuple[Value, Value, list[Store]]:
    """The states before the last stores to one buffer, and those stores. Stores to another may alias them."""
    states, stores = [before, after], list[Store]()
    while states[0] is not states[1] and len(stores) < MOST_STORES:
        for side in sorted((0, 1), key=lambda side: -states[side].depth):
            last = _last_stores(states[side], through_branches)
            if last and all(store.buffer == (stores or last)[0].buffer for store in last):
                stores += last
                states[side] = last[-1].memory
                break
        else:
            break
    return states[0], states[1], stores


def _last_stores(state: Value, through_branches: bool) -> list[Store]:
    """A store, or those of a branch whose other arm writes nothing. The latest comes first."""
    if isinstance(state, Store):
        return [state]
    if not (through_branches and isinstance(state, Either)):
        return []
    start, end = sorted((state.then, state.otherwise), key=lambda arm: arm.depth)
    stores = []
    while isinstance(end, Store) and end.depth > start.depth:
        stores.append(end)
        end = end.memory
    return stores if end is start else []
