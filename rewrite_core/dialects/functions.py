"""Modules, functions, calls and returns. Any dialect's `func` is read as `func.func` is."""

import re
from collections.abc import Sequence

from rewrite_core.dialects.common import always_valid
from rewrite_core.dialects.formats import SYMBOL, read_only, terminator
from rewrite_core.ir.attributes import Text
from rewrite_core.ir.control import Call, Function
from rewrite_core.ir.definition import Context, OpDefinition, cannot_infer, no_results
from rewrite_core.ir.errors import NotModelledError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Value
from rewrite_core.ir.types import Type
from rewrite_core.syntax.canonical import canonical_text
from rewrite_core.syntax.cursor import Cursor, ParseError
from rewrite_core.syntax.directives import attribute, attributes, operands, signature
from rewrite_core.syntax.format import Format
from rewrite_core.syntax.op_reader import OpReader, Typed
from rewrite_core.syntax.opaque import Skimmer

_QUALIFIERS = re.compile(r"(?:\w+\s+)+(?=@)")


def _read_module(reader: OpReader) -> None:
    if name := reader.cursor.match(SYMBOL):
        reader.fields["sym_name"] = name[1].strip('"')
    if reader.cursor.accept("attributes"):
        reader.dictionary()
    reader.region()


def _read_entry(reader: OpReader, named: bool) -> tuple[Typed, Text | None]:
    """An argument's or a result's type, and its attributes."""
    cursor, parser = reader.cursor, reader.parser
    if named:
        reader.arguments.append(parser.argument())
    typed = reader.arguments[-1].typed if named else parser.tolerant_type()
    extra = Text(canonical_text(cursor.bracketed(), parser.types)) if cursor.sees("{") else None
    cursor.skip_location()
    return typed, extra


def _read_list(reader: OpReader, types_name: str, attributes_name: str) -> None:
    entries = reader.cursor.listed("()", lambda: _read_entry(reader, reader.cursor.sees("%")))
    reader.fields[types_name] = tuple(typed for typed, _ in entries)
    if any(extra for _, extra in entries):
        reader.fields[attributes_name] = tuple(extra or Text("{ }") for _, extra in entries)


def _read_results(reader: OpReader) -> None:
    if reader.cursor.sees("("):
        _read_list(reader, "result_types", "res_attrs")
    else:
        reader.fields["result_types"] = (reader.parser.tolerant_type(),)


def _read_function(reader: OpReader) -> None:
    cursor, fields = reader.cursor, reader.fields
    if qualifiers := cursor.match(_QUALIFIERS):
        fields["sym_visibility"] = " ".join(qualifiers[0].split())
    name = fields["sym_name"] = cursor.take(SYMBOL, "a name such as @f")[1].strip('"')
    _read_list(reader, "argument_types", "arg_attrs")
    fields["result_types"], before, arguments = (), cursor.consumed, list(reader.arguments)
    try:
        if cursor.accept("->"):
            _read_results(reader)
        if cursor.accept("attributes"):
            reader.dictionary()
    except ParseError:  # another dialect may tie results to arguments
        cursor.move_to(before)
        fields["result_types"], reader.arguments = None, arguments
    if reader.name == "func.func" and fields["result_types"] is not None:
        if cursor.sees("{") and not cursor.sees("{-#"):
            reader.region(name)
        return
    start = cursor.position
    Skimmer(reader, name).run()
    end = reader.regions[0].span[0] if reader.regions else cursor.consumed
    if rest := canonical_text(cursor.text[start:end], reader.parser.types):
        fields["other"] = Text(rest)


def _split_function_type(reader: OpReader) -> None:
    type_ = reader.fields.pop("function_type", None) or reader.fields.pop("type", None)
    reader.fields["argument_types"], reader.fields["result_types"] = (), None
    if isinstance(type_, Type) and type_.element.startswith("("):
        cursor, types = Cursor(type_.element, reader.cursor.limits), reader.parser.types

        def typed() -> Typed:
            return Typed(types.read(cursor), None)

        reader.fields["argument_types"] = cursor.listed("()", typed)
        cursor.expect("->")
        reader.fields["result_types"] = cursor.listed("()", typed) if cursor.sees("(") else (typed(),)


def _function(op: Instance, context: Context) -> Sequence[Value]:
    """A type that is not understood is left out."""
    blocks = op.blocks() if op.regions else ()
    arguments, results = (
        [typed.type for typed in op.fields[name] or ()] for name in ("argument_types", "result_types")
    )
    known = tuple(filter(None, results))
    if op.fields["result_types"] is not None and len(known) == len(results):
        for body in blocks:
            last = body.statements[-1] if body.statements else None
            if last and last.instance and last.op.name == "func.return":
                context.require_types(body, known, f"@{op.fields.get('sym_name')} returns")
    name = op.fields.get("sym_name")
    function = Function(name if isinstance(name, str) else "", tuple(filter(None, arguments)), known, blocks)
    context.perform(function, may_write=False)
    return ()


def function_op(name: str) -> OpDefinition:
    return OpDefinition(
        name=name,
        format=Format(
            read_only(_read_function),
            from_generic=_split_function_type,
            unreadable="warning" if name == "func.func" else "nothing",
            printed="generic",
        ),
        effects="pure",
        infer=no_results,
        verify=always_valid,
        meaning=_function,
        spelling=None,
    )


def _call(op: Instance, context: Context) -> Sequence[Value]:
    callee = op.get("callee", Text).text
    require(callee.startswith("@"), "its callee must be a name such as @f")
    results = context.unknown_results(op.result_types)
    context.perform(Call(callee[1:].strip('"'), op.values("operands"), results), may_write=True)
    return results


def _holds_others(_op: Instance, _context: Context) -> Sequence[Value]:
    raise NotModelledError("it only holds other ops")


DEFINITIONS = (
    function_op("func.func"),
    terminator("func.return"),
    OpDefinition(
        name="func.call",
        format=Format(
            " ",
            attribute("callee"),
            operands("operands", "()"),
            attributes(),
            " : ",
            signature("operands"),
            unreadable="nothing",
        ),
        effects="any",
        infer=cannot_infer,
        verify=always_valid,
        meaning=_call,
        spelling=None,
    ),
    OpDefinition(
        name="builtin.module",
        format=Format(read_only(_read_module), unreadable="warning", printed="generic"),
        effects="regions",
        infer=no_results,
        verify=always_valid,
        meaning=_holds_others,
        spelling=None,
    ),
)
