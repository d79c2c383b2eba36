"""Turns an exploration into what the explorer's templates show."""

from reslice.pages.diff import diff_of
from reslice.pages.editors import Editor, Mark
from reslice.pages.explore import moves
from reslice.pages.explore.actions import change_input, change_view
from reslice.pages.explore.builder import describe_builder, dim_names
from reslice.pages.explore.detail import Headline, describe, draw
from reslice.pages.explore.dragging import InputSlices
from reslice.pages.explore.exports import export_sheet
from reslice.pages.explore.state import ExploreState
from reslice.pages.explore.timeline import Entry, Timeline, timeline_of
from reslice.pages.tool import Action, Site, View
from rewrite_core import Exploration
from rewrite_core.diagrams.scene import Scene, scene_of_outcome, scene_of_pair
from rewrite_core.explorer.overview import group_defects
from rewrite_core.export import File
from rewrite_core.ir.primitives import Derived, Dim
from rewrite_core.rewrite.rules import RULES_BY_NAME


def respond(state: ExploreState, action: Action, site: Site) -> View[ExploreState]:
    with site.limits.running():
        notice = change_input(state, action, site.limits)
        exploration = state.explore(site.limits)
    moves.remember_places(state, exploration)
    direction = change_view(state, action)
    trace, in_builder = exploration.trace, state.mode == "builder"
    by_hand = state.moves is not None and not state.finish
    timeline = timeline_of(exploration, by_hand)
    defects = group_defects(trace)
    failed = not trace.valid and (in_builder or not timeline.entries)
    selected = _select(state, action, exploration, timeline)
    headline = Headline(trace.summary, sum(d.severity == "error" and d.line > 0 for d in trace.diagnostics))
    slices = InputSlices(exploration.program.document, exploration.places, in_builder)
    with site.drawing():
        scene = scene_of_outcome(selected.outcome) if selected else _scene_without_findings(exploration)
        drawing = draw(scene, slices.draggable(scene), state, direction) if scene else None
        builder = describe_builder(state, site.limits) if in_builder else None
    context = {
        "trace": trace,
        "notice": notice,
        "builder": builder,
        "timeline": timeline,
        "defects": defects,
        "selected": selected,
        "by_hand": by_hand,
        "wanted_rule": state.finding if state.finding in RULES_BY_NAME else None,
        "offers": moves.offers(exploration),
        "passed_over": moves.passed_over(exploration),
        "drawing": drawing,
        "dim_names": dim_names(state, exploration, site.limits),
        "detail": selected and describe(selected.finding, selected.key, headline),
        "program": diff_of((state.mlir if trace.input is None else trace.input).split("\n"), trace.mlir.split("\n")),
    }
    editor = Editor(state.mlir)
    if not in_builder:
        marks = [entry.mark for group in timeline.groups for entry in group]
        marks += (Mark(defect.line, "bad", defect.summary, "") for group in defects for defect in group)
        editor = Editor(state.mlir, trace.diagnostics, selected.finding.lines if selected else (), marks)
    view = View(state, context, {"mlir": editor}, failed, export_sheet(state, action, exploration, site))
    view.picture = drawing.picture if drawing else None
    if action.verb == "svg":
        view.save_diagram(action.argument)
    elif action.verb == "download":
        view.download = File("rewritten.mlir", "text/plain", trace.mlir)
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


def _scene_without_findings(exploration: Exploration) -> Scene | None:
    """The op that the first available move is about, or else the last op."""
    program = exploration.program
    ops = {program.label(site): program.op(site) for site in program.sites()}
    if available := exploration.trace.available:
        return scene_of_pair(ops[available[0].at])
    drawable = [op for op in ops.values() if isinstance(op, Derived) and not isinstance(op, Dim)]
    return scene_of_pair(drawable[-1]) if drawable else None
