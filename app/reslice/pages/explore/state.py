"""The explorer's state. A link of format version 1 holds these fields, so they keep their names and defaults."""

from typing import Annotated, Literal, Self

from pydantic import Field

from reslice.api.replies import RequestBody
from reslice.api.rewrite import RewriteRequest
from reslice.examples import Example
from reslice.pages.forms import EditorText
from reslice.pages.tool import ToolState, lines_of
from rewrite_core import Limits, Move
from rewrite_core.chain import Chain, ChainOp, ChainSource, OpName, write_chain
from rewrite_core.explorer.exploration import Profile
from rewrite_core.syntax.entries import Entries

MOST_OPS = 200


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
    """`groups` gives the number of dims in each reassociation group. `offsets` is also a position or a permutation."""

    op: OpName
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
        starts = [sum(self.lengths[:group]) for group in range(len(self.lengths))]
        groups = [list(range(start, start + length)) for start, length in zip(starts, self.lengths, strict=True)]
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


class ExploreState(ToolState):
    mode: Literal["builder", "mlir"] = "mlir"
    mlir: EditorText = ""
    source: SourceForm = SourceForm()
    ops: list[OpForm] = Field([], max_length=MOST_OPS)
    assume: str = ""
    profile: Profile = "exact"
    rules: list[str] | None = None
    moves: list[Move] | None = None
    selected: int = 0  # counts through the steps and then the refusals
    values: dict[str, Annotated[int, Field(ge=-(2**63), lt=2**63)]] = {}  # noqa: RUF012 - pydantic copies it

    @property
    def chain(self) -> Chain:
        return Chain(self.source.definition(), [op.definition() for op in self.ops])

    def set_chain(self, chain: Chain) -> None:
        self.mode, self.source, self.ops = "builder", SourceForm.of(chain.source), list(map(OpForm.of, chain.ops))

    def text(self, limits: Limits) -> str:
        return self.mlir if self.mode == "mlir" else write_chain(self.chain, limits).mlir

    @property
    def request(self) -> RewriteRequest:
        """The same exploration, as the API takes it."""
        return RewriteRequest.model_construct(
            mlir=self.mlir if self.mode == "mlir" else None,
            chain=self.chain if self.mode == "builder" else None,
            profile=self.profile,
            rules=self.rules,
            moves=self.moves,
            assume=lines_of(self.assume),
        )

    def link_json(self) -> str:
        """The input that is out of sight stays out of the link."""
        return self.model_dump_json(exclude_defaults=True, exclude={"mlir"} if self.mode == "builder" else None)

    @property
    def kept(self) -> str:
        return self.model_dump_json(include={"mode", "rules", "moves", "selected", "values"})


def state_of_example(example: Example | None) -> ExploreState:
    assert example
    request = RewriteRequest.model_validate(example.request)
    assume = "\n".join(lines_of(request.assume))
    rules = request.rules and list(request.rules)
    state = ExploreState(
        mlir=request.mlir or "", assume=assume, profile=request.profile, rules=rules, moves=request.moves
    )
    if request.chain:
        state.set_chain(request.chain)
    return state
