"""The input text, its lines, and a copy with the comments blanked out."""

import bisect
import functools
import itertools
import re

from rewrite_core.syntax.diagnostic import Edit

STRING = r'"(?:[^"\\\r\n]++|\\.)*+"'
SYMBOL = rf"@({STRING}|[\w$.-]+)"
# The bare banner is how LLVM 13 and 14 head a dump.
_STRING_OR_COMMENT = re.compile(rf'{STRING[:-1]}"?|//[^\r\n]*|\*\*\* IR Dump [^\r\n]*|\ufeff')
_BANNER = re.compile(r"// -----//|(// )?\*\*\* IR Dump ")
_DIVIDER = re.compile(r"// -----+\s*")
_INDENT = re.compile(r"[ \t]*")


class Source:
    def __init__(self, text: str) -> None:
        self.text = text
        self.comments: list[tuple[int, int]] = []
        self._markers: list[tuple[int, bool]] = []  # where a chunk may start, and whether it surely does
        has_comments = "//" in text or "*** IR Dump " in text or "\ufeff" in text
        # As long as `text`, so offsets mean the same in both.
        self.code = _STRING_OR_COMMENT.sub(self._blank, text) if has_comments else text
        self._line_starts = [0, *map(re.Match.end, re.finditer("\n", text))]

    def _blank(self, found: re.Match[str]) -> str:
        if found[0][0] == '"':
            return found[0]
        self.comments.append(found.span())
        if (is_banner := bool(_BANNER.match(found[0]))) or _DIVIDER.fullmatch(found[0]):
            self._markers.append((found.start(), is_banner))
        return " " * len(found[0])

    @functools.cached_property
    def chunk_starts(self) -> list[int]:
        """A dump's banner always starts a chunk. A line of dashes does unless it lies in braces that close later."""
        if not self._markers:
            return [0]
        edges = [0, *(position for position, _ in self._markers), len(self.code)]
        parts = (re.sub(STRING, "", self.code[start:end]) for start, end in itertools.pairwise(edges))
        depths = list(itertools.accumulate(part.count("{") - part.count("}") for part in parts))
        lowest_later = depths[1:]  # for each marker, the lowest depth after it and up to the next banner
        for number in reversed(range(len(self._markers) - 1)):
            if not self._markers[number + 1][1]:
                lowest_later[number] = min(lowest_later[number], lowest_later[number + 1])
        starts, outside = [0], 0
        for (position, is_banner), depth, lowest in zip(self._markers, depths, lowest_later, strict=False):
            if is_banner or not lowest <= outside < depth:
                starts.append(position)
                outside = depth
        return starts

    def chunk_at(self, position: int) -> int:
        return bisect.bisect_right(self.chunk_starts, position) - 1

    def line(self, position: int) -> int:
        return bisect.bisect_right(self._line_starts, position)

    def line_start(self, position: int) -> int:
        return self._line_starts[self.line(position) - 1]

    def locate(self, position: int) -> tuple[int, int]:
        """Line and column, both from 1, in code points."""
        return self.line(position), position - self.line_start(position) + 1

    def position(self, line: int, column: int) -> int:
        return self._line_starts[line - 1] + column - 1

    def edit(self, start: int, end: int, text: str) -> Edit:
        return Edit(*self.locate(start), *self.locate(end), text)

    def indent(self, position: int) -> str:
        found = _INDENT.match(self.text, self.line_start(position))
        return found[0] if found else ""

    def comments_within(self, start: int, end: int) -> list[str]:
        first, last = (bisect.bisect_left(self.comments, (edge, 0)) for edge in (start, end))
        return [self.text[a:b] for a, b in self.comments[first:last]]

    @property
    def newline(self) -> str:
        return "\r\n" if len(self._line_starts) > 1 and self.text[: self._line_starts[1]].endswith("\r\n") else "\n"
