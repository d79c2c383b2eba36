"""A text with the meaning of its ops."""

import functools
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from rewrite_core.algebra.index import Index
from rewrite_core.algebra.site import Site
from rewrite_core.ir.control import Body, Function, Statement
from rewrite_core.ir.operation import Operation, Use
from rewrite_core.ir.primitives import Unknown, Value
from rewrite_core.ir.scope import Binding, EnclosingFunction, Scope
from rewrite_core.ir.types import INDEX
from rewrite_core.syntax.canonical import canonical_op
from rewrite_core.syntax.parsed import Parsed, Problem
from rewrite_core.syntax.printer import Printer
from rewrite_core.syntax.source import STRING, Source

_RESOURCE = re.compile(rf"({STRING}|[\w$.-]++)\s*:\s*({STRING})")


class FunctionEntry(NamedTuple):
    statement: Statement
    function: Function
    enclosing: tuple[Operation, ...]  # such as modules, outermost first


@dataclass
class Document:
    """Nothing changes it after reading."""

    parsed: Parsed
    chunks: list[Body] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)  # in text order; not those in a repeat's body
    functions: list[FunctionEntry] = field(default_factory=list)
    values: dict[Site, Value] = field(default_factory=dict)  # a value has none if its type is nowhere spelled
    problems: list[Problem] = field(default_factory=list)
    complete: bool = True  # False when a limit stopped the reading, so that ops are missing
    _untyped: dict[Site, Value] = field(default_factory=dict)

    @property
    def source(self) -> Source:
        return self.parsed.source

    @property
    def bindings(self) -> list[Binding]:
        return self.parsed.bindings

    @functools.cached_property
    def uses(self) -> list[Use]:
        """Every mention of a value but its definition."""
        return [use for op in self.parsed.operations() for use in op.operands]

    @functools.cached_property
    def definers(self) -> dict[Site, Statement]:
        return {site: statement for statement in self.statements for site in statement.op.results}

    @functools.cached_property
    def owners(self) -> dict[Scope, Statement]:
        """The op that each region belongs to."""
        return {region.scope: statement for statement in self.statements for region in statement.op.regions}

    @functools.cached_property
    def function_bodies(self) -> list[EnclosingFunction]:
        """Each function that has an op in it, in text order."""
        return list(dict.fromkeys(s.scope.function for s in self.statements if s.scope.function))

    def number(self, site: Site) -> Index:
        """The value as an index, even if no modelled op uses it as one."""
        if site in self.values:
            return self.values[site].number
        return self._untyped.setdefault(site, Unknown.of(INDEX, site)).number

    def printer_for(self, op: Operation) -> Printer:
        """For an op that takes the place of this one."""
        versions = self.parsed.versions
        return Printer(versions.written, op.generic and not versions.before_properties, op.attributes)

    @functools.cached_property
    def resources(self) -> dict[str, str]:
        """The blobs that `dense_resource` can name."""
        found = (entry for span in self.parsed.resources for entry in _RESOURCE.finditer(self.source.code, *span))
        return {entry[1]: entry[2] for entry in found}

    def canonical(self, op: Operation) -> str:
        """The op's text outside its regions, without names, aliases, spacing or locations."""
        return canonical_op(op, self.source.code, self.parsed.types_at(op.start))
