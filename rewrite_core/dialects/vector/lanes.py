"""The vector ops that put lanes together and take them apart."""

import math
from collections.abc import Iterable, Iterator, Sequence

from rewrite_core.algebra.geometry import Range, at_position, delinearize, whole
from rewrite_core.dialects.elements import with_elements
from rewrite_core.dialects.operands import require_same_elements, require_vector
from rewrite_core.ir.definition import Context, Inferred, OpDefinition, cannot_infer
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


def _verify_elements(vector: Type, elements: Sequence[Type]) -> None:
    require_vector(vector)
    count = vector.element_count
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
    return (with_elements(Poison(op.type), elements),)


def _element_types(vector: Type) -> tuple[Type, ...]:
    if vector.element_count > MOST_RESULTS:
        raise LimitError(f"an op has more than {MOST_RESULTS} results")
    return (vector.scalar,) * vector.element_count


def _to_elements(op: Instance, _: Context) -> Sequence[Value]:
    source = op.value("source")
    require(not source.type.scalable, "the elements of a scalable vector cannot be listed", NotModelledError)
    lanes = (delinearize(number, source.shape) for number in range(source.type.element_count))
    return [Slice(source.type.scalar, source, at_position(at, source.shape), ()) for at in lanes]


def _verify_step(op: Instance) -> None:
    require_vector(op.type)
    require(op.type.rank == 1, f"it makes a vector of rank 1, not {op.type}")
    require(op.type.integer_bits, f"it makes a vector of indices, not {op.type}")


def _step(op: Instance, _: Context) -> Sequence[Value]:
    require(op.type.element == "index", "a step that may wrap around is not modelled", NotModelledError)
    return (Tabulate(op.type, static_shape(op.type), position(1)[0]),)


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
DEFINITIONS = (SHUFFLE, FROM_ELEMENTS, TO_ELEMENTS, STEP)
