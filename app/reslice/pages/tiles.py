"""From two shapes: the reshapes that join them, and the tile sizes that pass through."""

import itertools

from reslice.api.advice import TilesRequest
from reslice.examples import Example
from reslice.pages.curl import curl_sheet
from reslice.pages.explore.cards import OpForm, SourceForm, entries_text, spaced
from reslice.pages.explore.state import ExploreState
from reslice.pages.links import encode_link
from reslice.pages.tool import Action, Hosting, PageView, Tool, ToolState
from reslice.reassociation import read_reassociation
from rewrite_core.advice.shapes import ReshapeStep, route
from rewrite_core.advice.tiles import TileTable, tile_table
from rewrite_core.diagrams.canvas import Diagram
from rewrite_core.diagrams.reassociation import draw_groups_between
from rewrite_core.ir.types import Static
from rewrite_core.syntax.entries import parse_shape

_NOT_GROUPS = "The reassociation cannot be read. Write it as [[0], [1, 2]], or leave it empty to have it inferred."


class TilesState(ToolState):
    source: str = ""
    result: str = ""
    reassociation: str = ""


def _start(_: Example | None) -> TilesState:
    return TilesState(source="192", result="4x6x8")


def _explorer_link(source: str, steps: list[ReshapeStep], hosting: Hosting) -> str | None:
    ops = [
        OpForm(op=step.op, shape=entries_text([*step.shape], "x"), groups=spaced(list(map(len, step.reassociation))))
        for step in steps
    ]
    state = ExploreState(mode="builder", source=SourceForm(shape=source), ops=ops)
    return encode_link(state.for_link, hosting.link_bytes)


def _draw(source: list[Static], steps: list[ReshapeStep]) -> list[tuple[ReshapeStep, Diagram | None]]:
    shapes = itertools.pairwise([source, *(step.shape for step in steps)])
    return [(step, draw_groups_between(*pair, step.reassociation)) for step, pair in zip(steps, shapes, strict=True)]


def _respond(state: TilesState, action: Action, hosting: Hosting) -> PageView[TilesState]:
    limits, is_inferred = hosting.limits, not state.reassociation.strip()
    groups = read_reassociation(state.reassociation)
    table = TileTable(False, _NOT_GROUPS)
    if groups is not None or is_inferred:
        table = tile_table(state.source, state.result, groups, limits)
    summary, steps = table.summary, None
    if is_inferred:  # it may take two reshapes, or none
        found = route(state.source, state.result, limits)
        summary, steps = found.summary, found.steps
    if table.op and (steps or not is_inferred):
        summary = table.summary
        steps = [ReshapeStep(table.op, table.reassociation, [*parse_shape(state.result, limits)])]
    context = {
        "table": table,
        "summary": summary,
        "steps": steps and _draw([*parse_shape(state.source, limits)], steps),
        "explorer_link": steps and _explorer_link(state.source, steps, hosting),
    }
    view = PageView(state, context, failed=steps is None)
    if action.verb == "curl":
        request = TilesRequest(source=state.source, result=state.result, reassociation=groups)
        view.sheet = curl_sheet(action.argument, hosting, "tiles", request)
    return view


TILES = Tool("tiles", "/tiles", "tiles", TilesState, _start, _respond)
