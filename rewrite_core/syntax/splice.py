"""The input text with only the rewritten ops changed."""

import re
from collections.abc import Collection, Iterator

from rewrite_core.algebra.site import Site
from rewrite_core.syntax.document import Statement
from rewrite_core.syntax.program import Entry, Program

_REST_OF_LINE = re.compile(r"[ \t]*(\r?\n|\Z)?")
# A range of the input and what takes its place. A site among the pieces marks where its op starts, and then ends.
Edit = tuple[int, int, list[str | Site]]


def splice(program: Program, wanted: Collection[Site] = ()) -> tuple[str, dict[Site, list[int]]]:
    """The text, and the start and end in it of each wanted op."""
    text, done, length = program.document.source.text, 0, 0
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
    return "".join([*written, text[done:]]), spans


def _edits(program: Program, wanted: Collection[Site]) -> Iterator[Edit]:
    newline = program.document.source.newline
    for statement, slot in program.slots.items():
        if not (slot[0].original and slot[0].live):
            yield _statement_edit(program, statement, slot, newline)
        elif (site := slot[0].results[0]) in wanted:
            for edge in (statement.start, statement.end or 0):
                yield edge, edge, [site]
    if program.forwarded:
        for use in program.document.uses:
            if use.site in program.forwarded:
                yield use.start, use.end, [program.resolve(use.site).name]


def _statement_edit(program: Program, statement: Statement, slot: list[Entry], newline: str) -> Edit:
    source, start = program.document.source, statement.start
    end, indent = (statement.end or start) + len(statement.location), source.indent(start)
    lines: list[list[str | Site]] = [[comment] for comment in source.comments_within(start, statement.end or start)]
    ops = [entry for entry in slot if entry.live]
    lines += [[entry.results[0], program.text_of(entry), entry.results[0], statement.location] for entry in ops]
    site = slot[-1].results[0]
    vanished = site in program.results and site in program.forwarded
    if vanished:  # or a fragment would lose its result without a word
        lines.append([f"// {site.name} is {program.resolve(site).name}"])
    rest: re.Match[str] = _REST_OF_LINE.match(source.text, end)  # type: ignore[assignment]
    ends_line = rest[1] is not None
    if not lines:
        alone = ends_line and source.line_start(start) + len(indent) == start
        return start - len(indent) * alone, rest.end() if alone or not ends_line else end, []
    if (vanished or not ops) and not ends_line:  # what follows must not join the comment
        lines, end = [*lines, []], rest.end()
    return start, end, [piece for line in lines for piece in (newline + indent, *line)][1:]
