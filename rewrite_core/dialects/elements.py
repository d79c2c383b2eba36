"""What the ops that read or write one element of a tensor or memref share."""

from rewrite_core.algebra.geometry import Range
from rewrite_core.dialects.common import require_kind, require_known
from rewrite_core.ir.errors import NotModelledError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Slice, Value
from rewrite_core.ir.types import Type


def verify_element_access(op: Instance, whole: Value, kind: str) -> None:
    require_known(whole.type)
    type_, count = require_kind(whole.type, kind), len(op.indices("indices"))
    require(count == type_.rank, f"{type_} has rank {type_.rank}, but there are {count} indices")
    has_shaped_elements = type_.element.startswith(("vector", "memref", "tensor"))
    require(not has_shaped_elements, f"the elements of {type_} are not scalars", NotModelledError)


def element_at(op: Instance, whole: Value, type_: Type) -> Slice:
    return Slice(type_, whole, tuple([Range(index, 1) for index in op.indices("indices")]), ())
