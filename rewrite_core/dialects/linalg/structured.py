"""One definition for any structured op, from its maps and its payload."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rewrite_core.dialects.bodies import LINALG_YIELD, body_ending_in
from rewrite_core.dialects.lifting import lift
from rewrite_core.dialects.linalg.iteration import Space, iterate
from rewrite_core.dialects.linalg.structure import (
    Structure,
    result_types_for,
    verify_body,
    verify_results,
    verify_structure,
)
from rewrite_core.dialects.operands import require_scalar_elements
from rewrite_core.ir.definition import Context, Inferred, OpDefinition
from rewrite_core.ir.errors import InvalidError, NotModelledError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Value
from rewrite_core.syntax.format import Format

ImpliedBody = Callable[[Instance, Space], Value]


@dataclass(frozen=True, eq=False, kw_only=True)
class StructuredDefinition(OpDefinition):
    structure: Callable[[Instance], Structure]


def structure_of(op: Instance) -> Structure | None:
    """The operands, indexing maps and iterators of any structured op, whether it spells them or not."""
    return op.definition.structure(op) if isinstance(op.definition, StructuredDefinition) else None


def no_implied_body(_op: Instance, _space: Space) -> Value:
    raise InvalidError("it lacks a region")


def structured(
    name: str, format_: Format, structure: Callable[[Instance], Structure], implied_body: ImpliedBody
) -> OpDefinition:
    """`structure` raises `InvalidError` for what only this op forbids. A region, if there is one, is the payload."""

    def infer(op: Instance) -> list[Inferred]:
        return [Inferred(result_types_for(structure(op).outputs), ["a result has the type of its output operand"])]

    def verify(op: Instance) -> None:
        require_scalar_elements(*(value.type for value in op.operands))
        require(all(value.type.kind != "vector" for value in op.operands), "an operand is a vector", NotModelledError)
        found = structure(op)
        verify_results(found.outputs, op.result_types)
        verify_structure(found)
        if op.regions:
            body = body_ending_in(LINALG_YIELD, op)
            # Up to LLVM 21, the body of a map had no argument for its output.
            is_old_map = name == "linalg.map" and len(body.arguments) == len(found.inputs)
            verify_body(found, body, found.inputs if is_old_map else found.operands)

    def meaning(op: Instance, context: Context) -> Sequence[Value]:
        def payload(space: Space) -> Sequence[Value]:
            if op.regions:
                return lift(op.body(), space.sizes, space.loops, space.argument)
            return [implied_body(op, space)]

        return iterate(structure(op), payload, context)

    return StructuredDefinition(
        name=name,
        format=format_,
        effects="writes",
        infer=infer,
        verify=verify,
        meaning=meaning,
        spelling=None,
        structure=structure,
    )
