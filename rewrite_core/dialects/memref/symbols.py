"""`memref.global` and `memref.get_global`."""

import re
from collections.abc import Sequence

from rewrite_core.dialects.common import always_valid, require_kind
from rewrite_core.dialects.constants import dense_constant
from rewrite_core.dialects.formats import SYMBOL, read_only
from rewrite_core.ir.attributes import Dense, Text
from rewrite_core.ir.control import External, Global
from rewrite_core.ir.definition import Context, OpDefinition, cannot_infer, no_results
from rewrite_core.ir.errors import NotModelledError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Value
from rewrite_core.ir.types import Type
from rewrite_core.syntax.cursor import ParseError
from rewrite_core.syntax.directives import attribute, attributes, result_type
from rewrite_core.syntax.format import Format, Stored
from rewrite_core.syntax.op_reader import OpReader
from rewrite_core.syntax.source import STRING

_VISIBILITY = re.compile(STRING)


def _read_global(reader: OpReader) -> None:
    cursor, fields = reader.cursor, reader.fields
    if visibility := cursor.match(_VISIBILITY):
        fields["sym_visibility"] = visibility[0].strip('"')
    fields["constant"] = cursor.accept("constant")
    fields["sym_name"] = cursor.take(SYMBOL, "the global's name")[1].strip('"')
    cursor.expect(":")
    fields["type"] = type_ = reader.type()
    if not cursor.accept("="):
        return
    if cursor.accept("uninitialized"):
        fields["initial_value"] = True
    elif cursor.accept("dense"):
        fields["initial_value"] = Dense(cursor.bracketed()[1:-1], Type("tensor", type_.dims, type_.element))
    else:
        raise ParseError("its elements are not in the text")


def _global(op: Instance, context: Context) -> Sequence[Value]:
    type_, given = op.get("type", Type), op.fields.get("initial_value")
    initial = dense_constant(given) if isinstance(given, Dense) else None
    require(initial or given in (None, True), "its elements are not in the text", NotModelledError)
    context.perform(Global(f"@{op.get('sym_name', str)}", type_, initial, op.flag("constant")), may_write=False)
    return ()


def _get_global(op: Instance, context: Context) -> Sequence[Value]:
    (buffer,) = context.unknown_results([op.type])
    context.perform(External(op.get("name", Text).text.replace('"', ""), buffer), may_write=False)
    return (buffer,)


def _verify_get_global(op: Instance) -> None:
    require(None not in require_kind(op.type, "memref").dims, f"a global has a static shape, unlike {op.type}")


_STORED = (*map(Stored, ("sym_visibility", "sym_name", "type", "initial_value")), Stored("constant", "unit"))
DEFINITIONS = (
    OpDefinition(
        name="memref.global",
        format=Format(read_only(_read_global, stored=_STORED), attributes("alignment"), unreadable="nothing"),
        effects="any",  # it defines a symbol, so it is never dead
        infer=no_results,
        verify=always_valid,
        meaning=_global,
        spelling=None,
    ),
    OpDefinition(
        name="memref.get_global",
        format=Format(" ", attribute("name"), " : ", result_type(), attributes()),
        effects="pure",
        infer=cannot_infer,
        verify=_verify_get_global,
        meaning=_get_global,
        spelling=None,
    ),
)
