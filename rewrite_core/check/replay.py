"""Runs both programs on plain integers. Only what shows here is reported as a counterexample."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from rewrite_core.algebra.conditions import Condition, all_of, implies
from rewrite_core.algebra.decide import decide
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import as_integers
from rewrite_core.algebra.index import Symbol
from rewrite_core.check.concrete import POISON, Position, Valuation, is_static
from rewrite_core.check.meetings import MeetingPattern
from rewrite_core.check.nodes import Fetch
from rewrite_core.check.overlap import is_given
from rewrite_core.check.pairing import Pairing
from rewrite_core.check.places import Place
from rewrite_core.check.records import Demand, Match, Unmet
from rewrite_core.ir.graph import cone, strict_cone
from rewrite_core.ir.primitives import Insert, Poison, Value, address_of, position
from rewrite_core.ir.primitives.maps import POSITION_SYMBOLS, repeats_no_address
from rewrite_core.ir.types import MEMORY


@dataclass(frozen=True)
class Witness:
    """The kind "poison" is a result that is wholly poison in the second program. `values` are the two that differ."""

    kind: Literal["element", "shape", "undefined", "poison"]
    run: Valuation
    about: Demand | Match
    values: tuple[Value, Value] | None = None
    at: Position = ()


def is_reached(place: Place) -> Condition:
    return all_of((*(counter.runs for counter in place.counters), *place.path))


def replay(pairing: Pairing, failure: Unmet, model: Mapping[Symbol, int]) -> Witness | None:
    """What goes wrong on the model's inputs, in the model's iteration of the loops around the failure."""
    about, graph = failure.about, pairing.graph
    inputs = {symbol: model.get(symbol, default) for symbol, default in graph.free.items()}
    run = whole = Valuation(graph, inputs)
    if not all(_always(whole, place, condition) for place, condition in pairing.first.requirements()):
        return None
    if not all(_stays_apart(whole, pattern) for pattern in (*pairing.first.promises, *pairing.second.promises)):
        return None
    if about.place.counters:
        run = Valuation(graph, inputs | {counter.trip: model.get(counter.trip, 0) for counter in about.place.counters})
    if any(frame.opener for frame in about.place.frames) or run.holds(is_reached(about.place)) is not True:
        return None
    if isinstance(about, Demand):
        run.numbers |= {symbol: number for symbol, number in model.items() if symbol in POSITION_SYMBOLS}
        return Witness("undefined", run, about) if run.holds(about.condition) is False else None
    if about.before.type == MEMORY:
        found = (_compare(run, match) for match in _written_arguments(pairing, about))
        return next(filter(None, found), None)
    return None if about.result is None else _compare(run, about)


def _always(run: Valuation, place: Place, condition: Condition) -> bool:
    """Whether a condition holds each time that the place is reached, whatever opaque ops give."""
    claim = run.holds(implies(is_reached(place), condition))
    return claim if isinstance(claim, bool) else decide(claim, Facts()).status == "proved"


def _stays_apart(run: Valuation, pattern: MeetingPattern) -> bool:
    """Whether the iterations of an op surely do not meet on these inputs."""
    written, other = pattern.buffers
    if written is not other:
        return is_given(run.graph, written) and is_given(run.graph, other)
    buffer = run.value(written)
    return repeats_no_address(buffer.shape, buffer.addressing)


def _written_arguments(pairing: Pairing, memories: Match) -> Iterator[Match]:
    """What each memref argument holds at the end."""
    graph = pairing.graph
    for number, buffer in enumerate(graph.buffers):
        address = address_of(buffer, position(len(buffer.shape))) if buffer in graph.inputs else None
        if address is not None and memories is pairing.memories[0]:
            type_, name = buffer.type.with_shape(buffer.shape), graph.inputs[buffer]
            tensor = type_.scalar.reshaped(type_.dims)
            before, after = (Fetch(tensor, state, number, buffer.shape, (address,)) for state in memories[:2])
            yield Match(before, after, memories.place, name, (name, name))


def _compare(run: Valuation, match: Match) -> Witness | None:
    """The first program must be defined under the stricter reading of MLIR too."""
    values = before, after = run.value(match.before), run.value(match.after)
    if before is after or any(not op.type.ranked and not op.operands for op in cone(values)):
        return None
    if as_integers(before.shape) is None or not _is_whole(before):
        return None
    if any(implies(op.defined, op.strictly_defined) is not True for op in cone([before])):
        return None
    if not all(_is_whole(op) for op in map(run.value, _dynamic_inserted(match.before))):
        return None  # the size of a poison value may be poison too
    if any(op.defined is False for op in strict_cone(after)):
        return Witness("poison", run, match, values) if _has_an_element(run, before) else None
    if as_integers(after.shape) is None:
        return None
    if before.shape != after.shape:
        return Witness("shape", run, match, values) if _has_an_element(run, before) else None
    at = run.first_difference(before, after) if is_static(before, after) else None
    return None if at is None else Witness("element", run, match, values, at)


def _dynamic_inserted(value: Value) -> Iterator[Value]:
    """The operands whose dynamic sizes an op reads, although it may not use their elements."""
    inserts = (op for op in cone([value]) if isinstance(op, Insert))
    return (op for insert in inserts for op in insert.operands if None in op.type.dims and op.operands)


def _are_defined(ops: list[Value]) -> bool:
    return all(op.defined is True and not isinstance(op, Poison) for op in ops)


def _is_whole(value: Value) -> bool:
    return _are_defined(strict_cone(value))


def _has_an_element(run: Valuation, value: Value) -> bool:
    """Whether the value is not all poison."""
    if _are_defined(cone([value])):
        return True
    sizes = as_integers(value.shape) or []
    corners = (0,) * len(sizes), tuple(size - 1 for size in sizes)
    elements = (run.element(value, at) for at in corners if 0 not in sizes)
    return any(element and element is not POISON and run.is_known(element) for element in elements)
