"""Numbers for a scene's dynamic values, so that it can be drawn: those asked for, and any others that fit."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from rewrite_core.algebra.conditions import Condition, at_least, equal
from rewrite_core.algebra.decide import decide
from rewrite_core.algebra.facts import MOST_SYMBOLS_FOLLOWED, Facts
from rewrite_core.algebra.index import Index, Symbol, evaluate, inline, symbols_in, terms_of
from rewrite_core.ir.ops import Unknown, Value, Windowed

MOST_SLIDERS = 16
OPEN_RANGE = 16  # how far a slider runs where nothing bounds its value


@dataclass(frozen=True)
class Slider:
    name: str
    value: int
    lowest: int
    highest: int
    step: int


@dataclass(frozen=True)
class Sample:
    model: dict[Symbol, int]
    sliders: list[Slider]

    def number(self, index: Index) -> int:
        if isinstance(index, int):
            return index
        inlined = inline(index)
        return evaluate(inlined, dict.fromkeys(symbols_in([inlined]), 0) | self.model)


def choose_sample(values: Sequence[Value], facts: Facts, wanted: Mapping[str, int]) -> Sample | None:
    """Of wanted numbers that conflict, the earlier wins. None where no numbers were found that define the ops."""
    indices = [index for value in values for index in _indices_of(value) if not isinstance(index, int)]
    if not indices:
        return Sample({}, [])
    inputs = _inputs(indices)
    wishes = [equal(inputs[name][0].value, number) for name, number in wanted.items() if name in inputs]
    model = _best_model(facts, [*wishes[:MOST_SLIDERS], *dict.fromkeys(_legible(values))])
    if model is None:
        return None
    number = Sample(model, []).number
    shown = list(inputs.values())[:MOST_SLIDERS]
    return Sample(model, [_slider(symbol, step, number(symbol.value), facts) for symbol, step in shown])


def _indices_of(value: Value) -> Iterator[Index]:
    yield from (*value.shape, *value.indices)
    if value.addressing:
        yield from (*value.addressing.strides, value.addressing.offset)


def _inputs(indices: Sequence[Index]) -> dict[str, tuple[Symbol, int]]:
    """The symbols that all others follow from, and their steps. A loop's variable stands in for its iteration count."""
    inputs = {symbol: (symbol, 1) for symbol in symbols_in(map(inline, indices))}
    named = symbols_in(indices)
    for symbol in named:
        if symbol.definition is None:
            continue
        parts = symbols_in([symbol.definition])
        if len(named) < MOST_SYMBOLS_FOLLOWED:
            named += (part for part in parts if part not in named)
        for count in parts:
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


def _slider(symbol: Symbol, step: int, value: int, facts: Facts) -> Slider:
    low, high = facts.interval(symbol.value)
    lowest = min(value, int(low) if isinstance(low, int) else 0)
    # Doubling keeps an open range from growing under the pointer at every move.
    reach = max(OPEN_RANGE * step, 1 << max(value - lowest, 1).bit_length())
    highest = max(value, high) if isinstance(high, int) else lowest + reach
    return Slider(symbol.name, value, lowest + (value - lowest) % step, highest, step)
