"""`cf.br` and `cf.cond_br`. Only the runner follows them; to proofs and rewrites they stay opaque."""

import re
from collections.abc import Sequence

from rewrite_core.dialects.common import always_valid
from rewrite_core.ir.control import Jump, JumpsError, Successor
from rewrite_core.ir.definition import Context, OpDefinition, no_results
from rewrite_core.ir.errors import NotModelledError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Value
from rewrite_core.ir.types import BOOL
from rewrite_core.syntax.directives import attributes, implied, operand, operands, optional, type_of
from rewrite_core.syntax.format import Directive, Format, sequence
from rewrite_core.syntax.op_reader import OpReader

_LABEL = re.compile(r"\^[\w$.-]+")


def _successor(name: str) -> Directive:
    """`^bb1(%x : f32)`"""

    def read_label(reader: OpReader) -> None:
        reader.fields |= {f"{name}Label": reader.cursor.take(_LABEL, "a block's label")[0], name: ()}

    label = Directive(read_label, lambda op, _: op.get(f"{name}Label", str))
    return sequence(label, optional(name, "(", operands(name), " : ", type_of(name), ")"))


def _jump(op: Instance, _: Context) -> Sequence[Value]:
    names = [slot.name for slot in op.definition.format.slots if slot.count == "many"]
    require(op.has(f"{names[0]}Label"), "its successors are not read in generic form", NotModelledError)
    successors = tuple(Successor(op.get(f"{name}Label", str), op.values(name)) for name in names)
    raise JumpsError(Jump(op.optional("condition"), successors))


def _definition(name: str, *parts: Directive | str) -> OpDefinition:
    return OpDefinition(
        name=name,
        format=Format(" ", *parts, attributes(), unreadable="nothing"),
        effects="any",
        infer=no_results,
        verify=always_valid,
        meaning=_jump,
        spelling=None,
    )


_CONDITION = sequence(operand("condition"), implied("condition", lambda _: BOOL))
DEFINITIONS = (
    _definition("cf.br", _successor("dest")),
    _definition("cf.cond_br", _CONDITION, ", ", _successor("trueDest"), ", ", _successor("falseDest")),
)
