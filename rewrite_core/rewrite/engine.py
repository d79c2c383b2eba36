"""Applies rules until none is left, or applies the moves that were asked for.

A rule looks only at an op and its producers, and producers come first in the text. So one pass in program order, which
goes back only over the ops that a step has just made, reaches the fixed point. The pass is repeated only if a step was
held back for the sake of a producer's other users, and those have gone since.
"""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from rewrite_core.algebra.conditions import equal
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.index import symbols_in
from rewrite_core.algebra.site import Site
from rewrite_core.ir.graph import nearby
from rewrite_core.ir.primitives import Value
from rewrite_core.limits import LimitError, Limits, check_time
from rewrite_core.proof.facts import FACT_HOPS, facts_at
from rewrite_core.rewrite.assumed import Assumed
from rewrite_core.rewrite.attempt import Attempt, attempt, rules_for
from rewrite_core.rewrite.duplication import Duplication
from rewrite_core.rewrite.precedents import Precedents
from rewrite_core.rewrite.program import Program, Replacement
from rewrite_core.rewrite.rules import RULES
from rewrite_core.rewrite.rules.rule import Rule
from rewrite_core.rewrite.trace import LlvmVerdict, Move


class MoveError(Exception):
    """A requested move names no op that its rule matches."""


class DeclinedMoveError(MoveError):
    """A requested move matches, and is refused."""


@dataclass
class Outcome:
    """An attempt at a place in the program. A step has a `replacement`; a refusal has none."""

    site: Site
    attempt: Attempt
    llvm: LlvmVerdict
    replacement: Replacement | None = None


@dataclass
class Request:
    """A move that runs only on request, and why."""

    site: Site
    attempt: Attempt
    reason: str


