"""The structured ops that take any body: `linalg.generic`, `map` and `reduce`, and `linalg.index` inside them."""

import re
from collections.abc import Sequence

from rewrite_core.algebra.conditions import at_least
from rewrite_core.algebra.index import as_symbol
from rewrite_core.dialects.common import infer_by, selecting
from rewrite_core.dialects.formats import read_aliased_attributes, read_only
from rewrite_core.dialects.linalg.iteration import Space
from rewrite_core.dialects.linalg.scalars import apply_op
from rewrite_core.dialects.linalg.structure import Structure, all_parallel, identity, indexing_maps, iterators_for
from rewrite_core.dialects.linalg.structured import no_implied_body, structured
from rewrite_core.dialects.linalg.syntax import (
    ARROW_RESULTS,
    INS_AND_OUTS,
    LONG_BODY,
    MORE_ATTRIBUTES,
    PAYLOAD,
    results_like,
    typed_operand,
    typed_operands,
)
from rewrite_core.ir.attributes import Text
from rewrite_core.ir.definition import Context, OpDefinition
from rewrite_core.ir.errors import NotModelledError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Value
from rewrite_core.ir.types import INDEX, show_dims
from rewrite_core.syntax.directives import attribute, attributes, region, result_type
from rewrite_core.syntax.format import Format
from rewrite_core.syntax.op_reader import OpReader

_ALIAS = re.compile(r"#[\w$.-]+")


def _plain_iterators(reader: OpReader) -> None:
    """`#linalg.iterator_type<parallel>` and "parallel" are the same."""
    if isinstance(found := reader.fields.get("iterator_types"), tuple):
        reader.fields["iterator_types"] = tuple(entry.keyword if isinstance(entry, Text) else entry for entry in found)


def _read_trait_alias(reader: OpReader) -> None:
    """`#trait` in place of the attribute dictionary. Without its definition, the op stays opaque."""
    if (alias := reader.cursor.match(_ALIAS)) and not read_aliased_attributes(reader, alias[0]):
        reader.fields["indexing_maps"] = Text(alias[0])


def _read_attrs(reader: OpReader) -> None:
    _plain_iterators(reader)
    if reader.cursor.accept("attrs"):
        reader.cursor.expect("=")
        reader.dictionary()


def _iterators_as_attributes(op: Instance) -> Instance:
    kinds = op.each("iterator_types", str)
    return op.changed(iterator_types=tuple(Text(f"#linalg.iterator_type<{kind}>") for kind in kinds))


def _generic_structure(op: Instance) -> Structure:
    maps = indexing_maps(op)
    iterators = op.each("iterator_types", str)
    for kind in iterators:
        require(kind != "window", "it has a window iterator, which only old versions of LLVM know", NotModelledError)
        require(kind in ("parallel", "reduction"), f'an iterator is "parallel" or "reduction", not "{kind[:40]}"')
    return Structure(op.values("inputs"), op.values("outputs"), maps, iterators)


GENERIC = structured(
    "linalg.generic",
    Format(
        read_only(_read_trait_alias),
        attributes("doc", "indexing_maps", "iterator_types", "library_call"),
        MORE_ATTRIBUTES,
        INS_AND_OUTS,
        read_only(_read_attrs),
        region(),
        ARROW_RESULTS,
        from_generic=_plain_iterators,
        to_generic=_iterators_as_attributes,
    ),
    _generic_structure,
    no_implied_body,
)


def _require_shapes(values: Sequence[Value], wanted: Sequence[int | None], what: str) -> None:
    for value in values:
        require(value.type.kind in ("tensor", "memref"), f"it takes tensors or memrefs, not {value.type}")
        require(value.type.dims == tuple(wanted), f"{what} must be {show_dims(wanted)}, but one is {value.type}")


def _apply_payload(op: Instance, output: Value, operands: Sequence[Value]) -> Value:
    name, given = op.get("payload", str), dict(op.fields.get("payload_attributes", ()))
    is_known = given.keys() <= {"fastmath", "overflowFlags"}
    require(is_known, f"its body holds {name}, which is not modelled in this form", NotModelledError)
    return apply_op(name, output.type.element, *operands, attributes=given)


def _map_structure(op: Instance) -> Structure:
    inputs, output = op.values("inputs"), op.value("init")
    _require_shapes(inputs, output.type.dims, "its inputs")
    return all_parallel(inputs, [identity(output.type.rank)] * len(inputs), output)


def _map_payload(op: Instance, space: Space) -> Value:
    count = len(op.values("inputs"))
    require(count, "its body is an op without operands", NotModelledError)
    return _apply_payload(op, op.value("init"), [space.argument(number) for number in range(count)])


MAP = structured(
    "linalg.map",
    Format(
        PAYLOAD, typed_operands("ins", "inputs"), typed_operand("outs", "init"), results_like("init"), attributes(),
        LONG_BODY, unreadable="warning",
    ),
    _map_structure,
    _map_payload,
)  # fmt: skip


def _reduce_structure(op: Instance) -> Structure:
    inputs, outputs, reduced = op.values("inputs"), op.values("inits"), op.integers("dimensions")
    require(inputs and len(inputs) == len(outputs), f"it has {len(inputs)} ins, but {len(outputs)} outs")
    dims = inputs[0].type.dims
    is_sorted = list(reduced) == sorted(set(reduced) & set(range(len(dims))))
    require(is_sorted, f"its dimensions {list(reduced)} must be increasing dims of {inputs[0].type}")
    kept = [dim for dim in range(len(dims)) if dim not in reduced]
    _require_shapes(inputs, dims, "its inputs")
    _require_shapes(outputs, [dims[dim] for dim in kept], "its outputs")
    output_map = selecting(len(dims), kept)
    maps = (identity(len(dims)),) * len(inputs) + (output_map,) * len(outputs)
    return Structure(inputs, outputs, maps, iterators_for(output_map))


def _reduce_payload(op: Instance, space: Space) -> Value:
    """The running total is the first operand."""
    outputs = op.values("inits")
    require(len(outputs) == 1, f"one op cannot give its {len(outputs)} results")
    return _apply_payload(op, outputs[0], [space.argument(1), space.argument(0)])


REDUCE = structured(
    "linalg.reduce",
    Format(
        PAYLOAD, typed_operands("ins", "inputs"), typed_operands("outs", "inits"), results_like("inits"),
        " dimensions = ", attribute("dimensions", "array"), attributes(), LONG_BODY,
        even_slots=True, unreadable="warning",
    ),
    _reduce_structure,
    _reduce_payload,
)  # fmt: skip


def _verify_index(op: Instance) -> None:
    require(op.type == INDEX, f"it gives an index, not {op.type}")
    require(op.get("dim", int) >= 0, "its dim must not be negative")


def _loop_index(op: Instance, context: Context) -> Sequence[Value]:
    """Only the op around it knows its value: see `lifting.py`."""
    (index,) = context.unknown_results(op.result_types)
    if symbol := as_symbol(index.number):
        symbol.facts = (at_least(symbol.value, 0),)
    return [index]


LOOP_INDEX = OpDefinition(
    name="linalg.index",
    format=Format(" ", attribute("dim"), attributes(), " : ", result_type()),
    effects="pure",
    infer=infer_by(lambda _: INDEX),
    verify=_verify_index,
    meaning=_loop_index,
    spelling=None,
)
