"""What a check found, as plain data: the same for the page, the API and the CLI."""

from dataclasses import dataclass, field
from typing import Literal

from rewrite_core.check.units import Unit
from rewrite_core.ir.primitives import Value
from rewrite_core.syntax.diagnostic import Diagnostic

Verdict = Literal["equivalent", "different", "unknown"]
Side = Literal["before", "after"]


class UnsureError(Exception):
    """The two programs cannot be related; the message says why."""


@dataclass
class SideDiagnostic(Diagnostic):
    """`side` is the text that the line refers to."""

    side: Side = "before"


@dataclass
class Argument:
    """An index has a `value`, a shaped argument a `shape`, and a memref with a layout `strides` and an `offset`."""

    name: str
    type: str
    value: int | None = None
    shape: list[int] | None = None
    strides: list[int] | None = None
    offset: int | None = None


@dataclass
class Observation:
    """What one side gives. `text` says it in words, such as `reads %x[1, 2]`.

    `value` names the result or, if `defined` is false, the op that is undefined. The element that is read is
    `source[index]`, with `source` as the first program names it; a constant or an index has a `literal` instead.
    """

    text: str
    value: str | None = None
    line: int | None = None
    defined: bool = True
    shape: list[int] | None = None
    source: str | None = None
    index: list[int] | None = None
    literal: str | None = None


@dataclass
class Grid:
    """The elements around the first wrong one, in an array of `shape` that has `wrong_count` of them.

    `fixed` has the index of each dim that is not shown, and None for the two, or fewer, that `rows` and `columns`
    count along. `wrong`, `before` and `after` have a list for each row.
    """

    shape: list[int]
    fixed: list[int | None]
    rows: list[int]
    columns: list[int]
    wrong: list[list[bool]]
    before: list[list[str]]
    after: list[list[str]]
    wrong_count: int


@dataclass
class Seeding:
    """Which seeded data a run had."""

    style: Literal["signed", "positive", "small"]
    seed: int


@dataclass
class Tested:
    """Both programs ran alike, which is no proof. `sizes` has the numbers of each run, named as in `values`.

    `rounding` says that some elements differed, by no more than rounding explains.
    """

    runs: int
    sizes: list[dict[str, int]]
    rounding: bool = False


@dataclass
class Counterexample:
    """Inputs on which the first program is defined and the second is undefined or gives something else.

    `result` counts the function's results from 0, and `index` is the first element of it that differs. It is None
    where the difference is in what is written to the argument that `before.value` names. `values` has
    every number chosen, by the name that an assumption would use: `%i`, `dim(%x, 0)` or `vscale`.
    """

    kind: Literal["element", "shape", "undefined"]
    summary: str
    function: str | None
    arguments: list[Argument]
    values: dict[str, int]
    result: int | None
    index: list[int] | None
    before: Observation
    after: Observation
    seeding: Seeding | None = None  # if running found it
    grid: Grid | None = None


@dataclass
class FunctionVerdict:
    """`name` is None for ops outside any function. `line` is in the first text, and `after_line` in the second."""

    name: str | None
    verdict: Verdict
    reason: str
    tested: Tested | None = field(default=None, kw_only=True)
    never_defined: bool = False
    line: int | None = None
    after_line: int | None = None
    counterexample: Counterexample | None = None


@dataclass
class Report:
    """`valid` is false when either text or an assumption has an error; the verdict is then `unknown`.

    `assumption` is a condition under which the pair was proved equivalent; it can be sent back in `assume`.
    `never_defined` means that a function of the first program is undefined on every input.
    """

    verdict: Verdict
    reason: str
    valid: bool = True
    counterexample: Counterexample | None = None
    assumption: str | None = None
    never_defined: bool = False
    functions: list[FunctionVerdict] = field(default_factory=list)
    diagnostics: list[SideDiagnostic] = field(default_factory=list)
    tested: Tested | None = None  # only if every function that is `unknown` ran alike


@dataclass
class Comparison:
    """`before` and `after` are the results that the counterexample is about, with its numbers in place of symbols.

    Both stand on the same leaves, so `origin` tells what each element is. `after` is None where the second
    program is undefined, and `before` too if the first has no result to show.
    """

    report: Report
    before: Value | None = None
    after: Value | None = None
    functions: tuple[Unit, Unit] | None = None  # the pair that decides the verdict, if both have bodies
