"""`reslice check`."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from typing import TYPE_CHECKING

from reslice.cli.common import BAD_INPUT, Commands, InputError, plain, read_text, report, write_json, write_text

if TYPE_CHECKING:
    from rewrite_core.check import Report

_STATUS = {"equivalent": 0, "different": 1, "unknown": 3}


def add_to(commands: Commands) -> None:
    parser = commands.add_parser(
        "check",
        help="prove or refute that one program may replace another",
        epilog="exit status: 0 equivalent, 1 different, 2 bad input, 3 unknown",
    )
    parser.add_argument("before", help="MLIR; - for standard input")
    parser.add_argument("after", nargs="?", help="leave out if the first file holds @src and @tgt")
    parser.add_argument("--assume", action="append", default=[], metavar="CONDITION", help="such as '%%i mod 4 == 0'")
    parser.add_argument("--seconds", type=float, default=60, help="the time limit (default: 60)")
    parser.add_argument("--json", action="store_true", help="print the report as the API returns it")
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    from rewrite_core import Limits
    from rewrite_core.check import check

    if options.before == options.after == "-":
        raise InputError("only one of the two programs can come from standard input")
    before, after = read_text(options.before), options.after and read_text(options.after)
    found = check(before, after, options.assume, Limits(seconds=options.seconds)).report
    if options.json:
        write_json(found)
    else:
        for diagnostic in found.diagnostics:
            report(options.after if diagnostic.side == "after" else options.before, [diagnostic])
        write_text(plain("".join(f"{line}\n" for line in _lines(found))))
    return _STATUS[found.verdict] if found.valid else BAD_INPUT


def _lines(found: Report) -> Iterator[str]:
    yield f"{found.verdict}: {found.reason}"
    if example := found.counterexample:
        for argument in example.arguments:
            numbers = {key: value for key, value in vars(argument).items() if isinstance(value, int | list)}
            yield ", ".join([f"  {argument.name}: {argument.type}", *(f"{key} {n}" for key, n in numbers.items())])
        yield f"  before: {example.before.text}"
        yield f"  after:  {example.after.text}"
    if found.assumption:
        yield f"equivalent if {found.assumption}"
    if len(found.functions) > 1:
        yield from (f"  {part.name or 'outside functions'}: {part.verdict}" for part in found.functions)
