"""Reads the generic form of an op, and sorts its operands and attributes into the fields that its format names."""

from collections.abc import Sequence
from typing import Any

from rewrite_core.ir.attributes import Dense
from rewrite_core.ir.definition import Slot
from rewrite_core.ir.operation import Use
from rewrite_core.syntax.cursor import ParseError
from rewrite_core.syntax.format import Format, Stored
from rewrite_core.syntax.op_reader import OpReader

DYNAMIC = -(2**63)
_STOCK_DIALECTS = ("func.", "tensor.", "memref.", "vector.")
_INHERENT = frozenset(("function_type", "reassociation", "offsets", "position", "transp"))


def read_generic(reader: OpReader, is_function: bool) -> list[Use]:
    """Answers with the operands, each with its type."""
    cursor, uses = reader.cursor, reader.cursor.listed("()", reader.use)
    if cursor.sees("["):  # successors
        cursor.bracketed()
    if has_properties := cursor.accept("<"):
        reader.dictionary()
        cursor.expect(">")
    if cursor.sees("("):
        name = reader.fields.get("sym_name")
        function = (name if isinstance(name, str) else "") if is_function else None
        cursor.listed("()", lambda: reader.region(function))
    reader.discardable, known = "", len(reader.fields)
    reader.dictionary()
    if not has_properties:  # then inherent and discardable attributes stand together
        reader.discardable = ""
        keys = list(reader.fields)[known:]
        if any(key.startswith(("static_", "operand_segment")) for key in keys):
            reader.saw_spelling(13, 16)
        if reader.name.startswith(_STOCK_DIALECTS) and not _INHERENT.isdisjoint(keys):
            reader.parser.versions.before_properties = True
    cursor.expect(":")
    types = cursor.listed("()", reader.parser.tolerant_type)
    cursor.expect("->")
    results = cursor.listed("()", reader.parser.tolerant_type) if cursor.sees("(") else (reader.parser.tolerant_type(),)
    if all(typed.type for typed in results):
        reader.set_results(results)
    if len(types) != len(uses):
        raise ParseError(f"it has {len(uses)} operands but {len(types)} operand types")
    return [Use(use.start, use.end, use.site, *typed) for use, typed in zip(uses, types, strict=True)]


def sort_into_fields(reader: OpReader, format_: Format, uses: list[Use]) -> None:
    fields = reader.fields
    for stored in format_.stored:
        for key in stored.all_keys:
            if key in fields:
                fields[stored.name] = fields.pop(key)
    lists = {stored.name: fields.get(stored.name) for stored in format_.stored if stored.form == "mixed"}
    if format_.even_slots:
        fields.setdefault("operandSegmentSizes", (len(uses) // len(format_.slots),) * len(format_.slots))
    for slot, count in zip(format_.slots, _counts(fields, format_.slots, len(uses), lists), strict=True):
        taken, uses = tuple(uses[:count]), uses[count:]
        if slot.count == "many":
            fields[slot.name] = taken
        elif count > 1 or (slot.count == "one" and not count):
            raise ParseError(f"it takes one {slot.name}, not {count}")
        else:
            fields[slot.name] = taken[0] if taken else None
    for stored in format_.stored:
        if stored.form == "mixed":
            fields[stored.name] = _merged(stored, lists[stored.name], list(fields[stored.name]))
    if format_.from_generic:
        format_.from_generic(reader)


def _counts(fields: dict[str, Any], slots: Sequence[Slot], total: int, lists: dict[str, Any]) -> Sequence[int]:
    """How many operands each slot has."""
    given = fields.pop("operandSegmentSizes", None) or fields.pop("operand_segment_sizes", None)
    if isinstance(given, Dense):
        words = [word.strip() for word in given.literal.strip("[]").split(",")]
        given = tuple(int(word) for word in words if word.isascii() and word.isdigit() and len(word) < 10)
        given *= len(slots) if len(given) == 1 else 1
    variable = [slot for slot in slots if slot.count != "one"]
    if given is None and len(variable) <= 1:
        rest = total - len(slots) + len(variable)
        given = tuple(1 if slot.count == "one" else rest for slot in slots)
    elif given is None and all(isinstance(lists.get(slot.name), tuple) for slot in variable):
        given = tuple(1 if slot.count == "one" else lists[slot.name].count(DYNAMIC) for slot in slots)
    counts = [count for count in given if isinstance(count, int) and count >= 0] if isinstance(given, tuple) else []
    if len(counts) != len(slots) or sum(counts) != total:
        raise ParseError(f"its {total} operands do not divide into {', '.join(slot.name for slot in slots) or 'none'}")
    return counts


def _merged(stored: Stored, numbers: object, uses: list[Use]) -> tuple[int | Use, ...] | None:
    """The stored integers, with the next operand wherever they say "dynamic"."""
    if numbers is None:
        return tuple(uses) or None
    if not isinstance(numbers, tuple) or not all(isinstance(number, int) for number in numbers):
        raise ParseError(f"its {stored.all_keys[0]} must be a list of integers")
    # Up to LLVM 15, a dynamic size was -1.
    marker = -1 if uses and DYNAMIC not in numbers and stored.name in ("sizes", "low", "high") else DYNAMIC
    if (wanted := numbers.count(marker)) != len(uses):
        raise ParseError(f"its {stored.name} have {wanted} dynamic entries, but {len(uses)} operands")
    return tuple(uses.pop(0) if number == marker else number for number in numbers)
