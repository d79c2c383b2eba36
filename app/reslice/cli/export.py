"""`reslice export`."""

from __future__ import annotations

import argparse
import os
from typing import TYPE_CHECKING

from reslice.cli.common import Commands, InputError, file_errors, report, report_omissions, save_text, write_text
from reslice.cli.rewrite import add_exploration_arguments, exit_status, explore_file

if TYPE_CHECKING:
    from rewrite_core.export import File

REFUSED = 1


def add_to(commands: Commands) -> None:
    parser = commands.add_parser("export", help="print a lit test, an mlir-opt script or Markdown, or save diagrams")
    add_exploration_arguments(parser)
    parser.add_argument("--format", choices=["lit", "command", "markdown", "svg"], default="lit")
    parser.add_argument("--output", metavar="DIRECTORY", help="save the files here; svg needs it")
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    from rewrite_core import Limits
    from rewrite_core.export import export

    if options.format == "svg" and not options.output:
        raise InputError("--format svg gives several files, so it needs --output DIRECTORY")
    exploration = explore_file(options)
    result = export(exploration, options.format, Limits(seconds=options.seconds))
    report(options.file, exploration.trace.diagnostics)
    report_omissions(result)
    for file in result.files:
        write_text(f"{_save(file, options.output)}\n" if options.output else file.text)
    return exit_status(exploration.trace) or (REFUSED if result.refusal else 0)


def _save(file: File, directory: str) -> str:
    with file_errors(directory):
        os.makedirs(directory, exist_ok=True)
    save_text(path := os.path.join(directory, file.name), file.text)
    return path
