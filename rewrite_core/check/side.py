"""Moves one side's modelled ops into the shared graph, and lists what each of them requires."""

from dataclasses import dataclass

from rewrite_core.algebra.conditions import VSCALE, Condition, all_of, at_least, indices_in, map_indices
from rewrite_core.algebra.geometry import Range
from rewrite_core.algebra.index import Index, Symbol, as_symbol, substitute, symbols_in
from rewrite_core.algebra.site import Site
from rewrite_core.check.graph import Graph, buffer_of
from rewrite_core.check.names import UnsureError
from rewrite_core.check.reads import Modelled
from rewrite_core.check.skeleton import Place, Skeleton
from rewrite_core.ir.ops import Constant, Dim, Slice, TensorReshape, Value
from rewrite_core.ir.types import INDEX, Type
from rewrite_core.limits import check_time
from rewrite_core.proof.meaning import defined
from rewrite_core.syntax.assumptions import Assumption
from rewrite_core.syntax.document import Statement


@dataclass(frozen=True)
class Step:
    """An op that is defined where `condition` holds. Index ops, loops and assumptions have no `value`."""

    name: str
    site: Site
    place: Place
    condition: Condition
    value: Value | None = None
    statement: Statement | None = None


@dataclass(frozen=True)
class Loop:
    index: Index
    counter: Symbol  # its facts are the loop's bounds
    exact: bool  # the loop surely takes each value that they allow


class Side:
    def __init__(self, skeleton: Skeleton, graph: Graph, places: Skeleton) -> None:
        """Both sides take their places from the first one's skeleton."""
        self.skeleton, self.graph, self.unit = skeleton, graph, skeleton.unit
        self.steps: list[Step] = []
        self.loops: dict[Site, Loop] = {}
        self._values: dict[Site, Value] = {}
        self._numbers: dict[Site, Index] = {}
        self._symbols: dict[Symbol, Index] = {symbol: symbol.value for symbol in symbols_in([VSCALE])}
        self._arguments = dict.fromkeys(b.site() for b in (self.unit.function.arguments if self.unit.function else ()))
        for site in self._arguments:  # so that the smallest counterexample is smallest in this order
            if type_ := self.type_of(site):
                self.value(site, type_)
        for op, slot in skeleton.ops:
            check_time()
            if isinstance(op, Modelled):
                self._add(op, places.place_at(slot))
            elif places is skeleton:
                self._add_loop(op, places.place_at(slot))

    def type_of(self, site: Site) -> Type | None:
        return self.unit.declared.get(site)

    def _is_input(self, site: Site) -> bool:
        if self.unit.function:
            return site in self._arguments
        return isinstance(self.skeleton.names.key(site)[0], str)

    def value(self, site: Site, type_: Type) -> Value:
        if site in self._values:
            if (known := self._values[site].type) != type_:
                raise UnsureError(f"{site.name} has type {known}, but is used as {type_}")
            return self._values[site]
        if type_ == INDEX:
            return self.graph.scalar(self.number(site))
        return self.graph.leaf(self.skeleton.names.key(site), type_, site, self._is_input(site))

    def number(self, site: Site) -> Index:
        if site in self._numbers:
            return self._numbers[site]
        if site in self._values:
            return self.graph.integer_at(self._values[site], ())
        return self.graph.number(self.skeleton.names.key(site), site, self._is_input(site))

    def index(self, index: Index) -> Index:
        return substitute(index, self._symbol)

    def condition(self, condition: Condition) -> Condition:
        return map_indices(condition, self.index)

    def assumption(self, assumption: Assumption, statement: Statement) -> Condition | None:
        """None where a name has no meaning at the statement."""
        document = self.unit.document
        if (condition := assumption.at(statement, document)) is None:
            return None
        for name, _ in assumption.placeholders:
            binding = statement.scope.lookup(name.partition("#")[0])
            for site in binding.sites.values() if binding else ():
                if site in document.values:
                    self._note_strides(buffer_of(document.values[site]))
        return self.condition(condition)

    def _note_strides(self, buffer: Value) -> None:
        """A stride has no site to be found by."""
        if buffer.addressing and (shared := self._operand(buffer).addressing):
            for own, stride in zip(buffer.addressing.strides, shared.strides, strict=True):
                if (symbol := as_symbol(own)) and not symbol.site:
                    self._symbols[symbol] = stride

    def _symbol(self, symbol: Symbol) -> Index:
        if symbol not in self._symbols:
            if symbol.site is None:
                raise UnsureError(f"{symbol.name} has no counterpart on the other side")
            if symbol.dim is None:
                self._symbols[symbol] = self.number(symbol.site)
            else:
                self._symbols[symbol] = self._operand(self.unit.document.values[symbol.site]).shape[symbol.dim]
        return self._symbols[symbol]

    def _operand(self, operand: Value) -> Value:
        assert operand.site
        return self.value(operand.site, operand.type)

    def _add(self, op: Modelled, place: Place) -> None:
        statement, value = op.statement, op.statement.value
        site = statement.sites[0]
        if op.type and op.literal:
            value = self.graph.constant(op.type, (op.literal,), site)
        elif op.type:
            source = self.value(op.operands[0], op.type)
            source = self.graph.in_memory(source, place.epoch) if op.type.kind == "memref" else source
            window = tuple(Range(self.number(index), 1) for index in op.operands[1:])
            value = self.graph.intern(Slice(op.type.scalar, source, window, (), site=site))
        elif value is None or isinstance(value, Dim):
            self.steps.append(Step(statement.name, site, place, self._add_numbers(statement), None, statement))
            return
        else:
            value = self._moved(value)
        self._values[site] = value
        self.steps.append(Step(statement.name, site, place, defined(value), value, statement))

    def _add_numbers(self, statement: Statement) -> Condition:
        if isinstance(op := statement.value, Dim):
            self._numbers[statement.sites[0]] = self.graph.shortened(self._operand(op.source).shape[op.dim], op.name)
            return True
        symbols = {site: self.unit.document.symbols[site] for site in statement.sites}
        for site, symbol in symbols.items():
            assert symbol.definition is not None
            self._numbers[site] = self.graph.shortened(self.index(symbol.definition), site.name)
        return self.condition(all_of(fact for symbol in symbols.values() for fact in symbol.facts))

    def _moved(self, op: Value) -> Value:
        if isinstance(op, Constant):
            return self.graph.constant(op.type, op.elements, op.site)
        if isinstance(op, TensorReshape):
            shape = self._operand(op.shape_operand)
            for dim, size in enumerate(op.sizes):
                if symbol := as_symbol(size):
                    self._symbols[symbol] = self.graph.integer_at(shape, (dim,))
        return self.graph.intern(op.mapped(self._operand, self.index))

    def _add_loop(self, site: Site, place: Place) -> None:
        """The second side's variable is the same one, since its bounds are operands that are proved equal."""
        variable = self.unit.document.symbols[site]
        trips = next((s for s in symbols_in([variable.definition or 0]) if s.site is None), None)
        counter = Symbol(trips.name if trips else site.name)
        self._symbols[trips or variable] = counter.value
        index = self._symbols[variable] = self.index(variable.definition or 0) if trips else counter.value
        positive_step, *bounds = map(self.condition, variable.facts)
        counter.facts = (positive_step, *bounds, at_least(counter.value, 0) if trips else True)
        self.graph.numbers[self.skeleton.names.key(site)] = index
        signs = [bound.terms.get((variable,)) for bound in indices_in(variable.facts[1:])]
        self.loops[site] = Loop(index, counter, exact=signs.count(1) == 1 and -1 in signs)
        self.steps.append(Step("the loop", site, place, positive_step))
