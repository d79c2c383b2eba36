"""The input text with only the rewritten ops changed."""

import bisect
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from rewrite_core.algebra.site import Site
from rewrite_core.ir.control import Statement
from rewrite_core.rewrite.program import Entry, Program

_REST_OF_LINE = re.compile(r"[ \t]*(\r?\n|\Z)?")
_NAME_GOES_ON = re.compile(r"[\w$.-]")
# A range of the input and what takes its place. A site among the pieces marks where its op starts, and then ends.
Edit = tuple[int, int, list[str | Site]]


class Spliced(NamedTuple):
    """`spans` has the start and end of each wanted op. `anchors` pairs positions in the input with those in `text`."""

    text: str
    spans: dict[Site, list[int]]
    anchors: list[tuple[int, int]]

    def moved(self, position: int) -> int:
        """Where a position of the input is now, if no step changed the text there."""
        old, new = self.anchors[bisect.bisect_right(self.anchors, position, key=lambda anchor: anchor[0]) - 1]
        return new + position - old

    def with_inserted(self, at: int, words: str) -> "Spliced":
        """`at` must come before every op."""
        spans = {site: [edge + len(words) for edge in span] for site, span in self.spans.items()}
        anchors = [(old, new + len(words)) for old, new in self.anchors]
        return Spliced(self.text[:at] + words + self.text[at:], spans, anchors)


def splice(program: Program, wanted: Collection[Site] = ()) -> Spliced:
    text, done, length = program.document.source.text, 0, 0
    anchors = [(0, 0)]
    written: list[str] = []
    spans: dict[Site, list[int]] = {}
    for start, end, pieces in sorted(_edits(program, wanted), key=lambda edit: edit[:2]):
        if start < done:  # a renamed use inside an op that is gone
            continue
        for piece in (text[done:start], *pieces):
            if isinstance(piece, Site):
                spans.setdefault(piece, []).append(length)
            else:
                written.append(piece)
                length += len(piece)
        done = end
        anchors.append((end, length))
    return Spliced("".join([*written, text[done:]]), spans, anchors)


def _edits(program: Program, wanted: Collection[Site]) -> Iterator[Edit]:
    newline = program.document.source.newline
    for statement, slot in program.slots.items():
        if not (slot[0].original and slot[0].live):
            yield _statement_edit(program, statement, slot, newline)
        elif (site := slot[0].results[0]) in wanted:
            for edge in statement.op.span:
                yield edge, edge, [site]
    if program.forwarded:
        for use in program.document.uses:
            if use.site in program.forwarded:
                # `%0-1` is a subtraction, but `%n-1` is one name.
                space = " " if _NAME_GOES_ON.match(program.document.source.text, use.end) else ""
                yield use.start, use.end, [program.resolve(use.site).name + space]


def _statement_edit(program: Program, statement: Statement, slot: list[Entry], newline: str) -> Edit:
    source, start = program.document.source, statement.start
    end, indent = statement.op.end + len(statement.op.location), source.indent(start)
    lines: list[list[str | Site]] = [[comment] for comment in source.comments_within(start, statement.op.end)]
    ops = [entry for entry in slot if entry.live]
    for entry in ops:
        text = program.text_of(entry).replace("\n", newline + indent)
        lines.append([entry.results[0], text, entry.results[0], statement.op.location])
    site = slot[-1].results[0]
    vanished = site in program.results and site in program.forwarded
    if vanished:  # or a fragment would lose its result without a word
        lines.append([f"// {site.name} is {program.resolve(site).name}"])
    rest: re.Match[str] = _REST_OF_LINE.match(source.text, end)  # type: ignore[assignment]
    ends_line = rest[1] is not None
    if not lines:
        alone = ends_line and source.line_start(start) + len(indent) == start
        if alone:
            return start - len(indent), rest.end(), []
        return start, end if ends_line else rest.end(), []
    if (vanished or not ops) and not ends_line:  # what follows must not join the comment
        lines, end = [*lines, []], rest.end()
    return start, end, [piece for line in lines for piece in (newline + indent, *line)][1:]
