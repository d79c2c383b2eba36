"""The nearest programs to which a refused bubble-up applies. Each is run through the rule before it is offered."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from rewrite_core.advice import windows
from rewrite_core.advice.retyping import Retyper
from rewrite_core.algebra.geometry import Window, whole
from rewrite_core.algebra.notation import show_list, show_window
from rewrite_core.algebra.site import Site
from rewrite_core.dialects import verify
from rewrite_core.ir.errors import InvalidError
from rewrite_core.ir.graph import new_ops
from rewrite_core.ir.inference import make_slice
from rewrite_core.ir.primitives import Empty, Slice, Value
from rewrite_core.limits import LimitError
from rewrite_core.proof.facts import facts_at
from rewrite_core.proof.prover import discharge, prove, stays_defined
from rewrite_core.rewrite.attempt import Attempt, attempt
from rewrite_core.rewrite.engine import Outcome
from rewrite_core.rewrite.group_slice import GroupSlice
from rewrite_core.rewrite.program import Program
from rewrite_core.rewrite.rules import build
from rewrite_core.rewrite.splice import Spliced
from rewrite_core.rewrite.trace import Suggestion
from rewrite_core.syntax.diagnostic import Edit
from rewrite_core.syntax.source import Source


class _Candidate(NamedTuple):
    kind: Literal["enclosing", "inside", "aligned", "split"]
    description: str
    slices: Sequence[Slice]  # the ones that must pass the rule
    result: Value


class Suggester:
    def __init__(self, program: Program, output: Spliced) -> None:
        self.program, self.output, self.retyper = program, output, Retyper(program.document)

    @functools.cached_property
    def source(self) -> Source:
        return Source(self.output.text)

    def suggest(self, outcome: Outcome) -> list[Suggestion]:
        refused, found = outcome.attempt, []
        op, blocked = refused.op, [group for group in refused.derivation.groups if group.needs]
        if not isinstance(op, Slice) or not blocked or op.source.type.kind == "vector":
            return []
        for propose in (_enclosing, _aligned, _inside, _split):
            with suppress(InvalidError, LimitError):
                candidate = propose(op, blocked, refused)
                if candidate and (suggestion := self._checked(outcome, candidate)):
                    found.append(suggestion)
        return found

    def _checked(self, outcome: Outcome, candidate: _Candidate) -> Suggestion | None:
        refused, changes = outcome.attempt, candidate.kind in ("inside", "aligned")
        op, facts = refused.op, refused.facts
        result = candidate.result if changes else build.with_type(candidate.result, op.type)
        for new in new_ops(result):
            verify(new)
        proof = discharge(stays_defined(result, op.shape, facts)) if changes else prove(op, result, facts)
        tries = (attempt(refused.rule, part.named(outcome.site), facts_at(part)) for part in candidate.slices)
        if proof.status != "proved" or not all(tried and not tried.refusal for tried in tries):
            return None
        if (lines := self.program.preview(outcome.site, result)) is None:
            return None
        start, end = self.output.spans[outcome.site]
        edits = [self.source.edit(start, end, (self.source.newline + self.source.indent(start)).join(lines))]
        effect = "The result changes" if changes else "The result stays the same"
        if result.type != op.type:
            edits += (followers := self._retyped_return(outcome.site, op, result))
            effect += f", and has type {result.type}"
            if not followers and outcome.site not in self.program.results:
                effect += ", which its users must follow"
        return Suggestion(candidate.kind, f"{candidate.description} {effect}.", changes, "\n".join(lines), edits)

    def _retyped_return(self, site: Site, op: Value, result: Value) -> list[Edit]:
        """Where the value is only returned, the function's type can follow it."""
        if not self.retyper.is_only_returned(site) or self.program.uses(op) > 1:
            return []
        edits, moved = self.retyper.carry(site, result.type).edits, self.output.moved
        return [self.source.edit(moved(start), moved(end), text) for (start, end), text in sorted(edits.items())]


def _replaced(window: Window, groups: Sequence[GroupSlice], parts: Sequence[Window]) -> Window:
    new = {
        dim: part
        for group, ranges in zip(groups, parts, strict=True)
        for dim, part in zip(group.dims, ranges, strict=True)
    }
    return tuple(new.get(dim, part) for dim, part in enumerate(window))


def _enclosing(op: Slice, blocked: list[GroupSlice], _: Attempt) -> _Candidate | None:
    arounds, withins = zip(*map(windows.enclosing, blocked), strict=True)
    around = _replaced(op.window, blocked, arounds)
    if around == whole(op.source.shape):
        return None
    outer = make_slice(op.source, around)
    rest = make_slice(outer, _replaced(whole(op.sizes), blocked, withins), op.kept)
    return _Candidate(
        "enclosing",
        f"Move the enclosing slice, {show_window(around)}, and cut the remainder afterwards.",
        [outer],
        rest,
    )


def _changed(
    op: Slice, blocked: list[GroupSlice], refused: Attempt, find: Callable[..., Window | None]
) -> Slice | None:
    found = [window for group in blocked if (window := find(group, refused.facts))]
    return make_slice(op.source, _replaced(op.window, blocked, found), op.kept) if len(found) == len(blocked) else None


def _inside(op: Slice, blocked: list[GroupSlice], refused: Attempt) -> _Candidate | None:
    if not (part := _changed(op, blocked, refused, windows.inside)):
        return None
    return _Candidate("inside", f"Take only the largest part that can move, {show_window(part.window)}.", [part], part)


def _aligned(op: Slice, blocked: list[GroupSlice], refused: Attempt) -> _Candidate | None:
    if not (part := _changed(op, blocked, refused, windows.aligned)):
        return None
    return _Candidate("aligned", f"Align the offsets to {show_list(p.offset for p in part.window)}.", [part], part)


def _split(op: Slice, blocked: list[GroupSlice], refused: Attempt) -> _Candidate | None:
    cuts = [windows.pieces(group, refused.facts) or [] for group in blocked] if op.type.kind == "tensor" else [[]]
    if not 1 < math.prod(map(len, cuts)) <= windows.MOST_PIECES:
        return None
    result: Value = Empty(op.type, op.shape)
    slices = []
    for choice in itertools.product(*cuts):
        taken, places = zip(*choice, strict=True)
        slices.append(make_slice(op.source, _replaced(op.window, blocked, taken), op.kept))
        place = _replaced(whole(op.sizes), blocked, places)
        result = build.insert(slices[-1], result, tuple(place[dim] for dim in op.kept), range(len(op.kept)))
    return _Candidate(
        "split", f"Split it into {len(slices)} slices that can each move, and put them together.", slices, result
    )
