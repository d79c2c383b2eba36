"""Two units brought onto one graph, ready to be proved."""

from collections.abc import Iterator, Sequence

from rewrite_core.algebra.site import Site
from rewrite_core.check.graph import Graph, buffer_of
from rewrite_core.check.names import UnsureError
from rewrite_core.check.results import Matcher
from rewrite_core.check.side import Side, Step
from rewrite_core.check.skeleton import Block, Skeleton, align
from rewrite_core.check.units import Unit
from rewrite_core.ir.ops import Value
from rewrite_core.syntax.assumptions import Assumption
from rewrite_core.syntax.document import Statement
from rewrite_core.syntax.scope import Scope


class Pairing:
    def __init__(self, before: Unit, after: Unit) -> None:
        self.skeleton, theirs = Skeleton(before), Skeleton(after)
        align(self.skeleton, theirs)
        self.graph = Graph()
        self.before = Side(self.skeleton, self.graph, self.skeleton)
        self.after = Side(theirs, self.graph, self.skeleton)
        self.matcher = Matcher(self.before, self.after)
        self.matches, self.doubts = self.matcher.matches, self.matcher.doubts
        if after.function and (undefined := sorted(theirs.names.free - self.skeleton.names.free)):
            raise UnsureError(f"the second function uses {undefined[0]}, which it does not define")
        self._check_loads()

    def _check_loads(self) -> None:
        """A buffer may have been freed, unless the first program reads it at the same time."""
        alive = {buffer for _, buffer in _loads(self.before)}
        for step, buffer in _loads(self.after):
            if step.place.epoch and buffer not in alive:
                line = self.after.unit.line(step.site.position)
                self.doubts.append(
                    f"memref.load {step.site.name} (after, line {line}) reads memory that other ops may have changed, "
                    "at a point where the first program does not read it"
                )

    def assumed(self, assumptions: Sequence[Assumption]) -> list[Step]:
        """Each assumption, from the first place in each block where its names have a meaning."""
        unit, steps = self.before.unit, []
        if not assumptions:
            return []
        scope = Scope(None, unit.start)
        free = (b for b in unit.document.bindings if b.free and unit.start <= b.position < unit.end)
        scope.names = {binding.name: binding for binding in (unit.function.arguments if unit.function else free)}
        spots = [(Statement("", unit.end, [], scope), self.skeleton.entry)]
        spots += [(step.statement, step.place) for step in self.before.steps if step.statement]
        for assumption in assumptions:
            covered: set[Block] = set()
            for statement, place in spots:
                if covered.isdisjoint(place.block.chain()):
                    condition = self.before.assumption(assumption, statement)
                    if condition is not None:
                        covered.add(place.block)
                        site = Site(assumption.text, statement.start)
                        steps.append(Step("the assumption", site, place, condition))
        return steps


def _loads(side: Side) -> Iterator[tuple[Step, Value]]:
    for step in side.steps:
        if step.name == "memref.load" and step.value and step.place.epoch:
            yield step, buffer_of(step.value)
