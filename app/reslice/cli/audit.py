"""`reslice audit`. Nothing here keeps a list of the passes, so memory does not grow with the log."""

from __future__ import annotations

import argparse
import gc
import json
import shutil
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from reslice.cli.check import EXIT_STATUS, counterexample_lines, save_reproducer
from reslice.cli.common import (
    BAD_INPUT,
    Commands,
    InputError,
    add_time_limit,
    display_name,
    open_input,
    plain,
    read_text,
    write_lines,
    write_text,
)
from reslice.garbage import has_much_garbage

if TYPE_CHECKING:
    from rewrite_core.check.audit import Auditor, PassVerdict, Totals


def add_to(commands: Commands) -> None:
    parser = commands.add_parser(
        "audit",
        help="name the pass that broke the program, from a log of --mlir-print-ir-after-all",
        epilog="exit status: 0 every pass is unchanged, proved or tested, 1 one is different, 2 bad input, 3 unknown",
    )
    parser.add_argument("log", help="the log, which may be .gz or .xz; - for standard input")
    parser.add_argument("--input", metavar="FILE", help="the IR before the first dump, to check the first pass too")
    add_time_limit(parser, "the time limit of each check")
    parser.add_argument("--reproducer", metavar="FILE", help="write the culprit's fault for mlir-runner")
    parser.add_argument("--json", action="store_true", help="print the audit as the API returns it")
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    from rewrite_core import Limits
    from rewrite_core.check import check
    from rewrite_core.check.audit import Auditor

    if options.log == options.input == "-":
        raise InputError("only one of the log and the input can come from standard input")
    before = options.input and read_text(options.input)
    limits = Limits(seconds=options.seconds)
    auditor = Auditor(_lines(options.log), before, limits)
    if options.json:
        _print_json(auditor)
    else:
        _print_text(auditor, display_name(options.log))
    if options.reproducer and (fault := auditor.fault):
        comparison = check(fault.before.text, fault.after.text, limits=limits, only=fault.compared)
        save_reproducer(comparison, options.reproducer, limits)
    return _exit_status(auditor.totals)


def _lines(path: str) -> Iterator[str]:
    from rewrite_core.syntax.pass_log import DAMAGED_ARCHIVE, log_lines

    try:
        with open_input(path) as file:
            yield from log_lines(file)
    except DAMAGED_ARCHIVE:
        raise
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def _exit_status(totals: Totals) -> int:
    if not totals.valid:
        return BAD_INPUT
    if totals.counts["different"]:
        return EXIT_STATUS["different"]
    if totals.counts["unknown"] or totals.cut_short:
        return EXIT_STATUS["unknown"]
    return EXIT_STATUS["equivalent"]


def _with_progress(auditor: Auditor) -> Iterator[PassVerdict]:
    """The progress line is erased whenever the caller may print."""
    on_terminal = sys.stderr.isatty()
    for number, (verdict, _) in enumerate(auditor, 1):
        if on_terminal:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
        yield verdict
        sys.stdout.flush()
        if has_much_garbage():
            gc.collect()
        if on_terminal:
            progress = plain(f"{number} dumps read, up to line {verdict.line}: {verdict.name}")
            print(progress[: shutil.get_terminal_size().columns - 1], end="", file=sys.stderr, flush=True)
    if on_terminal:
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def _print_json(auditor: Auditor) -> None:
    opening = '{"passes": ['
    for verdict in _with_progress(auditor):
        write_text(f"{opening or ','}\n{json.dumps(verdict, default=vars)}")
        opening = ""
    write_text(f"{opening}\n], {json.dumps(vars(auditor.totals)).removeprefix('{')}\n")


def _print_text(auditor: Auditor, log: str) -> None:
    for verdict in _with_progress(auditor):
        if verdict.status in ("different", "unknown") or verdict.failed:
            write_lines([f"{log}:{verdict.line}: {verdict.status}: {verdict.name}: {verdict.reason}"])
    totals = auditor.totals
    if not totals.valid:
        raise InputError(plain(f"{log}: {totals.summary}"))
    write_lines([f"dumps: {totals.tally}", f"culprit: {totals.summary}" if auditor.fault else totals.summary])
    if auditor.fault and auditor.fault.counterexample:
        write_lines(counterexample_lines(auditor.fault.counterexample))
