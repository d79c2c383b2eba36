"""Turns a failed proof into a counterexample that is real and small, where there is one."""

from collections.abc import Iterator

from rewrite_core.algebra.conditions import Condition, all_of, at_least, equal, implies
from rewrite_core.algebra.decide import decide
from rewrite_core.algebra.index import Index
from rewrite_core.check.pairing import Pairing
from rewrite_core.check.records import Demand, Unmet, Unmodelled
from rewrite_core.check.replay import Witness, replay
from rewrite_core.ir.control import Free, Opaque
from rewrite_core.ir.graph import cone


def obstacle(pairing: Pairing) -> Unmodelled | None:
    """An op that may rule out the inputs of a counterexample, by not returning or by not being defined."""
    has_choices = len(pairing.graph.free) > 1  # besides vscale
    for op in (op for ops in pairing.first.ops.values() for op in ops if op.conduct != "pure"):
        action = op.statement.actions[0] if op.statement.actions else None
        always_returns = isinstance(action, Opaque) and action.effects in ("traps", "reads", "writes")
        if not isinstance(action, Free) and (has_choices or not always_returns):
            return op
    return None


def refutable(pairing: Pairing) -> list[Unmet]:
    """The failures that a replay could show. After a loop or an op that differs, the second may not get to an op."""
    failures, is_in_step = [], True
    for problem in pairing.problems:
        if isinstance(problem, Unmet) and isinstance(problem.about, Demand):
            failures += [problem] if is_in_step else []
        elif isinstance(problem, Unmet) and any(problem.about is m for m in (*pairing.results, pairing.memories[0])):
            failures.append(problem)
        else:
            is_in_step = False
    return [failure for failure in failures if not _rests_on_leaves(pairing, failure)]


def _rests_on_leaves(pairing: Pairing, failure: Unmet) -> bool:
    """What a loop or an opaque op gave is not known on any input."""
    graph, (obligation, _) = pairing.graph, failure.refusal
    ends = [end.value for end in obligation.ends or ()] if obligation.subject == "element" else []
    return any(map(graph.is_unmodelled, ends))


def smallest_witness(pairing: Pairing, failures: list[Unmet]) -> Witness | None:
    """The one with the smallest numbers, among those of the most ordinary kind that exists."""
    for rank, preference in enumerate(_preferences(pairing) if failures else ()):
        found = []
        for failure in failures:
            obligation, first_decision = failure.refusal
            if rank and first_decision.status == "unknown":
                continue
            about = failure.about
            given = [
                implies(all_of(at.path), c) for at, c in pairing.first.requirements() if at.frame in about.place.frames
            ]
            if not isinstance(about, Demand):
                given += (implies(value.defined, value.strictly_defined) for value in cone([about.before]))
            decision = decide(obligation.claim, obligation.facts.assuming(preference, *given), True)
            if decision.status == "refuted":
                found.append(replay(pairing, failure, decision.model))
        if witnesses := [witness for witness in found if witness]:
            return min(witnesses, key=_size)
    return None


def _size(witness: Witness) -> int:
    return sum(abs(number) for number in witness.run.numbers.values() if isinstance(number, int))


def _preferences(pairing: Pairing) -> Iterator[Condition]:
    """No empty or poison value, and row-major buffers; strides that do not overlap; any strides; anything."""
    inputs = pairing.graph.inputs
    ops = pairing.ops_behind_first()
    sizes = (size for value in (*inputs, *ops) for size in value.shape if not isinstance(size, int))
    filled = all_of((*(at_least(size, 1) for size in sizes), *(op.defined for op in ops if op.defined is not False)))
    dense: list[Condition] = []
    forward: list[Condition] = []
    for value in inputs:
        if value.addressing and value.type.layout:
            span: Index = 1
            for size, stride in zip(value.shape[::-1], value.addressing.strides[::-1], strict=True):
                dense.append(isinstance(stride, int) or equal(stride, span))
                forward.append(isinstance(stride, int) or at_least(stride, span))
                span = stride * size
    choices = all_of((filled, *dense)), all_of((filled, *forward)), filled, True
    yield from (choice for choice in dict.fromkeys(choices) if choice is not False)
