"""What a worker sends to the audit page. Each pass comes with its HTML, so choosing one needs no request."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from reslice.pages.audit.changes import changed_lines
from reslice.pages.diff import Diff, diff_of
from reslice.pages.explore.state import ExploreState
from reslice.pages.links import VERSION, compress
from reslice.pages.templating import render, sentence
from reslice.pages.tool import Site
from rewrite_core.check.audit import Auditor, Change, Excerpt, Status, Totals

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


def messages(site: Site, auditor: Auditor) -> Iterator[bytes]:
    for verdict, changes in auditor:
        shown = [_shown(change, site) for change in changes[:MOST_CHANGES]]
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


def _shown(change: Change, site: Site) -> ShownChange:
    before, after = change.before.text, change.after.text
    diff = diff_of(before.split("\n"), after.split("\n"), changed_lines(before, after, site.limits))
    links = {side: _explorer_link(text, site) for side, text in (("Before", before), ("After", after)) if text}
    return ShownChange(change, diff, links)


def _explorer_link(text: str, site: Site) -> str | None:
    state = ExploreState(mlir=text).model_dump_json(exclude_defaults=True).encode()
    return f"{site.root}/#{VERSION}.{compress(state)}" if len(state) <= site.link_bytes else None
