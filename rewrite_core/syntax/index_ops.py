"""Reads constants and index arithmetic, as expressions and the conditions under which they exist."""

import functools
import math
import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rewrite_core.algebra.conditions import VSCALE, Condition, at_least, equal, inside, unequal
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import delinearize, linearize
from rewrite_core.algebra.index import Index, ceildiv, floordiv, inline, maximum, minimum, mod
from rewrite_core.ir.ops import Constant, Dim, Poison, Value
from rewrite_core.ir.types import INDEX, Type
from rewrite_core.ir.verify import require
from rewrite_core.syntax.cursor import Cursor, ParseError, UnknownMeaningError
from rewrite_core.syntax.fields import (
    Fields,
    Mixed,
    attribute_dictionary,
    attribute_numbers,
    listed,
    mixed_list,
    read_generic,
    reference,
    with_operands,
)
from rewrite_core.syntax.operands import Operands
from rewrite_core.syntax.source import STRING

_LITERAL = re.compile(rf"{STRING}|\([^()]*\)|[^\s,\[\]]+")
_INDEX_CONSTANT = re.compile(r"(-?\s*(?:0x[0-9a-fA-F]+|[0-9]+))\s*:\s*(?=index\b|!)")
_FLAGS = re.compile(r"overflow\s*<[^<>]*>|exact\b")
_UNMODELLED_TYPE = re.compile(r":\s*(?:[su]?i[0-9]|vector|tensor)")


@dataclass(frozen=True)
class IndexResults:
    definitions: Sequence[Index | None]  # None: all that is known of the result is `lowest`
    conditions: Sequence[Condition] = ()
    lowest: int | None = None
    op: Value | None = None


Reading = IndexResults | Value | None  # None: the op is opaque after all


def _truncating(left: Index, right: Index) -> Index:
    return floordiv(maximum(left, 0), right) - floordiv(maximum(-left, 0), right)


_SIGNED: dict[str, Callable[[Index, Index], Index]] = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "minsi": minimum,
    "maxsi": maximum,
    "floordivsi": floordiv,
    "ceildivsi": ceildiv,
}
# These agree with the plain operation only on operands that are not negative.
_UNSIGNED = {"divui": floordiv, "remui": mod, "ceildivui": ceildiv, "minui": minimum, "maxui": maximum}
_UNSIGNED |= {"divsi": floordiv, "remsi": mod}


_BITWISE = ("shli", "shrsi", "shrui", "andi")


def _bitwise(name: str, left: Index, right: Index, facts: Facts) -> Reading:
    """A shift by a constant, or a mask of low bits."""
    constant = inline(right)
    if not isinstance(constant, int) or constant < 0:
        return None
    if name == "andi":
        return None if constant & (constant + 1) else IndexResults([mod(left, constant + 1)])
    if constant > 62 or (name == "shrui" and not facts.proves(at_least(left, 0))):
        return None
    return IndexResults([left * 2**constant if name == "shli" else floordiv(left, 2**constant)])


def _binary(cursor: Cursor, fields: Fields, operands: Operands, generic: bool) -> Reading:
    if not generic:
        fields.operands.append(reference(cursor))
        cursor.expect(",")
        fields.operands.append(reference(cursor))
        if (flag := cursor.match(_FLAGS)) and flag[0] == "exact":
            fields.attributes["isExact"] = ""
        attribute_dictionary(cursor, fields)
        if cursor.match(_UNMODELLED_TYPE):
            return None
        cursor.expect(":")
        fields.result_types = [operands.document.types.read(cursor)]
    if fields.result_types != [INDEX]:
        return None
    require(len(fields.operands) == 2, f"{fields.name} takes 2 operands")
    left, right = operands.indices(fields.operands)
    name = fields.name.removeprefix("arith.")
    conditions = [unequal(right, 0)] if "div" in name or "rem" in name else []
    if "isExact" in fields.attributes:  # poison if there is a remainder
        if name in _BITWISE:
            return None
        conditions.append(equal(mod(left, right), 0))
    if name in _SIGNED:
        return IndexResults([_SIGNED[name](left, right)], conditions)
    facts = Facts()
    if name in _BITWISE:
        return _bitwise(name, left, right, facts)
    if facts.proves(at_least(right, 0)):
        if facts.proves(at_least(left, 0)):
            return IndexResults([_UNSIGNED[name](left, right)], conditions)
        if name in ("divsi", "remsi"):
            quotient = _truncating(left, right)
            return IndexResults([quotient if name == "divsi" else left - quotient * right], conditions)
        if name == "remui" and isinstance(divisor := inline(right), int) and divisor > 0:
            # The operand counts modulo 2^64, which a power of two divides.
            return IndexResults([mod(mod(left, 2**64) if divisor & (divisor - 1) else left, divisor)])
    return None


