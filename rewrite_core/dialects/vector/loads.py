"""`vector.load` and `vector.store`, and their masked forms. The lanes walk the last dims of a memref."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from rewrite_core.algebra.conditions import all_of, any_of, equal, inside, less
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import dot, linearize
from rewrite_core.algebra.index import product
from rewrite_core.algebra.notation import show_list, show_shape
from rewrite_core.dialects import accesses
from rewrite_core.dialects.accesses import Transfer, accessed_type, is_evident
from rewrite_core.dialects.formats import hints
from rewrite_core.dialects.operands import (
    require_alignment,
    require_indices,
    require_memref,
    require_same_elements,
    require_vector,
)
from rewrite_core.ir.definition import Context, Inferred, OpDefinition, cannot_infer, no_results
from rewrite_core.ir.errors import NotModelledError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Addressing, Value, View, in_bounds
from rewrite_core.ir.primitives.value import IndexMap, static_shape
from rewrite_core.ir.types import Type
from rewrite_core.syntax.directives import indices, operand, result_type, type_of
from rewrite_core.syntax.format import Format, sequence


def has_unit_stride(memref: Type) -> bool:
    layout = memref.strided
    return layout is not None and layout.strides[-1:] in ((), (1,))


def _verify_place(op: Instance) -> None:
    base, vector = op.value("base").type, accessed_type(op)
    require_memref(base)
    require_vector(vector)
    require_indices(base, len(op.indices("indices")))
    require_alignment(op)


def _verify(op: Instance) -> None:
    _verify_place(op)
    base, vector = op.value("base").type, accessed_type(op)
    one_lane = not vector.scalable and all(size == 1 for size in vector.dims)
    require(one_lane or has_unit_stride(base), f"the last dim of {base} must have stride 1")
    require(vector.rank <= base.rank, f"{vector} has more dims than {base}")
    whole_element = str(replace(vector, spelling=""))
    require(base.element in (vector.element, whole_element), f"{base} and {vector} have different element types")


def _verify_masked(op: Instance) -> None:
    _verify_place(op)
    base, vector, mask = op.value("base").type, accessed_type(op), op.value("mask").type
    require_vector(vector, 1)
    require_same_elements(base, vector)
    fits = mask.kind == "vector" and mask.element == "i1" and mask.dims == vector.dims
    require(fits, f"its mask has type {mask}, but {vector} needs {vector.with_element('i1')}")
    if others := op.optional("pass_thru"):
        require(others.type == vector, f"its pass_thru has type {others.type}, but its result has {vector}")


def _infer_masked_load(op: Instance) -> Iterable[Inferred]:
    return [Inferred((op.value("pass_thru").type,), ["the result has the type of the pass_thru"])]


def _describe(op: Instance) -> Transfer:
    base, vector = op.value("base"), accessed_type(op)
    dims = tuple(range(base.type.rank - vector.rank, base.type.rank))
    parts = op.optional("mask"), op.optional("pass_thru"), op.optional("valueToStore")
    return Transfer(base, op.indices("indices"), dims, static_shape(vector), (True,) * vector.rank, *parts)


def _may_run_on(transfer: Transfer) -> bool:
    """MLIR leaves unmasked lanes past the end of a row to the target. LLVM goes on into the next row."""
    base = transfer.base
    if transfer.mask or not base.addressing or len(base.shape) <= 1 or transfer.sizes[-1:] in ((), (1,)):
        return False
    rows_touch = is_evident(equal(base.addressing.strides[-2], base.shape[-1]))
    return rows_touch and not Facts().proves(less(transfer.window[-1].last, base.shape[-1]))


def _by_address(transfer: Transfer, context: Context) -> Transfer:
    base, (*outer, row) = transfer.base, transfer.window
    assert base.addressing
    strides, offset = base.addressing
    last = [part.last for part in transfer.window]
    starts_inside = all_of((*map(in_bounds, outer, base.shape), inside(row.offset, base.shape[-1])))
    ends_inside = any_of((less(row.last, base.shape[-1]), less(linearize(last, base.shape), product(base.shape))))

    def explain(number: IndexMap) -> str:
        reach, shape = show_list(map(number, last)), show_shape(map(number, base.shape))
        return f"it goes from {show_list(map(number, transfer.start))} to {reach} of {base.name}, which is {shape}"

    context.undefined_unless(all_of((starts_inside, ends_inside)), explain)
    placement = Addressing(strides[-len(transfer.dims) :], offset + dot(transfer.start, strides))
    lanes = View(base.type.with_shape(transfer.sizes), base, transfer.sizes, placement)
    return replace(transfer, base=lanes, start=(0,) * len(transfer.dims), dims=tuple(range(len(transfer.dims))))


def _meaning(op: Instance, context: Context) -> Sequence[Value]:
    base, vector = op.value("base").type, accessed_type(op)
    usual = base.element == vector.element and vector.rank <= base.rank
    require(usual, f"an access to {base} as {vector} is not modelled", NotModelledError)
    transfer = _describe(op)
    if _may_run_on(transfer):
        transfer = _by_address(transfer, context)
    return accesses.perform(transfer, op, context)


_PLACE = sequence(operand("base"), indices("indices"))
_BASE_TYPE = sequence(" : ", type_of("base"), ", ")
_HINTS = hints("alignment", "nontemporal")

LOAD = OpDefinition(
    name="vector.load",
    format=Format(" ", _PLACE, _HINTS, _BASE_TYPE, result_type()),
    effects="reads",
    infer=cannot_infer,
    verify=_verify,
    meaning=_meaning,
    spelling=None,
)
STORE = OpDefinition(
    name="vector.store",
    format=Format(" ", operand("valueToStore"), ", ", _PLACE, _HINTS, _BASE_TYPE, type_of("valueToStore")),
    effects="writes",
    infer=no_results,
    verify=_verify,
    meaning=_meaning,
    spelling=None,
)
MASKED_LOAD = OpDefinition(
    name="vector.maskedload",
    format=Format(
        " ", _PLACE, ", ", operand("mask"), ", ", operand("pass_thru"), hints("alignment"), _BASE_TYPE,
        type_of("mask"), ", ", type_of("pass_thru"), " into ", result_type(),
    ),
    effects="reads",
    infer=_infer_masked_load,
    verify=_verify_masked,
    meaning=_meaning,
    spelling=None,
)  # fmt: skip
MASKED_STORE = OpDefinition(
    name="vector.maskedstore",
    format=Format(
        " ", _PLACE, ", ", operand("mask"), ", ", operand("valueToStore"), hints("alignment"), _BASE_TYPE,
        type_of("mask"), ", ", type_of("valueToStore"),
    ),
    effects="writes",
    infer=no_results,
    verify=_verify_masked,
    meaning=_meaning,
    spelling=None,
)  # fmt: skip
DEFINITIONS = (LOAD, STORE, MASKED_LOAD, MASKED_STORE)
accesses.DESCRIPTIONS.update({definition.name: _describe for definition in DEFINITIONS})
