"""The symbols of a dump, as a tree of modules with functions and globals for leaves."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from rewrite_core.check.audit.report import Excerpt
from rewrite_core.syntax.pass_log import Banner
from rewrite_core.syntax.standalone import renumbered

# A `module` is any op that holds functions. `data` has no body, like a global or a declaration. `code` has a body but
# is no function, like an initializer. A `schedule` tells the compiler what to do, and is no part of the program.
Kind = Literal["module", "function", "data", "code", "schedule"]


@dataclass(eq=False)
class DumpSymbol:
    """`name` is such as `@main`, or the op's name if it has none.

    `text` stands without its dump. A module's text has only the names of its members.
    """

    name: str
    kind: Kind
    line: int
    text: str
    is_private: bool = False
    is_generic: bool = False
    location: str = ""  # of a function, where the dump has debug info
    references: tuple[str, ...] = ()
    members: dict[str, DumpSymbol] = field(default_factory=dict)
    parent: DumpSymbol | None = None
    key: str = ""  # in its parent's members
    banner: Banner | None = None  # of the last dump whose top op it was
    missed: Banner | None = None  # of a later dump that may have been this symbol's

    @property
    def is_named(self) -> bool:
        return self.name.startswith("@")

    def reads_as(self, other: DumpSymbol) -> bool:
        """The generic form numbers values through a whole dump, so there the scope and the other functions show."""
        if self.text != other.text and self.is_generic and other.is_generic:
            return renumbered(self.text) == renumbered(other.text)
        return self.text == other.text

    def add(self, member: DumpSymbol) -> None:
        """Members of one name, such as nameless modules, are numbered."""
        member.parent, member.key = self, member.name
        number = 0
        while member.key in self.members:
            number += 1
            member.key = f"{member.name} {number}"
        self.members[member.key] = member

    def walk(self, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], DumpSymbol]]:
        """Itself and everything in it, each with its path from here."""
        yield path, self
        for key, member in self.members.items():
            yield from member.walk((*path, key))

    def ancestors(self) -> Iterator[DumpSymbol]:
        """Itself first."""
        symbol: DumpSymbol | None = self
        while symbol:
            yield symbol
            symbol = symbol.parent

    def with_what_it_uses(self) -> list[DumpSymbol]:
        """Itself, then the functions and globals of its module that it reaches."""
        siblings = self.parent.members if self.parent else {}
        found = {self.name: self}
        waiting = [self]
        while waiting:
            for name in waiting.pop().references:
                if name not in found and name in siblings and siblings[name].kind in ("function", "data"):
                    found[name] = siblings[name]
                    waiting.append(siblings[name])
        return list(found.values())

    def excerpt(self) -> Excerpt:
        symbols = self.with_what_it_uses()
        text = "".join(f"{symbol.text}\n" for symbol in symbols)
        return Excerpt(text, [(symbol.line, symbol.text.count("\n") + 1) for symbol in symbols])