def _constant(cursor: Cursor, fields: Fields, operands: Operands, generic: bool) -> Reading:
    types = operands.document.types
    if generic:
        cursor = Cursor(fields.attributes.get("value", ""), cursor.limits)
    else:
        attribute_dictionary(cursor, fields)
    if number := cursor.match(_INDEX_CONSTANT):
        is_index = types.read(cursor) == INDEX
        return IndexResults([Cursor(number[1], cursor.limits).integer()]) if is_index else None
    if not cursor.accept("dense") or not cursor.sees("<"):
        return None
    literal = cursor.bracketed()[1:-1]
    if not cursor.accept(":"):
        return None
    type_, elements = types.read(cursor), tuple(_LITERAL.findall(literal))
    if type_.kind not in ("tensor", "vector") or not type_.ranked or None in type_.dims:
        return None
    return Constant(type_, elements) if len(elements) in (1, math.prod(size or 0 for size in type_.dims)) else None


def map_results(
    text: str, arguments: Sequence[Index], operands: Operands
) -> tuple[list[Index], list[Condition]] | None:
    if not (map_ := operands.document.types.affine_map(text)):
        return None
    return map_.applied(map_.results, arguments), [at_least(d, 1) for d in map_.applied(map_.divisors, arguments)]


def read_map_application(cursor: Cursor, fields: Fields, operands: Operands) -> str:
    text = operands.document.types.term(cursor, "an affine map")
    fields.operands = listed(cursor, "()", reference) + (listed(cursor, "[]", reference) if cursor.sees("[") else [])
    return text


def _affine(cursor: Cursor, fields: Fields, operands: Operands, generic: bool) -> Reading:
    text = fields.attributes.get("map", "") if generic else read_map_application(cursor, fields, operands)
    if not generic:
        attribute_dictionary(cursor, fields)
    if not (found := map_results(text, operands.indices(fields.operands), operands)):
        raise UnknownMeaningError(f"{text} is not defined, so the result is taken as unknown; paste its line too")
    results, conditions = found
    require(len(results) == 1 or (results and fields.name != "affine.apply"), f"the map has {len(results)} results")
    if len(results) > cursor.limits.rank:
        return None
    return IndexResults([functools.reduce(maximum if fields.name == "affine.max" else minimum, results)], conditions)


def _basis(cursor: Cursor, fields: Fields, indices: int) -> Mixed:
    rest = fields.operands[indices:]
    if "static_basis" not in fields.attributes:
        return list(rest)
    return with_operands(attribute_numbers(cursor, fields.attributes["static_basis"]), rest, "the basis")


def _result_types(cursor: Cursor, fields: Fields, operands: Operands) -> list[Type]:
    attribute_dictionary(cursor, fields)
    cursor.expect(":")
    types = [operands.document.types.read(cursor)]
    while cursor.accept(","):
        types.append(operands.document.types.read(cursor))
    return types


def _linearize(cursor: Cursor, fields: Fields, operands: Operands, generic: bool) -> Reading:
    if generic:
        count, *_ = attribute_numbers(cursor, fields.attributes.get("operandSegmentSizes", "")) or [0]
        disjoint, entries, basis = (
            "disjoint" in fields.attributes,
            fields.operands[:count],
            _basis(cursor, fields, count),
        )
    else:
        disjoint, entries = cursor.accept("disjoint"), listed(cursor, "[]", reference)
        cursor.expect("by")
        basis = mixed_list(cursor, "()")
        fields.result_types = _result_types(cursor, fields, operands)
    if fields.result_types != [INDEX]:
        return None
    require(
        entries and len(entries) - len(basis) in (0, 1), f"{len(entries)} indices do not fit a basis of {len(basis)}"
    )
    indices, extents = operands.indices(entries), operands.indices(basis)
    in_bounds = list(map(inside, reversed(indices), reversed(extents))) if disjoint else []
    return IndexResults([linearize(indices, [1, *extents][-len(indices) :])], in_bounds)


