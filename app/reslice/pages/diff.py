"""Compares two texts line by line. `difflib` takes quadratic time on the repeated lines of a model's layers."""

import bisect
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple


class LineChange(NamedTuple):
    """The old lines at `old` give way to the new lines at `new`. Both count from 0."""

    old: range
    new: range


class Row(NamedTuple):
    """`line` is the number, from 1, of an old line. A new line has none."""

    mark: Literal["-", "+", " "]
    line: int | None
    text: str


@dataclass(frozen=True)
class Diff:
    """`omitted` counts the rows past the limit."""

    hunks: list[list[Row]]
    removed: int
    added: int
    omitted: int


def changes_between(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[LineChange]:
    """In order. Pass keys in place of lines to ignore some differences."""
    changes = []
    work = [LineChange(range(len(old)), range(len(new)))]
    while work:
        ours, theirs = work.pop()
        while ours and theirs and old[ours[0]] == new[theirs[0]]:
            ours, theirs = ours[1:], theirs[1:]
        while ours and theirs and old[ours[-1]] == new[theirs[-1]]:
            ours, theirs = ours[:-1], theirs[:-1]
        if anchors := _longest_rising(_pairs(old, new, ours, theirs)):
            work += reversed(list(_gaps(anchors, ours, theirs)))
        elif ours or theirs:
            changes.append(LineChange(ours, theirs))
    return changes


def _pairs(old: Sequence[Hashable], new: Sequence[Hashable], ours: range, theirs: range) -> list[tuple[int, int]]:
    """Pairs off, in order, the copies of each line that both sides have equally often; failing that, of any line."""
    counts = Counter(old[index] for index in ours)
    copies = defaultdict(list)
    for index in reversed(theirs):
        if new[index] in counts:
            copies[new[index]].append(index)
    balanced = {line: found for line, found in copies.items() if len(found) == counts[line]} or copies
    return [(index, found.pop()) for index in ours if (found := balanced.get(old[index]))]


def _longest_rising(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The most pairs whose second numbers rise too."""
    ends: list[int] = []  # for each length, the pair that ends the best run of that length
    previous = []
    for number, (_, second) in enumerate(pairs):
        length = bisect.bisect_left(ends, second, key=lambda end: pairs[end][1])
        previous.append(ends[length - 1] if length else -1)
        ends[length : length + 1] = [number]
    run, last = [], ends[-1] if ends else -1
    while last >= 0:
        run.append(pairs[last])
        last = previous[last]
    return run[::-1]


def _gaps(anchors: list[tuple[int, int]], ours: range, theirs: range) -> Iterator[LineChange]:
    old_start, new_start = ours.start, theirs.start
    for old_stop, new_stop in [*anchors, (ours.stop, theirs.stop)]:
        if old_start < old_stop or new_start < new_stop:
            yield LineChange(range(old_start, old_stop), range(new_start, new_stop))
        old_start, new_start = old_stop + 1, new_stop + 1


def diff_of(
    old: Sequence[str],
    new: Sequence[str],
    changes: Sequence[LineChange] | None = None,
    context: int = 2,
    most_rows: int = 2000,
) -> Diff:
    """Each hunk holds the changes that lie close together, with `context` unchanged lines around them."""
    changes = changes_between(old, new) if changes is None else changes
    hunks: list[list[Row]] = []
    shown = 0
    for number, change in enumerate(changes):
        start = max(change.old.start - context, shown)
        if start > shown or not hunks:
            hunks.append([])
        following = changes[number + 1].old.start if number + 1 < len(changes) else len(old)
        shown = min(change.old.stop + context, following)
        hunks[-1] += (Row(" ", index + 1, old[index]) for index in range(start, change.old.start))
        hunks[-1] += (Row("-", index + 1, old[index]) for index in change.old)
        hunks[-1] += (Row("+", None, new[index]) for index in change.new)
        hunks[-1] += (Row(" ", index + 1, old[index]) for index in range(change.old.stop, shown))
    kept, rows = [], 0
    for hunk in hunks:
        if rows < most_rows:
            kept.append(hunk[: most_rows - rows])
        rows += len(hunk)
    removed, added = sum(len(change.old) for change in changes), sum(len(change.new) for change in changes)
    return Diff(kept, removed, added, max(rows - most_rows, 0))
