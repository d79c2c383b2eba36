"""`reslice track`."""

import argparse

from reslice.cli.common import BAD_INPUT, Commands, has_errors, read_text, report, write_json, write_lines


def add_to(commands: Commands) -> None:
    parser = commands.add_parser("track", help="find the op that replaces another, as the tracking listener does")
    parser.add_argument("file", help="MLIR; - for standard input")
    parser.add_argument("replaced", help="a result of the replaced op, such as %%0")
    parser.add_argument("replacements", nargs="+", help="the values that replace its results")
    parser.add_argument("--json", action="store_true")
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    from rewrite_core.tracking import track

    search = track(read_text(options.file), options.replaced, options.replacements)
    if options.json:
        write_json(search)
    else:
        report(options.file, search.diagnostics)
        hops = [f"{', '.join(hop.values)}: {hop.action}: {hop.reason}" for hop in search.hops]
        conclusions = [search.summary, search.llvm.summary] if search.llvm else []
        write_lines([*hops, *conclusions, *search.warnings])
    if has_errors(search.diagnostics):
        return BAD_INPUT
    return 0 if search.found else 1
