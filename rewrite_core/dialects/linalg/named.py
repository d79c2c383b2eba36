"""The named ops that compute: elementwise ones, contractions, convolutions and poolings."""

from functools import partial

from rewrite_core.dialects.common import selecting
from rewrite_core.dialects.linalg.iteration import Space
from rewrite_core.dialects.linalg.map_table import CONTRACTIONS, POOLINGS, QUANTIZED, maps_of, window_dims
from rewrite_core.dialects.linalg.scalars import ARITY, compute, convert, is_unsigned
from rewrite_core.dialects.linalg.structure import (
    Structure,
    all_parallel,
    counted_operands,
    identity,
    indexing_maps,
    iterators_for,
    map_by_rank,
)
from rewrite_core.dialects.linalg.structured import structured
from rewrite_core.dialects.linalg.syntax import ARROW_RESULTS, INS_AND_OUTS, MORE_ATTRIBUTES
from rewrite_core.ir.attributes import AffineMap, Dense
from rewrite_core.ir.definition import OpDefinition
from rewrite_core.ir.errors import NotModelledError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Value
from rewrite_core.ir.primitives.sources import integer_literal
from rewrite_core.syntax.directives import attribute, attributes, optional
from rewrite_core.syntax.format import Directive, Format

_WITH_OWN_MAPS = ("matmul", "batch_matmul", "batch_reduce_matmul")
_WITH_CAST = ("matmul_transpose_a", "matmul_transpose_b")
_WITHOUT_STEPS = ("conv_1d", "conv_2d", "conv_3d")
_SIGNED = {"max": "max_signed", "min": "min_signed"}
_ELEMENTWISE = (
    "exp", "log", "abs", "ceil", "floor", "negf", "reciprocal", "round", "sqrt", "rsqrt", "square", "tanh", "erf",
    "add", "sub", "mul", "div", "div_unsigned", "max", "min", "powf", "select",
)  # fmt: skip
_MAPS = optional("indexing_maps", " indexing_maps = ", attribute("indexing_maps"))


def _format(*head: Directive | str) -> Format:
    return Format(*head, INS_AND_OUTS, MORE_ATTRIBUTES, ARROW_RESULTS)


def _own_maps(op: Instance) -> tuple[AffineMap, ...]:
    return indexing_maps(op) if op.has("indexing_maps") else ()


def _fixed_structure(function: str, op: Instance) -> Structure:
    inputs, output = counted_operands(op, ARITY[function])
    return all_parallel(inputs, [map_by_rank(value, output) for value in inputs], output)


def _elementwise_payload(function: str, op: Instance, space: Space) -> Value:
    *_, last_input, output = op.operands
    require(last_input.type.element == output.type.element, f"it cannot write {last_input.type} to {output.type}")
    return compute(function, *map(space.argument, range(ARITY[function])))


def _kind(op: Instance) -> str:
    require((kind := op.keyword("kind")) in ARITY, f"its kind {kind[:40]} is not modelled", NotModelledError)
    return kind


def _elementwise_structure(op: Instance) -> Structure:
    inputs, output = counted_operands(op, ARITY[_kind(op)])
    maps = _own_maps(op) or (identity(output.type.rank),) * (len(inputs) + 1)
    return Structure(inputs, (output,), maps, ("parallel",) * output.type.rank)


