"""An upstream pattern as extra conditions over our rules, and a release of LLVM as a table of such patterns."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from rewrite_core.dialects import op_name
from rewrite_core.ir.control import Statement
from rewrite_core.ir.primitives import Value
from rewrite_core.llvm.triggers import CANONICALIZE, FOLD, Trigger
from rewrite_core.rewrite.trace import Check, Harm

Uses = Callable[[Value], int]
Result = Literal["same", "offsets as constants", "different"]
Conditions = Callable[[Any, Any, "Review"], None]
Problem = str | Literal[False] | None


class Pattern(NamedTuple):
    """`ops` reads "consumer", "consumer of producer", or "consumer into producer" for its second operand.

    A producer may be written `dialect.*`.
    `rules` names those of our rules that make the same rewrite. `conditions` takes the consumer, the producer and a
    review, and builds nothing. `result` says how the ops that LLVM writes compare with the rule's.
    """

    name: str
    trigger: Trigger
    rules: str
    ops: str
    conditions: Conditions | None = None
    result: Result = "same"
    repeats: bool = False  # it goes on to the producer's own producer, whatever it did to the op before


class _DoesNotFireError(Exception):
    pass


@dataclass(slots=True)
class Review:
    """One pattern's conditions on one op. `producer` is the op itself for a pattern that looks at no other."""

    pattern: Pattern
    producer: Value
    uses: Uses
    neighbours: Sequence[Value] = ()  # the other ops of the function, where they are known
    stops_early: bool = False  # at the first condition that fails, and then it keeps no `checks`
    checks: list[Check] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    harm: Harm | None = None
    defect: str | None = None
    departs: bool = False  # here its result is not the rule's, though it usually is

    @property
    def fires(self) -> bool:
        return not self.failures

    def runs_under(self, trigger: Trigger) -> bool:
        return self.pattern.trigger is FOLD or self.pattern.trigger.flags == trigger.flags

    def need(self, condition: str, problem: Problem) -> bool:
        """`problem` says, with the numbers, how the ops fall short. Answers whether all conditions so far hold."""
        if self.stops_early:
            if problem:
                raise _DoesNotFireError
            return True
        if problem:
            self.failures.append(f"needs {condition}; {problem}")
        self.checks.append(Check(self.failures[-1], "fails") if problem else Check(f"needs {condition}", "holds"))
        return not self.failures

    def goes_wrong(self, harm: Harm, defect: Problem) -> None:
        """Counts only if the pattern gets this far."""
        if defect and not self.failures and not self.defect:
            self.harm, self.defect = harm, defect


def _names(op: Value) -> tuple[str, str]:
    """The op's name, and `dialect.*`."""
    name = op_name(op)
    return name, f"{name.partition('.')[0]}.*"


def _shapes_around(op: Value) -> Iterator[tuple[str, Value]]:
    """Each way to write the op and one producer as a pattern's `ops`."""
    name = op_name(op)
    yield name, op
    for joint, producer in zip(("of", "into"), op.operands, strict=False):
        for producer_name in _names(producer):
            yield f"{name} {joint} {producer_name}", producer


class CompleteTable:
    """All of LLVM's patterns for the ops that they name, under the rules that they name and `rules_without_pattern`."""

    def __init__(self, patterns: Sequence[Pattern], rules_without_pattern: Iterable[str]) -> None:
        self.patterns = patterns
        self._rules = {*rules_without_pattern, *(rule for pattern in patterns for rule in pattern.rules.split())}
        self._ops = {name for pattern in patterns for name in pattern.ops.split()[::2]}

    def covers(self, rule: str, ops: Sequence[Value]) -> bool:
        """An empty `rule` asks of the ops alone."""
        return (not rule or rule in self._rules) and all(op_name(op) in self._ops for op in ops)


