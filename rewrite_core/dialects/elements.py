"""What the ops that read or write single elements share."""

from collections.abc import Sequence

from rewrite_core.algebra.geometry import Range, Shape, at_position, delinearize
from rewrite_core.dialects.accesses import Transfer
from rewrite_core.dialects.common import require_kind, require_known
from rewrite_core.dialects.operands import require_indices, require_scalar_elements
from rewrite_core.ir.errors import require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Insert, Slice, Value
from rewrite_core.ir.types import Type


def verify_element_access(whole: Type, kind: str, indices: Shape) -> None:
    require_known(whole)
    require_indices(require_kind(whole, kind), len(indices))
    require_scalar_elements(whole)


def verify_load_or_store(op: Instance, transfer: Transfer) -> None:
    """Of one element of a memref."""
    memref = transfer.base.type
    verify_element_access(memref, "memref", transfer.start)
    element = transfer.stored.type if transfer.stored else op.type
    require(element == memref.scalar, f"an element of {memref} cannot have type {element}")


def element_at(op: Instance, whole: Value, type_: Type) -> Slice:
    return Slice(type_, whole, tuple([Range(index, 1) for index in op.indices("indices")]), ())


def with_element(whole: Value, at: Shape, scalar: Value) -> Insert:
    return Insert(whole.type, scalar, at_position(at, whole.shape), (), whole)


def with_elements(whole: Value, scalars: Sequence[Value]) -> Value:
    """One scalar for each element, in row-major order."""
    for number, scalar in enumerate(scalars):
        whole = with_element(whole, delinearize(number, whole.shape), scalar)
    return whole
