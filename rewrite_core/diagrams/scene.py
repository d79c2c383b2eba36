"""The ops to draw, and their copies with a number in place of each dynamic value."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Range
from rewrite_core.algebra.index import Index
from rewrite_core.algebra.notation import show
from rewrite_core.diagrams.flatten import DrawnValue, Flattener, data_operands
from rewrite_core.diagrams.sample import DrawnSample
from rewrite_core.ir.composite import Composite, unwrapped
from rewrite_core.ir.graph import cone, nearby, new_ops, with_numbers
from rewrite_core.ir.primitives import Derived, Dim, Number, Value
from rewrite_core.proof.facts import facts_of
from rewrite_core.rewrite.contiguity import analyse
from rewrite_core.rewrite.engine import Outcome
from rewrite_core.rewrite.group_slice import GroupSlice

LONGEST_DRAWN_CHAIN = 20


@dataclass
class Scene:
    """`before` and `after` list values, operands first. `moves_elements` is false where the result is an index."""

    before: list[DrawnValue]
    after: list[DrawnValue]
    facts: Facts
    moves_elements: bool = True
    groups: list[GroupSlice] = field(default_factory=list)
    counterexample: dict[str, int] = field(default_factory=dict)

    @property
    def shown(self) -> list[DrawnValue]:
        return list(dict.fromkeys([*self.before, *self.after]))

    @property
    def primitives(self) -> list[Value]:
        """Operands first."""
        return cone(shown.value for shown in self.shown)


def ops_of(side: Sequence[DrawnValue]) -> list[DrawnValue]:
    """The others are the side's inputs, even where the other side has the op that makes them."""
    present = set(side)
    return [shown for shown in side if shown.op and present.issuperset(shown.operands)]


def meaning_of(op: DrawnValue) -> list[Value]:
    """The primitives between an op and its operands, operands first."""
    outside = {operand.value for operand in op.operands}
    return cone([op.value], lambda value: value not in outside, data_operands)


def scene_of_outcome(outcome: Outcome) -> Scene:
    found, names = outcome.attempt, {}
    new = new_ops(found.after) if outcome.replacement and found.after else []
    if outcome.replacement and outcome.replacement.ops:
        names = {op: named.name for op, named in zip(new, outcome.replacement.ops, strict=False)}
    elif isinstance(found.after, Number):  # an index that the program has already
        names = {found.after: show(found.after.index)}
    flattener, involved = Flattener(names), set(found.ops)
    scene = Scene(flattener.side(cone(found.ops, involved.__contains__)), [], found.facts)
    if outcome.replacement and found.after:
        scene.after = _leading_to_last(flattener.side(new)) or [flattener.input(found.after)]
    scene.moves_elements = not any(isinstance(unwrapped(op), (Dim, Number)) for op in (found.op, *new[-1:]))
    scene.groups = found.derivation.groups
    scene.counterexample = {symbol.name: number for symbol, number in found.derivation.counterexample.items()}
    return scene


def _leading_to_last(side: list[DrawnValue]) -> list[DrawnValue]:
    """Leaves out what gives no elements, such as the `tensor.empty` that an op takes its shape from."""
    needed = set(side[-1:])
    for shown in reversed(side):
        if shown in needed:
            needed.update(shown.operands)
    return [shown for shown in side if shown in needed]


def is_drawable(value: Value) -> bool:
    return isinstance(value, (Derived, Composite)) and not isinstance(unwrapped(value), (Dim, Number))


def scene_of_pair(before: Value, after: Value | None = None) -> Scene:
    """One or two results, and the ops that lead to them."""
    flattener = Flattener({})
    sides = []
    for result in filter(None, (before, after)):
        ops = cone([result], set(filter(is_drawable, nearby(result, LONGEST_DRAWN_CHAIN))).__contains__)
        sides.append(_leading_to_last(flattener.side(ops)) or [flattener.input(result)])
    return Scene(sides[0], sides[1] if after else [], facts_of(nearby(before, LONGEST_DRAWN_CHAIN)))


def numbers(indices: Iterable[Index]) -> tuple[int, ...]:
    """Tells the type checker what `static_values` and `static_group` ensure."""
    return tuple(map(number, indices))


def number(index: Index) -> int:
    assert isinstance(index, int)
    return index


def static_values(scene: Scene, sample: DrawnSample) -> Mapping[Value, Value]:
    """Each primitive with the sample's numbers put in."""
    copies: dict[Value, Value] = {}
    for value in scene.primitives:
        copies[value] = with_numbers(value, copies.__getitem__, sample.number)
    return copies


def static_group(group: GroupSlice, sample: DrawnSample) -> GroupSlice:
    """What the slice takes of the group at the sample's numbers."""
    source_extents, extents = (tuple(map(sample.number, side)) for side in (group.source_extents, group.extents))
    window = tuple(Range(*map(sample.number, part)) for part in group.window)
    if (source_extents, extents, window) == (group.source_extents, group.extents, group.window):
        return group
    source_sizes = dict(zip(group.source_dims, source_extents, strict=True))
    sizes, parts = dict(zip(group.dims, extents, strict=True)), dict(zip(group.dims, window, strict=True))
    source_dims, dims = range(max(source_sizes, default=-1) + 1), range(max(sizes, default=-1) + 1)
    (static,) = analyse(
        [(group.source_dims, group.dims)],
        tuple(source_sizes.get(dim, 1) for dim in source_dims),
        tuple(sizes.get(dim, 1) for dim in dims),
        tuple(parts.get(dim, Range(0, 1)) for dim in dims),
        Facts(),
    )
    return replace(static, number=group.number)
