"""An upstream pattern as extra conditions over our rules, and a release of LLVM as a table of such patterns."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from rewrite_core.dialects import op_name
from rewrite_core.ir.primitives import Value
from rewrite_core.llvm.triggers import CANONICALIZE, FOLD, Trigger
from rewrite_core.rewrite.trace import Check, Harm

Uses = Callable[[Value], int]
Result = Literal["same", "offsets as constants", "different"]
Problem = str | Literal[False] | None


class Pattern(NamedTuple):
    """`ops` reads "consumer", "consumer of producer", or "consumer into producer" for an insert's destination.

    `rules` names those of our rules that make the same rewrite. `conditions` takes the consumer, the producer and a
    review, and builds nothing. `result` says how the ops that LLVM writes compare with the rule's.
    """

    name: str
    trigger: Trigger
    rules: str
    ops: str
    conditions: Callable[[Any, Any, "Review"], None] | None = None
    result: Result = "same"


@dataclass(slots=True)
class Review:
    """One pattern's conditions on one op. `producer` is the op itself for a pattern that looks at no other."""

    pattern: Pattern
    producer: Value
    uses: Uses
    neighbours: Sequence[Value] = ()  # the other ops of the function, where they are known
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
        if problem:
            self.failures.append(f"needs {condition}; {problem}")
        self.checks.append(Check(self.failures[-1], "fails") if problem else Check(f"needs {condition}", "holds"))
        return not self.failures

    def goes_wrong(self, harm: Harm, defect: Problem) -> None:
        """Counts only if the pattern gets this far."""
        if defect and not self.failures and not self.defect:
            self.harm, self.defect = harm, defect


class Release:
    """`cautions` takes a rule's name and the ops that it matched, and gives notes that belong to no one pattern.

    The table is complete for the ops that it names, under the rules that it names and `rules_without_pattern`.
    """

    def __init__(
        self,
        name: str,
        patterns: Iterable[Pattern],
        rules_without_pattern: Iterable[str],
        cautions: Callable[[str, Sequence[Value]], Iterable[str]],
    ) -> None:
        self.name, self.patterns, self.cautions = name, tuple(patterns), cautions
        self._rules = {*rules_without_pattern, *(rule for pattern in self.patterns for rule in pattern.rules.split())}
        self._ops = {name for pattern in self.patterns for name in pattern.ops.split()[::2]}
        self._by_ops: dict[str, list[Pattern]] = defaultdict(list)
        for pattern in self.patterns:
            self._by_ops[pattern.ops].append(pattern)

    def covers(self, rule: str, ops: Sequence[Value]) -> bool:
        """Whether it is known that LLVM does no more than the table says. An empty `rule` asks of the ops alone."""
        return (not rule or rule in self._rules) and all(op_name(op) in self._ops for op in ops)

    def candidates(self, op: Value) -> Iterator[tuple[Pattern, Value]]:
        """The patterns for these kinds of op, each with the producer that it looks at."""
        if (name := op_name(op)) not in self._ops:
            return
        for pattern in self._by_ops.get(name, ()):
            yield pattern, op
        for joint, producer in zip(("of", "into"), op.operands, strict=False):
            for pattern in self._by_ops.get(f"{name} {joint} {op_name(producer)}", ()):
                yield pattern, producer

    def firing(self, op: Value, uses: Uses, neighbours: Sequence[Value] = ()) -> list[Review]:
        """A fold leaves nothing to match, except under --canonicalize, which may change a producer first."""
        reviews = (review(pattern, op, producer, uses, neighbours) for pattern, producer in self.candidates(op))
        firing = [found for found in reviews if found.fires]
        folded = any(found.pattern.trigger is FOLD for found in firing)
        return [found for found in firing if not folded or found.runs_under(CANONICALIZE)]

    def firing_under(self, trigger: Trigger, ops: Sequence[Value], uses: Uses) -> list[tuple[Value, Review]]:
        """What the trigger starts with on a function of just these ops."""
        return [(op, found) for op in ops for found in self.firing(op, uses, ops) if found.runs_under(trigger)]


def review(pattern: Pattern, op: Value, producer: Value, uses: Uses, neighbours: Sequence[Value] = ()) -> Review:
    found = Review(pattern, producer, uses, neighbours)
    if pattern.conditions:
        pattern.conditions(op, producer, found)
    return found
