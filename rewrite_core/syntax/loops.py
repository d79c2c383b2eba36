"""Reads loop headers, for what they say about their induction variables."""

from rewrite_core.algebra.conditions import at_least, bounded_symbol, less
from rewrite_core.algebra.index import Index, Symbol, inline
from rewrite_core.algebra.site import Site
from rewrite_core.syntax.cursor import Cursor, ParseError
from rewrite_core.syntax.fields import (
    Fields,
    Mixed,
    Reference,
    attribute_dictionary,
    attribute_numbers,
    listed,
    mixed_list,
    reference,
    with_operands,
)
from rewrite_core.syntax.index_ops import map_results, read_map_application
from rewrite_core.syntax.operands import Operands
from rewrite_core.syntax.scope import Bounds

LOOPS = ("scf.for", "scf.forall", "scf.foreach_thread", "scf.parallel", "affine.for")


def induction_variable(site: Site, bounds: Bounds) -> Symbol:
    """`lower + step * n` for some n >= 0, which is how divisibility by the step becomes known."""
    lowers, uppers, step = bounds
    counted = len(lowers) == 1 and inline(step) != 1
    trips = bounded_symbol(f"iteration({site.name})", 0)
    symbol = Symbol(site.name, site, definition=lowers[0] + step * trips if counted else None)
    limits = [*(at_least(symbol.value, lower) for lower in lowers), *(less(symbol.value, upper) for upper in uppers)]
    symbol.facts, symbol.counts_loop = (at_least(step, 1), *limits), True
    return symbol


def _bounds(operands: Operands, *lists: Mixed) -> list[Bounds]:
    if len({len(entries) for entries in lists}) > 1:
        raise ParseError("the loop's lower bounds, upper bounds and steps differ in number")
    lowers, uppers, steps = (operands.indices(entries, None) for entries in lists)  # scf.for also counts in i32
    return [([lower], [upper], step) for lower, upper, step in zip(lowers, uppers, steps, strict=True)]


def _map_bound(text: str, arguments: Mixed, operands: Operands) -> list[Index]:
    found = map_results(text, operands.indices(arguments), operands)
    return found[0] if found else []


def _affine_bound(cursor: Cursor, fields: Fields, operands: Operands, word: str) -> list[Index]:
    cursor.accept(word)
    if cursor.sees(("#", "affine_map")):
        text = read_map_application(cursor, fields, operands)
        return _map_bound(text, list(fields.operands), operands)
    return [operands.index(reference(cursor) if cursor.sees("%") else cursor.integer("a loop bound"))]


def read_custom_loop(cursor: Cursor, fields: Fields, operands: Operands) -> tuple[list[Reference], list[Bounds]]:
    if fields.name in ("scf.for", "affine.for"):
        unsigned, variable = cursor.accept("unsigned"), reference(cursor)
        if cursor.accept("loc"):
            cursor.bracketed()
        cursor.expect("=")
        lower = (
            _affine_bound(cursor, fields, operands, "max")
            if fields.name == "affine.for"
            else [operands.index(reference(cursor), None)]
        )
        cursor.expect("to")
        if fields.name == "affine.for":
            upper = _affine_bound(cursor, fields, operands, "min")
            return [variable], [(lower, upper, cursor.integer() if cursor.accept("step") else 1)]
        upper = [operands.index(reference(cursor), None)]
        cursor.expect("step")
        step = operands.index(reference(cursor), None)
        return [variable], [([], [], 1) if unsigned else (lower, upper, step)]
    variables = listed(cursor, "()", reference)
    if cursor.accept("in"):
        uppers = mixed_list(cursor, "()")
        return variables, _bounds(operands, [0] * len(variables), uppers, [1] * len(variables))
    lists = []
    for word in ("=", "to", "step"):
        cursor.expect(word)
        lists.append(mixed_list(cursor, "()"))
    return variables, _bounds(operands, *lists)


def read_generic_loop(cursor: Cursor, fields: Fields, operands: Operands) -> list[Bounds]:
    """Bounds for the first arguments of the body. Before LLVM 17 the attributes came after it, and go unread."""
    values = listed(cursor, "()", reference)
    attributes = fields.attributes
    if cursor.sees("<"):
        attribute_dictionary(cursor, fields)
    if fields.name == "scf.for":
        return [] if "unsignedCmp" in attributes else _bounds(operands, [*values[:1]], [*values[1:2]], [*values[2:3]])
    segments = attribute_numbers(cursor, attributes.get("operandSegmentSizes", ""))
    if len(segments) < 3:
        return []
    first, second, third = (list(values[sum(segments[:n]) : sum(segments[: n + 1])]) for n in range(3))
    if fields.name == "scf.parallel":
        return _bounds(operands, list(first), list(second), list(third))
    if fields.name == "affine.for":
        lower = _map_bound(attributes.get("lowerBoundMap", ""), list(first), operands)
        upper = _map_bound(attributes.get("upperBoundMap", ""), list(second), operands)
        return [(lower, upper, step) for step in attribute_numbers(cursor, attributes.get("step", ""))]
    keys = ("staticLowerBound", "staticUpperBound", "staticStep")
    return _bounds(
        operands, *(with_operands(attribute_numbers(cursor, attributes.get(k, "")), values, k) for k in keys)
    )
