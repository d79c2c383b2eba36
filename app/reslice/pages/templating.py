"""The Jinja environment."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from rewrite_core.diagrams.canvas import group_class, shorten
from rewrite_core.ir.types import show_dims


def _sentence(text: str) -> str:
    """A sentence that starts with a name such as `tensor.cast` keeps its case."""
    first = text.partition(" ")[0].rstrip(":,")
    return (text[0].upper() + text[1:] if first.isalpha() else text).removesuffix(".") + "."


_environment = Environment(
    loader=FileSystemLoader(Path(__file__).parents[1] / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.filters |= {"group_class": group_class, "shorten": shorten, "sentence": _sentence, "dims": show_dims}
_environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def render(template: str, **context: Any) -> str:
    return _environment.get_template(f"{template}.html").render(context)


def compile_templates() -> None:
    for name in _environment.list_templates():
        _environment.get_template(name)
