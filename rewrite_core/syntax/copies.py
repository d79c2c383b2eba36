"""Reads an op whose text is an earlier op's but for its names, by copying that op. A model's layers are such text."""

import bisect
import functools
import itertools
import re
from collections.abc import Hashable
from typing import NamedTuple

from rewrite_core.algebra.site import Site
from rewrite_core.ir.operation import Block, Operation, Parameter, Region, Span, Use, walk
from rewrite_core.ir.scope import Binding, Scope
from rewrite_core.syntax.cursor import NAME, STATEMENT, Cursor
from rewrite_core.syntax.name_table import NameTable

LONGEST_TEXT = 2000
# A line that opens a region goes on to the end of the line that closes it.
_LINES = re.compile(r"[^\n]*+(?:(?:(?<=\{)|(?<=\{\r))[^}]*+[^\n]*+)?(?=\n)")
_NEXT_OP = re.compile(rf"\s*{STATEMENT.pattern}")
_NAMES = re.compile(f"({NAME})")


class Passage(NamedTuple):
    """Lines that may be one op. `anchors` has their start, and the end of each name in them."""

    wording: Hashable  # all but the names, and which of those are the same
    anchors: list[int]
    end: int


def passage_at(cursor: Cursor) -> Passage | None:
    """Where an op ends can depend on what follows it, so that must be the plain start of another op."""
    code, start = cursor.text, cursor.position
    lines = _LINES.match(code, start, min(start + LONGEST_TEXT, cursor.end))
    if not lines or not _NEXT_OP.match(code, lines.end(), cursor.end):
        return None
    text = lines[0].rstrip()
    parts = _NAMES.split(text)
    names = parts[1::2]
    anchors = list(itertools.accumulate(map(len, parts), initial=start))[::2]
    return Passage((*parts[::2], *map(names.index, names)), anchors, start + len(text))


class Original:
    """An op that was read from just this passage, without a problem."""

    def __init__(self, op: Operation, passage: Passage) -> None:
        self.op, self.anchors = op, passage.anchors

    @functools.cached_property
    def places(self) -> list[tuple[int, int, int]] | None:
        """Each position in the op, with the anchor before it and how far that is. None if it cannot be copied."""
        if not _is_plain(self.op) or _count_names(self.op) != len(self.anchors) - 1:
            return None
        positions = {position for op in walk([self.op]) for span in _spans(op) if span for position in span}
        numbered = ((position, bisect.bisect_right(self.anchors, position) - 1) for position in positions)
        return [(position, number, position - self.anchors[number]) for position, number in numbered]


def _parameters(op: Operation) -> list[Parameter]:
    return [parameter for region in op.regions for block in region.blocks for parameter in block.parameters]


def _spans(op: Operation) -> list[Span | None]:
    names = [*op.results, *(parameter.site for parameter in _parameters(op))]
    return [
        op.span,
        (op.name_start, op.name_start),
        *op.spans.values(),
        *(region.span for region in op.regions),
        *((use.start, use.end) for use in op.operands),
        *((site.position, site.position + len(site.name)) for site in names),
        *(use.type_span for use in op.operands),
        *(parameter.type_span for parameter in _parameters(op)),
    ]


def _is_plain(op: Operation) -> bool:
    """How the regions of an opaque op are read depends on which names are visible."""
    for region in op.regions:
        is_function = region.scope.outermost is region.scope
        if not op.definition or is_function or len(region.blocks) > 1:
            return False
        if any(use.start > region.span[0] for use in op.operands):
            return False
    if any(inner.regions or not _is_plain(inner) for inner in op.inner):
        return False
    has_plain_results = not any("#" in site.name for site in op.results)
    entries = (entry for field in op.fields.values() for entry in (field if type(field) is tuple else (field,)))
    return has_plain_results and all(entry in op.operands for entry in entries if _may_hold_position(entry))


def _may_hold_position(entry: object) -> bool:
    """Attributes are never named tuples, and all that the parser notes with a position is."""
    if type(entry) is tuple:
        return any(map(_may_hold_position, entry))
    return isinstance(entry, tuple)


def _count_names(op: Operation) -> int:
    """Fewer than its text has if one of those is in a string, or was passed over."""
    return len(_parameters(op)) + sum(len(inner.results) + len(inner.operands) for inner in walk([op]))


class Copier:
    """Makes what reading `passage` would make, and binds its names as reading would."""

    def __init__(self, places: list[tuple[int, int, int]], passage: Passage, names: NameTable) -> None:
        anchors = passage.anchors
        self._moved = {position: anchors[number] + distance for position, number, distance in places}
        self._names, self._source = names, names.parsed.source

    def _span(self, span: Span) -> Span:
        return self._moved[span[0]], self._moved[span[1]]

    def _name(self, site: Site) -> tuple[str, int]:
        start = self._moved[site.position]
        return self._source.code[start : self._moved[site.position + len(site.name)]], start

    def operation(self, op: Operation) -> Operation:
        names, moved, source = self._names, self._moved, self._source
        results = [names.bind(*self._name(site)) for site in op.results]
        uses: dict[int, Use] = {}
        for old_start, old_end, _, type_, span in op.operands:
            start, end = moved[old_start], moved[old_end]
            uses[old_start] = Use(
                start, end, names.site(source.code[start:end], start), type_, span and self._span(span)
            )
        regions = tuple(map(self._region, op.regions))
        for binding in results:
            names.define(binding)
        fields = dict(op.fields)
        for name, field in op.fields.items() if uses else ():
            if type(field) is Use:
                fields[name] = uses[field.start]
            elif type(field) is tuple and Use in map(type, field):
                fields[name] = tuple([uses[entry.start] if type(entry) is Use else entry for entry in field])
        start, end = self._span(op.span)
        return Operation(
            op.name,
            tuple(uses.values()),
            tuple(map(Binding.site, results)),
            op.result_types,
            fields,
            regions,
            op.effects,
            op.definition,
            (start, end),
            moved[op.name_start],
            names.scope,
            op.generic,
            op.attributes,
            source.text[end : end + len(op.location)],
            {name: self._span(span) for name, span in op.spans.items()},
            op,
        )

    def _region(self, region: Region) -> Region:
        names, blocks = self._names, []
        outer = names.scope
        scope = names.scope = Scope(outer)
        for label, parameters, operations in region.blocks:
            own = []
            for site, type_, type_span in parameters:
                binding = names.parameter(*self._name(site), in_label=site.position > region.span[0])
                own.append(Parameter(binding.site(), type_, type_span and self._span(type_span)))
            blocks.append(Block(label, tuple(own), tuple(map(self.operation, operations))))
        names.scope = outer
        return Region(tuple(blocks), self._span(region.span), scope)
