"""What the parser finds in a text."""

import bisect
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rewrite_core.algebra.site import Site
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.operation import Operation, Region, Span, walk
from rewrite_core.ir.scope import Binding
from rewrite_core.syntax.source import Source
from rewrite_core.syntax.type_reader import TypeReader

Severity = Literal["error", "warning", "note"]
LLVM = 22  # the version whose verifier Reslice follows


class Repairable(NamedTuple):
    """An op whose result type or reassociation may have a fix. `joint` must stand before a type that is missing."""

    op: Operation
    instance: Instance
    joint: str = ""


@dataclass(frozen=True)
class Problem:
    severity: Severity
    position: int
    message: str
    repairable: Repairable | None = None
    replacement: tuple[int, int, str] | None = None  # a range of the text, and what to put there
    label: str = ""  # of the replacement, where its text does not say enough


@dataclass
class Versions:
    """The versions of LLVM that could have written the text."""

    oldest: int = 13
    newest: int = 99
    other_at: int | None = None  # the first spelling that LLVM 22 does not have
    before_properties: bool = False  # a generic op has its own attributes in the dictionary, as up to LLVM 16

    def saw(self, oldest: int, newest: int, position: int) -> None:
        """Evidence against the earlier evidence is left out: the text is then a patchwork."""
        if oldest <= self.newest and self.oldest <= newest:
            self.oldest, self.newest = max(self.oldest, oldest), min(self.newest, newest)
        if self.other_at is None and not oldest <= LLVM <= newest:
            self.other_at = position

    @property
    def written(self) -> int:
        """The version in whose spelling new ops are written."""
        return min(max(LLVM, self.oldest), self.newest)


@dataclass
class Parsed:
    source: Source
    chunks: list[Region] = field(default_factory=list)
    bindings: list[Binding] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    pinned: set[Site] = field(default_factory=set)  # may have uses that the parser cannot be sure of
    redefined: set[Site] = field(default_factory=set)  # their names came to mean something else
    unfinished: dict[Operation, tuple[Problem, str]] = field(default_factory=dict)  # see `last_result_type`
    resources: list[Span] = field(default_factory=list)  # each `{-# ... #-}`
    aliases: list[tuple[int, TypeReader]] = field(default_factory=list)  # each holds from its position on
    versions: Versions = field(default_factory=Versions)
    complete: bool = True  # False when a limit stopped the parser, so that ops are missing

    def operations(self) -> Iterator[Operation]:
        """At any depth, in text order."""
        return walk(op for chunk in self.chunks for op in chunk.operations)

    def report(self, position: int, message: str) -> None:
        self.problems.append(Problem("error", position, message))

    def warn(self, position: int, message: str) -> None:
        self.problems.append(Problem("warning", position, message))

    def types_at(self, position: int) -> TypeReader:
        return self.aliases[bisect.bisect_right(self.aliases, position, key=lambda entry: entry[0]) - 1][1]