def _steps(op: Instance, name: str, count: int) -> tuple[int, ...]:
    """The strides or the dilations of a window."""
    if not op.has(name) or not count:
        return (1,) * count
    given = op.get(name, Dense)
    require(
        given.type.dims == (count,) and given.type.element == "i64", f"its {name} must be {count} numbers of type i64"
    )
    numbers = [integer_literal(word.strip(), given.type) for word in given.literal.strip("[] ").split(",")]
    steps = tuple(number for number in numbers if number is not None)
    require(len(steps) == len(numbers) in (1, count), f"its {name} are not a plain list", NotModelledError)
    return steps * (count // len(steps))


def _table_structure(row: str, zero_points: int, op: Instance) -> Structure:
    inputs, output = counted_operands(op, 2 + zero_points)
    count = len(window_dims(row))
    *input_maps, output_map = maps_of(row, _steps(op, "strides", count), _steps(op, "dilations", count))
    maps = (*input_maps, *[selecting(output_map.dims, ())] * zero_points, output_map)
    return Structure(inputs, (output,), maps, iterators_for(output_map))


def _matmul_structure(row: str, op: Instance) -> Structure:
    """Its own maps may transpose an operand, or broadcast an input."""
    usual = _table_structure(row, 0, op)
    for number, (given, default) in enumerate(zip(_own_maps(op), usual.maps, strict=False)):
        message = f"indexing map {number} may use only the dims of {default}"
        require(set(given.results) <= set(default.results), message)
    return usual._replace(maps=_own_maps(op) or usual.maps)


def _contract_structure(op: Instance) -> Structure:
    inputs, output = counted_operands(op, 2)
    maps = indexing_maps(op)
    require(len(maps) == 3, f"it has 3 operands, but {len(maps)} indexing maps")
    for map_ in maps:
        dims = map_.selected_dims
        require(None not in dims and len(set(dims)) == len(dims), f"the results of {map_} must be distinct dims")
    iterators = iterators_for(maps[-1])
    require("reduction" in iterators, "it must contract at least one dim")
    return Structure(inputs, (output,), maps, iterators)


def _converted(op: Instance, space: Space, number: int) -> Value:
    return convert(space.argument(number), op.operands[-1].type.element, is_unsigned(op))


def _add_product(op: Instance, space: Space) -> Value:
    return compute("add", space.argument(2), compute("mul", _converted(op, space, 0), _converted(op, space, 1)))


def _add_quantized_product(op: Instance, space: Space) -> Value:
    left, right = (compute("sub", _converted(op, space, n), _converted(op, space, n + 2)) for n in (0, 1))
    return compute("add", space.argument(4), compute("mul", left, right))


def _pool(function: str, op: Instance, space: Space) -> Value:
    """The second input gives only the window's shape."""
    return compute(function, space.argument(2), _converted(op, space, 0))


_PLAIN, _WINDOWED = _format(attributes()), _format(attributes("dilations", "strides"))
_WITH_MAPS = _format(_MAPS, attributes("cast"))


def _elementwise_op(name: str) -> OpDefinition:
    function = _SIGNED.get(name, name)
    structure, payload = partial(_fixed_structure, function), partial(_elementwise_payload, function)
    return structured(f"linalg.{name}", _PLAIN, structure, payload)


def _contraction(name: str, row: str) -> OpDefinition:
    if name in _WITH_OWN_MAPS:
        return structured(f"linalg.{name}", _WITH_MAPS, partial(_matmul_structure, row), _add_product)
    if name in _WITH_CAST:
        format_ = _format(attributes("cast"))
    else:
        format_ = _WINDOWED if window_dims(row) and name not in _WITHOUT_STEPS else _PLAIN
    return structured(f"linalg.{name}", format_, partial(_table_structure, row, 0), _add_product)


def _quantized(name: str, row: str) -> OpDefinition:
    return structured(f"linalg.{name}", _WINDOWED, partial(_table_structure, row, 2), _add_quantized_product)


def _pooling(layout: str, row: str, kind: str) -> OpDefinition:
    payload = partial(_pool, "add" if kind == "sum" else _SIGNED.get(kind, kind))
    return structured(f"linalg.pooling_{layout}_{kind}", _WINDOWED, partial(_table_structure, row, 0), payload)


NAMED = (
    *map(_elementwise_op, _ELEMENTWISE),
    structured(
        "linalg.elementwise",
        _format(" kind", "=", attribute("kind"), _MAPS, attributes()),
        _elementwise_structure,
        lambda op, space: _elementwise_payload(_kind(op), op, space),
    ),
    structured("linalg.contract", _WITH_MAPS, _contract_structure, _add_product),
    *(_contraction(name, row) for name, row in CONTRACTIONS.items()),
    *(_quantized(name, CONTRACTIONS[plain]) for name, plain in QUANTIZED.items()),
    *(_pooling(layout, row, kind) for layout, (row, kinds) in POOLINGS.items() for kind in kinds),
)
