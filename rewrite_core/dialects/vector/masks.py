"""The ops that make masks, and `vector.mask`, which applies one to the op in its region."""

from collections.abc import Sequence

from rewrite_core.algebra.conditions import all_of, indicator, less
from rewrite_core.dialects.accesses import accessed_type, mask_bounds
from rewrite_core.dialects.operands import require_mask_type, require_vector
from rewrite_core.dialects.vector import contraction, reductions, transfers
from rewrite_core.ir.control import Statement
from rewrite_core.ir.definition import Context, OpDefinition, cannot_infer
from rewrite_core.ir.errors import InvalidError, NotModelledError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Select, Tabulate, Value, position
from rewrite_core.ir.primitives.value import static_shape
from rewrite_core.ir.types import Type, show_types
from rewrite_core.syntax.directives import (
    attribute,
    attributes,
    operand,
    operands,
    optional,
    region,
    result_type,
    result_types,
    type_of,
)
from rewrite_core.syntax.format import Format


def _require_mask(type_: Type, least_rank: int = 0) -> None:
    require_vector(type_, least_rank)
    require(type_.element == "i1", f"a mask is a vector of i1, not {type_}")


def _verify_bounds(op: Instance) -> None:
    _require_mask(op.type)
    count, needed = len(mask_bounds(op)), max(op.type.rank, 1)
    require(count == needed, f"{op.type} needs {needed} sizes, not {count}")


def _verify_constant(op: Instance) -> None:
    _verify_bounds(op)
    bounds = op.integers("mask_dim_sizes")
    for dim, (bound, size) in enumerate(zip(bounds, op.type.dims or (1,), strict=True)):
        require(0 <= bound <= (size or 0), f"it turns on {bound} lanes of dim {dim}, which has size {size}")
        require(dim not in op.type.scalable or bound in (0, size), f"the scalable dim {dim} must be all on or all off")
    require(all(bounds) or not any(bounds), f"if one of its sizes is 0, all must be, but they are {list(bounds)}")


def _leading_lanes(op: Instance, _: Context) -> Sequence[Value]:
    on = all_of(map(less, position(op.type.rank) or (0,), mask_bounds(op)))
    return (Tabulate(op.type, static_shape(op.type), indicator(on)),)


def _masked_statement(op: Instance) -> Statement | None:
    if not op.blocks():
        return None
    statements = [statement for statement in op.body().statements if statement.op.name != "vector.yield"]
    require(len(statements) <= 1, f"its region may hold only one op, not {len(statements)}")
    return statements[0] if statements else None


def _expected_mask(masked: Instance) -> Type:
    if masked.definition in transfers.DEFINITIONS:
        return transfers.mask_type(accessed_type(masked), masked.affine_map("permutation_map"))
    if masked.definition is contraction.CONTRACT:
        return contraction.iteration_space(masked).with_element("i1")
    if masked.definition is reductions.OUTER_PRODUCT:
        return masked.type.with_element("i1")
    if masked.definition in (reductions.REDUCTION, reductions.MULTI_REDUCTION):
        return masked.value("source").type.with_element("i1")
    raise InvalidError(f"{masked.name} cannot be masked")


def _verify_mask(op: Instance) -> None:
    mask, statement = op.value("mask").type, _masked_statement(op)
    _require_mask(mask, 1)
    if not statement or not (masked := statement.instance):
        return
    require_mask_type(mask, _expected_mask(masked))
    require(not op.has("passthru"), f"{masked.name} takes no passthru")
    ours, theirs = show_types(op.result_types), show_types(masked.result_types)
    require(op.result_types == masked.result_types, f"it gives {ours}, but the op in its region gives {theirs}")


def _mask(op: Instance, context: Context) -> Sequence[Value]:
    statement, mask = _masked_statement(op), op.value("mask")
    if statement:
        masked = statement.instance
        if not masked or masked.has("mask"):
            raise NotModelledError(f"a mask on this {statement.op.name} is not modelled")
        yielded = op.body().results
        require(not yielded or yielded == statement.results, "it must yield the masked op's results", NotModelledError)
        return masked.definition.meaning(masked.changed(mask=mask), context)
    results, others = op.body().results if op.blocks() else (), op.optional("passthru")
    require(tuple(value.type for value in results) == op.result_types, "its yield does not fit", NotModelledError)
    fits = all(value.shape == mask.shape for value in results)
    require(fits or not others, "its mask does not have its results' shape", NotModelledError)
    return [Select(value.type, mask, value, others) for value in results] if others else results


CREATE_MASK = OpDefinition(
    name="vector.create_mask",
    format=Format(" ", operands("sizes", kind="index"), attributes(), " : ", result_type()),
    effects="pure",
    infer=cannot_infer,
    verify=_verify_bounds,
    meaning=_leading_lanes,
    spelling=None,
)
CONSTANT_MASK = OpDefinition(
    name="vector.constant_mask",
    format=Format(" ", attribute("mask_dim_sizes", "array"), attributes(), " : ", result_type()),
    effects="pure",
    infer=cannot_infer,
    verify=_verify_constant,
    meaning=_leading_lanes,
    spelling=None,
)
MASK = OpDefinition(
    name="vector.mask",
    format=Format(
        " ", operand("mask"), optional("passthru", ", ", operand("passthru")), region(), attributes(), " : ",
        type_of("mask"), optional("results", " -> ", result_types(bracketed=True)),
    ),
    effects="regions",
    infer=cannot_infer,
    verify=_verify_mask,
    meaning=_mask,
    spelling=None,
)  # fmt: skip
DEFINITIONS = (CREATE_MASK, CONSTANT_MASK, MASK)
