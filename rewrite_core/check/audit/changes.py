"""Judges what a pass did to each symbol that it changed."""

import re
import time
from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any

from rewrite_core.check.audit.readings import Readings
from rewrite_core.check.audit.report import WORST_FIRST, Change, Excerpt, Status
from rewrite_core.check.audit.state import SymbolPair
from rewrite_core.check.audit.symbol import DumpSymbol
from rewrite_core.check.checker import check
from rewrite_core.limits import Limits
from rewrite_core.run.reuse import Runs, keeping

_LINE = re.compile(r"(?<=\bline )\d+")


def worst(changes: list[Change]) -> Change:
    return min(changes, key=lambda change: WORST_FIRST.index(change.status))


@dataclass
class Judge:
    """`limits` bound each function's check, and `seconds` all of them together, from `started`."""

    limits: Limits
    seconds: float
    started: float
    runs: Runs = field(default_factory=OrderedDict)
    readings: Readings = field(default_factory=Readings)

    @property
    def seconds_left(self) -> float:
        return self.started + self.seconds - time.monotonic()

    @property
    def out_of_time(self) -> str:
        return f"the audit reached its time limit of {self.seconds:g} seconds"

    def changes(self, pairs: list[SymbolPair], module_was_known: bool) -> Iterator[Change]:
        """`pairs` holds all that the pass could see. Without a known module, a new symbol is merely unseen so far."""
        leaves = [pair for pair in pairs if any(side and side.kind != "module" for side in pair)]
        earlier = {new: old for old, new in leaves if old and new}
        renamed = _renamed(pairs)
        for old, new in leaves:
            if old and new and not old.reads_as(new):
                yield self._changed(old, new, earlier)
            elif new in renamed:
                yield self._renamed(renamed[new], new)
            elif new and not old and module_was_known:
                yield _added(new)
            elif old and not new and old not in renamed.values():
                yield _removed(old)

    def _changed(self, old: DumpSymbol, new: DumpSymbol, earlier: dict[DumpSymbol, DumpSymbol]) -> Change:
        if "schedule" in (old.kind, new.kind):
            return _change(old, new, "proved", "it is part of the transform script, and not of the program")
        if old.kind == new.kind == "data":
            change = _change(old, new, "proved", "no function uses it")
            if not new.is_private or len(earlier) == 1:
                change = _change(old, new, "unknown", "it may be used by code that this dump does not show")
            return self._judged_by_users(change, new, earlier)
        if not old.kind == new.kind == "function":
            return _change(old, new, "unknown", _why_not_compared(old, new))
        change = self._checked(old.excerpt(), new.excerpt(), new.name)
        if new.is_private and change.status in ("different", "unknown"):
            return self._judged_by_users(change, new, earlier)
        return change

    def _judged_by_users(self, change: Change, new: DumpSymbol, earlier: dict[DumpSymbol, DumpSymbol]) -> Change:
        """A pass that sees every use of a symbol may change the symbol, as long as its users behave as before."""
        siblings = [symbol for symbol in earlier if symbol.parent is new.parent and symbol is not new]
        used = {name for symbol in siblings for name in symbol.references if name != symbol.name}
        entries = [symbol for symbol in siblings if not symbol.is_private or symbol.name not in used]
        users = [entry for entry in entries if new in entry.with_what_it_uses()]
        if not users:
            return change
        if any(user.kind != "function" for user in users):
            return replace(change, status="unknown", reason="it is used by an op that is no function")
        decisive = worst([self._checked(earlier[user].excerpt(), user.excerpt(), user.name) for user in users])
        reason = f"as {decisive.symbol} uses it, {decisive.reason}"
        return replace(decisive, symbol=new.name, reason=reason)

    def _renamed(self, old: DumpSymbol, new: DumpSymbol) -> Change:
        self.readings.forget(before := old.excerpt())
        before.text = before.text.replace(f"{old.name}(", f"{new.name}(")
        change = self._checked(before, new.excerpt(), new.name)
        if change.status in ("proved", "tested"):
            return replace(change, reason=f"it was named {old.name}, and {change.reason}")
        return _change(old, new, "unknown", f"it takes the place of {old.name}, and may be another function")

    def _checked(self, before: Excerpt, after: Excerpt, function: str) -> Change:
        if self.seconds_left <= 0:
            return Change(function, "unknown", self.out_of_time, before, after)
        limits = replace(self.limits, seconds=min(self.limits.seconds, self.seconds_left))
        first, second, lines = self.readings.texts(before, after)
        with keeping(self.runs), limits.running():
            comparison = check(first, second, limits=limits, only=function, read=self.readings.read)
            if comparison.report.counterexample:
                from rewrite_core.check.running import add_grid  # which loads NumPy

                add_grid(comparison)
        report = comparison.report
        status: Status = "proved" if report.verdict == "equivalent" else report.verdict
        if status == "proved" and report.never_defined:
            status = "unknown"  # Anything may replace such a function, so the proof clears nothing.
        elif status == "unknown" and report.tested:
            status = "tested"
        elif status == "unknown" and self.seconds_left <= 0:
            report.reason = self.out_of_time
        reason, counterexample = _relocated(report.reason, lines), _relocated(report.counterexample, lines)
        return Change(function, status, reason, before, after, counterexample, function)


