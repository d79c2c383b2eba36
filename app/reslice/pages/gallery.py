"""The gallery page, whose cards each show a diagram of their example."""

import functools

from reslice.examples import Example, catalogue, gallery
from reslice.pages.explore import EXPLORE
from reslice.pages.explore.state import ExploreState
from reslice.pages.jobs import TOOLS
from reslice.pages.templating import render
from reslice.pages.tool import Action, Hosting
from rewrite_core import Limits
from rewrite_core.diagrams.canvas import Diagram

WIDEST_COVER, TALLEST_COVER = 510, 250
_TOOLS_BY_ENDPOINT = {tool.endpoint: tool for tool in TOOLS.values()}


def gallery_page(hosting: Hosting) -> str:
    paths = {endpoint: tool.path for endpoint, tool in _TOOLS_BY_ENDPOINT.items()}
    examples = [example for example in gallery() if not example.rule]
    return render("gallery", hosting=hosting, examples=examples, covers=_covers(), rules=catalogue(), paths=paths)


@functools.cache
def _covers() -> dict[str, Diagram | None]:
    return {example.id: _cover(example) for example in gallery() if not example.rule}


def _cover(example: Example) -> Diagram | None:
    """For a tool that draws nothing itself, the explorer draws the example's MLIR."""
    tool, hosting = _TOOLS_BY_ENDPOINT[example.tool_endpoint], Hosting("", "", Limits(), 0)
    picture = tool.respond(tool.start(example), Action(), hosting).picture
    if not picture and "mlir" in example.request:
        picture = EXPLORE.respond(ExploreState(mlir=example.request["mlir"]), Action(), hosting).picture
    if not picture:
        return None
    strips = [
        drawn.strip for drawn in picture.groups if drawn.strip and (drawn.group.blame or len(picture.groups) == 1)
    ]
    # The result is left out, since all of it is filled.
    grids = [grid.diagram for grid in reversed(picture.grids.get("before", [])[:-1])]
    choices = [*strips, *picture.addresses[::-1], *picture.reassociations, *grids, *picture.chains.values()]
    fitting = (diagram for diagram in choices if diagram.width <= WIDEST_COVER and diagram.height <= TALLEST_COVER)
    return next(fitting, choices[0] if choices else None)
