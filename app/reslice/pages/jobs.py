"""What a worker does for a page."""

from typing import Any

from pydantic import ValidationError

from reslice.examples import Example, gallery
from reslice.pages.check import CHECK
from reslice.pages.explore import EXPLORE
from reslice.pages.forms import FormError, as_the_editor_has_it, read_form
from reslice.pages.links import LinkError, decode_link
from reslice.pages.parcels import unseal
from reslice.pages.templating import compile_templates, render
from reslice.pages.tiles import TILES
from reslice.pages.tool import Action, Hosting, PageView, State, Tool
from reslice.pages.track import TRACK
from reslice.workers import RefusedError

TOOLS: dict[str, Tool[Any]] = {tool.name: tool for tool in (EXPLORE, CHECK, TRACK, TILES)}
# These bring a whole new input, so the old picture must go even if that input has errors.
_OPENING_VERBS = ("link", "example", "restore", "file")

compile_templates()  # before the workers are forked, so that none pays for it in a request


def page(name: str, example: str, hosting: Hosting) -> str:
    tool = TOOLS[name]
    try:
        found = _example(tool, example)
        view = tool.respond(tool.start(found), Action(), hosting)
    except FormError as error:
        raise RefusedError(404, str(error)) from None
    view.context["example"] = found
    posted = {field: editor.text for field, editor in view.editors.items()}
    return _render(f"{name}/page", tool, view, hosting, posted, stale=False)


def update(name: str, body: bytes, hosting: Hosting) -> str:
    tool = TOOLS[name]
    try:
        fields = read_form(body)
        action = Action(*str(fields.pop("action", "show")).split(":", 1))
        parcel = fields.pop("parcel", None)
        state = _state(tool, action, fields, hosting)
        if parcel and tool.open_parcel:
            return _from_parcel(tool, state, action, hosting, unseal(str(parcel)))
        view = tool.respond(state, action, hosting)
        view.save_diagram_if_asked(action)
    except (FormError, LinkError) as error:
        raise RefusedError(422, str(error)) from None
    # Changes count lines as the editor does. If it holds anything else, it gets the whole text.
    posted = {
        field: text
        for field in view.editors
        if isinstance(text := fields.get(field), str) and text == as_the_editor_has_it(text)
    }
    return _render("update", tool, view, hosting, posted, stale=view.failed and action.verb not in _OPENING_VERBS)


def _from_parcel(tool: Tool[State], state: State, action: Action, hosting: Hosting, contents: Any) -> str:
    assert tool.open_parcel
    try:
        view = tool.open_parcel(state, action, hosting, contents)
        view.save_diagram_if_asked(action)
        return _render("update", tool, view, hosting, dict.fromkeys(view.editors, ""), stale=False)
    except (ArithmeticError, AssertionError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise FormError("The parcel is damaged, or from another version of Reslice. Reload the page.") from None


def read_link(tool: Tool[State], link: str, most_bytes: int) -> State:
    """Raises only `LinkError`."""
    try:
        return tool.state.model_validate_json(decode_link(link, most_bytes))
    except ValidationError:
        raise LinkError("This link is not for this page.") from None


def _state(tool: Tool[State], action: Action, fields: dict[str, Any], hosting: Hosting) -> State:
    if action.verb == "link":
        return read_link(tool, action.argument, hosting.link_bytes)
    if action.verb == "example":
        return tool.start(_example(tool, action.argument))
    try:
        return tool.state.model_validate(fields)
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(map(str, problem["loc"]))
        raise FormError(f"The form's field {field:.60} is wrong: {problem['msg']}.") from None


def _example(tool: Tool[State], name: str) -> Example | None:
    """Without a name, the tool's first example."""
    example = next((e for e in gallery() if e.tool_endpoint == tool.endpoint and name in ("", e.id)), None)
    if name and not example:
        raise FormError("The gallery has no such example.")
    return example


def _render(
    template: str, tool: Tool[State], view: PageView[State], hosting: Hosting, posted: dict[str, str], stale: bool
) -> str:
    whole = view.regions is None
    reply = {
        "whole": whole,
        "stale": stale,
        "editors": {field: editor.reply(posted.get(field)) for field, editor in view.editors.items()},
        "download": view.download and vars(view.download),
        "parcels": [vars(parcel) for parcel in view.parcels],
    }
    regions = tool.regions if view.regions is None else view.regions
    shared = {"tool": tool, "hosting": hosting, "reply": reply, "state": view.state, "sheet": view.sheet}
    shared["folder"] = view.folder or tool.name
    shown = [region for region in regions if not (stale and region == "results")]
    return render(template, **view.context, **shared, editors=view.editors, regions=shown)
