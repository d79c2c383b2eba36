"""Writes index expressions as `affine.apply` and `arith` ops."""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from rewrite_core.algebra.conditions import all_of, at_least, unequal
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.index import (
    Atom,
    Compound,
    Index,
    Monomial,
    Symbol,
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

FIRST_WITH_MINSI = 14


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

    def _map_template(self, name: str, dims: Sequence[str], results: str) -> str:
        map_ = f"affine_map<({', '.join(dims)}) -> ({results})>"
        return self._template(name, f"{map_}({', '.join('{}' for _ in dims)})", ["index"] * len(dims), f"map = {map_}")

    def _value(self, index: Index, label: str) -> Symbol:
        if index in self._made:
            return self._made[index]
        if isinstance(index, int):
            template = self._template("arith.constant", f"{index} : index", (), f"value = {index} : index")
            return self._emit(index, f"c{index}".replace("-", "_minus"), template)
        affine = self._affine(index, label)
        if symbol := as_symbol(affine):
            return symbol
        operands = symbols_in([affine])
        # All are dims: LLVM 22 refuses a loop's induction variable as a symbol.
        dims = {operand: f"d{number}" for number, operand in enumerate(operands)}
        result = show(affine, dims.__getitem__).replace("*", " * ")
        return self._emit(index, label, self._map_template("affine.apply", list(dims.values()), result), *operands)

    def _affine(self, index: Index, label: str) -> Index:
        """The expression, with an SSA value in place of each part that an affine map cannot hold."""

        def multiply(left: Index, right: Index) -> Index:
            return self._binary(left * right, "muli", left, right, label)

        total: Index = 0
        for monomial, coefficient in terms_of(index).items():
            if coefficient < 0 and (larger := self._maximum(monomial, label)):
                total = total - larger * coefficient
                continue
            factors = [self._affine_atom(atom, label) for atom in monomial]
            total = total + functools.reduce(multiply, factors or [1]) * coefficient
        return total

    def _maximum(self, monomial: Monomial, label: str) -> Index | None:
        """The negative of a minimum, as a maximum, unless the minimum is there already."""
        atom, *others = monomial or (None,)
        if (
            others
            or not isinstance(atom, Compound)
            or atom.kind != "min"
            or minimum(atom.left, atom.right) in self._made
        ):
            return None
        return self._binary(maximum(-atom.left, -atom.right), "maxsi", -atom.left, -atom.right, label)

    def _affine_atom(self, atom: Atom, label: str) -> Index:
        if isinstance(atom, Symbol):
            if atom.dim is None or atom.site is None:
                return atom.value
            if atom.value not in self._made:
                type_ = self.type_of(atom.site)
                spelled = self.printer.type(type_).replace("{", "{{").replace("}", "}}")
                template = self._template(f"{type_.kind}.dim", f"{{}}, {{}} : {spelled}", (spelled, "index"))
                self._emit(atom.value, "dim", template, atom.site, self._value(atom.dim, label))
            return self._made[atom.value].value
        if atom.kind == "floordiv" and isinstance(atom.right, int):
            return floordiv(self._affine(atom.left, label), atom.right)
        result = atom.applied_to(atom.left, atom.right)
        if atom.kind == "min":
            return self._binary(result, "minsi", atom.left, atom.right, label)
        if result in self._made:
            return self._made[result].value
        return self._binary(result, "floordivsi", atom.left, self._never_zero(atom.right), label)

    def _never_zero(self, divisor: Index) -> Index:
        """The old op was only poison where the divisor is 0, but a division by 0 is undefined at once."""
        if Facts().proves(unequal(divisor, 0)):
            return divisor
        if Facts().proves(at_least(divisor, 0)) or self.facts.proves(at_least(divisor, 0)):
            return self._binary(maximum(divisor, 1), "maxsi", divisor, 1, "divisor")
        magnitude = self._binary(maximum(divisor, -divisor), "maxsi", divisor, -divisor, "divisor")
        return divisor + 1 - minimum(magnitude, 1)

    def _binary(self, index: Index, name: str, left: Index, right: Index, label: str) -> Index:
        if index not in self._made:
            if name in ("minsi", "maxsi") and self.printer.version < FIRST_WITH_MINSI:
                template = self._map_template(f"affine.{name.removesuffix('si')}", ("d0", "d1"), "d0, d1")
            else:
                template = self._template(f"arith.{name}", "{}, {} : index", ("index", "index"))
            self._emit(index, label, template, self._value(left, label), self._value(right, label))
        return self._made[index].value
