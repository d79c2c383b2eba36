"""Splits the comparison of two long chains into short ones, so that no link is gone over again and again."""

from rewrite_core.check.graph import spelling
from rewrite_core.check.skeleton import Place
from rewrite_core.ir.ops import Value
from rewrite_core.proof.meaning import FACT_HOPS


class Shortcuts:
    def __init__(self) -> None:
        self._proved: dict[Value, tuple[Value, Place]] = {}

    def note(self, before: Value, after: Value, place: Place) -> None:
        if before.type == after.type:
            self._proved[before] = after, place

    def goals(self, before: Value, after: Value, at: Place) -> list[tuple[Value, Value]]:
        """Pairs that, if each is equal, make these two equal. The converse does not hold."""
        goals, work, seen = [], [(before, after)], set()
        while work:
            ours, theirs = both = work.pop()
            if ours is theirs or both in seen or self._replacement(ours, at) is theirs:
                continue
            seen.add(both)
            if ours.operands and spelling(ours, by_types=True) == spelling(theirs, by_types=True):
                work += zip(ours.operands, theirs.operands, strict=True)
            else:
                goals.append((self._rebuilt(ours, at, FACT_HOPS), theirs))
        return goals

    def _replacement(self, value: Value, at: Place) -> Value | None:
        after, place = self._proved.get(value, (None, at))
        return after if place.slot <= at.slot and place.block in at.block.chain() else None

    def _rebuilt(self, value: Value, at: Place, hops: int) -> Value:
        """The value on the second program's operands, where those are proved to replace its own."""
        operands = {o: self._replacement(o, at) or self._rebuilt(o, at, hops - 1) for o in value.operands if hops}
        if all(new is old for old, new in operands.items()):
            return value
        return value.mapped(operands.__getitem__, lambda index: index)
