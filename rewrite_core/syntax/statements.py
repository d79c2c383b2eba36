"""Reads one op whose name is known, and enters what it defines into the document."""

import re
from contextlib import suppress

from rewrite_core.algebra.conditions import at_least
from rewrite_core.algebra.index import Symbol
from rewrite_core.ir.inference import InvalidError
from rewrite_core.ir.ops import Value
from rewrite_core.ir.types import INDEX
from rewrite_core.limits import LimitError, OutOfTimeError
from rewrite_core.syntax.cursor import Cursor, ParseError, UnknownMeaningError
from rewrite_core.syntax.document import Document, Problem, Severity, Statement
from rewrite_core.syntax.fields import FORMATS, Fields, read_custom, read_generic
from rewrite_core.syntax.index_ops import IndexResults, Reading, read_index_op
from rewrite_core.syntax.operands import Operands, TypeClashError
from rewrite_core.syntax.shaped_ops import BUILDERS

_LOCATION = re.compile(r"loc\s*(?=\()")


def read_statement(document: Document, statement: Statement, cursor: Cursor, generic: bool) -> bool:
    """False where the op stays opaque, so that the scanner must go over its text."""
    fields, operands = Fields(statement.name), Operands(document, statement.scope)
    statement.listed = statement.name in FORMATS
    start = cursor.consumed - len(statement.name) - 2 * generic
    try:
        reading = _read(cursor, fields, operands, generic)
        if reading is None:
            return False
        wanted = len(reading.definitions) if isinstance(reading, IndexResults) else 1
        if statement.results and (named := sum(binding.count for binding in statement.results)) != wanted:
            raise ParseError(f"it has {wanted} results, but {named} are named")
    except OutOfTimeError:
        raise
    except (ParseError, InvalidError, LimitError) as error:
        document.problems.append(_problem(error, fields, max(start, statement.start)))
        return False
    if fields.old_spelling and document.old_spelling_at is None:
        document.old_spelling_at = statement.start
    if not statement.results:
        return False
    statement.listed, statement.end, statement.attributes = True, cursor.consumed, fields.discardable
    statement.uses = sorted(operands.uses, key=lambda use: use.start)
    document.uses += statement.uses
    if cursor.match(_LOCATION):
        with suppress(ParseError):
            cursor.bracketed()
            statement.location = document.source.text[statement.end : cursor.consumed]
    _define(document, statement, reading)
    return True


def _problem(error: Exception, fields: Fields, start: int) -> Problem:
    """`start` is where the op's name is; an error inside an alias or an attribute is reported there."""
    position = max(error.position or 0, start) if isinstance(error, ParseError) else start
    severity: Severity = "warning" if isinstance(error, UnknownMeaningError) else "error"
    replacement = None
    if isinstance(error, TypeClashError) and fields.operand_span:
        spans = dict(zip(fields.operands, (fields.operand_span, fields.result_span), strict=False))
        replacement = (*spans[error.reference], str(error.known)) if error.reference in spans else None
    repairable = isinstance(error, InvalidError) or fields.missing_joint
    return Problem(severity, position, f"{fields.name}: {error}", fields if repairable else None, replacement)


def _read(cursor: Cursor, fields: Fields, operands: Operands, generic: bool) -> Reading:
    if fields.name not in FORMATS:
        return read_index_op(cursor, fields, operands, generic)
    (read_generic if generic else read_custom)(cursor, operands.document.types, fields)
    if generic and len(fields.result_types) != 1:
        raise ParseError(f"it has 1 result, but {len(fields.result_types)} result types")
    return BUILDERS[fields.name.partition(".")[2]](fields, operands)


def _define(document: Document, statement: Statement, reading: IndexResults | Value) -> None:
    sites = statement.sites
    if isinstance(reading, Value):
        statement.value = document.values[sites[0]] = reading.named(sites[0])
        document.declared[sites[0]] = reading.type
        return
    statement.value = reading.op and reading.op.named(sites[0])
    for site, definition in zip(sites, reading.definitions, strict=True):
        symbol = document.symbols[site] = Symbol(site.name, site, definition=definition)
        lowest = () if reading.lowest is None else (at_least(symbol.value, reading.lowest),)
        symbol.facts = tuple(fact for fact in (*reading.conditions, *lowest) if fact is not True)
        document.declared[site] = INDEX
