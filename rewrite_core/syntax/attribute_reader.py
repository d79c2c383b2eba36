"""Reads attributes into the Python values of `rewrite_core.ir.attributes`."""

import json
import re
from typing import Any

from rewrite_core.ir.attributes import Dense, Text
from rewrite_core.ir.types import BOOL, Type
from rewrite_core.limits import LimitError
from rewrite_core.syntax.cursor import Cursor, ParseError, split_top_level
from rewrite_core.syntax.source import STRING, SYMBOL
from rewrite_core.syntax.type_reader import TypeReader, compact

Entries = dict[str, tuple[Any, str]]  # each key's value, and the entry as it is written
_ALIAS = re.compile(r"#[A-Za-z_][\w$-]*+(?![.<])")
_NUMBER = re.compile(r"-?\s*(?:0x[0-9a-fA-F]+|[0-9]+(?P<fraction>\.[0-9]*(?:[eE][-+]?[0-9]+)?)?)")
_STRING = re.compile(STRING)
_SYMBOL = re.compile(rf"{SYMBOL}(?:\s*::\s*{SYMBOL})*+")
_ARRAY = re.compile(r"array\s*<\s*\w+\s*(?::([^<>]*))?>")
_KEY = re.compile(rf"{STRING}|[A-Za-z_][\w$.]*")
_HEAD = re.compile(r"[!#]?[A-Za-z_][\w$.-]*")
_TYPE = re.compile(r"\(|!|(?:tensor|memref|vector|complex)\s*<|(?:index|[su]?i[0-9]+|b?f[0-9]+)\b")
_LINE_BREAK = re.compile(r"\s*\n\s*")
_PLAIN_LIST = r"\[(?:0|[1-9][0-9]{0,8})(?:, ?(?:0|[1-9][0-9]{0,8}))*+\]"
_PLAIN_LISTS = re.compile(rf"{_PLAIN_LIST}|\[{_PLAIN_LIST}(?:, ?{_PLAIN_LIST})*+\]")
MOST_DIGITS = 400


def _plain_lists(text: str) -> tuple[Any, ...]:
    """A list of small integers, or a list of such lists, as most permutations and reassociations are."""
    return tuple([tuple(entry) if isinstance(entry, list) else entry for entry in json.loads(text)])


class AttributeReader:
    """Dictionaries and aliases repeat in real IR, so each is read once."""

    def __init__(self, types: TypeReader) -> None:
        self.types = types
        self._known: dict[str, tuple[Any, Type | None]] = {}
        self._dictionaries: dict[str, Entries] = {}
        self._depth = 0

    def read(self, cursor: Cursor) -> Any:
        """In a custom form, where a colon after the attribute belongs to the op."""
        return self._read(cursor, typed=False)[0]

    def read_typed(self, cursor: Cursor) -> tuple[Any, Type | None]:
        """With the `: type` that may follow."""
        return self._read(cursor, typed=True)

    def dictionary(self, cursor: Cursor) -> Entries:
        start, text = cursor.position, cursor.bracketed()
        if text not in self._dictionaries:
            try:
                self._dictionaries[text] = dict(map(self._entry, filter(None, split_top_level(text[1:-1]))))
            except ParseError as error:
                raise ParseError(f"in the attributes: {error}", start) from None
        return self._dictionaries[text]

    def _entry(self, text: str) -> tuple[str, tuple[Any, str]]:
        cursor = Cursor(text, self.types.limits)
        key = cursor.take(_KEY, "an attribute's name")[0].strip('"')
        value = self._whole(text[cursor.position :])[0] if cursor.accept("=") else True
        return key, (value, _LINE_BREAK.sub(" ", text))

    def _whole(self, text: str) -> tuple[Any, Type | None]:
        """What does not fit a form that is known here stays text."""
        if text not in self._known:
            cursor = Cursor(text, self.types.limits)
            try:
                found = self.read_typed(cursor)
            except ParseError:
                if text.startswith("affine_map"):
                    raise
                found = None
            self._known[text] = found if found and cursor.finished else (self._text(text), None)
        return self._known[text]

    def _text(self, text: str) -> Text:
        return Text(compact(self.types.resolved(text)))

    def _read(self, cursor: Cursor, typed: bool) -> tuple[Any, Type | None]:
        if alias := cursor.match(_ALIAS):
            meaning = self.types.resolved(alias[0])
            return (Text(meaning), None) if _ALIAS.fullmatch(meaning) else self._whole(meaning)
        if cursor.sees("["):
            return self._list(cursor), None
        if number := cursor.match(_NUMBER):
            return self._number(number, self.types.read(cursor) if typed and cursor.accept(":") else None)
        if cursor.accept("true") or cursor.accept("false"):
            return cursor.follows("true"), BOOL
        if cursor.sees("affine_map"):
            return self.types.affine_map(self.types.term(cursor, "an affine map")), None
        if string := cursor.match(_STRING):
            return string[0][1:-1], self.types.read(cursor) if typed and cursor.accept(":") else None
        if array := cursor.match(_ARRAY):
            return self._whole(f"[{array[1] or ''}]")
        if cursor.looks_at(_TYPE):
            return self.types.read(cursor), None
        return self._other(cursor, typed)

    def _list(self, cursor: Cursor) -> tuple[Any, ...]:
        if plain := cursor.match(_PLAIN_LISTS):
            return _plain_lists(plain[0])
        self._depth += 1
        try:
            if self._depth > cursor.limits.nesting:
                raise LimitError(f"brackets are nested deeper than the limit of {cursor.limits.nesting}")
            return cursor.listed("[]", lambda: self.read_typed(cursor)[0])
        finally:
            self._depth -= 1

    def _number(self, found: re.Match[str], type_: Type | None) -> tuple[Any, Type | None]:
        text = compact(found[0])
        if found["fraction"] or (type_ and not type_.integer_bits):
            return Text(f"{text}:{type_.element}" if type_ else text), type_
        if len(text) > MOST_DIGITS:
            raise LimitError(f"a number has {len(text)} digits; the limit is {MOST_DIGITS}")
        return int(text, 16 if "x" in text else 10), type_

    def _other(self, cursor: Cursor, typed: bool) -> tuple[Any, Type | None]:
        start = cursor.position
        head = "" if cursor.sees("{") else (cursor.match(_SYMBOL) or cursor.take(_HEAD, "an attribute"))[0]
        brackets = cursor.bracketed() if not head or (cursor.sees("<") and not head.startswith("@")) else ""
        if head == "unit":
            return True, None
        has_type = (typed or head == "dense") and cursor.accept(":")
        type_ = self.types.read(cursor) if has_type else None
        if head == "dense" and type_:
            return Dense(brackets[1:-1], type_), type_
        return self._text(cursor.text[start : cursor.consumed]), type_
