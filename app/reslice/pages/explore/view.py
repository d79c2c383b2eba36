"""Turns an exploration into what the explorer's templates show."""

from contextlib import suppress
from typing import Any

from reslice.pages.diff import diff_of
from reslice.pages.editors import Editor, Mark
from reslice.pages.explore import moves, python
from reslice.pages.explore.accesses import describe_accesses
from reslice.pages.explore.actions import change_input, change_view
from reslice.pages.explore.builder import describe_builder, dim_names
from reslice.pages.explore.detail import Drawing, describe, draw
from reslice.pages.explore.dragging import InputSlices
from reslice.pages.explore.exhibits import Exhibit, Surroundings, opened, parcels_of
from reslice.pages.explore.exports import export_sheet, rewritten_file
from reslice.pages.explore.state import ExploreState
from reslice.pages.explore.timeline import Timeline, TimelineEntry, timeline_of
from reslice.pages.explore.values import describe_value, parcels_of_values
from reslice.pages.parcels import Parcel
from reslice.pages.tool import Action, Hosting, PageView
from rewrite_core import Exploration
from rewrite_core.diagrams.scene import LONGEST_DRAWN_CHAIN, is_drawable, scene_of_outcome, scene_of_pair
from rewrite_core.explorer.overview import group_defects
from rewrite_core.ir.graph import nearby
from rewrite_core.ir.primitives import Value
from rewrite_core.limits import LimitError
from rewrite_core.rewrite.rules import RULES_BY_NAME


def respond(state: ExploreState, action: Action, hosting: Hosting) -> PageView[ExploreState]:
    with hosting.limits.running():
        notice = change_input(state, action, hosting.limits)
        if state.mode == "python":
            return python.respond(state, action, hosting, notice)
        exploration = state.explore(hosting.limits)
    moves.remember_places(state, exploration)
    view = _Results(state, action, hosting, exploration).view()
    view.context["notice"] = notice
    view.sheet = export_sheet(state, action, exploration, hosting)
    if action.verb == "download":
        view.download = rewritten_file(exploration)
    return view


