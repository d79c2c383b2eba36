"""The pieces of syntax that several dialects share."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal

from rewrite_core.dialects.common import always_valid, does_nothing
from rewrite_core.ir.definition import OpDefinition, Slot, no_results
from rewrite_core.syntax import source
from rewrite_core.syntax.cursor import Cursor
from rewrite_core.syntax.directives import attributes, operand, operands, optional, result_type, type_of
from rewrite_core.syntax.format import Directive, Format, Stored, sequence
from rewrite_core.syntax.op_reader import OpReader

SYMBOL = re.compile(source.SYMBOL)


def read_only(read: Callable[[OpReader], None], *slots: Slot, stored: tuple[Stored, ...] = ()) -> Directive:
    """A part of a format that prints nothing."""
    return Directive(read, lambda _op, _printer: "", slots, stored)


def conversion(name: str, *flags: Directive) -> Directive:
    """` %x : T to U`"""
    return sequence(" ", operand(name), *flags, attributes(), " : ", type_of(name), " to ", result_type())


def read_aliased_attributes(reader: OpReader, alias: str) -> bool:
    """An alias that stands for an attribute dictionary. Answers whether it is defined as one."""
    cursor = Cursor(reader.parser.types.resolved(alias), reader.cursor.limits)
    entries = reader.parser.attributes.dictionary(cursor) if cursor.sees("{") else {}
    reader.fields |= {key: value for key, (value, _) in entries.items()}
    return bool(entries)


def read_bare_attributes(reader: OpReader, names: Sequence[str]) -> bool:
    """`name = value, ...` without braces, as versions after LLVM 22 write them. Answers whether there were any."""
    cursor, found = reader.cursor, False
    while name := next((name for name in names if cursor.accept(name)), None):
        cursor.expect("=")
        # The colon after a number starts the op's types, and not the number's.
        reader.fields[name] = cursor.integer() if cursor.sees(tuple("0123456789")) else reader.attribute()
        cursor.accept(",")
        found = True
    return found


def hints(*names: str) -> Directive:
    """An attribute dictionary, whose entries of these names may also stand bare before it."""
    dictionary = attributes(*names)

    def read(reader: OpReader) -> None:
        read_bare_attributes(reader, names)
        dictionary.read(reader)

    return replace(dictionary, read=read)


def terminator(name: str, unreadable: Literal["error", "warning", "nothing"] = "error") -> OpDefinition:
    """An op that hands its operands to the op around it, as the `results` of its `Body`."""
    values = operands("operands")
    spaced = Directive(values.read, lambda op, printer: f" {values.write(op, printer)}".rstrip(), values.slots)

    def read_types(reader: OpReader) -> None:
        if reader.fields["operands"]:
            reader.cursor.expect(":")
            type_of("operands").read(reader)

    types = Directive(read_types, optional("operands", " : ", type_of("operands")).write)
    return OpDefinition(
        name=name,
        format=Format(attributes(), spaced, attributes(), types, unreadable=unreadable),
        effects="ends",
        infer=no_results,
        verify=always_valid,
        meaning=does_nothing,
        spelling=None,
    )
