"""The detail pane: one finding in words and diagrams."""

from dataclasses import dataclass
from typing import Any

from reslice.pages.diff import diff_of
from reslice.pages.explore.answers import outcome_of, three_answers
from reslice.pages.explore.dragging import Draggable, Handle, find_handle
from reslice.pages.explore.exhibits import Exhibit, Surroundings
from reslice.pages.explore.state import ExploreState
from reslice.pages.explore.suggestions import name_of
from rewrite_core.diagrams.picture import Picture, draw_scene
from rewrite_core.diagrams.scene import Scene
from rewrite_core.explorer.overview import Said
from rewrite_core.rewrite.rules import RULES_BY_NAME
from rewrite_core.rewrite.trace import Refusal, Step

LONGEST_HEADLINE = 400


@dataclass(frozen=True)
class Drawing:
    picture: Picture
    handles: list[Handle | None]  # for each grid of the side before


def draw(scene: Scene, draggable: list[Draggable], state: ExploreState, direction: int) -> Drawing:
    picture = draw_scene(scene, state.values, direction=direction)
    if state.values:  # so that moving one slider leaves the others where they are
        shown = {slider.name: slider.value for slider in picture.sliders if abs(slider.value) < 2**63}
        state.values = {name: shown[name] for name in [*state.values, *shown] if name in shown}
    return Drawing(picture, [find_handle(scene, grid, draggable) for grid in picture.grids.get("before", ())])


def describe(exhibit: Exhibit, surroundings: Surroundings) -> dict[str, Any]:
    """`said` starts with what stands above the checks, so that they do not repeat it."""
    finding = exhibit.finding
    refusal = finding if isinstance(finding, Refusal) else None
    answers = three_answers(finding, surroundings.errors)
    said = Said(*(answer.explanation for answer in answers), *(group.summary for group in finding.groups))
    if len(surroundings.summary) <= LONGEST_HEADLINE:
        said.is_new(surroundings.summary)
    label, tone = outcome_of(finding)
    before = finding.before.splitlines()
    return {
        "key": exhibit.key,
        "label": label,
        "tone": tone,
        "finding": finding,
        "refusal": refusal,
        "suggestions": [(name_of(each, refusal), each) for each in refusal.suggestions] if refusal else [],
        "rule": RULES_BY_NAME[finding.rule],
        "answers": answers,
        "said": said,
        "ops": diff_of(before, finding.after.splitlines(), context=len(before)) if isinstance(finding, Step) else None,
    }
