"""The parts of one op while its format reads them, and the steps that directives are made of."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, TypeVar

from rewrite_core.ir.operation import Region, Span, Use
from rewrite_core.ir.types import Type
from rewrite_core.limits import LimitError
from rewrite_core.syntax.cursor import STATEMENT, ParseError, Reference

if TYPE_CHECKING:
    from rewrite_core.syntax.parser import Parser

T = TypeVar("T")
_PLAIN_LIST = re.compile(r"\[((?:[0-9]{1,9}, ?)*[0-9]{1,9})\]")
_TYPED_INTEGER = re.compile(r":\s*(?:i[0-9]+|index)\b")


class UnknownFormError(ParseError):
    pass


class Typed(NamedTuple):
    type: Type | None
    span: Span | None


class RegionArgument(NamedTuple):
    """A name that an op's header gives to an argument of its region."""

    reference: Reference
    typed: Typed = Typed(None, None)


class OpReader:
    """An operand is a `Use` in `fields`, alone or in a tuple. `types` has the types of a field's uses, in order."""

    def __init__(self, parser: Parser, name: str) -> None:
        self.parser, self.cursor, self.name = parser, parser.cursor, name
        self.fields: dict[str, Any] = {}
        self.types: dict[str, Sequence[Typed]] = {}
        self.result_types: tuple[Type, ...] | None = None
        self.regions: list[Region] = []
        self.arguments: list[RegionArgument] = []  # for the next region
        self.other_uses: list[Use] = []  # in a part of the op that was only skimmed
        self.spans: dict[str, Span] = {}
        self.inherent: frozenset[str] | None = None  # the attributes that become fields; None for all
        self.discardable = ""
        self.unfinished: tuple[ParseError, str] | None = None  # why the result type is unread, and what must lead to it

    def use(self) -> Use:
        return self.parser.names.use(self.cursor.reference())

    def uses(self) -> tuple[Use, ...]:
        """Separated by commas, and perhaps none."""
        if not self.cursor.sees("%") or self.cursor.looks_at(STATEMENT):
            return ()
        return self.separated(self.use)

    def separated(self, item: Callable[[], T]) -> tuple[T, ...]:
        items = [item()]
        while self.cursor.accept(","):
            items.append(item())
        return tuple(items)

    def type(self) -> Type:
        return self.parser.types.read(self.cursor)

    def typed(self) -> Typed:
        start = self.cursor.position
        return Typed(self.type(), (start, self.cursor.consumed))

    def types_of(self, name: str) -> list[Type]:
        """The types that were read for a field."""
        return [typed.type for typed in self.types.get(name, ()) if typed.type]

    def type_list(self) -> tuple[Typed, ...]:
        """One type, or any number in brackets."""
        return self.cursor.listed("()", self.typed) if self.cursor.sees("(") else (self.typed(),)

    def set_results(self, typed: Sequence[Typed]) -> None:
        self.result_types = tuple(entry.type for entry in typed if entry.type)
        self.spans |= {f"result {number}": entry.span for number, entry in enumerate(typed) if entry.span}

    def attribute(self) -> Any:
        return self.parser.attributes.read(self.cursor)

    def dictionary(self, printed: Sequence[str] = ()) -> None:
        """An attribute dictionary, if one follows. The entries that are not `printed` are kept as text."""
        if self.cursor.sees("{") and not self.cursor.sees("{-#"):
            entries = self.parser.attributes.dictionary(self.cursor)
            for key, (value, _) in entries.items():
                if self.inherent is None or key in self.inherent:
                    self.fields.setdefault(key, value)
            if others := [text for key, (_, text) in entries.items() if key not in printed]:
                self.discardable = f"{{{', '.join(others)}}}"

    def _entry(self) -> int | Use:
        if self.cursor.sees("%"):
            return self.use()
        marked = self.cursor.accept("[")  # LLVM's parser takes a scalable mark here, and then ignores it
        number = self.cursor.integer("an integer or a value such as %i")
        if marked:
            self.cursor.expect("]")
        self.cursor.match(_TYPED_INTEGER)  # vector positions were once written [3 : i32]
        return number

    def mixed(self, brackets: str = "[]") -> tuple[int | Use, ...]:
        """A list of integers and values."""
        cursor = self.cursor
        plain = brackets == "[]" and cursor.limits.digits >= 9 and cursor.match(_PLAIN_LIST)
        entries = tuple(map(int, plain[1].split(","))) if plain else cursor.listed(brackets, self._entry)
        if len(entries) > cursor.limits.rank:
            raise LimitError(f"a list has more entries than the rank limit of {cursor.limits.rank}")
        return entries

    def region(self, function: str | None = None) -> None:
        self.regions.append(self.parser.region(self.arguments, function))
        self.arguments = []

    def give_up(self) -> NoReturn:
        """The op is in a form that is valid but not modelled, so it is read as an opaque one."""
        raise UnknownFormError("this form is not modelled")

    def saw_spelling(self, oldest: int, newest: int) -> None:
        """Only these versions of LLVM write the op this way."""
        self.parser.versions.saw(oldest, newest, self.cursor.consumed)
