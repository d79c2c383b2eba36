"""The vector ops that combine lanes: reductions, `outerproduct` and `fma`."""

from collections.abc import Iterable, Sequence

from rewrite_core.algebra.geometry import at_position
from rewrite_core.dialects.common import infer_by, transposed
from rewrite_core.dialects.elementwise import FASTMATH
from rewrite_core.dialects.formats import hints
from rewrite_core.dialects.linalg.scalars import apply_op
from rewrite_core.dialects.operands import is_float, require_same_elements, require_vector
from rewrite_core.dialects.vector.combining import KIND, combined, folded, neutral, verify_kind
from rewrite_core.ir.definition import Context, Inferred, OpDefinition
from rewrite_core.ir.errors import NotModelledError, WrongTypeError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Broadcast, Select, Slice, Value, gather, position
from rewrite_core.ir.primitives.value import static_shape
from rewrite_core.ir.types import Type
from rewrite_core.syntax.directives import attribute, attributes, implied, operand, optional, result_type, type_of
from rewrite_core.syntax.format import Format, sequence
from rewrite_core.syntax.op_reader import OpReader


def _require_result(op: Instance, expected: Type) -> None:
    require(op.type == expected, f"its operands give {expected}, not {op.type}", WrongTypeError)
    if accumulator := op.optional("acc"):
        require(accumulator.type == expected, f"its accumulator has type {accumulator.type}, not {expected}")


def _verify_reduction(op: Instance) -> None:
    require_vector(source := op.value("source").type)
    require(source.rank <= 1, f"it reduces a vector of rank 0 or 1, not {source}")
    verify_kind(op, source)
    _require_result(op, source.scalar)


def _reduction(op: Instance, _: Context) -> Sequence[Value]:
    require(op.keyword("fastmath", "none") == "none", "its fastmath flags are not modelled", NotModelledError)
    source, mask = op.value("source"), op.optional("mask")
    initial = op.optional("acc") or neutral(op.keyword("kind"), op.type)
    if not initial:
        require(not mask, "a masked reduction of this kind without an accumulator is not modelled", NotModelledError)
        initial = Slice(op.type, source, at_position((0,) * len(source.shape), source.shape), ())
    return (folded(op, source, initial, mask),)


def _kept_dims(op: Instance) -> list[int]:
    return [dim for dim in range(op.value("source").type.rank) if dim not in op.integers("reduction_dims")]


def _reduced_type(op: Instance) -> Type:
    source, kept = op.value("source").type, _kept_dims(op)
    scalable = tuple(number for number, dim in enumerate(kept) if dim in source.scalable)
    return source.reshaped([source.dims[dim] for dim in kept], scalable=scalable) if kept else source.scalar


def _verify_multi_reduction(op: Instance) -> None:
    require_vector(op.value("source").type, 1)
    _require_result(op, _reduced_type(op))


def _multi_reduction(op: Instance, _: Context) -> Sequence[Value]:
    source, mask, kept = op.value("source"), op.optional("mask"), _kept_dims(op)
    order = (*kept, *(dim for dim in range(source.type.rank) if dim not in kept))
    require(len(order) - len(kept) == len(op.integers("reduction_dims")), "it names no such dims", NotModelledError)
    require(op.has("acc"), "a multi_reduction without an accumulator, as in LLVM 14, is not modelled", NotModelledError)
    # LLVM 22 folds this one to its source, and so runs it without the accumulator that every other rank combines.
    require(source.type.rank > 1 or not kept, "its one dim is not reduced, which MLIR leaves open", NotModelledError)

    return (folded(op, transposed(source, order), op.value("acc"), mask and transposed(mask, order)),)


def _product_type(left: Type, right: Type) -> Type:
    """With a scalar on the right, it is the left vector's type."""
    scalable = (*left.scalable, *(left.rank + dim for dim in right.scalable))
    return left.reshaped(left.dims + right.dims, scalable=scalable)


