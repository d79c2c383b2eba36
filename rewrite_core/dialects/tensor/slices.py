"""The ops that take part of a tensor, or replace part of one."""

from collections.abc import Sequence

from rewrite_core.algebra.geometry import Window
from rewrite_core.dialects.common import does_nothing, infer_by, require_kind, require_result
from rewrite_core.dialects.elements import element_at, verify_element_access
from rewrite_core.dialects.slices import WINDOW, kept_dims, slice_op, window_fields, window_of
from rewrite_core.ir.definition import Context, OpDefinition, Spelling, no_results
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Insert, Value
from rewrite_core.syntax.directives import attributes, indices, operand, result_type, type_of
from rewrite_core.syntax.format import Format, sequence

_INSERT = sequence(" ", operand("source"), " into ", operand("dest"), WINDOW, attributes(), " : ", type_of("source"))


def _placement(op: Instance) -> tuple[Window, tuple[int, ...]]:
    source, dest = (require_kind(op.value(name).type, "tensor") for name in ("source", "dest"))
    window = window_of(op, op.value("dest"))
    return window, kept_dims(dest, window, source)


def inserted(op: Instance, dest: Value) -> Insert:
    """What an `insert_slice` or `parallel_insert_slice` makes of `dest`."""
    return Insert(dest.type, op.value("source"), *_placement(op), dest)


def _verify_parallel_insert(op: Instance) -> None:
    _placement(op)


def _verify_insert(op: Instance) -> None:
    require_result(op, op.value("dest").type)
    _placement(op)


def _verify_extract(op: Instance) -> None:
    verify_element_access(op.value("tensor").type, "tensor", op.indices("indices"))
    require_result(op, op.value("tensor").type.scalar)


def _extract(op: Instance, _: Context) -> Sequence[Value]:
    return [element_at(op, op.value("tensor"), op.type)]


DEFINITIONS = (
    slice_op("tensor.extract_slice", "tensor"),
    OpDefinition(
        name="tensor.insert_slice",
        format=Format(_INSERT, " into ", result_type("dest")),
        effects="pure",
        infer=infer_by(lambda op: op.value("dest").type),
        verify=_verify_insert,
        meaning=lambda op, _: [inserted(op, op.value("dest"))],
        spelling=Spelling(
            Insert,
            lambda value: value.type.kind == "tensor",
            lambda value: {"source": value.source, "dest": value.dest, **window_fields(value)},
        ),
    ),
    OpDefinition(
        name="tensor.parallel_insert_slice",
        format=Format(_INSERT, " into ", type_of("dest")),
        effects="ends",
        infer=no_results,
        verify=_verify_parallel_insert,
        meaning=does_nothing,  # the scf.forall around it makes the insert
        spelling=None,
    ),
    OpDefinition(
        name="tensor.extract",
        format=Format(" ", operand("tensor"), indices("indices"), attributes(), " : ", type_of("tensor")),
        effects="pure",
        infer=infer_by(lambda op: op.value("tensor").type.scalar),
        verify=_verify_extract,
        meaning=_extract,
        spelling=None,
    ),
)
