"""What the subcommands share: reading files, and writing results and diagnostics."""

from __future__ import annotations

import argparse
import codecs
import json
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from rewrite_core.syntax.diagnostic import Diagnostic

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
BAD_INPUT = 2
_BYTECODE = b"ML\xefR"
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class InputError(Exception):
    """A file or an argument cannot be used."""


def read_text(path: str) -> str:
    """Bytes are decoded as they are, so that line endings survive."""
    try:
        data = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
        return data.decode()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: {_why_not_text(data, error)}") from None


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
    """Messages quote the input, which must not steer the terminal."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def display_name(path: str) -> str:
    return "<stdin>" if path == "-" else path


def report(path: str, diagnostics: Iterable[Diagnostic]) -> None:
    name = display_name(path)
    for diagnostic in diagnostics:
        place = f":{diagnostic.line}:{diagnostic.column}" if diagnostic.line else ""
        fixes = "".join(f"\n  fix: {fix.label}" for fix in diagnostic.fixes)
        print(plain(f"{name}{place}: {diagnostic.severity}: {diagnostic.message}{fixes}"), file=sys.stderr)
