"""One graph for the values of both programs, in which equal ops on the same operands are one value.

Its index expressions are inlined, and its symbols carry no fact that an op merely requires.
"""

from collections.abc import Hashable
from dataclasses import replace

from rewrite_core.algebra.conditions import VSCALE, Condition, all_of, at_least, at_most
from rewrite_core.algebra.geometry import Shape
from rewrite_core.algebra.index import INLINED_SIZE, Index, Symbol, as_symbol, evaluate, size_of, symbols_in, terms_of
from rewrite_core.algebra.notation import show_list
from rewrite_core.algebra.site import UNNAMED, Site
from rewrite_core.check.nodes import Either, Guarded
from rewrite_core.check.report import UnsureError
from rewrite_core.ir.primitives import Clobber, Constant, Empty, Number, Poison, Read, Unknown, Value
from rewrite_core.ir.primitives.sources import unknown_addressing
from rewrite_core.ir.primitives.value import part_names
from rewrite_core.ir.types import INDEX, MEMORY, Type
from rewrite_core.limits import LimitError
from rewrite_core.proof import literals
from rewrite_core.proof.numbers import Numbered, either_number, number_at

MOST_BITS = 4096
LITERALS_HASHED = 8
UNTYPED = Type("scalar", (), "<untyped>")  # of a value whose type is nowhere spelled


def limited(index: Index) -> Index:
    if any(coefficient.bit_length() > MOST_BITS for coefficient in terms_of(index).values()):
        raise LimitError(f"a number grows past the limit of {MOST_BITS} bits")
    return index


def symbols_of(value: Value) -> list[Symbol]:
    """The symbols that an op can observe through this operand."""
    return symbols_in([value.index] if isinstance(value, Number) else [*value.shape, *value.layout_numbers])


def parts_of(op: Value) -> list[object]:
    """All that makes an op what it is."""
    primitive: type = type(op)
    return [primitive, op.type, *(getattr(op, name) for name in part_names(primitive))]


