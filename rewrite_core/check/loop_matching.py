"""Finds a loop of the second program in the first, and proves by induction that it may replace that one."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from rewrite_core.algebra.conditions import all_of, at_least, implies
from rewrite_core.check.counterparts import MOST_CANDIDATES
from rewrite_core.check.loops import Fold, Slot, State
from rewrite_core.check.records import Demand, Match, Problem
from rewrite_core.ir.primitives import Value

if TYPE_CHECKING:
    from rewrite_core.check.following import Following

MOST_RETRIES = 24


class LoopMatcher:
    def __init__(self, walk: Following) -> None:
        self._walk, self._retries = walk, MOST_RETRIES
        self._attempts = [0]  # how many problems came before the function, and before each loop that is being tried

    def _mismatch(self) -> Problem | None:
        """The first reason why the innermost loop that is being tried, or else the function, has no proof."""
        problems = self._walk.problems[self._attempts[-1] :]
        return next((p for p in problems if isinstance(p, str) or not isinstance(p.about, Demand)), None)

    def fold(self, fold: Fold) -> State:
        if mismatch := self._mismatch():  # to match more loops can give neither a proof nor a counterexample
            return self._lost(fold, mismatch)
        plans, first_problem = self._plans(fold), None
        for plan in plans:
            checkpoint = self._walk.checkpoint()
            self._attempts.append(checkpoint.problems)
            results = self._along(fold, *plan)
            mismatch = self._mismatch()
            self._attempts.pop()
            if not mismatch:
                return results
            first_problem = first_problem or mismatch
            self._walk.roll_back(checkpoint)
            self._retries -= 1
            if self._retries <= 0:
                break
        if not first_problem:
            return self._alone(fold)
        self._walk.expect(first_problem)
        return self._lost(fold, first_problem)

    def _plans(self, fold: Fold) -> Iterator[tuple[Fold, dict[Slot, Slot]]]:
        """Loops of the first program, each with the slots that start as this one's do. Complete ones come first."""
        partial = []
        for other in self._loops_like(fold):
            for order in (1, -1):
                slots = self._paired_slots(fold, other, order)
                if len(slots) < len(fold.initial):
                    partial.append((other, slots))
                    break
                if order == 1:
                    forward = slots
                    yield other, slots
                elif slots != forward:
                    yield other, slots
        yield from sorted(partial, key=lambda plan: -len(plan[1]))[:1]

    def _loops_like(self, fold: Fold) -> Iterator[Fold]:
        folds, counterparts = self._walk.first.folds, self._walk.counterparts
        candidates = counterparts.fresh(here := folds[self._walk.place.frame])
        if not fold.has_events:
            hoisted = [inner for outer in candidates for inner in counterparts.fresh(folds[outer.frame])]
            candidates += [*hoisted[:MOST_CANDIDATES], *counterparts.recent(here)]
        for other in candidates:
            fits = other.has_events == fold.has_events and (other.parallel or not fold.parallel)
            if (
                fits
                and self._has_same_trips(fold, other)
                and (not fold.has_events or self._walk.is_on_the_same_path(other))
            ):
                yield other

    def _has_same_trips(self, fold: Fold, other: Fold) -> bool:
        if fold.bounds == other.bounds:
            return True
        assert other.frame.counter
        trip = other.frame.counter.trip.value
        ours, theirs = other.bounds.runs(trip), fold.bounds.runs(trip)
        place = self._walk.place.under(all_of((at_least(trip, 0), at_least(fold.bounds.step, 1))))
        claims = at_least(other.bounds.step, 1), implies(ours, theirs), implies(theirs, ours)
        return not any(self._walk.relation.claim(claim, place) for claim in claims)

    def _paired_slots(self, fold: Fold, other: Fold, order: int) -> dict[Slot, Slot]:
        slots: dict[Slot, Slot] = {}
        for slot, initial in list(fold.initial.items())[::order]:
            options = [slot] if slot in other.initial else []
            if isinstance(slot, int):
                element = initial.type.element
                options = [
                    s for s in other.carried if s not in slots.values() and other.carried[s].type.element == element
                ]
                options = sorted(options[::order], key=lambda option: other.initial[option] is not initial)
            for option in options[:MOST_CANDIDATES]:
                problem = self._walk.compare(self._carried_match(fold, slot, other.initial[option], initial, "start"))
                if not problem:
                    slots[slot] = option
                    break
                self._walk.excuses.setdefault((fold, slot), problem)
        return slots

    def _carried_match(self, fold: Fold, slot: Slot, before: Value, after: Value, when: str) -> Match:
        site = fold.carried[slot].argument if slot in fold.carried else None
        what = site.name if site else slot.name if isinstance(slot, Value) else "memory"
        return Match(before, after, self._walk.place, f"{what} at the {when} of {self._walk.describe(fold.statement)}")

    def _along(self, fold: Fold, other: Fold, slots: dict[Slot, Slot]) -> State:
        """By induction: if an iteration starts with values that may replace the first program's, it ends so."""
        self._walk.counterparts.add(other)
        frame, slots = other.frame, dict(slots)
        assert frame.counter
        trip = frame.counter.trip.value
        if other.place.frame is not self._walk.place.frame:
            frame = replace(frame, parent=self._walk.place.frame)
        for extra in (
            s for s in other.initial if not isinstance(s, int) and s not in fold.initial and s in self._walk.memory
        ):
            if not self._walk.relation.relate(other.initial[extra], self._walk.memory[extra], self._walk.place):
                slots[extra] = extra
        state = self._own_leaves(fold, False) | {slot: other.arguments[partner] for slot, partner in slots.items()}
        if fold.has_events:
            self._walk.enter(other.entry)
        yielded = fold.iterate(frame, fold.bounds.variable(trip), state)
        for slot, partner in slots.items():
            if self._mismatch():
                break
            match = self._carried_match(fold, slot, other.yielded[partner], yielded[slot], "end of an iteration")
            self._walk.expect(self._walk.compare(match._replace(place=self._walk.place.inside(frame))))
        if fold.has_events:
            self._walk.enter(other.exit)
        return self._own_leaves(fold, True) | {slot: other.results[partner] for slot, partner in slots.items()}

    def _own_leaves(self, fold: Fold, is_result: bool) -> State:
        return {slot: fold.leaf(self._walk.graph, fold, slot, is_result) for slot in fold.initial}

    def _lost(self, fold: Fold, problem: Problem) -> State:
        self._walk.excuses[fold] = problem
        return self._own_leaves(fold, True)

    def _alone(self, fold: Fold) -> State:
        """A loop whose results nothing needs must only be defined."""
        problem = f"{self._walk.describe(fold.statement)} has no counterpart in the first program"
        if fold.is_needed:
            self._walk.expect(problem)
        else:
            frame = fold.own_frame(self._walk.graph)
            assert frame.counter
            fold.iterate(frame, frame.counter.variable, self._own_leaves(fold, False))
        return self._lost(fold, problem)
