"""Whether a step would make the program do some work twice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rewrite_core.algebra.facts import MOST_SYMBOLS_FOLLOWED, symbols_behind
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
            for statement in self._entered(site, producer):
                if not statement.instance:
                    return f"{producer.name} would be computed inside {statement.name}, which may run it many times"
                for loop in (action for action in statement.actions if isinstance(action, Loop)):
                    if variable := _ignored_variable(self.program.op(site), statement, loop):
                        return f"the same part of {producer.name} would be computed again for each {variable.name}"
        return None

    def _entered(self, site: Site, producer: Value) -> Iterator[Statement]:
        """The ops with regions that lie around `site`, but not around the producer."""
        assert producer.site
        outer = self.program.entries[producer.site].statement.scope
        scope: Scope | None = self.program.entries[site].statement.scope
        while scope and scope is not outer:
            if owner := self.program.document.owners.get(scope):
                yield owner
            scope = scope.parent


def _ignored_variable(op: Value, statement: Statement, loop: Loop) -> Value | None:
    """A variable of the loop on which the op's indices certainly do not depend."""
    symbols = symbols_behind(op.indices, lambda symbol: [symbol.definition or 0])
    start, end = statement.op.span
    inside = [symbol for symbol in symbols if symbol.site and start <= symbol.site.position < end]
    if len(symbols) >= MOST_SYMBOLS_FOLLOWED or any(s.definition is None and not s.counts_loop for s in inside):
        return None
    used = {symbol.site for symbol in inside}
    return next((value for value in loop.body.arguments[: len(loop.ranges)] if value and value.site not in used), None)
