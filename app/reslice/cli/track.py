"""`reslice track`."""

import argparse

from reslice.cli.common import BAD_INPUT, Commands, plain, read_text, report, write_json, write_text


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
        write_text(plain("".join(f"{line}\n" for line in (*hops, *conclusions, *search.warnings))))
    return BAD_INPUT if any(d.severity == "error" for d in search.diagnostics) else int(not search.found)
