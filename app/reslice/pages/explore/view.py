"""Turns an exploration into what the explorer's templates show."""

import difflib
from collections import Counter
from dataclasses import dataclass
from typing import Any

from reslice.pages.explore import timeline
from reslice.pages.explore.actions import Session
from reslice.pages.explore.builder import describe_builder
from reslice.pages.explore.dragging import Handle, find_handle
from reslice.pages.explore.exports import export_sheet
from reslice.pages.explore.state import ExploreState
from reslice.pages.tool import Action, Editor, Site, View
from rewrite_core import Exploration
from rewrite_core.diagrams.picture import Picture, draw_scene
from rewrite_core.diagrams.scene import Scene, scene_of_outcome, scene_of_pair
from rewrite_core.ir.ops import Derived, Dim
from rewrite_core.rewrite.rules import RULES_BY_NAME
from rewrite_core.rewrite.trace import Finding, Refusal, Step


@dataclass(frozen=True)
class Drawing:
    picture: Picture
    handles: list[Handle | None]  # for each grid of the side before


def respond(state: ExploreState, action: Action, site: Site) -> View[ExploreState]:
    session = Session(state, action, site.limits)
    with site.limits.running():
        exploration = session.run()
    trace = exploration.trace
    order = timeline.timeline_order(trace, by_line=state.moves is None)
    if state.selected not in order:
        state.selected = order[0] if order else 0
    finding = timeline.findings(trace)[state.selected] if order else None
    failed = not trace.valid and (state.mode == "builder" or not order)
    with site.drawing():
        drawing = _draw(exploration, state, bool(finding))
        builder = describe_builder(state, site.limits) if state.mode == "builder" else None
    sheet = export_sheet(state, action, exploration, site)
    functions = timeline.entries_by_function(trace, order)
    context = {
        "trace": trace,
        "notice": session.notice,
        "builder": builder,
        "functions": functions,
        "outcomes": Counter(entry.outcome for _, entries in functions for entry in entries),
        "beyond_llvm": sum(entry.beyond_llvm for _, entries in functions for entry in entries),
        "place": order.index(state.selected) if order else 0,
        "total": len(order),
        "drawing": drawing,
        "detail": finding and _detail(finding, state.selected, exploration),
    }
    editor = Editor(state.mlir, trace.diagnostics, finding.lines if finding else ())
    view = View(state, context, {"mlir": editor if state.mode == "mlir" else Editor(state.mlir)}, failed, sheet)
    if action.verb == "svg":
        view.save_diagram(drawing.picture if drawing else None, action.argument)
    return view


def _scene(exploration: Exploration, selected: int | None) -> Scene | None:
    """With nothing to select, the op that the first available move is about, or else the last op."""
    if selected is not None:
        return scene_of_outcome([*exploration.steps, *exploration.refusals][selected])
    program = exploration.program
    ops = {program.label(site): program.op(site) for site in program.sites()}
    drawable = [op for op in ops.values() if isinstance(op, Derived) and not isinstance(op, Dim)]
    movable = [ops[move.at] for move in exploration.trace.available[:1]]
    return next((scene_of_pair(op) for op in movable or drawable[-1:]), None)


def _draw(exploration: Exploration, state: ExploreState, has_selection: bool) -> Drawing | None:
    scene = _scene(exploration, state.selected if has_selection else None)
    if not scene:
        return None
    picture = draw_scene(scene, state.values)
    if state.values:  # so that moving one slider leaves the others where they are
        shown = {slider.name: slider.value for slider in picture.sliders if abs(slider.value) < 2**63}
        state.values = {name: shown[name] for name in [*state.values, *shown] if name in shown}
    document, in_builder = exploration.program.document, state.mode == "builder"
    return Drawing(
        picture, [find_handle(scene, grid, document, in_builder) for grid in picture.grids.get("before", ())]
    )


def _detail(finding: Finding, index: int, exploration: Exploration) -> dict[str, Any]:
    after = finding.after if isinstance(finding, Step) else finding.before
    return {
        "entry": timeline.entry(index, finding),
        "finding": finding,
        "refusal": finding if isinstance(finding, Refusal) else None,
        "rule": RULES_BY_NAME[finding.rule],
        "answers": timeline.three_answers(finding, exploration.trace),
        "diff": _diff(finding.before.splitlines(), after.splitlines()),
    }


def _diff(before: list[str], after: list[str]) -> list[tuple[str, str]]:
    """Each line with its mark: "-", "+" or a space."""
    lines = []
    for kind, start, end, new_start, new_end in difflib.SequenceMatcher(None, before, after).get_opcodes():
        lines += [(" " if kind == "equal" else "-", line) for line in before[start:end]]
        lines += [("+", line) for line in after[new_start:new_end] if kind != "equal"]
    return lines
