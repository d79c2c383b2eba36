"""`tensor.pad` and `tensor.generate`, whose regions give an element from its indices."""

from collections.abc import Iterator, Sequence

from rewrite_core.algebra.geometry import Range, Shape
from rewrite_core.algebra.notation import show
from rewrite_core.algebra.site import Site
from rewrite_core.dialects.bodies import TENSOR_YIELD, body_ending_in, yielding_body
from rewrite_core.dialects.common import sizes_of_type
from rewrite_core.dialects.lifting import lift
from rewrite_core.dialects.operands import is_element_of, ranked_tensor, require_scalar_elements
from rewrite_core.ir.control import Body
from rewrite_core.ir.definition import Context, Inferred, OpDefinition, cannot_infer
from rewrite_core.ir.errors import NotModelledError, SuspectError, WrongTypeError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Constant, Insert, Unknown, Value, position
from rewrite_core.ir.types import INDEX, Static, show_dims, show_static, static
from rewrite_core.syntax.directives import (
    attributes,
    flag,
    indices,
    last_result_type,
    mixed,
    operand,
    region,
    result_type,
    type_of,
)
from rewrite_core.syntax.format import Format


def padding_value(op: Instance) -> Value | None:
    """What a pad's region yields, if that is from outside it. A constant inside it is given as a new op."""
    body = op.body()
    (value,) = body.results
    if value not in body.arguments and not any(value in statement.results for statement in body.statements):
        return value
    return value.named(None) if isinstance(value, Constant) else None


def constant_body(rank: int, value: Value) -> Body:
    """The region of a pad with this value."""
    return yielding_body(TENSOR_YIELD, [Unknown.of(INDEX, Site(f"%i{dim}", 0)) for dim in range(rank)], value)


def _verify_region(op: Instance) -> None:
    body, type_ = body_ending_in(TENSOR_YIELD, op), ranked_tensor(op.type)
    are_indices = all(argument and argument.type == INDEX for argument in body.arguments)
    require(
        are_indices and len(body.arguments) == type_.rank, f"its region must take {type_.rank} indices, for {type_}"
    )
    require(len(body.results) == 1, f"its region must yield 1 value, not {len(body.results)}")
    require_scalar_elements(type_)
    yielded = body.results[0].type
    require(is_element_of(yielded, type_), f"its region yields {yielded}, which is not an element of {type_}")


def _generated(op: Instance, sizes: Shape) -> Value:
    return lift(op.body(), sizes, position(len(sizes)))[0]


def _padded_dims(op: Instance) -> list[Static]:
    source, low, high = ranked_tensor(op.value("source").type), op.indices("low"), op.indices("high")
    counts = f"it has {len(low)} low and {len(high)} high entries, but {source} has rank {source.rank}"
    require(len(low) == len(high) == source.rank, counts)
    sums = zip(source.dims, map(static, low), map(static, high), strict=True)
    return [None if None in parts else sum(filter(None, parts)) for parts in sums]


def _infer_pad(op: Instance) -> Iterator[Inferred]:
    source, dims = op.value("source").type, _padded_dims(op)
    sums = zip(op.indices("low"), source.dims, op.indices("high"), dims, strict=True)
    derivation = [
        f"dim {dim}: {show(low)} + {show_static(size)} + {show(high)} = {show_static(total)}"
        for dim, (low, size, high, total) in enumerate(sums)
    ]
    if all((size or 0) >= 0 for size in dims):
        yield Inferred((source.reshaped(dims),), derivation)


def _verify_pad(op: Instance) -> None:
    dims, result = _padded_dims(op), ranked_tensor(op.type)
    fits = len(dims) == result.rank and all(
        size in (None, given) for size, given in zip(dims, result.dims, strict=True)
    )
    require(fits, f"the padded shape is {show_dims(dims)}, so its type cannot be {result}", WrongTypeError)
    _verify_region(op)


def _pad(op: Instance, _: Context) -> Sequence[Value]:
    source, low, high = op.value("source"), op.indices("low"), op.indices("high")
    require(source.type.element == op.type.element, f"it pads {source.type} to {op.type}", SuspectError)
    require(all((static(n) or 0) >= 0 for n in (*low, *high)), "it pads by a negative amount", NotModelledError)
    sizes = tuple(before + size + after for before, size, after in zip(low, source.shape, high, strict=True))
    border = _generated(op, sizes)
    return [Insert(border.type, source, tuple(map(Range, low, source.shape)), tuple(range(len(sizes))), border)]


PAD = OpDefinition(
    name="tensor.pad",
    format=Format(
        " ", operand("source"), flag(" nofold", "nofold"), " low", mixed("low"), " high", mixed("high"), region(),
        attributes(), " : ", type_of("source"), last_result_type("to"),
    ),
    effects="pure",
    infer=_infer_pad,
    verify=_verify_pad,
    meaning=_pad,
    spelling=None,
)  # fmt: skip


def _verify_generate(op: Instance) -> None:
    sizes_of_type(ranked_tensor(op.type), op.indices("dynamicExtents"))
    _verify_region(op)


GENERATE = OpDefinition(
    name="tensor.generate",
    format=Format(" ", indices("dynamicExtents", ""), region(), attributes(), " : ", result_type()),
    effects="regions",
    infer=cannot_infer,
    verify=_verify_generate,
    meaning=lambda op, _: [_generated(op, sizes_of_type(op.type, op.indices("dynamicExtents")))],
    spelling=None,
)

DEFINITIONS = (PAD, GENERATE)