class Graph:
    def __init__(self) -> None:
        self.inputs: dict[Value, str] = {}  # the values that a caller chooses freely
        self.free: dict[Symbol, int] = dict.fromkeys(symbols_in([VSCALE]), 1)  # their symbols, each with a default
        self.definitions: dict[Symbol, Index] = {}  # of symbols that stand for long expressions, in order
        self.keys: dict[Value, Hashable] = {}  # of the leaves
        self.externals: set[Value] = set()
        self.buffers: list[Value] = []
        self.uses_vscale = False
        self._leaves: dict[tuple[Hashable, Type], Value] = {}
        self._tokens: dict[Hashable, int] = {}
        self._inputs: dict[Hashable, Value] = {}
        self._values: dict[tuple[object, ...], Value] = {}
        self._constants: dict[tuple[object, ...], list[Constant]] = {}
        self._symbols: dict[Hashable, Symbol] = {}
        self._named: dict[Read, Numbered] = {}
        self._buffer_numbers: dict[Value, int] = {}
        self.memory = self.leaf("memory", MEMORY, None)  # at the start

    def intern(self, op: Value) -> Value:
        self.uses_vscale |= bool(op.type.scalable)
        return self._values.setdefault(tuple(parts_of(op)), op)

    def constant(self, constant: Constant) -> Value:
        """A long list is not respelled, but compared with the lists that start alike."""
        element = constant.type.element
        start = tuple(literals.canonical(literal, element) for literal in constant.elements[:LITERALS_HASHED])
        if len(set(start)) == 1 and literals.are_same(constant.elements[1:], constant.elements[:-1], element):
            return self.intern(replace(constant, elements=start[:1]))
        alike = self._constants.setdefault((constant.type, len(constant.elements), start), [])
        for other in alike:
            if literals.are_same(other.elements, constant.elements, element):
                return other
        alike.append(constant)
        return constant

    def leaf(self, key: Hashable, type_: Type, site: Site | None, sizes: Shape | None = None) -> Value:
        """The value that `key` stands for. Without `sizes`, each `?` is a symbol of its own."""
        if (key, type_) not in self._leaves:
            leaf = self._leaves[key, type_] = self._new_leaf(type_, site or Site(UNNAMED, 0), sizes)
            self.keys[leaf] = key
        return self._leaves[key, type_]

    def _new_leaf(self, type_: Type, site: Site, sizes: Shape | None) -> Value:
        if type_ == MEMORY:
            return Clobber(MEMORY)
        if type_ == INDEX:
            return self.scalar(INDEX, Numbered(Symbol(site.name, site).value, _not_poison(site.name)))
        self.uses_vscale |= bool(type_.scalable)
        if sizes is None:
            return Unknown.of(type_, site)
        return Unknown(type_, sizes, unknown_addressing(type_, sizes, site.name), site=site)

    def input(self, key: Hashable, type_: Type, site: Site) -> Value:
        """An argument, or a name that the text does not define. It is never poison."""
        if key not in self._inputs:
            if type_ == INDEX:
                leaf = self.scalar(INDEX, Numbered(Symbol(site.name, site).value))
            else:
                leaf = self._new_leaf(type_, site, None)
            self._inputs[key], self.keys[leaf], self.inputs[leaf] = leaf, key, site.name
            self.free.update(dict.fromkeys(symbols_of(leaf), int(type_ != INDEX)))
            self.free.update(dict.fromkeys(symbols_in([leaf.addressing.offset] if leaf.addressing else []), 0))
        found = self._inputs[key]
        if found.type != type_:
            raise UnsureError(f"{site.name} is used both as {found.type} and as {type_}")
        return found

    def external(self, name: str, type_: Type) -> Value:
        """A binding, a global or a number from the host. It is no input, as what it holds may be fixed elsewhere."""
        self.externals.add(leaf := self.leaf(("external", name, type_), type_, Site(name, 0)))
        return leaf

    def is_unmodelled(self, value: Value) -> bool:
        """Whether it is a leaf that no caller chooses, such as what a loop or an opaque op gives."""
        return value in self.keys and value not in self.inputs and value is not self.memory

    def input_at(self, key: Hashable) -> Value | None:
        return self._inputs.get(key)

    def allocation(self, key: Hashable, buffer: Value) -> Value:
        return self._values.setdefault((key,), buffer)

    def token(self, parts: Hashable) -> Hashable:
        """A short key for a long one."""
        return self._tokens.setdefault(parts, len(self._tokens))

    def symbol(self, key: Hashable, name: str) -> Symbol:
        if key not in self._symbols:
            self._symbols[key] = Symbol(name)
        return self._symbols[key]

    def shortened(self, index: Index, name: str) -> Index:
        """A long expression becomes a symbol, so that a long chain of index ops stays linear."""
        if size_of(limited(index)) <= 2 * INLINED_SIZE:
            return index
        symbol = self.symbol(index, name)
        self.definitions[symbol] = index
        return symbol.value

    def scalar(self, type_: Type, number: Numbered) -> Value:
        return self.intern(Number(type_, number.formula, (), number.validity))

    def guarded(
        self,
        value: Value,
        condition: Condition,
        fits: Condition = True,
        in_destination: Condition = True,
        sizes: Shape | None = None,
    ) -> Value:
        sizes = value.shape if sizes is None else sizes
        if condition is True and fits is True and in_destination is True and sizes == value.shape:
            return value
        if isinstance(value, Number):
            return self.scalar(value.type, Numbered(value.index, all_of((value.needs, condition, fits))))
        return self.intern(Guarded(value.type, value, condition, fits, in_destination, sizes))

    def either(self, condition: Condition, then: Value, otherwise: Value) -> Value:
        if then is otherwise or isinstance(condition, bool):
            return then if condition else otherwise
        if isinstance(then, Number) and isinstance(otherwise, Number):
            return self.scalar(then.type, either_number(condition, self.number(then), self.number(otherwise)))
        if len(then.shape) != len(otherwise.shape):
            return self.leaf((condition, then, otherwise), then.type, then.site)
        return self.intern(Either(then.type, condition, then, otherwise))

    def buffer_number(self, buffer: Value) -> int:
        if buffer not in self._buffer_numbers:
            self._buffer_numbers[buffer] = len(self.buffers)
            self.buffers.append(buffer)
        return self._buffer_numbers[buffer]

    def number(self, scalar: Value) -> Numbered:
        if isinstance(scalar, Number):
            return Numbered(scalar.index, scalar.needs)
        return number_at(Read(scalar, ()), self.name)

    def name(self, element: Read) -> Numbered:
        """A symbol for an element that has no formula. No two unspecified elements need be equal."""
        holder, at = element
        if element in self._named and not isinstance(holder, (Empty, Poison)):
            return self._named[element]
        if holder.type == MEMORY:
            source, at = self.buffers[evaluate(at[0], {})], at[1:]
        else:
            source = holder
        is_scalar = source.type.kind == "scalar"
        symbol = as_symbol(holder.number) if is_scalar else Symbol(source.name + show_list(at))
        assert symbol
        symbol.facts = _range_of(symbol, source.type)
        is_given = holder in self.inputs or holder is self.memory
        if is_given and is_scalar:
            self.free[symbol] = 0
        self._named[element] = Numbered(symbol.value, is_given or _not_poison(symbol.name))
        return self._named[element]


def _not_poison(name: str) -> Condition:
    return at_least(Symbol(f"defined({name})").value, 1)


def _range_of(symbol: Symbol, type_: Type) -> tuple[Condition, ...]:
    bits = type_.integer_bits or 64
    if bits >= 64:
        return ()
    lowest = 0 if bits == 1 or type_.element.startswith("u") else -(1 << (bits - 1))
    return at_least(symbol.value, lowest), at_most(symbol.value, lowest + (1 << bits) - 1)
