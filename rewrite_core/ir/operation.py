"""The structure of a text: every op, opaque ones too, with its operands, results, regions and effects."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from rewrite_core.algebra.site import Site
from rewrite_core.ir.scope import Scope
from rewrite_core.ir.types import Type

if TYPE_CHECKING:
    from rewrite_core.ir.definition import OpDefinition

Span = tuple[int, int]
# pure: gives values, or poison. traps: may also be undefined at once. reads, writes: memory; allocating and freeing
# count as writing. regions: whatever the ops in its regions do. ends: it ends a block. any: it may also never return.
Effects = Literal["pure", "traps", "reads", "writes", "regions", "ends", "any"]


class Use(NamedTuple):
    """A value's name in the text. `type` is what the op says of it, at `type_span` if it spells that out."""

    start: int
    end: int
    site: Site
    type: Type | None = None
    type_span: Span | None = None


class Parameter(NamedTuple):
    """An argument of a block."""

    site: Site
    type: Type | None
    type_span: Span | None = None


class Block(NamedTuple):
    label: str
    parameters: tuple[Parameter, ...]
    operations: tuple[Operation, ...]


class Region(NamedTuple):
    blocks: tuple[Block, ...]
    span: Span
    scope: Scope

    @property
    def operations(self) -> list[Operation]:
        return [op for block in self.blocks for op in block.operations]


@dataclass(eq=False, slots=True)
class Operation:
    """One op as the parser found it. Nothing changes it afterwards.

    With a `definition`, `fields` holds its operands and attributes by name, the same for the custom and the generic
    form. Without one it is opaque: `operands` are the names that it mentions outside its regions, in text order.
    """

    name: str
    operands: tuple[Use, ...]
    results: tuple[Site, ...]
    result_types: tuple[Type, ...] | None  # None where the text does not spell them
    fields: Mapping[str, Any]
    regions: tuple[Region, ...]
    effects: Effects
    definition: OpDefinition | None
    span: Span  # from its first result's name, and without its location
    name_start: int
    scope: Scope
    generic: bool
    attributes: str  # the discardable ones, as a dictionary to carry over to a rewritten op
    location: str  # the ` loc(...)` that follows the span
    spans: Mapping[str, Span]  # of the fields that a fix can replace, and of the "result" type
    original: Operation | None = None  # an earlier op whose text is the same but for the names

    @property
    def start(self) -> int:
        return self.span[0]

    @property
    def end(self) -> int:
        return self.span[1]

    @property
    def result_name(self) -> str | None:
        """The name before the equals sign, or the first of several."""
        return self.results[0].name.partition("#")[0] if self.results else None

    @property
    def inner(self) -> Iterator[Operation]:
        """The ops directly in its regions."""
        return (op for region in self.regions for op in region.operations)


def walk(operations: Iterable[Operation]) -> Iterator[Operation]:
    """Each op and the ops inside it, in text order."""
    stack = list(operations)[::-1]
    while stack:
        yield (op := stack.pop())
        if op.regions:
            stack += reversed(list(op.inner))
