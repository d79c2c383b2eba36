"""The meaning of a structured op: its payload on mapped reads, in each output's own dims, and then its reductions.

On memrefs, all is read before anything is written. A `Sweep` says when that is what the op does.
"""

import functools
from collections.abc import Callable, Iterator, Sequence

from rewrite_core.algebra.conditions import all_of, at_least, equal, implies, inside
from rewrite_core.algebra.geometry import Shape
from rewrite_core.algebra.index import Index
from rewrite_core.algebra.notation import show
from rewrite_core.dialects.common import transposed
from rewrite_core.dialects.lifting import spread
from rewrite_core.dialects.linalg.structure import Structure
from rewrite_core.ir.attributes import AffineMap
from rewrite_core.ir.definition import Context
from rewrite_core.ir.errors import NotModelledError, require
from rewrite_core.ir.graph import cone
from rewrite_core.ir.primitives import Apply, Reduce, Requirement, Value, gather, position
from rewrite_core.ir.primitives.value import IndexMap
from rewrite_core.ir.types import Type


def contents(value: Value, context: Context) -> Value:
    """A tensor itself, or what a memref holds now."""
    if value.type.kind != "memref":
        return value
    return context.load(value, Type("tensor", value.type.dims, value.type.element))


def deliver(results: Sequence[Value], outputs: Sequence[Value], context: Context) -> list[Value]:
    """Writes to the outputs that are memrefs, and gives the results for those that are tensors."""
    tensors = []
    for result, output in zip(results, outputs, strict=True):
        if output.type.kind == "memref":
            context.write(output, result)
        else:
            context.overwrite(output)
            tensors.append(result)
    return tensors


def demand(requirement: Requirement, output: Value, context: Context) -> None:
    """An op on tensors is pure, so it gives poison. One on memrefs is undefined at once."""
    if output.type.kind == "memref":
        context.undefined_unless(requirement.condition, requirement.explain)
    else:
        context.poison_unless(requirement)


class Space:
    """The iterations, laid out as one output and then the loops that it is reduced over."""

    def __init__(self, structure: Structure, output: int, read: Callable[[Value], Value]) -> None:
        self._structure, self._read, self._loop_sizes = structure, read, structure.loop_sizes()
        self._arguments: dict[int, Value] = {}
        shape, map_ = structure.outputs[output].shape, structure.maps[len(structure.inputs) + output]
        kept, reduced = map_.selected_dims, self._reduced_loops(map_)
        for dim, loop in enumerate(kept):
            is_plain = kept.count(loop) == 1 if loop is not None else (map_.results[dim], shape[dim]) == (0, 1)
            require(is_plain, f"it writes through {map_}, which may leave elements out", NotModelledError)
        for loop in reduced:
            message = f"its parallel loop d{loop} writes to the same elements in each iteration"
            require(structure.iterators[loop] == "reduction", message, NotModelledError)
        self.is_reduced = bool(reduced)
        self.sizes: Shape = (*shape, *(self._loop_sizes[loop] for loop in reduced))
        indices = dict(zip((*kept, *reduced), position(len(self.sizes)), strict=True))
        self.loops: Shape = tuple(indices.get(loop, 0) for loop in range(map_.dims))

    def _reduced_loops(self, map_: AffineMap) -> list[int]:
        return [loop for loop, size in enumerate(self._loop_sizes) if loop not in map_.selected_dims and size != 1]

    def _accumulates(self, number: int) -> bool:
        return number >= len(self._structure.inputs) and bool(self._reduced_loops(self._structure.maps[number]))

    def argument(self, number: int) -> Value:
        """The element of an operand that each iteration reads."""
        if number not in self._arguments:
            self._arguments[number] = self._mapped_read(number)
        return self._arguments[number]

    def reads(self, number: int) -> bool:
        return number in self._arguments

    def _mapped_read(self, number: int) -> Value:
        operand = self._structure.operands[number]
        if operand.type.kind not in ("tensor", "memref"):
            return spread(operand, self.sizes)
        source, index_map = self._read(operand), self._structure.maps[number].applied(self.loops)
        here = position(len(self.sizes))
        if len(index_map) == len(here) and set(index_map) == set(here) and not self._accumulates(number):
            permutation = tuple(map(index_map.index, here))
            if tuple(source.shape[dim] for dim in permutation) == self.sizes:
                return transposed(source, permutation)
        return gather(source, self.sizes, index_map)

    def result(self, output: int, yielded: Value) -> Value:
        """The output after all iterations."""
        number = len(self._structure.inputs) + output
        if not self.is_reduced:
            return self._without_totals(yielded)
        total, initial = self._arguments.get(number), self._read(self._structure.outputs[output])
        if yielded is total:
            return initial
        if isinstance(yielded, Apply) and len(yielded.arguments) == 2:
            left, right = yielded.arguments
            if left is total or (right is total and yielded.function.commutative):
                step = self._without_totals(right if left is total else left)
                return Reduce(initial.type.with_shape(initial.shape), yielded.function, step, initial)
        raise NotModelledError("its reduction is not one op on the running total and one other value")

    def _without_totals(self, value: Value) -> Value:
        totals = {argument for number, argument in self._arguments.items() if self._accumulates(number)}
        used = cone([value], lambda part: part.site is None and part not in self._structure.operands)
        require(totals.isdisjoint(used), "its body uses a running total outside its reduction", NotModelledError)
        return value


