"""The ops that put a tensor together from others, or from scalars: concat, insert, splat and from_elements."""

import itertools
from collections.abc import Iterator, Sequence

from rewrite_core.algebra.geometry import Range, Shape, whole
from rewrite_core.dialects.common import (
    infer_by,
    may_be_equal,
    require_result,
    sizes_of_type,
)
from rewrite_core.dialects.elements import with_element, with_elements
from rewrite_core.dialects.lifting import spread
from rewrite_core.dialects.operands import is_element_of, ranked_tensor, require_indices, require_scalar_elements
from rewrite_core.ir.definition import Context, Inferred, OpDefinition, cannot_infer
from rewrite_core.ir.errors import WrongTypeError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Empty, Insert, Value
from rewrite_core.ir.primitives.value import static_shape
from rewrite_core.ir.types import Static, show_dims, show_static
from rewrite_core.syntax.directives import (
    attribute,
    attributes,
    element_of,
    indices,
    operand,
    operands,
    optional,
    result_type,
    signature,
)
from rewrite_core.syntax.format import Format


def _joined_dims(op: Instance) -> list[Static]:
    types, joined = [ranked_tensor(value.type) for value in op.values("inputs")], op.get("dim", int)
    require(types, "it needs at least one input")
    first = types[0]
    require(0 <= joined < first.rank, f"{first} has no dim {joined}")
    for type_ in types:
        require((type_.rank, type_.element) == (first.rank, first.element), f"it cannot join {first} and {type_}")
    dims: list[Static] = []
    for dim, sizes in enumerate(zip(*(type_.dims for type_ in types), strict=True)):
        known = [size for size in sizes if size is not None]
        if dim == joined:
            dims.append(None if None in sizes else sum(known))
        else:
            require(len(set(known)) <= 1, f"it joins dim {joined}, but its inputs have the sizes {known} in dim {dim}")
            dims.append(known[0] if known else None)
    return dims


def _infer_concat(op: Instance) -> Iterator[Inferred]:
    dims, inputs, joined = _joined_dims(op), op.values("inputs"), op.get("dim", int)
    parts = " + ".join(show_static(value.type.dims[joined]) for value in inputs)
    yield Inferred((inputs[0].type.reshaped(dims),), [f"dim {joined}: {parts} = {show_static(dims[joined])}"])


def _verify_concat(op: Instance) -> None:
    dims, result, element = _joined_dims(op), ranked_tensor(op.type), op.values("inputs")[0].type.element
    fits = may_be_equal(dims, result.dims)
    message = f"its inputs join to {show_dims(dims)} of {element}, so its type cannot be {result}"
    require(fits and element == result.element, message, WrongTypeError)


def _concat(op: Instance, _: Context) -> Sequence[Value]:
    inputs, joined = op.values("inputs"), op.get("dim", int)
    sizes = [size if known is None else known for known, size in zip(_joined_dims(op), inputs[0].shape, strict=True)]
    starts = list(itertools.accumulate((value.shape[joined] for value in inputs), initial=0))
    sizes[joined] = starts.pop()
    result: Value = Empty(op.type.with_shape(sizes), tuple(sizes))
    for value, start in zip(inputs, starts, strict=True):
        window = list(whole(sizes))
        window[joined] = Range(start, value.shape[joined])
        result = Insert(result.type, value, tuple(window), tuple(range(len(sizes))), result)
    return [result]


CONCAT = OpDefinition(
    name="tensor.concat",
    format=Format(" dim", "(", attribute("dim"), ") ", operands("inputs"), attributes(), " : ", signature("inputs")),
    effects="pure",
    infer=_infer_concat,
    verify=_verify_concat,
    meaning=_concat,
    spelling=None,
)


def _verify_elements(op: Instance, elements: Sequence[Value]) -> None:
    type_ = ranked_tensor(op.type)
    require_scalar_elements(type_)
    for value in elements:
        require(is_element_of(value.type, type_), f"{value.name} has type {value.type}, so it is no element of {type_}")


def _verify_insert(op: Instance) -> None:
    require_result(op, dest := ranked_tensor(op.value("dest").type))
    require_indices(dest, len(op.indices("indices")))
    _verify_elements(op, [op.value("scalar")])


def _insert(op: Instance, context: Context) -> Sequence[Value]:
    context.overwrite(op.value("dest"))
    return [with_element(op.value("dest"), op.indices("indices"), op.value("scalar"))]


INSERT = OpDefinition(
    name="tensor.insert",
    format=Format(
        " ", operand("scalar"), " into ", operand("dest"), indices("indices"), attributes(), " : ", result_type("dest"),
        element_of("scalar"),
    ),
    effects="pure",
    infer=infer_by(lambda op: op.value("dest").type),
    verify=_verify_insert,
    meaning=_insert,
    spelling=None,
)  # fmt: skip


def _splat_sizes(op: Instance) -> Shape:
    return sizes_of_type(ranked_tensor(op.type), op.indices("dynamicSizes") if op.has("dynamicSizes") else ())


def _verify_splat(op: Instance) -> None:
    _splat_sizes(op)
    _verify_elements(op, [op.value("input")])


SPLAT = OpDefinition(
    name="tensor.splat",
    format=Format(
        " ", operand("input"), optional("dynamicSizes", "[", indices("dynamicSizes", ""), "]"), attributes(), " : ",
        result_type(), element_of("input"),
    ),
    effects="pure",
    infer=cannot_infer,
    verify=_verify_splat,
    meaning=lambda op, _: [spread(op.value("input"), _splat_sizes(op))],
    spelling=None,
)  # fmt: skip


def _verify_from_elements(op: Instance) -> None:
    type_, elements = ranked_tensor(op.type), op.values("elements")
    require(None not in type_.dims, f"its type must be static, not {type_}")
    count = type_.element_count
    require(len(elements) == count, f"{type_} has {count} elements, but it gives {len(elements)}")
    _verify_elements(op, elements)


def _from_elements(op: Instance, _: Context) -> Sequence[Value]:
    shape = static_shape(op.type)
    return [with_elements(Empty(op.type.with_shape(shape), shape), op.values("elements"))]


FROM_ELEMENTS = OpDefinition(
    name="tensor.from_elements",
    format=Format(" ", operands("elements"), attributes(), " : ", result_type(), element_of("elements")),
    effects="pure",
    infer=cannot_infer,
    verify=_verify_from_elements,
    meaning=_from_elements,
    spelling=None,
)

DEFINITIONS = (CONCAT, INSERT, SPLAT, FROM_ELEMENTS)
