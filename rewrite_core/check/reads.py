"""Reads what only a check needs to understand: scalar constants, reads of one element, and returns."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from rewrite_core.algebra.site import Site
from rewrite_core.ir.inference import InvalidError
from rewrite_core.ir.types import INDEX, Type
from rewrite_core.ir.verify import require
from rewrite_core.syntax.cursor import Cursor, ParseError
from rewrite_core.syntax.document import Document, Problem, Statement
from rewrite_core.syntax.fields import Fields, Reference, listed, read_generic, reference
from rewrite_core.syntax.scope import Binding, Function
from rewrite_core.syntax.type_reader import TypeReader

_OP_NAME = re.compile(r'"?[\w.]+"?')
_EXACT = re.compile(r"(?<![%\w])(?:exact|isExact)\b")  # makes a division with a remainder poison
_UP_TO_ARGUMENTS = re.compile(r"[^(){}]*\(")
_SCALAR = re.compile(r"(true|false)\b|(-?(?:0x[0-9a-fA-F]+|[0-9][-+0-9.eE]*))\s*:")


@dataclass(frozen=True)
class Modelled:
    """An op with a meaning. Without a `type` the reader has that meaning.

    Otherwise it is the scalar `literal`, or it reads `operands[0]`, of that type, at the other operands.
    """

    statement: Statement
    end: int
    type: Type | None = None
    literal: str = ""
    operands: Sequence[Site] = ()


class ReadOps:
    """Asked in text order, since a later chunk may give an alias another meaning."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.types = TypeReader(document.types.limits)
        self.uses = {use.start: use.site for use in document.uses}
        self.binders = {binding.position: binding for binding in document.bindings if not binding.free}
        self.declared = dict(document.declared)
        self._results: list[Type] | None = None

    def note_type(self, binding: Binding) -> None:
        if binding.type_position is not None:
            with suppress(ParseError):
                cursor = Cursor(self.document.source.code, self.types.limits, binding.type_position)
                self.declared.setdefault(binding.site(), self.types.read(cursor))

    def modelled(self, statement: Statement, cursor: Cursor) -> Modelled | None:
        """`cursor` is at the op's name. None leaves the op opaque."""
        if statement.end is not None:
            known = statement.value or self.document.symbols[statement.sites[0]].definition is not None
            exact = "div" in statement.name and _EXACT.search(cursor.text, cursor.position, statement.end)
            return Modelled(statement, statement.end) if known and not exact else None
        if [binding.count for binding in statement.results] != [1]:
            return None
        try:
            generic = cursor.take(_OP_NAME, "an op")[0].startswith('"')
            if statement.name == "arith.constant":
                return self._constant(statement, cursor, generic)
            if statement.name in ("memref.load", "tensor.extract"):
                return self._element(statement, cursor, generic)
        except InvalidError as error:
            self._report(statement.start, f"{statement.name}: {error}")
        except ParseError:
            pass  # a spelling that is not known here, so the op is compared as text
        return None

    def enter(self, function: Function) -> None:
        """Notes the result types that a function declares, where they are a plain list."""
        self._results, cursor = None, Cursor(self.document.source.code, self.types.limits, function.start)
        with suppress(ParseError):
            if function.arguments and function.arguments[-1].type_position:
                cursor.move_to(function.arguments[-1].type_position)
                self.types.read(cursor)
            else:
                cursor.take(_UP_TO_ARGUMENTS, "(")
            cursor.expect(")")
            cursor.expect("->")
            self._results = listed(cursor, "()", self.types.read) if cursor.sees("(") else [self.types.read(cursor)]

    def returned(self, cursor: Cursor, generic: bool, from_function: bool) -> list[tuple[int, Type]]:
        """The position and the type of each operand."""
        fields = Fields("return")
        if generic:
            read_generic(cursor, self.types, fields)
        elif cursor.sees("%"):
            fields.operands.append(reference(cursor))
            while cursor.accept(","):
                fields.operands.append(reference(cursor))
            for number in range(len(fields.operands)):
                cursor.expect("," if number else ":")
                fields.operand_types.append(self.types.read(cursor))
        if fields.attributes:
            raise ParseError("attributes are compared as text")
        if from_function and self._results not in (None, fields.operand_types):
            message = "these are not the result types that the function declares; what it returns is compared"
            self.document.problems.append(Problem("warning", cursor.consumed, message))
        operands = list(zip(fields.operands, fields.operand_types, strict=True))
        for operand, type_ in operands:
            self._used_as(operand, type_)
        return [(operand.start, type_) for operand, type_ in operands]

    def _constant(self, statement: Statement, cursor: Cursor, generic: bool) -> Modelled | None:
        fields, inner = Fields(statement.name), cursor
        if generic:
            read_generic(cursor, self.types, fields)
            inner = Cursor(fields.attributes.get("value", ""), cursor.limits)
        found = inner.take(_SCALAR, "a number")
        type_ = Type("scalar", (), "i1") if found[1] else self.types.read(inner)
        if type_.kind != "scalar" or cursor.sees(":"):
            return None
        self._has_type(statement.sites[0], type_, statement.start)
        return Modelled(statement, cursor.consumed, type_, found[1] or found[2])

    def _element(self, statement: Statement, cursor: Cursor, generic: bool) -> Modelled | None:
        fields = Fields(statement.name)
        if generic:
            read_generic(cursor, self.types, fields)
        else:
            fields.operands = [reference(cursor), *listed(cursor, "[]", reference)]
            cursor.expect(":")
            fields.operand_types = [self.types.read(cursor)]
        if fields.attributes not in ({}, {"nontemporal": "false"}) or not fields.operands:
            return None
        (source, *indices), type_, kind = fields.operands, fields.operand_types[0], statement.name.partition(".")[0]
        if type_.kind == "scalar" or "<" in type_.element:
            return None
        require(type_.kind == kind and type_.ranked, f"it takes a ranked {kind}, not {type_}")
        require(len(indices) == type_.rank, f"{type_} has rank {type_.rank}, but there are {len(indices)} indices")
        sites = [self._used_as(source, type_), *(self._used_as(index, INDEX) for index in indices)]
        self._has_type(statement.sites[0], type_.scalar, statement.start)
        return Modelled(statement, cursor.consumed, type_, operands=sites)

    def _used_as(self, operand: Reference, type_: Type) -> Site:
        site = self.uses.get(operand.start) or Site(operand.name, operand.start)
        if (known := self.declared.setdefault(site, type_)) != type_ and "!" not in known.element:
            self._report(operand.start, f"{operand.name} has type {known}, but is used here as {type_}")
        return site

    def _has_type(self, site: Site, type_: Type, position: int) -> None:
        if (used := self.declared.setdefault(site, type_)) != type_ and "!" not in used.element:
            self._report(position, f"{site.name} has type {type_}, but is used as {used}")

    def _report(self, position: int, message: str) -> None:
        self.document.problems.append(Problem("error", position, message))
