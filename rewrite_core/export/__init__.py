"""An exploration as files to take away."""

from typing import Literal

from rewrite_core.explorer import Exploration
from rewrite_core.export.markdown import markdown
from rewrite_core.export.result import Export, File
from rewrite_core.limits import Limits

__all__ = ["Export", "File", "TextFormat", "export"]

TextFormat = Literal["lit", "command", "markdown"]


def export(exploration: Exploration, format_: TextFormat, limits: Limits | None = None) -> Export:
    if format_ == "markdown":
        return markdown(exploration.trace, exploration.program.document.source.text)
    return Export(refusal=f"the {format_} format is not written yet")
