"""An op's text in a form that stands without the rest of its file, and the symbols that it names."""

import re
from typing import NamedTuple

from rewrite_core.ir.operation import Operation, Span
from rewrite_core.limits import check_time
from rewrite_core.syntax.cursor import NAME, Cursor
from rewrite_core.syntax.parsed import Parsed
from rewrite_core.syntax.source import STRING, SYMBOL

_STRING_OR_LOCATION = re.compile(rf"{STRING}|(?P<location> loc(?=\())")
_STRING_OR_SYMBOL = re.compile(rf"(?P<nested>::)?(?P<symbol>{SYMBOL})|{STRING}")
_STRING_OR_NAME = re.compile(rf"{STRING}|(?P<name>{NAME})")
_DECLARATION = re.compile(rf'[\w$.]+ +(?P<qualifiers>(?:"?\w+"? +)*)(?P<symbol>{SYMBOL})')


class Declaration(NamedTuple):
    """`name` has its `@`."""

    name: str
    is_private: bool


def declaration_of(op: Operation, parsed: Parsed) -> Declaration | None:
    """The symbol that an op defines, whether or not its syntax is known."""
    if op.generic:
        name, qualifiers = op.fields.get("sym_name"), str(op.fields.get("sym_visibility"))
    elif found := _DECLARATION.match(parsed.source.code, op.start, op.end):
        name, qualifiers = found["symbol"][1:], found["qualifiers"]
    else:
        return None
    if not isinstance(name, str):
        return None
    return Declaration("@" + name.strip('"'), "private" in qualifiers or "internal" in qualifiers)


def standalone_text(parsed: Parsed, span: Span) -> str:
    """Line for line the same, but with aliases spelt out, and without comments, locations or the outer indentation."""
    start, end = span
    cursor, pieces = Cursor(parsed.source.code, parsed.types_at(start).limits), []
    if cursor.text.find(" loc(", start, end) >= 0:
        while found := _STRING_OR_LOCATION.search(cursor.text, max(start, cursor.consumed), end):
            cursor.move_to(found.end())
            if found["location"]:
                pieces.append(cursor.text[start : found.start()] + "\n" * cursor.bracketed().count("\n"))
                start = cursor.consumed
    text = "".join([*pieces, cursor.text[start:end]])
    types, indent = parsed.types_at(span[0]), parsed.source.indent(span[0])
    check_time()
    return "\n".join(types.resolved(line.removeprefix(indent).rstrip()) for line in text.split("\n"))


def renumbered(text: str) -> str:
    """With its values named in the order of their first mention."""
    numbers: dict[str, int] = {}

    def rename(token: re.Match[str]) -> str:
        return f"%{numbers.setdefault(token[0], len(numbers))}" if token["name"] else token[0]

    return _STRING_OR_NAME.sub(rename, text)


def symbols_in(text: str) -> tuple[str, ...]:
    """Each `@name` once. Of `@outer::@inner`, only the outer one is in reach."""
    if "@" not in text:
        return ()
    found = (token["symbol"] for token in _STRING_OR_SYMBOL.finditer(text) if token["symbol"] and not token["nested"])
    return tuple(dict.fromkeys("@" + symbol[1:].strip('"') for symbol in found))