class _Results:
    """All that the page shows of one exploration."""

    def __init__(self, state: ExploreState, action: Action, hosting: Hosting, exploration: Exploration) -> None:
        self.state, self.hosting, self.exploration, self.trace = state, hosting, exploration, exploration.trace
        self.direction = change_view(state, action)
        self.in_builder = state.mode == "builder"
        self.by_hand = state.moves is not None and not state.finish
        self.timeline = timeline_of(exploration, self.by_hand)
        self.selected = _select(state, action, exploration, self.timeline)
        self.defects = group_defects(self.trace)
        self.slices = InputSlices(exploration.program.document, exploration.places, self.in_builder)
        errors = sum(diagnostic.severity == "error" and diagnostic.line > 0 for diagnostic in self.trace.diagnostics)
        names = dim_names(state, exploration, hosting.limits)
        self.surroundings = Surroundings(self.trace.summary, errors, self.in_builder, names)

    def view(self) -> PageView[ExploreState]:
        state, exploration, trace = self.state, self.exploration, self.trace
        exhibit = self._exhibit(self.selected) if self.selected else None
        with self.hosting.drawing():
            builder = describe_builder(state, self.hosting.limits) if self.in_builder else None
            drawing = self._drawing(exhibit)
            accesses = describe_accesses(exploration)
        text = state.mlir if trace.input is None else trace.input
        context = {
            "trace": trace,
            "is_python": not self.in_builder and not trace.operations and python.looks_like_python(state.mlir),
            "builder": builder,
            "timeline": self.timeline,
            "selected": self.selected,
            "defects": self.defects,
            "by_hand": self.by_hand,
            "offers": moves.offers(exploration),
            "passed_over": moves.passed_over(exploration),
            "wanted_rule": state.finding if state.finding in RULES_BY_NAME else None,
            "detail": exhibit and describe(exhibit, self.surroundings),
            "drawing": drawing,
            "dim_names": self.surroundings.dim_names,
            "program": diff_of(text.split("\n"), trace.mlir.split("\n")),
            "accesses": accesses,
        }
        editors = {"mlir": self._editor(), "code": Editor(state.code)}
        failed = not trace.valid and (self.in_builder or not self.timeline.entries)
        picture = drawing.picture if drawing else None
        return PageView(state, context, editors, failed, picture=picture, parcels=self._parcels())

    def _exhibit(self, entry: TimelineEntry) -> Exhibit:
        draggable = self.slices.draggable(entry.outcome.attempt.ops)
        return Exhibit(entry.key, entry.finding, scene_of_outcome(entry.outcome), draggable)

    def _drawing(self, exhibit: Exhibit | None) -> Drawing | None:
        if exhibit:
            return draw(exhibit.scene, exhibit.draggable, self.state, self.direction)
        if op := _op_without_findings(self.exploration):
            draggable = self.slices.draggable(nearby(op, LONGEST_DRAWN_CHAIN))
            return draw(scene_of_pair(op), draggable, self.state, self.direction)
        return None

    def _editor(self) -> Editor:
        if self.in_builder:
            return Editor(self.state.mlir)
        marks = [entry.mark for group in self.timeline.groups for entry in group]
        marks += (Mark(defect.line, "bad", defect.summary, "") for group in self.defects for defect in group)
        lines = self.selected.finding.lines if self.selected else ()
        return Editor(self.state.mlir, self.trace.diagnostics, lines, marks)

    def _parcels(self) -> list[Parcel]:
        """As many as there is time for."""
        parcels = []
        with self.hosting.drawing(), suppress(LimitError):
            parcels += parcels_of(self.timeline, self._exhibit, self.surroundings)
            if not self.in_builder:
                parcels += parcels_of_values(self.exploration)
        return parcels


def open_parcel(state: ExploreState, action: Action, hosting: Hosting, contents: Any) -> PageView[ExploreState]:
    """The detail alone, for an action that changes only what is being looked at."""
    if action.verb == "value":
        line, name = action.named()
        return PageView(state, {"value": describe_value(contents, line.numbers(1)[0], name)}, regions=("value",))
    direction = change_view(state, action)
    exhibit, surroundings = opened(contents, state.finding)
    with hosting.drawing():
        drawing = draw(exhibit.scene, exhibit.draggable, state, direction)
    context = {"drawing": drawing, "dim_names": surroundings.dim_names, "detail": describe(exhibit, surroundings)}
    editor = Editor("", lines=() if surroundings.in_builder else exhibit.finding.lines)
    return PageView(state, context, {"mlir": editor}, picture=drawing.picture, regions=("detail",))


def _select(state: ExploreState, action: Action, exploration: Exploration, timeline: Timeline) -> TimelineEntry | None:
    """While the input has an error, the selected finding may be missing. It is then remembered."""
    if state.selected is not None and 0 <= state.selected < len(timeline.entries):
        state.finding = timeline.entries[state.selected].key
    selected = timeline.nearest(state.finding)
    if selected and action.verb in ("slice", "nudge"):
        slice_ = exploration.places.site(action.named()[1])
        about = (e for e in [selected, *timeline.entries] if any(op.site is slice_ for op in e.outcome.attempt.ops))
        selected = next(about, selected)
    if selected and (exploration.trace.valid or " " not in state.finding):
        state.finding = selected.key
    return selected


def _op_without_findings(exploration: Exploration) -> Value | None:
    """The op that the first available move is about, or else the last op that moves elements."""
    program = exploration.program
    ops = {program.label(at): program.op(at) for at in program.sites()}
    if available := exploration.trace.available:
        return ops[available[0].at]
    drawable = [op for op in ops.values() if is_drawable(op) and op.type.kind != "scalar"]
    return drawable[-1] if drawable else None
