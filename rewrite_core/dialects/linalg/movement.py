"""The structured ops that only move elements: transpose, broadcast, fill and copy."""

from dataclasses import replace

from rewrite_core.algebra.site import Site
from rewrite_core.dialects.bodies import LINALG_YIELD, yielding_body
from rewrite_core.dialects.common import selecting
from rewrite_core.dialects.formats import read_only
from rewrite_core.dialects.linalg.iteration import Space
from rewrite_core.dialects.linalg.scalars import convert, is_unsigned
from rewrite_core.dialects.linalg.structure import Structure, all_parallel, counted_operands, map_by_rank
from rewrite_core.dialects.linalg.structured import structured
from rewrite_core.dialects.linalg.syntax import ARROW_RESULTS, INS_AND_OUTS, results_like, typed_operand
from rewrite_core.ir.errors import NotModelledError, require
from rewrite_core.ir.instance import Bodies, Instance
from rewrite_core.ir.primitives import Unknown, Value
from rewrite_core.ir.types import show_dims
from rewrite_core.syntax.directives import attribute, attributes
from rewrite_core.syntax.format import Format
from rewrite_core.syntax.op_reader import OpReader, UnknownFormError

_OLD_PERMUTATIONS = ("inputPermutation", "outputPermutation")


def _with_body(op: Instance) -> Instance:
    """The generic form spells out the body, which yields the input's element."""
    if op.regions:
        return op
    arguments = [
        Unknown.of(value.type.scalar, Site(name, 0)) for value, name in zip(op.operands, ("%in", "%out"), strict=True)
    ]
    return replace(op, regions=Bodies(((yielding_body(LINALG_YIELD, arguments, arguments[0]),),)))


def _pass_over_old_form(reader: OpReader) -> None:
    if reader.cursor.sees("("):
        raise UnknownFormError("up to LLVM 14, its operands stood in one pair of brackets")


def _format_with(dims: str) -> Format:
    return Format(
        typed_operand("ins", "input"), typed_operand("outs", "init"), results_like("init"),
        f" {dims} = ", attribute(dims, "array"), attributes(),
        to_generic=_with_body,
    )  # fmt: skip


def _moved(op: Instance, loops_of_input: list[int]) -> Structure:
    source, output = op.value("input"), op.value("init")
    require(source.type.kind in ("tensor", "memref"), f"it takes a tensor or a memref, not {source.type}")
    require(source.type.element == output.type.element, f"it cannot write {source.type} to {output.type}")
    wanted = tuple(output.type.dims[loop] for loop in loops_of_input)
    require(source.type.dims == wanted, f"to give {output.type}, it needs {show_dims(wanted)}, not {source.type}")
    return all_parallel([source], [selecting(output.type.rank, loops_of_input)], output)


def _transpose_structure(op: Instance) -> Structure:
    permutation, output = op.integers("permutation"), op.value("init").type
    message = f"{list(permutation)} is not a permutation of the {output.rank} dims of {output}"
    require(sorted(permutation) == list(range(output.rank)), message)
    return _moved(op, [permutation.index(dim) for dim in range(output.rank)])


def _broadcast_structure(op: Instance) -> Structure:
    added, output = op.integers("dimensions"), op.value("init").type
    kept = [dim for dim in range(output.rank) if dim not in added]
    require(len(kept) + len(added) == output.rank, f"its dimensions {list(added)} must be distinct dims of {output}")
    return _moved(op, kept)


def _fill_structure(op: Instance) -> Structure:
    inputs, output = counted_operands(op, 1)
    require(inputs[0].type.kind not in ("tensor", "memref"), f"it fills with a scalar, not with {inputs[0].type}")
    return all_parallel(inputs, [selecting(output.type.rank, ())], output)


def _copy_structure(op: Instance) -> Structure:
    is_permuted = any(map(op.has, _OLD_PERMUTATIONS))
    require(not is_permuted, "it permutes, as only old versions of LLVM let it", NotModelledError)
    inputs, output = counted_operands(op, 1)
    return all_parallel(inputs, [map_by_rank(inputs[0], output)], output)


def _input_element(op: Instance, space: Space) -> Value:
    return convert(space.argument(0), op.operands[-1].type.element, is_unsigned(op))


TRANSPOSE = structured("linalg.transpose", _format_with("permutation"), _transpose_structure, _input_element)
BROADCAST = structured("linalg.broadcast", _format_with("dimensions"), _broadcast_structure, _input_element)


def _named_format(*inherent: str) -> Format:
    parts = read_only(_pass_over_old_form), attributes(*inherent), INS_AND_OUTS, ARROW_RESULTS
    return Format(*parts, to_generic=_with_body, even_slots=True)


FILL = structured("linalg.fill", _named_format(), _fill_structure, _input_element)
COPY = structured("linalg.copy", _named_format("cast", *_OLD_PERMUTATIONS), _copy_structure, _input_element)