def _renamed(pairs: list[SymbolPair]) -> dict[DumpSymbol, DumpSymbol]:
    """The old function for each new one, where a module lost just one public function and gained just one."""
    renamed = {}
    gone = {old for old, new in pairs if old and not new}
    fresh = {new for old, new in pairs if new and not old}
    for old, new in pairs:
        if old and new:
            lost = [member for member in old.members.values() if member in gone and _is_public_function(member)]
            gained = [member for member in new.members.values() if member in fresh and _is_public_function(member)]
            if len(lost) == len(gained) == 1:
                renamed[gained[0]] = lost[0]
    return renamed


def _is_public_function(symbol: DumpSymbol) -> bool:
    return symbol.kind == "function" and not symbol.is_private


def _why_not_compared(old: DumpSymbol, new: DumpSymbol) -> str:
    if old.kind == "function":
        return "it has a body only before this pass, so there is none to compare it with"
    if new.kind == "function":
        return "it has a body only after this pass, so there is none to compare it with"
    return "it has changed, and only functions are checked"


def _added(new: DumpSymbol) -> Change:
    if new.kind == "code":
        return _change(None, new, "unknown", "it is new, and may run without being called")
    return _change(None, new, "proved", "it is new, so it matters only to the functions that use it")


def _removed(old: DumpSymbol) -> Change:
    if old.kind == "schedule":
        return _change(old, None, "proved", "it is removed, and was part of the transform script")
    if old.is_private:
        return _change(old, None, "proved", "it is removed, and was private")
    return _change(old, None, "unknown", "it is removed, but was not private")


def _change(old: DumpSymbol | None, new: DumpSymbol | None, status: Status, reason: str) -> Change:
    name = next(symbol.name for symbol in (new, old) if symbol)
    return Change(name, status, reason, old.excerpt() if old else Excerpt(), new.excerpt() if new else Excerpt())


def _relocated(value: Any, lines: list[int]) -> Any:
    """A copy of part of a report, in which each line number, as a field or in a sentence, is the log's."""

    def in_log(line: int) -> int:
        return lines[min(line, len(lines)) - 1]

    if isinstance(value, str):
        return _LINE.sub(lambda number: str(in_log(int(number[0]))), value)
    if is_dataclass(value) and not isinstance(value, type):
        parts = {part.name: _relocated(getattr(value, part.name), lines) for part in fields(value)}
        if parts.get("line"):
            parts["line"] = in_log(parts["line"])
        return replace(value, **parts)
    return value
