"""An exploration, or a counterexample, as files to take away."""

import functools
from typing import TYPE_CHECKING, Literal

from rewrite_core.explorer.exploration import Exploration
from rewrite_core.export.cases import export_cases
from rewrite_core.export.command import shell_script
from rewrite_core.export.lit import lit_test
from rewrite_core.export.markdown import markdown
from rewrite_core.export.result import Export, File
from rewrite_core.limits import LimitError, Limits

if TYPE_CHECKING:
    from rewrite_core.check import Comparison

__all__ = ["Export", "File", "Format", "export", "reproducer"]

Format = Literal["lit", "command", "markdown", "svg"]


def export(exploration: Exploration, format_: Format, limits: Limits | None = None) -> Export:
    limits = limits or Limits()
    if format_ == "markdown":
        return markdown(exploration.trace, exploration.program.document.source.text)
    if format_ == "svg":
        from rewrite_core.export.diagrams import export_diagrams  # here, to start fast

        return export_diagrams(exploration, limits)
    write = functools.partial(lit_test, limits=limits) if format_ == "lit" else shell_script
    return export_cases(exploration, limits, write)


def reproducer(comparison: "Comparison", limits: Limits | None = None, name: str = "counterexample.mlir") -> Export:
    """One file that prints, under `mlir-runner`, what both functions give on the counterexample."""
    # These load NumPy.
    from rewrite_core.check.running import program_of
    from rewrite_core.export.two_runs import two_runs
    from rewrite_core.run.errors import NotRunnableError

    if not (example := comparison.report.counterexample):
        return Export(refusal=f"there is no counterexample, since the verdict is {comparison.report.verdict}")
    if not comparison.functions:
        return Export(refusal="only functions can be run, so put each program into a func.func")
    before, after = map(program_of, comparison.functions)
    try:
        with (limits or Limits()).running():
            return two_runs(before, after, example, name)
    except (NotRunnableError, LimitError) as error:
        return Export(refusal=f"the counterexample cannot be written for mlir-runner: {error}")
