"""Goes through a log dump by dump, and keeps only the last known state of each symbol."""

import io
import math
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from rewrite_core.check.audit.changes import Judge, worst
from rewrite_core.check.audit.outline import UnreadableError, outline
from rewrite_core.check.audit.report import WORST_FIRST, Audit, Change, PassVerdict, Status, Totals
from rewrite_core.check.audit.restarts import Restarts, in_the_program
from rewrite_core.check.audit.state import KnownState, SymbolPair
from rewrite_core.check.audit.symbol import DumpSymbol
from rewrite_core.limits import LimitError, Limits, OutOfTimeError
from rewrite_core.syntax.pass_log import Banner, Dump, PassLog

NO_DUMPS = (
    "the log holds no IR dump; run with --mlir-print-ir-after-all, and save standard error, where it goes, as UTF-8"
)
_UNCHANGED = "the IR is the same as before"
_STARTS_OVER = (
    "{function}: it differs from the earlier function of that name. Either this pass breaks it, or the log goes on "
    "with another program, since {sign}; if the log is of one program, give its input IR too"
)
_UNPRINTED_PASS = Banner(0, "a pass that the log does not show", "", "after")

Judged = tuple[PassVerdict, list[Change]]


def audit(
    log: str | Iterable[str], before: str | None = None, limits: Limits | None = None, seconds: float = math.inf
) -> Audit:
    """`log` is a text or its lines, and `before` the IR before its first dump.

    `limits` bound the check of each changed function, and `seconds` the whole audit.
    """
    return Auditor(log, before, limits, seconds).finish()


class Auditor:
    """Takes `audit`'s arguments. Iterate once, for each pass's verdict and changes, the worst first."""

    def __init__(
        self, log: str | Iterable[str], before: str | None, limits: Limits | None = None, seconds: float = math.inf
    ) -> None:
        self._log = PassLog(io.StringIO(log.removeprefix("\ufeff")) if isinstance(log, str) else log)
        self._restarts = Restarts(self._log)
        self._before = before or ""
        self._has_input = bool(self._before.strip())
        self._judge = Judge(limits or Limits(), seconds, time.monotonic())
        self._known = KnownState()
        self._counts: Counter[Status] = Counter()
        self._culprit: tuple[int, PassVerdict] | None = None
        self.fault: Change | None = None  # the culprit's
        self._failed: PassVerdict | None = None
        self._input_error: str | None = None
        self._unreadable: Banner | None = None  # of the last dump that could not be read

    def __iter__(self) -> Iterator[Judged]:
        if self._has_input:
            try:
                top = self._outline(self._before, 1)
            except (UnreadableError, LimitError) as error:
                self._input_error = f"the input IR cannot be read: {error}"
                return
            self._known.replace(None, top, self._known.pair(None, top), self._before)
        for dump in self._restarts:
            verdict, changes = self._step(dump)
            if verdict.status == "different" and not self._culprit:
                self._culprit = self._counts.total(), verdict
                self.fault = changes[0]
            if verdict.failed and not self._failed:
                self._failed = verdict
            self._counts[verdict.status] += 1
            yield verdict, changes

    def finish(self) -> Audit:
        """Audits the whole log. Call it in place of iterating."""
        passes = [verdict for verdict, _ in self]
        return Audit(**vars(self.totals), passes=passes)

    @property
    def totals(self) -> Totals:
        counts = {status: self._counts[status] for status in WORST_FIRST}
        valid = self._counts.total() > 0
        summary = self._summary() if valid else self._input_error or NO_DUMPS
        return Totals(self._culprit[0] if self._culprit else None, summary, counts, self._log.cut_short, valid)

    def _summary(self) -> str:
        counts = self._counts
        if self._culprit:
            culprit = self._culprit[1]
            summary = f"{culprit.name} breaks {culprit.function}, in the dump at line {culprit.line}"
        elif counts["unknown"]:
            summary = f"no pass is shown to be wrong, but {counts['unknown']} could not be cleared"
        elif counts["tested"]:
            summary = f"no pass is shown to be wrong; {counts['tested']} only ran alike, which is no proof"
        elif counts["proved"]:
            summary = "every change is proved"
        elif counts["unchanged"]:
            summary = "no pass changes the IR"
        else:
            summary = "there is nothing to compare: no function is printed twice"
        if self._failed:
            summary += f"; {self._failed.name} failed, at line {self._failed.line}"
        if self._log.cut_short:
            summary += "; the log is cut short, and was audited as far as it goes"
        return summary

    def _step(self, dump: Dump) -> Judged:
        banner = dump.banner
        if not dump.text:
            return self._unreadable_step(banner, "this dump is cut short, or holds no IR")
        if same := self._known.last_printed_as(dump.text):
            verdict = _verdict(banner, same, "unchanged", _UNCHANGED)
            same.banner = banner
            return verdict, []
        try:
            top = self._outline(dump.text, banner.line + 1)
        except OutOfTimeError:
            return self._unreadable_step(banner, self._judge.out_of_time)
        except (UnreadableError, LimitError) as error:
            return self._unreadable_step(banner, f"this dump cannot be read: {error}")
        top.banner = banner
        self._restarts.has_shown_module |= top.kind == "module"
        step = self._place(top, dump)
        self._restarts.note_shown(dump, top)
        return step

    def _place(self, top: DumpSymbol, dump: Dump) -> Judged:
        """Compares a dump with its earlier state. Of several namesakes, that is the one that gives the best status."""
        candidates = _likeliest(self._known.candidates(top), top)
        steps: dict[DumpSymbol | None, Judged] = {old: self._compare(old, top, dump.banner) for old in candidates}
        steps = steps or {None: self._compare(None, top, dump.banner)}
        old = max(steps, key=lambda candidate: WORST_FIRST.index(steps[candidate][0].status))
        if len(candidates) > 1 and steps[old][0].status == "unknown":
            for candidate in candidates:
                candidate.missed = dump.banner
            reason = f"the log does not say which {top.name} this is; print with --mlir-print-ir-module-scope"
            return _verdict(dump.banner, None, "unknown", reason), []
        verdict, changes = steps[old]
        pairs = self._known.pair(old, top)
        if old and verdict.status == "unchanged":
            self._restarts.note_unchanged(dump, _last_banner(old))
        if verdict.status in ("different", "unknown") and not self._has_input:
            sign = self._restarts.in_the_passes(dump, top)
            if verdict.status == "different" and (any_sign := sign or self._other_sign(verdict, pairs)):
                self._restarts.note_end(dump, any_sign)
                reason = _STARTS_OVER.format(function=verdict.function, sign=any_sign)
                verdict, changes = _verdict(dump.banner, None, "unknown", reason), []
            if sign and not self._restarts.has_shown_module:  # Another thread may go on with the earlier one.
                old, pairs = None, [(None, top)]
        self._known.replace(old, top, pairs, dump.text)
        return verdict, changes

    def _other_sign(self, verdict: PassVerdict, pairs: list[SymbolPair]) -> str | None:
        """That the function which differs belongs to another run than its earlier state."""
        last_seen = (_last_banner(old) for old, _ in pairs if old and old.name == verdict.function)
        line = min((banner.line for banner in last_seen if banner), default=verdict.line)
        return self._restarts.ended_since(line) or in_the_program(pairs)

    def _outline(self, text: str, first_line: int) -> DumpSymbol:
        if self._judge.seconds_left <= 0:
            raise OutOfTimeError(self._judge.out_of_time)
        with replace(self._judge.limits, seconds=self._judge.seconds_left).running():
            return outline(text, first_line, self._judge.limits)

    def _unreadable_step(self, banner: Banner, reason: str) -> Judged:
        self._unreadable = banner
        return _verdict(banner, None, "unknown", reason), []

    def _compare(self, old: DumpSymbol | None, top: DumpSymbol, banner: Banner) -> Judged:
        pairs = self._known.pair(old, top)
        changes = list(self._judge.changes(pairs, module_was_known=old is not None))
        if not changes:
            return _verdict(banner, old, *_without_changes(pairs)), []
        decisive = worst(changes)
        earlier = next((known for known, _ in pairs if known and known.name == decisive.symbol), old)
        verdict = _verdict(banner, earlier, decisive.status, f"{decisive.symbol}: {decisive.reason}")
        verdict.function, verdict.counterexample = decisive.symbol, decisive.counterexample
        if verdict.status == "different" and earlier and (missed := self._missed_dump(earlier)):
            verdict.reason += f"; the fault may also be that of the dump at line {missed.line}"
        return verdict, sorted(changes, key=lambda change: WORST_FIRST.index(change.status))

    def _missed_dump(self, symbol: DumpSymbol) -> Banner | None:
        """A dump that may have changed the symbol since it was last seen, but is not part of the known state."""
        last_seen = _last_banner(symbol)
        missed = [self._unreadable, *(ancestor.missed for ancestor in symbol.ancestors())]
        return next((banner for banner in missed if banner and (not last_seen or last_seen.line < banner.line)), None)


