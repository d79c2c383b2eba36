"""Writes a refusal's suggestion into the input, and leaves the other findings' lines as they are."""

import zlib
from collections.abc import Iterator

from reslice.pages.explore.modes import open_in_builder
from reslice.pages.explore.state import ExploreState
from reslice.pages.explore.timeline import TimelineEntry, timeline_of
from reslice.pages.forms import GoneError
from rewrite_core import Exploration, Limits
from rewrite_core.diagnostics import apply_edits
from rewrite_core.explorer.overview import without_names
from rewrite_core.explorer.plan import ChosenMove
from rewrite_core.ir.graph import cone
from rewrite_core.rewrite.engine import Outcome
from rewrite_core.rewrite.trace import Refusal, Suggestion


def apply_suggestion(state: ExploreState, key: str, wanted: str, limits: Limits) -> None:
    """`wanted` is from `name_of`. A suggestion edits the rewritten text, so only the steps that it needs are made."""
    rule = key.partition(" ")[0]
    for moves in _moves_to_try(state, key, limits):
        rules = [rule, *(move.rule for move in moves)]
        partial = state.model_copy(update={"moves": moves, "finish": False, "rules": rules}).explore(limits)
        entry = timeline_of(partial, chosen_by_hand=False).nearest(key)
        if entry and isinstance(entry.finding, Refusal) and entry.finding.rule == rule and entry.stems_from(key):
            for suggestion in entry.finding.suggestions:
                if name_of(suggestion, entry.finding) == wanted:
                    _take_text(state, apply_edits(partial.trace.mlir, suggestion.edits), moves, limits)
                    state.finding = key
                    return
    raise GoneError


def name_of(suggestion: Suggestion, refusal: Refusal) -> str:
    """The same wherever the refused ops are the same, whatever names earlier steps gave them."""
    return f"{suggestion.kind}.{zlib.crc32(without_names(refusal.before).encode()):x}"


def _moves_to_try(state: ExploreState, key: str, limits: Limits) -> Iterator[list[ChosenMove]]:
    yield []
    exploration = state.explore(limits)
    for entry in timeline_of(exploration, chosen_by_hand=False).entries:
        if entry.key == key:
            for steps in _steps_to_try(entry, exploration):
                yield [ChosenMove(step.attempt.rule.name, "", exploration.places.of(step.site)) for step in steps]


def _steps_to_try(entry: TimelineEntry, exploration: Exploration) -> Iterator[list[Outcome]]:
    """Those among the finding's own lines; all that lead to it; and all."""
    positions = {value.site.position for value in cone([entry.outcome.attempt.op]) if value.site}
    needed: set[int] = set()
    for number, step in reversed(list(enumerate(exploration.steps))):
        after = step.attempt.after
        # An op that was folded away is no longer above the finding, but the value that took its place is.
        if step.site.position in positions or (after and after.site and after.site.position in positions):
            needed.add(number)
            positions |= {op.site.position for op in step.attempt.ops if op.site}
    first, last = min(entry.finding.lines), max(entry.finding.lines)
    near = {number for number in needed if first <= exploration.trace.steps[number].line <= last}
    for numbers in dict.fromkeys(map(frozenset, (near, needed, range(len(exploration.steps))))):
        if numbers:
            yield [exploration.steps[number] for number in sorted(numbers)]


def _take_text(state: ExploreState, text: str, written: list[ChosenMove], limits: Limits) -> None:
    was_in_builder = state.mode == "builder"
    state.mode, state.mlir, state.values = "mlir", text, {}
    done = {(move.rule, move.place) for move in written}
    if state.moves is not None:
        state.moves = [move for move in state.moves if (move.rule, move.place) not in done]
    if was_in_builder:
        open_in_builder(state, limits)
