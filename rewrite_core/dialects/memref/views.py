"""The memref ops that describe a view by its strides, or keep it as it is."""

from collections.abc import Iterable, Sequence
from typing import Any

from rewrite_core.algebra.conditions import all_of, any_of, at_most, equal
from rewrite_core.algebra.geometry import weights
from rewrite_core.algebra.notation import show_list
from rewrite_core.dialects.common import infer_by, selecting
from rewrite_core.dialects.operands import require_alignment, require_memref, require_same_elements
from rewrite_core.ir.attributes import Text
from rewrite_core.ir.definition import Context, Inferred, OpDefinition, Spelling, cannot_infer
from rewrite_core.ir.errors import NotModelledError, WrongTypeError, require
from rewrite_core.ir.inference import strided_layout, transposed_type
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Addressing, Cast, Number, Requirement, Transpose, Value, View
from rewrite_core.ir.primitives.value import IndexMap
from rewrite_core.ir.types import INDEX, Layout, Type, show_static, static
from rewrite_core.syntax.affine import parse_bare_map
from rewrite_core.syntax.directives import (
    attribute,
    attributes,
    last_result_type,
    mixed,
    operand,
    result_types,
    type_of,
)
from rewrite_core.syntax.format import Directive, Format, Stored, sequence
from rewrite_core.syntax.op_reader import OpReader


def _permutation(op: Instance) -> tuple[int, ...]:
    map_, source = op.affine_map("permutation"), op.value("source").type
    dims = tuple(dim for dim in map_.selected_dims if dim is not None)
    require(len(map_.results) == len(set(dims)) == map_.dims, f"{map_} is not a permutation")
    require(map_.dims == source.rank, f"its permutation has {map_.dims} dims, but {source} has {source.rank}")
    return dims


def _transposed_type(op: Instance) -> Type:
    require_memref(source := op.value("source").type)
    return transposed_type(source, _permutation(op))


def _infer_transpose(op: Instance) -> Iterable[Inferred]:
    return [Inferred((_transposed_type(op),), [f"sizes and strides are taken in the order {list(_permutation(op))}"])]


def _verify_transpose(op: Instance) -> None:
    """The layout may be spelled in any way that has the same numbers."""
    expected = _transposed_type(op)
    ours, theirs = ((t.kind, t.ranked, t.dims, t.strided, t.element, t.attribute) for t in (op.type, expected))
    require(ours == theirs, f"this transpose gives {expected}, not {op.type}", WrongTypeError)


def _transpose_fields(op: Transpose) -> dict[str, Any]:
    return {"source": op.source, "permutation": selecting(len(op.permutation), op.permutation)}


def _read_bare_map(reader: OpReader) -> None:
    reader.fields["permutation"] = parse_bare_map(reader.cursor)


def _write_bare_map(op: Instance, _printer: object) -> str:
    return str(op.affine_map("permutation")).removeprefix("affine_map<").removesuffix(">")


def _infer_reinterpreted(op: Instance) -> Iterable[Inferred]:
    offsets = op.indices("offsets")
    layout = Layout(tuple(map(static, op.indices("strides"))), static(offsets[0]) if offsets else 0)
    return [Inferred((op.value("source").type.reshaped(map(static, op.indices("sizes")), layout),))]


def _verify_reinterpreted(op: Instance) -> None:
    source, result = op.value("source").type, op.type
    offsets, sizes, strides = op.indices("offsets"), op.indices("sizes"), op.indices("strides")
    require_memref(source, ranked=False)
    require_memref(result)
    require(len(offsets) == 1, f"it takes 1 offset, not {len(offsets)}")
    require((static(offsets[0]) or 0) >= 0, "its offset cannot be negative")
    require(len(sizes) == len(strides), f"it has {len(sizes)} sizes but {len(strides)} strides")
    require(all(size >= 0 for size in sizes if isinstance(size, int)), "a size cannot be negative")
    require(
        len(sizes) == result.rank, f"it has {len(sizes)} sizes, but {result} has rank {result.rank}", WrongTypeError
    )
    require(source.element == result.element, f"{source} and {result} have different element types", WrongTypeError)
    require(source.attribute == result.attribute, f"{source} and {result} are in different spaces", WrongTypeError)
    layout = strided_layout(result)
    labels = ["the offset", *(f"{what} {dim}" for what in ("size", "stride") for dim in range(result.rank))]
    declared = layout.offset, *result.dims, *layout.strides
    for label, wanted, given in zip(labels, declared, (*offsets, *sizes, *strides), strict=True):
        clash = f"{label} is {show_static(static(given))}, but {result} has {wanted}"
        require(wanted in (None, static(given)), clash, WrongTypeError)


