"""GitHub's workflow commands, which show a message beside a line of a pull request."""

from __future__ import annotations

import argparse
from collections.abc import Iterable
from typing import TYPE_CHECKING

from reslice.cli.common import plain, write_text

if TYPE_CHECKING:
    from rewrite_core.syntax.diagnostic import Diagnostic
    from rewrite_core.syntax.parsed import Severity

_MESSAGE_ESCAPES = {ord(character): f"%{ord(character):02X}" for character in "%\r\n"}
_PROPERTY_ESCAPES = {ord(character): f"%{ord(character):02X}" for character in "%\r\n:,"}


def add_output_arguments(parser: argparse.ArgumentParser, json_help: str) -> None:
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help=json_help)
    output.add_argument(
        "--format", choices=["text", "github"], default="text", help="github prints annotations for GitHub Actions"
    )


def annotate(
    severity: Severity,
    path: str,
    line: int | None,
    title: str,
    message: str,
    column: int = 0,
) -> None:
    place = {} if path == "-" else {"file": path.removeprefix("./"), "line": line, "col": column}
    properties = ",".join(
        f"{key}={str(value).translate(_PROPERTY_ESCAPES)}" for key, value in {**place, "title": title}.items() if value
    )
    command = "notice" if severity == "note" else severity
    write_text(plain(f"::{command} {properties}::{message.translate(_MESSAGE_ESCAPES)}\n"))


def annotate_diagnostics(path: str, diagnostics: Iterable[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        message = "\n".join([diagnostic.message, *(f"fix: {fix.label}" for fix in diagnostic.fixes)])
        annotate(diagnostic.severity, path, diagnostic.line, "Reslice", message, diagnostic.column)