Payload = Callable[[Space], Sequence[Value]]


def iterate(structure: Structure, payload: Payload, context: Context) -> list[Value]:
    """`payload` gives what is yielded to each output, at every point of a space."""
    require(structure.outputs, "it has no outputs", NotModelledError)
    for requirement in _size_requirements(structure):
        demand(requirement, structure.outputs[0], context)
    read = functools.cache(lambda operand: contents(operand, context))
    lifted: dict[tuple[AffineMap, Shape], tuple[Space, Sequence[Value]]] = {}
    results = []
    for number, output in enumerate(structure.outputs):
        layout = structure.maps[len(structure.inputs) + number], output.shape
        if layout not in lifted:
            space = Space(structure, number, read)
            lifted[layout] = space, payload(space)
        space, yielded = lifted[layout]
        results.append(space.result(number, yielded[number]))
    tensors = deliver(results, structure.outputs, context)
    if not tensors:
        _sweep(structure, [space for space, _ in lifted.values()], read, context)
    return tensors


def _sweep(structure: Structure, spaces: Sequence[Space], read: Callable[[Value], Value], context: Context) -> None:
    sizes, count = structure.loop_sizes(), len(structure.inputs)
    inputs: list[tuple[Value, Shape]] = []
    outputs: list[tuple[Value | None, Shape]] = []
    for number, (operand, map_) in enumerate(zip(structure.operands, structure.maps, strict=True)):
        at, is_read = map_.applied(position(len(sizes))), any(space.reads(number) for space in spaces)
        if number >= count:
            is_reduced = any(size != 1 and loop not in map_.selected_dims for loop, size in enumerate(sizes))
            outputs.append((read(operand) if is_read or is_reduced else None, at))
        elif is_read:
            inputs.append((read(operand), at))
    context.sweep("linalg", sizes, inputs, outputs)


def _size_requirements(structure: Structure) -> Iterator[Requirement]:
    sizes = structure.loop_sizes()
    runs = all_of(at_least(size, 1) for size in sizes)
    for value, map_ in zip(structure.operands, structure.maps, strict=True):
        firsts, lasts = map_.applied([0] * len(sizes)), map_.applied([size - 1 for size in sizes])
        for dim, loop in enumerate(map_.selected_dims):
            if loop is None:
                fits = all_of(inside(end, value.shape[dim]) for end in (firsts[dim], lasts[dim]))
                explain = functools.partial(_explain_reach, value, dim, firsts[dim], lasts[dim])
                yield Requirement(fits is True or implies(runs, fits), "bounds", explain)
            else:
                explain = functools.partial(_explain_size, value, dim, loop, sizes[loop])
                yield Requirement(equal(value.shape[dim], sizes[loop]), "size", explain)


def _explain_reach(value: Value, dim: int, first: Index, last: Index, number: IndexMap) -> str:
    taken = f"{show(number(first))} to {show(number(last))}"
    return f"it takes {taken} of dim {dim} of {value.name}, which has size {show(number(value.shape[dim]))}"


def _explain_size(value: Value, dim: int, loop: int, size: Index, number: IndexMap) -> str:
    actual = show(number(value.shape[dim]))
    return f"loop d{loop} has size {show(number(size))}, but dim {dim} of {value.name} has size {actual}"
