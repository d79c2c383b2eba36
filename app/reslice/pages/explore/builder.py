"""The builder: what each op's card shows, and the edits that its buttons make."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field

from reslice.pages.explore.state import ExploreState, OpForm, entries_text, spaced
from reslice.pages.tool import pick
from rewrite_core import Limits
from rewrite_core.advice.shapes import reassociation_between
from rewrite_core.algebra.geometry import consecutive_groups
from rewrite_core.chain import OpName, write_chain
from rewrite_core.ir.inference import collapsed_dims
from rewrite_core.ir.types import Static, Type
from rewrite_core.limits import LimitError
from rewrite_core.syntax.cursor import ParseError
from rewrite_core.syntax.entries import parse_entries

OPS_BY_KIND: dict[str, tuple[OpName, ...]] = {
    "tensor": ("expand_shape", "collapse_shape", "extract_slice", "insert_slice", "cast"),
    "memref": ("expand_shape", "collapse_shape", "subview", "cast"),
    "vector": ("shape_cast", "extract", "transpose", "broadcast"),
}
_RESHAPES = ("expand_shape", "collapse_shape")


@dataclass
class Card:
    """`dims` holds each dim of a reshape's larger side, with the number of its group."""

    form: OpForm
    result: Type | None
    error: str | None
    dims: list[tuple[str, int]] = field(default_factory=list)
    droppable: list[int] = field(default_factory=list)


@dataclass
class Builder:
    source: Type | None
    source_error: str | None
    cards: list[Card]
    addable: tuple[OpName, ...]


def entries(text: str, limits: Limits) -> list[int | str | None]:
    """Empty where the text cannot be read; the chain's own error says why."""
    try:
        return parse_entries(text, limits)
    except (ParseError, LimitError):
        return []


def describe_builder(state: ExploreState, limits: Limits) -> Builder:
    written = write_chain(state.chain, limits)
    types: dict[int, Type] = dict(enumerate(written.types, -1))
    errors = {written.failed: (written.error or "").partition(": ")[2]}
    cards = [Card(form, types.get(number), errors.get(number)) for number, form in enumerate(state.ops)]
    for number, card in enumerate(cards):
        if card.form.op in _RESHAPES:
            large = _larger_side(card.form, types.get(number - 1), limits)
            groups = [group for group, length in enumerate(card.form.lengths) for _ in range(length)]
            card.dims = [
                (entries_text([size]), groups[dim] if dim < len(groups) else 0) for dim, size in enumerate(large)
            ]
        elif card.form.op in ("extract_slice", "subview"):
            units = [dim for dim, size in enumerate(entries(card.form.sizes, limits)) if size == 1]
            card.droppable = sorted({*units, *card.form.dropped})
    return Builder(types.get(-1), errors.get(-1), cards, OPS_BY_KIND[state.source.kind])


def _larger_side(form: OpForm, operand: Type | None, limits: Limits) -> list[int | str | None]:
    return entries(form.shape, limits) if form.op == "expand_shape" else list(operand.dims if operand else ())


def _static(sizes: list[int | str | None]) -> list[Static]:
    return [size if isinstance(size, int) else None for size in sizes]


def follow_typing(state: ExploreState, limits: Limits) -> None:
    """Fits what has no text field to what was typed: a slice op to the source's kind, and groups to shapes."""
    for form in state.ops:
        if form.op in ("extract_slice", "subview"):
            form.op = "subview" if state.source.kind == "memref" else "extract_slice"
    while (written := write_chain(state.chain, limits)).failed is not None and written.failed >= 0:
        form, operand = state.ops[written.failed], written.types[-1]
        large = _static(_larger_side(form, operand, limits))
        if form.op == "expand_shape" and (groups := reassociation_between(large, operand.dims)) is not None:
            fitted = spaced(list(map(len, groups)))
        elif form.op in _RESHAPES and large and sum(form.lengths) != len(large):
            fitted = spaced([len(large)])
        else:
            return
        if fitted == form.groups:
            return
        form.groups = fitted


def toggle_cut(state: ExploreState, number: int, dim: int, limits: Limits) -> None:
    """Starts a group at `dim`, or joins it to the one before. The source follows an expand that comes first."""
    card = pick(describe_builder(state, limits).cards, number)
    pick(card.dims, dim)
    form, rank = card.form, len(card.dims)
    cuts = {cut for cut in itertools.accumulate(form.lengths) if cut < rank} ^ {dim}
    form.groups = spaced([end - start for start, end in itertools.pairwise(sorted({0, *cuts, rank}))])
    if form.op == "expand_shape" and not number:
        merged = collapsed_dims(_static(entries(form.shape, limits)), consecutive_groups(form.lengths))
        state.source.shape = entries_text(list(merged), "x")


def toggle_drop(state: ExploreState, number: int, dim: int) -> None:
    form = pick(state.ops, number)
    pick(range(100), dim)
    form.drop = spaced(sorted(set(form.dropped) ^ {dim}))


def add_op(state: ExploreState, choice: int, limits: Limits) -> None:
    """The new op is valid for the chain's last type, so the picture stays."""
    types = write_chain(state.chain, limits).types
    state.ops.append(_first_draft(pick(OPS_BY_KIND[state.source.kind], choice), list(types[-1].dims if types else ())))


def _first_draft(op: OpName, dims: list[Static]) -> OpForm:
    def text(sizes: Sequence[Static], joint: str = ", ") -> str:
        return entries_text(list(sizes), joint)

    rank, last = len(dims), dims[-1] if dims else 1
    zeros, outer = text([0] * rank), dims[:-1]
    match op:
        case "expand_shape" | "shape_cast":
            rows = next((n for n in (4, 3, 2, 5, 7) if not last or (last % n == 0 and last > n)), 1)
            split = [rows, last and last // rows]
            return OpForm(op=op, shape=text(outer + split, "x"), groups=spaced([1] * len(outer) + [2] * bool(dims)))
        case "collapse_shape":
            return OpForm(op=op, groups=spaced([1] * (rank - 2) + [min(rank, 2)] * bool(dims)))
        case "extract":
            return OpForm(op=op, offsets="0")
        case "transpose":
            return OpForm(op=op, offsets=text(list(range(rank))[::-1]))
        case "broadcast":
            return OpForm(op=op, shape=text([2, *dims], "x"))
        case "cast":
            return OpForm(op=op, shape=text([None, *dims[1:]][:rank], "x"))
        case "insert_slice":
            return OpForm(op=op, offsets=zeros, sizes=text(dims), shape=text([*outer, last and last * 2][:rank], "x"))
    return OpForm(op=op, offsets=zeros, sizes=text([*outer, last and (last + 1) // 2][:rank]))
