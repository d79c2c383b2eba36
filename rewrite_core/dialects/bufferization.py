"""The ops between tensors and memrefs, where what they show does not depend on how the rest is bufferized."""

from collections.abc import Sequence

from rewrite_core.dialects.common import may_be_equal, require_kind, sizes_of_type
from rewrite_core.dialects.linalg.iteration import contents, deliver, demand
from rewrite_core.dialects.linalg.structure import result_types_for, verify_results
from rewrite_core.dialects.operands import ranked_tensor
from rewrite_core.ir.definition import Context, Inferred, OpDefinition, cannot_infer
from rewrite_core.ir.errors import NotModelledError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Allocation, Empty, Value, gather, position
from rewrite_core.ir.primitives.compute import same_shapes
from rewrite_core.ir.primitives.sources import unknown_addressing
from rewrite_core.ir.types import Type
from rewrite_core.syntax.directives import (
    attributes,
    flag,
    indices,
    operand,
    optional,
    result_type,
    signature,
    type_of,
)
from rewrite_core.syntax.format import Format


def _verify_alike(first: Type, second: Type) -> None:
    """Other dialects may add tensor-like and buffer-like types."""
    for type_ in (first, second):
        require(type_.kind != "scalar" and type_.ranked, f"{type_} is not a ranked shape", NotModelledError)
    fits = may_be_equal(first.dims, second.dims)
    require(fits and first.element == second.element, f"{first} and {second} must have one shape and element type")


def _verify_conversion(tensor: Type, buffer: Type) -> None:
    _verify_alike(tensor, buffer)
    require_kind(tensor, "tensor")
    require_kind(buffer, "memref")
    require(tensor.dims == buffer.dims, f"{tensor} and {buffer} must have one shape")


def _to_tensor(op: Instance, context: Context) -> Sequence[Value]:
    require(not op.flag("writable"), "bufferization may write to its buffer", NotModelledError)
    return [contents(op.value("buffer"), context)]


def _to_buffer(op: Instance, context: Context) -> Sequence[Value]:
    require(op.flag("read_only"), "a write to its result may change the tensor, or another buffer", NotModelledError)
    tensor = op.value("tensor")
    placement = unknown_addressing(op.type, tensor.shape, f"buffer({tensor.name})")
    if placement is None:
        raise NotModelledError(f"the layout of {op.type} has no strides")
    buffer = context.allocate(Allocation(op.type, tensor.shape, placement))
    context.write(buffer, tensor)
    return [buffer]


# Up to LLVM 19 these two spell only the memref's type. That form stays opaque.
TO_TENSOR = OpDefinition(
    name="bufferization.to_tensor",
    format=Format(
        " ", operand("buffer"), flag(" restrict", "restrict"), flag(" writable", "writable"), attributes(), " : ",
        type_of("buffer"), " to ", result_type(),
        unreadable="nothing",
    ),
    effects="writes",
    infer=cannot_infer,
    verify=lambda op: _verify_conversion(op.type, op.value("buffer").type),
    meaning=_to_tensor,
    spelling=None,
)  # fmt: skip
TO_BUFFER = OpDefinition(
    name="bufferization.to_buffer",
    format=Format(
        " ", operand("tensor"), flag(" read_only", "read_only"), attributes(), " : ", type_of("tensor"), " to ",
        result_type(),
        unreadable="nothing",
    ),
    effects="writes",
    infer=cannot_infer,
    verify=lambda op: _verify_conversion(op.value("tensor").type, op.type),
    meaning=_to_buffer,
    spelling=None,
)  # fmt: skip


def _verify_alloc_tensor(op: Instance) -> None:
    require(op.type.ranked, f"{op.type} has no rank", NotModelledError)
    if copied := op.optional("copy"):
        require(not op.indices("dynamic_sizes"), "it takes its sizes from the tensor that it copies")
        require(copied.type == op.type, f"it copies {copied.type}, so its type cannot be {op.type}")
    else:
        sizes_of_type(ranked_tensor(op.type), op.indices("dynamic_sizes"))


ALLOC_TENSOR = OpDefinition(
    name="bufferization.alloc_tensor",
    format=Format(
        indices("dynamic_sizes", "()"), optional("copy", " copy", "(", operand("copy"), ")"),
        optional("size_hint", " size_hint", "=", operand("size_hint", "index")), attributes("memory_space"), " : ",
        result_type("copy"),
    ),
    effects="pure",
    infer=cannot_infer,
    verify=_verify_alloc_tensor,
    meaning=lambda op, _: [op.optional("copy") or Empty(op.type, sizes_of_type(op.type, op.indices("dynamic_sizes")))],
    spelling=None,
)  # fmt: skip


def _verify_materialize(op: Instance) -> None:
    source, dest = op.value("source").type, op.value("dest").type
    require(source.kind == "tensor", f"its source must be a tensor, not {source}")
    verify_results([op.value("dest")], op.result_types)
    is_buffer = dest.kind == "memref"
    require(op.flag("writable") == is_buffer, "it must be 'writable' if its destination is a memref, and only then")
    require(is_buffer or not op.flag("restrict"), "only a memref destination can be 'restrict'")
    _verify_alike(source, dest)


def _materialize(op: Instance, context: Context) -> Sequence[Value]:
    source, dest = op.value("source"), op.value("dest")
    for requirement in same_shapes(source, dest):
        demand(requirement, dest, context)
    if source.shape != dest.shape:
        source = gather(source, dest.shape, position(len(dest.shape)))
    return deliver([source], [dest], context)


MATERIALIZE = OpDefinition(
    name="bufferization.materialize_in_destination",
    format=Format(
        " ", operand("source"), " in", flag(" restrict", "restrict"), flag(" writable", "writable"), " ",
        operand("dest"), attributes(), " : ", signature("source", "dest"),
        unreadable="warning",
    ),
    effects="writes",
    infer=lambda op: [Inferred(result_types_for([op.value("dest")]))],
    verify=_verify_materialize,
    meaning=_materialize,
    spelling=None,
)  # fmt: skip

DEFINITIONS = (TO_TENSOR, TO_BUFFER, ALLOC_TENSOR, MATERIALIZE)
