"""Whether a step would make the program do some work twice."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rewrite_core.algebra.facts import MOST_SYMBOLS_FOLLOWED
from rewrite_core.algebra.index import Symbol, symbols_in
from rewrite_core.algebra.site import Site
from rewrite_core.ir.control import Loop, Statement
from rewrite_core.ir.primitives import Value
from rewrite_core.ir.scope import Scope
from rewrite_core.rewrite.program import Program


@dataclass
class Duplication:
    program: Program

    def reason(self, site: Site, recomputed: Sequence[Value]) -> str | None:
        """Why the op at `site` should not compute its part of these producers itself, if there is a reason."""
        for producer in recomputed:
            if self.program.uses(producer) > 1:
                return f"{producer.name} has other users, so part of it would be computed twice"
            for statement, loop in self._loops_between(site, producer):
                if variable := _ignored_variable(self.program.op(site), statement, loop):
                    return f"the same part of {producer.name} would be computed again for each {variable.name}"
        return None

    @functools.cached_property
    def _loops(self) -> dict[Scope, tuple[Statement, Loop]]:
        """By the scope of their bodies."""
        statements = (statement for statement in self.program.document.statements if statement.op.regions)
        return {s.op.regions[0].scope: (s, loop) for s in statements for loop in s.actions if isinstance(loop, Loop)}

    def _loops_between(self, site: Site, producer: Value) -> Iterator[tuple[Statement, Loop]]:
        assert producer.site
        outer = self.program.entries[producer.site].statement.op.scope
        scope: Scope | None = self.program.entries[site].statement.op.scope
        while scope and scope is not outer:
            if scope in self._loops:
                yield self._loops[scope]
            scope = scope.parent


def _ignored_variable(op: Value, statement: Statement, loop: Loop) -> Value | None:
    """A variable of the loop on which the op's indices certainly do not depend."""
    symbols = _symbols_behind(op)
    start, end = statement.op.span
    inside = [symbol for symbol in symbols if symbol.site and start <= symbol.site.position < end]
    if len(symbols) >= MOST_SYMBOLS_FOLLOWED or any(s.definition is None and not s.counts_loop for s in inside):
        return None
    used = {symbol.site for symbol in inside}
    return next((value for value in loop.body.arguments[: len(loop.ranges)] if value and value.site not in used), None)


def _symbols_behind(op: Value) -> list[Symbol]:
    symbols = symbols_in(op.indices)
    for symbol in symbols:
        if len(symbols) < MOST_SYMBOLS_FOLLOWED:
            symbols += [other for other in symbols_in([symbol.definition or 0]) if other not in symbols]
    return symbols
