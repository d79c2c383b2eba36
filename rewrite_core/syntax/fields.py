"""Reads the parts of one op, from its custom or its generic form, without yet giving them a meaning."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from rewrite_core.algebra.geometry import Groups
from rewrite_core.ir.types import INDEX, Type
from rewrite_core.limits import LimitError
from rewrite_core.syntax.cursor import REFERENCE, Cursor, ParseError, parse_integer, split_top_level
from rewrite_core.syntax.type_reader import TypeReader

T = TypeVar("T")
DYNAMIC = -(2**63)
_REFERENCE = re.compile(REFERENCE)
_PLAIN_LIST = re.compile(r"\[((?:[0-9]{1,9}, ?)*[0-9]{1,9})\]")
_TYPED_INTEGER = re.compile(r":\s*(?:i[0-9]+|index)\b")
_KEYWORD_LIST = re.compile(r",?\s*(offsets|sizes|strides)\s*=\s*(?=\[)")
_NUMBERS = re.compile(r"(?<![\w.])-?[0-9]+")

_SLICE = "% offsets sizes strides : T to R"
_EXPAND = "% groups output_shape : T into R"
_COLLAPSE = "% groups : T into R"
_CONVERSION = "% : T to R"
# % is an operand, T the first operand's type and R the result's. Other words are lists, or stand for themselves.
FORMATS = {
    name: tuple(text.split())
    for name, text in {
        "tensor.extract_slice": _SLICE,
        "memref.subview": _SLICE,
        "tensor.insert_slice": "% into % offsets sizes strides : T into R",
        "tensor.expand_shape": _EXPAND,
        "memref.expand_shape": _EXPAND,
        "tensor.collapse_shape": _COLLAPSE,
        "memref.collapse_shape": _COLLAPSE,
        "tensor.reshape": "% ( % ) : signature",
        "tensor.cast": _CONVERSION,
        "memref.cast": _CONVERSION,
        "tensor.empty": "operands : R",
        "vector.shape_cast": _CONVERSION,
        "vector.broadcast": _CONVERSION,
        "vector.extract_strided_slice": _CONVERSION,
        "vector.transpose": "% , permutation : T to R",
        "vector.extract": "% position : extracted",
        "vector.insert": "% , % position : T into R",
    }.items()
}
_LISTS = ("offsets", "sizes", "strides", "output_shape", "position", "permutation")


class Reference(NamedTuple):
    name: str
    start: int


Mixed = list[int | Reference]


@dataclass
class Fields:
    name: str
    operands: list[Reference] = field(default_factory=list)
    operand_types: list[Type] = field(default_factory=list)
    result_types: list[Type] = field(default_factory=list)
    lists: dict[str, Mixed] = field(default_factory=dict)
    groups: Groups = ()
    attributes: dict[str, str] = field(default_factory=dict)
    discardable: str = ""  # the attribute dictionary to carry over to a rewritten op
    operand_span: tuple[int, int] | None = None  # of the first operand's type, in the custom form
    result_span: tuple[int, int] = (0, 0)
    groups_span: tuple[int, int] | None = None
    missing_joint: str = ""  # the word that should have led to the result type
    old_spelling: bool = False


def reference(cursor: Cursor) -> Reference:
    found = cursor.take(_REFERENCE, "a value such as %x")
    return Reference(found[0], found.start())


def listed(cursor: Cursor, brackets: str, item: Callable[[Cursor], T]) -> list[T]:
    items: list[T] = []
    cursor.expect(brackets[0])
    while not cursor.accept(brackets[1]):
        if items and not cursor.accept(","):
            cursor.fail(f"',' or '{brackets[1]}'")
        items.append(item(cursor))
    return items


def _entry(cursor: Cursor) -> int | Reference:
    if cursor.sees("%"):
        return reference(cursor)
    marked = cursor.accept("[")  # LLVM's parser takes a scalable mark here, and then ignores it
    number = cursor.integer("an integer or a value such as %i")
    if marked:
        cursor.expect("]")
    cursor.match(_TYPED_INTEGER)  # vector positions were once written [3 : i32]
    return number


def mixed_list(cursor: Cursor, brackets: str = "[]") -> Mixed:
    plain = brackets == "[]" and cursor.limits.digits >= 9 and cursor.match(_PLAIN_LIST)
    entries: Mixed = list(map(int, plain[1].split(","))) if plain else listed(cursor, brackets, _entry)
    if len(entries) > cursor.limits.rank:
        raise LimitError(f"a list has more entries than the rank limit of {cursor.limits.rank}")
    return entries


def _groups(cursor: Cursor) -> Groups:
    def group(cursor: Cursor) -> tuple[int, ...]:
        plain = cursor.match(_PLAIN_LIST)
        return tuple(
            map(int, plain[1].split(",")) if plain else listed(cursor, "[]", lambda c: c.integer("a dim number"))
        )

    return tuple(listed(cursor, "[]", group))


def attribute_dictionary(cursor: Cursor, fields: Fields) -> str:
    if not cursor.sees(("{", "<")):
        return ""
    text = cursor.bracketed()
    for entry in split_top_level(text.strip("<>").strip()[1:-1]):
        key, _, value = entry.partition("=")
        fields.attributes[key.strip().strip('"')] = value.strip()
    return re.sub(r"\s*\n\s*", " ", text)


def _keyword_lists(cursor: Cursor, fields: Fields) -> None:
    """After LLVM 22, a strided slice has `offsets = [...], ...` without the braces."""
    while fields.name == "vector.extract_strided_slice" and (key := cursor.match(_KEYWORD_LIST)):
        fields.attributes[key[1]], fields.old_spelling = cursor.bracketed(), True


def _signature(cursor: Cursor, types: TypeReader, fields: Fields) -> None:
    fields.operand_types = listed(cursor, "()", types.read)
    cursor.expect("->")
    start = cursor.position
    fields.result_types = listed(cursor, "()", types.read) if cursor.sees("(") else [types.read(cursor)]
    fields.result_span = start, cursor.consumed
    if len(fields.operand_types) != len(fields.operands):
        raise ParseError(
            f"{fields.name} has {len(fields.operands)} operands but {len(fields.operand_types)} operand types"
        )


def _result(cursor: Cursor, types: TypeReader, fields: Fields) -> None:
    start = cursor.position
    fields.result_types = [types.read(cursor)]
    fields.result_span = start, cursor.consumed


def _last_type(cursor: Cursor, types: TypeReader, fields: Fields) -> None:
    """Leaves `missing_joint` set only where a repair knows what to replace: a whole wrong type, or nothing."""
    joint, fields.missing_joint = fields.missing_joint, ""
    if not cursor.sees(("tensor", "memref", "vector", "!")):
        fields.missing_joint = (
            joint if cursor.finished or "\n" in cursor.text[cursor.consumed : cursor.position] else ""
        )
    try:
        _result(cursor, types, fields)
    except ParseError:
        if cursor.text.endswith(">", fields.result_span[1], cursor.consumed):
            fields.missing_joint, fields.result_span = joint, (fields.result_span[0], cursor.consumed)
        raise
    fields.missing_joint = ""


def read_custom(cursor: Cursor, types: TypeReader, fields: Fields) -> None:
    for word in FORMATS[fields.name]:
        match word:
            case "%":
                fields.operands.append(reference(cursor))
            case "output_shape":
                if cursor.accept(word):
                    fields.lists[word] = mixed_list(cursor)
            case "offsets" | "sizes" | "strides" | "position" | "permutation":
                if not cursor.sees("["):
                    cursor.fail(f"the {word} in square brackets")
                fields.lists[word] = mixed_list(cursor)
            case "groups":
                start, fields.groups = cursor.position, _groups(cursor)
                fields.groups_span = start, cursor.consumed
            case "operands":
                fields.operands = listed(cursor, "()", reference)
            case ":":
                _keyword_lists(cursor, fields)
                fields.discardable = attribute_dictionary(cursor, fields)
                cursor.expect(word)
            case "T":
                start, fields.operand_types = cursor.position, [types.read(cursor)]
                fields.operand_span = start, cursor.consumed
            case "to" | "into" if fields.operand_types:
                fields.result_span, fields.missing_joint = (cursor.consumed, cursor.consumed), word
                cursor.expect(word)
                fields.result_span = fields.result_span[0], cursor.consumed
            case "R":
                _last_type(cursor, types, fields)
            case "signature":
                _signature(cursor, types, fields)
            case "extracted":
                _result(cursor, types, fields)
                fields.old_spelling = not cursor.accept("from")
                fields.operand_types = [fields.result_types.pop() if fields.old_spelling else types.read(cursor)]
            case _:
                cursor.expect(word)
    if fields.name == "vector.extract_strided_slice":
        fields.discardable = ""
        _lists_from_attributes(cursor, fields, 1)


def read_generic(cursor: Cursor, types: TypeReader, fields: Fields) -> None:
    fields.operands = listed(cursor, "()", reference)
    properties = attribute_dictionary(cursor, fields) if cursor.sees("<") else ""
    rest = attribute_dictionary(cursor, fields)
    fields.discardable = rest if properties else ""
    cursor.expect(":")
    _signature(cursor, types, fields)
    if fields.name in FORMATS and fields.name != "tensor.empty":
        if "groups" in FORMATS[fields.name]:
            text = types.resolved(_TYPED_INTEGER.sub("", fields.attributes.get("reassociation", "")))
            try:
                fields.groups = _groups(Cursor(text, cursor.limits))
            except ParseError:
                raise ParseError(f"{fields.name} needs an attribute like reassociation = [[0, 1], [2]]") from None
        _lists_from_attributes(cursor, fields, FORMATS[fields.name].count("%"))


def attribute_numbers(cursor: Cursor, text: str) -> list[int]:
    return [parse_integer(number, cursor.limits) for number in _NUMBERS.findall(text)]


def with_operands(numbers: list[int], operands: list[Reference], what: str, marker: int = DYNAMIC) -> Mixed:
    """Puts the next of `operands` (which it consumes) wherever `numbers` says "dynamic"."""
    wanted = sum(number in (marker, DYNAMIC) for number in numbers)
    if wanted > len(operands):
        raise ParseError(f"{what} has {wanted} dynamic entries, but only {len(operands)} operands are left for them")
    return [operands.pop(0) if number in (marker, DYNAMIC) else number for number in numbers]


def _lists_from_attributes(cursor: Cursor, fields: Fields, shaped: int) -> None:
    if len(fields.operands) < shaped or any(type_ != INDEX for type_ in fields.operand_types[shaped:]):
        raise ParseError(f"{fields.name} takes {shaped} shaped operands, and then only indices")
    dynamic, fields.operands = fields.operands[shaped:], fields.operands[:shaped]
    for key in _LISTS:
        spellings = (f"static_{key}", key, *(["transp"] if key == "permutation" else ()))
        text = next((fields.attributes[name] for name in spellings if name in fields.attributes), None)
        needed = key in FORMATS[fields.name] or (fields.name.endswith("strided_slice") and key in _LISTS[:3])
        if needed and text is not None:
            # Up to LLVM 15, a dynamic size was -1 in a plain array.
            marker = -1 if key == "sizes" and text.startswith("[") and dynamic else DYNAMIC
            fields.lists[key] = with_operands(attribute_numbers(cursor, text), dynamic, key, marker)
        elif needed and key != "output_shape":
            raise ParseError(f"{fields.name} needs its {key} attribute")
    if dynamic:
        raise ParseError(f"{fields.name} has {len(dynamic)} more operands than dynamic entries")
