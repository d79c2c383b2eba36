"""The explorer's third input: a NumPy or PyTorch expression, step by step."""

import re

from reslice.api.views import ViewsRequest
from reslice.pages.curl import curl_sheet
from reslice.pages.editors import Editor, Mark
from reslice.pages.explore.state import ExploreState
from reslice.pages.tool import Action, Hosting, PageView, Sheet
from rewrite_core.diagrams.picture import Picture
from rewrite_core.diagrams.views import draw_steps
from rewrite_core.export import Export, File
from rewrite_core.views import ViewStep, read_views
from rewrite_core.views.text import as_tuple, outcome_of

FIRST_CODE = "x = np.zeros((8, 16))\nx[:, :12].reshape(-1)\n"
_PYTHON = re.compile(r"(?<![\w\"!#.])(?:np|numpy|torch)\.(?:random\.)?(?:zeros|ones|empty|randn?|arange)\(")
_LONGEST_PASTE = 20_000


def looks_like_python(text: str) -> bool:
    return len(text) <= _LONGEST_PASTE and bool(_PYTHON.search(text))


def tone_of(step: ViewStep) -> str:
    if step.view:
        return "good"
    return "maybe" if step.condition else "bad"


def respond(state: ExploreState, action: Action, hosting: Hosting, notice: str | None) -> PageView[ExploreState]:
    found = read_views(state.code, hosting.limits)
    report = found.report
    with hosting.drawing():
        pictures = draw_steps(found.arrays)
    faulty = [step for step in report.steps if not step.view]
    marks = [Mark(step.line, tone_of(step), f"{step.code} {outcome_of(step)}", "") for step in faulty]
    tones = {"bad"} if not report.valid else set(map(tone_of, report.steps))
    context = {
        "report": report,
        "rows": [
            (step, tone_of(step), outcome_of(step), drawn) for step, drawn in zip(report.steps, pictures, strict=True)
        ],
        "tone": next(tone for tone in ("bad", "maybe", "good") if tone in tones),
        "notice": notice,
        "as_tuple": as_tuple,
    }
    editors = {"mlir": Editor(state.mlir), "code": Editor(state.code, report.diagnostics, marks=marks)}
    view = PageView(state, context, editors, failed=not report.valid and action.verb != "mode", folder="explore/python")
    drawn_faults = (drawn for step, drawn in zip(report.steps, pictures, strict=True) if not step.view)
    view.picture = Picture({}, addresses=[drawn.diagram for drawn in drawn_faults if drawn])
    if action.verb == "curl":
        view.sheet = curl_sheet(action.argument, hosting, "views", ViewsRequest.model_construct(code=state.code))
    elif action.verb == "output":
        view.sheet = Sheet("The steps as MLIR", Export([File("views.mlir", "text/plain", report.mlir)]))
    return view
