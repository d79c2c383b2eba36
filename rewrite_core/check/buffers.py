"""What allocating, touching and freeing a buffer do to a walk's memory."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rewrite_core.algebra.conditions import all_of
from rewrite_core.check.loops import SHARED, Slot
from rewrite_core.check.report import UnsureError
from rewrite_core.check.unmodelled import walk_unmodelled
from rewrite_core.ir.control import Body, Statement
from rewrite_core.ir.primitives import Allocation, Empty, Load, Value, Write, buffer_of
from rewrite_core.ir.types import MEMORY
from rewrite_core.proof.facts import relied_on

if TYPE_CHECKING:
    from rewrite_core.check.walk import Walk


def _slot(walk: Walk, buffer: Value) -> Slot:
    return buffer if buffer in walk.memory else SHARED


def walk_access(walk: Walk, access: Load | Write, statement: Statement) -> None:
    environment = walk.environment
    view, mask = environment.value(access.view), access.mask and environment.value(access.mask)
    footprint = walk.accesses.footprint(view, mask, walk.place)
    needs = [footprint.requirement, *(environment.condition(own.condition) for own in access.open_requirements)]
    if statement.memory_after.site and statement.memory_after is statement.value:
        needs += (environment.condition(own.condition) for own in statement.memory_after.open_requirements)
    walk.require(statement, all_of(needs), lambda _: "it touches an element that lies outside its memref")
    slot = _slot(walk, footprint.buffer)
    if isinstance(access, Write) and None in access.value.type.dims:
        given = relied_on(environment.value(access.value, walk.required))
        fits = (own.condition for value in given for own in value.open_requirements if own.about == "size")
        footprint = footprint._replace(implied=all_of((footprint.implied, *fits)))
    walk.touch(statement, footprint, walk.memory[slot] is walk.freed)
    if isinstance(access, Load):
        environment.bind(access, walk.accesses.fetch(footprint, walk.memory[slot], access.type))
    elif slot not in walk.dead:
        value = environment.lookup(access) or environment.value(access.value, walk.required)  # see overlap.py
        walk.memory[slot] = walk.accesses.store(footprint, walk.memory[slot], value, walk.place.case)
        walk.stored.append(walk.memory[slot])


def allocate(walk: Walk, source: Allocation, statement: Statement) -> None:
    """Two allocations are one if they are alike, and come in the same order among their likes."""
    environment, survey = walk.environment, walk.survey
    buffer = source.mapped(environment.value, environment.index).named(next(iter(statement.op.results), None))
    role = survey.is_private(source), survey.is_dead(source), source in survey.returned
    outlives = source in survey.returned or not survey.is_private(source)
    kind = outlives and statement.op.name, buffer.type.element, buffer.type.attribute, buffer.shape, buffer.addressing
    key = kind, role, walk.place.frame.depth
    walk.allocations[key] += 1
    shared = walk.graph.allocation((key, walk.allocations[key]), buffer)
    environment.bind(source, walk.graph.guarded(shared, environment.validity(source.indices)))
    if survey.is_private(source):
        walk.memory[shared] = walk.graph.intern(Empty(MEMORY, ()))
    if survey.is_dead(source):
        walk.dead.add(shared)


def free(walk: Walk, view: Value, statement: Statement) -> None:
    slot = _slot(walk, buffer_of(view))
    if slot is SHARED:
        walk_unmodelled(walk, statement, statement.op.name, "any", (), ())
    elif walk.memory[slot] is walk.freed:
        raise UnsureError(f"{statement.op.operands[0].site.name} is freed twice")
    else:
        walk.memory[slot] = walk.freed


def changed_slots(walk: Walk, bodies: Sequence[Body]) -> list[Slot]:
    """The memory that the blocks may change. A buffer that they allocate themselves has no slot yet."""
    conduct = walk.survey.conduct_of(bodies)
    slots: set[Slot] = {SHARED} if conduct.has_events else set()
    for buffer in map(walk.survey.buffer, conduct.written):
        if not walk.survey.is_private(buffer):
            slots.add(SHARED)
        elif (node := walk.environment.lookup(buffer)) and buffer_of(node) not in walk.dead:
            slots.add(buffer_of(node))
    return sorted(slots, key=lambda slot: walk.graph.buffer_number(slot) if isinstance(slot, Value) else -1)
