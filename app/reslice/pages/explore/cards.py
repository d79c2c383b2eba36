"""The builder's fields, and the chain that they stand for."""

import itertools
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal, Self

from pydantic import Field

from reslice.api.bodies import RequestBody
from rewrite_core import Limits
from rewrite_core.advice.shapes import reassociation_between
from rewrite_core.algebra.geometry import consecutive_groups
from rewrite_core.chain import CHAIN_OPS, Chain, ChainOp, ChainSource, OpName, write_chain
from rewrite_core.chain.ops import ChainField
from rewrite_core.chain.reshaping import dims_holding
from rewrite_core.ir.errors import InvalidError
from rewrite_core.ir.inference import collapsed_dims
from rewrite_core.ir.types import Static, Type
from rewrite_core.limits import LimitError
from rewrite_core.syntax.cursor import ParseError
from rewrite_core.syntax.entries import Entries, parse_entries

RESHAPES = ("expand_shape", "collapse_shape")
# Links hold these fields of a chain under another name.
_SHARED_FIELDS = {"output_shape": "shape", "position": "offsets", "permutation": "offsets"}
SLICES = ("extract_slice", "subview")


def entries(text: str, limits: Limits) -> list[int | str | None]:
    """Empty where the text cannot be read; the chain's own error says why."""
    try:
        return parse_entries(text, limits)
    except (ParseError, LimitError):
        return []


def static_sizes(sizes: Sequence[int | str | None]) -> list[Static]:
    return [size if isinstance(size, int) else None for size in sizes]


def entries_text(entries: Entries | None, joint: str = ", ") -> str:
    if entries is None or isinstance(entries, str):
        return entries or ""
    joint = joint if all(not isinstance(entry, str) for entry in entries) else ", "
    return joint.join("?" if entry is None else str(entry) for entry in entries)


class SourceForm(RequestBody):
    """The builder's fields hold what was typed, whether or not it can be read."""

    kind: Literal["tensor", "memref", "vector"] = "tensor"
    shape: str = ""
    element: str = "f32"
    strides: str = ""
    offset: str = ""

    @classmethod
    def of(cls, source: ChainSource) -> Self:
        shape, strides = entries_text(source.shape, "x"), entries_text(source.strides)
        offset = "" if source.offset == 0 else entries_text([source.offset])
        return cls(kind=source.kind, shape=shape, element=source.element, strides=strides, offset=offset)

    def definition(self) -> ChainSource:
        source = ChainSource(self.shape, self.kind, self.element)
        if self.kind == "memref":
            source.strides, offset = self.strides.strip() or None, self.offset.strip()
            source.offset = 0 if offset in ("", "0") else offset
        return source


class OpForm(RequestBody):
    """`groups` gives the number of dims in each reassociation group. The other texts are as in `ChainOp`.

    `key` stays with the op when others are added or removed.
    """

    op: OpName
    key: int = Field(0, ge=0, lt=2**31)
    shape: str = ""
    groups: str = Field("", pattern=r"^([1-9][0-9]?( [1-9][0-9]?){0,99})?$")
    offsets: str = ""
    sizes: str = ""
    strides: str = ""
    drop: str = Field("", pattern=r"^([0-9]{1,2}( [0-9]{1,2}){0,99})?$")
    dimensions: str = ""
    low: str = ""
    high: str = ""
    dim: str = ""
    before: str = ""
    after: str = ""
    inner_dims_pos: str = ""
    inner_tiles: str = ""
    outer_dims_perm: str = ""

    @classmethod
    def of(cls, op: ChainOp) -> Self:
        op = replace(op, shape=op.output_shape or op.shape, output_shape=op.output_shape or op.shape)
        texts: dict[str, Any] = {}
        for field in CHAIN_OPS[op.op].fields:
            given, name = getattr(op, field.name), form_name(field)
            texts[name] = entries_text([given] if isinstance(given, int) else given, "x" if name == "shape" else ", ")
        groups = spaced([len(group) for group in op.reassociation or ()])
        return cls(op=op.op, groups=groups, drop=spaced(op.drop), **texts)

    @property
    def lengths(self) -> list[int]:
        return list(map(int, self.groups.split()))

    @property
    def dropped(self) -> list[int]:
        return list(map(int, self.drop.split()))

    def fields(self, kind: str) -> list[ChainField]:
        """Those that its card has, in a chain of this kind."""
        return [field for field in CHAIN_OPS[self.op].fields if field.only_for in (None, kind)]

    def definition(self, kind: str) -> ChainOp:
        op = ChainOp(self.op, _groups(self.lengths) if self.op in RESHAPES else None)
        if self.op in SLICES:
            op.drop = self.dropped
        for field in self.fields(kind):
            text = getattr(self, form_name(field))
            setattr(op, field.name, None if field.default and not text.strip() else text)
        return op


def form_name(field: ChainField) -> str:
    return _SHARED_FIELDS.get(field.name, field.name)


def spaced(numbers: list[int]) -> str:
    return " ".join(map(str, numbers))


def _groups(lengths: Sequence[int]) -> list[list[int]]:
    return [list(group) for group in consecutive_groups(lengths)]


def larger_side(form: OpForm, operand: Type | None, limits: Limits) -> list[int | str | None]:
    if form.op == "expand_shape":
        return entries(form.shape, limits)
    return list(operand.dims) if operand else []


def fitted_chain(source: SourceForm, forms: Sequence[OpForm], limits: Limits) -> Chain:
    """Groups that do not fit the shapes are fitted to them.

    The forms keep the groups that the user chose, so these return when a half-typed shape is whole again.
    """
    chain = Chain(source.definition(), [form.definition(source.kind) for form in forms])
    fitted = -1
    while (written := write_chain(chain, limits)).failed is not None and written.failed > fitted:
        fitted = written.failed
        if (lengths := _fitting_lengths(forms[fitted], written.types[-1], limits)) is not None:
            chain.ops[fitted] = replace(chain.ops[fitted], reassociation=_groups(lengths))
    return chain


def _fitting_lengths(form: OpForm, operand: Type, limits: Limits) -> list[int] | None:
    if form.op not in RESHAPES:
        return None
    large = static_sizes(larger_side(form, operand, limits))
    if form.op == "expand_shape":
        (count,) = collapsed_dims(operand.dims, (tuple(range(operand.rank)),))
        with suppress(InvalidError):  # no size fits a -1
            if (groups := reassociation_between(dims_holding(count, large), operand.dims)) is not None:
                return [len(group) for group in groups]
    return lengths_between(cuts_of(form.lengths), len(large)) if large else None


def cuts_of(lengths: Sequence[int]) -> set[int]:
    """The dims at which a group starts."""
    return {group[0] for group in consecutive_groups(lengths)}


def lengths_between(cuts: set[int], rank: int) -> list[int]:
    edges = sorted({0, rank, *(cut for cut in cuts if cut < rank)})
    return [end - start for start, end in itertools.pairwise(edges)]
