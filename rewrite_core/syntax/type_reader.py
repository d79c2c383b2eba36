"""Reads types and affine maps, through `!type` and `#attribute` aliases."""

import re
from dataclasses import replace
from typing import cast

from rewrite_core.algebra.index import Symbol, symbols_in, terms_of
from rewrite_core.ir.attributes import AffineMap
from rewrite_core.ir.primitives import position
from rewrite_core.ir.types import Kind, Layout, Static, Type
from rewrite_core.limits import LimitError, Limits
from rewrite_core.syntax.affine import parse_affine_map
from rewrite_core.syntax.cursor import Cursor, ParseError, parse_integer, split_top_level
from rewrite_core.syntax.source import STRING

_HEAD = re.compile(r"[!#]?[A-Za-z_][\w$.-]*")
_PLAIN_TERM = re.compile(r"\w+<[\w?, ]*+(?:<\[[-0-9?, ]*+\][\w:?, ]*+>)?>")  # most types, in one match
_ALIAS = re.compile(rf"{STRING}|[!#][A-Za-z_][\w$.-]*+(?!<)")
_SPACING = re.compile(rf"({STRING})|\s+")
_SHAPED = re.compile(r"(tensor|memref|vector)\s*<(.*)>", re.DOTALL)
_DISPATCH_TENSOR = re.compile(r"!\w+\.dispatch\.tensor<(?P<access>\w+)\s*:\s*(?P<tensor>tensor<.*>|![\w$.-]+)>")
_DIM = re.compile(r"\s*(\[?)\s*([0-9]+|\?|\*)\s*(\]?)\s*x")
_ELEMENT = re.compile(r"(?:[su]?i[0-9]+|[bt]?f[0-9]+\w*|index|none)$|(?:complex|vector|memref|tuple)\s*<|![A-Za-z_]|\(")
_ELEMENT_AND_LAYOUT = re.compile(r"(\w+)(?:, (strided<\[[^][<>]*\][\w:?, -]*>))?")
_STRIDED = re.compile(r"strided<\[([-\w?,]*)\](?:,offset:([-\w?]+))?>")
_OLD_STRIDED = re.compile(r"offset\s*:\s*([^,\s]+)\s*,\s*strides\s*:\s*(\[[^\]]*\])")
_NUMBER = re.compile(r"-?(?:0x[0-9a-fA-F]+|[0-9]+)")
CHARACTERS_PER_PART = 16


def compact(text: str) -> str:
    return _SPACING.sub(lambda found: found[1] or "", text) if '"' in text else "".join(text.split())


