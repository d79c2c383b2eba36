"""The lines that a pass changed. MLIR numbers its values afresh in every dump, which alone is no change."""

from collections.abc import Iterator

from reslice.pages.diff import Change, changes_between
from rewrite_core import Limits
from rewrite_core.check.audit.numbering import nameless_lines, rewired


def changed_lines(before: str, after: str, limits: Limits) -> list[Change]:
    old, new = nameless_lines(before, limits), nameless_lines(after, limits)
    changes = changes_between([line.form for line in old], [line.form for line in new])
    for ours, theirs in rewired(old, new, _kept(changes, len(old))):
        changes.append(Change(range(ours, ours + 1), range(theirs, theirs + 1)))
    return sorted(changes, key=lambda change: (change.old.start, change.new.start))


def _kept(changes: list[Change], length: int) -> Iterator[tuple[int, int]]:
    """Each old line outside the changes, with its new number."""
    ours = theirs = 0
    for change in changes:
        yield from zip(range(ours, change.old.start), range(theirs, change.new.start), strict=True)
        ours, theirs = change.old.stop, change.new.stop
    yield from ((line, line - ours + theirs) for line in range(ours, length))
