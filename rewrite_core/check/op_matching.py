"""Finds an op that has no meaning in the first program: one of the same text, on values that may be replaced."""

from __future__ import annotations

import functools
from dataclasses import replace
from typing import TYPE_CHECKING

from rewrite_core.algebra.conditions import all_of
from rewrite_core.check.graph import UNTYPED
from rewrite_core.check.overlap import OVERLAP, describe_overlap
from rewrite_core.check.places import Frame
from rewrite_core.check.records import Ending, Match, Problem, Unmodelled
from rewrite_core.check.unmodelled import ELIDED, walk_regions
from rewrite_core.ir.primitives import Value, buffer_of

if TYPE_CHECKING:
    from rewrite_core.check.following import Following


class OpMatcher:
    def __init__(self, walk: Following) -> None:
        self._walk = walk

    def identify(self, op: Unmodelled) -> None:
        known = self._walk.first.makers.get(op.head(self._walk.graph))
        same = [known] if isinstance(known, Unmodelled) and op.conduct == "pure" else []
        if same and not op.regions and ELIDED not in op.text:
            self._walk.counterparts.add(known)
            op.key = same[0].key
            return
        alike, fits = self._walk.first.ops.get(op.text, ()), functools.partial(self._may_stand_for, op)
        candidates = self._walk.counterparts.fresh(alike, fits)
        if op.conduct != "event":
            candidates = list(dict.fromkeys([*same, *candidates, *self._walk.counterparts.recent(alike, fits)]))
        problems: list[Problem] = []
        for other in candidates:
            if problem := self._unlike(op, other):
                problems.append(problem)
                continue
            count, checkpoint = len(self._walk.problems), self._walk.checkpoint() if op.regions else None
            self._take_for(op, other)
            if len(self._walk.problems) == count or op.conduct == "event" or not checkpoint:
                return
            problems.insert(0, self._walk.problems[count])
            self._walk.roll_back(checkpoint)
        if op.text.startswith(OVERLAP):
            doubt = describe_overlap(self._walk.describe(op.statement))
            problems = [f"{doubt}, and the first program has no such op on the same cells and values"]
        self._leave_alone(op, problems[0] if problems else self._why_alone(op), candidates)

    def _why_alone(self, op: Unmodelled) -> str:
        namesakes = (
            o for ops in self._walk.first.ops.values() for o in ops if o.statement.op.name == op.statement.op.name
        )
        other = next((o for o in namesakes if o not in self._walk.counterparts.found), None)
        if other and other.text != op.text:
            both = f"{self._walk.describe(other.statement, 'before')} and {self._walk.describe(op.statement)}"
            return f"{both} are not modelled, and differ"
        return f"{self._walk.describe(op.statement)} is not modelled, and has no counterpart at that point before"

    def _leave_alone(self, op: Unmodelled, problem: Problem, candidates: list[Unmodelled]) -> None:
        """After an event that differs the walk goes on as if it did not, so that one fault is reported once."""
        op.key, self._walk.excuses[op] = op, problem
        inner = self._walk.survey.conduct_of(body for region in op.regions for body in region)
        if op.conduct != "pure" or inner.may_fail:
            self._walk.expect(problem)
        if op.conduct == "event" and candidates:
            op.key = candidates[0].key
            self._walk.counterparts.add(candidates[0])

    def _may_stand_for(self, op: Unmodelled, other: Unmodelled) -> bool:
        if other.conduct != op.conduct or len(other.operands) != len(op.operands):
            return False
        if op.conduct == "event":
            return other.place.frame is op.place.frame
        if op.conduct == "reads" and other.place.frame not in op.place.frames:
            return False
        return not op.regions or other.place.frame.depth >= op.place.frame.depth

    def _unlike(self, op: Unmodelled, other: Unmodelled) -> Problem | None:
        name = self._walk.describe(op.statement)
        if ELIDED in op.text:
            return f"the elements of {name} are elided, so they may differ"
        if list(map(len, op.regions)) != list(map(len, other.regions)):
            return f"{name} has other blocks than {self._walk.describe(other.statement, 'before')}"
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
        if problem := self._walk.compare(Match(other.memory, op.memory, self._walk.place, f"memory before {name}")):
            return problem
        runs = (
            self._walk.is_on_the_same_path(other)
            if op.conduct == "event"
            else self._walk.holds(all_of(other.place.path))
        )
        if not runs or any(gate not in self._walk.ledger.passed for gate in other.gates if op.conduct != "event"):
            return f"{name} may run where the first program does not run it"
        return None

    def _same_operand(self, ours: Value, theirs: Value, what: str) -> Problem | None:
        keys = self._walk.graph.keys
        if UNTYPED in (ours.type, theirs.type) and keys.get(ours, ours) != keys.get(theirs, theirs):
            return f"{what} is another value than before"
        if ours.type.kind == "memref" and buffer_of(ours) is not buffer_of(theirs) and 0 in ours.shape:
            return f"{what} is a view of another buffer than before"  # even an empty one can be freed
        return self._walk.compare(Match(ours, theirs, self._walk.place, what))

    def _take_for(self, op: Unmodelled, other: Unmodelled) -> None:
        op.key, op.exit = other.key, other.exit
        self._walk.counterparts.add(other)
        frames = other.frames
        if other.place.frame is not op.place.frame:
            frames = [replace(frame, parent=op.place.frame) for frame in frames]
        endings = walk_regions(self._walk, op, other.head(self._walk.graph), frames, other.entries)
        for ours, theirs, frame in zip(other.endings, endings, frames, strict=True):
            self._same_ending(op, ours, theirs, frame)
        if op.conduct == "event":
            self._walk.ledger.passed[other.exit] = None

    def _same_ending(self, op: Unmodelled, ours: Ending, theirs: Ending, frame: Frame) -> None:
        name = self._walk.describe(theirs.statement or op.statement)
        if ours.text != theirs.text or len(ours.values) != len(theirs.values):
            self._walk.expect(
                f"a block of {self._walk.describe(op.statement)} ends in another way than before, in {name}"
            )
            return
        with self._walk.inside(op.place.inside(frame)):
            for number, (before, after) in enumerate(zip(ours.values, theirs.values, strict=True)):
                self._walk.expect(
                    self._same_operand(before, after, f"what {name} gives to {op.statement.op.name} as value {number}")
                )
            if op.conduct == "event":
                what = f"memory at the end of a block of {self._walk.describe(op.statement)}"
                self._walk.expect(self._walk.compare(Match(ours.memory, theirs.memory, self._walk.place, what)))
