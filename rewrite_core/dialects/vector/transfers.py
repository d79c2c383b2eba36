"""`vector.transfer_read` and `vector.transfer_write`, on memrefs and tensors."""

from collections.abc import Sequence
from dataclasses import replace

from rewrite_core.dialects import accesses
from rewrite_core.dialects.accesses import Transfer, accessed_type
from rewrite_core.dialects.common import require_known, selecting
from rewrite_core.dialects.formats import read_only
from rewrite_core.dialects.linalg.structure import result_types_for
from rewrite_core.dialects.operands import element_bits, require_indices, require_mask_type, require_vector
from rewrite_core.ir.attributes import AffineMap
from rewrite_core.ir.definition import Context, Inferred, OpDefinition, cannot_infer
from rewrite_core.ir.errors import NotModelledError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Value
from rewrite_core.ir.primitives.value import static_shape
from rewrite_core.ir.types import BOOL, Type
from rewrite_core.syntax.directives import attributes, element_of, indices, operand, optional, result_type, type_of
from rewrite_core.syntax.format import Directive, Format, sequence
from rewrite_core.syntax.op_reader import OpReader, Typed
from rewrite_core.syntax.printer import Printer


def _default_map(base: Type, vector: Type) -> AffineMap | None:
    """The lanes walk the last dims. None where the base has too few."""
    element_rank = base.element.replace("index", "").count("x") if _holds_vectors(base) else 0
    lanes = vector.rank - element_rank
    return selecting(base.rank, range(base.rank - lanes, base.rank)) if 0 <= lanes <= base.rank else None


def _holds_vectors(base: Type) -> bool:
    return base.element.startswith("vector<")


def mask_type(vector: Type, map_: AffineMap) -> Type:
    """The lane dims that walk the base, in the base's order."""
    walking = sorted((dim, lane) for lane, dim in enumerate(map_.selected_dims[: vector.rank]) if dim is not None)
    scalable = tuple(number for number, (_, lane) in enumerate(walking) if lane in vector.scalable)
    return BOOL.reshaped([vector.dims[lane] for _, lane in walking] or [1], scalable=scalable)


def _complete(reader: OpReader) -> None:
    """Adds what the text leaves out: the default attributes, and the types that follow from the others."""
    fields, (base,) = reader.fields, reader.types_of("base")
    (vector,) = reader.types_of("valueToStore") or reader.result_types or (base,)
    if "permutation_map" not in fields:
        fields["permutation_map"] = _default_map(base, vector)
    if isinstance(map_ := fields["permutation_map"], AffineMap):
        reader.types["mask"] = [Typed(mask_type(vector, map_), None)]
    _default_in_bounds(reader)


def _default_in_bounds(reader: OpReader) -> None:
    """Up to LLVM 18, even the generic form could leave it out."""
    if isinstance(map_ := reader.fields.get("permutation_map"), AffineMap):
        reader.fields.setdefault("in_bounds", (False,) * len(map_.results))


def _attributes_without_defaults() -> Directive:
    everything = attributes("in_bounds", "permutation_map")

    def write(op: Instance, printer: Printer) -> str:
        if not any(op.each("in_bounds", bool)):
            op = op.changed(in_bounds=None)
        if op.affine_map("permutation_map") == _default_map(op.value("base").type, accessed_type(op)):
            op = op.changed(permutation_map=None)
        return everything.write(op, printer)

    return replace(everything, write=write)


