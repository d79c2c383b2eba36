"""Reads shapes and lists of indices as people type them."""

import re

from rewrite_core.ir.types import Static, show_dims
from rewrite_core.limits import LimitError, Limits
from rewrite_core.syntax.cursor import ParseError, parse_integer

# Numbers, names of dynamic values, and "?" or null for a nameless one; or all of them as text: "8x16", "0, i, 2".
Entries = list[int | str | None] | str
_NAME = re.compile(r"%?([A-Za-z_][A-Za-z0-9_.$]*)|%([0-9]+)")
_TIMES = re.compile(r"(?<=[0-9?])\s*[xX×*]\s*|\s*[xX×*]\s*(?=[0-9?])(?<![A-Za-z_][xX])|\s+[xX×*]\s+")


def parse_entries(entries: Entries, limits: Limits) -> list[int | str | None]:
    """Numbers, names with their `%`, and None."""
    if isinstance(entries, str):
        text = entries.strip().lstrip("[(").rstrip("])").strip()
        entries = [*re.split(r"\s*[,;]\s*|\s+", _TIMES.sub(",", text).rstrip(",;"))] if text else []
    if len(entries) > limits.rank:
        raise LimitError(f"a list has more entries than the rank limit of {limits.rank}")
    parsed: list[int | str | None] = []
    for word in ("?" if entry is None else str(entry).strip().replace("−", "-") for entry in entries):
        if re.fullmatch(r"-?[0-9]+", word):
            parsed.append(parse_integer(word, limits))
        elif word == "?" or (name := _NAME.fullmatch(word)):
            parsed.append(None if word == "?" or not name else f"%{name[1] or name[2]}")
        else:
            raise ParseError(f"'{word[:40]}' is not a whole number, a name or ?")
    return parsed


def parse_shape(entries: Entries, limits: Limits) -> tuple[Static, ...]:
    dims = tuple(entry if isinstance(entry, int) else None for entry in parse_entries(entries, limits))
    if any((size or 0) < 0 for size in dims):
        raise ParseError(f"the shape {show_dims(dims)} has a negative size")
    return dims
