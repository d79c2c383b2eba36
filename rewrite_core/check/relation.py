"""Decides claims at a place of the second program, and whether one of its values may replace one of the first's."""

import itertools
import math
from collections import defaultdict

from rewrite_core.algebra.conditions import Condition, conjuncts, mentioned
from rewrite_core.algebra.decide import decide
from rewrite_core.check.graph import Graph, parts_of
from rewrite_core.check.ledger import Ledger
from rewrite_core.check.memory import Attempt, same_memory
from rewrite_core.check.places import Place
from rewrite_core.check.records import FailedClaim
from rewrite_core.ir.graph import cone
from rewrite_core.ir.primitives import Constant, Read, Value
from rewrite_core.ir.types import MEMORY
from rewrite_core.limits import remembered
from rewrite_core.proof.cases import Lemma, Obligation
from rewrite_core.proof.elements import Claims, same_element
from rewrite_core.proof.positions import every_position
from rewrite_core.proof.values import defined_when_empty, same_value

# A claim is tried first with this many facts, so that its cost does not grow with the function.
FEW_FACTS = 48
MOST_FAILURES_IN_A_ROW = 16
MOST_LISTED = 1024


class Relation:
    def __init__(self, graph: Graph, ledger: Ledger) -> None:
        self.graph, self._ledger = graph, ledger
        self._proved: defaultdict[Lemma | Condition, list[Place]] = defaultdict(list)

    def claim(self, condition: Condition, place: Place) -> FailedClaim | None:
        if self._was_proved(condition, place):
            return None
        refusal = self.refusal(Obligation("defined", condition, place.case.facts, self.graph.memory), place)
        if not refusal:
            self._proved[condition].append(place)
        return refusal

    def forget(self) -> None:
        """What was proved may rest on gates that a walk has taken back."""
        self._proved.clear()

    def _was_proved(self, claim: Lemma | Condition, place: Place) -> bool:
        return any(place.lies_in(earlier) for earlier in self._proved.get(claim, ()))

    def refusal(self, obligation: Obligation, place: Place) -> FailedClaim | None:
        claim, facts = obligation.claim, obligation.facts
        is_known = all(self._ledger.knows(part, place) for part in conjuncts(claim)) or self._ledger.knows(False, place)
        if is_known or facts.proves(claim):
            return None
        connected = self._ledger.connected(mentioned(facts.conditions_with(claim)[0]), place)
        known = list(itertools.islice(connected, FEW_FACTS))
        decision = decide(claim, facts := facts.assuming(*known) if known else facts)
        if decision.status != "proved" and (more := list(itertools.islice(connected, 8 * FEW_FACTS))):
            decision = decide(claim, facts := facts.assuming(*more))
        return None if decision.status == "proved" else FailedClaim(obligation._replace(facts=facts), decision)

    def relate(self, before: Value, after: Value, place: Place) -> FailedClaim | None:
        """Lemmas are proved on a stack of their own, since a chain may be thousands of ops long."""
        root = Lemma(before, after)
        if self._is_known(root, place):
            return None
        refused: dict[Lemma, FailedClaim] = {}
        stack, answer, last = [(root, self._attempt(root, place))], None, None
        failures = 0
        while stack:
            lemma, attempt = stack[-1]
            try:
                wanted = attempt.send(answer)
            except StopIteration as end:
                stack.pop()
                if answer := end.value:
                    refused[lemma] = last = answer
                    failures += 1
                else:
                    self._proved[lemma].append(place)
                    failures = 0
                if failures > MOST_FAILURES_IN_A_ROW:  # the rest of a long chain would fail link by link
                    del stack[1:]
                continue
            if self._is_known(wanted, place):
                answer = None
            elif wanted in refused or failures > MOST_FAILURES_IN_A_ROW:
                answer = refused.get(wanted, last)
            else:
                stack.append((wanted, self._attempt(wanted, place)))
                answer = None
        return answer

    def _is_known(self, lemma: Lemma, place: Place) -> bool:
        before, after = lemma
        if before is after or self.graph.keys.get(before, before) == self.graph.keys.get(after, after):
            return True
        return self._was_proved(lemma, place)

    def _attempt(self, lemma: Lemma, place: Place) -> Attempt:
        before, after = lemma
        if before.type == MEMORY:
            return (yield from same_memory(before, after, place.case, lambda c: self._discharged(c, place)))
        if _are_alike(before, after):
            for operands in zip(before.operands, after.operands, strict=True):
                if (yield Lemma(*operands)):
                    break
            else:
                return None
        refusal = yield from self._discharged(same_value(before, after, place.case), place)
        if refusal and refusal.obligation.subject != "shape" and (positions := listed_positions(before, after)):
            for at in positions:
                proof = same_element(Read(before, at), Read(after, at), place.case)
                if refusal := (yield from self._discharged(proof, place)):
                    break
        return refusal or (yield from self._discharged(defined_when_empty(before, after, place.case), place))

    def _discharged(self, claims: Claims, place: Place) -> Attempt:
        answer = None
        while True:
            try:
                claim = claims.send(answer)
            except StopIteration:
                return None
            if isinstance(claim, Lemma):
                answer = (yield claim) is None
            elif refusal := self.refusal(claim, place):
                return refusal
            else:
                answer = None


def _are_alike(before: Value, after: Value) -> bool:
    """Whether two values are the same op on operands of the same shapes."""
    if type(before) is not type(after) or not before.operands or len(before.operands) != len(after.operands):
        return False

    def outline(part: object) -> object:
        if isinstance(part, Value):
            return part.type.element, part.shape, part.addressing
        return tuple(map(outline, part)) if type(part) is tuple else part

    return all(outline(ours) == outline(theirs) for ours, theirs in zip(parts_of(before), parts_of(after), strict=True))


def listed_positions(before: Value, after: Value) -> list[tuple[int, ...]]:
    """All of them, where a constant is as long as that list. A constant has no formula to reason with."""
    shape = [size for size in before.shape if isinstance(size, int)]
    if len(shape) != len(before.shape) or before.shape != after.shape or not shape:
        return []
    if not (_rests_on_a_list(before) or _rests_on_a_list(after)):
        return []
    listed = sum(map(_listed_count, cone([before, after], _rests_on_a_list)))
    return [] if math.prod(shape) > max(listed, MOST_LISTED) else every_position(before.shape)


def _listed_count(value: Value) -> int:
    return len(value.elements) if isinstance(value, Constant) and len(value.elements) > 1 else 0


@remembered(1)
def _lists_of_this_request() -> dict[Value, bool]:
    return {}


def _rests_on_a_list(value: Value) -> bool:
    """Each value is looked at once, or the lemmas along a chain would cost its square."""
    known = _lists_of_this_request()
    for part in cone([value], lambda other: other not in known):
        known[part] = bool(_listed_count(part)) or any(known[operand] for operand in part.operands)
    return known[value]
