"""Prints an op by its format, in the form and the spelling that the input has."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from rewrite_core.algebra.index import Index, Poly, Symbol
from rewrite_core.algebra.notation import show
from rewrite_core.algebra.site import Site
from rewrite_core.ir.attributes import Dense, Text
from rewrite_core.ir.control import Body
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Value
from rewrite_core.ir.types import INDEX, Layout, Type, show_static
from rewrite_core.syntax.format import Format, Stored
from rewrite_core.syntax.generic import DYNAMIC
from rewrite_core.syntax.op_names import name_in
from rewrite_core.syntax.parsed import LLVM

FIRST_WITH_PROPERTIES = 17
FIRST_WITH_STRIDED = 16


def _own_name(site: Site) -> str:
    return site.name


@dataclass(frozen=True)
class Printer:
    """`discardable` is the attribute dictionary to carry over to the op. A region takes several lines."""

    version: int = LLVM
    generic: bool = False
    discardable: str = ""
    name_of: Callable[[Site], str] = field(default=_own_name)

    @property
    def writes_generic(self) -> bool:
        """Older versions each store attributes in their own way, so they get the custom form."""
        return self.generic and self.version >= FIRST_WITH_PROPERTIES

    def op(self, op: Instance, results: Sequence[str] = ()) -> str:
        format_ = op.definition.format
        assert isinstance(format_, Format)
        assigned = f"{', '.join(results)} = " if results else ""
        if format_.respell:
            op = format_.respell(op, self)
        name = name_in(self.version, op.name)
        if format_.printed == "generic" or self.writes_generic:
            return assigned + self._generic(op, format_)
        return assigned + name + format_.write(op, self)

    def _symbol_name(self, symbol: Symbol) -> str:
        return self.name_of(symbol.site) if symbol.site and symbol.dim is None else symbol.name

    def name(self, operand: Value | Index) -> str:
        if isinstance(operand, int):
            return str(operand)
        if isinstance(operand, Value):
            return self.name_of(operand.site) if operand.site else operand.name
        return show(operand, self._symbol_name)

    def names(self, operands: Iterable[Value | Index]) -> str:
        return ", ".join(map(self.name, operands))

    def type(self, type_: Type) -> str:
        if self.version < FIRST_WITH_STRIDED and isinstance(type_.layout, Layout) and not type_.spelling:
            strides = ", ".join(map(show_static, type_.layout.strides))
            return str(replace(type_, layout=f"offset: {show_static(type_.layout.offset)}, strides: [{strides}]"))
        return str(type_)

    def types(self, types: Iterable[Type]) -> str:
        return ", ".join(map(self.type, types))

    def attribute(self, value: Any) -> str:
        if type(value) is int:
            return str(value)
        match value:
            case bool():
                return "true" if value else "false"
            case str():
                return f'"{value}"'
            case tuple():
                return f"[{', '.join(map(self.attribute, value))}]"
            case Text():
                return value.text
            case Dense():
                return f"dense<{value.literal}> : {self.type(value.type)}"
        return str(value)

    def _entry(self, key: str, value: Any, stored: Stored) -> str:
        if stored.form == "unit":
            return key
        if stored.form == "plain":
            return f"{key} = {self.attribute(value)}"
        numbers = ", ".join(str(DYNAMIC if isinstance(entry, Poly) else entry) for entry in value)
        return f"{key} = array<i64: {numbers}>" if numbers else f"{key} = array<i64>"

    def _entries(self, op: Instance, attributes: Sequence[Stored]) -> list[str]:
        present = (s for s in attributes if op.has(s.name) and (s.form != "unit" or op.flag(s.name)))
        return [self._entry(stored.all_keys[0], op.fields[stored.name], stored) for stored in present]

    def dictionary(self, op: Instance, inherent: Sequence[Stored]) -> str:
        """With a space before it, or nothing."""
        entries = self._entries(op, inherent)
        if self.discardable:
            entries.append(self.discardable[1:-1])
        return f" {{{', '.join(entries)}}}" if entries else ""

    def region(self, body: Body) -> str:
        inner, lines = replace(self, discardable=""), ["{"]
        if arguments := [f"{self.name(value)}: {self.type(value.type)}" for value in body.arguments if value]:
            lines.append(f"^bb0({', '.join(arguments)}):")
        for statement in body.statements:
            text = (
                inner.op(statement.instance, list(map(self.name, statement.results))) if statement.instance else "..."
            )
            lines += (f"  {line}" for line in text.split("\n"))
        return "\n".join([*lines, "}"])

    def _generic(self, op: Instance, format_: Format) -> str:
        op = format_.to_generic(op) if format_.to_generic else op
        groups = []
        for slot in format_.slots:
            found = op.fields.get(slot.name)
            entries = found if isinstance(found, tuple) else (found,)
            groups.append([entry for entry in entries if isinstance(entry, (Value, Poly))])
        operands = [operand for group in groups for operand in group]
        properties = self._entries(op, format_.stored)
        if sum(slot.count != "one" for slot in format_.slots) > 1:
            properties.append(f"operandSegmentSizes = array<i32: {', '.join(str(len(group)) for group in groups)}>")
        text = f'"{op.name}"({self.names(operands)})'
        if properties:
            text += f" <{{{', '.join(sorted(properties))}}}>"
        if op.regions:
            text += f" ({', '.join(self.region(op.body(number)) for number in range(len(op.regions)))})"
        results = self.types(op.result_types)
        types = self.types(operand.type if isinstance(operand, Value) else INDEX for operand in operands)
        if len(op.result_types) != 1:
            results = f"({results})"
        return f"{text}{self.dictionary(op, ())} : ({types}) -> {results}"
