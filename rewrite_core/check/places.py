"""Where in a function something is: in which regions, under which branch conditions, and after which effects."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from rewrite_core.algebra.conditions import Condition, conjuncts
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.index import Compound, Index, Poly, Symbol
from rewrite_core.proof.cases import Case, Prover


class Gate:
    """A point just after an op with unknown effects. Such an op may never return, or may free a buffer."""


@dataclass(frozen=True)
class Induction:
    """`trip` counts a loop's iterations from 0, and the loop's variable, `name`, is `variable`."""

    name: str
    trip: Symbol
    variable: Index
    runs: Condition


@dataclass(frozen=True, eq=False)
class Frame:
    """The function's body, the body of a loop, or a block of the opaque op `opener`. Matched ones are shared."""

    parent: Frame | None = None
    depth: int = 0
    counter: Induction | None = None
    opener: str = ""

    def chain(self) -> Iterator[Frame]:
        """This frame and those around it."""
        frame: Frame | None = self
        while frame:
            yield frame
            frame = frame.parent


@dataclass(frozen=True, eq=False)
class Place:
    """`path` holds the conditions of the branches around the place, in all of its frames."""

    frame: Frame
    prover: Prover
    path: tuple[Condition, ...] = ()
    outer: Place | None = None  # one around it, whose facts it builds on

    @functools.cached_property
    def frames(self) -> frozenset[Frame]:
        return frozenset(self.frame.chain())

    @functools.cached_property
    def counters(self) -> list[Induction]:
        """Outermost first."""
        return [frame.counter for frame in self.frame.chain() if frame.counter][::-1]

    @functools.cached_property
    def case(self) -> Case:
        known = self.outer.case if self.outer else Case(Facts(), self.prover)
        return known.assuming(*(counter.runs for counter in self.counters), *self.path)

    @functools.cached_property
    def _inner(self) -> dict[tuple[Frame, Condition], Place]:
        """Both programs get the same places, and so share what is worked out at them."""
        return {}

    def _within(self, frame: Frame, condition: Condition) -> Place:
        if (frame, condition) not in self._inner:
            self._inner[frame, condition] = Place(frame, self.prover, (*self.path, *conjuncts(condition)), self)
        return self._inner[frame, condition]

    def under(self, condition: Condition) -> Place:
        return self._within(self.frame, condition)

    def inside(self, frame: Frame) -> Place:
        return self._within(frame, True)

    @functools.cached_property
    def _normal(self) -> Callable[[Index], Index]:
        return functools.cache(self.case.facts.normal)

    def simplified(self, index: Index) -> Index:
        """Without the divisions and choices that the loops and branches around decide."""
        if isinstance(index, Poly) and any(isinstance(atom, Compound) for term in index.terms for atom in term):
            return self._normal(index)
        return index

    @functools.cached_property
    def plainly_holds(self) -> Callable[[Condition], bool]:
        """Whether the loops and branches around the place imply a condition, as far as that shows without a solver."""
        case = self.case
        return functools.cache(lambda condition: not case.unproved(condition))

    def lies_in(self, other: Place) -> bool:
        """Whether all that holds at `other` plainly holds here."""
        return other.frame in self.frames and all(part in self.path for part in other.path)