def _infer_outer_product(op: Instance) -> Iterable[Inferred]:
    return [Inferred((_product_type(op.value("lhs").type, op.value("rhs").type),))]


def _accumulator_type(reader: OpReader) -> Type:
    return _product_type(*reader.types_of("lhs"), *reader.types_of("rhs"))


def _verify_outer_product(op: Instance) -> None:
    left, right = op.value("lhs").type, op.value("rhs").type
    require(left.kind == "vector" and left.rank == 1, f"its first operand must be a vector of rank 1, not {left}")
    fits = right.kind == "scalar" or (right.kind == "vector" and right.rank == 1)
    require(fits, f"its second operand must be a scalar or a vector of rank 1, not {right}")
    require_same_elements(left, right)
    require(not left.scalable or right.scalable or not right.rank, f"with {left}, {right} must be scalable too")
    verify_kind(op, left)
    _require_result(op, _product_type(left, right))


def _outer_product(op: Instance, _: Context) -> Sequence[Value]:
    factors = gather(op.value("lhs"), static_shape(op.type), position(1)), Broadcast(op.type, op.value("rhs"))
    kind, accumulator, mask = op.keyword("kind", "add"), op.optional("acc"), op.optional("mask")
    if not accumulator:
        require(not mask, "a masked product without an accumulator is not modelled", NotModelledError)
        return (combined("mul", *factors),)
    if kind == "add" and is_float(op.type):  # MLIR guarantees that this rounds once
        result = apply_op("math.fma", op.type.element, *factors, accumulator)
    else:
        result = combined(kind, accumulator, combined("mul", *factors))
    return (Select(op.type, mask, result, accumulator) if mask else result,)


def _verify_fma(op: Instance) -> None:
    require_vector(op.type)
    require(is_float(op.type), f"it takes vectors of floats, not {op.type}")
    for value in op.operands:
        require(value.type == op.type, f"{value.name} has type {value.type}, but the result has {op.type}")


_ACCUMULATOR = optional("acc", ", ", operand("acc"))
_FACTORS = sequence(" ", operand("lhs"), ", ", operand("rhs"))

REDUCTION = OpDefinition(
    name="vector.reduction",
    format=Format(
        " ", KIND, ", ", operand("source"), _ACCUMULATOR, FASTMATH, attributes(), " : ", type_of("source"),
        " into ", result_type("acc"),
    ),
    effects="pure",
    infer=infer_by(lambda op: op.value("source").type.scalar),
    verify=_verify_reduction,
    meaning=_reduction,
    spelling=None,
)  # fmt: skip
MULTI_REDUCTION = OpDefinition(
    name="vector.multi_reduction",
    format=Format(
        " ", KIND, ", ", operand("source"), _ACCUMULATOR, attributes(), " ", attribute("reduction_dims", "array"),
        " : ", type_of("source"), " to ", result_type("acc"),
    ),
    effects="pure",
    infer=infer_by(_reduced_type),
    verify=_verify_multi_reduction,
    meaning=_multi_reduction,
    spelling=None,
)  # fmt: skip
OUTER_PRODUCT = OpDefinition(
    name="vector.outerproduct",
    format=Format(
        _FACTORS, _ACCUMULATOR, hints("kind"), " : ", type_of("lhs"), ", ", type_of("rhs"),
        implied("acc", _accumulator_type),
    ),
    effects="pure",
    infer=_infer_outer_product,
    verify=_verify_outer_product,
    meaning=_outer_product,
    spelling=None,
)  # fmt: skip
FMA = OpDefinition(
    name="vector.fma",
    format=Format(_FACTORS, ", ", operand("acc"), attributes(), " : ", result_type("lhs", "rhs", "acc")),
    effects="pure",
    infer=infer_by(lambda op: op.value("lhs").type),
    verify=_verify_fma,
    meaning=lambda op, _: (apply_op("math.fma", op.type.element, *op.operands),),
    spelling=None,
)
DEFINITIONS = (REDUCTION, MULTI_REDUCTION, OUTER_PRODUCT, FMA)
