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
        self._documents: dict[str, Document] = {}  # by their text without the blank lines, the oldest first
        self._second = ""

    def texts(self, before: Excerpt, after: Excerpt) -> Texts:
        """The first keeps the place at which it was read as a second text."""
        first = self._documents[before.text].source.text if before.text in self._documents else before.text
        start, ours, theirs = len(first) - len(before.text), before.lines, after.lines
        if len(theirs) < start:
            self._second = after.text
            return Texts(first, self._second, [*theirs, *[theirs[-1]] * (start - len(theirs)), *ours])
        self._second = "\n" * (start + len(ours)) + after.text
        return Texts(first, self._second, [*[ours[0]] * start, *ours, *theirs])

    def read(self, text: str, limits: Limits) -> Document:
        """Of the last `texts`. Only the second is kept, until it has been a first."""
        key = text.lstrip("\n")
        if text != self._second:
            return self._documents.pop(key, None) or read(text, limits)
        document = read(text, limits)
        if document.complete:
            self._documents[key] = document
            if len(self._documents) > MOST_KEPT:
                del self._documents[next(iter(self._documents))]
        return document

    def forget(self, excerpt: Excerpt) -> None:
        self._documents.pop(excerpt.text, None)
