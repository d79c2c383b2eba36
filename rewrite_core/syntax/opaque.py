"""Finds the operands, the regions and the end of an op whose syntax is not known.

A name that is visible is a use, and one that is not can only be an argument of a region to come. The op ends at the
first line break outside brackets that another op follows.
"""

import re
from typing import NamedTuple

from rewrite_core.limits import check_time
from rewrite_core.syntax.cursor import NAME, OP_NAME, REFERENCE, RESULTS, STATEMENT, Reference
from rewrite_core.syntax.op_reader import OpReader, RegionArgument
from rewrite_core.syntax.source import STRING

_TOKEN = re.compile(
    rf"""(?P<names>{RESULTS})(?:\s*=\s*(?P<op>{OP_NAME}))?
    |(?P<string>{STRING[:-1]}"?)
    |(?P<open>[({{\[])
    |(?P<close>[)}}\]])
    |(?P<line>\n)
    |(?<=\s)(?P<bare>return\b|[a-z]++\.[\w.]++)""",
    re.VERBOSE,
)
_REFERENCE = re.compile(REFERENCE)
_STRING = re.compile(STRING)
_OP = re.compile(OP_NAME)
_OTHER_START = re.compile(r"\^|\{-#|[!#][A-Za-z_][\w$.-]*+\s*=(?!=)")
_NO_REGION = re.compile(
    rf"""\{{\s*(?:[}}\-0-9]|(?:{STRING}|[A-Za-z_][\w$.]*+)(?:\s*[=,]|\}})
    |{REFERENCE}(?:\s*,\s*{REFERENCE})*+\s*\}}|{NAME}\s*=\s*%)""",
    re.VERBOSE,
)
_FOLLOWER = re.compile(r"\s*(:|=(?![=>])|(?:,\s*%[\w$.-]+\s*)*+\)\s*(?:=(?![=>])|in\b))?")
_OPERAND_LISTS = ("ins", "outs", "ins ", "outs ")


class _Mention(NamedTuple):
    reference: Reference
    may_bind: bool


class Skimmer:
    def __init__(self, reader: OpReader, function: str | None) -> None:
        self.reader, self.parser, self.cursor, self.function = reader, reader.parser, reader.cursor, function
        self.code = self.cursor.text
        self.opened: list[int] = []
        self.looked_past = 0
        self.mentions: list[_Mention] = []  # since the last region

    def run(self) -> None:
        cursor, code = self.cursor, self.code
        start = position = cursor.consumed
        end = cursor.end
        while found := _TOKEN.search(code, position, cursor.end):
            check_time()
            if self._ends_at(found):
                end = found.start()
                break
            position = self._take(found)
        if self.opened:
            self.parser.parsed.warn(self.opened[0], f"this '{code[self.opened[0]]}' is never closed")
        self.reader.other_uses += (self.parser.names.use(mention.reference) for mention in self.mentions)
        while end > start and code[end - 1].isspace():
            end -= 1
        cursor.move_to(end)

    def _ends_at(self, found: re.Match[str]) -> bool:
        match found.lastgroup:
            case "line":
                return self._op_follows(found.end())
            case "op":
                return not self.opened and "." in found["op"]
            case "bare":
                return not self.opened and self.parser.vocabulary.starts_op_anywhere(found[0])
            case "close":
                return found[0] == "}" and not any(self.code[position] == "{" for position in self.opened[-4:])
        return False

    def _op_follows(self, position: int) -> bool:
        cursor = self.cursor
        if position <= self.looked_past:  # a blank line
            return False
        cursor.move_to(position)
        self.looked_past = cursor.position
        if statement := cursor.looks_at(STATEMENT):
            return not self.opened or "." in statement["op"]
        if self.opened:
            return False
        if name := cursor.looks_at(_OP):
            return self.parser.vocabulary.is_op_name(name[0])
        goes_on = self.code[max(position - 80, 0) : position].rstrip().endswith((",", ":", "->"))
        return not goes_on and bool(cursor.looks_at(_OTHER_START))

    def _take(self, found: re.Match[str]) -> int:
        """Answers with where to go on."""
        match found.lastgroup:
            case "names" | "op":
                for name in _REFERENCE.finditer(self.code, *found.span("names")):
                    self.mentions.append(self._mention(name))
                return found.end("names")
            case "string" if not _STRING.fullmatch(found[0]):
                self.parser.parsed.report(found.start(), "this string is never closed")
            case "open" if found[0] == "{" and not _NO_REGION.match(self.code, found.start()):
                return self._region(found.start())
            case "open":
                self.opened.append(found.start())
            case "close":
                del self.opened[-1:]
        return found.end()

    def _mention(self, name: re.Match[str]) -> _Mention:
        follower: re.Match[str] = _FOLLOWER.match(self.code, name.end())  # type: ignore[assignment]
        in_brackets = bool(self.opened) and not self.code.endswith(_OPERAND_LISTS, 0, self.opened[-1])
        typed = follower[1] == ":" and in_brackets
        may_bind = typed or follower[1] not in (None, ":") or self.code.endswith(" as ", 0, name.start())
        return _Mention(Reference(name[0], name.start()), may_bind)

    def _region(self, position: int) -> int:
        """`(%x: type)` and `%x =` are uses in some ops and arguments in others. Both readings must stay right."""
        parser, reader = self.parser, self.reader
        for reference, may_bind in self.mentions:
            if parser.names.is_visible(reference):
                reader.other_uses.append(use := parser.names.use(reference))
                if not may_bind:
                    continue
                parser.parsed.pinned.add(use.site)
            elif not may_bind:
                reader.other_uses.append(parser.names.doubtful_use(reference))
            reader.arguments.append(RegionArgument(reference))
        self.mentions = []
        self.cursor.move_to(position)
        arguments = reader.arguments
        reader.region(self.function)
        reader.arguments = arguments  # an op's later regions may see them too
        return self.cursor.consumed
