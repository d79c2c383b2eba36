"""The walk over the second program. It proves what each op requires, and finds each loop and opaque op in the first.

Where it finds one, it goes on with the first program's results. The second's are at least as defined, so all that is
proved of those holds of these.
"""

from collections import Counter
from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

from rewrite_core.algebra.conditions import Condition, all_of, any_of, conjuncts, implies
from rewrite_core.check.accesses import Footprint
from rewrite_core.check.counterparts import Counterparts
from rewrite_core.check.loop_matching import LoopMatcher
from rewrite_core.check.loops import Fold, State
from rewrite_core.check.meetings import MeetingPattern
from rewrite_core.check.op_matching import OpMatcher
from rewrite_core.check.overlap import condition_of
from rewrite_core.check.places import Gate
from rewrite_core.check.recording import Recording
from rewrite_core.check.records import Demand, Match, Problem, Unmet, Unmodelled
from rewrite_core.check.relation import Relation
from rewrite_core.check.units import Unit
from rewrite_core.check.walk import Walk
from rewrite_core.ir.control import Loop, Statement
from rewrite_core.ir.primitives import Number, Value
from rewrite_core.proof.numbers import Numbered

MOST_PROBLEMS = 4


class Checkpoint(NamedTuple):
    """How far a walk had got before it tried a counterpart."""

    problems: int
    risks: int
    made: int
    counterparts: int
    gates_passed: int
    memory: State
    gates: frozenset[Gate]
    allocations: Counter[Hashable]


class Following(Walk):
    def __init__(self, unit: Unit, first: Recording) -> None:
        super().__init__(unit, first.graph, first.accesses, first.place, first.most_trips)
        self.first, self.ledger = first, first.ledger
        self.relation = Relation(self.graph, self.ledger)
        self.problems: list[Problem] = []
        self.risks: list[Problem] = []  # of overlap; they bar a proof, but no counterexample
        self.excuses: dict[Hashable, Problem] = {}  # why the leaves of a key have no counterpart
        self.counterparts = Counterparts()
        self._loops, self._ops = LoopMatcher(self), OpMatcher(self)

    def describe(self, statement: Statement, side: str = "after") -> str:
        unit = self.unit if side == "after" else self.first.unit
        return f"{statement.op.name} ({side}, line {unit.line(statement.op.start)})"

    def enter(self, gate: Gate) -> None:
        super().enter(gate)
        self.ledger.passed[gate] = None

    def compare(self, match: Match) -> Problem | None:
        """Why the second value may not replace the first. With `MOST_PROBLEMS` on record, it does not try."""
        if len(self.problems) >= MOST_PROBLEMS:
            return None
        refusal = self.relation.relate(match.before, match.after, match.place)
        return refusal and Unmet(match, refusal)

    def expect(self, problem: Problem | None) -> None:
        if problem:
            self.problems.append(problem)

    def holds(self, condition: Condition) -> bool:
        return not self.relation.claim(condition, self.place)

    def demand(self, demand: Demand) -> None:
        for part in conjuncts(demand.condition) if len(self.problems) < MOST_PROBLEMS else ():
            if refusal := self.relation.claim(part, demand.place):
                self.problems.append(Unmet(demand, refusal))
                return

    def _first_does(self, event: Hashable) -> bool:
        return self.ledger.knows(event, self.place) or self.holds(any_of(self.ledger.paths(event, self.place)))

    def touch(self, statement: Statement, footprint: Footprint, is_freed: bool) -> None:
        may_be_freed = self.gates and footprint.buffer not in self.memory
        if is_freed or (may_be_freed and not self._first_does((footprint.buffer, self.gates))):
            self.expect(
                f"{self.describe(statement)} touches memory that may have been freed, "
                "at a point where the first program does not touch it"
            )
        if footprint.within is True or self.ledger.knows(footprint.cells, self.place):
            return
        if not self.holds(any_of((*self.ledger.paths(footprint.cells, self.place), footprint.within))):
            self.expect(f"it is not proved that {self.describe(statement)} stays inside its buffer")

    def keep_apart(self, statement: Statement, pattern: MeetingPattern, is_proved: bool) -> None:
        if is_proved:
            return
        self.promises.setdefault(pattern, statement)
        if not (self.problems or self.risks or self.is_promised(pattern)):
            self.risks.append(
                f"the result of {self.describe(statement)} depends on the order of its iterations if "
                f"{condition_of(pattern)}, which the first program does not rule out"
            )

    def is_promised(self, pattern: MeetingPattern) -> bool:
        counterparts = self.counterparts
        if self.ledger.knows(pattern, self.place):
            counterparts.add(pattern)
            return True
        alike = self.first.patterns[pattern.buffers]

        def fits(other: MeetingPattern) -> bool:
            return pattern.equals(other) is not False

        for other in (*counterparts.fresh(alike, fits), *counterparts.recent(alike, fits)):
            if self._first_does(other) and self.holds(any_of((pattern.equals(other), pattern.is_trivial))):
                counterparts.add(other)
                return True
        return self.holds(pattern.is_trivial)

    def number_of(self, scalar: Value) -> Numbered:
        """An integer without a formula gets the symbol of one that it may replace."""
        numbered, counterparts = self.first.numbered, self.counterparts
        if isinstance(scalar, Number) or scalar in numbered:
            counterparts.add(scalar)
            return self.graph.number(scalar)
        alike = self.first.scalars[scalar.type.element]
        for other in (*counterparts.fresh(alike), *counterparts.recent(alike)):
            if not self.relation.relate(other, scalar, self.place):
                counterparts.add(other)
                return numbered[other]
        return self.graph.number(scalar)

    def trips_to_unroll(self, loop: Loop) -> int:
        """Running the iterations in order would hide a race between them."""
        return 1 if loop.parallel else self.most_trips

    def fold(self, fold: Fold) -> State:
        return self._loops.fold(fold)

    def identify(self, op: Unmodelled) -> None:
        self._ops.identify(op)

    def checkpoint(self) -> Checkpoint:
        lists = len(self.problems), len(self.risks), len(self.made)
        lengths = *lists, len(self.counterparts.found), len(self.ledger.passed)
        return Checkpoint(*lengths, dict(self.memory), self.gates, self.allocations.copy())

    def roll_back(self, to: Checkpoint) -> None:
        self.memory, self.gates, self.allocations = dict(to.memory), to.gates, to.allocations.copy()
        del self.problems[to.problems :], self.risks[to.risks :], self.made[to.made :]
        self.counterparts.forget_all_but(to.counterparts)
        while len(self.ledger.passed) > to.gates_passed:
            self.relation.forget()
            self.ledger.passed.popitem()

    def is_on_the_same_path(self, other: Unmodelled | Fold) -> bool:
        ours, theirs = all_of(other.place.path), all_of(self.place.path)
        if ours == theirs:
            return True
        anywhere = replace(self.place, path=(), outer=None)
        return not self.relation.claim(all_of((implies(ours, theirs), implies(theirs, ours))), anywhere)
