"""What an exploration found, as plain data: the same for the page, the API and the CLI."""

from dataclasses import dataclass, field
from typing import Literal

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