def _verify(op: Instance) -> None:
    base, vector = op.value("base").type, accessed_type(op)
    require_known(base)
    require(base.kind in ("tensor", "memref") and base.ranked, f"it takes a ranked memref or tensor, not {base}")
    require_vector(vector)
    require_indices(base, len(op.indices("indices")))
    require(op.has("permutation_map"), f"{vector} has more dims than {base}, so it needs a permutation_map")
    map_, flags = op.affine_map("permutation_map"), op.each("in_bounds", bool)
    results, dims = len(map_.results), [dim for dim in map_.selected_dims if dim is not None]
    require(not map_.symbols, "its permutation_map must not have symbols")
    require(map_.dims == base.rank, f"its permutation_map takes {map_.dims} dims, but {base} has {base.rank}")
    require(len(flags) == results, f"in_bounds has {len(flags)} entries, but its permutation_map has {results} results")
    require(len(dims) + map_.results.count(0) == results, f"each result of {map_} must be one dim, or 0")
    require(len(set(dims)) == len(dims), f"{map_} names a dim twice")
    if _holds_vectors(base):
        require(not op.has("mask"), "a transfer whose elements are vectors cannot have a mask")
        return
    require(results == vector.rank, f"its permutation_map has {results} results, but {vector} has rank {vector.rank}")
    ours, theirs = element_bits(vector), element_bits(base)
    row = (vector.dims[-1] or 1) if vector.dims else 1
    require(
        not ours or not theirs or ours * row % theirs == 0, f"a row of {vector} is no whole number of {base.element}"
    )
    if mask := op.optional("mask"):
        require_mask_type(mask.type, mask_type(vector, map_))


def _verify_read(op: Instance) -> None:
    _verify(op)
    padding, base = op.value("padding").type, op.value("base").type
    require(str(padding) == base.element or padding == base.scalar, f"its padding is {padding}, not {base.element}")


def _verify_write(op: Instance) -> None:
    _verify(op)
    require(
        None not in op.affine_map("permutation_map").selected_dims, "a write cannot have a 0 in its permutation_map"
    )


def _describe(op: Instance) -> Transfer:
    return Transfer(
        op.value("base"),
        op.indices("indices"),
        op.affine_map("permutation_map").selected_dims,
        static_shape(accessed_type(op)),
        op.each("in_bounds", bool),
        op.optional("mask"),
        op.optional("padding"),
        op.optional("valueToStore"),
    )


def _meaning(op: Instance, context: Context) -> Sequence[Value]:
    base, vector = op.value("base").type, accessed_type(op)
    require(base.element == vector.element, f"a transfer between {base} and {vector} is not modelled", NotModelledError)
    transfer = _describe(op)
    if transfer.stored and op.result_types != result_types_for([transfer.base]):
        raise NotModelledError("a write whose result is not of its destination's type is not modelled")
    return accesses.perform(transfer, op, context)


_PLACE = sequence(operand("base"), indices("indices"))
_MASK_AND_ATTRIBUTES = sequence(optional("mask", ", ", operand("mask")), _attributes_without_defaults(), " : ")
_COMPLETE = read_only(_complete)

TRANSFER_READ = OpDefinition(
    name="vector.transfer_read",
    format=Format(
        " ", _PLACE, ", ", operand("padding"), _MASK_AND_ATTRIBUTES, type_of("base"), ", ", result_type(),
        element_of("padding", "base"), _COMPLETE,
        from_generic=_default_in_bounds,
    ),
    effects="reads",
    infer=cannot_infer,
    verify=_verify_read,
    meaning=_meaning,
    spelling=None,
)  # fmt: skip
TRANSFER_WRITE = OpDefinition(
    name="vector.transfer_write",
    format=Format(
        " ", operand("valueToStore"), ", ", _PLACE, _MASK_AND_ATTRIBUTES, type_of("valueToStore"), ", ",
        type_of("base"), _COMPLETE,
        from_generic=_default_in_bounds,
    ),
    effects="writes",
    infer=lambda op: [Inferred(result_types_for([op.value("base")]))],
    verify=_verify_write,
    meaning=_meaning,
    spelling=None,
)  # fmt: skip
DEFINITIONS = (TRANSFER_READ, TRANSFER_WRITE)
accesses.DESCRIPTIONS.update({definition.name: _describe for definition in DEFINITIONS})
