"""Cuts ops out of their program, as copies that are made of primitives alone and keep only where elements go."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from rewrite_core.algebra.geometry import Shape
from rewrite_core.dialects import op_name
from rewrite_core.ir.composite import Composite
from rewrite_core.ir.graph import cone
from rewrite_core.ir.primitives import (
    Access,
    Apply,
    Cast,
    Constant,
    Derived,
    Element,
    Empty,
    Insert,
    Poison,
    Reduce,
    Requirement,
    Select,
    Tabulate,
    Unknown,
    Value,
    Write,
    formula_at,
    position,
)
from rewrite_core.ir.types import MEMORY, Static
from rewrite_core.records import record


@record(eq=False)
class Computed(Value):
    """Each element depends on the elements of `arguments` whose index starts with its own."""

    sizes: Shape
    arguments: tuple[Value, ...]

    @property
    def operands(self) -> tuple[Value, ...]:
        return self.arguments

    @property
    def indices(self) -> Shape:
        return self.sizes

    def _shape(self) -> Shape:
        return self.sizes

    def requirements(self) -> Iterable[Requirement]:
        return ()

    def read(self, at: Shape) -> Element | None:
        return None


@dataclass(frozen=True, eq=False)
class DrawnValue:
    """A value with a name. Between `value` and its operands' lie the primitives of the op's meaning.

    `op` is None for an input, whatever made it. `position` is that of the value's site.
    """

    value: Value
    name: str
    type: str
    dims: tuple[Static, ...]
    op: str | None
    operands: tuple["DrawnValue", ...]
    position: int | None


def data_operands(value: Value) -> tuple[Value, ...]:
    """The operands that elements come from, or for an access go to."""
    match value:
        case Composite():
            return (value.expansion,)
        case Write():
            return value.view, value.value
        case Access():
            return (value.view,)
        case Select():
            return value.then, value.otherwise
        case Derived() if not isinstance(value, Insert):
            return (value.source,)
    return value.operands


class Flattener:
    """`names` overrides the names of values."""

    def __init__(self, names: dict[Value, str]) -> None:
        self._names = names
        self._copies: dict[Value, Value] = {}
        self._shown: dict[Value, DrawnValue] = {}

    def side(self, ops: Iterable[Value]) -> list[DrawnValue]:
        """The ops, which come operands first, each after its inputs."""
        return list(dict.fromkeys(shown for op in ops for shown in self._with_inputs(op)))

    def _with_inputs(self, op: Value) -> Iterator[DrawnValue]:
        shown = self._shown.get(op) or self._op(op)
        yield from (*shown.operands, shown)

    def _op(self, op: Value) -> DrawnValue:
        outside = set(op.operands)
        inner = cone([op], lambda value: value is op or (value.site is None and value not in outside), data_operands)
        reached = (operand for value in inner for operand in data_operands(value))
        hidden = set(inner)
        operands = tuple(self.input(value) for value in dict.fromkeys(reached) if value not in hidden)
        for value in inner:
            self._copies[value] = self._copy(value)
        if any(self._copies[op] is operand.value for operand in operands):  # each name needs a value of its own
            self._copies[op] = Cast(self._copies[op].type, self._copies[op])
        return self._show(op, op_name(op), operands)

    def input(self, value: Value) -> DrawnValue:
        if value in self._shown:
            return self._shown[value]
        self._copies[value] = _leaf(value)
        return self._show(value, None, ())

    def _show(self, value: Value, op: str | None, operands: tuple[DrawnValue, ...]) -> DrawnValue:
        copy, name = self._copies[value], self._names.get(value, value.name)
        if value.type == MEMORY:
            name, type_, dims = "written", "memory", copy.type.dims
        else:
            type_, dims = str(value.type), value.type.dims
        place = value.site.position if value.site else None
        shown = self._shown[value] = DrawnValue(copy, name, type_, dims, op, operands, place)
        return shown

    def _copy(self, value: Value) -> Value:
        operands = tuple(self._copies[operand] for operand in data_operands(value))
        match value:
            case Composite():
                return operands[0]
            case Access():
                type_, shape = value.view.type.scalar.with_shape(value.view.shape), value.view.shape
                touched = Computed(type_, shape, operands) if isinstance(value, Write) else Cast(type_, operands[0])
                return _selected(value.mask, touched, Empty(type_, shape)) if value.mask else touched
            case Select():
                return _selected(value.condition, *operands)
            case Apply() | Reduce():
                return Computed(value.type, value.shape, operands)
        if not operands:
            return _leaf(value)
        copies = dict(zip(data_operands(value), operands, strict=True))
        return value.mapped(lambda old: copies.get(old) or Empty(old.type, old.shape), lambda index: index).named(None)


def _leaf(value: Value) -> Value:
    """An `Unknown` holds elements that can be followed. An `Empty` stands for any other value without operands."""
    if isinstance(value, (Constant, Empty, Poison, Tabulate)):
        return Empty(value.type, value.shape)
    return Unknown(value.type, value.shape, value.addressing)


def _selected(condition: Value, then: Value, otherwise: Value) -> Value:
    """Where the condition is data, an element may come from either side."""
    formula = formula_at(condition, position(len(condition.shape)))
    if formula is None or not then.shape:
        return Computed(then.type, then.shape, (then, otherwise))
    return Select(then.type, Tabulate(condition.type.with_shape(then.shape), then.shape, formula), then, otherwise)
