"""Splits the log of `--mlir-print-ir-after-all` and its relatives into dumps, one line at a time.

This knows only how MLIR's printer lays out a dump. Reading the IR in it is the parser's job.
"""

import gzip
import io
import lzma
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

DAMAGED_ARCHIVE = (EOFError, gzip.BadGzipFile, zlib.error, lzma.LZMAError)

_BANNER_START = re.compile(r"// (?:-----//|\*\*\*) IR Dump ")
_BANNER = re.compile(r"(Before|After) (.+) (?://-----|\*\*\*)")
_SCOPE = re.compile(r" \('[^' ]*' operation.*")
_FAILED = re.compile(r" Failed\b")
# `CSE (cse)` up to LLVM 22, and `CSEPass: cse{options}` in LLVM 24.
_NAME_AND_ARGUMENT = re.compile(r"(.+?)(?: \(([\w.-]*)\)$|: ([\w.-]*))")
_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
_ALIAS = re.compile(r"\s*[#!][\w$.-]+ = ")
_OP = re.compile(r'%\S+ = |"\w+\.[\w.]+"\(|(?:module|func|[a-z_]\w*\.[\w.]+) .*[{@]')
# What may follow the op's closing brace: its locations, or more functions in a log that was put together by hand.
_LOCATION = re.compile(r"#loc\d* = ")
_FUNCTION = re.compile(r"func\.func ")
_MODULE = re.compile(r'(?:^|\s)(?:module (?:\{|@|attributes )|"builtin\.module"\()')


@dataclass(frozen=True)
class Banner:
    """`name` is such as `CSE (cse)`, and `argument` the pass's name on the command line, if the banner has it."""

    line: int
    name: str
    argument: str
    when: Literal["before", "after"]
    failed: bool = False


@dataclass(frozen=True)
class Dump:
    """`text` starts on the line after the banner, and keeps the log's lines. It is empty if the dump is cut short."""

    banner: Banner
    text: str
    follows_output: bool  # a module that is no dump stands between it and the dump before, as a run's result does


def decompressed(stream: io.BufferedReader) -> io.BufferedIOBase:
    """Reading the result raises one of `DAMAGED_ARCHIVE` where a `.gz` or `.xz` file breaks off."""
    start = stream.peek(6)
    if start.startswith(b"\x1f\x8b"):
        return gzip.GzipFile(fileobj=stream)
    if start.startswith(b"\xfd7zXZ\x00"):
        return lzma.LZMAFile(stream)
    return stream


def log_lines(stream: io.BufferedReader) -> Iterator[str]:
    """The lines of a log file, which may be compressed. Other output in it need not be UTF-8."""
    for line in decompressed(stream):
        yield line.decode(errors="replace").removeprefix("\ufeff")


class PassLog:
    """Iterate once, for the dumps. `cut_short` then says whether the log broke off."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = lines
        self.cut_short = False

    def __iter__(self) -> Iterator[Dump]:
        current: _OpenDump | None = None
        has_output = False
        for number, line in enumerate(self._plain_lines(), 1):
            if "IR Dump" in line and (start := _BANNER_START.search(line)):
                if current:
                    yield current.close()
                banner = _read_banner(line[start.end() :], number)
                current, has_output = _OpenDump(banner, line[: start.start()], has_output), False
            elif not (current and current.take(line)):
                if current:
                    yield current.close()
                current = None
                has_output = has_output or ("module" in line and bool(_MODULE.search(line)))
        if current:
            last = current.close(log_ends=True)
            self.cut_short |= not last.text
            yield last

    def _plain_lines(self) -> Iterator[str]:
        try:
            for line in self._lines:
                yield (_COLOUR.sub("", line) if "\x1b" in line else line).rstrip()
        except DAMAGED_ARCHIVE:
            self.cut_short = True


def _read_banner(text: str, line: int) -> Banner:
    found = _BANNER.match(text)
    if not found:
        return Banner(line, "an unnamed pass", "", "after")
    title, failures = _FAILED.subn("", _SCOPE.sub("", found[2]))
    name, argument = title, ""
    if parts := _NAME_AND_ARGUMENT.match(title):
        argument = parts[2] or parts[3] or ""
        name = f"{parts[1]} ({argument})" if argument else parts[1]
    return Banner(line, name, argument, "before" if found[1] == "Before" else "after", failures > 0)


def _prefix_pattern(prefix: str) -> re.Pattern[str]:
    """Matches what stands before a banner, such as a CI timestamp, with any other numbers in it."""
    head = prefix.rstrip()
    words = [re.escape(word) for word in re.split(r" *\d+", head)]
    return re.compile(r" *\d++".join(words) + f"(?:{prefix[len(head) :]}|$)")


class _OpenDump:
    """Collects the aliases and the one op that follow a banner."""

    MOST_PREFIX_LENGTH = 300

    def __init__(self, banner: Banner, prefix: str, follows_output: bool) -> None:
        self._banner, self._follows_output = banner, follows_output
        self._prefix = _prefix_pattern(prefix) if 0 < len(prefix) <= self.MOST_PREFIX_LENGTH else None
        self._lines: list[str] = []
        self._first_op = ""
        self._in_op = False
        self._open_braces = 0

    def take(self, line: str) -> bool:
        """Returns false for the first line that is not part of the dump."""
        if self._prefix and (prefix := self._prefix.match(line)):
            line = line[prefix.end() :]
        elif not self._lines:
            self._prefix = None  # It was other output, which had not ended its line.

        if not self._in_op and self._starts_op(line):
            self._first_op = self._first_op or line
            self._in_op = True
        if self._in_op:
            self._open_braces += line.count("{") - line.count("}")
            may_end = line.startswith("}") or not line  # A declaration has only the blank line after it.
            self._in_op = self._open_braces > 0 or not may_end
        elif not self._first_op:
            line = line if _ALIAS.match(line) else ""
        elif line and not (_LOCATION.match(line) and self._lines[-1]):
            return False
        self._lines.append(line)
        return True

    def close(self, log_ends: bool = False) -> Dump:
        text = "\n".join(self._lines).rstrip()
        # A brace in a string upsets the count, but the printer puts only the last brace at the start of a line.
        ends_with_brace = text[text.rfind("\n") + 1 :].startswith("}") and not text.endswith("{")
        is_balanced = self._open_braces == 0 and (text.endswith("}") or not log_ends)
        is_whole = self._first_op and (not self._in_op or ends_with_brace or is_balanced)
        return Dump(self._banner, text if is_whole else "", self._follows_output)

    def _starts_op(self, line: str) -> bool:
        if self._first_op:
            return bool(_FUNCTION.match(self._first_op) and _FUNCTION.match(line))
        return bool(_OP.match(line))
