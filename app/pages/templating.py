"""The Jinja environment."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from app.diagrams.canvas import group_class, shorten
from rewrite_core.ir.types import show_dims
from rewrite_core.report import count

_environment = Environment(
    loader=FileSystemLoader(Path(__file__).parents[1] / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.filters |= {"group_class": group_class, "shorten": shorten, "count_of": count, "dims": show_dims}
_environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def render(template: str, **context: Any) -> str:
    return _environment.get_template(f"{template}.html").render(context)


def compile_templates() -> None:
    for name in _environment.list_templates():
        _environment.get_template(name)