@dataclass
class Engine:
    program: Program
    limits: Limits
    ask_llvm: Callable[[Attempt, Value | None], LlvmVerdict]  # also takes the op as the input has it
    assumed: Assumed
    rules: Sequence[Rule] = RULES
    like_llvm: bool = False
    steps: list[Outcome] = field(default_factory=list)
    on_request: list[Request] = field(default_factory=list)  # `survey` finds them
    _held: dict[Site, Outcome] = field(default_factory=dict)  # the steps that `run` leaves, as they would repeat work
    _precedents: Precedents = field(default_factory=Precedents)
    _refusals: dict[Site, list[Outcome]] = field(default_factory=dict)

    def run(self) -> None:
        self._walk()
        while any(self.program.is_live(site) and not self._why_wasteful(held) for site, held in self._held.items()):
            self._walk()

    def _walk(self) -> None:
        automatic = tuple(rule for rule in self.rules if not rule.on_request)
        work, self._held = list(self.program.sites())[::-1], {}
        while work:
            site = work.pop()
            declined = self._refusals[site] = []
            for outcome in self._outcomes(site, automatic):
                if outcome.attempt.refusal:
                    declined.append(outcome)
                elif self._why_wasteful(outcome):
                    self._held.setdefault(site, outcome)
                else:
                    work += (op.site for op in reversed(self._take(outcome).ops) if op.site)
                    declined.clear()
                    self._held.pop(site, None)
                    break

    def play(self, moves: Sequence[Move]) -> None:
        rules = {rule.name: rule for rule in self.rules}
        for number, move in enumerate(moves, 1):
            check_time()
            self.program.refresh()
            sites = [site for site in self.program.sites() if move.at in (site.name, self.program.label(site))]
            if len(sites) != 1:
                choices = ", ".join(map(self.program.label, sites[:5]))
                problem = f"{move.at} could be any of {choices}" if sites else f"no modelled op defines {move.at}"
                raise MoveError(f"move {number}: {problem}")
            if move.rule not in rules:
                raise MoveError(f"move {number}: {move.rule} is not among the allowed rules")
            outcome = next(self._outcomes(sites[0], (rules[move.rule],)), None)
            if not outcome:
                raise MoveError(f"move {number}: {move.rule} does not match {move.at}")
            if outcome.attempt.refusal:
                if outcome.attempt.rule.on_request:  # the survey lists only the other rules' refusals
                    self._refusals[sites[0]] = [outcome]
                raise DeclinedMoveError(f"move {number}: {move.rule} declines {move.at}: {outcome.attempt.reason}")
            self._take(outcome)

    def survey(self, everything: bool) -> list[Move]:
        """The moves that the finished program allows. With `everything`, also the moves and refusals of `run`."""
        rules, moves = tuple(rule for rule in self.rules if everything or rule.on_request), []
        for site in list(self.program.sites()):
            held = [self._held[site].attempt] if site in self._held and not everything else []
            for found in (*held, *self._attempts(site, rules)):
                reported = not found.rule.on_request
                outcome = self._judged(site, found) if self.like_llvm or (found.refusal and reported) else None
                if reason := self._why_on_request(site, found):
                    self.on_request.append(Request(site, found, reason))
                if not found.refusal:
                    moves.append(Move(found.rule.name, self.program.label(site)))
                elif outcome and reported:
                    self._refusals.setdefault(site, []).append(outcome)
        return moves

    def refusals(self) -> list[Outcome]:
        """Of the ops that are still there, in program order. A later rule's refusal is left out if it says the same."""
        distinct: dict[tuple[Site, str], Outcome] = {}
        for site in self.program.sites():
            for outcome in self._refusals.get(site, ()):
                distinct.setdefault((site, outcome.attempt.reason), outcome)
        return list(distinct.values())

    @functools.cached_property
    def _duplication(self) -> Duplication:
        return Duplication(self.program)

    def _why_wasteful(self, outcome: Outcome) -> str | None:
        return self._duplication.reason(outcome.site, outcome.attempt.derivation.recomputed)

    def _why_on_request(self, site: Site, found: Attempt) -> str | None:
        """None for a move that is not worth naming. It is no news that a step can be undone."""
        if not found.rule.on_request:
            return None if found.refusal else self._duplication.reason(site, found.derivation.recomputed)
        if found.refusal in (None, "conditional") and self.program.entries[site].original:
            return "it moves a slice down, and the other rules move slices up"
        return None

    def _take(self, outcome: Outcome) -> Replacement:
        if len(self.steps) >= self.limits.steps:
            raise LimitError(f"the limit of {self.limits.steps} steps was reached")
        assert outcome.attempt.after
        outcome.replacement = self.program.replace(outcome.site, outcome.attempt.after)
        self.steps.append(outcome)
        return outcome.replacement

    def _outcomes(self, site: Site, rules: tuple[Rule, ...]) -> Iterator[Outcome]:
        return (self._judged(site, found) for found in self._attempts(site, rules))

    def _judged(self, site: Site, found: Attempt) -> Outcome:
        verdict = self.ask_llvm(found, self.program.entries[site].statement.value)
        if self.like_llvm and not found.refusal and (not verdict.applies or verdict.defect):
            found.refuse("profile", verdict.summary)
        return Outcome(site, found, verdict)

    def _attempts(self, site: Site, rules: tuple[Rule, ...]) -> Iterator[Attempt]:
        check_time()
        if not self.program.is_live(site):
            return
        op = self.program.op(site)
        if not (rules := rules_for(op, rules)):
            return
        facts = facts_at(op)
        if self.assumed.assumptions:
            matches: Iterator[Attempt] = filter(None, (self._assuming(rule, site, op, facts) for rule in rules))
        else:
            matches = self._precedents.attempts(rules, op, facts)
        for found in matches:
            if found.after and (obstacle := self.program.obstacle(site, found.after)):
                found.refuse("unwritable", f"the result cannot be written: {obstacle}")
            if not (found.refusal and found.rule.tidies and not self.program.entries[site].original):
                yield found

    def _assuming(self, rule: Rule, site: Site, op: Value, facts: Facts) -> Attempt | None:
        """Leans on the user's assumptions only if it must, and then on no more of them than it needs."""
        found = attempt(rule, op, facts)
        assumed = self.assumed.at(self.program.entries[site].statement)
        if not assumed or (found and not found.refusal):
            return found
        # Assumptions speak of the input's values, so they need what a step chose to forget of its own.
        made = symbols_in(index for value in nearby(op, FACT_HOPS) for index in value.indices)
        facts = facts.assuming(*(equal(s.value, s.original) for s in made if s.original and s.definition is None))
        helped = attempt(rule, op, facts.assuming(*assumed.values()))
        if not helped or (helped.refusal and found and helped.reason == found.reason):
            return found
        if not helped.refusal and len(assumed) > 1:
            for text in list(assumed):
                fewer = attempt(rule, op, facts.assuming(*(c for other, c in assumed.items() if other != text)))
                if fewer and not fewer.refusal:
                    helped = fewer
                    del assumed[text]
        helped.assumptions = list(assumed)
        return helped
