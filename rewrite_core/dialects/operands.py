"""What ops ask of the types of their operands."""

from rewrite_core.dialects.common import require_kind, require_known
from rewrite_core.ir.errors import NotModelledError, require
from rewrite_core.ir.float_formats import float_bits
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.types import Type


def is_float(type_: Type) -> bool:
    return float_bits(type_.element) is not None


def element_bits(type_: Type) -> int | None:
    return float_bits(type_.element) or type_.integer_bits


def require_vector(type_: Type, least_rank: int = 0) -> None:
    require_known(type_)
    require(require_kind(type_, "vector").rank >= least_rank, f"it takes a vector with at least 1 dim, not {type_}")


def require_memref(type_: Type, ranked: bool = True) -> None:
    require_known(type_)
    require_kind(type_, "memref", ranked)


def ranked_tensor(type_: Type) -> Type:
    require_known(type_)
    return require_kind(type_, "tensor")


def require_scalar_elements(*types: Type) -> None:
    require_known(*types)
    for type_ in types:
        if type_.has_shaped_elements:
            raise NotModelledError(f"the elements of {type_} are not scalars")


def is_element_of(element: Type, whole: Type) -> bool:
    return not element.surely_differs(whole.scalar)


def require_indices(base: Type, count: int) -> None:
    require(count == base.rank, f"{base} has rank {base.rank}, so it needs {base.rank} indices, not {count}")


def require_same_elements(first: Type, second: Type) -> None:
    require(first.element == second.element, f"{first} and {second} have different element types")


def require_mask_type(mask: Type, expected: Type) -> None:
    require(mask == expected, f"its mask has type {mask}, but must have {expected}")


def require_alignment(op: Instance) -> None:
    if op.has("alignment"):
        alignment = op.get("alignment", int)
        require(alignment > 0 and alignment.bit_count() == 1, f"its alignment is {alignment}, which is no power of 2")
