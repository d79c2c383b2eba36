"""The ops that give a vector's elements another shape."""

import itertools
import operator
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rewrite_core.algebra.conditions import VSCALE
from rewrite_core.dialects.common import infer_by, require_kind, require_result
from rewrite_core.dialects.reshapes import CONVERSION, CONVERTED
from rewrite_core.ir.definition import Context, Inferred, OpDefinition, Spelling, cannot_infer
from rewrite_core.ir.errors import SuspectError, require
from rewrite_core.ir.inference import make_transpose
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Broadcast, Number, ShapeCast, Transpose, Value
from rewrite_core.ir.types import INDEX
from rewrite_core.ir.verify import verify_broadcast, verify_permutation, verify_shape_cast
from rewrite_core.syntax.directives import attribute, attributes, last_result_type, operand, type_of
from rewrite_core.syntax.format import Format
from rewrite_core.syntax.printer import Printer

LAST_WITH_GROUPED_SHAPE_CASTS = 20


def _before_free_shape_casts(op: Instance, printer: Printer) -> Instance:
    """Between two ranks, a shape_cast could then only merge dims, or only split them."""
    small, large = sorted((op.value("source").type.dims, op.type.dims), key=len)
    if printer.version <= LAST_WITH_GROUPED_SHAPE_CASTS and len(small) < len(large):
        coarse, fine = (list(itertools.accumulate(dims, operator.mul)) for dims in (small, large))
        remaining = iter(fine)
        require(all(cut in remaining for cut in coarse), "a shape_cast may not both merge and split dims")
    return op


def _transposed(op: Instance) -> Transpose:
    source = op.value("source")
    return make_transpose(source, verify_permutation(require_kind(source.type, "vector"), op.indices("permutation")))


def _infer_transpose(op: Instance) -> Iterator[Inferred]:
    result = _transposed(op)
    yield Inferred((result.type,), [f"the dims go in the order {list(result.permutation)}"])


def _verify_transpose(op: Instance) -> None:
    wanted = _transposed(op).type
    if op.type != wanted and replace(op.type, scalable=wanted.scalable) == wanted:  # LLVM 22 compares only the sizes
        raise SuspectError(f"the scalable dims move with the others, which gives {wanted}")
    require_result(op, wanted)


def _vscale(_op: Instance, _context: Context) -> Sequence[Value]:
    return [Number(INDEX, VSCALE)]


def _gives_vector(value: Value) -> bool:
    return value.type.kind == "vector"


DEFINITIONS = (
    OpDefinition(
        name="vector.shape_cast",
        format=Format(CONVERTED, respell=_before_free_shape_casts),
        effects="pure",
        infer=cannot_infer,
        verify=lambda op: verify_shape_cast(require_kind(op.value("source").type, "vector"), op.type),
        meaning=lambda op, _: [ShapeCast(op.type, op.value("source"))],
        spelling=Spelling(ShapeCast, _gives_vector, lambda value: {"source": value.source}),
    ),
    OpDefinition(
        name="vector.broadcast",
        format=CONVERSION,
        effects="pure",
        infer=cannot_infer,
        verify=lambda op: verify_broadcast(op.value("source").type, op.type),
        meaning=lambda op, _: [Broadcast(op.type, op.value("source"))],
        spelling=Spelling(Broadcast, _gives_vector, lambda value: {"source": value.source}),
    ),
    OpDefinition(
        name="vector.transpose",
        format=Format(
            " ",
            operand("source"),
            ", ",
            attribute("permutation", "array", ("permutation", "transp")),
            attributes(),
            " : ",
            type_of("source"),
            last_result_type("to"),
        ),
        effects="pure",
        infer=_infer_transpose,
        verify=_verify_transpose,
        meaning=lambda op, _: [_transposed(op)],
        spelling=Spelling(
            Transpose, _gives_vector, lambda value: {"source": value.source, "permutation": value.permutation}
        ),
    ),
    OpDefinition(
        name="vector.vscale",
        format=Format(attributes()),
        effects="pure",
        infer=infer_by(lambda _: INDEX),
        verify=lambda op: require_result(op, INDEX),
        meaning=_vscale,
        spelling=None,
    ),
)
