"""All that is known of one op, in one place."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

from rewrite_core.algebra.conditions import Condition
from rewrite_core.algebra.geometry import Shape
from rewrite_core.algebra.site import UNNAMED, Site
from rewrite_core.ir.control import Action, Body, Require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.operation import Effects, Operation
from rewrite_core.ir.primitives import Allocation, Clobber, Load, Requirement, Unknown, Value, Write
from rewrite_core.ir.primitives.movement import open_bounds
from rewrite_core.ir.primitives.value import IndexMap
from rewrite_core.ir.sweep import Sweep, Visit
from rewrite_core.ir.types import MEMORY, Type, show_types, types_differ


class Slot(NamedTuple):
    """A named group of operands. Those of kind `index` reach a definition as expressions, the others as values."""

    name: str
    kind: Literal["value", "index"]
    count: Literal["one", "optional", "many"]  # type: ignore[assignment]


class OpFormat(Protocol):
    """What `rewrite_core.syntax.format.Format` shows to the rooms below it."""

    @property
    def slots(self) -> Sequence[Slot]: ...


class Inferred(NamedTuple):
    """Result types with which an op is valid. `remark` tells them from the other choices."""

    types: tuple[Type, ...]
    derivation: Sequence[str] = ()
    remark: str = ""


class Spelling(NamedTuple):
    """A bare `primitive` for which `applies` is true is this op, with these `fields`."""

    primitive: type[Value]
    applies: Callable[[Any], bool]
    fields: Callable[[Any], Mapping[str, Any]]


class Context:
    """What an op does besides giving its results."""

    def __init__(self, memory: Value, results: Sequence[Site] = ()) -> None:
        self.memory = memory
        self.actions: list[Action] = []
        self.requirements: list[Requirement] = []
        self.mismatches: list[tuple[Operation, str]] = []
        self._results = results

    def poison_unless(self, requirement: Requirement) -> None:
        """For a condition of the op that none of its primitives has."""
        if requirement.condition is not True:
            self.requirements.append(requirement)

    def overwrite(self, destination: Value) -> None:
        """A tensor's elements may go unread, but once bufferized the op writes there, so it must be in bounds."""
        self.requirements += open_bounds(destination)

    def undefined_unless(self, condition: Condition, explain: Callable[[IndexMap], str]) -> None:
        if condition is not True:
            self.actions.append(Require(Requirement(condition, "bounds", explain)))

    def require_types(self, body: Body, types: Sequence[Type], what: str) -> None:
        """Reports an error at a terminator that hands over other types. The op around it keeps its meaning."""
        given = [value.type for value in body.results]
        if types_differ(given, types):
            self.mismatches.append((body.statements[-1].op, f"{what} {show_types(types)}, not {show_types(given)}"))

    def load(self, view: Value, type_: Type, mask: Value | None = None) -> Value:
        self.actions.append(loaded := Load(type_, self.memory, view, mask))
        return loaded

    def write(self, view: Value, value: Value, mask: Value | None = None) -> None:
        self.actions.append(written := Write(MEMORY, self.memory, view, mask, value))
        self.memory = written

    def sweep(
        self,
        kind: str,
        sizes: Shape,
        inputs: Sequence[tuple[Value, Shape]],
        outputs: Sequence[tuple[Value | None, Shape]],
    ) -> None:
        """Says that the op makes its loads and writes element by element, in loops of `sizes`. Call it after them.

        Each operand is what was read of it, and the element that an iteration touches. Only loads count.
        """
        writes = [action for action in self.actions if isinstance(action, Write)]
        if writes:
            read = tuple(Visit(value, at) for value, at in inputs if value in self.actions and isinstance(value, Load))
            written = tuple(Visit(write, at) for write, (_, at) in zip(writes, outputs, strict=True))
            updated = tuple(value if isinstance(value, Load) else None for value, _ in outputs)
            self.actions.insert(self.actions.index(writes[0]), Sweep(kind, sizes, read, written, updated))

    def allocate(self, buffer: Allocation) -> Value:
        self.actions.append(buffer)
        return buffer

    def perform(self, action: Action, may_write: bool) -> None:
        self.actions.append(action)
        if may_write:
            self.memory = Clobber.new()

    def unknown_results(self, types: Sequence[Type]) -> tuple[Value, ...]:
        """The op's results as leaves, for a loop, a branch or a call."""
        sites = [*self._results, *(Site(UNNAMED, 0) for _ in types[len(self._results) :])]
        return tuple(map(Unknown.of, types, sites))


@dataclass(frozen=True, eq=False, kw_only=True)
class OpDefinition:
    """No part has a default, so a forgotten one fails at import and not as a false proof.

    `effects` is the most that the op can do; an op that reads or writes is pure where no operand is a memref.
    `infer` lists the valid result types, the likeliest first. It serves type repair, new ops, and forms that do not
    spell their result type. It may find none. `verify` raises `InvalidError` where LLVM 22's verifier rejects the op.
    `meaning` runs only on verified ops. It gives the results as primitives, or raises `NotModelledError`.
    `spelling` is for an op that is exactly one primitive, so that rules can match and build it as that.
    """

    name: str
    format: OpFormat
    effects: Effects
    infer: Callable[[Instance], Iterable[Inferred]]
    verify: Callable[[Instance], None]
    meaning: Callable[[Instance, Context], Sequence[Value]]
    spelling: Spelling | None


def cannot_infer(_: Instance) -> Iterable[Inferred]:
    """For an op whose result type is a choice, as a cast's is."""
    return ()


def no_results(_: Instance) -> Iterable[Inferred]:
    return [Inferred(())]
