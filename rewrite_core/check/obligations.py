"""What must be proved of a pair: each op of the second program is defined, and each matched value is the same."""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from rewrite_core.algebra.conditions import Condition, all_of, at_least, equal
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.index import symbols_in
from rewrite_core.check import effects
from rewrite_core.check.elements import same_by_enumeration
from rewrite_core.check.graph import symbols_of
from rewrite_core.check.ledger import Ledger, mentioned
from rewrite_core.check.pairing import Pairing
from rewrite_core.check.results import Match
from rewrite_core.check.shortcuts import Shortcuts
from rewrite_core.check.side import Step
from rewrite_core.check.skeleton import Place
from rewrite_core.ir.graph import nearby
from rewrite_core.ir.ops import Number, Value, Windowed
from rewrite_core.limits import check_time
from rewrite_core.proof.meaning import FACT_HOPS, defined, strictly_defined
from rewrite_core.proof.prover import Obligation, Proof, discharge, same_value, stays_defined

# A proof is tried first with about this many facts, so that its cost does not grow with the function.
FEW_FACTS = 48
SHORT_CHAIN = 4
Claims = Callable[[Facts], Iterable[Obligation]]


@dataclass(frozen=True)
class Failure:
    about: Step | Match
    obligation: Obligation
    proof: Proof


