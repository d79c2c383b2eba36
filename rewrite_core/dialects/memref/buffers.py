"""Allocating, freeing and copying buffers."""

from collections.abc import Sequence

from rewrite_core.algebra.conditions import all_of, equal
from rewrite_core.algebra.geometry import Shape, weights
from rewrite_core.algebra.notation import show_shape
from rewrite_core.dialects.common import shapes_may_agree, sizes_of_type
from rewrite_core.dialects.formats import hints
from rewrite_core.dialects.operands import require_alignment, require_memref, require_same_elements
from rewrite_core.ir.control import Free
from rewrite_core.ir.definition import Context, OpDefinition, cannot_infer, no_results
from rewrite_core.ir.errors import NotModelledError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Addressing, Allocation, Value, position
from rewrite_core.ir.primitives.value import IndexMap
from rewrite_core.ir.types import Layout, Type
from rewrite_core.limits import Limits
from rewrite_core.syntax.affine import parse_affine_map
from rewrite_core.syntax.cursor import Cursor
from rewrite_core.syntax.directives import attributes, indices, operand, operands, optional, result_type, type_of
from rewrite_core.syntax.format import Format


def _layout_symbols(type_: Type) -> int:
    if type_.layout_map:
        return parse_affine_map(Cursor(type_.layout_map, Limits())).symbols
    return (*type_.layout.strides, type_.layout.offset).count(None) if isinstance(type_.layout, Layout) else 0


def _verify_allocation(op: Instance) -> None:
    require_memref(op.type)
    require_alignment(op)
    sizes_of_type(op.type, op.indices("dynamicSizes"))
    symbols, needed = len(_symbols(op)), _layout_symbols(op.type)
    require(symbols == needed, f"the layout of {op.type} needs {needed} symbols, not {symbols}")


def _symbols(op: Instance) -> Shape:
    return op.indices("symbolOperands") if op.has("symbolOperands") else ()


def _allocate(op: Instance, context: Context) -> Sequence[Value]:
    sizes, symbols, layout = sizes_of_type(op.type, op.indices("dynamicSizes")), iter(_symbols(op)), op.type.layout
    if layout is None:
        placement = Addressing(weights(sizes), 0)
    elif isinstance(layout, Layout) and not (op.type.layout_map and _symbols(op)):
        offset, *strides = [next(symbols) if known is None else known for known in (layout.offset, *layout.strides)]
        placement = Addressing(tuple(strides), offset)
    else:
        raise NotModelledError(f"a buffer with the layout of {op.type} is not modelled")
    return (context.allocate(Allocation(op.type, sizes, placement)),)


def _allocation(name: str) -> OpDefinition:
    symbols = optional("symbolOperands", "[", operands("symbolOperands", kind="index"), "]")
    return OpDefinition(
        name=name,
        format=Format(indices("dynamicSizes", "()"), symbols, hints("alignment"), " : ", result_type()),
        effects="writes",
        infer=cannot_infer,
        verify=_verify_allocation,
        meaning=_allocate,
        spelling=None,
    )


def _free(op: Instance, context: Context) -> Sequence[Value]:
    context.perform(Free(op.value("memref")), may_write=True)
    return ()


def _verify_copy(op: Instance) -> None:
    source, target = op.value("source").type, op.value("target").type
    require_memref(source, ranked=False)
    require_memref(target, ranked=False)
    require_same_elements(source, target)
    require(shapes_may_agree(source, target), f"{source} and {target} have different shapes")


def _copy(op: Instance, context: Context) -> Sequence[Value]:
    source, target = op.value("source"), op.value("target")
    require(source.type.ranked and target.type.ranked, "a copy of unknown rank is not modelled", NotModelledError)

    def explain(number: IndexMap) -> str:
        return f"it copies {show_shape(map(number, source.shape))} to {show_shape(map(number, target.shape))}"

    context.undefined_unless(all_of(map(equal, source.shape, target.shape)), explain)
    elements, at = context.load(source, source.type.scalar.with_shape(source.shape)), position(len(source.shape))
    context.write(target, elements)
    context.sweep(op.name, source.shape, [(elements, at)], [(None, at)])
    return ()


DEALLOC = OpDefinition(
    name="memref.dealloc",
    format=Format(" ", operand("memref"), attributes(), " : ", type_of("memref")),
    effects="writes",
    infer=no_results,
    verify=lambda op: require_memref(op.value("memref").type, ranked=False),
    meaning=_free,
    spelling=None,
)
COPY = OpDefinition(
    name="memref.copy",
    format=Format(
        " ", operand("source"), ", ", operand("target"), attributes(), " : ", type_of("source"), " to ",
        type_of("target"),
    ),
    effects="writes",
    infer=no_results,
    verify=_verify_copy,
    meaning=_copy,
    spelling=None,
)  # fmt: skip
DEFINITIONS = (_allocation("memref.alloc"), _allocation("memref.alloca"), DEALLOC, COPY)
