"""The ops to draw, cut out of their program, and their copies with a number in place of each dynamic value."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Range
from rewrite_core.algebra.index import Index
from rewrite_core.algebra.notation import show
from rewrite_core.diagrams.sample import Sample
from rewrite_core.ir.graph import cone, nearby, new_ops
from rewrite_core.ir.primitives import Addressing, Derived, Insert, Number, Unknown, Value
from rewrite_core.proof.facts import facts_of
from rewrite_core.rewrite.contiguity import GroupSlice, analyse
from rewrite_core.rewrite.engine import Outcome

LONGEST_DRAWN_CHAIN = 20


def data_operands(value: Value) -> tuple[Value, ...]:
    """The operands that elements come from."""
    return value.operands if isinstance(value, Insert) else value.operands[:1]


@dataclass
class Scene:
    """`before` and `after` list values, operands first. Those outside `ops` are inputs, whatever made them."""

    before: list[Value]
    after: list[Value]
    ops: set[Value]
    facts: Facts
    groups: list[GroupSlice] = field(default_factory=list)
    names: dict[Value, str] = field(default_factory=dict)
    counterexample: dict[str, int] = field(default_factory=dict)

    @property
    def values(self) -> list[Value]:
        return list(dict.fromkeys([*self.before, *self.after]))

    def name(self, value: Value) -> str:
        return self.names.get(value, value.name)


def _with_inputs(ops: Sequence[Value]) -> list[Value]:
    return list(dict.fromkeys(value for op in ops for value in (*data_operands(op), op)))


def scene_of_outcome(outcome: Outcome) -> Scene:
    found = outcome.attempt
    involved = set(found.ops)
    old = cone(found.ops, involved.__contains__)
    scene = Scene(_with_inputs(old), [], involved, found.facts, found.derivation.groups)
    scene.counterexample = {symbol.name: number for symbol, number in found.derivation.counterexample.items()}
    if outcome.replacement and found.after:
        new = new_ops(found.after)
        scene.ops |= set(new)
        scene.after = _with_inputs(new) or [found.after]
        if outcome.replacement.ops:
            scene.names = {op: named.name for op, named in zip(new, outcome.replacement.ops, strict=True)}
        elif isinstance(found.after, Number):  # an index that the program has already
            scene.names = {found.after: show(found.after.index)}
    return scene


def scene_of_pair(before: Value, after: Value | None = None) -> Scene:
    """One or two results, and the ops that lead to them."""
    results = [value for value in (before, after) if value]
    near = {value for result in results for value in nearby(result, LONGEST_DRAWN_CHAIN)}
    ops = [cone([result], lambda value: value in near and isinstance(value, Derived)) for result in results]
    sides = [_with_inputs(side) or [result] for side, result in zip(ops, results, strict=True)]
    return Scene(sides[0], sides[1] if after else [], {op for side in ops for op in side}, facts_of(sides[0]))


def numbers(indices: Iterable[Index]) -> tuple[int, ...]:
    """Tells the type checker what `static_values` and `static_group` ensure."""
    return tuple(map(number, indices))


def number(index: Index) -> int:
    assert isinstance(index, int)
    return index


def static_values(scene: Scene, sample: Sample) -> Mapping[Value, Value]:
    """Puts in the sample's numbers, `vscale` in the types included, and cuts each input off from its producers."""
    copies: dict[Value, Value] = {}
    for value in sorted(scene.values, key=lambda value: value.depth):
        shape = tuple(map(sample.number, value.shape))
        type_ = replace(value.type, dims=shape, scalable=())
        if value in scene.ops and value.operands:
            copies[value] = replace(value.mapped(lambda old: copies.get(old, old), sample.number), type=type_)
        else:
            old = value.addressing
            memory = old and Addressing(tuple(map(sample.number, old.strides)), sample.number(old.offset))
            copies[value] = Unknown(type_, shape, memory)
    return copies


def static_group(group: GroupSlice, sample: Sample) -> GroupSlice:
    """What the slice takes of the group at the sample's numbers."""
    source_extents, extents = (tuple(map(sample.number, side)) for side in (group.source_extents, group.extents))
    window = tuple(Range(*map(sample.number, part)) for part in group.window)
    if (source_extents, extents, window) == (group.source_extents, group.extents, group.window):
        return group
    source_start, start = (min(dims, default=0) for dims in (group.source_dims, group.dims))
    (static,) = analyse(
        [(group.source_dims, group.dims)],
        (1,) * source_start + source_extents,
        (1,) * start + extents,
        (Range(0, 1),) * start + window,
        Facts(),
    )
    return replace(static, number=group.number)
