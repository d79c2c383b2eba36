"""The lines that a pass changed. MLIR numbers its values afresh in every dump, which alone is no change."""

from collections.abc import Iterator

from reslice.pages.diff import LineChange, changes_between
from rewrite_core.check.audit.numbering import Line, rewired


def changed_lines(old: list[Line], new: list[Line]) -> list[LineChange]:
    changes = changes_between([line.form for line in old], [line.form for line in new])
    for ours, theirs in rewired(old, new, _kept(changes, len(old))):
        changes.append(LineChange(range(ours, ours + 1), range(theirs, theirs + 1)))
    return sorted(changes, key=lambda change: (change.old.start, change.new.start))


def _kept(changes: list[LineChange], length: int) -> Iterator[tuple[int, int]]:
    """Each old line outside the changes, with its new number."""
    ours = theirs = 0
    for change in changes:
        yield from zip(range(ours, change.old.start), range(theirs, change.new.start), strict=True)
        ours, theirs = change.old.stop, change.new.stop
    yield from ((line, line - ours + theirs) for line in range(ours, length))
