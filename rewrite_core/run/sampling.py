"""Chooses sizes and integer arguments on which the first program is likely to be defined."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from rewrite_core.algebra.conditions import (
    Condition,
    at_least,
    at_most,
    conjuncts,
    equal,
    map_indices,
    mentioned,
)
from rewrite_core.algebra.index import Compound, Symbol, atoms_in, evaluate, inline, symbols_in
from rewrite_core.ir.primitives import Value
from rewrite_core.run.control import VSCALE_SYMBOL
from rewrite_core.run.errors import NotRunnableError
from rewrite_core.run.inputs import Sample, Style
from rewrite_core.run.program import RunnableProgram
from rewrite_core.run.search import SizeSearch
from rewrite_core.run.steps import walk

LEAST_TILE, MOST_TILE = 4, 128
MOST_POINTS = 2**19  # the product of all different sizes, which is about the work of a contraction over them


class Wish(NamedTuple):
    """The `n`th group of related dims should have size `size + n * spread`, and likewise the integer arguments."""

    size: int
    spread: int
    number: int
    number_spread: int
    padded: bool = False
    seed: int = 0
    stagger: int = 0  # a tile that some groups lack and others have extra, so that their last tiles start apart

    def size_of(self, group: int) -> int:
        return self.size + group * self.spread + (0, -1, 1)[group % 3] * self.stagger


def _tile(programs: Sequence[RunnableProgram]) -> int:
    """The largest step, or divisor in a bound, of any loop."""
    ranges = [part for program in programs for loop in program.plan().loops for part in loop.ranges]
    atoms = atoms_in(inline(upper) for part in ranges for upper in part.uppers)
    divisors = [atom.right for atom in atoms if isinstance(atom, Compound) and atom.kind == "floordiv"]
    steps = [number for number in (*divisors, *(inline(part.step) for part in ranges)) if isinstance(number, int)]
    return min(max([LEAST_TILE, *steps]), MOST_TILE)


def _required(program: RunnableProgram) -> list[Condition]:
    """What its ops ask outside any branch."""
    steps = walk(program.plan().body.steps, into_branches=False)
    found = [requirement.condition for step in steps for requirement in step.requirements]
    found += (at_least(part.step, 1) for loop in program.plan().loops for part in loop.ranges)
    inlined = (map_indices(condition, inline) for condition in dict.fromkeys(found))
    return [part for condition in inlined for part in conjuncts(condition) if part is not False]


def _only_about(condition: Condition, symbols: Collection[Symbol]) -> bool:
    return all(symbol in symbols for symbol in mentioned([condition]))


def _uses_vscale(program: RunnableProgram) -> bool:
    in_steps = any(VSCALE_SYMBOL in step.uses for step in walk(program.plan().body.steps, into_branches=True))
    return in_steps or any(value.type.scalable for value in program.arguments)


class Sampler:
    """`assumed` are conditions on the first program's arguments that every sample meets."""

    def __init__(self, before: RunnableProgram, after: RunnableProgram, assumed: Sequence[Condition]) -> None:
        self._arguments, self._tile = before.arguments, _tile([before, after])
        self._has_layouts = any(value.type.layout for value in (*before.arguments, *after.arguments))
        sizes = symbols_in(size for value in self._arguments for size in value.shape)
        self._dims = [size for size in sizes if size is not VSCALE_SYMBOL]
        self._numbers: dict[int | str, Symbol] = {}  # by their keys in a sample
        self._twins: dict[Symbol, Symbol] = {}  # an external number has a symbol each time that it is asked for
        conditions = [at_least(symbol.value, 1) for symbol in (*self._dims, VSCALE_SYMBOL)]
        conditions += self._add_numbers([*enumerate(self._arguments), *before.plan().externals])
        known = set(self._twins.values())
        conditions += self._add_numbers(after.plan().externals)
        # What only the second program takes from outside has the range that it states, as a workgroup count does.
        if new := {twin for twin, symbol in self._twins.items() if symbol not in known}:
            conditions += (condition for condition in _required(after) if _only_about(condition, new))
        if _uses_vscale(before) or _uses_vscale(after):
            self._numbers["vscale"] = VSCALE_SYMBOL
        self._symbols = [*self._dims, *self._twins, VSCALE_SYMBOL]
        self.is_static = not self._dims and not self._numbers
        required = [] if self.is_static else _required(before)
        self._groups = self._related_dims(required, before)
        conditions += (condition for condition in required if _only_about(condition, self._symbols))
        conditions += (*self._static_sizes(after), *self._on_the_arguments(assumed))
        self._search = SizeSearch(self._symbols, set(self._dims), list(dict.fromkeys(conditions)))

    def _add_numbers(self, given: Sequence[tuple[int | str, Value]]) -> list[Condition]:
        """Notes the integer scalars among the values, and says which numbers they can be."""
        conditions: list[Condition] = []
        for key, value in given:
            if value.type.kind == "scalar" and (bits := value.type.integer_bits):
                (twin,) = symbols_in([value.number])
                self._twins[twin] = symbol = self._numbers.setdefault(key, twin)
                conditions += equal(twin.value, symbol.value), at_most(twin.value, 2 ** max(bits - 1, 1) - 1)
        return conditions

    def _static_sizes(self, after: RunnableProgram) -> Iterator[Condition]:
        """That each argument has the sizes that the second program's types make static."""
        for ours, theirs in zip(self._arguments, after.arguments, strict=False):
            yield from (equal(size, n) for size, n in zip(ours.shape, theirs.shape, strict=True) if isinstance(n, int))

    def _on_the_arguments(self, assumed: Sequence[Condition]) -> list[Condition]:
        inlined = [map_indices(condition, inline) for condition in assumed]
        if not all(_only_about(condition, self._symbols) for condition in inlined):
            raise NotRunnableError("an assumption is about more than the sizes and integers among the arguments")
        return inlined

    def _related_dims(self, required: Sequence[Condition], program: RunnableProgram) -> dict[Symbol, int]:
        """Two dims that one requirement ties together, even through a loop, are probably meant to be equal."""
        stands_for, behind = program.plan().stands_for, {dim: {dim} for dim in self._dims}

        def dims_behind(symbols: Sequence[Symbol]) -> set[Symbol]:
            for symbol in symbols:
                if symbol not in behind:
                    behind[symbol] = set()
                    behind[symbol] = dims_behind(symbols_in(map(inline, stands_for.get(symbol, ()))))
            return {dim for symbol in symbols for dim in behind[symbol]}

        leader = {dim: position for position, dim in enumerate(self._dims)}
        for condition in required:
            if len(pair := dims_behind(mentioned([condition]))) == 2:
                kept, merged = sorted(leader[dim] for dim in pair)
                leader = {dim: kept if position == merged else position for dim, position in leader.items()}
        leaders = sorted(set(leader.values()))
        return {dim: leaders.index(position) for dim, position in leader.items()}

    def wishes(self) -> Iterator[list[Wish]]:
        """Each list is for one run, with its fallbacks. The first three are size 1, a partial tile and whole tiles."""
        tile, groups = self._tile, len(set(self._groups.values()))

        def ladder(
            sizes: Sequence[int], spread: int, number: int, number_spread: int, padded: bool, seed: int
        ) -> list[Wish]:
            fitting = [size for size in sizes if math.prod(size + n * spread for n in range(groups)) <= MOST_POINTS]
            size, *smaller = fitting or [2]
            first = Wish(size, spread, number, number_spread, padded, seed, tile if size > 2 * tile else 0)
            plain = first._replace(spread=0, padded=False, stagger=0)
            tiny = plain._replace(number=0, number_spread=0)
            wanted = [first, first._replace(padded=False), plain, plain._replace(number=1, number_spread=0), tiny]
            return wanted + [wish._replace(size=size, stagger=0) for size in smaller for wish in (first, tiny)]

        yield [Wish(1, 0, 0, 0), Wish(1, 0, 1, 0)]
        yield ladder([2 * tile + 3, tile + 3, 5, 3], 2, 2, 1, True, 0)
        yield ladder([2 * tile, tile, 4, 2], 0, 2 * tile + 1, 2, False, 0)
        generator = random.Random(0)
        for seed in itertools.count(1):
            sizes = [generator.randint(2, tile + 3), 2]
            yield ladder(sizes, 1, generator.randint(0, tile + 3), generator.randint(-1, 2), seed % 2 == 0, seed)

    def sample(self, wish: Wish, style: Style) -> Sample | None:
        """The nearest to the wish that meets the conditions."""
        wanted = {dim: wish.size_of(group) for dim, group in self._groups.items()}
        order = {symbol: position for position, symbol in enumerate(self._numbers.values())}
        wanted |= {
            twin: max(wish.number + order[symbol] * wish.number_spread, 0) for twin, symbol in self._twins.items()
        }
        wanted[VSCALE_SYMBOL] = min(wish.size, 2 + wish.seed % 3) if "vscale" in self._numbers else 1
        if (model := self._search.nearest(wanted, wish.seed + wish.number)) is None:
            return None
        shapes = tuple(tuple(evaluate(size, model) for size in value.shape) for value in self._arguments)
        numbers = tuple((key, model[symbol]) for key, symbol in self._numbers.items())
        padded = wish.padded and self._has_layouts
        return Sample(shapes, numbers, padded, style, wish.seed)
