"""`reslice rewrite`."""

from __future__ import annotations

import argparse
import re
import sys
from typing import TYPE_CHECKING

from reslice.cli.annotations import add_output_arguments, annotate, annotate_diagnostics
from reslice.cli.common import (
    BAD_INPUT,
    Commands,
    InputError,
    add_assumptions,
    add_time_limit,
    has_errors,
    plain,
    read_text,
    report,
    write_json,
    write_text,
)

if TYPE_CHECKING:
    from rewrite_core import Exploration, Trace
    from rewrite_core.chain import Chain

INCOMPLETE = 3
# No MLIR starts with a brace and a key. A Markdown fence before them gets JSON's error, which says more than MLIR's.
_JSON_OBJECT = re.compile(r'\ufeff?\s*(?:```\w*\s*)?{\s*"[^"]*"\s*:')


def add_to(commands: Commands) -> None:
    parser = commands.add_parser("rewrite", help="print the rewritten IR")
    add_exploration_arguments(parser)
    parser.add_argument("--explain", action="store_true", help="also explain each step and refusal, on standard error")
    add_output_arguments(parser, "print the whole trace, as the API returns it")
    parser.set_defaults(run=_run)


def add_exploration_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help="MLIR, or a chain as JSON; - for standard input")
    parser.add_argument("--profile", choices=["exact", "llvm-22"], default="exact")
    parser.add_argument("--rule", action="append", help="allow only this rule; repeatable")
    parser.add_argument("--move", action="append", nargs=2, metavar=("RULE", "AT"), help="apply just this; repeatable")
    add_assumptions(parser)
    add_time_limit(parser)


def explore_file(options: argparse.Namespace) -> Exploration:
    from rewrite_core import Limits, Move, Options, explore

    text = read_text(options.file)
    is_chain = options.file.endswith(".json") or _JSON_OBJECT.match(text)
    source = _chain(options.file, text.removeprefix("\ufeff")) if is_chain else text
    moves = options.move and [Move(*move) for move in options.move]
    return explore(
        source, Options(options.profile, options.rule, moves, options.assume, Limits(seconds=options.seconds))
    )


def _chain(path: str, text: str) -> Chain:
    from pydantic import TypeAdapter, ValidationError

    from rewrite_core.chain import Chain

    try:
        data = TypeAdapter(dict[str, object]).validate_json(text)
        return TypeAdapter(Chain).validate_python(data["chain"] if list(data) == ["chain"] else data)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part) for part in first["loc"] if "[" not in str(part))  # without pydantic's type names
        raise InputError(plain(f"{path}: {place or 'the chain'}: {first['msg']}")) from None


def exit_status(trace: Trace) -> int:
    if has_errors(trace.diagnostics):
        return BAD_INPUT
    return 0 if trace.complete else INCOMPLETE


def _annotate(path: str, trace: Trace) -> None:
    annotate_diagnostics(path, trace.diagnostics)
    has_lines = trace.input is None  # A chain's lines are those of the MLIR that it was written out as.
    for step in trace.steps:
        message = f"{step.before}\ncan be\n{step.after}"
        annotate("note", path, step.line if has_lines else None, f"{step.rule} applies to {step.at}", message)
    for refusal in trace.refusals:
        title = f"{refusal.rule} does not apply to {refusal.at}"
        annotate("note", path, refusal.line if has_lines else None, title, refusal.reason)


def _run(options: argparse.Namespace) -> int:
    trace = explore_file(options).trace
    if options.json:
        write_json(trace)
    elif options.format == "github":
        _annotate(options.file, trace)
    else:
        report(options.file, trace.diagnostics)
        write_text(trace.mlir)
    if options.explain:
        from reslice.cli.explain import explanation

        print(plain("\n".join(explanation(trace))), file=sys.stderr)
    return exit_status(trace)
