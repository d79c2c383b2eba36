"""Reads a dump as a tree of symbols."""

import bisect
import functools
import re

from rewrite_core.check.audit.symbol import DumpSymbol, Kind
from rewrite_core.dialects import parse
from rewrite_core.ir.operation import Operation, Span
from rewrite_core.limits import Limits, check_time
from rewrite_core.syntax.cursor import ParseError
from rewrite_core.syntax.parsed import Parsed
from rewrite_core.syntax.standalone import declaration_of, standalone_text, symbols_in

_MODULE = "builtin.module"
_LOCATION_ALIAS = re.compile(r"#loc\d*")
_LOCATION_DEFINITION = re.compile(r"^(#loc\d*) = (.*)", re.MULTILINE)
_FILE_AND_LINE = re.compile(r'"[^"]*":\d+:\d+')


class UnreadableError(Exception):
    """It is not clear where the symbols of a text start and end."""


def outline(text: str, first_line: int, limits: Limits) -> DumpSymbol:
    """An error inside a function is left for its check to report, so that it costs only that function."""
    parsed = parse(text, limits)
    check_time()
    ops = [op for chunk in parsed.chunks for op in chunk.operations]
    reader = _Outliner(parsed, first_line)
    tops = [reader.symbol(op) for op in ops]
    for problem in parsed.problems:
        if problem.severity == "error" and not (parsed.complete and reader.is_in_leaf(problem.position)):
            raise reader.unreadable(problem.position, problem.message)
    if len(tops) == 1:
        return tops[0]
    module = DumpSymbol(_MODULE, "module", first_line, " ".join([_MODULE, "{", *(top.name for top in tops), "}"]))
    for top in tops:
        module.add(top)
    return module


class _Outliner:
    def __init__(self, parsed: Parsed, first_line: int) -> None:
        self._parsed, self._first_line = parsed, first_line
        self._leaves: list[Span] = []

    def symbol(self, op: Operation) -> DumpSymbol:
        for start, end in (region.span for region in op.regions):
            if self._parsed.source.code[end - 1] != "}":
                raise self.unreadable(start, "this '{' is never closed")
        name, is_private = declaration_of(op, self._parsed) or (op.name, False)
        symbol = DumpSymbol(name, _kind(op, name != op.name), self._line(op.start), "", is_private, op.generic)
        if symbol.kind != "module":
            self._leaves.append(op.span)
            symbol.text = self._text(op.span)
            symbol.references = symbols_in(symbol.text)
            symbol.location = self._source_location(op)
            return symbol
        # Whether `builtin.` is printed depends on the op around it.
        pieces, start = [op.name], op.start + len(self._parsed.source.code[op.start : op.start + 80].split()[0])
        for inner in op.inner:
            symbol.add(member := self.symbol(inner))
            pieces += [self._text((start, inner.start)), member.name]
            start = inner.end
        symbol.text = " ".join(" ".join([*pieces, self._text((start, op.end))]).split())
        return symbol

    def _source_location(self, op: Operation) -> str:
        """Such as `"a.mlir":1:2`. The printer defines the alias of a location below the op that has it."""
        location = op.location
        if alias := _LOCATION_ALIAS.search(location):
            location = self._location_aliases.get(alias[0], "")
        found = _FILE_AND_LINE.search(location)
        return found[0] if found else ""

    @functools.cached_property
    def _location_aliases(self) -> dict[str, str]:
        return dict(_LOCATION_DEFINITION.findall(self._parsed.source.code))

    def is_in_leaf(self, position: int) -> bool:
        following = bisect.bisect_right(self._leaves, position, key=lambda span: span[0])
        return following > 0 and self._leaves[following - 1][0] < position <= self._leaves[following - 1][1]

    def unreadable(self, position: int, message: str) -> UnreadableError:
        return UnreadableError(f"line {self._line(position)}: {message}")

    def _line(self, position: int) -> int:
        return self._first_line + self._parsed.source.line(position) - 1

    def _text(self, span: Span) -> str:
        try:
            return standalone_text(self._parsed, span)
        except ParseError as error:
            raise self.unreadable(error.position or span[0], str(error)) from None


def _is_function(op: Operation) -> bool:
    return op.name.endswith(".func")


def _is_module(op: Operation) -> bool:
    if op.name == _MODULE:
        return True
    return not _is_function(op) and any(_is_function(inner) or _is_module(inner) for inner in op.inner)


def _kind(op: Operation, is_named: bool) -> Kind:
    if op.name.startswith("transform."):
        return "schedule"
    if _is_module(op):
        return "module"
    if is_named and not any(op.inner):
        return "data"
    return "function" if is_named and _is_function(op) else "code"
