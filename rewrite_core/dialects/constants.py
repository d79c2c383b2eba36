"""`arith.constant` and `ub.poison`."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rewrite_core.dialects.common import always_valid
from rewrite_core.dialects.formats import read_only
from rewrite_core.ir.attributes import Dense, Text
from rewrite_core.ir.definition import Context, OpDefinition, Spelling, cannot_infer
from rewrite_core.ir.errors import NotModelledError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Constant, Number, Poison, Value
from rewrite_core.ir.types import BOOL, INDEX, Static
from rewrite_core.syntax.cursor import ParseError
from rewrite_core.syntax.directives import attributes, result_type
from rewrite_core.syntax.format import Directive, Format, Stored
from rewrite_core.syntax.op_reader import OpReader
from rewrite_core.syntax.printer import Printer
from rewrite_core.syntax.source import STRING

_LITERAL = re.compile(rf"{STRING}|\([^()]*\)|[^\s,\[\]]+")
_NUMBER = re.compile(r"-?[0-9]")


def _read_value(reader: OpReader) -> None:
    cursor = reader.cursor
    if cursor.sees("@"):
        raise ParseError("this is func.constant")
    if not cursor.follows(("arith.constant", "}")):
        reader.saw_spelling(13, 13)
    reader.fields["value"], type_ = reader.parser.attributes.read_typed(cursor)
    if type_ is None:
        raise ParseError("the constant has no type")
    if type_ == BOOL and cursor.accept(":"):
        reader.type()
    reader.result_types = (type_,)


def _typed_value(op: Instance, printer: Printer) -> str:
    value = op.fields["value"]
    if isinstance(value, (bool, Dense)):
        return printer.attribute(value)
    return f"{printer.attribute(value).partition(':')[0]} : {printer.type(op.type)}"


def _verify_constant(op: Instance) -> None:
    if isinstance(value := op.fields.get("value"), int) and op.type == INDEX:
        require(-(2**63) <= value < 2**63, f"{value} does not fit in 64 bits")


def dense_constant(dense: Dense) -> Constant | None:
    """None unless the literal lists the elements of a tensor or vector."""
    literal, type_ = dense.literal, dense.type
    elements = tuple(_LITERAL.findall(literal)) if '"' not in literal else (literal.strip(),)
    is_static = type_.kind in ("tensor", "vector") and type_.ranked and None not in type_.dims
    fits = len(elements) in (1, type_.element_count)
    return Constant(type_, elements) if is_static and fits else None


def _constant(op: Instance, _: Context) -> Sequence[Value]:
    value, type_ = op.fields.get("value"), op.type
    if isinstance(value, Dense) and value.type == type_:
        if constant := dense_constant(replace(value, type=type_)):
            return [constant]
    elif isinstance(value, int) and type_ == INDEX:
        return [Number(INDEX, value)]
    elif isinstance(value, int) and type_.kind == "scalar" and type_.integer_bits:
        return [Constant(type_, (str(value).lower(),))]
    elif isinstance(value, Text) and type_.kind == "scalar" and _NUMBER.match(value.text):
        return [Constant(type_, (value.text.partition(":")[0],))]
    raise NotModelledError("its elements are not in the text")


def _nested(elements: Sequence[str], dims: Sequence[Static]) -> str:
    if len(elements) <= 1:
        return "".join(elements)
    for size in reversed(dims):
        step = size or 1
        elements = [f"[{', '.join(elements[start : start + step])}]" for start in range(0, len(elements), step)]
    return elements[0]


def _constant_fields(value: Constant) -> dict[str, Any]:
    if value.type.kind != "scalar":
        return {"value": Dense(_nested(value.elements, value.type.dims), value.type)}
    return {"value": value.elements[0] == "true" if value.elements[0] in ("true", "false") else Text(value.elements[0])}


def _poison(op: Instance, _: Context) -> Sequence[Value]:
    is_static = op.type.ranked and None not in op.type.dims and op.type.kind != "memref"
    require(is_static and not op.type.element.startswith("!"), "its shape is not known", NotModelledError)
    return [Poison(op.type)]


def _skip_poison_attribute(reader: OpReader) -> None:
    if reader.cursor.sees("<"):
        reader.cursor.bracketed()


CONSTANT = OpDefinition(
    name="arith.constant",
    format=Format(
        attributes(),
        " ",
        Directive(_read_value, _typed_value, (), (Stored("value"),)),
        to_generic=lambda op: op.changed(value=Text(_typed_value(op, Printer()))),
        unreadable="nothing",
    ),
    effects="pure",
    infer=cannot_infer,
    verify=_verify_constant,
    meaning=_constant,
    spelling=Spelling(Constant, lambda _: True, _constant_fields),
)
DEFINITIONS = (
    CONSTANT,
    OpDefinition(
        name="ub.poison",
        format=Format(
            attributes(),
            read_only(_skip_poison_attribute),
            " : ",
            result_type(),
            unreadable="nothing",
        ),
        effects="pure",
        infer=cannot_infer,
        verify=always_valid,
        meaning=_poison,
        spelling=Spelling(Poison, lambda _: True, lambda _: {}),
    ),
)
