"""Writes index expressions as `affine` and `arith` ops."""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

from rewrite_core.algebra.conditions import all_of, at_least, unequal
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.index import (
    Atom,
    Compound,
    Index,
    Monomial,
    Symbol,
    as_atom,
    as_symbol,
    atoms_in,
    floordiv,
    is_unwieldy,
    maximum,
    minimum,
    substitute,
    symbols_in,
    terms_of,
)
from rewrite_core.algebra.notation import show
from rewrite_core.algebra.site import Site
from rewrite_core.ir.composite import Composite
from rewrite_core.ir.primitives import Unknown, Value
from rewrite_core.ir.primitives.movement import divisors_not_zero
from rewrite_core.ir.types import INDEX, Type
from rewrite_core.ir.verify import INT64
from rewrite_core.syntax.format import Format
from rewrite_core.syntax.op_names import name_in
from rewrite_core.syntax.printer import Printer


class IndexOp(NamedTuple):
    result: Symbol
    site: Site
    template: str  # with {} for each operand, whose name a later step may change
    operands: list[Site]


def obstacle(indices: Iterable[Index]) -> str | None:
    """Why these expressions cannot be written as ops, if they cannot."""
    expressions: list[Index] = [index for index in indices if not isinstance(index, int)]  # the verifier checks those
    for atom in atoms_in(list(expressions)):
        if not isinstance(atom, Symbol):
            if atom.kind == "when":
                return "it would need a comparison and a select"
            expressions += atom.left, atom.right
        elif atom.site is None:
            return f"it depends on {atom.name}, which is not a value of the program"
    too_large = (c for index in expressions for c in terms_of(index).values() if c not in INT64)
    return next((f"{number} does not fit in 64 bits" for number in too_large), None)


