"""What all structured ops share: loops, one indexing map for each operand, and what LLVM verifies of them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rewrite_core.algebra.geometry import Shape
from rewrite_core.dialects.common import selecting
from rewrite_core.dialects.operands import is_element_of
from rewrite_core.ir.attributes import AffineMap, Text
from rewrite_core.ir.control import Body
from rewrite_core.ir.errors import NotModelledError, WrongTypeError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Value
from rewrite_core.ir.types import Type, show_dims


class Structure(NamedTuple):
    """`maps` has one map for each input and then each output. An iterator is "parallel" or "reduction"."""

    inputs: tuple[Value, ...]
    outputs: tuple[Value, ...]
    maps: tuple[AffineMap, ...]
    iterators: tuple[str, ...]

    @property
    def operands(self) -> tuple[Value, ...]:
        return *self.inputs, *self.outputs

    def dims_of_loop(self, loop: int) -> list[tuple[Value, int]]:
        """The operands' dims that this loop alone indexes. LLVM takes the loop's size from the first."""
        pairs = zip(self.operands, self.maps, strict=True)
        return [(value, dim) for value, map_ in pairs for dim, used in enumerate(map_.selected_dims) if used == loop]

    def loop_sizes(self) -> Shape:
        """The sizes that a loop indexes must be equal, so a static one stands for all."""
        choices = ([value.shape[dim] for value, dim in self.dims_of_loop(n)] for n in range(len(self.iterators)))
        return tuple(next((size for size in sizes if isinstance(size, int)), sizes[0]) for sizes in choices)


def identity(loops: int) -> AffineMap:
    return selecting(loops, range(loops))


def map_by_rank(value: Value, output: Value) -> AffineMap:
    """An input of a named elementwise op has the output's dims, or none."""
    return selecting(output.type.rank, range(output.type.rank if value.type.rank else 0))


def all_parallel(inputs: Sequence[Value], input_maps: Sequence[AffineMap], output: Value) -> Structure:
    """One loop for each dim of the output."""
    rank = output.type.rank
    return Structure(tuple(inputs), (output,), (*input_maps, identity(rank)), ("parallel",) * rank)


def counted_operands(op: Instance, inputs: int) -> tuple[tuple[Value, ...], Value]:
    """The inputs and the one output of a named op."""
    given, outputs = op.values("inputs"), op.values("outputs")
    counts = f"it takes {inputs} ins and 1 outs, but has {len(given)} and {len(outputs)}"
    require(len(given) == inputs and len(outputs) == 1, counts)
    return given, outputs[0]


def indexing_maps(op: Instance) -> tuple[AffineMap, ...]:
    """A pasted fragment often lacks the lines that define its aliases, which is no error."""
    given = op.fields.get("indexing_maps")
    for entry in given if isinstance(given, tuple) else (given,):
        if isinstance(entry, Text) and entry.text.startswith("#"):
            raise NotModelledError(f"{entry.text} is not defined")
    return op.each("indexing_maps", AffineMap)


def iterators_for(output_map: AffineMap) -> tuple[str, ...]:
    """The loops that do not index the output are reductions."""
    return tuple("parallel" if loop in output_map.selected_dims else "reduction" for loop in range(output_map.dims))


def result_types_for(outputs: Iterable[Value]) -> tuple[Type, ...]:
    return tuple(output.type for output in outputs if output.type.kind == "tensor")


def verify_results(outputs: Sequence[Value], result_types: tuple[Type, ...]) -> None:
    for output in outputs:
        require(output.type.kind in ("tensor", "memref"), f"it writes to a tensor or a memref, not to {output.type}")
    expected = result_types_for(outputs)
    counts = f"it writes to {len(expected)} tensors, but has {len(result_types)} results"
    require(len(expected) == len(result_types), counts)
    for wanted, given in zip(expected, result_types, strict=True):
        require(wanted == given, f"it writes to {wanted}, so its result cannot be {given}", WrongTypeError)


def verify_structure(structure: Structure) -> None:
    operands, loops = structure.operands, len(structure.iterators)
    kinds = {value.type.kind for value in operands}
    require(not kinds >= {"tensor", "memref"}, "its operands must be all tensors or all memrefs")
    count = len(structure.maps)
    require(count == len(operands), f"it has {len(operands)} operands, but {count} indexing maps")
    for number, (value, map_) in enumerate(zip(operands, structure.maps, strict=True)):
        require(value.type.ranked, f"operand {number} must have a rank, but is {value.type}")
        require(not map_.symbols, f"indexing map {number} must not have symbols")
        require(map_.dims == loops, f"it has {loops} loops, but indexing map {number} has {map_.dims} dims")
        results = len(map_.results)
        require(results == value.type.rank, f"indexing map {number} has {results} results, for {value.type}")
    for loop in range(loops):
        require(structure.dims_of_loop(loop), f"no operand dim is indexed by d{loop} alone, so that loop has no size")
    _verify_static_sizes(structure)


def _verify_static_sizes(structure: Structure) -> None:
    """LLVM looks only at the first and the last iteration, and only if every loop's size is static."""
    firsts = [structure.dims_of_loop(loop)[0] for loop in range(len(structure.iterators))]
    sizes = [value.type.dims[dim] for value, dim in firsts]
    if None in sizes:
        return
    last = [(size or 0) - 1 for size in sizes]
    for number, (value, map_) in enumerate(zip(structure.operands, structure.maps, strict=True)):
        ends = zip(map_.applied([0] * len(sizes)), map_.applied(last), strict=True)
        for dim, (size, (start, end)) in enumerate(zip(value.type.dims, ends, strict=True)):
            if size and isinstance(start, int) and isinstance(end, int):
                low, high = sorted((start, end))
                fits = high + 1 <= size if map_.selected_dims[dim] is None else high + 1 == size
                message = (
                    f"its loops are {show_dims(sizes)}, so they take {low} to {high} of dim {dim} of operand "
                    f"{number}, which has size {size}"
                )
                require(low >= 0 and fits, message)


def verify_body(structure: Structure, body: Body, operands: Sequence[Value]) -> None:
    """`operands` are those that have a block argument."""
    count = len(body.arguments)
    require(count == len(operands), f"its body has {count} arguments, for {len(operands)} operands")
    for number, (argument, value) in enumerate(zip(body.arguments, operands, strict=True)):
        if argument:
            message = f"argument {number} of its body is {argument.type}, but the operand is {value.type}"
            require(is_element_of(argument.type, value.type), message)
    outputs = structure.outputs
    require(len(body.results) == len(outputs), f"it yields {len(body.results)} values, for {len(outputs)} outputs")
    for result, output in zip(body.results, outputs, strict=True):
        require(is_element_of(result.type, output.type), f"it yields {result.type} into {output.type}")
    for statement in body.statements:
        if statement.instance and statement.instance.name == "linalg.index":
            loop, loops = statement.instance.get("dim", int), len(structure.iterators)
            require(loop < loops, f"its body asks for the index of loop {loop}, but it has {loops} loops")
