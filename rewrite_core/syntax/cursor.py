"""The lexer: a position in comment-free text, with the small steps that every reader of MLIR is made of."""

import re
from collections.abc import Callable
from typing import NamedTuple, NoReturn, TypeVar

from rewrite_core.limits import LimitError, Limits
from rewrite_core.syntax.source import STRING

NAME = r"%(?:[0-9]+|[A-Za-z_$.-][A-Za-z0-9_$.-]*+)"
REFERENCE = rf"{NAME}(?:\#[0-9]{{1,9}})?"
_RESULT = rf"{REFERENCE}(?:\s*:\s*[0-9]{{1,9}}(?![\w.]))?"
RESULTS = rf"{_RESULT}(?:\s*,\s*{_RESULT})*+"
OP_NAME = r'"[\w$.-]+"(?=\s*\()|[A-Za-z_][\w$.]*+'
STATEMENT = re.compile(rf"(?P<results>{RESULTS})\s*=\s*(?P<op>{OP_NAME})")  # the start of an op that has results
T = TypeVar("T")
_REFERENCE = re.compile(REFERENCE)
_SPACE = re.compile(r"\s*")
_WORD = re.compile(r"[%#!@]?[\w$.]+|\S")
_WORD_GOES_ON = re.compile(r"[\w.]")
_BRACKET = re.compile(rf"{STRING}|->|[<>]=|[<>()\[\]{{}}%]")
_INTEGER = re.compile(r"-?\s*(?:0x[0-9a-fA-F]+|[0-9]+)")
_LOCATION = re.compile(r"loc\s*\(")
_CLOSERS = {"<": ">", "(": ")", "[": "]", "{": "}"}


class ParseError(Exception):
    def __init__(self, message: str, position: int | None = None) -> None:
        super().__init__(message)
        self.position = position


class Reference(NamedTuple):
    """A value's name, with its `#2` if it has one."""

    name: str
    start: int


def parse_integer(text: str, limits: Limits) -> int:
    if len(text) <= min(limits.digits, 18) and text.isdecimal():  # most numbers
        return int(text)
    digits = text.lstrip("-").strip()
    if (length := len(digits.removeprefix("0x").lstrip("0"))) > limits.digits:
        raise LimitError(f"a number has {length} digits; the limit is {limits.digits}")
    number = int(digits, 16) if digits.startswith("0x") else int(digits.lstrip("0") or "0")
    if text.startswith("-"):
        number = -number
    if not -(2**63) <= number < 2**63:
        raise ParseError(f"{number} does not fit in 64 bits")
    return number


class Cursor:
    def __init__(self, text: str, limits: Limits, position: int = 0, end: int | None = None) -> None:
        self.text, self.limits, self.end = text, limits, len(text) if end is None else end
        self.move_to(position)

    def move_to(self, position: int) -> None:
        self.consumed = position  # the end of the last token; `position` is the start of the next
        self.position = _SPACE.match(self.text, position, self.end).end()  # type: ignore[union-attr]

    @property
    def finished(self) -> bool:
        return self.position >= self.end

    def sees(self, prefix: str | tuple[str, ...]) -> bool:
        return self.text.startswith(prefix, self.position, self.end)

    def looks_at(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(self.text, self.position, self.end)

    def follows(self, suffix: str | tuple[str, ...]) -> bool:
        return self.text.endswith(suffix, 0, self.consumed)

    @property
    def starts_line(self) -> bool:
        return "\n" in self.text[self.consumed : self.position]

    def accept(self, literal: str) -> bool:
        after = self.position + len(literal)
        if not self.text.startswith(literal, self.position, self.end):
            return False
        if literal[-1].isalpha() and _WORD_GOES_ON.match(self.text, after):
            return False
        # This is `move_to`, without its search for the usual case of no space at all.
        if after < self.end and not self.text[after].isspace():
            self.position = self.consumed = after
        else:
            self.move_to(after)
        return True

    def expect(self, literal: str) -> None:
        if not self.accept(literal):
            self.fail(f"'{literal}'")

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self.position, self.end):
            self.move_to(found.end())
        return found

    def take(self, pattern: re.Pattern[str], what: str) -> re.Match[str]:
        return self.match(pattern) or self.fail(what)

    def integer(self, what: str = "an integer") -> int:
        return parse_integer(self.take(_INTEGER, what)[0], self.limits)

    def reference(self) -> Reference:
        found = self.take(_REFERENCE, "a value such as %x")
        return Reference(found[0], found.start())

    def listed(self, brackets: str, item: Callable[[], T]) -> tuple[T, ...]:
        """Items between a pair of brackets, separated by commas."""
        items: list[T] = []
        self.expect(brackets[0])
        while not self.accept(brackets[1]):
            if items and not self.accept(","):
                self.fail(f"',' or '{brackets[1]}'")
            items.append(item())
        return tuple(items)

    def skip_location(self) -> None:
        if self.looks_at(_LOCATION):
            self.expect("loc")
            self.bracketed()

    def fail(self, expected: str) -> NoReturn:
        word = _WORD.match(self.text, self.position, self.end)
        found = f"'{word[0][:40]}'" if word else "the end of the input"
        # What is missing belongs on the line where the op stops, not where the next thing starts.
        broke_off = not word or self.starts_line
        raise ParseError(f"expected {expected}, found {found}", self.consumed if broke_off else self.position)

    def bracketed(self) -> str:
        """Takes a bracket and all up to its partner. Types and attributes hold no `%`, so one ends the search early."""
        start, awaited = self.position, []
        for found in _BRACKET.finditer(self.text, start, self.end):
            token = found[0]
            if token in _CLOSERS:
                awaited.append(_CLOSERS[token])
                if len(awaited) > self.limits.nesting:
                    raise LimitError(f"brackets are nested deeper than the limit of {self.limits.nesting}")
            elif awaited and token == awaited[-1]:
                awaited.pop()
                if not awaited:
                    self.move_to(found.end())
                    return self.text[start : found.end()]
            elif token in ("%", ")", "]", "}"):
                break
        raise ParseError(f"this '{self.text[start : start + 1]}' is never closed", start)


def split_top_level(text: str) -> list[str]:
    """Splits at the commas outside brackets and strings."""
    parts, depth, start = [], 0, 0
    for found in re.finditer(rf"{STRING}|->|[<>]=|[<>()\[\]{{}},]", text):
        if found[0] in _CLOSERS:
            depth += 1
        elif found[0] in _CLOSERS.values():
            depth -= 1
        elif found[0] == "," and not depth:
            parts.append(text[start : found.start()].strip())
            start = found.end()
    return [*parts, text[start:].strip()]
