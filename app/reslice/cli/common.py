"""What the subcommands share: options, reading files, and writing results. Importing pathlib would slow start-up."""

from __future__ import annotations

import argparse
import codecs
import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BufferedReader
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from rewrite_core.export import Export
    from rewrite_core.syntax.diagnostic import Diagnostic

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
BAD_INPUT = 2
_BYTECODE = b"ML\xefR"


class InputError(Exception):
    """A file or an argument cannot be used."""


def add_time_limit(parser: argparse.ArgumentParser, what: str = "the time limit") -> None:
    parser.add_argument("--seconds", type=float, default=60, help=f"{what} (default: 60)")


def add_assumptions(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--assume", action="append", default=[], metavar="CONDITION", help="such as '%%i mod 4 == 0'")


@contextmanager
def file_errors(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from None


def open_input(path: str) -> BufferedReader:
    return open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-")


def read_text(path: str) -> str:
    """Bytes are decoded as they are, so that line endings survive."""
    with file_errors(path), open_input(path) as file:
        data = file.read()
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: {_why_not_text(data, error)}") from None


def save_text(path: str, text: str) -> None:
    with file_errors(f"cannot write {path}"), open(path, "w", encoding="utf-8") as file:
        file.write(text)


def _why_not_text(data: bytes, error: UnicodeDecodeError) -> str:
    if data.startswith(_BYTECODE):
        return "this is MLIR bytecode; mlir-opt prints it as text"
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "this is UTF-16; save the file as UTF-8"
    return f"byte {error.start} is not UTF-8; save the file as UTF-8"


def write_text(text: str) -> None:
    sys.stdout.buffer.write(text.encode(errors="replace"))


def write_lines(lines: Iterable[str]) -> None:
    write_text(plain("".join(f"{line}\n" for line in lines)))


def write_json(result: object) -> None:
    write_text(json.dumps(result, default=vars, indent=2) + "\n")


def plain(text: str) -> str:
    from rewrite_core.syntax.diagnostic import with_controls_escaped  # here, so that `--help` starts fast

    return with_controls_escaped(text)


def display_name(path: str) -> str:
    return "<stdin>" if path == "-" else path


def has_errors(diagnostics: Iterable[Diagnostic]) -> bool:
    return any(diagnostic.severity == "error" for diagnostic in diagnostics)


def report_omissions(export: Export) -> None:
    for message in filter(None, (*export.notes, export.refusal)):
        print(plain(f"reslice: {message}"), file=sys.stderr)


def report(path: str, diagnostics: Iterable[Diagnostic]) -> None:
    name = display_name(path)
    for diagnostic in diagnostics:
        place = f":{diagnostic.line}:{diagnostic.column}" if diagnostic.line else ""
        fixes = "".join(f"\n  fix: {fix.label}" for fix in diagnostic.fixes)
        print(plain(f"{name}{place}: {diagnostic.severity}: {diagnostic.message}{fixes}"), file=sys.stderr)