def _likeliest(candidates: list[DumpSymbol], top: DumpSymbol) -> list[DumpSymbol]:
    if len(candidates) <= 1:
        return candidates
    if top.kind == "code":  # It is never checked, so a wrong guess cannot blame a pass.
        lines = set(top.text.split("\n"))
        return [min(candidates, key=lambda known: len(lines ^ set(known.text.split("\n"))))]
    return [known for known in candidates if _is_same(known, top)][:1] or candidates


def _is_same(known: DumpSymbol, top: DumpSymbol) -> bool:
    ours, theirs = dict(known.walk()), dict(top.walk())
    return ours.keys() == theirs.keys() and all(ours[path].reads_as(theirs[path]) for path in ours)


def _without_changes(pairs: list[SymbolPair]) -> tuple[Status, str]:
    if all(old and new and old.reads_as(new) for old, new in pairs):
        return "unchanged", _UNCHANGED
    if pairs[0][0]:
        return "proved", "only a module's attributes, or the order of its symbols, change"
    unseen = [new for old, new in pairs if new and not old and new.kind == "function"]
    if unseen or not any(old for old, _ in pairs):
        return "first", "there is no earlier state to compare with"
    return "unchanged", _UNCHANGED


def _last_banner(symbol: DumpSymbol) -> Banner | None:
    """The banner of the last dump that showed the symbol, or a part of it."""
    related = [*symbol.ancestors(), *(inner for _, inner in symbol.walk())]
    return max((each.banner for each in related if each.banner), key=lambda banner: banner.line, default=None)


def _verdict(banner: Banner, earlier: DumpSymbol | None, status: Status, reason: str) -> PassVerdict:
    """A dump from before a pass shows the work of the pass that last started on the same IR."""
    author = banner
    if banner.when == "before" and earlier:
        last = _last_banner(earlier)
        if last and last.when == "before":
            author = last
        elif status != "unchanged":
            author = _UNPRINTED_PASS
    if banner.failed:
        reason = f"the pass failed, and {reason}"
    return PassVerdict(
        author.name, banner.line, status, reason, None, author.argument, None, banner.when, banner.failed
    )
