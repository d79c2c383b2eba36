"""Where in a function something is: in which regions, under which branch conditions, and after which effects."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from dataclasses import dataclass

from rewrite_core.algebra.conditions import Condition, conjuncts
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.index import Index, Symbol
from rewrite_core.proof.cases import Case, Prover


class Gate:
    """A point just after an op with unknown effects. Such an op may never return, or may free a buffer."""


@dataclass(frozen=True)
class Counter:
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
    counter: Counter | None = None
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

    @functools.cached_property
    def frames(self) -> frozenset[Frame]:
        return frozenset(self.frame.chain())

    @functools.cached_property
    def counters(self) -> list[Counter]:
        """Outermost first."""
        return [frame.counter for frame in self.frame.chain() if frame.counter][::-1]

    @functools.cached_property
    def case(self) -> Case:
        return Case(Facts(), self.prover).assuming(*(counter.runs for counter in self.counters), *self.path)

    def under(self, condition: Condition) -> Place:
        return Place(self.frame, self.prover, (*self.path, *conjuncts(condition)))

    def inside(self, frame: Frame) -> Place:
        return Place(frame, self.prover, self.path)

    def lies_in(self, other: Place) -> bool:
        """Whether all that holds at `other` plainly holds here."""
        return other.frame in self.frames and all(part in self.path for part in other.path)
