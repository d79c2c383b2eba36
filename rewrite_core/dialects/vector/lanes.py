"""The vector ops that put lanes together and take them apart."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Any

from rewrite_core.algebra.geometry import Range, Window, at_position, whole
from rewrite_core.dialects.operands import require_same_elements, require_vector
from rewrite_core.dialects.vector.positions import is_position, keyword_lists
from rewrite_core.ir.definition import Context, Inferred, OpDefinition, Spelling, cannot_infer
from rewrite_core.ir.errors import NotModelledError, WrongTypeError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Broadcast, Insert, Poison, Slice, Tabulate, Value, position
from rewrite_core.ir.primitives.value import static_shape
from rewrite_core.ir.types import Type
from rewrite_core.limits import LimitError
from rewrite_core.syntax.directives import attribute, attributes, implied, operand, operands, result_type, type_of
from rewrite_core.syntax.format import Format

POISON_LANE = -1
MOST_RESULTS = 1 << 16


def _verify_insert(op: Instance) -> None:
    source, dest = op.value("valueToStore").type, op.value("dest").type
    offsets, strides = op.integers("offsets"), op.integers("strides")
    require_vector(source, 1)
    require_vector(dest, 1)
    require_same_elements(source, dest)
    require(op.type == dest, f"its result must have the destination's type {dest}, not {op.type}", WrongTypeError)
    require(len(offsets) == dest.rank, f"{dest} needs {dest.rank} offsets, not {len(offsets)}")
    require(len(strides) == source.rank, f"{source} needs {source.rank} strides, not {len(strides)}")
    require(source.rank <= dest.rank, f"{source} has more dims than {dest}")
    require(set(strides) == {1}, f"its strides must all be 1, not {list(strides)}")
    added = dest.rank - source.rank
    for dim, (offset, size, extent) in enumerate(zip(offsets, (1,) * added + source.dims, dest.dims, strict=True)):
        last = offset + (size or 0) - 1
        require(
            offset >= 0 and last < (extent or 0), f"it writes {offset} to {last} of dim {dim}, which has size {extent}"
        )
        if dim >= added:
            scalable = dim in dest.scalable
            require(scalable == (dim - added in source.scalable), f"dim {dim} is scalable in only one of the vectors")
            require(
                not scalable or size == extent, f"it must fill the scalable dim {dim}, but writes {size} of {extent}"
            )


def _insert(op: Instance, _: Context) -> Sequence[Value]:
    source, dest = op.value("valueToStore"), op.value("dest")
    added = dest.type.rank - source.type.rank
    window = tuple(map(Range, op.integers("offsets"), (1,) * added + source.shape))
    return (Insert(op.type, source, window, tuple(range(added, len(window))), dest),)


def _insert_fields(op: Insert) -> dict[str, Any]:
    offsets, strides = tuple(part.offset for part in op.window), tuple(op.window[dim].stride for dim in op.kept)
    return {"valueToStore": op.source, "dest": op.dest, "offsets": offsets, "strides": strides}


def _rows(type_: Type) -> int:
    return (type_.dims[0] or 0) if type_.dims else 1


def _shuffled_type(first: Type, mask: Sequence[int]) -> Type:
    return first.reshaped((len(mask), *first.dims[1:]))


def _infer_shuffle(op: Instance) -> Iterable[Inferred]:
    mask = op.integers("mask")
    return [Inferred((_shuffled_type(op.value("v1").type, mask),), [f"the mask has {len(mask)} entries"])]


def _verify_shuffle(op: Instance) -> None:
    first, second, mask = op.value("v1").type, op.value("v2").type, op.integers("mask")
    for type_ in (first, second):
        require_vector(type_)
        require(not type_.scalable, f"it takes vectors of fixed size, not {type_}")
    require_same_elements(first, second)
    alike = first.rank == second.rank and first.dims[1:] == second.dims[1:]
    require(alike, f"{first} and {second} may differ only in their first dim")
    require(mask, "its mask is empty")
    rows = _rows(first) + _rows(second)
    for entry in mask:
        require(POISON_LANE <= entry < rows, f"its mask takes row {entry}, but the operands have {rows} rows together")
    expected = _shuffled_type(first, mask)
    require(op.type == expected, f"its mask gives {expected}, not {op.type}", WrongTypeError)


def _runs(mask: Sequence[int], split: int) -> Iterator[tuple[int, Range]]:
    """Each stretch of the mask that takes evenly spaced rows of one operand: where it starts, and which rows."""
    start = 0
    while start < len(mask):
        first, end = mask[start], start + 1
        step = mask[end] - first if end < len(mask) else 1
        low, high = (0, split) if first < split else (split, math.inf)
        while end < len(mask) and step > 0 and mask[end] == mask[end - 1] + step and low <= mask[end] < high:
            end += 1
        if first == POISON_LANE:
            end = start + 1
        else:
            yield start, Range(first, end - start, step if end - start > 1 else 1)
        start = end


def _shuffle(op: Instance, _: Context) -> Sequence[Value]:
    first, second, split = op.value("v1"), op.value("v2"), _rows(op.value("v1").type)
    result: Value = Poison(op.type)
    rest, kept = whole(first.shape[1:]), tuple(range(first.type.rank))
    for start, rows in _runs(op.integers("mask"), split):
        in_first = op.integers("mask")[start] < split
        source, taken = (first, rows) if in_first else (second, rows._replace(offset=rows.offset - split))
        if kept:
            source = Slice(source.type.with_shape((rows.size, *first.shape[1:])), source, (taken, *rest), kept)
        result = Insert(op.type, source, (Range(start, rows.size), *rest), kept, result)
    return (result,)


def _lane_count(type_: Type) -> int:
    return math.prod(size or 0 for size in type_.dims)


def _lane_windows(type_: Type) -> Iterator[Window]:
    """In row-major order."""
    return (at_position(at, static_shape(type_)) for at in product(*(range(size or 0) for size in type_.dims)))


def _verify_elements(vector: Type, elements: Sequence[Type]) -> None:
    require_vector(vector)
    count = _lane_count(vector)
    require(len(elements) == count, f"{vector} has {count} elements, but it lists {len(elements)}")
    for element in elements:
        require(element == vector.scalar, f"an element of {vector} cannot have type {element}")


def _verify_from_elements(op: Instance) -> None:
    _verify_elements(op.type, [element.type for element in op.values("elements")])
    require(not op.type.scalable, f"it makes a vector of fixed size, not {op.type}")


def _from_elements(op: Instance, _: Context) -> Sequence[Value]:
    elements = op.values("elements")
    if len(set(elements)) == 1:
        return (Broadcast(op.type, elements[0]),)
    result: Value = Poison(op.type)
    for element, window in zip(elements, _lane_windows(op.type), strict=True):
        result = Insert(op.type, element, window, (), result)
    return (result,)


def _element_types(vector: Type) -> tuple[Type, ...]:
    if _lane_count(vector) > MOST_RESULTS:
        raise LimitError(f"an op has more than {MOST_RESULTS} results")
    return (vector.scalar,) * _lane_count(vector)


def _to_elements(op: Instance, _: Context) -> Sequence[Value]:
    source = op.value("source")
    require(not source.type.scalable, "the elements of a scalable vector cannot be listed", NotModelledError)
    return [Slice(source.type.scalar, source, window, ()) for window in _lane_windows(source.type)]


def _verify_step(op: Instance) -> None:
    require_vector(op.type)
    require(op.type.rank == 1, f"it makes a vector of rank 1, not {op.type}")
    require(op.type.integer_bits, f"it makes a vector of indices, not {op.type}")


def _step(op: Instance, _: Context) -> Sequence[Value]:
    require(op.type.element == "index", "a step that may wrap around is not modelled", NotModelledError)
    return (Tabulate(op.type, static_shape(op.type), position(1)[0]),)


INSERT_STRIDED_SLICE = OpDefinition(
    name="vector.insert_strided_slice",
    format=Format(
        " ", operand("valueToStore"), ", ", operand("dest"), keyword_lists("offsets", "strides"), " : ",
        type_of("valueToStore"), " into ", result_type("dest"),
    ),
    effects="pure",
    infer=lambda op: [Inferred((op.value("dest").type,))],
    verify=_verify_insert,
    meaning=_insert,
    spelling=Spelling(Insert, lambda op: op.type.kind == "vector" and not is_position(op), _insert_fields),
)  # fmt: skip
SHUFFLE = OpDefinition(
    name="vector.shuffle",
    format=Format(
        " ", operand("v1"), ", ", operand("v2"), " ", attribute("mask", "array"), attributes(), " : ",
        type_of("v1"), ", ", type_of("v2"),
    ),
    effects="pure",
    infer=_infer_shuffle,
    verify=_verify_shuffle,
    meaning=_shuffle,
    spelling=None,
)  # fmt: skip
FROM_ELEMENTS = OpDefinition(
    name="vector.from_elements",
    format=Format(
        " ", operands("elements"), attributes(), " : ", result_type(),
        implied("elements", lambda reader: (reader.result_types or ())[0].scalar),
    ),
    effects="pure",
    infer=cannot_infer,
    verify=_verify_from_elements,
    meaning=_from_elements,
    spelling=None,
)  # fmt: skip
TO_ELEMENTS = OpDefinition(
    name="vector.to_elements",
    format=Format(" ", operand("source"), attributes(), " : ", type_of("source")),
    effects="pure",
    infer=lambda op: [Inferred(_element_types(op.value("source").type))],
    verify=lambda op: _verify_elements(op.value("source").type, op.result_types),
    meaning=_to_elements,
    spelling=None,
)
STEP = OpDefinition(
    name="vector.step",
    format=Format(attributes(), " : ", result_type()),
    effects="pure",
    infer=cannot_infer,
    verify=_verify_step,
    meaning=_step,
    spelling=None,
)
DEFINITIONS = (INSERT_STRIDED_SLICE, SHUFFLE, FROM_ELEMENTS, TO_ELEMENTS, STEP)
