"""Reads what a user asks to take for granted, such as `%off mod 12 <= 8`."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rewrite_core.algebra import conditions
from rewrite_core.algebra.conditions import Condition, all_of, any_of, map_indices
from rewrite_core.algebra.index import Index, Symbol, maximum, minimum, substitute
from rewrite_core.ir.ops import Unknown
from rewrite_core.limits import LimitError, Limits
from rewrite_core.syntax.affine import Expressions
from rewrite_core.syntax.cursor import Cursor, ParseError
from rewrite_core.syntax.diagnostic import Diagnostic, option_error
from rewrite_core.syntax.document import Document, Statement
from rewrite_core.syntax.fields import reference
from rewrite_core.syntax.operands import argument_type

_RELATION = re.compile(r"<=|>=|==|!=|<|>|=")
_RELATIONS: dict[str, Callable[[Index, Index], Condition]] = {
    "<=": conditions.at_most,
    ">=": conditions.at_least,
    "==": conditions.equal,
    "=": conditions.equal,
    "!=": conditions.unequal,
    "<": conditions.less,
    ">": lambda left, right: conditions.less(right, left),
}
_BARE_NAME = re.compile(r"[A-Za-z_]\w*")
_WORDS = {"%": "mod", "//": "floordiv", "&&": "and", "||": "or", "≤": "<=", "≥": ">="}
_SIGN = re.compile(r"%(?=\s)|//|&&|\|\||[≤≥]")
MOST_BRACKETS = 12
Part = tuple[str, int] | None  # None for the value itself, or a "dim" or "stride" of it and its number


@dataclass(frozen=True)
class Assumption:
    text: str
    condition: Condition
    placeholders: dict[tuple[str, Part], Symbol]  # by value name

    def at(self, statement: Statement, document: Document) -> Condition | None:
        """The condition on the values that these names mean at `statement`; None where one of them has none."""
        meanings: dict[Symbol, Index] = {}
        for (name, part), placeholder in self.placeholders.items():
            base, _, number = name.partition("#")
            binding = statement.scope.lookup(base)
            if not binding or (binding.position >= statement.start and not binding.free):
                return None
            site = binding.site(int(number or 0))
            if part is None:
                meanings[placeholder] = document.symbol(site).value
                continue
            if site not in document.values and (type_ := argument_type(document, binding)):
                document.values[site] = Unknown.of(type_, site)
            value, (what, dim) = document.values.get(site), part
            numbers = value and (value.shape if what == "dim" else value.addressing and value.addressing.strides)
            if not numbers or not 0 <= dim < len(numbers):
                return None
            meanings[placeholder] = numbers[dim]
        return map_indices(self.condition, lambda index: substitute(index, meanings.get))


def parse_assumption(text: str, limits: Limits) -> Assumption:
    parser = _Parser(Cursor(_SIGN.sub(lambda found: f" {_WORDS[found[0]]} ", text), limits))
    condition = parser.alternatives(0)
    if not parser.cursor.finished:
        parser.cursor.fail("'and', 'or' or the end")
    return Assumption(text.strip(), condition, parser.placeholders)


def read_assumptions(
    texts: Sequence[str], document: Document, limits: Limits, diagnostics: list[Diagnostic]
) -> list[Assumption]:
    """Those that can be read; the others are reported."""
    names = {binding.name for binding in document.bindings} if texts else set()
    assumptions = []
    for text in filter(str.strip, texts):
        try:
            assumption = parse_assumption(text, limits)
        except (ParseError, LimitError) as error:
            diagnostics.append(option_error(f"assumption '{text[:80]}': {error}"))
            continue
        if unknown := [name for name, _ in assumption.placeholders if name.partition("#")[0] not in names]:
            diagnostics.append(option_error(f"assumption '{text[:80]}': the input has no value {unknown[0]}"))
        elif assumption.condition is False:
            diagnostics.append(option_error(f"assumption '{text[:80]}' is never true"))
        else:
            assumptions.append(assumption)
    return assumptions


class _Parser:
    def __init__(self, cursor: Cursor) -> None:
        self.cursor = cursor
        self.expressions = Expressions(cursor, self._variable)
        self.placeholders: dict[tuple[str, Part], Symbol] = {}

    def alternatives(self, depth: int) -> Condition:
        options = [[self._comparison(depth)]]
        while (alternative := self.cursor.accept("or")) or self.cursor.accept("and") or self.cursor.accept(","):
            options += [[]] * alternative
            options[-1].append(self._comparison(depth))
        return any_of(map(all_of, options))

    def _comparison(self, depth: int) -> Condition:
        if self._opens_condition():
            if depth > MOST_BRACKETS:
                raise LimitError(f"conditions are nested deeper than the limit of {MOST_BRACKETS}")
            self.cursor.expect("(")
            inner = self.alternatives(depth + 1)
            self.cursor.expect(")")
            return inner
        left, parts = self.expressions.read(), []
        relation: re.Match[str] | None = self.cursor.take(_RELATION, "a comparison such as <= or ==")
        while relation:
            right = self.expressions.read()
            parts.append(_RELATIONS[relation[0]](left, right))
            left, relation = right, self.cursor.match(_RELATION)
        return all_of(parts)

    def _opens_condition(self) -> bool:
        """Whether a bracket holds a comparison, rather than the start of a sum."""
        depth = 0
        for character in self.cursor.text[self.cursor.position :]:
            depth += (character == "(") - (character == ")")
            if not depth or character in "<>=":
                return depth > 0
        return False

    def _name(self) -> str:
        if self.cursor.sees("%"):
            return reference(self.cursor).name
        return "%" + self.cursor.take(_BARE_NAME, "a value such as %i")[0]

    def _variable(self) -> Index:
        cursor = self.cursor
        if cursor.accept("vscale"):
            return conditions.VSCALE
        called = cursor.sees(("min(", "max(", "dim(", "stride("))
        name, part = self._name(), None
        if called:
            cursor.expect("(")
            first = self._name() if name in ("%dim", "%stride") else self.expressions.read()
            cursor.expect(",")
            second = self.expressions.read()
            cursor.expect(")")
            if not isinstance(first, str):
                return (minimum if name == "%min" else maximum)(first, second)
            if not isinstance(second, int):
                raise ParseError(f"{name[1:]} needs a number, as in {name[1:]}(%x, 0)")
            name, part = first, (name[1:], second)
        return self.placeholders.setdefault((name, part), Symbol(name)).value
