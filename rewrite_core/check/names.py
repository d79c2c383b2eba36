"""Tells which value of one side is which value of the other, without knowing the ops that define them.

A value that an opaque op or a signature defines is known by where it is defined. A name that nothing defines is known
by its spelling. The reader takes any name it cannot see for an argument of a region to come; here that is believed
only where the syntax is sure, or `use(%a)` would match `use(%b)`.
"""

import re

from rewrite_core.algebra.site import Site
from rewrite_core.check.tokens import MENTION, Token
from rewrite_core.check.units import Unit, partners
from rewrite_core.syntax.cursor import REFERENCE

_REFERENCE = re.compile(REFERENCE)
Key = tuple[int | str, int]  # a slot or a name, and the number of the result


class UnsureError(Exception):
    """The two programs cannot be compared; the message says what stands in the way."""


class Names:
    """Settles, in the unit's tokens, which mentions are uses and which are binders."""

    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.free: set[str] = set()  # of the names asked about so far
        self._defined: dict[int, tuple[int, int]] = {}  # by position: the slot, and the first result's number
        tokens, partner = unit.body, partners(unit.body)
        opened: list[int] = []
        for number, token in enumerate(tokens):
            if token.text in "({" and number in partner:
                opened.append(number)
            elif opened and number == partner[opened[-1]]:
                opened.pop()
            elif token.text == MENTION and not token.use:
                opener = opened[-1] if opened and tokens[opened[-1]].text == "(" else None
                if not (token.binds and self._surely_binds(number, opener, partner)):
                    self._take_as_free(token)
        self.definitions = {
            binding.name: binding
            for token in (*unit.header, *unit.body)
            if not token.use
            for binding in (token.op.statement.results if token.op else token.binds)
        }

    def _surely_binds(self, number: int, opener: int | None, partner: dict[int, int]) -> bool:
        def text(index: int) -> str:
            return self.unit.body[index].text if 0 <= index < len(self.unit.body) else ""

        binding = self.unit.body[number].binds[0]
        symbol = self.unit.document.symbols.get(binding.site())
        if symbol and symbol.counts_loop:
            return True
        if opener is None:
            return False
        if text(number + 1) == "=" or binding.type_position is not None:
            return True
        # In a function every name has a definition, so one that is new in these places is being defined.
        arguments = text(number + 1) == ":" and text(opener - 1) in (")", "]", "=", "}")
        induction = text(partner[opener] + 1) in ("=", "in")
        return bool(self.unit.function) and (arguments or induction or text(number - 1) == "as")

    def _take_as_free(self, token: Token) -> None:
        found = _REFERENCE.match(self.unit.document.source.code, token.position)
        token.use, token.binds = Site(found[0] if found else MENTION, token.position), ()

    def define(self, token: Token, slot: int) -> None:
        first = 0
        for binding in token.binds:
            self._defined[binding.position] = slot, first
            first += binding.count

    def key(self, site: Site) -> Key:
        name, _, number = site.name.partition("#")
        if site.position in self._defined:
            slot, first = self._defined[site.position]
            return slot, first + int(number or 0)
        if name in self.definitions:
            raise UnsureError(
                f"{name} is used on line {self.unit.line(site.position)}, where its definition is not in sight"
            )
        if not self.unit.start <= site.position <= self.unit.end:
            raise UnsureError(f"{name} is defined outside the function that uses it")
        self.free.add(name)
        return name, int(number or 0)