class TableOfPairs:
    """LLVM's patterns for just the rules and ops that they name, and for the rules and ops in `without_pattern`."""

    def __init__(self, patterns: Sequence[Pattern], without_pattern: Iterable[tuple[str, str]]) -> None:
        self.patterns = patterns
        self._known = {*without_pattern, *((rule, p.ops) for p in patterns for rule in p.rules.split())}
        self._repeating = {(p.rules, *p.ops.split()[::2]): p for p in patterns if p.repeats}

    def covers(self, rule: str, ops: Sequence[Value]) -> bool:
        if len(ops) > 2:
            return bool(self.in_turn(rule, ops))
        if any(op.type.kind == "vector" and op_name(op).startswith(("arith.", "math.")) for op in ops):
            return False  # the vector dialect has patterns of its own for those
        return any((rule, shape) in self._known for shape, producer in _shapes_around(ops[-1]) if producer is ops[0])

    def in_turn(self, rule: str, ops: Sequence[Value]) -> list[tuple[Pattern, Value]]:
        """The pattern that takes the last op past each producer, nearest first. Empty unless each has one."""
        name = op_name(ops[-1])
        found = [(self._repeating.get((rule, name, op_name(producer))), producer) for producer in ops[-2::-1]]
        known = [(pattern, producer) for pattern, producer in found if pattern]
        return known if len(known) == len(found) else []


class Release:
    """`cautions` takes a rule's name and the ops that it matched, and gives notes that belong to no one pattern.

    `other_faults` reviews an op for the defects of transformations that are not in the tables.
    """

    def __init__(
        self,
        name: str,
        complete: CompleteTable,
        pairs: TableOfPairs,
        cautions: Callable[[str, Sequence[Value]], Iterable[str]],
        other_faults: Callable[[Statement, Uses], Iterable[Review]],
    ) -> None:
        self.other_faults = other_faults
        self.name, self.complete, self.pairs, self.cautions = name, complete, pairs, cautions
        self.patterns = (*complete.patterns, *pairs.patterns)
        self._consumers = {pattern.ops.split()[0] for pattern in self.patterns}
        self._by_ops: dict[str, list[Pattern]] = defaultdict(list)
        for pattern in self.patterns:
            self._by_ops[pattern.ops].append(pattern)

    def covers(self, rule: str, ops: Sequence[Value]) -> bool:
        """Whether it is known what LLVM does with these ops in the rule's place."""
        return self.complete.covers(rule, ops) or self.pairs.covers(rule, ops)

    def has_patterns_for(self, op: Value) -> bool:
        return op_name(op) in self._consumers

    def candidates(self, op: Value) -> Iterator[tuple[Pattern, Value]]:
        """The patterns for these kinds of op, each with the producer that it looks at."""
        if not self.has_patterns_for(op):
            return
        for shape, producer in _shapes_around(op):
            for pattern in self._by_ops.get(shape, ()):
                yield pattern, producer

    def firing(self, op: Value, uses: Uses, neighbours: Sequence[Value] = ()) -> list[Review]:
        """A fold leaves nothing to match, except under --canonicalize, which may change a producer first."""
        firing = []
        for pattern, producer in self.candidates(op):
            try:
                firing.append(_filled(Review(pattern, producer, uses, neighbours, stops_early=True), op))
            except _DoesNotFireError:
                continue
        folded = any(found.pattern.trigger is FOLD for found in firing)
        return [found for found in firing if not folded or found.runs_under(CANONICALIZE)]

    def firing_under(self, trigger: Trigger, ops: Sequence[Value], uses: Uses) -> list[tuple[Value, Review]]:
        """What the trigger starts with on a function of just these ops."""
        return [(op, found) for op in ops for found in self.firing(op, uses, ops) if found.runs_under(trigger)]


def review(pattern: Pattern, op: Value, producer: Value, uses: Uses) -> Review:
    return _filled(Review(pattern, producer, uses), op)


def _filled(found: Review, op: Value) -> Review:
    if found.pattern.conditions:
        found.pattern.conditions(op, found.producer, found)
    return found
