"""The pieces that op formats are made of. A plain string among them stands for itself."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from rewrite_core.ir.definition import Slot
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.operation import Use
from rewrite_core.ir.primitives import Value
from rewrite_core.ir.types import Type
from rewrite_core.syntax.cursor import ParseError
from rewrite_core.syntax.format import Directive, Stored, sequence
from rewrite_core.syntax.op_reader import OpReader, Typed

if TYPE_CHECKING:
    from rewrite_core.syntax.printer import Printer

_WORD = re.compile(r"[A-Za-z_]\w*")


def _nothing(_op: Instance, _printer: Printer) -> str:
    return ""


def _count_uses(reader: OpReader, name: str) -> int:
    found = reader.fields.get(name)
    return 1 if isinstance(found, Use) else len(found or ())


def _values(op: Instance, name: str) -> tuple[Value, ...]:
    found = op.fields.get(name)
    return (found,) if isinstance(found, Value) else found or ()


def operand(name: str, kind: Literal["value", "index"] = "value") -> Directive:
    """`%x`"""

    def read(reader: OpReader) -> None:
        reader.fields[name] = reader.use()

    return Directive(read, lambda op, printer: printer.name(op.fields[name]), (Slot(name, kind, "one"),))


def operands(name: str, brackets: str = "", kind: Literal["value", "index"] = "value") -> Directive:
    """`%x, %y`, or with `brackets` such as "[]", `[%x, %y]`."""

    def read(reader: OpReader) -> None:
        reader.fields[name] = reader.cursor.listed(brackets, reader.use) if brackets else reader.uses()

    def write(op: Instance, printer: Printer) -> str:
        return brackets[:1] + printer.names(op.fields[name]) + brackets[1:]

    return Directive(read, write, (Slot(name, kind, "many"),))


def indices(name: str, brackets: str = "[]") -> Directive:
    """`[%i, %j]`, with no integers."""
    return operands(name, brackets, "index")


def mixed(name: str, brackets: str = "[]", keys: tuple[str, ...] = ()) -> Directive:
    """`[%i, 4]`. The generic form has its integers under `keys`, by default `static_<name>`."""

    def read(reader: OpReader) -> None:
        if not reader.cursor.sees(brackets[0]):
            reader.cursor.fail(f"the {name} in {'square' if brackets == '[]' else 'round'} brackets")
        reader.fields[name] = reader.mixed(brackets)

    def write(op: Instance, printer: Printer) -> str:
        return brackets[0] + printer.names(op.fields[name]) + brackets[1]

    return Directive(read, write, (Slot(name, "index", "many"),), (Stored(name, "mixed", keys or (f"static_{name}",)),))


def attribute(name: str, form: Literal["plain", "array"] = "plain", keys: tuple[str, ...] = ()) -> Directive:
    """Any attribute, such as `3`, `[1, 0]`, `[[0, 1], [2]]` or `#map`."""

    def read(reader: OpReader) -> None:
        start, reader.fields[name] = reader.cursor.position, reader.attribute()
        reader.spans[name] = start, reader.cursor.consumed

    return Directive(read, lambda op, printer: printer.attribute(op.fields[name]), (), (Stored(name, form, keys),))


def word(name: str) -> Directive:
    """A bare word, such as `slt`, as a `str`."""

    def read(reader: OpReader) -> None:
        reader.fields[name] = reader.cursor.take(_WORD, f"the {name}")[0]

    return Directive(read, lambda op, _: op.keyword(name), (), (Stored(name),))


def flag(text: str, name: str) -> Directive:
    """`text` is there when the field is true."""

    def read(reader: OpReader) -> None:
        if reader.cursor.accept(text.strip()):
            reader.fields[name] = True

    return Directive(read, lambda op, _: text if op.flag(name) else "", (), (Stored(name, "unit"),))


def attributes(*inherent: str | Stored) -> Directive:
    """` {key = value}`, if there is any. It prints the `inherent` fields that the op has, and the discardable ones."""
    stored = tuple(Stored(entry) if isinstance(entry, str) else entry for entry in inherent)
    keys = [entry.name for entry in stored]
    return Directive(
        lambda reader: reader.dictionary(keys), lambda op, printer: printer.dictionary(op, stored), (), stored
    )


def type_of(name: str) -> Directive:
    """The type of each operand of a field, separated by commas."""

    def read(reader: OpReader) -> None:
        found = []
        for number in range(_count_uses(reader, name)):
            if number:
                reader.cursor.expect(",")
            found.append(reader.typed())
        reader.types[name] = found

    return Directive(read, lambda op, printer: printer.types(value.type for value in _values(op, name)))


def implied(name: str, find: Callable[[OpReader], Type]) -> Directive:
    """The type of a field's operands, where it follows from what was read and is not spelled."""

    def read(reader: OpReader) -> None:
        if count := _count_uses(reader, name):
            reader.types[name] = [Typed(find(reader), None)] * count

    return Directive(read, _nothing)


