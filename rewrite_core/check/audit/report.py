"""What an audit found, as plain data: the same for the page, the API and the CLI."""

from dataclasses import dataclass, field
from typing import Literal

from rewrite_core.check.report import Counterexample

Status = Literal["different", "unknown", "tested", "proved", "first", "unchanged"]
WORST_FIRST: tuple[Status, ...] = ("different", "unknown", "tested", "proved", "first", "unchanged")


@dataclass
class Excerpt:
    """A function as MLIR that stands alone: its aliases are spelt out, and the symbols that it uses follow it.

    `parts` has, for each of these symbols, its first line in the log and its number of lines.
    """

    text: str = ""
    parts: list[tuple[int, int]] = field(default_factory=list)

    @property
    def lines(self) -> list[int]:
        """The log's line for each line of `text`."""
        return [first + offset for first, count in self.parts for offset in range(count)]


@dataclass
class Change:
    """What one pass did to one function, or to another symbol. A side on which it does not exist is empty.

    `compared` is the function that was checked, which for a private symbol may be one that uses it.
    """

    symbol: str
    status: Status
    reason: str
    before: Excerpt
    after: Excerpt
    counterexample: Counterexample | None = None
    compared: str | None = None


@dataclass
class PassVerdict:
    """One dump, against the last known state of what it holds. Every line is a line of the log.

    `name` is the pass that the status is about. Where the dump was printed `before` a pass, that is the pass which ran
    last on the same IR. `argument` is its name on the command line. `function` is the symbol that decides the status.
    """

    name: str
    line: int
    status: Status
    reason: str
    counterexample: Counterexample | None = None
    argument: str = ""
    function: str | None = None
    printed: Literal["before", "after"] = "after"
    failed: bool = False


@dataclass
class Totals:
    """`culprit` is the position of the first `different` pass. `valid` is false if the input could not be audited."""

    culprit: int | None
    summary: str
    counts: dict[Status, int]
    cut_short: bool
    valid: bool

    @property
    def tally(self) -> str:
        return ", ".join(f"{count} {status}" for status, count in self.counts.items() if count) or "no dumps"


@dataclass
class Audit(Totals):
    passes: list[PassVerdict]
