"""Moves and resizes a slice of the input, in the builder's fields or in the text."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from reslice.pages.explore.cards import SLICES, entries, entries_text
from reslice.pages.explore.state import ExploreState
from reslice.pages.forms import FormError, GoneError
from reslice.pages.tool import Action, pick
from rewrite_core import Limits
from rewrite_core.algebra.geometry import Range
from rewrite_core.algebra.site import Site
from rewrite_core.diagrams.elements import ElementGrid
from rewrite_core.diagrams.scene import Scene, ops_of
from rewrite_core.dialects import op_name, print_op, read
from rewrite_core.explorer.places import Places
from rewrite_core.ir.control import Statement
from rewrite_core.ir.inference import make_slice
from rewrite_core.ir.operation import Use
from rewrite_core.ir.primitives import Slice, Value
from rewrite_core.ir.types import Layout
from rewrite_core.rewrite.program import Program
from rewrite_core.syntax.document import Document

UNBOUNDED = 2**62  # the extent of a dynamic dim
_NUDGES = {"<": (-1, 0), ">": (1, 0), "-": (0, -1), "+": (0, 1)}


@dataclass(frozen=True)
class DimHandle:
    dim: int
    offset: int
    size: int
    stride: int
    extent: int
    resizable: bool

    def placed(self, offset: int, size: int) -> "DimHandle":
        """At the nearest range that is in bounds."""
        size = max(1, min(size, (self.extent - 1) // self.stride + 1)) if self.resizable else self.size
        return replace(self, offset=max(0, min(offset, self.extent - 1 - (size - 1) * self.stride)), size=size)

    def nudged(self, keys: str) -> "DimHandle":
        """Each key moves or resizes it by one. Growing stops at the end of the dim."""
        handle = self
        for distance, growth in (_NUDGES[key] for key in keys if key in _NUDGES):
            room = (handle.extent - 1 - handle.offset) // handle.stride + 1
            handle = handle.placed(handle.offset + distance, min(handle.size + growth, room))
        return handle


@dataclass(frozen=True)
class Handle:
    """A dim with a dynamic offset, size or stride has no handle."""

    place: str
    name: str
    dims: list[DimHandle]

    @property
    def data(self) -> dict[str, Any]:
        """Integers are strings, because JavaScript's numbers end at 2^53."""
        dims = [{name: str(int(value)) for name, value in vars(dim).items()} for dim in self.dims]
        return {"place": self.place, "dims": dims}


@dataclass(frozen=True)
class Draggable:
    """A slice that is still as the input wrote it. `position` is that of its site."""

    position: int
    place: str
    retypable: bool


class InputSlices:
    """The slices of a document, and whether each one's type may change."""

    def __init__(self, document: Document, places: Places, in_builder: bool) -> None:
        self._document, self._places, self._in_builder = document, places, in_builder
        self.written: dict[Site | None, tuple[Statement, Slice]] = {
            statement.value.site: (statement, statement.value)
            for statement in document.statements
            if isinstance(statement.value, Slice)
        }
        self._uses: dict[Site | None, list[Use]] = defaultdict(list)
        for use in document.uses:
            if use.site in self.written:
                self._uses[use.site].append(use)

    def draggable(self, ops: Sequence[Value]) -> list[Draggable]:
        found = []
        for op in ops:
            if isinstance(op, Slice) and op.site and op.site in self.written:
                _, written = self.written[op.site]
                if (op.window, op.source.shape) == (written.window, written.source.shape):
                    found.append(Draggable(op.site.position, self._places.of(op.site), self.is_retypable(written)))
        return found

    def is_retypable(self, op: Slice) -> bool:
        return self._in_builder or self.spellings(op) is not None

    def spellings(self, op: Slice) -> list[tuple[int, int]] | None:
        """The stretches of text that spell the slice's type for its users; None unless its only user is a `return`."""
        uses = self._uses[op.site]
        if not uses:
            return []
        return self._returned.get(uses[0]) if len(uses) == 1 else None

    @functools.cached_property
    def _returned(self) -> dict[Use, list[tuple[int, int]]]:
        """For the operand of each `return` that has just one: its type there, and in the function's signature."""
        found = {}
        for entry in self._document.functions:
            last = entry.function.blocks[0].statements[-1:] if entry.function.blocks else ()
            if last and last[0].name == "func.return" and len(last[0].op.operands) == 1:
                (use,), declared = last[0].op.operands, entry.statement.op.fields["result_types"] or ()
                spans = [use.type_span, *(typed.span for typed in declared)]
                if len(spans) == 2 and all(spans):
                    found[use] = list(filter(None, spans))
        return found


