"""What a worker sends to the audit page. Each pass comes with its HTML, so choosing one needs no request."""

import functools
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from reslice.pages.audit.changes import changed_lines
from reslice.pages.diff import Diff, diff_of
from reslice.pages.explore.state import ExploreState
from reslice.pages.links import VERSION, compress
from reslice.pages.templating import render, sentence
from reslice.pages.tool import Hosting
from rewrite_core.check.audit import Auditor, Change, Excerpt, Status, Totals
from rewrite_core.check.audit.numbering import Line, nameless_lines

MOST_CHANGES = 10  # shown for one pass, the worst first
MEANINGS: dict[Status, str] = {
    "different": "A counterexample was found.",
    "unknown": "Neither proved nor run, so the fault may be here.",
    "tested": "Both versions ran alike on the same data. This is no proof.",
    "proved": "The new version may replace the old, for every input.",
    "first": "There is no earlier state to compare with.",
    "unchanged": "The IR is the same as before.",
}


@dataclass
class ShownChange:
    """`links` has the explorer's address for each side that exists, or None where it is too large for the explorer."""

    change: Change
    diff: Diff
    links: dict[str, str | None]

    def log_line(self, side: str, line: int | None) -> str | None:
        excerpt: Excerpt = getattr(self.change, side)
        return dict(zip(excerpt.lines, excerpt.text.split("\n"), strict=False)).get(line or 0)


def messages(hosting: Hosting, auditor: Auditor) -> Iterator[bytes]:
    # What one pass gave is what the next one changes, so each text is parsed once.
    lines_of = functools.lru_cache(2 * MOST_CHANGES)(functools.partial(nameless_lines, limits=hosting.limits))
    for verdict, changes in auditor:
        shown = [_shown(change, hosting, lines_of) for change in changes[:MOST_CHANGES]]
        html = render("audit/pass", verdict=verdict, shown=shown, omitted=changes[MOST_CHANGES:])
        label = verdict.argument or verdict.name
        yield _line(label=label, line=verdict.line, status=verdict.status, failed=verdict.failed, html=html)
    yield _line(summary=sentence(auditor.totals.summary), tone=_tone(auditor.totals))


def _line(**fields: object) -> bytes:
    return json.dumps(fields).encode() + b"\n"


def _tone(totals: Totals) -> str:
    if totals.culprit is not None or not totals.valid:
        return "bad"
    if totals.counts["unknown"] or totals.cut_short:
        return "maybe"
    return "note" if totals.counts["tested"] or not totals.counts["proved"] else "good"


def _shown(change: Change, hosting: Hosting, lines_of: Callable[[str], list[Line]]) -> ShownChange:
    before, after = change.before.text, change.after.text
    diff = diff_of(before.split("\n"), after.split("\n"), changed_lines(lines_of(before), lines_of(after)))
    links = {side: _explorer_link(text, hosting) for side, text in (("Before", before), ("After", after)) if text}
    return ShownChange(change, diff, links)


def _explorer_link(text: str, hosting: Hosting) -> str | None:
    state = ExploreState(mlir=text).for_link
    return f"{hosting.root}/#{VERSION}.{compress(state)}" if len(state) <= hosting.link_bytes else None