def _delinearize(cursor: Cursor, fields: Fields, operands: Operands, generic: bool) -> Reading:
    if generic:
        require(fields.operands, f"{fields.name} needs an operand")
        basis = _basis(cursor, fields, 1)
    else:
        fields.operands = [reference(cursor)]
        cursor.expect("into")
        basis = mixed_list(cursor, "()")
        fields.result_types = _result_types(cursor, fields, operands)
    if set(fields.result_types) - {INDEX}:
        return None
    count = len(fields.result_types)
    require(count and count - len(basis) in (0, 1), f"{count} results do not fit a basis of {len(basis)}")
    flat, extents = operands.index(fields.operands[0]), [1, *operands.indices(basis)][-count:]
    return IndexResults(delinearize(flat, extents), [at_least(extent, 1) for extent in extents[1:]])


def _dim(cursor: Cursor, fields: Fields, operands: Operands, generic: bool) -> Reading:
    if not generic:
        attribute_dictionary(cursor, fields)
        fields.operands.append(reference(cursor))
        cursor.expect(",")
        fields.operands.append(reference(cursor))
        fields.operand_types = _result_types(cursor, fields, operands)
    require(len(fields.operands) == 2, f"{fields.name} takes 2 operands")
    type_, dialect = fields.operand_types[0], fields.name.partition(".")[0]
    in_old_text = type_.kind == "tensor" and operands.document.old_spelling_at is not None  # memref.dim took tensors
    if type_.kind == "scalar" and type_.element.startswith("!"):  # an alias whose line was not pasted
        return None
    require(
        (type_.kind == dialect or in_old_text) and (type_.rank or not type_.ranked),
        f"it takes a {dialect} that has dims, not {type_}",
    )
    source = operands.value(fields.operands[0], type_)
    position = operands.index(fields.operands[1])
    dim = inline(position)
    if not isinstance(dim, int) or not 0 <= dim < len(source.shape) or not source.type.ranked:
        return IndexResults([None], lowest=0)
    return IndexResults([source.shape[dim]], lowest=0, op=Dim(INDEX, source, dim, position))


def _vscale(cursor: Cursor, fields: Fields, _operands: Operands, generic: bool) -> Reading:
    if not generic:
        attribute_dictionary(cursor, fields)
    return IndexResults([VSCALE])


def _poison(cursor: Cursor, fields: Fields, operands: Operands, generic: bool) -> Reading:
    if not generic and cursor.accept(":") and cursor.sees(("tensor", "vector", "f", "bf", "i")):
        fields.result_types = [operands.document.types.read(cursor)]
    modelled = len(fields.result_types) == 1 and fields.result_types[0].ranked and fields.result_types[0] != INDEX
    return Poison(fields.result_types[0]) if modelled and None not in fields.result_types[0].dims else None


READERS: dict[str, Callable[[Cursor, Fields, Operands, bool], Reading]] = {
    **{f"arith.{name}": _binary for name in (*_SIGNED, *_UNSIGNED, *_BITWISE)},
    "arith.constant": _constant,
    "affine.apply": _affine,
    "affine.min": _affine,
    "affine.max": _affine,
    "affine.linearize_index": _linearize,
    "affine.delinearize_index": _delinearize,
    "tensor.dim": _dim,
    "memref.dim": _dim,
    "vector.vscale": _vscale,
    "ub.poison": _poison,
}


def read_index_op(cursor: Cursor, fields: Fields, operands: Operands, generic: bool) -> Reading:
    if generic:
        try:
            read_generic(cursor, operands.document.types, fields)
        except ParseError:
            if fields.name == "arith.constant":  # it may have a type that no modelled op has
                return None
            raise
    return READERS[fields.name](cursor, fields, operands, generic)
