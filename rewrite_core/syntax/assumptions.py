"""Reads what a user asks to take for granted, such as `%off mod 12 <= 8`."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rewrite_core.algebra import conditions
from rewrite_core.algebra.conditions import Condition, all_of, any_of, map_indices
from rewrite_core.algebra.index import Index, Symbol, maximum, minimum, substitute
from rewrite_core.ir.control import Statement
from rewrite_core.ir.primitives import Value
from rewrite_core.ir.scope import EnclosingFunction
from rewrite_core.limits import LimitError, Limits
from rewrite_core.syntax.affine import Expressions
from rewrite_core.syntax.cursor import Cursor, ParseError
from rewrite_core.syntax.diagnostic import Diagnostic, option_error
from rewrite_core.syntax.document import Document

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
_CONFINEMENT = re.compile(r"\s(?:in (?P<function>@\S.*?)(?:#(?P<number>[0-9]{1,9}))?|on line (?P<line>[0-9]{1,9}))$")
MOST_BRACKETS = 12
Part = tuple[str, int] | None  # None for the value itself, or a "dim" or "stride" of it and its number


@dataclass(frozen=True)
class Confinement:
    """Where an assumption holds: in the functions of a name, in the `number`th of them, on a line, or anywhere."""

    function: str | None = None
    number: int | None = None
    line: int | None = None

    def holds(self, statement: Statement, document: Document) -> bool:
        if self.line is not None:
            return document.source.line(statement.start) == self.line
        if self.function is None:
            return True
        function = statement.scope.function
        if function is None or _symbol_name(function) != self.function:
            return False
        if self.number is None:
            return True
        namesakes = [other for other in document.function_bodies if other.name == function.name]
        return namesakes.index(function) + 1 == self.number


def _symbol_name(function: EnclosingFunction) -> str:
    name = " ".join(function.name.split())
    return f"@{name}" if re.fullmatch(r"[\w.$]+", name) else f'@"{name}"'


class Confiner:
    """Writes the words that confine an assumption to one function of a document."""

    def __init__(self, document: Document) -> None:
        self._source = document.source
        names = {binding.name for binding in document.bindings}
        self._is_one_fragment = not document.function_bodies and len(names) == len(document.bindings)
        self._counts: Counter[str] = Counter()
        self._numbers: dict[EnclosingFunction, int] = {}
        for function in document.function_bodies:
            self._counts[function.name] += 1
            self._numbers[function] = self._counts[function.name]

    def around(self, statement: Statement) -> str:
        function = statement.scope.function
        if function is None:
            return "" if self._is_one_fragment else f"on line {self._source.line(statement.start)}"
        if self._counts[function.name] == 1:
            return f"in {_symbol_name(function)}"
        return f"in {_symbol_name(function)}#{self._numbers[function]}"


@dataclass(frozen=True)
class Assumption:
    text: str
    condition: Condition
    placeholders: dict[tuple[str, Part], Symbol]  # by value name
    confinement: Confinement

    def at(self, statement: Statement, document: Document) -> Condition | None:
        """The condition on the values that these names mean at `statement`; None where one of them has none."""
        if not self.confinement.holds(statement, document):
            return None
        meanings: dict[Symbol, Index] = {}
        for (name, part), placeholder in self.placeholders.items():
            base, _, number = name.partition("#")
            binding = statement.scope.lookup(base)
            if not binding or (binding.position >= statement.start and not binding.free):
                return None
            site = binding.site(int(number or 0))
            if part is None:
                meanings[placeholder] = document.number(site)
                continue
            what, dim = part
            numbers = _sizes_or_strides(document.values.get(site), what)
            if not 0 <= dim < len(numbers):
                return None
            meanings[placeholder] = numbers[dim]
        return map_indices(self.condition, lambda index: substitute(index, meanings.get))


def _sizes_or_strides(value: Value | None, what: str) -> Sequence[Index]:
    if value is None:
        return ()
    if what == "dim":
        return value.shape
    return value.addressing.strides if value.addressing else ()


def parse_assumption(text: str, limits: Limits) -> Assumption:
    text = " ".join(text.split())
    written, confinement = text, Confinement()
    if found := _CONFINEMENT.search(text):
        number, line = (int(digits) if digits else None for digits in found.group("number", "line"))
        written, confinement = text[: found.start()], Confinement(found["function"], number, line)
    parser = _Parser(Cursor(_SIGN.sub(lambda found: f" {_WORDS[found[0]]} ", written), limits))
    condition = parser.alternatives(0)
    if not parser.cursor.finished:
        parser.cursor.fail("'and', 'or' or the end")
    return Assumption(text, condition, parser.placeholders, confinement)


def read_assumptions(
    texts: str | Sequence[str], document: Document, limits: Limits, diagnostics: list[Diagnostic]
) -> list[Assumption]:
    """Those that can be read; the others are reported. A single text holds one to a line."""
    texts = texts.splitlines() if isinstance(texts, str) else texts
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
        elif assumption.confinement != Confinement() and not any(
            assumption.confinement.holds(s, document) for s in document.statements
        ):
            diagnostics.append(option_error(f"assumption '{text[:80]}': the input has no op in that place"))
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
            if alternative:
                options.append([])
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
            return self.cursor.reference().name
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
