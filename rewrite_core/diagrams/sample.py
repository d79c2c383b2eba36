"""Numbers for a scene's dynamic values, so that it can be drawn: those asked for, and any others that fit."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from rewrite_core.algebra.conditions import Condition, at_least, at_most, equal
from rewrite_core.algebra.decide import decide
from rewrite_core.algebra.facts import Facts, symbols_behind
from rewrite_core.algebra.index import (
    Index,
    Symbol,
    as_symbol,
    evaluate_or_zero,
    inline,
    symbols_in,
    terms_of,
)
from rewrite_core.ir.primitives import Unknown, Value, Windowed

MOST_SLIDERS = 16
OPEN_RANGE = 16  # how far a slider runs where nothing bounds its value


@dataclass(frozen=True)
class Slider:
    """`label` is the name that the input gives the value, such as `%n` for `dim(%x, 0)`."""

    name: str
    label: str
    value: int
    lowest: int
    highest: int
    step: int


@dataclass(frozen=True)
class DrawnSample:
    model: dict[Symbol, int]
    sliders: list[Slider]

    def number(self, index: Index) -> int:
        if isinstance(index, int):
            return index
        return evaluate_or_zero(inline(index), self.model)


def choose_sample(
    values: Sequence[Value], facts: Facts, wanted: Mapping[str, int], direction: int = 0
) -> DrawnSample | None:
    """Of wanted numbers that conflict, the earlier wins. None where no numbers were found that define the ops.

    If the first is not allowed, the nearest that is takes its place, looking first in `direction` (1 or -1) if given.
    """
    indices = [index for value in values for index in _indices_of(value) if not isinstance(index, int)]
    if not indices:
        return DrawnSample({}, [])
    inputs = _inputs(indices)
    numbers = [(inputs[name][0], number) for name, number in wanted.items() if name in inputs][:MOST_SLIDERS]
    if numbers:
        symbol, first = numbers[0]
        numbers[0] = symbol, _nearest_allowed(symbol, first, direction, facts)
    wishes = [equal(symbol.value, number) for symbol, number in numbers]
    model = _best_model(facts, [*wishes, *dict.fromkeys(_legible(values))])
    if model is None:
        return None
    number, labels = DrawnSample(model, []).number, _labels(indices)
    shown = list(inputs.values())[:MOST_SLIDERS]
    return DrawnSample(model, [_slider(s, labels.get(s, s.name), step, number(s.value), facts) for s, step in shown])


def _nearest_allowed(symbol: Symbol, number: int, direction: int, facts: Facts) -> int:
    if _model(facts.assuming(equal(symbol.value, number))) is not None:
        return number
    found = {way: n for way in (1, -1) if (n := _first_allowed(symbol, number, way, facts)) is not None}
    if direction in found:
        return found[direction]
    return min(found.values(), key=lambda allowed: abs(allowed - number), default=number)


def _first_allowed(symbol: Symbol, start: int, way: int, facts: Facts) -> int | None:
    """Bisects the distance from `start`, upwards or downwards."""
    distance = (symbol.value - start) * way
    beyond = facts.assuming(at_least(distance, 1))
    if (model := _model(beyond)) is None:
        return None
    excluded, allowed = 0, DrawnSample(model, []).number(distance)
    while allowed - excluded > 1:
        middle = (excluded + allowed) // 2
        if _model(beyond.assuming(at_most(distance, middle))) is None:
            excluded = middle
        else:
            allowed = middle
    return start + allowed * way


def _labels(indices: Sequence[Index]) -> dict[Symbol, str]:
    """The SSA names of the dims that the ops' operands are read from."""
    copies = ((as_symbol(symbol.inlined), symbol) for symbol in symbols_in(indices) if symbol.definition is not None)
    return {dim: symbol.name for dim, symbol in copies if dim and dim.dim is not None}


def _indices_of(value: Value) -> Iterator[Index]:
    yield from (*value.shape, *value.indices)
    if value.addressing:
        yield from (*value.addressing.strides, value.addressing.offset)


def _inputs(indices: Sequence[Index]) -> dict[str, tuple[Symbol, int]]:
    """The symbols that all others follow from, and their steps. A loop's variable stands in for its iteration count."""
    inputs = {symbol: (symbol, 1) for symbol in symbols_in(map(inline, indices))}
    for symbol in symbols_behind(indices, lambda symbol: [symbol.definition or 0]):
        for count in symbols_in([symbol.definition or 0]):
            if symbol.counts_loop and not count.site and count in inputs:
                inputs[count] = symbol, max(terms_of(symbol.inlined).get((count,), 1), 1)
    return {symbol.name: (symbol, step) for symbol, step in sorted(inputs.values(), key=lambda pair: pair[0].order)}


def _legible(values: Sequence[Value]) -> Iterator[Condition]:
    """The smallest numbers that fit are mostly 0, which would draw nothing."""
    sizes = [size for value in values for size in value.shape if not isinstance(size, int)]
    yield from (at_least(size, 1) for size in sizes)
    for value in values:
        if isinstance(value, Windowed):
            yield from (at_least(part.stride, 1) for part in value.window if not isinstance(part.stride, int))
        elif isinstance(value, Unknown) and value.addressing and value.type.layout:
            span: Index = 1
            for size, stride in reversed(list(zip(value.shape, value.addressing.strides, strict=True))):
                yield at_least(stride, span)
                span = stride * size
    yield from (at_least(size, 2) for size in sizes)
    roots = (size for value in values if isinstance(value, Unknown) for size in value.shape)
    yield from (at_least(size, 4) for size in roots if not isinstance(size, int))


def _model(facts: Facts) -> dict[Symbol, int] | None:
    decision = decide(False, facts, smallest=True)
    return decision.model if decision.status == "refuted" else None


def _best_model(facts: Facts, wishes: list[Condition]) -> dict[Symbol, int] | None:
    wishes = [wish for wish in wishes if not isinstance(wish, bool)]
    if (model := _model(facts.assuming(*wishes))) is not None:
        return model
    if (model := _model(facts)) is None:
        return None
    for wish in wishes:
        if (better := _model(more := facts.assuming(wish))) is not None:
            facts, model = more, better
    return model


def _slider(symbol: Symbol, label: str, step: int, value: int, facts: Facts) -> Slider:
    low, high = facts.interval(symbol.value)
    lowest = min(value, int(low) if isinstance(low, int) else 0)
    # An open range ends at a power of 2, so that it grows only when the slider is let go near its end.
    reach = max(OPEN_RANGE * step, 1 << max(value - lowest, 1).bit_length())
    highest = max(value, high) if isinstance(high, int) else lowest + reach
    return Slider(symbol.name, label, value, lowest + (value - lowest) % step, highest, step)
