"""`reslice export`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from reslice.cli.common import Commands, InputError, plain, report, write_text
from reslice.cli.rewrite import add_exploration_arguments, exit_status, explore_file

if TYPE_CHECKING:
    from rewrite_core.export import File

REFUSED = 1


def add_to(commands: Commands) -> None:
    parser = commands.add_parser("export", help="print a lit test, an mlir-opt script or Markdown, or save diagrams")
    add_exploration_arguments(parser)
    parser.add_argument("--format", choices=["lit", "command", "markdown", "svg"], default="lit")
    parser.add_argument("--output", type=Path, metavar="DIRECTORY", help="save the files here; svg needs it")
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    from rewrite_core import Limits
    from rewrite_core.export import export, export_diagrams

    if options.format == "svg" and not options.output:
        raise InputError("--format svg gives several files, so it needs --output DIRECTORY")
    exploration, limits = explore_file(options), Limits(seconds=options.seconds)
    if options.format == "svg":
        result = export_diagrams(exploration, limits)
    else:
        result = export(exploration, options.format, limits)
    report(options.file, exploration.trace.diagnostics)
    for message in filter(None, (*result.notes, result.refusal)):
        print(plain(f"reslice: {message}"), file=sys.stderr)
    for file in result.files:
        write_text(f"{_save(file, options.output)}\n" if options.output else file.text)
    return exit_status(exploration.trace) or (REFUSED if result.refusal else 0)


def _save(file: File, directory: Path) -> Path:
    path = directory / file.name
    try:
        directory.mkdir(parents=True, exist_ok=True)
        path.write_text(file.text, "utf-8")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    return path
