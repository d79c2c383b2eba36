"""An op's text in a form that does not depend on how it was saved: no spacing, aliases, locations or names."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from rewrite_core.ir.operation import Operation
from rewrite_core.limits import check_time
from rewrite_core.syntax.cursor import REFERENCE, Cursor, ParseError
from rewrite_core.syntax.source import STRING
from rewrite_core.syntax.type_reader import TypeReader

_TOKEN = re.compile(
    rf"""(?P<name>{REFERENCE})
    |(?P<location>loc\s*(?=\())
    |(?P<no_offset>\]\s*,\s*offset\s*:\s*0(?=\s*>))
    |(?P<map>affine_map(?=\s*<))
    |(?P<shape>(?:tensor|memref|vector)\s*<(?:\s*\[?\s*(?:[0-9]+|[?*])\s*\]?\s*x)*+)
    |(?P<float>[0-9]{{1,40}}\.[0-9]{{0,40}}(?:[eE][-+]?[0-9]{{1,4}})?(?![\w.]))
    |@?{STRING}|[!\#@^][\w$.-]+|[\w$.]+|->|\S""",
    re.VERBOSE,
)
# These match canonical text. They leave alone whatever has commas or brackets inside an entry or a type.
_ENTRY = r"[A-Za-z_][\w$.]*(?: = [^,%{}()<>\[\]]+?)?"
_DICTIONARY = re.compile(rf"\{{ ({_ENTRY}(?: , {_ENTRY})*) \}}")
_PLAIN_INTEGER = re.compile(r"( = (?:- )?[0-9]+)$")
_ONE_RESULT = re.compile(r"-> \( ([^,()]+) \)$")


def canonical_text(text: str, types: TypeReader) -> str:
    """Each value's name becomes `%`."""
    return " ".join(_tokens(Cursor(types.resolved(text), types.limits), types))


def canonical_op(op: Operation, code: str, types: TypeReader) -> str:
    """From its name on, with `{ }` for each region."""
    pieces, start = [], op.name_start
    for region in op.regions:
        pieces.append(code[start : region.span[0]])
        start = region.span[1]
    text = canonical_text("{}".join([*pieces, code[start : op.end]]), types)
    if '"' in text.removeprefix(f'"{op.name}"'):  # a string may hold anything
        return text
    text = _DICTIONARY.sub(_as_printed, text)
    return _ONE_RESULT.sub(r"-> \1", text) if op.generic else text


def _as_printed(dictionary: re.Match[str]) -> str:
    """MLIR sorts the entries, and an integer without a type is an `i64`."""
    entries = (_PLAIN_INTEGER.sub(r"\1 : i64", entry) for entry in dictionary[1].split(" , "))
    return f"{{ {' , '.join(sorted(entries))} }}"


def _tokens(cursor: Cursor, types: TypeReader) -> Iterator[str]:
    while found := cursor.match(_TOKEN):
        check_time()
        match found.lastgroup:
            case "name":
                yield "%"
            case "location":
                with suppress(ParseError):
                    cursor.bracketed()
            case "no_offset":
                yield "]"
            case "map":
                try:
                    yield str(types.affine_map(found[0] + cursor.bracketed()))
                except ParseError:
                    cursor.move_to(found.end())
            case "shape":
                yield "".join(found[0].split())
            case "float":
                from decimal import Decimal  # here, to start fast

                yield str(Decimal(found[0]).as_integer_ratio())
            case _:
                yield found[0]


def with_symbols_renamed(text: str, rename: Callable[[str], str], types: TypeReader) -> str:
    """As it is spaced, but without aliases or locations. `rename` gets and gives names without their @ or quotes."""
    pieces, start, cursor = [], 0, Cursor(text, types.limits)
    while found := cursor.match(_TOKEN):
        if found.lastgroup == "location":
            cursor.bracketed()
            pieces.append(text[start : found.start()].rstrip())
            start = cursor.consumed
        elif found[0].startswith("@"):
            name = rename(found[0][1:].strip('"'))
            pieces += text[start : found.start()], f'@"{name}"' if '"' in found[0] else f"@{name}"
            start = found.end()
        elif found[0][0] in "#!" and not text.startswith("<", found.end()):
            pieces += text[start : found.start()], types.resolved(found[0])
            start = found.end()
    return "".join([*pieces, text[start:]])
