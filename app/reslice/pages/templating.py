"""The Jinja environment."""

import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from rewrite_core.diagrams.canvas import group_class, shorten
from rewrite_core.explorer.overview import layout_text
from rewrite_core.explorer.summary import count
from rewrite_core.ir.types import show_dims

_LINE_NUMBER = re.compile(r"\b(?:(before|after),? )?(line (\d{1,9}))\b")
# The words at which a message turns to the second program.
_TURN = re.compile(r" before, but |, but the second |; in the second program ")
_LINE_LINK = Markup('<button type="button" class="link" data-editor="{}" data-line="{}">{}</button>')


def sentence(text: str) -> str:
    """A sentence that starts with a name such as `tensor.cast` keeps its case."""
    if text.partition(" ")[0].rstrip(":,").isalpha():
        text = text[0].upper() + text[1:]
    return text.removesuffix(".") + "."


def _linked(text: str, editor: str | None, second: str | None = None) -> Markup:
    """Makes a link of each `line 12`. On a page with two editors, `after, line 12` leads to the `second`."""
    if not editor:
        return escape(text)
    parts: list[str] = []
    done = 0
    for found in _LINE_NUMBER.finditer(text):
        is_after = found[1] == "after" or (not found[1] and _TURN.search(text, 0, found.start()))
        target = second if second and is_after else editor
        parts += [text[done : found.start(2)], _LINE_LINK.format(target, found[3], found[2])]
        done = found.end()
    return Markup().join([*parts, text[done:]])


_environment = Environment(
    loader=FileSystemLoader(Path(__file__).parents[1] / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.filters |= {
    "counted": count,
    "dims": show_dims,
    "group_class": group_class,
    "layout_text": layout_text,
    "linked": _linked,
    "sentence": sentence,
    "shorten": shorten,
}
_environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def render(template: str, **context: Any) -> str:
    return _environment.get_template(f"{template}.html").render(context)


def compile_templates() -> None:
    for name in _environment.list_templates():
        _environment.get_template(name)
