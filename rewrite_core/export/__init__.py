"""An exploration as files to take away."""

import functools
from typing import Literal

from rewrite_core.explorer.exploration import Exploration
from rewrite_core.export.cases import export_cases
from rewrite_core.export.command import shell_script
from rewrite_core.export.diagrams import export_diagrams
from rewrite_core.export.lit import lit_test
from rewrite_core.export.markdown import markdown
from rewrite_core.export.result import Export, File
from rewrite_core.limits import Limits

__all__ = ["Export", "File", "TextFormat", "export", "export_diagrams"]

TextFormat = Literal["lit", "command", "markdown"]


def export(exploration: Exploration, format_: TextFormat, limits: Limits | None = None) -> Export:
    if format_ == "markdown":
        return markdown(exploration.trace, exploration.program.document.source.text)
    limits = limits or Limits()
    write = functools.partial(lit_test, limits=limits) if format_ == "lit" else shell_script
    return export_cases(exploration, limits, write)