def find_handle(scene: Scene, grid: ElementGrid, draggable: list[Draggable]) -> Handle | None:
    """For the slice that reads the grid's value."""
    by_position: dict[int | None, Draggable] = {each.position: each for each in draggable}
    for op in ops_of(scene.before):
        found = by_position.get(op.position)
        if found and isinstance(op.value, Slice) and op.value.source is grid.shown.value:
            dims = _dim_handles(op.value, grid.static.shape, found.retypable)
            return Handle(found.place, op.name, dims) if dims and "pitch" in grid.pointer else None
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


def move_slice(state: ExploreState, action: Action, limits: Limits) -> None:
    """`slice:` has a dim, its offset and its size, for each dim that changes. `nudge:` has a dim and keys.

    Keys act on the input as it is now, which may be ahead of the picture.
    """
    action, place = action.named()
    document = read(state.text(limits), limits)
    places = Places(Program(document))
    slices, site = InputSlices(document, places, state.mode == "builder"), places.site(place)
    if site not in slices.written:
        raise GoneError
    statement, op = slices.written[site]
    extents = tuple(size if isinstance(size, int) else UNBOUNDED for size in op.source.shape)
    placed = _placed({handle.dim: handle for handle in _dim_handles(op, extents, slices.is_retypable(op))}, action)
    if not placed:
        return
    if state.mode == "builder":
        forms = [form for form in state.ops if form.op in (*SLICES, "extract")]
        form = pick(forms, list(slices.written).index(site))
        form.offsets = _with_entries(form.offsets, {part.dim: part.offset for part in placed}, limits)
        form.sizes = _with_entries(form.sizes, {part.dim: part.size for part in placed}, limits)
    else:
        state.mlir = _with_window(document, statement, op, placed, slices.spellings(op))


def _placed(handles: dict[int, DimHandle], action: Action) -> list[DimHandle]:
    if action.verb == "nudge":
        dim, _, keys = action.argument.partition(":")
        handle = handles.get(Action(action.verb, dim).numbers(1)[0])
        return [handle.nudged(keys)] if handle else []
    wanted = action.numbers()
    changes = zip(wanted[::3], wanted[1::3], wanted[2::3], strict=False)
    return [handles[dim].placed(offset, size) for dim, offset, size in changes if dim in handles]


def _with_entries(text: str, changes: dict[int, Any], limits: Limits) -> str:
    return entries_text([changes.get(dim, entry) for dim, entry in enumerate(entries(text, limits))])


def _with_window(
    document: Document,
    statement: Statement,
    op: Slice,
    placed: list[DimHandle],
    spellings: list[tuple[int, int]] | None,
) -> str:
    ranges = {part.dim: Range(part.offset, part.size, part.stride) for part in placed}
    moved = make_slice(op.source, tuple(ranges.get(dim, part) for dim, part in enumerate(op.window)), op.kept)
    if moved.type == op.type:
        moved = replace(moved, type=op.type)  # for its spelling
    elif spellings is None:
        raise FormError(f"That would change the type of {op.name}, which other ops use.")
    edits = [(*statement.op.span, print_op(moved.named(op.site), document.printer_for(statement.op)))]
    edits += [(start, end, str(moved.type)) for start, end in spellings or ()]
    text = document.source.text
    for start, end, replacement in sorted(edits, reverse=True):
        text = text[:start] + replacement + text[end:]
    return text