class Lowering:
    """The index ops of one step, each made once."""

    def __init__(
        self, fresh: Callable[[str], Site], type_of: Callable[[Site], Type], facts: Facts, printer: Printer
    ) -> None:
        """`facts` hold wherever the step's result matters."""
        self.fresh, self.type_of, self.facts, self.printer = fresh, type_of, facts, printer
        self.ops: list[IndexOp] = []
        self.forget = False  # whether later steps see the results as unknown values
        self._made: dict[Index, Symbol] = {}

    def operand(self, index: Index, label: str) -> Index:
        """A number, or a single SSA value."""
        return index if isinstance(index, int) else self._value(index, label).value

    def with_named_constants(self, op: Value) -> Value:
        """A load's indices, unlike a slice's, cannot be written as numbers."""
        if not isinstance(op, Composite) or not isinstance(format_ := op.op.definition.format, Format):
            return op
        mixed = {stored.name for stored in format_.stored if stored.form == "mixed"}
        lists = (slot.name for slot in format_.slots if slot[1:] == ("index", "many") and slot.name not in mixed)
        fields = {
            name: tuple(self._value(i, "c").value if isinstance(i, int) else i for i in op.op.indices(name))
            for name in lists
            if op.op.has(name) and any(isinstance(index, int) for index in op.op.indices(name))
        }
        return op.changed(**fields) if fields else op

    def _emit(self, index: Index, label: str, template: str, *operands: Symbol | Site) -> Symbol:
        site = self.fresh(label)
        symbol = self._made[index] = Symbol(site.name, site, definition=None if self.forget else index)
        original = substitute(index, lambda part: part.original)
        symbol.original = None if is_unwieldy(original) else original
        divisors = [requirement.condition for requirement in divisors_not_zero((index,))]
        symbol.validity = all_of([*divisors, *(part.validity for part in symbols_in([index]))])
        symbol.holder = Unknown.numbered(INDEX, symbol)
        sites = [operand.site if isinstance(operand, Symbol) else operand for operand in operands]
        self.ops.append(IndexOp(symbol, site, template, [used for used in sites if used]))
        return symbol

    def _template(self, name: str, custom: str, operand_types: Sequence[str], properties: str = "") -> str:
        if not self.printer.writes_generic:
            return f"{name_in(self.printer.version, name)} {custom}"
        stored = " <{{" + properties + "}}>" if properties else ""
        return f'"{name}"({", ".join("{}" for _ in operand_types)}){stored} : ({", ".join(operand_types)}) -> index'

    def _emit_map(self, index: Index, label: str, name: str, results: Sequence[Index]) -> Symbol:
        """`results` are affine in SSA values."""
        operands = symbols_in(results)
        # All are dims: LLVM 22 refuses a loop's induction variable as a symbol.
        dims = {operand: f"d{number}" for number, operand in enumerate(operands)}
        spelled = ", ".join(show(result, dims.__getitem__).replace("*", " * ") for result in results)
        map_ = f"affine_map<({', '.join(dims.values())}) -> ({spelled})>"
        custom = f"{map_}({', '.join('{}' for _ in dims)})"
        return self._emit(index, label, self._template(name, custom, ["index"] * len(dims), f"map = {map_}"), *operands)

    def _value(self, index: Index, label: str) -> Symbol:
        if index in self._made:
            return self._made[index]
        if isinstance(index, int):
            template = self._template("arith.constant", f"{index} : index", (), f"value = {index} : index")
            return self._emit(index, f"c{index}".replace("-", "_minus"), template)
        affine = self._affine(index, label)
        return as_symbol(affine) or self._emit_map(index, label, "affine.apply", [affine])

    def _affine(self, index: Index, label: str) -> Index:
        """The expression, with an SSA value in place of each part that an affine map cannot hold."""

        def multiply(left: Index, right: Index) -> Index:
            return self._binary(left * right, "muli", left, right, label)

        total: Index = 0
        for monomial, coefficient in terms_of(index).items():
            smaller = self._unwritten_minimum(monomial)
            if smaller and (coefficient < 0 or (0 in (smaller.left, smaller.right) and not as_atom(index))):
                total = total - self._extreme("affine.max", -smaller.left, -smaller.right, label) * coefficient
            else:
                factors = [self._affine_atom(atom, label) for atom in monomial]
                total = total + functools.reduce(multiply, factors or [1]) * coefficient
        return total

    def _unwritten_minimum(self, monomial: Monomial) -> Compound | None:
        if len(monomial) != 1 or not isinstance(atom := monomial[0], Compound) or atom.kind != "min":
            return None
        return None if minimum(atom.left, atom.right) in self._made else atom

    def _extreme(self, name: Literal["affine.min", "affine.max"], left: Index, right: Index, label: str) -> Index:
        index = minimum(left, right) if name == "affine.min" else maximum(left, right)
        if index not in self._made:
            self._emit_map(index, label, name, [self._affine(left, label), self._affine(right, label)])
        return self._made[index].value

    def _symbol(self, symbol: Symbol, label: str) -> Index:
        """The size of a dim must be asked for, and an integer that was only cast to an index must be cast again."""
        is_index = symbol.dim is None and (not symbol.holder or symbol.holder.type == INDEX)
        if symbol.site is None or is_index:
            return symbol.value
        if symbol.value not in self._made:
            type_ = self.type_of(symbol.site)
            spelled = self.printer.type(type_).replace("{", "{{").replace("}", "}}")
            if symbol.dim is None:
                name = "arith.index_castui" if type_.integer_bits == 1 else "arith.index_cast"
                template = self._template(name, f"{{}} : {spelled} to index", (spelled,))
                self._emit(symbol.value, "index", template, symbol.site)
            else:
                template = self._template(f"{type_.kind}.dim", f"{{}}, {{}} : {spelled}", (spelled, "index"))
                self._emit(symbol.value, "dim", template, symbol.site, self._value(symbol.dim, label))
        return self._made[symbol.value].value

    def _affine_atom(self, atom: Atom, label: str) -> Index:
        if isinstance(atom, Symbol):
            return self._symbol(atom, label)
        if atom.kind == "floordiv" and isinstance(atom.right, int):
            return floordiv(self._affine(atom.left, label), atom.right)
        result = atom.applied_to(atom.left, atom.right)
        if atom.kind == "min":
            return self._extreme("affine.min", atom.left, atom.right, label)
        if result in self._made:
            return self._made[result].value
        return self._binary(result, "floordivsi", atom.left, self._never_zero(atom.right), label)

    def _never_zero(self, divisor: Index) -> Index:
        """The old op was only poison where the divisor is 0, but a division by 0 is undefined at once."""
        if Facts().proves(unequal(divisor, 0)):
            return divisor
        if Facts().proves(at_least(divisor, 0)) or self.facts.proves(at_least(divisor, 0)):
            return self._extreme("affine.max", divisor, 1, "divisor")
        magnitude = self._extreme("affine.max", divisor, -divisor, "divisor")
        return divisor + 1 - minimum(magnitude, 1)

    def _binary(self, index: Index, name: str, left: Index, right: Index, label: str) -> Index:
        if index not in self._made:
            template = self._template(f"arith.{name}", "{}, {} : index", ("index", "index"))
            self._emit(index, label, template, self._value(left, label), self._value(right, label))
        return self._made[index].value
