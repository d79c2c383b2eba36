"""What an exploration found, as plain data: the same for the page, the API and the CLI."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from rewrite_core.algebra.index import Index
from rewrite_core.algebra.notation import show
from rewrite_core.syntax.diagnostic import Diagnostic, Edit

Number = int | str  # a dynamic value is given as its expression, such as "%i*8 + 2"
GroupStatus = Literal["contiguous", "strided", "scattered", "conditional"]
CheckStatus = Literal["holds", "fails", "depends"]
Harm = Literal["wrong", "invalid", "crash", "erratic"]
RefusalKind = Literal["impossible", "conditional", "undefined", "unwritable", "unproved", "profile"]


@dataclass
class ListedOp:
    name: str
    result: str | None
    line: int


@dataclass
class Check:
    text: str
    status: CheckStatus
    condition: str | None = None


@dataclass
class Group:
    """One reassociation group under a slice.

    `dims`, `extents`, `offsets`, `sizes` and `strides` describe the sliced side; `source_dims` and `source_extents`
    the other side of the reshape. `offset`, `size` and `stride` are the slice in the flattened group, if it has one.
    Otherwise it is `runs` runs of `run_length`, and `first_gap` holds the first and last flat index skipped.
    `blame` is a dim of the side named by `blame_side`.
    """

    index: int
    status: GroupStatus
    summary: str
    dims: list[int]
    extents: list[Number]
    offsets: list[Number]
    sizes: list[Number]
    strides: list[Number]
    source_dims: list[int]
    source_extents: list[Number]
    offset: Number | None
    size: Number | None
    stride: Number | None
    runs: Number | None
    run_length: Number | None
    first_gap: list[Number] | None
    blame: int | None
    blame_side: Literal["result", "source"] | None
    condition: str | None


@dataclass
class ProofSummary:
    status: Literal["proved"]
    method: str


@dataclass
class LlvmVerdict:
    """What LLVM 22 does with the same ops. `pattern` is None where it has no pattern for them.

    `modelled` is false where Reslice does not know what LLVM 22 does; `applies` is then false and says nothing.
    """

    pattern: str | None
    applies: bool
    summary: str
    conditions: list[Check] = field(default_factory=list)
    command: str | None = None
    script: str | None = None
    notes: list[str] = field(default_factory=list)
    defect: str | None = None
    modelled: bool = True


@dataclass
class LlvmDefect:
    """A known fault of LLVM 22 that an op of the input, as written, runs into."""

    at: str
    line: int
    function: str | None
    pattern: str
    harm: Harm
    defect: str
    summary: str
    command: str
    script: str | None


@dataclass
class Suggestion:
    """A nearby program to which the rule applies. `edits` apply to the reply's `mlir`, and do not overlap."""

    kind: Literal["enclosing", "inside", "aligned", "split"]
    description: str
    changes_result: bool
    mlir: str
    edits: list[Edit]


@dataclass
class Move:
    """`at` is a value's name, followed by `@line:column` where the input defines that name more than once."""

    rule: str
    at: str


@dataclass
class OptionalMove(Move):
    """A move that runs only on request, for the given `reason`. It applies if `condition` holds, or if there is none.

    `assumption` grants the condition, as a refusal's does.
    """

    line: int
    function: str | None
    reason: str
    condition: str | None
    assumption: str | None


@dataclass
class Finding:
    rule: str
    at: str
    line: int
    lines: list[int]  # of all the input's ops that are involved
    function: str | None
    before: str
    checks: list[Check]
    groups: list[Group]
    derivation: list[str]
    assumptions: list[str]
    llvm: LlvmVerdict


@dataclass
class Step(Finding):
    after: str
    proof: ProofSummary


@dataclass
class Refusal(Finding):
    kind: RefusalKind
    reason: str
    condition: str | None
    counterexample: dict[str, int] | None
    suggestions: list[Suggestion]
    assumption: str | None = None  # grants `condition` in this function only; None if the program speaks against it


@dataclass
class ValueLayout:
    """Element `(d0, d1, ...)` of `value` is the element of `source` that `index_map` gives.

    With a `condition`, that holds only where it does, and the other elements come from `otherwise`, if that is one
    value. `strides` and `offset` are a memref's own; for any other value they count in its source, taken as row-major,
    and are None where the elements are not evenly spaced. The last `contiguous_dims` dims surely form one run.
    """

    value: str
    line: int
    function: str | None
    shape: list[Number]
    source: str
    index_map: str
    condition: str | None
    otherwise: str | None
    strides: list[Number] | None
    offset: Number | None
    contiguous_dims: int


@dataclass
class AccessRuns:
    """What a load, store, transfer or copy touches of `value`: `shape` with `strides`, in the order of its lanes.

    That is `runs` runs of `run_length`, which start `apart` because of dim `blame` of `shape`. `one_run` is None where
    it depends on `condition`. A tensor counts as bufferization would lay it out.
    """

    op: str
    line: int
    function: str | None
    value: str
    kind: Literal["read", "write"]
    shape: list[Number]
    strides: list[Number]
    one_run: bool | None
    condition: str | None
    runs: Number
    run_length: Number
    apart: Number | None
    blame: int | None
    summary: str


@dataclass
class NeededCopy:
    """A collapse of a tensor that will be a strided view. Dim `blame` of that view keeps `group` from merging."""

    value: str
    line: int
    function: str | None
    group: int
    blame: int
    condition: str | None  # under which the dims would be in step after all
    summary: str


@dataclass
class AnswerList:
    """About the input as written. `layouts` leaves out the values that are their own source.

    `chain_ends` has the ops without a meaning that feed an op that moves elements, or take its result.
    """

    layouts: list[ValueLayout] = field(default_factory=list)
    accesses: list[AccessRuns] = field(default_factory=list)
    copies: list[NeededCopy] = field(default_factory=list)
    chain_ends: list[ListedOp] = field(default_factory=list)


@dataclass
class Trace:
    """`complete` is false when a limit ended the work early; the steps so far are still proved.

    `input` is the MLIR that a chain was written out as, to which the line numbers refer.
    """

    valid: bool
    complete: bool
    summary: str
    diagnostics: list[Diagnostic]
    mlir: str
    operations: list[ListedOp]
    steps: list[Step]
    refusals: list[Refusal]
    available: list[Move]
    input: str | None = None
    assumptions: list[str] = field(default_factory=list)  # those that the steps, and so `mlir`, rest on
    defects: list[LlvmDefect] = field(default_factory=list)
    on_request: list[OptionalMove] = field(default_factory=list)
    answers: AnswerList = field(default_factory=AnswerList)

    def __repr__(self) -> str:
        """The fields run to pages, even for one step."""
        return f"Trace({self.summary!r}, steps={len(self.steps)}, refusals={len(self.refusals)})"


def as_number(index: Index) -> Number:
    return index if isinstance(index, int) else show(index)


def as_numbers(indices: Iterable[Index]) -> list[Number]:
    return [as_number(index) for index in indices]
