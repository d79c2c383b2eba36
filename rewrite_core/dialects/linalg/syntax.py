"""The pieces of linalg's custom forms."""

import re
from dataclasses import replace

from rewrite_core.dialects.formats import read_only
from rewrite_core.dialects.lifting import ELEMENTWISE_DIALECTS
from rewrite_core.ir.instance import Instance
from rewrite_core.syntax.cursor import ParseError
from rewrite_core.syntax.directives import attributes, operand, operands, optional, result_types, type_of
from rewrite_core.syntax.format import Directive, sequence
from rewrite_core.syntax.op_reader import OpReader
from rewrite_core.syntax.printer import Printer

_OP_NAME = re.compile(r"[\w$]+\.[\w$.]+")


def typed_operand(keyword: str, name: str) -> Directive:
    """` ins(%x : T)`"""
    return sequence(f" {keyword}", "(", operand(name), " : ", type_of(name), ")")


def typed_operands(keyword: str, name: str) -> Directive:
    """` ins(%x, %y : T, U)`, which is left out if there are none."""
    written = optional(name, f" {keyword}", "(", operands(name), " : ", type_of(name), ")")

    def read(reader: OpReader) -> None:
        reader.fields[name] = ()
        written.read(reader)

    return replace(written, read=read)


def _read_arrow(reader: OpReader) -> None:
    reader.result_types = ()
    _ARROW.read(reader)


_ARROW = optional("results", " -> ", result_types(bracketed=True))
ARROW_RESULTS = replace(_ARROW, read=_read_arrow)
MORE_ATTRIBUTES = read_only(attributes().read)  # they are printed with the others
INS_AND_OUTS = sequence(typed_operands("ins", "inputs"), typed_operands("outs", "outputs"))


def results_like(name: str) -> Directive:
    """Nothing in the text: there is one result for each tensor in the field."""

    def read(reader: OpReader) -> None:
        reader.result_types = tuple(type_ for type_ in reader.types_of(name) if type_.kind == "tensor")

    return read_only(read)


def _read_payload(reader: OpReader) -> None:
    cursor = reader.cursor
    if cursor.accept("{"):
        name = reader.fields["payload"] = cursor.take(_OP_NAME, "the name of an op")[0]
        if not name.startswith(ELEMENTWISE_DIALECTS):
            raise ParseError(f"its body is {name}, which may have any effect")
        if cursor.sees("{"):
            entries = reader.parser.attributes.dictionary(cursor)
            reader.fields["payload_attributes"] = tuple((key, value) for key, (value, _) in entries.items())
        cursor.expect("}")


def _write_payload(op: Instance, printer: Printer) -> str:
    if not op.has("payload"):
        return ""
    entries = [f"{key} = {printer.attribute(value)}" for key, value in op.fields.get("payload_attributes", ())]
    dictionary = f" {{{', '.join(entries)}}}" if entries else ""
    return f" {{ {op.get('payload', str)}{dictionary} }}"


def _read_long_body(reader: OpReader) -> None:
    if "payload" not in reader.fields:
        reader.arguments = list(reader.cursor.listed("()", reader.parser.argument))
        reader.region()


def _write_long_body(op: Instance, printer: Printer) -> str:
    if op.has("payload"):
        return ""
    body = op.body()
    arguments = ", ".join(f"{printer.name(value)}: {printer.type(value.type)}" for value in body.arguments if value)
    return f" ({arguments}) {printer.region(replace(body, arguments=()))}"


# `linalg.map` and `linalg.reduce` have either `{ arith.addf }` before their operands, or `(%x: f32) {...}` after them.
PAYLOAD = Directive(_read_payload, _write_payload)
LONG_BODY = Directive(_read_long_body, _write_long_body)
