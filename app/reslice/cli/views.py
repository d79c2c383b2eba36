"""`reslice views`."""

import argparse

from reslice.cli.common import BAD_INPUT, Commands, read_text, report, write_json, write_lines, write_text


def add_to(commands: Commands) -> None:
    parser = commands.add_parser("views", help="say which steps of a NumPy or PyTorch expression are views")
    parser.add_argument("code", help="the expression; - for standard input")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true")
    output.add_argument("--mlir", action="store_true", help="print the steps as memref ops")
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    from rewrite_core.views import read_views
    from rewrite_core.views.text import report_lines

    from_input = options.code == "-"
    found = read_views(read_text("-") if from_input else options.code).report
    if options.json:
        write_json(found)
    elif not found.valid:
        report("-" if from_input else "<code>", found.diagnostics)
    elif options.mlir:
        write_text(found.mlir)
    else:
        write_lines(report_lines(found))
    if not found.valid:
        return BAD_INPUT
    return 0 if all(step.view for step in found.steps) else 1
