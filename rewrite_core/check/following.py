"""The walk over the second program. It proves what each op requires, and finds each loop and opaque op in the first.

Where it finds one, it goes on with the first program's results. The second's are at least as defined, so all that is
proved of those holds of these.
"""

import itertools
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace

from rewrite_core.algebra.conditions import Condition, all_of, any_of, at_least, conjuncts, implies
from rewrite_core.check.accesses import Footprint
from rewrite_core.check.graph import UNTYPED
from rewrite_core.check.loops import Fold, Slot, State
from rewrite_core.check.places import Frame, Gate
from rewrite_core.check.recording import ELIDED, Recording
from rewrite_core.check.records import Demand, Ending, Failure, Match, Problem, Unmodelled
from rewrite_core.check.relation import Relation
from rewrite_core.check.units import Unit
from rewrite_core.check.walk import Walk
from rewrite_core.ir.control import Loop, Statement
from rewrite_core.ir.primitives import Number, Value, buffer_of
from rewrite_core.proof.numbers import Numbered

MOST_PROBLEMS = 4
MOST_CANDIDATES = 6
MOST_RETRIES = 24


class Following(Walk):
    def __init__(self, unit: Unit, first: Recording) -> None:
        super().__init__(unit, first.graph, first.root, first.most_trips)
        self.first, self.ledger = first, first.ledger
        self.relation = Relation(self.graph, self.ledger)
        self.problems: list[Problem] = []
        self.excuses: dict[Hashable, Problem] = {}  # why the leaves of a key have no counterpart
        self.demands: list[Demand] = []
        self._matched: dict[object, None] = {}
        self._retries = MOST_RETRIES

    def describe(self, statement: Statement, side: str = "after") -> str:
        unit = self.unit if side == "after" else self.first.unit
        return f"{statement.op.name} ({side}, line {unit.line(statement.op.start)})"

    def enter(self, gate: Gate) -> None:
        super().enter(gate)
        self.ledger.passed[gate] = None

    def compare(self, match: Match) -> Problem | None:
        """Once enough has failed, nothing more is tried."""
        if len(self.problems) >= MOST_PROBLEMS:
            return None
        refusal = self.relation.relate(match.before, match.after, match.place)
        return refusal and Failure(match, refusal)

    def expect(self, problem: Problem | None) -> None:
        if problem:
            self.problems.append(problem)

    def _holds(self, condition: Condition) -> bool:
        return not self.relation.claim(condition, self.place)

    def demand(self, demand: Demand) -> None:
        self.demands.append(demand)
        for part in conjuncts(demand.condition) if len(self.problems) < MOST_PROBLEMS else ():
            if refusal := self.relation.claim(part, demand.place):
                self.problems.append(Failure(demand, refusal))
                return

    def _first_does(self, event: Hashable) -> bool:
        return self.ledger.knows(event, self.place) or self._holds(any_of(self.ledger.paths(event, self.place)))

    def touch(self, statement: Statement, footprint: Footprint, is_freed: bool) -> None:
        may_be_freed = self.gates and footprint.buffer not in self.memory
        if is_freed or (may_be_freed and not self._first_does((footprint.buffer, self.gates))):
            self.expect(
                f"{self.describe(statement)} touches memory that may have been freed, "
                "at a point where the first program does not touch it"
            )
        if footprint.within is True or self.ledger.knows(footprint.cells, self.place):
            return
        if not self._holds(any_of((*self.ledger.paths(footprint.cells, self.place), footprint.within))):
            self.expect(f"it is not proved that {self.describe(statement)} stays inside its buffer")

    def _untried(self, candidates: Iterable[object]) -> list:  # type: ignore[type-arg]
        """The first few that have no counterpart yet."""
        return list(itertools.islice((c for c in candidates if c not in self._matched), MOST_CANDIDATES))

    def number_of(self, scalar: Value) -> Numbered:
        if not isinstance(scalar, Number) and scalar not in self.first.numbered:
            alike = (other for other in self.first.numbered if other.type.element == scalar.type.element)
            matched = (
                other for other in reversed(self._matched) if isinstance(other, Value) and other.type == scalar.type
            )
            for other in (*self._untried(alike), *itertools.islice(matched, MOST_CANDIDATES)):
                if not self.relation.relate(other, scalar, self.place):
                    self._matched[other] = None
                    return self.first.numbered[other]
        self._matched[scalar] = None
        return self.graph.number(scalar)

    def _checkpoint(self) -> tuple[object, ...]:
        sizes = len(self.problems), len(self.made), len(self.demands), len(self._matched), len(self.ledger.passed)
        return sizes, dict(self.memory), self.gates, self.allocations.copy()

    def _roll_back(self, checkpoint: tuple) -> None:  # type: ignore[type-arg]
        (problems, made, demands, matched, passed), memory, self.gates, allocations = checkpoint
        self.memory, self.allocations = dict(memory), allocations.copy()
        del self.problems[problems:], self.made[made:], self.demands[demands:]
        for table, size in ((self._matched, matched), (self.ledger.passed, passed)):
            while len(table) > size:
                table.popitem()

    def _is_on_the_same_path(self, other: Unmodelled | Fold) -> bool:
        ours, theirs = all_of(other.place.path), all_of(self.place.path)
        if ours == theirs:
            return True
        anywhere = replace(self.place, path=())
        return not self.relation.claim(all_of((implies(ours, theirs), implies(theirs, ours))), anywhere)

    # Loops

    def trips_to_unroll(self, loop: Loop) -> int:
        """Running the iterations in order would hide a race between them."""
        return 1 if loop.parallel else self.most_trips

    def fold(self, fold: Fold) -> State:
        plans, first_problem = self._plans(fold), None
        for plan in plans:
            count, checkpoint = len(self.problems), self._checkpoint()
            results = self._along(fold, *plan)
            mismatches = [p for p in self.problems[count:] if isinstance(p, str) or not isinstance(p.about, Demand)]
            if not mismatches:
                return results
            first_problem = first_problem or mismatches[0]
            self._roll_back(checkpoint)
            self._retries -= 1
            if self._retries <= 0:
                break
        if not first_problem:
            return self._alone(fold)
        self.expect(first_problem)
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
        folds, frame = self.first.folds, self.place.frame
        candidates = self._untried(folds[frame])
        if not fold.has_events:
            hoisted = (inner for outer in candidates for inner in folds[outer.frame])
            candidates += [*self._untried(hoisted), *[f for f in folds[frame] if f in self._matched][-MOST_CANDIDATES:]]
        for other in candidates:
            fits = other.has_events == fold.has_events and (other.parallel or not fold.parallel)
            if fits and self._has_same_trips(fold, other) and (not fold.has_events or self._is_on_the_same_path(other)):
                yield other

    def _has_same_trips(self, fold: Fold, other: Fold) -> bool:
        if fold.bounds == other.bounds:
            return True
        assert other.frame.counter
        trip = other.frame.counter.trip.value
        ours, theirs = other.bounds.runs(trip), fold.bounds.runs(trip)
        place = self.place.under(all_of((at_least(trip, 0), at_least(fold.bounds.step, 1))))
        claims = at_least(other.bounds.step, 1), implies(ours, theirs), implies(theirs, ours)
        return not any(self.relation.claim(claim, place) for claim in claims)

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
                problem = self.compare(self._carried_match(fold, slot, other.initial[option], initial, "start"))
                if not problem:
                    slots[slot] = option
                    break
                self.excuses.setdefault((fold, slot), problem)
        return slots

    def _carried_match(self, fold: Fold, slot: Slot, before: Value, after: Value, when: str) -> Match:
        site = fold.carried[slot].argument if slot in fold.carried else None
        what = site.name if site else slot.name if isinstance(slot, Value) else "memory"
        return Match(before, after, self.place, f"{what} at the {when} of {self.describe(fold.statement)}")

    def _along(self, fold: Fold, other: Fold, slots: dict[Slot, Slot]) -> State:
        """By induction: if an iteration starts with values that may replace the first program's, it ends so."""
        self._matched[other] = None
        frame, slots = other.frame, dict(slots)
        assert frame.counter
        if other.place.frame is not self.place.frame:
            frame = replace(frame, parent=self.place.frame)
        for slot in (s for s in other.initial if not isinstance(s, int) and s not in fold.initial and s in self.memory):
            if not self.relation.relate(other.initial[slot], self.memory[slot], self.place):
                slots[slot] = slot
        state = self._own_leaves(fold, False) | {slot: other.arguments[partner] for slot, partner in slots.items()}
        if fold.has_events:
            self.enter(other.entry)
        yielded = fold.iterate(frame, fold.bounds.variable(other.frame.counter.trip.value), state)
        for slot, partner in slots.items():
            match = self._carried_match(fold, slot, other.yielded[partner], yielded[slot], "end of an iteration")
            self.expect(self.compare(match._replace(place=self.place.inside(frame))))
        if fold.has_events:
            self.enter(other.exit)
        return self._own_leaves(fold, True) | {slot: other.results[partner] for slot, partner in slots.items()}

    def _own_leaves(self, fold: Fold, is_result: bool) -> State:
        return {slot: fold.leaf(self.graph, fold, slot, is_result) for slot in fold.initial}

    def _lost(self, fold: Fold, problem: Problem) -> State:
        self.excuses[fold] = problem
        return self._own_leaves(fold, True)

    def _alone(self, fold: Fold) -> State:
        """A loop whose results nothing needs must only be defined."""
        problem = f"{self.describe(fold.statement)} has no counterpart in the first program"
        if fold.is_needed:
            self.expect(problem)
        else:
            frame = fold.own_frame(self.graph)
            assert frame.counter
            fold.iterate(frame, frame.counter.variable, self._own_leaves(fold, False))
        return self._lost(fold, problem)

    # Ops that have no meaning

    def identify(self, op: Unmodelled) -> None:
        known = self.first.makers.get(op.head(self.graph))
        same = [known] if isinstance(known, Unmodelled) and op.conduct == "pure" else []
        if same and not op.regions and ELIDED not in op.text:
            self._matched[known], op.key = None, same[0].key
            return
        alike = (other for other in self.first.ops.get(op.text, ()) if self._may_stand_for(op, other))
        candidates = self._untried(alike)
        if op.conduct != "event":
            earlier = [
                o for o in self.first.ops.get(op.text, ())[-64:] if o in self._matched and self._may_stand_for(op, o)
            ]
            candidates = list(dict.fromkeys([*same, *candidates, *earlier[-MOST_CANDIDATES:]]))
        problems: list[Problem] = []
        for other in candidates:
            if problem := self._unlike(op, other):
                problems.append(problem)
                continue
            count, checkpoint = len(self.problems), self._checkpoint() if op.regions else ()
            self._take_for(op, other)
            if len(self.problems) == count or op.conduct == "event":
                return
            problems.insert(0, self.problems[count])
            self._roll_back(checkpoint)
        self._leave_alone(op, problems[0] if problems else self._why_alone(op), candidates)

    def _why_alone(self, op: Unmodelled) -> str:
        namesakes = (o for ops in self.first.ops.values() for o in ops if o.statement.op.name == op.statement.op.name)
        other = next((o for o in namesakes if o not in self._matched), None)
        if other and other.text != op.text:
            both = f"{self.describe(other.statement, 'before')} and {self.describe(op.statement)}"
            return f"{both} are not modelled, and differ"
        return (
            f"{self.describe(op.statement)} is not modelled, and has no counterpart at that point of the first program"
        )

    def _leave_alone(self, op: Unmodelled, problem: Problem, candidates: list[Unmodelled]) -> None:
        """After an event that differs the walk goes on as if it did not, so that one fault is reported once."""
        op.key, self.excuses[op] = op, problem
        if op.conduct != "pure" or any(self.survey.conduct[body].may_fail for bodies in op.regions for body in bodies):
            self.expect(problem)
        if op.conduct == "event" and candidates:
            op.key, self._matched[candidates[0]] = candidates[0].key, None

    def _may_stand_for(self, op: Unmodelled, other: Unmodelled) -> bool:
        if other.conduct != op.conduct or len(other.operands) != len(op.operands):
            return False
        if op.conduct == "event":
            return other.place.frame is op.place.frame
        if op.conduct == "reads" and other.place.frame not in op.place.frames:
            return False
        return not op.regions or other.place.frame.depth >= op.place.frame.depth

    def _unlike(self, op: Unmodelled, other: Unmodelled) -> Problem | None:
        name = self.describe(op.statement)
        if ELIDED in op.text:
            return f"the elements of {name} are elided, so they may differ"
        if list(map(len, op.regions)) != list(map(len, other.regions)):
            return f"{name} has other blocks than {self.describe(other.statement, 'before')}"
        if not op.operands and not op.regions and op.conduct == "pure":
            return f"{name} may depend on the op around it"
        for (operand, new), (_, old) in zip(op.spellings, other.spellings, strict=True):
            if old and new and old != new:
                return f"the operand {operand} of {name} has type {old} before and {new} after"
        for ours, theirs, (operand, _) in zip(other.operands, op.operands, op.spellings, strict=True):
            if problem := self._same_operand(ours, theirs, f"the operand {operand} of {name}"):
                return problem
        if op.conduct == "pure":
            return None
        if problem := self.compare(Match(other.memory, op.memory, self.place, f"memory before {name}")):
            return problem
        runs = self._is_on_the_same_path(other) if op.conduct == "event" else self._holds(all_of(other.place.path))
        if not runs or any(gate not in self.ledger.passed for gate in other.gates if op.conduct != "event"):
            return f"{name} may run where the first program does not run it"
        return None

    def _same_operand(self, ours: Value, theirs: Value, what: str) -> Problem | None:
        keys = self.graph.keys
        if UNTYPED in (ours.type, theirs.type) and keys.get(ours, ours) != keys.get(theirs, theirs):
            return f"{what} is another value than before, {ours.name}"
        if ours.type.kind == "memref" and buffer_of(ours) is not buffer_of(theirs) and 0 in ours.shape:
            return f"{what} is a view of another buffer than before"  # even an empty one can be freed
        return self.compare(Match(ours, theirs, self.place, what))

    def _take_for(self, op: Unmodelled, other: Unmodelled) -> None:
        self._matched[other], op.key, op.exit = None, other.key, other.exit
        frames = other.frames
        if other.place.frame is not op.place.frame:
            frames = [replace(frame, parent=op.place.frame) for frame in frames]
        endings = self.regions(op, other.head(self.graph), frames, other.entries)
        for ours, theirs, frame in zip(other.endings, endings, frames, strict=True):
            self._same_ending(op, ours, theirs, frame)
        if op.conduct == "event":
            self.ledger.passed[other.exit] = None

    def _same_ending(self, op: Unmodelled, ours: Ending, theirs: Ending, frame: Frame) -> None:
        name = self.describe(theirs.statement or op.statement)
        if ours.text != theirs.text or len(ours.values) != len(theirs.values):
            self.expect(f"a block of {self.describe(op.statement)} ends in another way than before, in {name}")
            return
        with self.inside(op.place.inside(frame)):
            for number, (before, after) in enumerate(zip(ours.values, theirs.values, strict=True)):
                self.expect(
                    self._same_operand(before, after, f"what {name} gives to {op.statement.op.name} as value {number}")
                )
            if op.conduct == "event":
                what = f"memory at the end of a block of {self.describe(op.statement)}"
                self.expect(self.compare(Match(ours.memory, theirs.memory, self.place, what)))
