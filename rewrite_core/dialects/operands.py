"""Checks and pieces of syntax that the vector and memref ops share."""

from dataclasses import replace

from rewrite_core.dialects.common import require_kind, require_known
from rewrite_core.ir.errors import require
from rewrite_core.ir.float_formats import float_bits
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.types import Type
from rewrite_core.syntax.directives import attributes
from rewrite_core.syntax.format import Directive
from rewrite_core.syntax.op_reader import OpReader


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


def require_same_elements(first: Type, second: Type) -> None:
    require(first.element == second.element, f"{first} and {second} have different element types")


def require_mask_type(mask: Type, expected: Type) -> None:
    require(mask == expected, f"its mask has type {mask}, but must have {expected}")


def require_alignment(op: Instance) -> None:
    if op.has("alignment"):
        alignment = op.get("alignment", int)
        require(alignment > 0 and alignment.bit_count() == 1, f"its alignment is {alignment}, which is no power of 2")


def hints(*names: str) -> Directive:
    """An attribute dictionary. Versions after LLVM 22 may write its inherent entries before it, as `alignment = 8`."""
    dictionary = attributes(*names)

    def read(reader: OpReader) -> None:
        while name := next((name for name in names if reader.cursor.accept(name)), None):
            reader.cursor.expect("=")
            is_number = reader.cursor.sees(tuple("0123456789"))
            reader.fields[name] = reader.cursor.integer() if is_number else reader.attribute()
            reader.cursor.accept(",")
        dictionary.read(reader)

    return replace(dictionary, read=read)
