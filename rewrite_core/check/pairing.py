"""Two programs on one graph, and all that could not be proved of them."""

from collections.abc import Sequence

from rewrite_core.check.following import Following
from rewrite_core.check.ledger import Arrival
from rewrite_core.check.recording import Recording
from rewrite_core.check.report import UnsureError
from rewrite_core.check.results import paired_memory, paired_results
from rewrite_core.check.units import Unit
from rewrite_core.check.vacuity import always_undefined
from rewrite_core.ir.graph import cone
from rewrite_core.ir.primitives import Value
from rewrite_core.syntax.assumptions import Assumption


class Pairing:
    """Loops of at most `most_trips` iterations are unrolled."""

    def __init__(self, before: Unit, after: Unit, assumptions: Sequence[Assumption], most_trips: int = 1) -> None:
        self.first = first = Recording(before, assumptions, most_trips)
        self.graph, self.undefined = first.graph, always_undefined(first)
        if self.undefined:
            first.ledger.add(False, Arrival(first.place, frozenset()))
        self.second = second = Following(after, first)
        self.results = paired_results(first, second, second.run())
        self.memories = list(paired_memory(first, second, self.results))
        for match in (*self.results, *self.memories):
            second.expect(second.compare(match))
        self.problems = second.problems or second.risks

    def ops_behind_first(self) -> list[Value]:
        """All that the first program's results and memory depend on, where they stand outside any loop."""
        return cone(match.before for match in (*self.results, *self.memories) if not match.place.frame.parent)


def require_same_signature(before: Unit, after: Unit) -> None:
    """Result types may differ in what they hide behind a `?`."""
    if not (before.function and after.function):
        return
    ours, theirs = before.function.argument_types, after.function.argument_types
    if len(ours) != len(theirs):
        raise UnsureError(f"the function has {len(ours)} arguments before and {len(theirs)} after")
    for number, (old, new) in enumerate(zip(ours, theirs, strict=True)):
        if old != new:
            raise UnsureError(f"argument {number} has type {old} before and {new} after")
    for number, (old, new) in enumerate(zip(before.function.result_types, after.function.result_types, strict=False)):
        if (old.kind, old.element, old.attribute) != (new.kind, new.element, new.attribute):
            raise UnsureError(f"result {number} has type {old} before and {new} after")
    if before.attributes != after.attributes:
        raise UnsureError("the attributes of the function differ")
    if bool(before.blocks) != bool(after.blocks):
        raise UnsureError(f"the function has a body only in the {'first' if before.blocks else 'second'} text")
    if not before.blocks and before.function.result_types != after.function.result_types:
        raise UnsureError("the declared result types differ")
    known = {site.name for site in before.free_sites}
    if undefined := next((site.name for site in after.free_sites if site.name not in known), None):
        raise UnsureError(f"the second function uses {undefined}, which it does not define")
