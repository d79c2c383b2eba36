"""The builder: what each op's card shows, and the edits that its buttons make."""

import re
from dataclasses import dataclass, field

from reslice.pages.explore.cards import (
    RESHAPES,
    SLICES,
    OpForm,
    cuts_of,
    entries,
    entries_text,
    form_name,
    larger_side,
    lengths_between,
    spaced,
    static_sizes,
)
from reslice.pages.explore.drafts import first_draft
from reslice.pages.explore.state import ExploreState
from reslice.pages.forms import GoneError
from rewrite_core import Exploration, Limits
from rewrite_core.algebra.geometry import consecutive_groups
from rewrite_core.chain import CHAIN_OPS, OpName, write_chain
from rewrite_core.chain.ops import ChainField
from rewrite_core.chain.reshaping import INFERRED
from rewrite_core.ir.inference import collapsed_dims
from rewrite_core.ir.types import Type

MOST_DIMS = 100  # as many as `OpForm.drop` can hold


@dataclass
class Card:
    """`dims` holds each dim of a reshape's larger side, with the number of its group; `lengths` are the groups'."""

    form: OpForm
    result: Type | None
    error: str | None
    texts: list[tuple[str, ChainField]]  # each with its name in the form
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
    cards = []
    for number, form in enumerate(state.ops):
        texts = [(form_name(text), text) for text in form.fields(state.source.kind)]
        cards.append(Card(form, types.get(number), errors.get(number), texts))
    for number, (card, op) in enumerate(zip(cards, chain.ops, strict=True)):
        if op.op in RESHAPES:
            card.lengths = [len(group) for group in op.reassociation or ()]
            groups = {dim: group for group, dims in enumerate(op.reassociation or ()) for dim in dims}
            large = larger_side(card.form, types.get(number - 1), limits)
            card.dims = [(entries_text([size]), groups.get(dim, 0)) for dim, size in enumerate(large)]
        elif op.op in SLICES:
            units = [dim for dim, size in enumerate(entries(card.form.sizes, limits)) if size == 1]
            card.droppable = sorted({*units, *card.form.dropped})
    return Builder(types.get(-1), errors.get(-1), cards, _addable(state.source.kind))


def _slice_op(kind: str) -> OpName:
    return "subview" if kind == "memref" else "extract_slice"


def _addable(kind: str) -> tuple[OpName, ...]:
    suitable = (name for name, definition in CHAIN_OPS.items() if kind in definition.kinds)
    return tuple(name for name in suitable if name not in SLICES or name == _slice_op(kind))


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
            form.op = _slice_op(state.source.kind)


def number_of(state: ExploreState, key: int) -> int:
    for number, form in enumerate(state.ops):
        if form.key == key:
            return number
    raise GoneError


def toggle_cut(state: ExploreState, key: int, dim: int, limits: Limits) -> None:
    """Starts a group at `dim`, or joins it to the one before. The source follows an expand that comes first."""
    number = number_of(state, key)
    card = describe_builder(state, limits).cards[number]
    if not 0 <= dim < len(card.dims):
        raise GoneError
    form = card.form
    form.groups = spaced(lengths_between(cuts_of(card.lengths) ^ {dim}, len(card.dims)))
    sizes = static_sizes(entries(form.shape, limits))
    if form.op == "expand_shape" and number == 0 and INFERRED not in sizes:
        merged = collapsed_dims(sizes, consecutive_groups(form.lengths))
        state.source.shape = entries_text(list(merged), "x")


def toggle_drop(state: ExploreState, key: int, dim: int) -> None:
    form = state.ops[number_of(state, key)]
    if not 0 <= dim < MOST_DIMS:
        raise GoneError
    form.drop = spaced(sorted(set(form.dropped) ^ {dim}))


def add_op(state: ExploreState, name: str, limits: Limits) -> None:
    """The new op is valid for the chain's last type, so the picture stays."""
    op = next((op for op in _addable(state.source.kind) if op == name), None)
    if not op:
        raise GoneError
    types = write_chain(state.chain(limits), limits).types
    state.ops.append(OpForm.of(first_draft(op, list(types[-1].dims) if types else [])))
