"""The two-pane checker."""

import re

from reslice.api.check import CheckRequest
from reslice.examples import Example
from reslice.pages.curl import curl_sheet
from reslice.pages.editors import Editor
from reslice.pages.forms import EditorText, GoneError
from reslice.pages.tool import Action, Hosting, PageView, Sheet, Tool, ToolState, lines_of, with_lines
from rewrite_core import Limits
from rewrite_core.check import Report
from rewrite_core.check.report import FunctionVerdict
from rewrite_core.diagrams.picture import draw_counterexample
from rewrite_core.export import reproducer

SIDES = ("before", "after")
# The last form is how a generic function is named.
_SIDE_NAME = re.compile(r'(?:(?<=@)|(?<=@")|(?<=sym_name = "))(src|tgt)(?![\w$.])')


class CheckState(ToolState):
    before: EditorText = ""
    after: EditorText = ""
    assume: str = ""

    @property
    def request(self) -> CheckRequest:
        return CheckRequest(before=self.before, after=self.after, assume=lines_of(self.assume))

    @property
    def has_one_text(self) -> bool:
        return not self.after.strip()

    def swap(self) -> None:
        if self.has_one_text and _SIDE_NAME.search(self.before):
            self.before = _SIDE_NAME.sub(lambda name: "tgt" if name[1] == "src" else "src", self.before)
        else:
            self.before, self.after = self.after, self.before


def _start(example: Example | None) -> CheckState:
    assert example
    request = CheckRequest.model_validate(example.request)
    return CheckState(before=request.before, after=request.after or "", assume="\n".join(lines_of(request.assume)))


def _editor(state: CheckState, report: Report, side: str) -> Editor:
    return Editor(getattr(state, side), [diagnostic for diagnostic in report.diagnostics if diagnostic.side == side])


def _act(state: CheckState, action: Action, limits: Limits) -> None:
    match action.verb:
        case "swap":
            state.swap()
        case "assume":
            state.assume = with_lines(state.assume, action.argument)
        case "fix":
            side, _, name = action.argument.partition(":")
            if side not in SIDES:
                raise GoneError
            setattr(state, side, _editor(state, state.request.compare(limits).report, side).fixed(name))


def _listed_functions(report: Report) -> list[FunctionVerdict]:
    """What lies outside the functions counts as equivalent even with nothing to compare, so it gets no tick."""
    parts = [part for part in report.functions if part.name or part.verdict != "equivalent" or part.never_defined]
    return parts if len(parts) > 1 else []


def _respond(state: CheckState, action: Action, hosting: Hosting) -> PageView[CheckState]:
    with hosting.limits.running():
        _act(state, action, hosting.limits)
        comparison = state.request.compare(hosting.limits)
    with hosting.drawing():
        picture = draw_counterexample(comparison)
    report = comparison.report
    editors = {side: _editor(state, report, side) for side in SIDES}
    second = "before" if state.has_one_text else "after"
    if example := report.counterexample:
        for side, seen in (("before", example.before), (second, example.after)):
            if seen.line:
                editors[side].lines = sorted({*editors[side].lines, seen.line})
    context = {"report": report, "picture": picture, "functions": _listed_functions(report), "second": second}
    view = PageView(state, context, editors, failed=not report.valid, picture=picture)
    if action.verb == "curl":
        view.sheet = curl_sheet(action.argument, hosting, "check", state.request)
    elif action.verb == "reproducer":
        view.sheet = Sheet("The counterexample, for mlir-runner", reproducer(comparison, hosting.limits))
    return view


CHECK = Tool("check", "/check", "check", CheckState, _start, _respond, ("status", "between", "options", "results"))
