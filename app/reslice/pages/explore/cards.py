"""The builder's fields, and the chain that they stand for."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, Self

from pydantic import Field

from reslice.api.replies import RequestBody
from rewrite_core import Limits
from rewrite_core.advice.shapes import reassociation_between
from rewrite_core.algebra.geometry import consecutive_groups
from rewrite_core.chain import Chain, ChainOp, ChainSource, OpName, write_chain
from rewrite_core.ir.types import Static, Type
from rewrite_core.limits import LimitError
from rewrite_core.syntax.cursor import ParseError
from rewrite_core.syntax.entries import Entries, parse_entries

RESHAPES = ("expand_shape", "collapse_shape")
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
    """`groups` gives the number of dims in each reassociation group. `offsets` is also a position or a permutation.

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

    @classmethod
    def of(cls, op: ChainOp) -> Self:
        return cls(
            op=op.op,
            shape=entries_text(op.output_shape or op.shape, "x"),
            groups=spaced([len(group) for group in op.reassociation or ()]),
            offsets=entries_text(op.offsets or op.position or op.permutation),
            sizes=entries_text(op.sizes),
            strides=entries_text(op.strides),
            drop=spaced(op.drop),
        )

    @property
    def lengths(self) -> list[int]:
        return list(map(int, self.groups.split()))

    @property
    def dropped(self) -> list[int]:
        return list(map(int, self.drop.split()))

    def definition(self) -> ChainOp:
        groups = _groups(self.lengths)
        match self.op:
            case "expand_shape":
                return ChainOp(self.op, groups, output_shape=self.shape)
            case "collapse_shape":
                return ChainOp(self.op, groups)
            case "extract":
                return ChainOp(self.op, position=self.offsets)
            case "transpose":
                return ChainOp(self.op, permutation=self.offsets)
            case "cast" | "shape_cast" | "broadcast":
                return ChainOp(self.op, shape=self.shape)
        shape, strides = self.shape if self.op == "insert_slice" else None, self.strides.strip() or None
        return ChainOp(self.op, offsets=self.offsets, sizes=self.sizes, strides=strides, drop=self.dropped, shape=shape)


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
    chain = Chain(source.definition(), [form.definition() for form in forms])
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
    if form.op == "expand_shape" and (groups := reassociation_between(large, operand.dims)) is not None:
        return [len(group) for group in groups]
    return lengths_between(cuts_of(form.lengths), len(large)) if large else None


def cuts_of(lengths: Sequence[int]) -> set[int]:
    """The dims at which a group starts."""
    return {group[0] for group in consecutive_groups(lengths)}


def lengths_between(cuts: set[int], rank: int) -> list[int]:
    edges = sorted({0, rank, *(cut for cut in cuts if cut < rank)})
    return [end - start for start, end in itertools.pairwise(edges)]
