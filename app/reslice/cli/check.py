"""`reslice check`."""

from __future__ import annotations

import argparse
import os
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from reslice.cli.annotations import add_output_arguments, annotate, annotate_diagnostics
from reslice.cli.common import (
    BAD_INPUT,
    Commands,
    InputError,
    add_assumptions,
    add_time_limit,
    display_name,
    read_text,
    report,
    report_omissions,
    save_text,
    write_json,
    write_lines,
)

if TYPE_CHECKING:
    from rewrite_core import Limits
    from rewrite_core.check import Comparison, Counterexample, Report
    from rewrite_core.check.report import FunctionVerdict
    from rewrite_core.syntax.parsed import Severity

EXIT_STATUS = {"equivalent": 0, "different": 1, "unknown": 3}
_SEVERITIES: dict[str, Severity] = {
    "tested": "note",
    "never defined": "warning",
    "unknown": "warning",
    "different": "error",
}


def add_to(commands: Commands) -> None:
    parser = commands.add_parser(
        "check",
        help="prove or refute that one program may replace another",
        epilog="exit status: 0 equivalent, 1 different, 2 bad input, 3 unknown",
    )
    parser.add_argument("before", help="MLIR; - for standard input")
    parser.add_argument("after", nargs="?", help="leave out if the first file holds @src and @tgt")
    add_assumptions(parser)
    add_time_limit(parser)
    parser.add_argument("--reproducer", metavar="FILE", help="write a counterexample for mlir-runner")
    add_output_arguments(parser, "print the report as the API returns it")
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    from rewrite_core import Limits
    from rewrite_core.check import check

    if options.before == options.after == "-":
        raise InputError("only one of the two programs can come from standard input")
    before, after = read_text(options.before), options.after and read_text(options.after)
    limits = Limits(seconds=options.seconds)
    comparison = check(before, after, options.assume, limits)
    found = comparison.report
    paths = {"before": options.before, "after": options.after or options.before}
    if options.json:
        write_json(found)
    elif options.format == "github":
        _annotate(found, paths)
    else:
        for diagnostic in found.diagnostics:
            report(paths[diagnostic.side], [diagnostic])
        write_lines(_lines(found, paths))
    if options.reproducer and found.counterexample:
        save_reproducer(comparison, options.reproducer, limits)
    return EXIT_STATUS[found.verdict] if found.valid else BAD_INPUT


def save_reproducer(comparison: Comparison, path: str, limits: Limits) -> None:
    from rewrite_core.export import reproducer

    result = reproducer(comparison, limits, os.path.basename(path))
    report_omissions(result)
    for file in result.files:
        save_text(path, file.text)


def counterexample_lines(example: Counterexample) -> Iterator[str]:
    for argument in example.arguments:
        numbers = {key: value for key, value in vars(argument).items() if isinstance(value, (int, list))}
        yield ", ".join([f"  {argument.name}: {argument.type}", *(f"{key} {n}" for key, n in numbers.items())])
    yield f"  before: {example.before.text}"
    yield f"  after:  {example.after.text}"


def _lines(found: Report, paths: dict[str, str]) -> Iterator[str]:
    yield f"{found.verdict}: {found.reason}"
    if found.counterexample:
        yield from counterexample_lines(found.counterexample)
    if found.assumption:
        yield f"equivalent if {found.assumption}"
    if len(found.functions) > 1:
        for function in found.functions:
            path, line = _place(function, paths)
            row = f"{display_name(path)}:{line}: {_title(function)}"
            yield row if _outcome(function) == "equivalent" else f"{row}: {function.reason}"
        yield _totals(found)


def _annotate(found: Report, paths: dict[str, str]) -> None:
    for diagnostic in found.diagnostics:
        annotate_diagnostics(paths[diagnostic.side], [diagnostic])
    for function in found.functions:
        if severity := _SEVERITIES.get(_outcome(function)):
            details = counterexample_lines(function.counterexample) if function.counterexample else ()
            annotate(severity, *_place(function, paths), _title(function), "\n".join([function.reason, *details]))
    if found.functions:
        write_lines([_totals(found)])
    elif found.valid:  # A limit ended the check before it reached a function.
        annotate("warning", paths["before"], None, found.verdict, found.reason)


def _outcome(function: FunctionVerdict) -> str:
    if function.tested:
        return "tested"
    if function.verdict == "equivalent" and function.never_defined:
        return "never defined"
    return function.verdict


def _title(function: FunctionVerdict) -> str:
    return f"{function.name or 'outside functions'}: {_outcome(function)}"


def _place(function: FunctionVerdict, paths: dict[str, str]) -> tuple[str, int | None]:
    """In the first file, unless only the second has the function."""
    return (paths["before"], function.line) if function.line else (paths["after"], function.after_line)


def _totals(found: Report) -> str:
    counts = Counter(_outcome(function) for function in found.functions)
    parts = (f"{counts[outcome]} {outcome}" for outcome in ("equivalent", *_SEVERITIES) if counts[outcome])
    return f"total: {', '.join(parts)}"
