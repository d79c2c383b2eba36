"""Runs both programs on plain integers. Only what shows here is reported as a counterexample."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from rewrite_core.algebra.conditions import VSCALE, Condition, all_of, equal, map_indices
from rewrite_core.algebra.decide import decide
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.index import Index, Symbol, substitute
from rewrite_core.check import literals
from rewrite_core.check.elements import (
    Position,
    agree,
    first_difference,
    integers,
    is_static,
    is_unspecified,
    literal_of,
)
from rewrite_core.check.graph import limited
from rewrite_core.check.ledger import mentioned
from rewrite_core.check.pairing import Pairing
from rewrite_core.check.results import Match
from rewrite_core.check.side import Loop, Step
from rewrite_core.check.skeleton import Block
from rewrite_core.ir.graph import cone
from rewrite_core.ir.ops import Value
from rewrite_core.limits import check_time
from rewrite_core.proof.meaning import Read, defined, origin, starts_inside
from rewrite_core.syntax.loops import LOOPS


class Run:
    """The graph with numbers in place of symbols."""

    def __init__(self, pairing: Pairing, numbers: Mapping[Symbol, int]) -> None:
        self.numbers: dict[Symbol, Index] = dict(numbers)
        for symbol, definition in pairing.graph.definitions.items():
            if isinstance(number := limited(self.index(definition)), int):
                self.numbers[symbol] = number
        self.values: dict[Value, Value] = {}
        vscale = self.index(VSCALE)
        for op in pairing.graph.values:
            check_time()
            copy, type_ = op.mapped(self.values.__getitem__, self.index), op.type
            if type_.scalable and isinstance(vscale, int):
                dims = tuple((size or 0) * (vscale if d in type_.scalable else 1) for d, size in enumerate(type_.dims))
                copy = replace(copy, type=replace(type_, dims=dims, scalable=(), spelling=""))
            self.values[op] = copy

    def index(self, index: Index) -> Index:
        return substitute(index, self.numbers.get)

    def holds(self, condition: Condition) -> Condition:
        return map_indices(condition, self.index)

    def is_defined(self, step: Step) -> Condition:
        return defined(self.values[step.value]) if step.value else self.holds(step.condition)

    def starts_inside(self, step: Step) -> Condition:
        return not step.value or starts_inside(self.values[step.value])


@dataclass(frozen=True)
class Witness:
    kind: Literal["element", "shape", "undefined", "outside"]  # outside: an empty slice starts outside its source
    run: Run
    about: Step | Match
    at: Position = ()
    loops: Sequence[tuple[str, Loop]] = ()


def replay(pairing: Pairing, given: Sequence[Step], model: Mapping[Symbol, int], block: Block) -> Witness | None:
    """What goes wrong on the model's inputs, outside any region or in the model's iteration of `block`."""
    inputs = {symbol: model.get(symbol, default) for symbol, default in pairing.graph.free.items()}
    run = whole = Run(pairing, inputs)
    if not all(_always(pairing, whole, step, whole.is_defined(step)) for step in given):
        return None
    blocks = list(block.chain())
    loops = [(site.name, pairing.before.loops[site]) for inner in reversed(blocks) for site in inner.loops]
    if loops:
        run = Run(pairing, inputs | {loop.counter: model.get(loop.counter, 0) for _, loop in loops})
    reached = all(loop.exact and run.holds(all_of(loop.counter.facts)) is True for _, loop in loops)
    if not (reached and all(inner.loops for inner in blocks[:-1]) and _same_bounds(pairing, run)):
        blocks, loops, run = blocks[-1:], [], whole
    steps = [step for step in pairing.after.steps if step.place.block in blocks]
    for step in steps:
        if run.is_defined(step) is False:
            return Witness("undefined", run, step, loops=loops)
    for match in pairing.matches:
        if not match.user and match.place.block in blocks and (found := _compare(pairing, run, match)):
            return replace(found, loops=loops)
    outside = next((step for step in steps if run.starts_inside(step) is False), None)
    if outside and all(_always(pairing, whole, step, whole.starts_inside(step)) for step in given):
        return Witness("outside", run, outside, loops=loops)
    return None


def _same_bounds(pairing: Pairing, run: Run) -> bool:
    """Whether the second program's loops take the same values as the first one's."""
    bounds = [m for m in pairing.matches if m.user and m.user.name in LOOPS and m.before.type.kind == "scalar"]
    changed = [(run.values[m.before], run.values[m.after]) for m in bounds if m.before is not m.after]
    return all(is_static(before, after) and agree(before, after, ()) for before, after in changed)


def _always(pairing: Pairing, run: Run, step: Step, condition: Condition) -> bool:
    """Whether a condition holds each time that the step runs."""
    if condition is True or not step.place.block.parent:
        return condition is True
    counters = [pairing.before.loops[site].counter for block in step.place.block.chain() for site in block.loops]
    bounds = [fact for counter in counters for fact in counter.facts]
    chosen = [equal(symbol.value, run.numbers[symbol]) for symbol in mentioned(bounds) if symbol in run.numbers]
    return decide(condition, Facts([*bounds, *chosen])).status == "proved"


def _compare(pairing: Pairing, run: Run, match: Match) -> Witness | None:
    before, after = run.values[match.before], run.values[match.after]
    if before is after or any(not op.type.ranked and not op.operands for op in cone([before, after])):
        return None
    if integers(before.shape) is None or integers(after.shape) is None:
        return None
    if before.shape != after.shape:
        return Witness("shape", run, match)
    at = first_difference(before, after) if is_static(before, after) else None
    if at is None:
        return None
    graph = pairing.graph
    free = {run.values[leaf] for leaf in graph.inputs if leaf not in graph.read_as_numbers}
    ours, theirs = origin(before, at), origin(after, at)
    if literal_of(ours) and literal_of(theirs):
        exact = all(literals.is_exact(literal_of(element) or "", before.type.element) for element in (ours, theirs))
        return Witness("element", run, match, at) if exact else None
    return Witness("element", run, match, at) if _is_known(ours, free) and _is_known(theirs, free) else None


def _is_known(element: Read, free: set[Value]) -> bool:
    """What an opaque op gave may equal anything, and so may two elements under a layout that has no strides."""
    is_free = element.value in free and not isinstance(element.value.type.layout, str)
    return is_free or is_unspecified(element) or literal_of(element) is not None
