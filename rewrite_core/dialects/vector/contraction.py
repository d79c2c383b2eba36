"""`vector.contract`: products of two vectors, read through maps, and combined into an accumulator."""

from collections.abc import Sequence
from dataclasses import replace

from rewrite_core.dialects.common import infer_by
from rewrite_core.dialects.formats import read_aliased_attributes
from rewrite_core.dialects.operands import require_same_elements, require_vector
from rewrite_core.dialects.vector.combining import combined, folded, verify_kind, widened
from rewrite_core.ir.attributes import AffineMap, Text
from rewrite_core.ir.definition import Context, OpDefinition
from rewrite_core.ir.errors import NotModelledError, WrongTypeError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Value, gather, position
from rewrite_core.ir.primitives.value import static_shape
from rewrite_core.ir.types import Type
from rewrite_core.syntax.directives import attributes, operand, result_type, type_of
from rewrite_core.syntax.format import Directive, Format
from rewrite_core.syntax.op_reader import OpReader
from rewrite_core.syntax.printer import Printer

_OPERANDS = ("lhs", "rhs", "acc")


def _iterators(op: Instance) -> list[str]:
    return [kind.keyword if isinstance(kind, Text) else str(kind) for kind in op.get("iterator_types", tuple)]


def _dims_of(op: Instance) -> list[tuple[int, ...]]:
    """The iterators that each operand's dims follow."""
    maps, count = op.each("indexing_maps", AffineMap), len(_iterators(op))
    require(len(maps) == len(_OPERANDS), f"it needs 3 indexing maps, not {len(maps)}")
    found = []
    for name, map_ in zip(_OPERANDS, maps, strict=True):
        dims, type_ = tuple(dim for dim in map_.selected_dims if dim is not None), op.value(name).type
        require(map_.dims == count and not map_.symbols, f"{map_} must take the {count} iterators and no symbol")
        require(len(map_.results) == type_.rank, f"{map_} must have a result for each dim of {type_}")
        require(len(set(dims)) == type_.rank, f"each result of {map_} must be a dim of its own")
        found.append(dims)
    return found


def iteration_space(op: Instance) -> Type:
    """A vector type with a dim for each iterator."""
    sizes: dict[int, int | None] = {}
    scalable: set[int] = set()
    for name, dims in zip(_OPERANDS, _dims_of(op), strict=True):
        value = op.value(name)
        for dim, (iterator, size) in enumerate(zip(dims, value.type.dims, strict=True)):
            require(name != "acc" or iterator in sizes, f"neither factor has iterator {iterator}")
            known = sizes.setdefault(iterator, size)
            require(
                known == size, f"iterator {iterator} has {known} steps, but dim {dim} of {value.name} has size {size}"
            )
            if dim in value.type.scalable:
                scalable.add(iterator)
    require(len(sizes) == len(_iterators(op)), "an iterator is used by no operand")
    return op.type.scalar.reshaped([sizes[iterator] for iterator in sorted(sizes)], scalable=tuple(sorted(scalable)))


def _verify(op: Instance) -> None:
    left, right, accumulator = (op.value(name).type for name in _OPERANDS)
    require_vector(left, 1)
    require_vector(right, 1)
    require_same_elements(left, right)
    require(op.type == accumulator, f"its result must have the accumulator's type {accumulator}", WrongTypeError)
    is_vector = accumulator.kind == "vector" and accumulator.dims
    require(is_vector or accumulator.kind == "scalar", f"it cannot accumulate into {accumulator}")
    require(not left.element.startswith(("si", "ui")), f"it takes signless integers, not {left.element}")
    iterators = _iterators(op)
    require({"parallel", "reduction"} >= set(iterators), 'each iterator must be "parallel" or "reduction"')
    iteration_space(op)
    ours, theirs, kept = map(set, _dims_of(op))
    summed = {dim for dim in ours & theirs if iterators[dim] == "reduction"}
    require(summed, "its factors must share a reduction iterator")
    require(accumulator.dims or ours | theirs == summed, f"it has parallel iterators, so it cannot give {accumulator}")
    require(not kept or ours | theirs != summed, f"it reduces every iterator, so it cannot give {accumulator}")
    verify_kind(op, accumulator)


def _meaning(op: Instance, _: Context) -> Sequence[Value]:
    *factor_dims, kept = _dims_of(op)
    reduced = [dim for dim, kind in enumerate(_iterators(op)) if kind == "reduction"]
    order, sizes = [*kept, *reduced], static_shape(iteration_space(op))
    usual = sorted(order) == list(range(len(sizes)))
    require(usual, "a result without exactly the parallel iterators is not modelled", NotModelledError)

    def per_iteration(value: Value, dims: Sequence[int]) -> Value:
        at = position(len(order))
        return gather(value, tuple(sizes[dim] for dim in order), [at[order.index(dim)] for dim in dims])

    factors = [
        per_iteration(widened(op.value(name), op.type), dims)
        for name, dims in zip(_OPERANDS, factor_dims, strict=False)
    ]
    mask = op.optional("mask")
    return (folded(op, combined("mul", *factors), op.value("acc"), mask and per_iteration(mask, range(len(order)))),)


def _traits() -> Directive:
    """The leading dictionary, which is often an alias. It spells iterators as strings; the generic form does not."""
    dictionary = attributes("indexing_maps", "iterator_types", "kind")

    def read(reader: OpReader) -> None:
        if reader.cursor.sees("#"):
            read_aliased_attributes(reader, reader.parser.types.term(reader.cursor, "an alias"))
        dictionary.read(reader)
        if isinstance(kinds := reader.fields.get("iterator_types"), tuple):
            spelled = (Text(f"#vector.iterator_type<{kind}>") if isinstance(kind, str) else kind for kind in kinds)
            reader.fields["iterator_types"] = tuple(spelled)

    def write(op: Instance, printer: Printer) -> str:
        return dictionary.write(op.changed(iterator_types=tuple(_iterators(op))), replace(printer, discardable=""))

    return replace(dictionary, read=read, write=write)


CONTRACT = OpDefinition(
    name="vector.contract",
    format=Format(
        _traits(), " ", operand("lhs"), ", ", operand("rhs"), ", ", operand("acc"), attributes(), " : ",
        type_of("lhs"), ", ", type_of("rhs"), " into ", result_type("acc"),
    ),
    effects="pure",
    infer=infer_by(lambda op: op.value("acc").type),
    verify=_verify,
    meaning=_meaning,
    spelling=None,
)  # fmt: skip
DEFINITIONS = (CONTRACT,)
