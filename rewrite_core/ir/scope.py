"""Which value a name means."""

from __future__ import annotations

from dataclasses import dataclass

from rewrite_core.algebra.site import Site


class Binding:
    """The values behind one name: several, for `%r:2`."""

    __slots__ = ("count", "free", "name", "position", "sites")

    def __init__(self, name: str, position: int, count: int = 1, free: bool = False) -> None:
        self.name, self.position, self.count = name, position, count
        self.free = free  # used, but not defined before that
        self.sites: dict[int, Site] = {}

    def site(self, number: int = 0) -> Site:
        if number not in self.sites:
            self.sites[number] = Site(f"{self.name}#{number}" if number or self.count > 1 else self.name, self.position)
        return self.sites[number]


@dataclass(frozen=True, eq=False)
class EnclosingFunction:
    """Two functions may have one name, in different modules or chunks."""

    name: str


class Scope:
    """The names that one region defines. `function` is given for the body of a function."""

    __slots__ = ("function", "names", "outermost", "parent")

    def __init__(self, parent: Scope | None, function: str | None = None) -> None:
        self.parent = parent
        self.names: dict[str, Binding] = {}
        inherited = parent.function if parent else None
        self.function: EnclosingFunction | None = inherited if function is None else EnclosingFunction(function)
        # The body of that function, or the top of the chunk.
        self.outermost: Scope = parent.outermost if parent and function is None else self

    def lookup(self, name: str) -> Binding | None:
        scope: Scope | None = self
        while scope:
            if binding := scope.names.get(name):
                return binding
            scope = scope.parent
        return None