class TypeReader:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.saw_old_layout = False
        self._aliases: dict[str, str | None] = {}  # None: too long once resolved
        self._types: dict[str, Type] = {}
        self._maps: dict[str, AffineMap] = {}

    def copy(self) -> "TypeReader":
        twin = TypeReader(self.limits)
        twin._aliases, twin._maps, twin.saw_old_layout = dict(self._aliases), self._maps, self.saw_old_layout
        return twin

    def defines(self, name: str) -> bool:
        return name in self._aliases

    def define(self, name: str, text: str) -> None:
        self._types.clear()
        try:
            self._aliases[name] = self.resolved(text)
        except LimitError:
            self._aliases[name] = None  # only an error if a modelled op needs it

    def resolved(self, text: str) -> str:
        """The text with each alias replaced by what it stands for."""
        room = self.limits.expression_size * CHARACTERS_PER_PART

        def meaning(found: re.Match[str]) -> str:
            nonlocal room
            value = self._aliases.get(found[0], found[0])
            room -= len(value or "") - len(found[0])
            if value is None or room < 0:
                most = self.limits.expression_size * CHARACTERS_PER_PART
                raise LimitError(f"{found[0]} expands past the limit of {most} characters")
            return value

        return _ALIAS.sub(meaning, text) if "#" in text or "!" in text else text

    @staticmethod
    def term(cursor: Cursor, what: str) -> str:
        """A name and the angle brackets after it."""
        if plain := cursor.match(_PLAIN_TERM):
            return plain[0]
        start = cursor.position
        if cursor.sees("("):  # a function's type
            cursor.bracketed()
            cursor.expect("->")
        if cursor.sees("(") or (cursor.take(_HEAD, what) and cursor.sees("<")):
            cursor.bracketed()
        return cursor.text[start : cursor.consumed]

    def read(self, cursor: Cursor) -> Type:
        start, text = cursor.position, self.term(cursor, "a type")
        if text not in self._types:
            try:
                self._types[text] = self._parse(text)
            except ParseError as error:
                raise ParseError(str(error), start) from None
        return self._types[text]

    def affine_map(self, text: str) -> AffineMap | None:
        """None for an alias that the input does not define."""
        text = self.resolved(text)
        if text.startswith("#"):
            return None
        if text not in self._maps:
            try:
                self._maps[text] = parse_affine_map(Cursor(text, self.limits))
            except ParseError as error:
                raise ParseError(f"in the affine map: {error}") from None
        return self._maps[text]

    def _parse(self, text: str) -> Type:
        if text.startswith("!") and (meaning := self.resolved(text)) != text and "<" not in text:
            return replace(self._parse_resolved(meaning), spelling=text)
        return self._parse_resolved(text)

    def _parse_resolved(self, text: str) -> Type:
        if not (shaped := _SHAPED.fullmatch(text)):
            return self._dispatch_tensor(text) or Type("scalar", (), self._element(text))
        kind, body = cast("Kind", shaped[1]), shaped[2]
        dims, scalable, ranked, end = self._dims(kind, body)
        element, *extras = self._split(body[end:])
        type_ = Type(kind, dims, self._element(element), ranked, scalable)
        if extras and (len(extras) > {"vector": 0, "tensor": ranked}.get(kind, 1 + ranked) or "" in extras):
            raise ParseError(f"unexpected ', {extras[-1][:40]}' in a {kind} type")
        for extra in extras:
            type_ = self._with_extra(type_, extra, text)
        return type_

    def _split(self, text: str) -> list[str]:
        """The element type, and each layout or attribute."""
        if "strides" in text:
            text, count = _OLD_STRIDED.subn(r"strided<\2, offset: \1>", text)
            self.saw_old_layout |= bool(count)
        if plain := _ELEMENT_AND_LAYOUT.fullmatch(text):
            return list(filter(None, plain.groups()))
        return split_top_level(text)

    def _dispatch_tensor(self, text: str) -> Type | None:
        """IREE's handle to a kernel's buffer is a memref in all but its spelling."""
        found = _DISPATCH_TENSOR.fullmatch(text)
        tensor = found and self._parse(found["tensor"])
        if not found or not tensor or tensor.kind != "tensor" or tensor.attribute:
            return None
        return Type("memref", tensor.dims, tensor.element, tensor.ranked, attribute=found["access"], spelling=text)

    def _element(self, text: str) -> str:
        if not _ELEMENT.match(resolved := self.resolved(text)):
            raise ParseError(f"'{text[:40]}' is not an element type; a shape is written like tensor<8x?xf32>")
        return " ".join(resolved.split()) if resolved.startswith(("!", "(")) else compact(resolved)

    def _dims(self, kind: Kind, body: str) -> tuple[tuple[Static, ...], tuple[int, ...], bool, int]:
        dims: list[Static] = []
        scalable: list[int] = []
        end, in_brackets = 0, False
        while found := _DIM.match(body, end):
            opener, size, closer = found.groups()
            end = found.end()
            if size == "*" and not dims and kind != "vector":
                return (), (), False, end
            if opener or in_brackets:
                scalable.append(len(dims))
            in_brackets = bool(opener or in_brackets) and not closer  # LLVM 14 to 16 wrote [2x4]
            dims.append(None if size in "?*" else parse_integer(size, self.limits))
            if size == "*" or (not dims[-1] if kind == "vector" else opener or closer):
                raise ParseError(f"'{opener}{size}{closer}' cannot be a size in a {kind} type")
            if len(dims) > self.limits.rank:
                raise LimitError(f"a type has more dims than the rank limit of {self.limits.rank}")
        return tuple(dims), tuple(scalable), True, end

    def _with_extra(self, type_: Type, spelled: str, whole: str) -> Type:
        text = compact(self.resolved(spelled))
        if text.startswith("strided<"):
            if type_.kind != "memref" or not type_.ranked:
                raise ParseError("only a ranked memref has a strided layout")
            return type_.reshaped(type_.dims, self._strided(text, type_))
        if type_.kind == "memref" and text.startswith("affine_map<") and (map_ := self.affine_map(spelled)):
            layout, key = _layout_of(map_, type_.rank)
            return replace(type_, layout=layout, layout_map=key, spelling=" ".join(whole.split()) if key else "")
        if type_.kind == "memref":
            if type_.attribute:
                raise ParseError("a memref has only one memory space")
            if re.fullmatch(r"#[\w$-]+", text):
                raise ParseError(
                    f"{text} is not defined, so it could be a layout or a memory space; paste its line too"
                )
            number, _, width = text.partition(":")
            if _NUMBER.fullmatch(number):
                space = parse_integer(number, self.limits)
                text = f"{space}:{width or 'i64'}".removesuffix(":i64") if space else ""
        return replace(type_, attribute=text, attribute_spelling=re.sub(r"\s*\n\s*", " ", spelled))

    def _strided(self, text: str, type_: Type) -> Layout:
        found = _STRIDED.fullmatch(text)
        words = [*(found[1].split(",") if found[1] else ()), found[2] or "0"] if found else [""]
        if not all(word == "?" or _NUMBER.fullmatch(word) for word in words):
            raise ParseError("a strided layout is written like strided<[8, 1], offset: ?>")
        *strides, offset = (None if word == "?" else parse_integer(word, self.limits) for word in words)
        if len(strides) != type_.rank:
            raise ParseError(f"the layout has {len(strides)} strides for a memref of rank {type_.rank}")
        return Layout(tuple(strides), offset)


def _layout_of(map_: AffineMap, rank: int) -> tuple[Layout | str | None, str]:
    """The layout that an affine map describes, and a key that tells maps apart as MLIR does."""
    if map_.dims != rank:
        raise ParseError(f"the layout map has {map_.dims} dims for a memref of rank {rank}")
    if map_.results == position(rank):
        return None, ""
    key, dims = str(map_), symbols_in(position(rank))
    if len(map_.results) != 1:
        return key, key
    numbers: dict[Symbol | None, Static] = {}
    for monomial, coefficient in terms_of(map_.results[0]).items():
        factors = [dim for dim in dims for atom in monomial if dim is atom]
        hidden = (symbols_in([atom.left, atom.right]) for atom in monomial if not isinstance(atom, Symbol))
        if len(factors) > 1 or any(symbol in dims for symbols in hidden for symbol in symbols):
            return key, key
        owner = factors[0] if factors else None
        numbers[owner] = None if owner in numbers or len(monomial) > len(factors) else coefficient
    return Layout(tuple(numbers.get(dim, 0) for dim in dims), numbers.get(None, 0)), key
