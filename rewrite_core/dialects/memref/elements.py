"""`memref.load` and `memref.store`."""

from collections.abc import Sequence

from rewrite_core.dialects.accesses import DESCRIPTIONS, Transfer
from rewrite_core.dialects.common import infer_by
from rewrite_core.dialects.elements import element_at, verify_load_or_store
from rewrite_core.dialects.formats import hints
from rewrite_core.ir.definition import Context, OpDefinition, no_results
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Value
from rewrite_core.syntax.directives import element_of, indices, operand, type_of
from rewrite_core.syntax.format import Format, sequence

_PLACE = sequence(operand("memref"), indices("indices"), hints("alignment", "nontemporal"), " : ", type_of("memref"))


def _cell(op: Instance) -> Value:
    memref = op.value("memref")
    return element_at(op, memref, memref.type.with_shape(()))


def _store(op: Instance, context: Context) -> Sequence[Value]:
    context.write(_cell(op), op.value("value"))
    return ()


def _describe(op: Instance) -> Transfer:
    return Transfer(op.value("memref"), op.indices("indices"), stored=op.optional("value"))


def _verify(op: Instance) -> None:
    verify_load_or_store(op, _describe(op))


DEFINITIONS = (
    OpDefinition(
        name="memref.load",
        format=Format(" ", _PLACE),
        effects="reads",
        infer=infer_by(lambda op: op.value("memref").type.scalar),
        verify=_verify,
        meaning=lambda op, context: [context.load(_cell(op), op.type)],
        spelling=None,
    ),
    OpDefinition(
        name="memref.store",
        format=Format(" ", operand("value"), ", ", _PLACE, element_of("value", "memref")),
        effects="writes",
        infer=no_results,
        verify=_verify,
        meaning=_store,
        spelling=None,
    ),
)
DESCRIPTIONS.update({definition.name: _describe for definition in DEFINITIONS})
