"""Where a value's elements come from, and how they lie there."""

from typing import NamedTuple

from rewrite_core.algebra.conditions import Condition, all_of, conjuncts, inside
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Shape, dot, linearize, weights
from rewrite_core.algebra.index import Index, inline, is_unwieldy
from rewrite_core.ir.primitives import Addressing, Choice, Read, Value, placed, position
from rewrite_core.ir.primitives.maps import addressing_of, as_strides


class Origin(NamedTuple):
    """Element `position(rank)` of a value is `source[at]` where `condition` holds, or else from `otherwise`."""

    source: Value
    at: Shape
    condition: Condition = True
    otherwise: Value | None = None


def _any_position(shape: Shape) -> Shape:
    return tuple(0 if size == 1 else index for size, index in zip(shape, position(len(shape)), strict=True))


def _within_op(element: Read) -> Read | Choice | None:
    """Follows an element through one op's primitives, to a value that has a name or to a real choice."""
    found = element.value.read(element.at)
    while True:
        if isinstance(found, Choice) and isinstance(found.condition, bool):
            found = found.then if found.condition else found.otherwise
        if not isinstance(found, Read) or found.value.site:
            return found
        found = found.value.read(found.at)


def _named(element: Read) -> Read | Choice | None:
    return element if element.value.site else _within_op(element)


def _step(value: Value) -> Origin | None:
    """Through one op. None where the op holds or computes its elements."""
    found = _within_op(Read(value, position(len(value.shape))))
    if isinstance(found, Read):
        return Origin(*found)
    if found and isinstance(then := _named(found.then), Read):
        otherwise = _named(found.otherwise)
        return Origin(*then, found.condition, otherwise.value if isinstance(otherwise, Read) else None)
    return None


class Origins:
    """Each value's origin is worked out from its operand's, so a long chain costs no more than its length."""

    def __init__(self) -> None:
        self._steps: dict[Value, Origin | None] = {}
        self._origins: dict[Value, Origin] = {}
        self._indices: dict[tuple[Shape, Shape, Shape], Shape | None] = {}

    def _step(self, value: Value) -> Origin | None:
        """A repeat takes the step of its model, to the same operands."""
        model = value.model
        if model is None or model is value:
            return _step(value)
        if model not in self._steps:
            self._steps[model] = _step(model)
        if not (step := self._steps[model]):
            return None
        ours: dict[Value | None, Value] = dict(zip(model.operands, value.operands, strict=True))
        return Origin(
            ours.get(step.source, step.source), step.at, step.condition, ours.get(step.otherwise, step.otherwise)
        )

    def moves(self, value: Value) -> bool:
        """Whether the value's op only takes elements from others."""
        self.of(value)
        return self._steps[value] is not None

    def of(self, value: Value) -> Origin:
        waiting, link = [], value
        while link not in self._origins:
            step = self._steps[link] = self._step(link)
            waiting.append((link, step))
            if not step:
                break
            link = step.source
        for link, step in reversed(waiting):
            self._origins[link] = self._joined(link, step)
        return self._origins[value]

    def _joined(self, value: Value, step: Origin | None) -> Origin:
        if not step:
            return Origin(value, position(len(value.shape)))
        earlier = self._origins[step.source]
        if earlier.source is step.source or earlier.condition is not True:
            return step
        key = earlier.at, step.at, value.shape
        if key not in self._indices:
            self._indices[key] = _composed(*key)
        index = self._indices[key]
        return step if index is None else step._replace(source=earlier.source, at=index)


def _composed(outer: Shape, inner: Shape, shape: Shape) -> Shape | None:
    """None where it grows too long to be of use."""
    index = tuple(placed(formula, inner) for formula in outer)
    if any(map(is_unwieldy, index)):
        return None
    if len(outer) > len(inner) or len(inner) > len(shape):  # an index was split
        facts = _in_bounds(shape)
        return tuple(_shorter(formula, facts) for formula in index)
    return index


def _in_bounds(shape: Shape) -> Facts:
    return Facts(map(inside, position(len(shape)), shape))


def _shorter(formula: Index, facts: Facts) -> Index:
    """Inlining a value's definition would lose the name that the reader knows it by."""
    return facts.normal(formula) if inline(formula) is formula else formula


def simplified_condition(value: Value, condition: Condition) -> Condition:
    """Without the parts that every position in the value meets."""
    facts = _in_bounds(value.shape)
    return all_of(part for part in conjuncts(condition) if not facts.proves(part))


def _address(origin: Origin) -> Index:
    if addressing := origin.source.addressing:
        return addressing.offset + dot(origin.at, addressing.strides)
    return linearize(origin.at, origin.source.shape)


def addressing_in_source(value: Value, origin: Origin) -> Addressing | None:
    """A memref's own strides and offset; for any other value, those in its source, taken as row-major."""
    if value.type.kind == "memref" or origin.condition is not True:
        return value.addressing
    address, rank = _address(origin), len(value.shape)
    if plain := as_strides(address, rank):
        return plain
    strides, offset = addressing_of(address, rank)
    at = _any_position(value.shape)
    is_even = _in_bounds(value.shape).equal(placed(address, at), offset + dot(at, strides))
    return Addressing(strides, offset) if is_even else None


def contiguous_dims(value: Value, origin: Origin, addressing: Addressing | None) -> int:
    """How many trailing dims surely form one run of the source."""
    shape, facts = value.shape, _in_bounds(value.shape)
    if not addressing and (origin.condition is not True or value.type.kind == "memref"):
        return 0
    at, needed = _any_position(shape), weights(shape)
    for dim in reversed(range(len(shape))):
        if addressing:
            goes_on = shape[dim] == 1 or facts.equal(addressing.strides[dim], needed[dim])
        else:
            start = placed(_address(origin), (*at[:dim], *(0,) * len(at[dim:])))
            goes_on = facts.equal(placed(_address(origin), at), start + linearize(at[dim:], shape[dim:]))
        if not goes_on:
            return len(shape) - 1 - dim
    return len(shape)
