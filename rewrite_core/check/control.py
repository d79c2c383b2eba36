"""Walks branches and loops. A branch gives a choice between its arms, and a loop of few trips is unrolled."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

from rewrite_core.algebra.conditions import all_of, at_least, negation, truth
from rewrite_core.algebra.index import Index, maximum
from rewrite_core.check.buffers import changed_slots
from rewrite_core.check.loops import SHARED, Bounds, Carried, Fold, Slot, State
from rewrite_core.check.places import Frame, Place
from rewrite_core.ir.control import Branch, Loop, Statement
from rewrite_core.ir.primitives import Value
from rewrite_core.proof.numbers import Numbered

if TYPE_CHECKING:
    from rewrite_core.check.walk import Walk

WORK_PER_UNROLLED_OP = 20


def walk_branch(walk: Walk, branch: Branch, statement: Statement) -> None:
    chosen, validity = walk.number_of(walk.environment.value(branch.condition))
    walk.require(statement, validity, lambda _: "its condition is poison")
    condition = truth(walk.place.simplified(chosen))
    slots = [SHARED, *changed_slots(walk, [arm for arm in (branch.then, branch.otherwise) if arm])]
    start, gates, outcomes = {slot: walk.memory[slot] for slot in slots}, walk.gates, []
    for arm, taken in ((branch.then, condition), (branch.otherwise, negation(condition))):
        if taken is not False:
            walk.memory |= start
            walk.gates = gates
            with walk.inside(walk.place.under(taken)):
                values = walk.block(arm).values if arm else ()
            outcomes.append((values, [walk.memory[slot] for slot in slots], walk.gates))
    (then, then_memory, then_gates), (otherwise, other_memory, other_gates) = outcomes[0], outcomes[-1]
    either = functools.partial(walk.graph.either, condition)
    walk.bind_all(branch.results, list(map(either, then, otherwise)))
    walk.memory |= zip(slots, map(either, then_memory, other_memory), strict=True)
    walk.gates = then_gates | other_gates


def _bounds(walk: Walk, statement: Statement, loop: Loop, level: int) -> Bounds:
    environment, (lowers, uppers, step) = walk.environment, loop.ranges[level]
    bounds = Bounds(
        functools.reduce(maximum, map(environment.index, lowers)),
        tuple(dict.fromkeys(map(environment.index, uppers))),
        environment.index(step),
    )
    needs = all_of((at_least(bounds.step, 1), environment.validity([*lowers, *uppers, step])))
    walk.require(statement, needs, lambda _: "its step is not positive, or a bound is poison")
    return bounds


def walk_loop(walk: Walk, statement: Statement, loop: Loop, level: int, values: list[Value]) -> list[Value]:
    """A loop of several ranges is a nest of loops, of which this walks the one at `level`."""
    arguments = loop.body.arguments[len(loop.ranges) :]
    if level == len(loop.ranges):
        walk.bind_all(arguments, values)
        return list(walk.block(loop.body).values)
    bounds, variable = _bounds(walk, statement, loop, level), loop.body.arguments[level]
    assert variable

    def once(place: Place, number: Index, given: list[Value]) -> list[Value]:
        with walk.inside(place):
            walk.environment.bind(variable, walk.graph.scalar(variable.type, Numbered(number)))
            return walk_loop(walk, statement, loop, level + 1, given)

    trips = bounds.few_trips(walk.place, walk.trips_to_unroll(loop))
    if trips is not None:
        for trip in range(trips):
            walk.place.prover.spend(WORK_PER_UNROLLED_OP * len(loop.body.statements) if trip else 0)
            values = once(walk.place, bounds.variable(trip), values)
        return values
    carried: dict[Slot, Carried] = {}
    for number, (argument, result) in enumerate(zip(arguments, loop.results, strict=True)):
        if argument and not walk.survey.passes_on(argument):
            sizes = values[number].shape if walk.survey.keeps_shape(argument) and None in argument.type.dims else None
            carried[number] = Carried(argument.type, argument.site, result.site, sizes)
    place = walk.place

    def with_state(state: State) -> list[Value]:
        walk.memory |= {slot: value for slot, value in state.items() if not isinstance(slot, int)}
        return [state.get(number, value) for number, value in enumerate(values)]

    def iterate(frame: Frame, number: Index, state: State) -> State:
        given = once(place.inside(frame), number, with_state(state))
        return {slot: given[slot] if isinstance(slot, int) else walk.memory[slot] for slot in state}

    slots = changed_slots(walk, [loop.body])
    initial: State = {slot: values[slot] if isinstance(slot, int) else walk.memory[slot] for slot in (*carried, *slots)}
    is_needed = bool(slots) or any(result.site in walk.survey.used for result in loop.results)
    has_events = walk.survey.conduct[loop.body].has_events
    fold = Fold(
        statement, variable.name, bounds, loop.parallel, has_events, is_needed, place, initial, carried, iterate
    )
    return with_state(walk.fold(fold))
