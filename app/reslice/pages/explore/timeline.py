"""The list of steps and refusals, and which one is selected."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from reslice.pages.editors import Mark
from reslice.pages.explore.answers import Tone, outcome_of
from rewrite_core import Exploration
from rewrite_core.explorer.overview import group_findings
from rewrite_core.explorer.places import origin_of
from rewrite_core.rewrite.engine import Outcome
from rewrite_core.rewrite.trace import Finding, Step


@dataclass(frozen=True)
class TimelineEntry:
    """`key` is a rule, a count that tells apart its findings at one place, and the place: `fold-no-op 0 @f/%x/0`."""

    key: str
    finding: Finding
    outcome: Outcome

    @property
    def place(self) -> str:
        return _place_in(self.key)

    def stems_from(self, key: str) -> bool:
        """Whether its place and the key's go back to one op of the input."""
        return origin_of(self.place) == origin_of(_place_in(key))

    @property
    def label(self) -> str:
        return outcome_of(self.finding)[0]

    @property
    def tone(self) -> Tone:
        return outcome_of(self.finding)[1]

    @property
    def filters(self) -> list[str]:
        """The choices of the filter that let it through. As in the headline, whatever is not applied is refused."""
        if isinstance(self.finding, Step):
            is_beyond = self.finding.llvm.modelled and not self.finding.llvm.applies
            filters = ["applied", "applied, beyond LLVM 22"] if is_beyond else ["applied"]
        else:
            filters = ["refused"] if self.label == "refused" else ["refused", f"refused, {self.label}"]
        return [*filters, "LLVM 22 has a defect"] if self.finding.llvm.defect else filters

    @property
    def mark(self) -> Mark:
        return Mark(self.finding.line, self.tone, f"{self.finding.rule}: {self.label}", self.key)


@dataclass(frozen=True)
class Timeline:
    """`entries` are the steps and then the refusals. `groups` are as the page lists them."""

    entries: list[TimelineEntry]
    groups: list[list[TimelineEntry]]

    @property
    def filters(self) -> list[tuple[str, int]]:
        counts = Counter(choice for entry in self.entries for choice in entry.filters)
        return sorted(counts.items())

    def nearest(self, key: str) -> TimelineEntry | None:
        """The finding with that key; else one at its place, or at the op that its place stems from; else the first.

        A key may also be just a rule.
        """
        rule, place = key.partition(" ")[0], _place_in(key)

        def likeness(entry: TimelineEntry) -> tuple[bool, ...]:
            is_related = not place or entry.stems_from(key)
            return entry.key == key, entry.place == place, is_related, is_related and entry.finding.rule == rule

        return max((entry for group in self.groups for entry in group), key=likeness, default=None)


def _place_in(key: str) -> str:
    return "".join(key.split(" ", 2)[2:])


def timeline_of(exploration: Exploration, chosen_by_hand: bool) -> Timeline:
    """Steps that were chosen by hand keep their order, and come first."""
    trace, seen = exploration.trace, Counter[tuple[str, str]]()
    findings: Sequence[Finding] = [*trace.steps, *trace.refusals]
    entries = []
    for finding, outcome in zip(findings, [*exploration.steps, *exploration.refusals], strict=True):
        place = exploration.places.of(outcome.site)
        entries.append(TimelineEntry(f"{finding.rule} {seen[finding.rule, place]} {place}", finding, outcome))
        seen[finding.rule, place] += 1
    apart = len(trace.steps) if chosen_by_hand else 0
    grouped = [[entries[apart + index] for index in group] for group in group_findings(findings[apart:])]
    return Timeline(entries, [*([entry] for entry in entries[:apart]), *grouped])
