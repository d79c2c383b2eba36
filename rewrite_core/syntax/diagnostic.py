"""What is wrong with an input, and how to mend it, as plain data."""

import re
from dataclasses import dataclass, field
from typing import Literal

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029]")


@dataclass
class Edit:
    """Replace the text from (line, column) up to (end_line, end_column). All count from 1, in code points."""

    line: int
    column: int
    end_line: int
    end_column: int
    text: str


@dataclass
class Fix:
    """A change to the input."""

    label: str
    edit: Edit
    derivation: list[str] = field(default_factory=list)


@dataclass
class Diagnostic:
    """`fix` is the first of `fixes`. A problem with an option of the request has line 0."""

    severity: Literal["error", "warning", "note"]
    line: int
    column: int
    message: str
    fix: Fix | None = None
    fixes: list[Fix] = field(default_factory=list)


def option_error(message: str) -> Diagnostic:
    return Diagnostic("error", 0, 0, message)


def with_controls_escaped(text: str) -> str:
    """Messages quote the input, which must not steer a terminal or break a line of a report."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)
