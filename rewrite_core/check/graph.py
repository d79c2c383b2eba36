"""One graph for the ops of both sides, in which ops that are spelled alike on the same operands are one value.

Its symbols carry no fact that an op merely requires, so nothing that must be proved is taken for granted.
"""

import dataclasses
from collections.abc import Hashable

from rewrite_core.algebra.conditions import VSCALE
from rewrite_core.algebra.geometry import Shape, linearize
from rewrite_core.algebra.index import INLINED_SIZE, Index, Symbol, size_of, symbols_in, terms_of
from rewrite_core.algebra.notation import show_list
from rewrite_core.algebra.site import Site
from rewrite_core.check import literals
from rewrite_core.check.names import Key, UnsureError
from rewrite_core.ir.graph import cone
from rewrite_core.ir.ops import Constant, Empty, Number, Poison, Unknown, Value
from rewrite_core.ir.types import INDEX, Type
from rewrite_core.limits import LimitError
from rewrite_core.proof.meaning import Choice, Read, read

MOST_BITS = 4096


def limited(index: Index) -> Index:
    if any(coefficient.bit_length() > MOST_BITS for coefficient in terms_of(index).values()):
        raise LimitError(f"a number grows past the limit of {MOST_BITS} bits")
    return index


def symbols_of(value: Value) -> list[Symbol]:
    """Those that an op which takes the value can observe."""
    memory = (*value.addressing.strides, value.addressing.offset) if value.addressing else ()
    return symbols_in([value.index] if isinstance(value, Number) else [*value.shape, *memory])


def spelling(op: Value, by_types: bool = False) -> tuple[object, ...]:
    """All that makes an op what it is; with `by_types`, its operands count only by their types."""
    parts = (getattr(op, field.name) for field in dataclasses.fields(op) if field.init and field.name != "site")
    return type(op), *(part.type if by_types and isinstance(part, Value) else part for part in parts)


def buffer_of(view: Value) -> Value:
    while view.operands:
        view = view.operands[0]
    return view


class Graph:
    def __init__(self) -> None:
        self.values: list[Value] = []  # operands first
        self.inputs: dict[Value, str] = {}  # the values that a caller chooses freely
        self.free: dict[Symbol, int] = dict.fromkeys(symbols_in([VSCALE]), 1)  # their symbols, each with a default
        self.definitions: dict[Symbol, Index] = {}  # of symbols that stand for long expressions, in order
        self.numbers: dict[Key, Index] = {}
        self.read_as_numbers: set[Value] = set()
        self._leaves: dict[Key, Value] = {}
        self._values: dict[tuple[object, ...], Value] = {}
        self._symbols: dict[Hashable, Symbol] = {}
        self._in_memory: dict[tuple[Value, int], Value] = {}

    def intern(self, op: Value) -> Value:
        key = spelling(op)
        if key not in self._values:
            self._values[key] = op
            self.values.append(op)
        return self._values[key]

    def constant(self, type_: Type, elements: tuple[str, ...], site: Site | None = None) -> Value:
        spelled = {literal: literals.canonical(literal, type_.element) for literal in set(elements)}
        is_splat = len(set(spelled.values())) == 1
        return self.intern(
            Constant(type_, tuple(spelled[e] for e in (elements[:1] if is_splat else elements)), site=site)
        )

    def scalar(self, index: Index) -> Value:
        return (
            self.constant(INDEX, (str(index),))
            if isinstance(index, int) and abs(index) < 2**63
            else self.intern(Number(INDEX, index))
        )

    def leaf(self, key: Key, type_: Type, site: Site, is_input: bool) -> Value:
        if key not in self._leaves:
            leaf = self._leaves[key] = Unknown.of(type_, site)
            self.values.append(leaf)
            if is_input:
                self.inputs[leaf] = site.name
                self.free.update(dict.fromkeys(symbols_of(leaf), 1))
                self.free.update(dict.fromkeys(symbols_in([leaf.addressing.offset] if leaf.addressing else []), 0))
        if (known := self._leaves[key].type) != type_:
            raise UnsureError(f"{site.name} is used both as {known} and as {type_}")
        return self._leaves[key]

    def number(self, key: Key, site: Site, is_input: bool) -> Index:
        if key not in self.numbers:
            symbol = Symbol(site.name, site)
            self.numbers[key] = symbol.value
            if is_input:
                self.inputs[self.scalar(symbol.value)], self.free[symbol] = site.name, 0
        return self.numbers[key]

    def shortened(self, index: Index, name: str) -> Index:
        """A long expression becomes a symbol, so that a long chain of index ops stays linear."""
        if size_of(limited(index)) <= 2 * INLINED_SIZE:
            return index
        if index not in self._symbols:
            self._symbols[index] = Symbol(name)
            self.definitions[self._symbols[index]] = index
        return self._symbols[index].value

    def integer_at(self, value: Value, at: Shape) -> Index:
        """An element of an integer value, as a number."""
        here = Read(value, at)
        while found := read(*here):
            if isinstance(found, Choice) and not isinstance(found.condition, bool):
                break
            here = found if isinstance(found, Read) else found.then if found.condition else found.otherwise
        holder, at = here
        if isinstance(holder, Number):
            return holder.index
        if (literal := literal_at(here)) and (number := literals.as_integer(literal, holder.type.element)) is not None:
            return number
        if here not in self._symbols or isinstance(holder, Empty | Poison):  # no two of those need be equal
            symbol = self._symbols[here] = Symbol(holder.name + show_list(at) * bool(at))
            self.read_as_numbers.add(holder)
            if holder in self.inputs and holder.type.layout is None and not symbols_in(at):
                self.free[symbol] = 0
        return self._symbols[here].value

    def in_memory(self, view: Value, epoch: int) -> Value:
        """The view over what its buffer holds at that time. The buffer itself stands for what it holds at first."""
        if not epoch:
            return view
        for op in cone([view], lambda value: (value, epoch) not in self._in_memory):
            copy = op.mapped(lambda operand: self._in_memory[operand, epoch], lambda index: index)
            self._in_memory[op, epoch] = copy if copy is not op else op.named(op.site)
            self.values.append(self._in_memory[op, epoch])
        return self._in_memory[view, epoch]


def literal_at(element: Read) -> str | None:
    """None unless the element is known to be one literal of a constant."""
    value, at = element
    if not isinstance(value, Constant) or not value.elements or value.elements[0].startswith('"'):
        return None
    flat = linearize(at, value.shape) if len(value.elements) > 1 else 0
    return value.elements[flat] if isinstance(flat, int) and 0 <= flat < len(value.elements) else None
