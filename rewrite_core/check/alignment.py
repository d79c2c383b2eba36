"""Addresses are not modelled in bytes, so a program that promises more alignment than the first cannot be proved."""

from collections.abc import Iterator

from rewrite_core.check.units import Unit
from rewrite_core.ir.operation import Operation, walk

_PROVIDERS = ("memref.alloc", "memref.alloca", "memref.global")  # these give an alignment, where other ops assume it


def added_promise(before: Unit, after: Unit) -> str | None:
    """Why the second program may be undefined where the first is not, if it assumes a larger alignment."""
    if after.document.source.code.find("alignment", *after.span) < 0:
        return None
    known = max((alignment for _, alignment in _alignments(before)), default=1)
    for op, alignment in _alignments(after):
        if alignment > known and op.name not in _PROVIDERS:
            place = f"{op.name} (after, line {after.line(op.start)})"
            return f"{place} assumes an alignment of {alignment}, which the first program does not"
    return None


def _alignments(unit: Unit) -> Iterator[tuple[Operation, int]]:
    for op in walk(statement.op for block in unit.blocks for statement in block.statements):
        if isinstance(alignment := op.fields.get("alignment"), int):
            yield op, alignment
