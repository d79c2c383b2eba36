"""Follows any element of a tensor up through the ops that only move it, as a formula of its position."""

from collections.abc import Iterator
from dataclasses import dataclass

from rewrite_core.algebra.conditions import Condition, all_of, conjuncts, indices_in, negation
from rewrite_core.algebra.decide import decide
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Shape
from rewrite_core.algebra.index import Compound, Index, atoms_in, substitute, symbols_in
from rewrite_core.ir.composite import Composite
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import (
    Broadcast,
    Cast,
    Choice,
    Empty,
    Gather,
    Insert,
    Read,
    Reshape,
    Slice,
    Transpose,
    Value,
)
from rewrite_core.proof.positions import symbolic_position
from rewrite_core.rewrite.rules.chains import LONGEST_CHAIN
from rewrite_core.rewrite.rules.tensors.ops import repeated_scalar

MOST_PIECES = 16
_MOVING = (Slice, Insert, Reshape, Cast, Transpose, Broadcast, Gather, Empty)


def only_moves(value: Value) -> bool:
    """Whether it is a tensor whose elements are all copies of its operands', and which may be left out."""
    if value.type.kind != "tensor" or not value.type.ranked:
        return False
    if not isinstance(value, Composite):
        return isinstance(value, (Slice, Reshape, Cast)) and value.source.type.ranked
    takes_few_tensors = 0 < len(value.operands) <= MOST_PIECES and value.operands[0].type.kind == "tensor"
    if not takes_few_tensors or value.actions or _steers_bufferization(value.op) or repeated_scalar(value):
        return False
    return all(isinstance(primitive, _MOVING) or not primitive.shape for primitive in value.first.inner)


def _steers_bufferization(op: Instance) -> bool:
    """Such an op is there to decide where the elements lie after bufferization."""
    if op.name == "linalg.copy":
        return not isinstance(op.values("outputs")[0], Empty)
    return op.flag("nofold") or op.name.startswith("bufferization.")


@dataclass(frozen=True)
class ElementSource:
    """Wherever `facts` hold, the element at `position` is `value[at]`.

    `ops` lie between, from the last one up. Of the other elements, some are `padding`.
    """

    value: Value
    at: Shape
    position: Shape
    facts: Facts
    ops: tuple[Value, ...] = ()
    padding: Value | None = None

    def followed(self, read: Read, facts: Facts, padding: Value | None) -> "ElementSource":
        """One op further up."""
        at = tuple(self._simplified(index, facts) for index in read.at)
        return ElementSource(read.value, at, self.position, facts, (*self.ops, self.value), padding)

    def _simplified(self, index: Index, facts: Facts) -> Index:
        """The normal form, unless that counts a loop's iterations, which no value does."""
        normal = facts.normal(index)
        return normal if all(s.site or s.value in self.position for s in symbols_in([normal])) else index

    def dims_behind(self, dim: int) -> list[int]:
        """The dims of the position that one index of `at` depends on."""
        used = [symbol.value for symbol in symbols_in([self.at[dim]])]
        return [number for number, index in enumerate(self.position) if index in used]

    def probe(self, position: Shape) -> Shape:
        """`at`, for one position."""
        values = dict(zip(self.position, position, strict=True))
        return tuple(substitute(index, lambda symbol: values.get(symbol.value)) for index in self.at)


@dataclass(frozen=True)
class Ascent:
    """`sources` lead up from one op, nearest first.

    Above the last, the elements may come from several `branches`, or all be `filling`.
    """

    sources: list[ElementSource]
    branches: list[ElementSource]
    filling: Value | None


def itself(op: Value, facts: Facts) -> ElementSource:
    """Where an ascent starts."""
    position, bounds = symbolic_position(op.shape)
    return ElementSource(op, position, position, facts.assuming(*bounds))


def ascend(start: ElementSource) -> Ascent:
    sources = [start]
    while only_moves((here := sources[-1]).value) and len(here.ops) < LONGEST_CHAIN:
        facts = here.facts.assuming(here.value.defined)
        reads = list(_operands_read(here.value, here.at, facts))
        scalars = [read.value if read.value.type.kind == "scalar" else repeated_scalar(read.value) for read, _ in reads]
        padding = here.padding or next(filter(None, scalars), None)
        above = [
            here.followed(read, known, padding)
            for (read, known), scalar in zip(reads, scalars, strict=True)
            if not scalar
        ]
        if len(above) != 1:
            return Ascent(sources, above, None if above else padding)
        sources += above
    return Ascent(sources, [], None)


def pieces(branches: list[ElementSource]) -> list[Ascent]:
    """The ascents that end in one tensor each, in the order of the concats' inputs. No ascents if too many."""
    found: list[Ascent] = []
    waiting = branches[::-1]
    while waiting:
        if len(found) + len(waiting) > MOST_PIECES:
            return []
        ascent = ascend(waiting.pop())
        if ascent.branches:
            waiting += ascent.branches[::-1]
        else:
            found.append(ascent)
    return found


def _operands_read(op: Value, at: Shape, facts: Facts) -> Iterator[tuple[Read, Facts]]:
    """The elements of its operands that one element of an op can be, each with what is known where it is."""
    waiting = [(Read(op, at), facts)]
    while waiting:
        here, known = waiting.pop()
        is_operand = here.value is not op and (here.value.site or here.value.type.kind == "scalar")
        found = None if is_operand else here.value.read(here.at)
        if isinstance(found, Choice):
            waiting += _ways(found, known)  # a concat's first input lies deepest, so it comes first
        elif found:
            waiting.append((found, known))
        elif is_operand:
            yield here, known


def _ways(choice: Choice, facts: Facts) -> list[tuple[Read, Facts]]:
    """Along a concat only one bound is open, so the other way gets a plain fact and not a disjunction."""
    condition = all_of(part for part in conjuncts(choice.condition) if not facts.proves(part))
    if _is_certain(condition, facts):
        return [(choice.then, facts)]
    hit = facts.assuming(condition)
    if hit.contradictory or _is_certain(negation(condition), facts):
        return [(choice.otherwise, facts)]
    return [(choice.then, hit), (choice.otherwise, facts.assuming(negation(condition)))]


def _is_certain(condition: Condition, facts: Facts) -> bool:
    """Only where an index has been split into tiles is it worth z3's time."""
    is_split = any(isinstance(atom, Compound) and atom.kind == "floordiv" for atom in atoms_in(indices_in([condition])))
    return condition is True or (is_split and decide(condition, facts).status == "proved")
