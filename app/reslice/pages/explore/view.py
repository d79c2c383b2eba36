"""Turns an exploration into what the explorer's templates show."""

from contextlib import suppress
from typing import Any

from reslice.pages.diff import diff_of
from reslice.pages.editors import Editor, Mark
from reslice.pages.explore import moves, python
from reslice.pages.explore.accesses import describe_accesses
from reslice.pages.explore.actions import change_input, change_view
from reslice.pages.explore.builder import describe_builder, dim_names
from reslice.pages.explore.detail import describe, draw
from reslice.pages.explore.dragging import InputSlices
from reslice.pages.explore.exhibits import Exhibit, Surroundings, opened, parcels_of
from reslice.pages.explore.exports import export_sheet
from reslice.pages.explore.state import ExploreState
from reslice.pages.explore.timeline import Entry, Timeline, timeline_of
from reslice.pages.explore.values import describe_value, parcels_of_values
from reslice.pages.tool import Action, Site, View
from rewrite_core import Exploration
from rewrite_core.diagrams.scene import LONGEST_DRAWN_CHAIN, is_drawable, scene_of_outcome, scene_of_pair
from rewrite_core.explorer.overview import group_defects
from rewrite_core.export import File
from rewrite_core.ir.graph import nearby
from rewrite_core.ir.primitives import Value
from rewrite_core.limits import LimitError
from rewrite_core.rewrite.rules import RULES_BY_NAME


def respond(state: ExploreState, action: Action, site: Site) -> View[ExploreState]:
    with site.limits.running():
        notice = change_input(state, action, site.limits)
        if state.mode == "python":
            return python.respond(state, action, site, notice)
        exploration = state.explore(site.limits)
    moves.remember_places(state, exploration)
    direction = change_view(state, action)
    trace, in_builder = exploration.trace, state.mode == "builder"
    by_hand = state.moves is not None and not state.finish
    timeline = timeline_of(exploration, by_hand)
    defects = group_defects(trace)
    failed = not trace.valid and (in_builder or not timeline.entries)
    selected = _select(state, action, exploration, timeline)
    errors = sum(diagnostic.severity == "error" and diagnostic.line > 0 for diagnostic in trace.diagnostics)
    surroundings = Surroundings(trace.summary, errors, in_builder, dim_names(state, exploration, site.limits))
    slices = InputSlices(exploration.program.document, exploration.places, in_builder)

    def exhibit_of(entry: Entry) -> Exhibit:
        draggable = slices.draggable(entry.outcome.attempt.ops)
        return Exhibit(entry.key, entry.finding, scene_of_outcome(entry.outcome), draggable)

    exhibit, drawing = selected and exhibit_of(selected), None
    with site.drawing():
        if exhibit:
            drawing = draw(exhibit.scene, exhibit.draggable, state, direction)
        elif op := _op_without_findings(exploration):
            drawing = draw(scene_of_pair(op), slices.draggable(nearby(op, LONGEST_DRAWN_CHAIN)), state, direction)
        builder = describe_builder(state, site.limits) if in_builder else None
        accesses = describe_accesses(exploration)
    context = {
        "accesses": accesses,
        "trace": trace,
        "notice": notice,
        "is_python": not in_builder and not trace.operations and python.looks_like_python(state.mlir),
        "builder": builder,
        "timeline": timeline,
        "defects": defects,
        "selected": selected,
        "by_hand": by_hand,
        "wanted_rule": state.finding if state.finding in RULES_BY_NAME else None,
        "offers": moves.offers(exploration),
        "passed_over": moves.passed_over(exploration),
        "drawing": drawing,
        "dim_names": surroundings.dim_names,
        "detail": exhibit and describe(exhibit, surroundings),
        "program": diff_of((state.mlir if trace.input is None else trace.input).split("\n"), trace.mlir.split("\n")),
    }
    editor = Editor(state.mlir)
    if not in_builder:
        marks = [entry.mark for group in timeline.groups for entry in group]
        marks += (Mark(defect.line, "bad", defect.summary, "") for group in defects for defect in group)
        editor = Editor(state.mlir, trace.diagnostics, selected.finding.lines if selected else (), marks)
    view = View(
        state,
        context,
        {"mlir": editor, "code": Editor(state.code)},
        failed,
        export_sheet(state, action, exploration, site),
    )
    view.picture = drawing.picture if drawing else None
    with site.drawing(), suppress(LimitError):
        view.parcels = parcels_of(timeline, exhibit_of, surroundings)
        if state.mode == "mlir":
            view.parcels += parcels_of_values(exploration)
    if action.verb == "svg":
        view.save_diagram(action.argument)
    elif action.verb == "download":
        view.download = File("rewritten.mlir", "text/plain", trace.mlir)
    return view


def open_parcel(state: ExploreState, action: Action, site: Site, contents: Any) -> View[ExploreState]:
    """The detail alone, for an action that changes only what is being looked at."""
    if action.verb == "value":
        line, name = action.named()
        return View(state, {"value": describe_value(contents, line.numbers(1)[0], name)}, regions=("value",))
    direction = change_view(state, action)
    exhibit, surroundings = opened(contents, state.finding)
    with site.drawing():
        drawing = draw(exhibit.scene, exhibit.draggable, state, direction)
    context = {"drawing": drawing, "dim_names": surroundings.dim_names, "detail": describe(exhibit, surroundings)}
    editor = Editor("", lines=() if surroundings.in_builder else exhibit.finding.lines)
    view = View(state, context, {"mlir": editor}, picture=drawing.picture, regions=("detail",))
    if action.verb == "svg":
        view.save_diagram(action.argument)
    return view


def _select(state: ExploreState, action: Action, exploration: Exploration, timeline: Timeline) -> Entry | None:
    """While the input has an error, the selected finding may be missing. It is then remembered."""
    if state.selected is not None and 0 <= state.selected < len(timeline.entries):
        state.finding = timeline.entries[state.selected].key
    selected = timeline.nearest(state.finding)
    if selected and action.verb in ("slice", "nudge"):
        site = exploration.places.site(action.named()[1])
        about = (e for e in [selected, *timeline.entries] if any(op.site is site for op in e.outcome.attempt.ops))
        selected = next(about, selected)
    if selected and (exploration.trace.valid or " " not in state.finding):
        state.finding = selected.key
    return selected


def _op_without_findings(exploration: Exploration) -> Value | None:
    """The op that the first available move is about, or else the last op that moves elements."""
    program = exploration.program
    ops = {program.label(site): program.op(site) for site in program.sites()}
    if available := exploration.trace.available:
        return ops[available[0].at]
    drawable = [op for op in ops.values() if is_drawable(op) and op.type.kind != "scalar"]
    return drawable[-1] if drawable else None
