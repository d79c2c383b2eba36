"""What is taken as true on one path of a proof, and the claims that a proof is made of."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rewrite_core.algebra.conditions import Condition, conjuncts, negation
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Shape
from rewrite_core.ir.primitives import Choice, Element, Read, Value
from rewrite_core.limits import LimitError
from rewrite_core.proof.facts import FACT_HOPS, sizes_read
from rewrite_core.proof.numbers import Namer

Subject = Literal["shape", "defined", "element", "offset"]
# Knowing less is always safe, and keeps a long chain from costing its square.
MOST_VALUES_ENTERED = 24
MOST_VALUES_NEAR = 32
MOST_WORK = 100_000


class WorkError(LimitError):
    """A proof has used up its work. Unlike a limit on time, this repeats."""


class Obligation(NamedTuple):
    subject: Subject
    claim: Condition
    facts: Facts
    op: Value  # the op that must be defined; otherwise the replacement
    at: Shape = ()  # the result element that is compared
    ends: tuple[Read, Read] | None = None  # where the two sides' elements come from


class Lemma(NamedTuple):
    """A question that saves a proof work: may `after` replace `before` as a whole? To answer no is always safe."""

    before: Value
    after: Value


@dataclass
class Prover:
    """What all the cases of a proof share. Each new case spends one unit of work for each condition it assumes.

    `is_defined` tells the values of the second side that are proved elsewhere not to be wholly poison.
    """

    name: Namer
    is_defined: Callable[[Value], bool] = lambda _: False
    asks_lemmas: bool = False
    most_work: int = MOST_WORK
    spent: int = 0
    _near: dict[Value, set[Value]] = field(default_factory=dict)

    def near(self, value: Value) -> set[Value]:
        """The first few values that this one is made of, by breadth."""
        if value not in self._near:
            found = [value]
            for known in found:
                if len(found) < MOST_VALUES_NEAR:
                    found += (operand for operand in known.operands if operand not in found)
            self._near[value] = set(found)
        return self._near[value]

    def spend(self, work: int) -> None:
        self.spent += work
        if self.spent > self.most_work:
            raise WorkError("the proof splits into too many cases")


class Case(NamedTuple):
    """`entered` holds values that are known not to be wholly poison, and `stated` what was assumed word for word."""

    facts: Facts
    prover: Prover
    entered: frozenset[Value] = frozenset()
    stated: frozenset[Condition] = frozenset()

    def assuming(self, *conditions: Condition) -> Case:
        parts = dict.fromkeys(part for condition in conditions for part in conjuncts(condition))
        new = [part for part in parts if part not in self.stated]
        if not new:
            return self
        self.prover.spend(len(self.stated) + len(new))
        return Case(self.facts.assuming(*new), self.prover, self.entered, self.stated.union(new))

    def entering(self, value: Value) -> Case:
        """Adds that the value is not wholly poison, and so neither are its strict operands."""
        if value in self.entered:
            return self
        if not (value.strict_operands or None in value.type.dims) and value.defined is True:
            return self
        found = [value]
        for known in found:
            if len(found) < MOST_VALUES_ENTERED:
                found += [o for o in dict.fromkeys(known.strict_operands) if o not in self.entered and o not in found]
        case = self.assuming(*(known.defined for known in found), *sizes_read(found, FACT_HOPS))
        earlier = self.entered if len(self.entered) < 2 * MOST_VALUES_ENTERED else ()
        return case._replace(entered=frozenset((*earlier, *found)))

    def unproved(self, condition: Condition) -> list[Condition]:
        """The parts of the condition that do not follow at once."""
        return [part for part in conjuncts(condition) if part not in self.stated and not self.facts.proves(part)]

    def arms(self, choice: Choice) -> list[tuple[Read, Case]]:
        """The arms that may be taken, each with the case in which it is."""
        if all(part in self.stated for part in conjuncts(negation(choice.condition))):
            return [(choice.otherwise, self)]
        if not self.unproved(choice.condition):
            return [(choice.then, self)]
        hit = self.assuming(choice.condition)
        if hit.facts.contradictory:
            return [(choice.otherwise, self)]
        return [(choice.otherwise, self.assuming(negation(choice.condition))), (choice.then, hit)]

    def decided(self, element: Element | None) -> Read | None:
        """The arm of a choice that is taken in this case, if that is known."""
        arms = self.arms(element) if isinstance(element, Choice) else []
        return arms[0][0] if len(arms) == 1 else None
