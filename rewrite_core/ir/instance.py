"""An op on values, which is what a definition verifies, infers a type for, gives a meaning and prints."""

from __future__ import annotations

import builtins
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from rewrite_core.algebra.geometry import Groups, Shape
from rewrite_core.algebra.index import Index, Poly
from rewrite_core.ir.attributes import AffineMap, Text
from rewrite_core.ir.control import Body, LoopRange
from rewrite_core.ir.errors import InvalidError, SuspectError, require
from rewrite_core.ir.primitives import Value
from rewrite_core.ir.primitives.value import IndexMap, OperandMap, map_part
from rewrite_core.ir.types import Type
from rewrite_core.records import record

if TYPE_CHECKING:
    from rewrite_core.ir.definition import OpDefinition

T = TypeVar("T")
_INDEX: Any = (int, Poly)


def _reject_undefined_alias(attribute: object) -> None:
    if isinstance(attribute, Text) and attribute.is_alias:
        raise SuspectError(f"{attribute.text} is not defined, so the result is taken as unknown; paste its line too")


class Regions(Protocol):
    def __len__(self) -> int: ...

    def blocks(self, number: int, ranges: Sequence[LoopRange]) -> tuple[Body, ...]:
        """The first call for a region gives it its meaning, with `ranges` for its leading arguments."""


@dataclass(frozen=True)
class Bodies:
    """Regions that have their meaning already."""

    regions: tuple[tuple[Body, ...], ...] = ()

    def __len__(self) -> int:
        return len(self.regions)

    def blocks(self, number: int, ranges: Sequence[LoopRange]) -> tuple[Body, ...]:
        return self.regions[number]


@record(eq=False, slots=True)
class Instance:
    """Each accessor raises `InvalidError` if the field is missing or of another kind, as it can be in generic form."""

    definition: OpDefinition
    fields: Mapping[str, Any]
    result_types: tuple[Type, ...]
    regions: Regions = Bodies()

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def type(self) -> Type:
        if len(self.result_types) != 1:
            raise InvalidError(f"it has 1 result, but {len(self.result_types)} result types")
        return self.result_types[0]

    def has(self, name: str) -> bool:
        return self.fields.get(name) is not None

    def get(self, name: str, kind: builtins.type[T]) -> T:
        found = self.fields.get(name)
        if not isinstance(found, kind):
            _reject_undefined_alias(found)
            raise InvalidError(f"it needs its {name}" if found is None else f"its {name} is not written as it must be")
        return found

    def each(self, name: str, kind: builtins.type[T]) -> tuple[T, ...]:
        found = self.get(name, tuple)
        for entry in found:
            if not isinstance(entry, kind):
                _reject_undefined_alias(entry)
                raise InvalidError(f"an entry of its {name} is not written as it must be")
        return found

    def value(self, name: str) -> Value:
        return self.get(name, Value)

    def optional(self, name: str) -> Value | None:
        return self.value(name) if self.has(name) else None

    def values(self, name: str) -> tuple[Value, ...]:
        return self.each(name, Value)

    def index(self, name: str) -> Index:
        found = self.fields.get(name)
        return found if isinstance(found, Poly) else self.get(name, int)

    def indices(self, name: str) -> Shape:
        return self.each(name, _INDEX)

    def integers(self, name: str) -> tuple[int, ...]:
        return self.each(name, int)

    def groups(self, name: str) -> Groups:
        found = self.each(name, tuple)
        if not all([isinstance(dim, int) for group in found for dim in group]):  # noqa: C419 - quicker
            raise InvalidError(f"{name} must list dim numbers")
        return found

    def flag(self, name: str) -> bool:
        return self.has(name) and self.get(name, bool)

    def affine_map(self, name: str) -> AffineMap:
        return self.get(name, AffineMap)

    def keyword(self, name: str, default: str | None = None) -> str:
        """`add`, whether it is written so, as `"add"` or as `#vector.kind<add>`."""
        if default is not None and not self.has(name):
            return default
        found = self.fields.get(name)
        return found.keyword if isinstance(found, Text) else self.get(name, str)

    def blocks(self, number: int = 0, ranges: Sequence[LoopRange] = ()) -> tuple[Body, ...]:
        require(number < len(self.regions), "it lacks a region")
        return self.regions.blocks(number, ranges)

    def body(self, number: int = 0, ranges: Sequence[LoopRange] = ()) -> Body:
        blocks = self.blocks(number, ranges)
        if len(blocks) != 1:
            raise InvalidError(f"its region must have 1 block, not {len(blocks)}")
        return blocks[0]

    def _entries(self) -> list[Any]:
        entries: list[Any] = []
        for slot in self.definition.format.slots:
            found = self.fields.get(slot.name)
            entries += found if isinstance(found, tuple) else (found,)
        return entries

    @property
    def operands(self) -> tuple[Value, ...]:
        return tuple([entry for entry in self._entries() if isinstance(entry, Value)])

    @property
    def index_operands(self) -> Shape:
        """Static and dynamic."""
        return tuple([entry for entry in self._entries() if isinstance(entry, _INDEX)])

    def changed(self, **fields: Any) -> Instance:
        return Instance(self.definition, {**self.fields, **fields}, self.result_types, self.regions)

    def repeated(self, operands: Mapping[Value, Value]) -> Instance:
        """The same op with each operand replaced. It has no dynamic index."""
        fields = dict(self.fields)
        for name, kind, count in self.definition.format.slots:
            if kind == "value" and (found := fields.get(name)):
                fields[name] = tuple([operands[entry] for entry in found]) if count == "many" else operands[found]
        return Instance(self.definition, fields, self.result_types, self.regions)

    def mapped(self, operands: OperandMap, indices: IndexMap) -> Instance:
        """The regions stay as they are."""
        names = (slot.name for slot in self.definition.format.slots if slot.name in self.fields)
        return self.changed(**{name: map_part(self.fields[name], operands, indices) for name in names})
