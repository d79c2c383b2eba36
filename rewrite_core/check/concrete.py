"""The graph with numbers in place of symbols, and where single elements come from in it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from rewrite_core.algebra.conditions import Condition, at_most, map_indices
from rewrite_core.algebra.decide import decide
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Shape, as_integers, dot, linearize
from rewrite_core.algebra.index import Index, Symbol, as_symbol, evaluate, evaluate_or_zero, substitute, symbols_in
from rewrite_core.check.graph import Graph, limited
from rewrite_core.check.nodes import Store
from rewrite_core.check.relation import listed_positions
from rewrite_core.ir.graph import cone, with_numbers
from rewrite_core.ir.primitives import (
    Empty,
    Number,
    Poison,
    Read,
    Unknown,
    Value,
    View,
    address_of,
    buffer_of,
    follow,
    formula_at,
    literal_at,
)
from rewrite_core.ir.types import INDEX, MEMORY
from rewrite_core.limits import check_time
from rewrite_core.proof import literals
from rewrite_core.proof.cases import Case, Obligation, Prover
from rewrite_core.proof.values import same_value

Position = tuple[int, ...]
POISON = Read(Poison(INDEX), ())


def is_static(*values: Value) -> bool:
    return not symbols_in(index for op in cone(values) for index in (*op.shape, *op.indices))


def is_unspecified(element: Read) -> bool:
    return isinstance(element.value, (Empty, Poison))


def literal_of(element: Read) -> str | None:
    if (literal := literal_at(element)) is not None:
        return literals.canonical(literal, element.value.type.element)
    number = formula_at(*element) if element.value.type.integer_bits and element.value.type.kind != "memref" else None
    return str(number) if isinstance(number, int) else None


class Valuation:
    """The graph under one choice of numbers for the inputs. No two of its buffers alias."""

    def __init__(self, graph: Graph, numbers: Mapping[Symbol, int]) -> None:
        self.graph = graph
        self.numbers: dict[Symbol, Index] = dict(numbers)
        for symbol, definition in graph.definitions.items():
            if isinstance(number := limited(self.index(definition)), int):
                self.numbers[symbol] = number
        self._values: dict[Value, Value] = {graph.memory: graph.memory}
        self._inputs = {self.value(leaf) for leaf in graph.inputs}

    def index(self, index: Index) -> Index:
        return substitute(index, self.numbers.get)

    def holds(self, condition: Condition) -> Condition:
        return map_indices(condition, self.index)

    def value(self, node: Value) -> Value:
        for op in cone([node], lambda value: value not in self._values):
            check_time()
            self._values[op] = self._with_numbers(op)
        return self._values[node]

    def _with_numbers(self, op: Value) -> Value:
        if isinstance(op, Unknown) and op.type.kind == "scalar" and as_symbol(op.number) in self.numbers:
            return Number(op.type, self.index(op.number))
        copy = with_numbers(op, self._values.__getitem__, self.index)
        return replace(copy, alone=True) if isinstance(copy, Store) else copy

    def element(self, value: Value, at: Position) -> Read | None:
        """The element of a leaf, or `POISON`. None if that depends on a number that was not chosen."""
        for here in follow(value, at):
            states = here.value.defined, here.value.element_defined(here.at)
            if False in states or isinstance(here.value, Poison):
                return POISON
            if states != (True, True) or as_integers(here.at) is None:
                return None
        if here.value is self.graph.memory:
            return _in_buffer(self.value(self.graph.buffers[evaluate(here.at[0], {})]), here.at[1:])
        if isinstance(here.value, View) and (address := address_of(*here)) is not None:
            return _in_buffer(buffer_of(here.value), (address,))
        return here

    def is_known(self, element: Read) -> bool:
        """What an opaque op gave may equal anything, and so may two elements under a layout that has no strides."""
        if element.value in self._inputs and not isinstance(element.value, Number):
            return not isinstance(element.value.type.layout, str) and element.value.type != MEMORY
        return is_unspecified(element) or literal_of(element) is not None

    def differ(self, before: Value, after: Value, at: Position) -> bool:
        """Whether some contents of the inputs surely make the two elements differ."""
        check_time()
        ours, theirs = self.element(before, at), self.element(after, at)
        if not (ours and theirs and self.is_known(ours) and self.is_known(theirs)) or ours is POISON:
            return False
        if is_unspecified(ours):
            return theirs is POISON
        both = literal_of(ours), literal_of(theirs)
        if both[0] and both[1] and not all(literals.is_exact(literal or "", before.type.element) for literal in both):
            return False
        return _identity(ours) != _identity(theirs)

    def first_difference(self, before: Value, after: Value) -> Position | None:
        """In row-major order. The values have one static shape."""
        positions = listed_positions(before, after) or sorted(self._suspects(before, after))
        return next((at for at in positions if self.differ(before, after, at)), None)

    def _suspects(self, before: Value, after: Value) -> Iterator[Position]:
        for claim in same_value(before, after, Case(Facts(), Prover(self.graph.name))):
            if not isinstance(claim, Obligation) or len(claim.at) != len(before.shape):
                continue
            if (at := _first_failure(claim, before.shape)) is not None:
                yield at


def _in_buffer(buffer: Value, location: Shape) -> Read | None:
    """The indices of a cell, where taking the largest strides first finds them."""
    if not buffer.addressing:
        return Read(buffer, location)
    strides, sizes = as_integers(buffer.addressing.strides), as_integers(buffer.shape)
    rest = location[0] - buffer.addressing.offset
    if strides is None or sizes is None or not isinstance(rest, int):
        return None
    at = [0] * len(sizes)
    for dim in sorted(range(len(sizes)), key=lambda dim: -abs(strides[dim])):
        at[dim] = max(min(rest // strides[dim], sizes[dim] - 1), 0) if strides[dim] else 0
        rest -= at[dim] * strides[dim]
    return None if rest else Read(buffer, tuple(at))


def _identity(element: Read) -> tuple[Value | None, str | Index | Shape]:
    value, at = element
    if (literal := literal_of(element)) is not None:
        return None, literal
    return value, dot(at, value.addressing.strides) if value.addressing and value.type.layout else at


def _first_failure(obligation: Obligation, shape: Shape) -> Position | None:
    flat = linearize(obligation.at, shape)

    def failure(limit: Condition) -> tuple[int, Position] | None:
        decision = decide(obligation.claim, obligation.facts.assuming(limit))
        if decision.status != "refuted":
            return None
        return evaluate_or_zero(flat, decision.model), tuple(evaluate_or_zero(i, decision.model) for i in obligation.at)

    best, low = failure(True), 0
    bound = best[0] - 1 if best else 0  # what the search finds is usually the first, so test that before bisecting
    while best and low < best[0]:
        earlier = failure(at_most(flat, bound))
        best, low = (earlier, low) if earlier else (best, bound + 1)
        bound = (low + best[0] - 1) // 2
    return best and best[1]