def _reinterpreted(op: Instance, context: Context) -> Sequence[Value]:
    sizes, strides = op.indices("sizes"), op.indices("strides")

    def explain(number: IndexMap) -> str:
        return f"the strides {show_list(map(number, strides))} are not those of {op.type}"

    if op.type.layout is None:
        row_major = (
            any_of((at_most(size, 1), equal(stride, weight)))
            for size, stride, weight in zip(sizes, strides, weights(sizes), strict=True)
        )
        context.poison_unless(Requirement(all_of(row_major), "layout", explain))
    return (View(op.type, op.value("source"), sizes, Addressing(strides, op.indices("offsets")[0])),)


def _metadata_types(source: Type) -> tuple[Type, ...]:
    return source.reshaped(()), *(INDEX,) * (1 + 2 * source.rank)


def _verify_metadata(op: Instance) -> None:
    require_memref(source := op.value("source").type)
    strided_layout(source)
    expected = _metadata_types(source)
    require(op.result_types == expected, f"{source} gives {', '.join(map(str, expected))}")


def _metadata(op: Instance, _: Context) -> Sequence[Value]:
    source = op.value("source")
    require(source.addressing, f"the strides of {source.name} are not known", NotModelledError)
    assert source.addressing
    # Where the type has a number, that is what LLVM gives, even for the stride of a unit dim.
    layout = strided_layout(source.type)
    declared = layout.offset, *source.type.dims, *layout.strides
    actual = source.addressing.offset, *source.shape, *source.addressing.strides
    numbers = [Number(INDEX, index if known is None else known) for known, index in zip(declared, actual, strict=True)]
    return View(op.result_types[0], source, (), Addressing((), 0)), *numbers


def _verify_aligned(op: Instance) -> None:
    require_memref(source := op.value("source").type)
    op.get("alignment", int)
    require_alignment(op)
    # Up to LLVM 20 it had no result.
    require(op.result_types in ((), (source,)), f"its result must have the type {source}")


def _verify_space_cast(op: Instance) -> None:
    source, result = op.value("source").type, op.type
    require_memref(source, ranked=False)
    require_memref(result, ranked=False)
    require_same_elements(source, result)
    ours, theirs = ((type_.ranked, type_.dims, type_.layout, type_.layout_map) for type_ in (source, result))
    require(ours == theirs, f"{source} and {result} may differ only in their memory space")


def _same_view(op: Instance, _: Context) -> Sequence[Value]:
    return [Cast(type_, op.value("source")) for type_ in op.result_types]


_TYPES = sequence(attributes(), " : ", type_of("source"), last_result_type("to"))

TRANSPOSE = OpDefinition(
    name="memref.transpose",
    format=Format(
        " ", operand("source"), " ", Directive(_read_bare_map, _write_bare_map, (), (Stored("permutation"),)), _TYPES
    ),
    effects="pure",
    infer=_infer_transpose,
    verify=_verify_transpose,
    meaning=lambda op, _: (Transpose(op.type, op.value("source"), _permutation(op)),),
    spelling=Spelling(Transpose, lambda op: op.type.kind == "memref", _transpose_fields),
)
REINTERPRET_CAST = OpDefinition(
    name="memref.reinterpret_cast",
    format=Format(
        " ", operand("source"), " to offset", ": ", mixed("offsets"), ", sizes", ": ", mixed("sizes"),
        ", strides", ": ", mixed("strides"), _TYPES,
    ),
    effects="pure",
    infer=_infer_reinterpreted,
    verify=_verify_reinterpreted,
    meaning=_reinterpreted,
    spelling=None,
)  # fmt: skip
EXTRACT_STRIDED_METADATA = OpDefinition(
    name="memref.extract_strided_metadata",
    format=Format(" ", operand("source"), " : ", type_of("source"), " -> ", result_types(), attributes()),
    effects="pure",
    infer=lambda op: [Inferred(_metadata_types(op.value("source").type))],
    verify=_verify_metadata,
    meaning=_metadata,
    spelling=None,
)
ASSUME_ALIGNMENT = OpDefinition(
    name="memref.assume_alignment",
    format=Format(
        " ", operand("source"), ", ", attribute("alignment"), attributes(), " : ", type_of("source"),
        to_generic=lambda op: op.changed(alignment=Text(f"{op.get('alignment', int)} : i32")),
    ),
    effects="pure",
    infer=infer_by(lambda op: op.value("source").type),
    verify=_verify_aligned,
    meaning=_same_view,
    spelling=None,
)  # fmt: skip
MEMORY_SPACE_CAST = OpDefinition(
    name="memref.memory_space_cast",
    format=Format(" ", operand("source"), _TYPES),
    effects="pure",
    infer=cannot_infer,
    verify=_verify_space_cast,
    meaning=_same_view,
    spelling=None,
)
DEFINITIONS = (TRANSPOSE, REINTERPRET_CAST, EXTRACT_STRIDED_METADATA, ASSUME_ALIGNMENT, MEMORY_SPACE_CAST)
