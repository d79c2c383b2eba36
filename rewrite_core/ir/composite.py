"""The result of an op whose meaning takes several primitives, as one value that rules can match and build."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

from rewrite_core.algebra.conditions import Condition, all_of, equal
from rewrite_core.algebra.geometry import Shape
from rewrite_core.algebra.index import Index
from rewrite_core.algebra.notation import show_shape
from rewrite_core.algebra.site import Site
from rewrite_core.ir.control import Action, Body, External, Require
from rewrite_core.ir.definition import Context, OpDefinition
from rewrite_core.ir.errors import InvalidError
from rewrite_core.ir.graph import cone
from rewrite_core.ir.instance import Bodies, Instance
from rewrite_core.ir.primitives import (
    Addressing,
    Apply,
    Clobber,
    Element,
    Read,
    Reduce,
    Requirement,
    Select,
    Value,
)
from rewrite_core.ir.primitives.value import IndexMap, OperandMap, declared_shape
from rewrite_core.ir.types import MEMORY, Type
from rewrite_core.records import record


@record(eq=False)
class Composite(Value):
    """Result `result` of `op`, or with type `MEMORY` the memory that it leaves. Its elements are `expansion`'s.

    It is wholly poison where one of `own_requirements` fails, or a requirement of any primitive in `inner`.
    Where an op repeats another, it is not expanded until something looks inside.
    """

    op: Instance
    result: int
    given: Value | None  # its expansion, or None in a repeat
    memory: Value | None  # the state before it, if it touches memory
    actions: tuple[Action, ...]
    own_requirements: tuple[Requirement, ...]

    @functools.cached_property
    def expansion(self) -> Value:
        return self.given or self.op.definition.meaning(self.op, Context(Clobber.new()))[self.result]

    @property
    def computes(self) -> bool:
        """Whether it makes any element that is not a copy of another."""
        return self.first._computes

    @functools.cached_property
    def _computes(self) -> bool:
        return any(isinstance(primitive, (Apply, Reduce, Select)) for primitive in self.inner)

    @property
    def first(self) -> Composite:
        """The op to ask for what all its repeats have in common, so that those need not be expanded."""
        return self.model if self.given is None and isinstance(self.model, Composite) else self

    def _can_repeat(self) -> bool:
        return not self.actions and not self.own_requirements

    def repeated(self, operands: Mapping[Value, Value], site: Site | None) -> Self:
        own = tuple([operands[operand] for operand in self.operands])
        growth = self.depth - max([operand.depth for operand in self.operands], default=0)
        depth = max([operand.depth for operand in own], default=0) + growth
        twin = self.named(site)
        twin.__dict__.update(op=self.op.repeated(operands), given=None, operands=own, depth=depth)
        twin.__dict__.pop("expansion", None)
        twin.__dict__.pop("inner", None)
        return twin

    @functools.cached_property
    def operands(self) -> tuple[Value, ...]:
        return (*self.op.operands, self.memory) if self.memory else self.op.operands

    @functools.cached_property
    def indices(self) -> Shape:
        return self.op.index_operands

    @functools.cached_property
    def inner(self) -> list[Value]:
        """The primitives of its meaning, operands first."""
        outside = set(self.operands)
        return cone([self.expansion], lambda value: value.site is None and value not in outside)

    @property
    def strict_operands(self) -> tuple[Value, ...]:
        first = self.first
        if first is self:
            return self._strict_operands
        own = dict(zip(first.operands, self.operands, strict=True))
        return tuple([own.get(operand, operand) for operand in first._strict_operands])

    @functools.cached_property
    def _strict_operands(self) -> tuple[Value, ...]:
        inner = set(self.inner)
        reached = cone([self.expansion], lambda _: True, lambda v: v.strict_operands if v in inner else ())
        return tuple(value for value in reached if value not in inner)

    def _depth(self) -> int:
        """Enough for any of its operands to be the deepest, as in a repeat."""
        deepest = max([operand.depth for operand in self.operands], default=0)
        return max(deepest + len(self.inner), self.expansion.depth) + 1

    def _shape(self) -> Shape:
        return declared_shape(self.type, self.expansion.shape) if self.type.ranked else self.expansion.shape

    def _addressing(self) -> Addressing | None:
        return self.expansion.addressing

    def requirements(self) -> Iterator[Requirement]:
        def explain(number: IndexMap) -> str:
            return f"its result is {show_shape(map(number, self.expansion.shape))}, so it cannot have type {self.type}"

        yield from (action.requirement for action in self.actions if isinstance(action, Require))
        yield from self.own_requirements
        for primitive in self.inner:
            yield from primitive.open_requirements
        yield Requirement(all_of(map(equal, self.shape, self.expansion.shape)), "size", explain)

    @property
    def destination_bounds(self) -> tuple[Requirement, ...]:
        return tuple([own for own in self.own_requirements if own.about == "destination"])

    @property
    def formula(self) -> Index | None:
        if self.type.kind != "scalar":
            return None
        return self.expansion.number if self.expansion.site else self.expansion.formula

    @property
    def validity(self) -> Condition:
        return self.expansion.validity

    def read(self, at: Shape) -> Element:
        return Read(self.expansion, at)

    def mapped(self, operands: OperandMap, indices: IndexMap) -> Self:
        """Gives the op its meaning again. Its regions keep the values that they use from outside."""
        return self._as(self.op.mapped(operands, indices), self.memory and operands(self.memory))

    def changed(self, **fields: Any) -> Self:
        """With fields that stand for the same as the old ones, so that it need not be verified again."""
        return self._as(self.op.changed(**fields), self.memory)

    def _as(self, op: Instance, memory: Value | None) -> Self:
        context = Context(memory or Clobber.new())
        before = context.memory
        results = op.definition.meaning(op, context)
        return wrap(op, results, before, context)[self.result].named(self.site)  # type: ignore[return-value]


def wrap(op: Instance, results: Sequence[Value], memory: Value, context: Context) -> list[Composite]:
    """Each result as a `Composite`, and last the memory if the op writes. `memory` is the state before the op."""
    actions, requirements = tuple(context.actions), tuple(context.requirements)
    touched = memory if any(not isinstance(action, (Require, External)) for action in actions) else None
    if op.regions:
        op = replace(op, regions=Bodies(tuple(op.blocks(number) for number in range(len(op.regions)))))
    typed = list(zip(op.result_types, results, strict=True))
    if context.memory is not memory:
        typed.append((MEMORY, context.memory))
    return [Composite(type_, op, n, value, touched, actions, requirements) for n, (type_, value) in enumerate(typed)]


def compose(
    definition: OpDefinition,
    result_types: Sequence[Type] | None = None,
    bodies: Sequence[Body] = (),
    memory: Value | None = None,
    /,
    **fields: Any,
) -> Composite:
    """A new op for a rule: its first result, or the memory that it leaves. It is verified, and its type inferred."""
    op = Instance(definition, fields, tuple(result_types or ()), Bodies(tuple((body,) for body in bodies)))
    if result_types is None:
        inferred = next(iter(definition.infer(op)), None)
        if not inferred:
            raise InvalidError(f"{definition.name} has no valid result type on these operands")
        op = replace(op, result_types=inferred.types)
    definition.verify(op)
    before = memory or Clobber.new()
    context = Context(before)
    return wrap(op, definition.meaning(op, context), before, context)[0]


def unwrapped(value: Value) -> Value:
    """The primitive at the top of a value's meaning."""
    while isinstance(value, Composite):
        value = value.expansion
    return value
