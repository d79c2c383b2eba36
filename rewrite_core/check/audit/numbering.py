"""Tells which lines of two versions of a function differ in more than the numbering of their names."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from rewrite_core.dialects import parse
from rewrite_core.limits import Limits
from rewrite_core.syntax.cursor import NAME

_NAME = re.compile(NAME)


class Definition(NamedTuple):
    """Where a name is defined: the line, from 0, and how many names stand before it there."""

    line: int
    place: int


class Line(NamedTuple):
    """`form` is the text without its names, and `values` has what each of them stands for."""

    form: str
    values: tuple[Definition | str, ...]


def nameless_lines(text: str, limits: Limits) -> list[Line]:
    definitions = {binding.position for binding in parse(text, limits).bindings if not binding.free}
    visible: dict[str, Definition] = {}
    lines, start = [], 0
    for number, line in enumerate(text.split("\n")):
        values: list[Definition | str] = []
        for name in _NAME.finditer(line):
            if start + name.start() in definitions:
                visible[name[0]] = Definition(number, len(values))
            values.append(visible.get(name[0], name[0]))
        lines.append(Line(_NAME.sub("%", line).strip(), tuple(values)))
        start += len(line) + 1
    return lines


def rewired(old: list[Line], new: list[Line], alike: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """Of the pairs of lines that have one form, those that use other values, as when two operands swap places.

    A value whose own line changed stands for the new value that first takes its place, if it can be that one.
    """
    alike = list(alike)
    partner, new_kept = dict(alike), {theirs for _, theirs in alike}
    new_forms = {line.form for number, line in enumerate(new) if number not in new_kept}
    successors: dict[Definition, Definition] = {}
    predecessors: dict[Definition, Definition] = {}

    def corresponds(ours: Definition | str, theirs: Definition | str) -> bool:
        if isinstance(ours, str) or isinstance(theirs, str):
            return ours == theirs
        if ours.line in partner:
            return theirs == (partner[ours.line], ours.place)
        has_only_moved = old[ours.line].form in new_forms
        if theirs.line in new_kept or (has_only_moved and old[ours.line].form != new[theirs.line].form):
            return False
        return successors.setdefault(ours, theirs) == theirs and predecessors.setdefault(theirs, ours) == ours

    return [pair for pair in alike if not all(map(corresponds, old[pair[0]].values, new[pair[1]].values))]