def element_of(name: str, shaped: str | None = None) -> Directive:
    """The operands of the field `name` have the element type of `shaped`, or of the result, where that is a scalar."""

    def read(reader: OpReader) -> None:
        (whole,) = reader.types_of(shaped) if shaped else reader.result_types or ()
        if whole.kind != "scalar" and not whole.has_shaped_elements:
            reader.types[name] = [Typed(whole.scalar, None)] * _count_uses(reader, name)

    return Directive(read, _nothing)


def result_type(*also_of: str) -> Directive:
    """The one result's type, which the operands of the fields `also_of` have too."""

    def read(reader: OpReader) -> None:
        typed = reader.typed()
        reader.set_results([typed])
        for name in also_of:
            reader.types[name] = [typed] * _count_uses(reader, name)

    return Directive(read, lambda op, printer: printer.type(op.type))


def last_result_type(joint: str, *also_of: str) -> Directive:
    """` to T` at the end of an op. If that is missing or unreadable, the op is kept so that a fix can supply it."""
    whole = sequence(f" {joint} ", result_type(*also_of))

    def read(reader: OpReader) -> None:
        cursor, start = reader.cursor, reader.cursor.consumed
        try:
            whole.read(reader)
        except ParseError as error:
            ends_here = cursor.finished or cursor.starts_line
            if also_of or not ends_here or not (cursor.consumed == start or cursor.follows((joint, ">"))):
                raise
            reader.spans["result 0"], reader.unfinished = (start, cursor.consumed), (error, f" {joint} ")

    return replace(whole, read=read)


def result_types(bracketed: bool = False) -> Directive:
    """`T, U`; or if `bracketed`, `(T, U)`, where one type needs no brackets."""

    def read(reader: OpReader) -> None:
        reader.set_results(reader.type_list() if bracketed else reader.separated(reader.typed))

    def write(op: Instance, printer: Printer) -> str:
        text = printer.types(op.result_types)
        return f"({text})" if bracketed and len(op.result_types) != 1 else text

    return Directive(read, write)


def signature(*names: str) -> Directive:
    """`(T, U) -> V`, for the operands of these fields and the results."""

    def read(reader: OpReader) -> None:
        found, counts = list(reader.cursor.listed("()", reader.typed)), [_count_uses(reader, name) for name in names]
        if len(found) != sum(counts):
            raise ParseError(f"it has {sum(counts)} operands but {len(found)} operand types")
        for name, count in zip(names, counts, strict=True):
            reader.types[name], found = found[:count], found[count:]

    def write(op: Instance, printer: Printer) -> str:
        return f"({printer.types(value.type for name in names for value in _values(op, name))})"

    return sequence(Directive(read, write), " -> ", result_types(bracketed=True))


def optional(field: str, start: str, *parts: Directive | str, even_if_empty: bool = False) -> Directive:
    """`start` and the parts: read if `start` follows, and printed if the op has the field and it is not empty.

    The field "results" stands for the op's results.
    """
    rest, (first, *others) = sequence(*parts), start.split()

    def read(reader: OpReader) -> None:
        if reader.cursor.accept(first):
            for token in others:
                reader.cursor.expect(token)
            rest.read(reader)

    def write(op: Instance, printer: Printer) -> str:
        found = op.result_types if field == "results" else op.fields.get(field)
        is_left_out = found is None or (found == () and not even_if_empty)
        return "" if is_left_out else start + rest.write(op, printer)

    slots = tuple(slot._replace(count="optional") if slot.count == "one" else slot for slot in rest.slots)
    return Directive(read, write, slots, rest.stored)


def region(number: int = 0) -> Directive:
    """` { ... }`, with its arguments in a block header or in `reader.arguments`."""
    return Directive(lambda reader: reader.region(), lambda op, printer: f" {printer.region(op.body(number))}")
