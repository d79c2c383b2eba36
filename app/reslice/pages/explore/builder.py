"""The builder: what each op's card shows, and the edits that its buttons make."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from reslice.pages.explore.cards import (
    RESHAPES,
    SLICES,
    OpForm,
    cuts_of,
    entries,
    entries_text,
    larger_side,
    lengths_between,
    spaced,
    static_sizes,
)
from reslice.pages.explore.state import ExploreState
from reslice.pages.forms import GoneError
from reslice.pages.tool import pick
from rewrite_core import Exploration, Limits
from rewrite_core.algebra.geometry import consecutive_groups
from rewrite_core.chain import OpName, write_chain
from rewrite_core.ir.inference import collapsed_dims
from rewrite_core.ir.types import Static, Type

OPS_BY_KIND: dict[str, tuple[OpName, ...]] = {
    "tensor": ("expand_shape", "collapse_shape", "extract_slice", "insert_slice", "cast"),
    "memref": ("expand_shape", "collapse_shape", "subview", "cast"),
    "vector": ("shape_cast", "extract", "transpose", "broadcast"),
}


@dataclass
class Card:
    """`dims` holds each dim of a reshape's larger side, with the number of its group; `lengths` are the groups'."""

    form: OpForm
    result: Type | None
    error: str | None
    dims: list[tuple[str, int]] = field(default_factory=list)
    lengths: list[int] = field(default_factory=list)
    droppable: list[int] = field(default_factory=list)


@dataclass
class Builder:
    source: Type | None
    source_error: str | None
    cards: list[Card]
    addable: tuple[OpName, ...]


def describe_builder(state: ExploreState, limits: Limits) -> Builder:
    chain = state.chain(limits)
    written = write_chain(chain, limits)
    types: dict[int, Type] = dict(enumerate(written.types, -1))
    errors = {written.failed: (written.error or "").partition(": ")[2]}
    cards = [Card(form, types.get(number), errors.get(number)) for number, form in enumerate(state.ops)]
    for number, (card, op) in enumerate(zip(cards, chain.ops, strict=True)):
        if op.op in RESHAPES:
            card.lengths = [len(group) for group in op.reassociation or ()]
            groups = {dim: group for group, dims in enumerate(op.reassociation or ()) for dim in dims}
            large = larger_side(card.form, types.get(number - 1), limits)
            card.dims = [(entries_text([size]), groups.get(dim, 0)) for dim, size in enumerate(large)]
        elif op.op in SLICES:
            units = [dim for dim, size in enumerate(entries(card.form.sizes, limits)) if size == 1]
            card.droppable = sorted({*units, *card.form.dropped})
    return Builder(types.get(-1), errors.get(-1), cards, OPS_BY_KIND[state.source.kind])


def dim_names(state: ExploreState, exploration: Exploration, limits: Limits) -> dict[str, str]:
    """What the user called the source's dims, by the name that the analysis has for each."""
    if state.mode != "builder":
        return {}
    source = re.search(r"%\w+", exploration.trace.input or "")
    names = enumerate(entries(state.source.shape, limits))
    return {f"dim({source[0]}, {dim})": name for dim, name in names if source and isinstance(name, str)}


def tidy(state: ExploreState) -> None:
    """Gives each op a key of its own, and each slice the op that suits the source's kind."""
    taken, highest = {0}, max((form.key for form in state.ops), default=0)
    for form in state.ops:
        if form.key in taken:
            form.key = highest = highest + 1
        taken.add(form.key)
        if form.op in SLICES:
            form.op = "subview" if state.source.kind == "memref" else "extract_slice"


def number_of(state: ExploreState, key: int) -> int:
    for number, form in enumerate(state.ops):
        if form.key == key:
            return number
    raise GoneError


def toggle_cut(state: ExploreState, key: int, dim: int, limits: Limits) -> None:
    """Starts a group at `dim`, or joins it to the one before. The source follows an expand that comes first."""
    number = number_of(state, key)
    card = describe_builder(state, limits).cards[number]
    pick(card.dims, dim)
    form = card.form
    form.groups = spaced(lengths_between(cuts_of(card.lengths) ^ {dim}, len(card.dims)))
    if form.op == "expand_shape" and number == 0:
        merged = collapsed_dims(static_sizes(entries(form.shape, limits)), consecutive_groups(form.lengths))
        state.source.shape = entries_text(list(merged), "x")


def toggle_drop(state: ExploreState, key: int, dim: int) -> None:
    form = state.ops[number_of(state, key)]
    pick(range(100), dim)
    form.drop = spaced(sorted(set(form.dropped) ^ {dim}))


def add_op(state: ExploreState, name: str, limits: Limits) -> None:
    """The new op is valid for the chain's last type, so the picture stays."""
    op = next((op for op in OPS_BY_KIND[state.source.kind] if op == name), None)
    if not op:
        raise GoneError
    types = write_chain(state.chain(limits), limits).types
    state.ops.append(_first_draft(op, list(types[-1].dims) if types else []))


def _first_draft(op: OpName, dims: list[Static]) -> OpForm:
    def text(sizes: Sequence[Static], joint: str = ", ") -> str:
        return entries_text(list(sizes), joint)

    rank, last = len(dims), dims[-1] if dims else 1
    zeros, outer = text([0] * rank), dims[:-1]
    match op:
        case "expand_shape" | "shape_cast":
            rows = next((n for n in (4, 3, 2, 5, 7) if not last or (last % n == 0 and last > n)), 1)
            split = [rows, last and last // rows]
            return OpForm(op=op, shape=text(outer + split, "x"), groups=spaced([1] * len(outer) + [2]) if dims else "")
        case "collapse_shape":
            return OpForm(op=op, groups=spaced([1] * (rank - 2) + [min(rank, 2)]) if dims else "")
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
