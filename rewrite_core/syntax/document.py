"""What the reader found in a text."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rewrite_core.algebra.geometry import Shape
from rewrite_core.algebra.index import Symbol
from rewrite_core.algebra.site import Site
from rewrite_core.ir.ops import Value
from rewrite_core.ir.types import Type
from rewrite_core.syntax.fields import Fields
from rewrite_core.syntax.scope import Binding, Function, Scope
from rewrite_core.syntax.source import Source
from rewrite_core.syntax.type_reader import TypeReader

Severity = Literal["error", "warning", "note"]


class Use(NamedTuple):
    start: int
    end: int
    site: Site


@dataclass(eq=False, slots=True)
class Statement:
    """An op that is modelled or has results. Where an opaque op ends is not known."""

    name: str
    start: int
    results: list[Binding]
    scope: Scope
    listed: bool = False  # it has the name of a modelled op, valid or not
    end: int | None = None  # set when the op is understood, and so may be rewritten or erased
    location: str = ""  # the ` loc(...)` that follows `end`
    attributes: str = ""
    uses: list[Use] = field(default_factory=list)
    value: Value | None = None  # None for index arithmetic, whose results are in `Document.symbols`

    @property
    def sites(self) -> list[Site]:
        return [binding.site(number) for binding in self.results for number in range(binding.count)]


@dataclass(frozen=True)
class Problem:
    severity: Severity
    position: int
    message: str
    fields: Fields | None = None  # of an op whose types or reassociation may have a repair
    replacement: tuple[int, int, str] | None = None  # a range of the text, and what to put there


@dataclass
class Document:
    source: Source
    types: TypeReader
    statements: list[Statement] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)  # every mention of a value but its definition, in text order
    bindings: list[Binding] = field(default_factory=list)
    values: dict[Site, Value] = field(default_factory=dict)
    symbols: dict[Site, Symbol] = field(default_factory=dict)
    declared: dict[Site, Type] = field(default_factory=dict)
    shapes: dict[Site, Shape] = field(default_factory=dict)  # what the shape operands of tensor.reshape hold
    pinned: set[Site] = field(default_factory=set)  # may have uses that the reader cannot be sure of
    redefined: set[Site] = field(default_factory=set)  # their names came to mean something else
    problems: list[Problem] = field(default_factory=list)
    old_spelling_at: int | None = None
    complete: bool = True  # False when a limit stopped the reader, so that uses may be missing

    def symbol(self, site: Site) -> Symbol:
        if site not in self.symbols:
            self.symbols[site] = Symbol(site.name, site)
        return self.symbols[site]
