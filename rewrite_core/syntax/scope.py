"""Which value a name means, in text whose ops are mostly unknown."""

from __future__ import annotations

from dataclasses import dataclass, field

from rewrite_core.algebra.index import Index
from rewrite_core.algebra.site import Site

# The lower bounds, upper bounds and step of one induction variable.
Bounds = tuple[list[Index], list[Index], Index]


class Binding:
    """The values behind one name: several, for `%r:2`."""

    __slots__ = ("count", "free", "name", "position", "sites", "type_position")

    def __init__(self, name: str, position: int, count: int = 1) -> None:
        self.name, self.position, self.count = name, position, count
        self.sites: dict[int, Site] = {}
        self.free = False  # used, but not defined in the input
        self.type_position: int | None = None  # where an argument's type is written

    def site(self, number: int = 0) -> Site:
        if number not in self.sites:
            self.sites[number] = Site(f"{self.name}#{number}" if number or self.count > 1 else self.name, self.position)
        return self.sites[number]


@dataclass(eq=False)
class Function:
    name: str
    start: int
    generic: bool
    end: int | None = None  # None for a declaration
    arguments: list[Binding] = field(default_factory=list)


class Scope:
    """What lies between a pair of braces: a region, or harmlessly an attribute dictionary."""

    __slots__ = (
        "coming_function",
        "coming_loop",
        "function",
        "header",
        "inherited",
        "names",
        "parens",
        "parent",
        "start",
    )

    def __init__(self, parent: Scope | None, start: int) -> None:
        self.parent, self.start = parent, start
        self.names: dict[str, Binding] = {}
        self.inherited: dict[str, Binding] = parent.header if parent else {}
        self.function: Function | None = parent.function if parent else None
        # Of the op being scanned in this scope: names that its regions may bind, and what kind of op it is.
        self.header: dict[str, Binding] = {}
        self.coming_function: Function | None = None
        self.coming_loop: list[Bounds] = []
        self.parens: list[bool] = []  # for each open bracket, whether it is known to hold uses only

    def start_op(self) -> None:
        if self.header:
            self.header = {}
        self.coming_function, self.coming_loop = None, []
        self.parens.clear()

    def lookup(self, name: str) -> Binding | None:
        scope: Scope | None = self
        while scope:
            if binding := scope.names.get(name) or scope.inherited.get(name):
                return binding
            scope = scope.parent
        return None

    def outermost(self) -> Scope:
        """The body of the enclosing function, or the top of the chunk."""
        scope = self
        while scope.parent and scope.parent.function is self.function:
            scope = scope.parent
        return scope
