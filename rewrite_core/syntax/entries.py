"""Reads shapes and lists of indices as people type them."""

import re

from rewrite_core.ir.types import Static, show_dims
from rewrite_core.limits import LimitError, Limits
from rewrite_core.syntax.cursor import ParseError, parse_integer

# Numbers, names of dynamic values, and "?" or null for a nameless one; or all of them as text: "8x16", "0, i, 2".
Entries = list[int | str | None] | str

_NAME = re.compile(r"%?([A-Za-z_][A-Za-z0-9_.$]*)|%([0-9]+)")
_ELEMENT = r"(?:[su]?i[0-9]+|(?:bf|tf|f)(?:16|32|64|80|128)|f[468]E[0-9]\w+|index|complex<.*|vector<.*|![\w.].*)"
_SHAPED_TYPE = re.compile(r"(?:tensor|memref|vector)\s*<(.*)>", re.DOTALL)
# In a type, a layout or an encoding may follow the element type.
_ELEMENT_IN_TYPE = re.compile(rf"(?:^|x)\s*{_ELEMENT}\s*(?:,.*)?$", re.DOTALL)
_ELEMENT_AT_END = re.compile(rf"(?<=[\w?\s])[x×]\s*{_ELEMENT}$", re.DOTALL)
_BRACKETS = re.compile(r"(?:torch\.Size)?\((.*)\)|\[([^\[\]]*)\]|<(.*)>", re.DOTALL)
_SEPARATOR = re.compile(r" ?[,;×*] ?| [xX] (?![,;])| [xX](?=[0-9?])|(?<=[0-9?])[xX] | ")
# An x joins sizes where it cannot be a letter of a name.
_SHORT_SIZE = r"(?:[0-9]+|\?|[A-WYZ][A-WYZ0-9_]*|[a-wyz][0-9]*)"
_SHORT_SIZES = re.compile(rf"{_SHORT_SIZE}(?:[xX]{_SHORT_SIZE})+")
_X_BESIDE_NUMBER = re.compile(r"(?<=[0-9?])[xX]|[xX](?=[0-9?%])")
_X_BESIDE_SIGN = re.compile(r"(?<=\?)[xX]|(?<=.)[xX](?=[?%])")
_NAME_OR_PRODUCT = re.compile(r"(?<![%\w])([A-Za-z_]\w*?)x([0-9]+)\b")
_LONGEST_TEXT = 4096


def _without_wrapping(text: str) -> str:
    """The sizes inside a type or brackets, with no element type."""
    if found := _SHAPED_TYPE.fullmatch(text):
        if found[1].lstrip().startswith("*"):
            raise ParseError(f"'{text[:40]}' is unranked, so it has no shape")
        return _ELEMENT_IN_TYPE.sub("", found[1], count=1).strip()
    while found := _BRACKETS.fullmatch(text):
        text = found[found.lastindex or 0].strip()
    return _ELEMENT_AT_END.sub("", text, count=1).strip()


def _split_at_x(word: str) -> list[str]:
    if _SHORT_SIZES.fullmatch(word):
        return re.split("[xX]", word)
    if re.match(r"[-−0-9?]", word):
        return _X_BESIDE_NUMBER.split(word.rstrip("xX") if re.search(r"[0-9?][xX]$", word) else word)
    return _X_BESIDE_SIGN.split(word)


def _words(entries: Entries) -> list[str]:
    if not isinstance(entries, str):
        return ["?" if entry is None else str(entry).strip() for entry in entries]
    text = " ".join(entries.split())
    if len(text) > _LONGEST_TEXT:
        raise LimitError(f"a list is longer than the limit of {_LONGEST_TEXT} characters")
    text = _without_wrapping(text).rstrip(",; ")
    return [size for word in _SEPARATOR.split(text) for size in _split_at_x(word)] if text else []


def _entry(word: str, limits: Limits) -> int | str | None:
    if re.fullmatch(r"0[0-9]{2}", word):
        raise ParseError(f"'{word}' looks like the end of a longer number; write numbers without separators")
    if re.fullmatch(r"[-−]?[0-9]+", word):
        return parse_integer(word.replace("−", "-"), limits)
    if word in ("?", "None"):
        return None
    if name := _NAME.fullmatch(word):
        return f"%{name[1] or name[2]}"
    raise ParseError(f"'{word[:40]}' is not a whole number, a name or ?")


def parse_entries(entries: Entries, limits: Limits) -> list[int | str | None]:
    """Numbers, names with their `%`, and None."""
    words = _words(entries)
    if len(words) > limits.rank:
        raise LimitError(f"a list has more entries than the rank limit of {limits.rank}")
    return [_entry(word, limits) for word in words]


def parse_shape(entries: Entries, limits: Limits) -> tuple[Static, ...]:
    """Takes `4x8`, `4, 8`, `(4, 8)`, `[4, 8]`, `4x8xf32` and `tensor<4x8xf32>`. A name is a dynamic size."""
    dims = tuple(entry if isinstance(entry, int) else None for entry in parse_entries(entries, limits))
    for word in _words(entries):
        if re.fullmatch(_ELEMENT, word):
            raise ParseError(f"'{word[:40]}' is an element type, not a size")
        if found := _NAME_OR_PRODUCT.match(word):
            raise ParseError(f"'{word[:40]}' may be one size or two; write {found[1]} x {found[2]}, or %{word[:40]}")
    if any((size or 0) < 0 for size in dims):
        raise ParseError(f"the shape {show_dims(dims)} has a negative size")
    return dims
