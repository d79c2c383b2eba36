"""Pairs the values that must be equal: operands of opaque ops, returned values, and what a fragment leaves unused."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rewrite_core.algebra.site import Site
from rewrite_core.check import effects
from rewrite_core.check.graph import buffer_of
from rewrite_core.check.names import UnsureError
from rewrite_core.check.side import Side, Step
from rewrite_core.check.skeleton import Opaque, Place
from rewrite_core.check.tokens import MENTION
from rewrite_core.ir.ops import Value
from rewrite_core.ir.types import Type
from rewrite_core.syntax.cursor import REFERENCE

# How a rewrite says that an unused value has become another one.
_ALIAS_COMMENT = re.compile(rf"// ({REFERENCE}) is ({REFERENCE})\s*")


@dataclass(frozen=True)
class Match:
    """`user` is the opaque op that takes the value. Without one, it is result number `result`."""

    before: Value
    after: Value
    names: tuple[str, str]
    lines: tuple[int, int]
    place: Place
    user: Opaque | None = None
    result: int = 0


class Matcher:
    def __init__(self, before: Side, after: Side) -> None:
        self.before, self.after = before, after
        self.matches: list[Match] = []
        self.doubts: list[str] = []  # about pairs that cannot even be compared
        self.hides_inputs = False  # an opaque op takes a free name whose type is not known there
        self._results = 0
        for ours, theirs in zip(before.skeleton.items, after.skeleton.items, strict=True):
            if ours.token.use and theirs.token.use:
                sites, positions = (ours.token.use, theirs.token.use), (ours.token.position, theirs.token.position)
                types = ours.token.type, theirs.token.type
                self._match(sites, positions, types, ours.op.place, None if ours.is_result else ours.op)
        leftovers = list(self._leftovers())
        self.compares_unused = bool(leftovers)
        for step, site, place in leftovers:
            for ours_site, theirs_site in zip(_sites(step), site, strict=True):
                self._match((ours_site, theirs_site), (ours_site.position, theirs_site.position), (None, None), place)

    def _match(
        self,
        sites: tuple[Site, Site],
        positions: tuple[int, int],
        spelled: tuple[Type | None, Type | None],
        place: Place,
        user: Opaque | None = None,
    ) -> None:
        before, after, (ours, theirs) = self.before, self.after, sites
        left, right = before.type_of(ours) or spelled[0], after.type_of(theirs) or spelled[1]
        left, right = left or right, right or left
        lines = before.unit.line(positions[0]), after.unit.line(positions[1])
        what = f"an operand of {before.skeleton.describe(user)}" if user else f"result {self._results}"
        if not (left and right):
            key = before.skeleton.names.key(ours)
            self.hides_inputs |= isinstance(key[0], str)
            if key != after.skeleton.names.key(theirs):
                self.doubts.append(f"{what} is {ours.name} before, and another value, {theirs.name}, after")
        elif left != right and (user or _contents(left) != _contents(right)):
            self.doubts.append(f"{what} has type {left} before and {right} after")
        else:
            values = before.value(ours, left), after.value(theirs, right)
            views = user and left.kind == "memref" and values[0] is not values[1]
            if views and buffer_of(values[0]) is not buffer_of(values[1]):
                self.doubts.append(f"{what} is a view of another buffer after")  # even an empty one can be freed
            self.matches.append(Match(*values, (ours.name, theirs.name), lines, place, user, self._results))
        self._results += not user

    def _leftovers(self) -> Iterator[tuple[Step, list[Site], Place]]:
        """Unused values are results unless the unit says what it returns or does."""
        skeleton = self.before.skeleton
        returns = any(effects.is_return(op.name) and op.place.block is skeleton.root for op in skeleton.opaque)
        if skeleton.unit.function:
            if any(token.text == MENTION for token in skeleton.unit.body):
                return
        elif returns:
            return
        ours, theirs = _unused(self.before), _unused(self.after)
        if returns and not (_without_constants(ours) and _without_constants(theirs)):
            return
        aliases = _aliases(self.after)
        for step in ours:
            if step.site.name in aliases:
                yield step, [aliases[step.site.name]], step.place
        for step, partner in _partners([step for step in ours if step.site.name not in aliases], theirs):
            if step.place.block is not partner.place.block or len(_sites(step)) != len(_sites(partner)):
                raise UnsureError(f"the unused values {step.site.name} and {partner.site.name} do not correspond")
            yield step, _sites(partner), max(step.place, partner.place, key=lambda place: place.slot)


def _contents(type_: Type) -> tuple[object, ...]:
    """What two results must share for their values to be comparable."""
    return type_.kind, type_.element, type_.attribute


def _sites(step: Step) -> list[Site]:
    return step.statement.sites if step.statement else []


def _unused(side: Side) -> list[Step]:
    used = {token.use for token in side.unit.body}
    for token in side.unit.body:
        if token.op:
            used.update(token.op.operands, (use.site for use in token.op.statement.uses))
    return [step for step in side.steps if step.statement and used.isdisjoint(_sites(step))]


def _without_constants(steps: list[Step]) -> list[Step]:
    return [step for step in steps if step.name != "arith.constant"]


def _partners(ours: list[Step], theirs: list[Step]) -> list[tuple[Step, Step]]:
    """By name if each has a namesake, or else in order. A constant may have been left over by accident."""
    named = {(step.place.block, step.site.name): step for step in theirs}
    wanted = _without_constants(ours) or ours
    if all((step.place.block, step.site.name) in named for step in wanted):
        return [(step, named[key]) for step in ours if (key := (step.place.block, step.site.name)) in named]
    for partners in (_without_constants(theirs), theirs):
        if len(partners) == len(wanted):
            return list(zip(wanted, partners, strict=True))
    raise UnsureError(
        f"the results of a fragment are its unused values, and the first has {len(ours)} but the second "
        f"{len(theirs)}; give them the same names, or return them"
    )


def _aliases(side: Side) -> dict[str, Site]:
    unit = side.unit
    comments = unit.document.source.comments_within(unit.start, unit.end)
    found = [alias for comment in comments if (alias := _ALIAS_COMMENT.fullmatch(comment))]
    defined = side.skeleton.names.definitions
    aliases = {}
    for alias in found:
        name, _, number = alias[2].partition("#")
        if alias[1] not in defined:
            aliases[alias[1]] = defined[name].site(int(number or 0)) if name in defined else Site(alias[2], unit.start)
    return aliases
