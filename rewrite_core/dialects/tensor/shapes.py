"""The ops that give a tensor a shape, or ask for it."""

from collections.abc import Sequence

from rewrite_core.algebra.geometry import Range
from rewrite_core.algebra.index import Index, Symbol
from rewrite_core.dialects.common import require_kind, sizes_of_type
from rewrite_core.dialects.reshapes import cast_op, collapse_op, dim_op, expand_op
from rewrite_core.ir.definition import Context, OpDefinition, Spelling, cannot_infer
from rewrite_core.ir.errors import NotModelledError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Empty, Slice, TensorReshape, Value, formula_at
from rewrite_core.ir.verify import verify_tensor_reshape
from rewrite_core.syntax.directives import attributes, indices, operand, result_type, signature
from rewrite_core.syntax.format import Format


def _verify_empty(op: Instance) -> None:
    require(op.type.kind == "tensor" and op.type.ranked, f"it gives a ranked tensor, not {op.type}")
    sizes_of_type(op.type, op.indices("dynamicSizes"))


def _empty(op: Instance, _: Context) -> Sequence[Value]:
    return [Empty(op.type, sizes_of_type(op.type, op.indices("dynamicSizes")))]


def _dynamic_sizes(empty: Empty) -> dict[str, object]:
    return {"dynamicSizes": tuple(size for size, n in zip(empty.sizes, empty.type.dims, strict=True) if n is None)}


def _verify_reshape(op: Instance) -> None:
    source = require_kind(op.value("source").type, "tensor", ranked=False)
    verify_tensor_reshape(source, require_kind(op.value("shape").type, "tensor"), op.type)


def _size(shape: Value, dim: int) -> Index:
    if (formula := formula_at(shape, (dim,))) is not None:
        return formula
    symbol = Symbol(f"{shape.name}[{dim}]")
    symbol.holder = Slice(shape.type.scalar, shape, (Range(dim, 1),), ())
    return symbol.value


def _reshape(op: Instance, _: Context) -> Sequence[Value]:
    source, shape = op.value("source"), op.value("shape")
    require(source.type.ranked and op.type.ranked, "the rank is not known", NotModelledError)
    return [TensorReshape(op.type, source, shape, tuple(_size(shape, dim) for dim in range(op.type.rank)))]


DEFINITIONS = (
    expand_op("tensor"),
    collapse_op("tensor"),
    cast_op("tensor"),
    dim_op("tensor"),
    OpDefinition(
        name="tensor.empty",
        format=Format(indices("dynamicSizes", "()"), attributes(), " : ", result_type()),
        effects="pure",
        infer=cannot_infer,
        verify=_verify_empty,
        meaning=_empty,
        spelling=Spelling(Empty, lambda value: value.type.kind == "tensor", _dynamic_sizes),
    ),
    OpDefinition(
        name="tensor.reshape",
        format=Format(
            " ", operand("source"), "(", operand("shape"), ")", attributes(), " : ", signature("source", "shape")
        ),
        effects="pure",
        infer=cannot_infer,
        verify=_verify_reshape,
        meaning=_reshape,
        spelling=Spelling(
            TensorReshape, lambda _: True, lambda value: {"source": value.source, "shape": value.shape_operand}
        ),
    ),
)
