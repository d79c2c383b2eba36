"""Splits a text into the parts that are checked one by one: each function, and what lies outside them."""

import bisect
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from rewrite_core.algebra.site import Site
from rewrite_core.check.effects import op_named
from rewrite_core.check.tokens import Token, Tokenizer
from rewrite_core.ir.types import Type
from rewrite_core.syntax.document import Document
from rewrite_core.syntax.scope import Function

_CLOSERS = {"(": ")", "{": "}", "[": "]"}
_GENERIC_END = [")", ":", "(", ")", "->", "(", ")"]
_GENERIC_MODULE = ['"builtin.module"', "(", ")", "(", "{"]
_SIGNATURE_KEYS = ("function_type", "sym_name", "sym_visibility")


@dataclass
class Unit:
    """A function's `header` lacks its name and its result types, which may change."""

    document: Document
    declared: dict[Site, Type]
    start: int
    end: int
    function: Function | None = None
    header: list[Token] = field(default_factory=list)
    body: list[Token] = field(default_factory=list)

    @property
    def name(self) -> str | None:
        return f"@{self.function.name}" if self.function else None

    def line(self, position: int) -> int:
        return self.document.source.line(position)


def partners(tokens: Sequence[Token]) -> dict[int, int]:
    """For each bracket, the index of the one that it pairs with."""
    found, opened = {}, []
    for number, token in enumerate(tokens):
        if token.text in _CLOSERS:
            opened.append(number)
        elif opened and token.text == _CLOSERS[tokens[opened[-1]].text]:
            found[number] = opened.pop()
            found[found[number]] = number
    return found


def _spells(tokens: Sequence[Token], start: int, texts: list[str]) -> bool:
    return [token.text for token in tokens[start : start + len(texts)]] == texts


def split(document: Document) -> list[Unit]:
    """The functions in text order, and then one unit for the rest of each chunk."""
    tokenizer = Tokenizer(document)
    tokens, declared, starts = tokenizer.tokens(), tokenizer.reads.declared, document.source.chunk_starts
    partner, positions = partners(tokens), [token.position for token in tokens]
    defined = {function.start: function for function in document.functions}
    chunks = [Unit(document, declared, *span) for span in itertools.pairwise([*starts, len(document.source.text)])]
    functions: list[Unit] = []
    skipped: set[int] = set()
    number = depth = 0
    while number < len(tokens):
        token, outside = tokens[number], chunks[bisect.bisect_right(starts, positions[number]) - 1].body
        function = defined.get(token.position)
        last = bisect.bisect_left(positions, function.end - 1) if function and function.end else -1
        if function and number < partner.get(last, -1) < last:
            unit = Unit(document, declared, function.start, positions[last], function)
            unit.header, unit.body = tokens[number : partner[last]], tokens[partner[last] + 1 : last]
            (_read_generic_header if function.generic else _read_header)(unit)
            functions.append(unit)
            outside += [Token("func.func", token.position)] * bool(depth)  # what it is nested in may matter
            number = last + len(_GENERIC_END) * (function.generic and _spells(tokens, last + 1, _GENERIC_END))
        elif number not in skipped and not (wrapper := _plain_module(tokens, number, partner)):
            outside.append(token)
            depth += (token.text == "{") - (token.text == "}")
        elif number not in skipped:
            skipped.update(wrapper)
        number += 1
    return functions + chunks


def _plain_module(tokens: Sequence[Token], start: int, partner: dict[int, int]) -> list[int]:
    """The tokens of a module with no name or attributes, which `mlir-opt` puts around whatever it prints."""
    if tokens[start].text == "module" and _spells(tokens, start + 1, ["{"]) and start + 1 in partner:
        return [start, start + 1, partner[start + 1]]
    if tokens[start].text == _GENERIC_MODULE[0] and _spells(tokens, start, _GENERIC_MODULE):
        last = partner.get(start + len(_GENERIC_MODULE) - 1, len(tokens))
        if _spells(tokens, last + 1, _GENERIC_END):
            return [*range(start, start + len(_GENERIC_MODULE)), *range(last, last + 1 + len(_GENERIC_END))]
    return []


def _read_header(unit: Unit) -> None:
    header, partner = unit.header, partners(unit.header)
    opener = next((number for number, token in enumerate(header) if token.text == "("), 0)
    arrow = end = partner.get(opener, 0) + 1
    if _spells(header, arrow, ["->", "("]) and arrow + 1 in partner:
        end = partner[arrow + 1] + 1
    elif _spells(header, arrow, ["->"]):
        end = next((n for n in range(arrow, len(header)) if header[n].text == "attributes"), len(header))
    # Anything but plain types stays in: attributes, results tied to arguments, or an op after a declaration.
    texts = [token.text for token in header[arrow:end]]
    plain = header[0].text == "func.func" and not any(text[0] in "{%@" or op_named(text) for text in texts)
    unit.header = [header[0], *header[opener:arrow], *header[end if plain else arrow :]]


def _read_generic_header(unit: Unit) -> None:
    first, body = unit.header[0], unit.body
    arguments = [Token(text, first.position) for text in "()"]
    if len(body) > 1 and body[0].text.startswith("^"):
        colon = partners(body).get(1, 0) + 1
        arguments, unit.body = body[1:colon] or arguments, body[colon + 1 :]
    unit.header = [Token(first.text.strip('"'), first.position), *arguments, *_properties(unit.header[5:-3])]


def _properties(tokens: Sequence[Token]) -> Iterator[Token]:
    """Those of a generic function that are not its signature."""
    depth, kept, starts = 0, True, True
    for token in tokens:
        kept = token.text not in _SIGNATURE_KEYS if starts else kept
        depth += (token.text in _CLOSERS or token.text.startswith(("<", "tensor<", "memref<", "vector<"))) - (
            token.text in (")", "}", "]", ">")
        )
        starts = token.text == "," and not depth
        if kept and not starts:
            yield token


def pair(before: list[Unit], after: list[Unit]) -> Iterator[tuple[Unit | None, Unit | None]]:
    """Functions by name, or directly where each side has one; the rest by chunk."""
    ours, theirs = (by_name(units) for units in (before, after))
    only_ours, only_theirs = [key for key in ours if key not in theirs], [key for key in theirs if key not in ours]
    if len(ours) == len(theirs) == len(only_ours) == 1:
        theirs[only_ours[0]] = theirs.pop(only_theirs[0])
    for name, count in only_ours:
        if name == "@src" and ("@tgt", count) in only_theirs and ("@tgt", count) in theirs:
            theirs[name, count] = theirs.pop(("@tgt", count))
    yield from ((ours.get(key), theirs.get(key)) for key in ours | theirs)
    rests = [[unit for unit in units if not unit.function] for units in (before, after)]
    if len(rests[0]) != len(rests[1]):
        rests = [[unit for unit in units if unit.body] for units in rests]
    yield from (both for both in itertools.zip_longest(rests[0], rests[1]) if any(unit and unit.body for unit in both))


def pair_within(units: list[Unit]) -> list[tuple[Unit | None, Unit | None]]:
    """Each `@src` with its `@tgt`. They share the rest of the text."""
    sources, targets = ([unit for unit in units if unit.name == name] for name in ("@src", "@tgt"))
    return list(itertools.zip_longest(sources, targets))


def by_name(units: list[Unit]) -> dict[tuple[str, int], Unit]:
    seen: Counter[str] = Counter()
    named = {}
    for unit in units:
        if unit.name:
            seen[unit.name] += 1
            named[unit.name, seen[unit.name]] = unit
    return named
