"""Moves and resizes a slice of the input, in the builder's fields or in the text."""

from dataclasses import dataclass, replace
from typing import Any

from reslice.pages.explore.builder import entries
from reslice.pages.explore.state import ExploreState, entries_text
from reslice.pages.forms import FormError
from reslice.pages.tool import pick
from rewrite_core import Limits
from rewrite_core.algebra.geometry import Range
from rewrite_core.diagrams.elements import Grid
from rewrite_core.diagrams.scene import Scene
from rewrite_core.ir.inference import make_slice
from rewrite_core.ir.ops import Slice, op_name
from rewrite_core.ir.types import Layout
from rewrite_core.syntax.document import Document, Statement
from rewrite_core.syntax.printer import print_op
from rewrite_core.syntax.reader import read


@dataclass(frozen=True)
class DimHandle:
    dim: int
    offset: int
    size: int
    stride: int
    extent: int
    resizable: bool

    def placed(self, offset: int, size: int) -> Range:
        """The nearest range that is in bounds."""
        size = max(1, min(size, (self.extent - 1) // self.stride + 1)) if self.resizable else self.size
        return Range(max(0, min(offset, self.extent - 1 - (size - 1) * self.stride)), size, self.stride)


@dataclass(frozen=True)
class Handle:
    """`number` counts the input's slices. A dim with a dynamic offset, size or stride has no handle."""

    number: int
    name: str
    dims: list[DimHandle]

    @property
    def data(self) -> dict[str, Any]:
        """Integers are strings, because JavaScript's numbers end at 2^53."""
        dims = [{name: str(int(value)) for name, value in vars(dim).items()} for dim in self.dims]
        return {"number": self.number, "dims": dims}


def input_slices(document: Document) -> list[tuple[Statement, Slice]]:
    return [(statement, statement.value) for statement in document.statements if isinstance(statement.value, Slice)]


def find_handle(scene: Scene, grid: Grid, document: Document, in_builder: bool) -> Handle | None:
    """For the slice that reads the grid's value, if it is still as the input wrote it."""
    users = {
        op.site: op for op in scene.before if isinstance(op, Slice) and op in scene.ops and op.source is grid.value
    }
    for number, (_, written) in enumerate(input_slices(document) if users else ()):
        if (op := users.get(written.site)) and (op.window, op.source.shape) == (written.window, written.source.shape):
            extents = grid.static.shape
            dims = _dim_handles(written, extents, in_builder or _users_to_retype(written, document) is not None)
            return Handle(number, op.name, dims) if dims and "pitch" in grid.pointer else None
    return None


def _dim_handles(op: Slice, extents: tuple[Any, ...], retypable: bool) -> list[DimHandle]:
    extracts = op_name(op) == "vector.extract"
    if not retypable and op.type.kind == "memref" and (op.type.strided or Layout((), 0)).offset is not None:
        return []  # the offset is part of the type
    return [
        DimHandle(dim, offset, size, stride, extent, retypable and dim in op.kept)
        for dim, ((offset, size, stride), extent) in enumerate(zip(op.window, extents, strict=True))
        if isinstance(offset, int) and isinstance(size, int) and isinstance(stride, int) and isinstance(extent, int)
        if stride > 0 and size > 0 and not (extracts and dim in op.kept) and dim not in op.source.type.scalable
    ]


def _users_to_retype(op: Slice, document: Document) -> list[tuple[int, int]] | None:
    """The stretches of text that spell the slice's type for its users; None unless its only user is a `return`."""
    uses = [use for use in document.uses if use.site is op.site]
    if not uses:
        return []
    code, spelled, use = document.source.code, str(op.type), uses[0]
    function = next((f for f in document.functions if f.end and f.start < use.start < f.end), None)
    start = document.source.line_start(use.start)
    returned = f"return {op.name} : {spelled}"
    found = code.find(returned, start, use.end + len(returned))
    declared = code.find(f"-> {spelled} {{", function.start, start) if function else -1
    if len(uses) > 1 or found < 0 or declared < 0:
        return None
    return [(end - len(spelled), end) for end in (declared + len(f"-> {spelled}"), found + len(returned))]


def place_slice(state: ExploreState, number: int, wanted: list[int], limits: Limits) -> None:
    """`wanted` is a dim, its offset and its size, for each dim that changes."""
    document = read(state.text(limits), limits)
    statement, op = pick(input_slices(document), number)
    spellings = _users_to_retype(op, document)
    extents = tuple(size if isinstance(size, int) else 2**62 for size in op.source.shape)
    handles = {
        handle.dim: handle for handle in _dim_handles(op, extents, state.mode == "builder" or spellings is not None)
    }
    changes = zip(wanted[::3], wanted[1::3], wanted[2::3], strict=False)
    placed = {dim: handles[dim].placed(offset, size) for dim, offset, size in changes if dim in handles}
    if not placed:
        return
    if state.mode == "builder":
        form = pick([form for form in state.ops if form.op in ("extract_slice", "subview", "extract")], number)
        form.offsets = _with_entries(form.offsets, {dim: part.offset for dim, part in placed.items()}, limits)
        form.sizes = _with_entries(form.sizes, {dim: part.size for dim, part in placed.items()}, limits)
        return
    moved = make_slice(op.source, tuple(placed.get(dim, part) for dim, part in enumerate(op.window)), op.kept)
    if moved.type == op.type:
        moved = replace(moved, type=op.type)  # for its spelling
    elif spellings is None:
        raise FormError(f"That would change the type of {op.name}, which other ops use.")
    edits = [(statement.start, statement.end or 0, print_op(moved.named(op.site), statement.attributes))]
    for start, end, text in sorted([*edits, *((*span, str(moved.type)) for span in spellings or ())], reverse=True):
        state.mlir = state.mlir[:start] + text + state.mlir[end:]


def _with_entries(text: str, changes: dict[int, Any], limits: Limits) -> str:
    return entries_text([changes.get(dim, entry) for dim, entry in enumerate(entries(text, limits))])