class Prover:
    def __init__(self, pairing: Pairing, assumed: Sequence[Step]) -> None:
        self.pairing, self.given = pairing, [*pairing.before.steps, *assumed]
        self.ledger, self.strict = Ledger(), Ledger()  # `strict` also has what `strictly_defined` asks
        self._shortcuts = Shortcuts()
        self._users: defaultdict[Value, list[Value]] = defaultdict(list)
        for step in self.given:
            self._learn(step)
        for value in dict.fromkeys(step.value for step in self.given if step.value):
            for operand in value.operands:
                self._users[operand].append(value)

    def _learn(self, step: Step) -> None:
        self.ledger.add(step.condition, step.place)
        self.strict.add(all_of((step.condition, not step.value or strictly_defined(step.value))), step.place)

    def failures(self) -> Iterator[Failure]:
        """An op of the second program becomes a fact only once it is proved defined."""
        late: list[Failure] = []
        for step in self.pairing.after.steps:
            check_time()
            if failure := self._defined(step):
                yield failure
            elif failure := self._strictly_defined(step):
                self.ledger.add(step.condition, step.place)
                late.append(failure)
            else:
                self._learn(step)
        yield from filter(None, map(self._same, self.pairing.matches))
        yield from late

    def _defined(self, step: Step) -> Failure | None:
        missing, op = self.ledger.missing(step.condition, step.place), step.value
        if not missing:
            return None
        if op is None:
            nothing = self.pairing.graph.scalar(0)
            return self._prove(
                step, lambda facts: [Obligation("defined", all_of(missing), facts, nothing)], [], missing
            )

        def claims(facts: Facts) -> Iterator[Obligation]:
            # The split into empty and not empty covers every case only for a size that cannot be negative.
            return stays_defined(op, tuple(size for size in op.shape if facts.proves(at_least(size, 0))), facts)

        return self._prove(step, claims, self._around(op), missing)

    def _strictly_defined(self, step: Step) -> Failure | None:
        op = step.value
        if not op or not (missing := self.strict.missing(strictly_defined(op), step.place)):
            return None
        filled = isinstance(op, Windowed) and all_of(at_least(size, 1) for size in op.sizes)

        def claims(facts: Facts) -> Iterator[Obligation]:
            if not facts.proves(filled):
                proved = facts.assuming(step.condition)
                yield from (Obligation("offset", claim, proved, op) for claim in missing)

        return None if filled is True else self._prove(step, claims, self._around(op), missing, self.strict)

    def _same(self, match: Match) -> Failure | None:
        before, after, place = match.before, match.after, match.place
        if before is after or self.ledger.knows(False, place):
            return None
        goals = [(before, after)]
        if max(before.depth, after.depth) > SHORT_CHAIN and not _needs_strides(match):
            goals = self._shortcuts.goals(before, after, place)
        in_parts = goals != [(before, after)] and not any(self._compare(match, *goal) for goal in goals)
        failure = None if in_parts else self._compare(match, before, after)
        if not failure:
            self._shortcuts.note(before, after, place)
        return failure

    def _compare(self, match: Match, before: Value, after: Value) -> Failure | None:
        graph = self.pairing.graph
        if isinstance(before, Number) or isinstance(after, Number):
            claim = equal(graph.integer_at(before, ()), graph.integer_at(after, ()))
            return self._prove(match, lambda facts: [Obligation("element", claim, facts, after)], [], [claim])

        def claims(facts: Facts) -> Iterator[Obligation]:
            yield from same_value(before, after, facts)
            if _needs_strides(match):
                yield Obligation("shape", _same_strides(before, after), facts, after)

        failure = self._prove(match, claims, _until_they_meet(before, after), [])
        return (
            None
            if failure and failure.obligation.subject == "element" and same_by_enumeration(before, after)
            else failure
        )

    def _around(self, op: Value) -> list[Value]:
        """The ops above `op`, and those of the first program that stand on the same values."""
        above = nearby(op, FACT_HOPS)[1:]
        below: list[Value] = []
        for value in itertools.chain(above, below):
            below += self._users.get(value, [])[: FEW_FACTS - len(below)]
        return above + below

    def _prove(
        self,
        about: Step | Match,
        claims: Claims,
        near: list[Value],
        parts: list[Condition],
        ledger: Ledger | None = None,
    ) -> Failure | None:
        failure = None
        for conditions in self._contexts(ledger or self.ledger, about.place, near, parts):
            proof = discharge(claims(Facts(conditions)))
            if not proof.failed:
                return None
            failure = Failure(about, proof.failed, proof)
        return failure

    def _contexts(
        self, ledger: Ledger, at: Place, near: list[Value], parts: list[Condition]
    ) -> Iterator[list[Condition]]:
        """Ever more facts. Those that share no symbol with the claim matter only if they contradict each other."""
        stated = [condition for value in near for condition in (defined(value), strictly_defined(value))]
        local = dict.fromkeys(ledger.known(stated, at))
        loops = [self.pairing.before.loops[site].counter for block in at.block.chain() for site in block.loops]
        local.update(dict.fromkeys(fact for counter in loops for fact in counter.facts))
        symbols = [
            *mentioned([*parts, *local]),
            *(s for value in near for s in (*symbols_of(value), *symbols_in(value.indices))),
        ]
        connected = ledger.connected(symbols, at)
        first = list(itertools.islice(connected, len(local) + FEW_FACTS))
        if len(first) == len(local) + FEW_FACTS:
            yield list(local)
        related = local | dict.fromkeys(part for part in (*first, *connected) if part is not None)
        yield list(related)
        if unrelated := [part for part in ledger.everything(at, FEW_FACTS) if part not in related]:
            yield [*related, *unrelated]


def _needs_strides(match: Match) -> bool:
    return bool(match.user and effects.sees_strides(match.user.name))


def _same_strides(before: Value, after: Value) -> Condition:
    if not (before.addressing and after.addressing):
        return False
    (our_strides, our_offset), (their_strides, their_offset) = before.addressing, after.addressing
    return all_of((*map(equal, our_strides, their_strides), equal(our_offset, their_offset)))


def _until_they_meet(before: Value, after: Value) -> list[Value]:
    """The ops in which two values differ, and a few of those that they share."""
    sides, order = {before: {0}, after: {1}}, itertools.count()
    heap = [(-value.depth, next(order), value) for value in sides]
    heapq.heapify(heap)
    found = []
    while heap:
        *_, value = heapq.heappop(heap)
        if len(sides[value]) == 2:
            found += nearby(value, FACT_HOPS)
            continue
        found.append(value)
        for operand in value.operands:
            if operand not in sides:
                heapq.heappush(heap, (-operand.depth, next(order), operand))
            sides[operand] = sides.get(operand, set()) | sides[value]
    return found
