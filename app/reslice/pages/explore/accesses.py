"""Whether each load, store and copy is one run, and which collapses will need a copy."""

from dataclasses import dataclass

from rewrite_core import Exploration
from rewrite_core.diagrams.addresses import draw_view
from rewrite_core.diagrams.canvas import Diagram
from rewrite_core.explorer.overview import group_accesses
from rewrite_core.rewrite.trace import AccessRuns, NeededCopy

MOST_DRAWN = 20


@dataclass(frozen=True)
class AccessGroup:
    """`numbers` are those that its dynamic sizes and strides are drawn at."""

    members: list[AccessRuns | NeededCopy]
    label: str
    tone: str
    diagram: Diagram | None
    numbers: dict[str, int]


def describe_accesses(exploration: Exploration) -> list[AccessGroup]:
    answers = exploration.answers
    found: list[AccessRuns | NeededCopy] = [*answers.data.copies, *answers.data.accesses]
    views = [*answers.copied, *answers.views]
    groups: list[AccessGroup] = []
    for indices in group_accesses(found):
        first = found[indices[0]]
        name = "the access" if isinstance(first, AccessRuns) else "its source"
        diagram, numbers = draw_view(name, views[indices[0]]) if len(groups) < MOST_DRAWN else (None, {})
        groups.append(AccessGroup([found[index] for index in indices], *_verdict(first), diagram, numbers))
    return groups


def _verdict(answer: AccessRuns | NeededCopy) -> tuple[str, str]:
    if isinstance(answer, NeededCopy):
        return "copy", "bad"
    if answer.one_run is None:
        return "it depends", "maybe"
    return ("one run", "good") if answer.one_run else ("has gaps", "bad")
