"""The replacement search."""

from reslice.api.track import TrackRequest
from reslice.examples import Example
from reslice.pages.curl import curl_sheet
from reslice.pages.editors import Editor
from reslice.pages.forms import EditorText
from reslice.pages.tool import Action, Hosting, PageView, Tool, ToolState, lines_of
from rewrite_core import Limits
from rewrite_core.tracking import Search, track


class TrackState(ToolState):
    mlir: EditorText = ""
    replaced: str = ""
    replacements: str = ""

    def search(self, limits: Limits) -> Search:
        return track(self.mlir, self.replaced, self.replacements, limits)


def _start(example: Example | None) -> TrackState:
    assert example
    request = TrackRequest.model_validate(example.request)
    replaced, replacements = (", ".join(lines_of(names)) for names in (request.replaced, request.replacements))
    return TrackState(mlir=request.mlir, replaced=replaced, replacements=replacements)


def _respond(state: TrackState, action: Action, hosting: Hosting) -> PageView[TrackState]:
    with hosting.limits.running():
        if action.verb == "fix":
            editor = Editor(state.mlir, state.search(hosting.limits).diagnostics)
            state.mlir = editor.fixed(action.argument.removeprefix("mlir:"))
        search = state.search(hosting.limits)
    editor = Editor(state.mlir, search.diagnostics, sorted({hop.op.line for hop in search.hops if hop.op}))
    view = PageView(state, {"search": search}, {"mlir": editor}, failed=not search.hops)
    if action.verb == "curl":
        view.sheet = curl_sheet(action.argument, hosting, "track", TrackRequest(**state.model_dump()))
    return view


TRACK = Tool("track", "/track", "track", TrackState, _start, _respond, ("status", "options", "results"))
