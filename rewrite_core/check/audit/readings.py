"""Reads the function that a pass leaves only once, although it is also what the next pass starts from."""

from typing import NamedTuple

from rewrite_core.check.audit.report import Excerpt
from rewrite_core.dialects import read
from rewrite_core.limits import Limits
from rewrite_core.syntax.document import Document

MOST_KEPT = 4


class Texts(NamedTuple):
    """Blank lines come first in one or both, so that no line number is in both. `lines` has the log's for each."""

    before: str
    after: str
    lines: list[int]


class Readings:
    def __init__(self) -> None:
        self._documents: dict[str, Document] = {}  # by their text, the oldest first

    def texts(self, before: Excerpt, after: Excerpt) -> Texts:
        """The first keeps the place at which it was read as a second text."""
        known = next((text for text in self._documents if text.lstrip("\n") == before.text), before.text)
        start, ours, theirs = len(known) - len(before.text), before.lines, after.lines
        if len(theirs) < start:
            return Texts(known, after.text, [*theirs, *[theirs[-1]] * (start - len(theirs)), *ours])
        return Texts(known, "\n" * (start + len(ours)) + after.text, [*[ours[0]] * start, *ours, *theirs])

    def read(self, text: str, limits: Limits) -> Document:
        if text in self._documents:
            return self._documents.pop(text)
        document = read(text, limits)
        if document.complete:
            self._documents[text] = document
            if len(self._documents) > MOST_KEPT:
                del self._documents[next(iter(self._documents))]
        return document
