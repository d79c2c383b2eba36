"""What a worker does for a page. A problem with the request comes back as a `Rejection`."""

from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from reslice.examples import Example, gallery
from reslice.pages.check import CHECK
from reslice.pages.explore import EXPLORE
from reslice.pages.forms import FormError, read_form
from reslice.pages.links import LinkError, decode_link, encode_link
from reslice.pages.templating import compile_templates, render
from reslice.pages.tiles import TILES
from reslice.pages.tool import Action, Site, State, Tool, View
from reslice.pages.track import TRACK

TOOLS: dict[str, Tool[Any]] = {tool.name: tool for tool in (EXPLORE, CHECK, TRACK, TILES)}
# These bring a whole new state, so the old picture must go even if the new input has errors.
_OPENING_VERBS = ("link", "example", "restore")

compile_templates()  # before the workers are forked, so that none pays for it in a request


@dataclass(frozen=True)
class Rejection:
    status: int
    detail: str


def page(name: str, example: str, site: Site) -> str | Rejection:
    tool = TOOLS[name]
    try:
        found = _example(tool, example)
        view = tool.respond(tool.start(found), Action(), site)
    except FormError as error:
        return Rejection(404, str(error))
    view.context["example"] = found
    return _render(f"{name}/page", tool, view, site, set(), stale=False)


def update(name: str, body: bytes, site: Site) -> str | Rejection:
    tool = TOOLS[name]
    try:
        fields = read_form(body)
        action = Action(*str(fields.pop("action", "show")).split(":", 1))
        state = _state(tool, action, fields, site)
        view = tool.respond(state, action, site)
    except (FormError, LinkError) as error:
        return Rejection(422, str(error))
    opening = action.verb in _OPENING_VERBS
    changed = {field for field, editor in view.editors.items() if opening or editor.text != fields.get(field)}
    return _render("update", tool, view, site, changed, stale=view.failed and not opening)


def read_link(tool: Tool[State], link: str, most_bytes: int) -> State:
    """Raises only `LinkError`."""
    try:
        return tool.state.model_validate_json(decode_link(link, most_bytes))
    except ValidationError:
        raise LinkError("This link is not for this page.") from None


def _state(tool: Tool[State], action: Action, fields: dict[str, Any], site: Site) -> State:
    if action.verb == "link":
        return read_link(tool, action.argument, site.link_bytes)
    if action.verb == "example":
        return tool.start(_example(tool, action.argument))
    try:
        return tool.state.model_validate(fields)
    except ValidationError as error:
        problem = error.errors()[0]
        raise FormError(
            f"The form's field {'.'.join(map(str, problem['loc'])):.60} is wrong: {problem['msg']}."
        ) from None


def _example(tool: Tool[State], name: str) -> Example | None:
    """Without a name, the tool's first example."""
    example = next((e for e in gallery() if e.endpoint == tool.endpoint and name in ("", e.id)), None)
    if name and not example:
        raise FormError("The gallery has no such example.")
    return example


def _render(template: str, tool: Tool[State], view: View[State], site: Site, changed: set[str], stale: bool) -> str:
    editors = {
        field: {
            "text": editor.text if field in changed else None,
            "lines": list(editor.lines),
            "diagnostics": [
                [d.severity, d.line, d.column, d.message, [fix.label for fix in d.fixes]] for d in editor.diagnostics
            ],
        }
        for field, editor in view.editors.items()
    }
    link = encode_link(view.state.link_json().encode(), site.link_bytes)
    reply = {"link": link, "editors": editors, "download": view.download and vars(view.download)}
    shared = {"tool": tool, "site": site, "reply": reply, "stale": stale}
    return render(template, **view.context, **shared, state=view.state, sheet=view.sheet)
