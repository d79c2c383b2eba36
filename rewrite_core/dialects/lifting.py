"""A region that computes one element, as an expression that computes all of them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from rewrite_core.algebra.conditions import Condition, all_of, conjuncts, indicator, indices_in, map_indices
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Shape
from rewrite_core.algebra.index import Index, Poly, substitute, symbols_in
from rewrite_core.ir.composite import unwrapped
from rewrite_core.ir.control import Action, Body, Require, Statement
from rewrite_core.ir.definition import Context
from rewrite_core.ir.errors import NotModelledError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Broadcast, Clobber, Constant, Poison, Select, Slice, Tabulate, Value, gather
from rewrite_core.ir.types import BOOL

ELEMENTWISE_DIALECTS = ("arith.", "math.")


def spread(scalar: Value, sizes: Shape) -> Value:
    """A tensor with the scalar in every element."""
    require(scalar.type.kind == "scalar", f"its elements are of type {scalar.type}", NotModelledError)
    return Broadcast(scalar.type.with_shape(sizes), scalar, sizes)


def on_tensors(op: Instance) -> Sequence[Value]:
    """The results of an elementwise op whose operands are tensors of one shape, and whose result types are scalars."""
    shape = op.operands[0].shape
    context = Context(Clobber.new())
    lifted = replace(op, result_types=tuple(type_.with_shape(shape) for type_ in op.result_types))
    results = lifted.definition.meaning(lifted, context)
    _require_no_effects(op.name, context.actions)
    return results


def _require_no_effects(name: str, actions: Sequence[Action]) -> None:
    for action in actions:
        require(isinstance(action, Require), f"its body holds {name}, which is not pure", NotModelledError)
        never_fails = isinstance(action, Require) and Facts().proves(action.requirement.condition)
        require(never_fails, f"its body holds {name}, which may be undefined for some elements", NotModelledError)


def lift(body: Body, sizes: Shape, loops: Shape, argument: Callable[[int], Value] | None = None) -> list[Value]:
    """What the body yields at each position in `sizes`. `loops` are its loop indices, as formulas of the position.

    `argument(n)` is block argument `n` at each position. Without it, the arguments are the loop indices.
    """
    lifter = _Lifter(body, sizes, loops, argument)
    for statement in body.statements:
        lifter.add(statement)
    return [lifter.tensor(result) for result in body.results]


class _Lifter:
    def __init__(self, body: Body, sizes: Shape, loops: Shape, argument: Callable[[int], Value] | None) -> None:
        self.sizes, self.loops, self.argument = sizes, loops, argument
        self.arguments = {value: number for number, value in enumerate(body.arguments) if value}
        self.local = set(self.arguments)
        self.tensors: dict[Value, Value] = {}
        # The integers that depend on the position and on values from outside, but on no element.
        self.formulas: dict[Value, Index] = {}
        if argument is None:
            self.formulas = {value: loops[number] for value, number in self.arguments.items()}

    def tensor(self, scalar: Value) -> Value:
        if scalar not in self.tensors:
            if scalar in self.formulas:
                table = Tabulate(scalar.type.with_shape(self.sizes), self.sizes, self.formulas[scalar])
                self.tensors[scalar] = self._poison_unless(scalar.validity, table)
            elif self.argument and scalar in self.arguments:
                self.tensors[scalar] = self.argument(self.arguments[scalar])
            else:
                self.tensors[scalar] = spread(scalar, self.sizes)
        return self.tensors[scalar]

    def add(self, statement: Statement) -> None:
        op = statement.instance
        if op is None:
            raise NotModelledError(f"its body holds {statement.op.name}, which is not modelled")
        _require_no_effects(op.name, statement.actions)
        for number, result in enumerate(statement.results):
            require(result.type.kind == "scalar", f"its body makes a {result.type}", NotModelledError)
            self._add_result(op, number, result)
            self.local.add(result)

    def _add_result(self, op: Instance, number: int, result: Value) -> None:
        primitive, formula = unwrapped(result), result.formula
        if op.name == "linalg.index":
            require(self.argument, "its region holds linalg.index, which must stand directly in a linalg op")
            self.formulas[result] = self.loops[op.get("dim", int)]
        elif isinstance(primitive, (Constant, Poison)):
            self.tensors[result] = spread(primitive.named(None), self.sizes)
            if formula is not None:
                self.formulas[result] = formula
        elif formula is not None and self._are_formulas([formula, *indices_in([result.validity])]):
            self.formulas[result] = self._placed(formula)
        elif isinstance(primitive, Slice) and self._are_formulas(primitive.indices):
            index_map = [self._placed(part.offset) for part in primitive.window]
            valid = all_of(symbol.validity for symbol in symbols_in(primitive.indices))
            self.tensors[result] = self._poison_unless(valid, gather(primitive.source, self.sizes, index_map))
        elif op.name.startswith(ELEMENTWISE_DIALECTS) and not any(isinstance(i, Poly) for i in op.index_operands):
            self.tensors[result] = on_tensors(op.mapped(self.tensor, lambda index: index))[number]
        else:
            raise NotModelledError(f"its body holds {op.name}, which is not modelled on these operands")

    def _are_formulas(self, indices: Sequence[Index]) -> bool:
        return all(s.holder in self.formulas or s.holder not in self.local for s in symbols_in(indices))

    def _placed(self, index: Index) -> Index:
        return substitute(index, lambda symbol: self.formulas.get(symbol.holder))

    def _poison_unless(self, valid: Condition, value: Value) -> Value:
        require(self._are_formulas(list(indices_in([valid]))), "an index in its body is data", NotModelledError)
        needed = all_of(part for part in conjuncts(map_indices(valid, self._placed)) if not Facts().proves(part))
        if needed is True:
            return value
        mask = Tabulate(BOOL.with_shape(self.sizes), self.sizes, indicator(needed))
        return Select(value.type, mask, value, spread(Poison(value.type.scalar), self.sizes))
