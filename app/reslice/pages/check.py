"""The two-pane checker."""

from reslice.api.check import CheckRequest
from reslice.examples import Example
from reslice.pages.curl import curl_sheet
from reslice.pages.forms import EditorText
from reslice.pages.tool import Action, Editor, Site, Tool, ToolState, View, apply_fix, lines_of, pick
from rewrite_core import Limits
from rewrite_core.check import Comparison, Report
from rewrite_core.diagrams.picture import Picture, draw_scene
from rewrite_core.diagrams.scene import scene_of_pair
from rewrite_core.syntax.diagnostic import Diagnostic

SIDES = ("before", "after")


class CheckState(ToolState):
    before: EditorText = ""
    after: EditorText = ""
    assume: str = ""

    @property
    def request(self) -> CheckRequest:
        return CheckRequest(before=self.before, after=self.after, assume=lines_of(self.assume))


def _start(example: Example | None) -> CheckState:
    request = CheckRequest.model_validate(example.request if example else {"before": ""})
    return CheckState(before=request.before, after=request.after or "", assume="\n".join(lines_of(request.assume)))


def _diagnostics(report: Report, side: str) -> list[Diagnostic]:
    return [diagnostic for diagnostic in report.diagnostics if diagnostic.side == side]


def _act(state: CheckState, action: Action, limits: Limits) -> None:
    match action.verb:
        case "swap":
            state.before, state.after = state.after, state.before
        case "assume":
            found = state.request.compare(limits).report.assumption
            state.assume = "\n".join(lines_of([state.assume, found or ""]))
        case "fix":
            editor, diagnostic, fix = action.numbers(3)
            side = pick(SIDES, editor)
            diagnostics = _diagnostics(state.request.compare(limits).report, side)
            setattr(state, side, apply_fix(getattr(state, side), diagnostics, diagnostic, fix))


def _draw(comparison: Comparison, site: Site) -> Picture | None:
    example = comparison.report.counterexample
    if not example or not comparison.before:
        return None
    marked = tuple(example.index) if example.kind == "element" and example.index is not None else None
    with site.drawing():
        return draw_scene(scene_of_pair(comparison.before, comparison.after), {}, marked)


def _respond(state: CheckState, action: Action, site: Site) -> View[CheckState]:
    with site.limits.running():
        _act(state, action, site.limits)
        comparison = state.request.compare(site.limits)
    report, picture = comparison.report, _draw(comparison, site)
    editors = {side: Editor(getattr(state, side), _diagnostics(report, side)) for side in SIDES}
    if example := report.counterexample:
        second = "after" if state.after.strip() else "before"
        for side, seen in (("before", example.before), (second, example.after)):
            editors[side].lines = sorted({*editors[side].lines, *filter(None, [seen.line])})
    view = View(state, {"report": report, "picture": picture, "editors": editors}, editors, failed=not report.valid)
    if action.verb == "curl":
        view.sheet = curl_sheet(action.argument, site, "check", state.request)
    elif action.verb == "svg":
        view.save_diagram(picture, action.argument)
    return view


CHECK = Tool("check", "/check", "check", CheckState, _start, _respond, ("status", "between", "options", "results"))
