"""What became of each step of a NumPy or PyTorch expression, as plain data."""

from dataclasses import dataclass, field
from typing import Literal

from rewrite_core.rewrite.trace import Number
from rewrite_core.syntax.diagnostic import Diagnostic

Library = Literal["numpy", "torch"]
StepKind = Literal["source", "view", "copy", "error"]


@dataclass
class Alternative:
    """`code` can stand in place of the step."""

    code: str
    description: str
    changes_result: bool


@dataclass
class ViewStep:
    """Strides and the offset count elements. They and the shape are null where the step always raises.

    `view` is false where the step copies or raises, and `kind` tells which. If there is a `condition` on the names,
    the step is a view where that holds. `assumptions` are what else this step takes for granted about the names.
    """

    code: str
    shape: list[Number] | None
    strides: list[Number] | None
    offset: Number | None
    view: bool
    reason: str | None
    kind: StepKind
    line: int
    operand: int | None  # the position among the steps of the array that this one works on
    condition: str | None = None
    copied: Number | None = None
    blame: list[int] = field(default_factory=list)  # the dims of the step's operand that are at fault
    assumptions: list[str] = field(default_factory=list)
    suggestions: list[Alternative] = field(default_factory=list)


@dataclass
class ViewsReport:
    """`valid` is false if the code cannot be read; code that would raise is valid. `mlir` has the steps as ops."""

    valid: bool
    summary: str
    diagnostics: list[Diagnostic]
    library: Library | None
    steps: list[ViewStep]
    mlir: str
