"""What goes to an MLIR editor with each reply: changes to its text, diagnostics with their fixes, and marks."""

import functools
import re
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from reslice.pages.diff import changes_between
from reslice.pages.forms import GoneError
from rewrite_core.diagnostics import apply_edits
from rewrite_core.explorer.overview import group_diagnostics
from rewrite_core.syntax.diagnostic import Diagnostic, Fix

_LINE = re.compile(r"[^\n]*\n|[^\n]+")


class Mark(NamedTuple):
    """A sign in the gutter. A click on it selects `subject`."""

    line: int
    tone: str
    label: str
    subject: str


@dataclass
class Editor:
    text: str
    diagnostics: Sequence[Diagnostic] = ()
    lines: Sequence[int] = ()  # to highlight
    marks: Sequence[Mark] = ()

    @property
    def problems(self) -> list[list[Diagnostic]]:
        return group_diagnostics(self.diagnostics)

    def fixes_of(self, diagnostic: Diagnostic) -> list[tuple[str, Fix]]:
        return self._fixes[id(diagnostic)]

    @functools.cached_property
    def _fixes(self) -> dict[int, list[tuple[str, Fix]]]:
        """Each fix with a name that follows from its line's text, and so holds when the line moves."""
        lines, seen = self.text.split("\n"), Counter[int]()
        sums: dict[int, int] = {}  # one line may be long, and have many diagnostics
        found: dict[int, list[tuple[str, Fix]]] = {}
        for diagnostic in self.diagnostics:
            if diagnostic.line not in sums:
                sums[diagnostic.line] = zlib.crc32("".join(lines[diagnostic.line - 1 : diagnostic.line]).encode())
            named = found[id(diagnostic)] = []
            for fix in diagnostic.fixes:
                digest = zlib.crc32(fix.label.encode(), sums[diagnostic.line])
                named.append((f"{digest:x}.{seen[digest]}", fix))
                seen[digest] += 1
        return found

    def fixed(self, name: str) -> str:
        """The text after the fix of that name."""
        fix = next((fix for named in self._fixes.values() for other, fix in named if other == name), None)
        if not fix:
            raise GoneError
        return apply_edits(self.text, [fix.edit])

    def reply(self, posted: str | None) -> dict[str, Any]:
        """The text goes as changes to what was `posted`, so that the page can keep what was typed since."""
        diagnostics = [
            [d.severity, d.line, d.column, d.message, [[name, fix.label] for name, fix in self.fixes_of(d)]]
            for d in self.diagnostics
        ]
        reply: dict[str, Any] = {"lines": list(self.lines), "diagnostics": diagnostics, "marks": list(self.marks)}
        if posted is None:
            reply["text"] = self.text
        elif posted != self.text:
            old, new = _LINE.findall(posted), _LINE.findall(self.text)
            reply["changes"] = [
                [gone.start, gone.stop, "".join(new[come.start : come.stop])]
                for gone, come in changes_between(old, new)
            ]
        return reply
