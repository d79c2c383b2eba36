"""`memref.load` and `memref.store`."""

from collections.abc import Sequence

from rewrite_core.dialects.accesses import DESCRIPTIONS, Transfer
from rewrite_core.dialects.common import infer_by, require_result
from rewrite_core.dialects.elements import element_at, verify_element_access
from rewrite_core.dialects.operands import hints
from rewrite_core.ir.definition import Context, OpDefinition, no_results
from rewrite_core.ir.errors import require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Value
from rewrite_core.syntax.directives import element_of, indices, operand, type_of
from rewrite_core.syntax.format import Format, sequence

_PLACE = sequence(operand("memref"), indices("indices"), hints("alignment", "nontemporal"), " : ", type_of("memref"))


def _cell(op: Instance) -> Value:
    memref = op.value("memref")
    return element_at(op, memref, memref.type.with_shape(()))


def _verify_load(op: Instance) -> None:
    verify_element_access(op, op.value("memref"), "memref")
    require_result(op, op.value("memref").type.scalar)


def _verify_store(op: Instance) -> None:
    memref, value = op.value("memref"), op.value("value")
    verify_element_access(op, memref, "memref")
    require(value.type == memref.type.scalar, f"{memref.type} cannot hold {value.name}, of type {value.type}")


def _store(op: Instance, context: Context) -> Sequence[Value]:
    context.write(_cell(op), op.value("value"))
    return ()


def _describe(op: Instance) -> Transfer:
    return Transfer(op.value("memref"), op.indices("indices"), stored=op.optional("value"))


DEFINITIONS = (
    OpDefinition(
        name="memref.load",
        format=Format(" ", _PLACE),
        effects="reads",
        infer=infer_by(lambda op: op.value("memref").type.scalar),
        verify=_verify_load,
        meaning=lambda op, context: [context.load(_cell(op), op.type)],
        spelling=None,
    ),
    OpDefinition(
        name="memref.store",
        format=Format(" ", operand("value"), ", ", _PLACE, element_of("value", "memref")),
        effects="writes",
        infer=no_results,
        verify=_verify_store,
        meaning=_store,
        spelling=None,
    ),
)
DESCRIPTIONS.update({definition.name: _describe for definition in DEFINITIONS})
