"""The index arithmetic of the `affine` dialect. All of it is pure, so a broken promise gives poison."""

import functools
from collections.abc import Iterator, Sequence

from rewrite_core.algebra.conditions import Condition, all_of, at_least, inside, less
from rewrite_core.algebra.geometry import Shape, delinearize, linearize
from rewrite_core.algebra.index import maximum, minimum, product
from rewrite_core.dialects.common import infer_by, require_result
from rewrite_core.dialects.formats import read_only
from rewrite_core.ir.attributes import AffineMap
from rewrite_core.ir.definition import Context, Inferred, OpDefinition, Slot
from rewrite_core.ir.errors import NotModelledError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Number, Value
from rewrite_core.ir.types import INDEX
from rewrite_core.limits import Limits
from rewrite_core.syntax.directives import attributes, flag, indices, mixed, operand, result_type, result_types
from rewrite_core.syntax.format import Directive, Format, Stored
from rewrite_core.syntax.op_reader import OpReader
from rewrite_core.syntax.printer import Printer


def map_application(map_name: str, operands_name: str) -> Directive:
    """`#map(%i)[%n]`"""

    def read(reader: OpReader) -> None:
        cursor = reader.cursor
        reader.fields[map_name] = reader.attribute()
        dims = cursor.listed("()", reader.use)
        reader.fields[operands_name] = dims + (cursor.listed("[]", reader.use) if cursor.sees("[") else ())

    def write(op: Instance, printer: Printer) -> str:
        map_, given = op.affine_map(map_name), op.indices(operands_name)
        symbols = f"[{printer.names(given[map_.dims :])}]" if map_.symbols else ""
        return f"{map_}({printer.names(given[: map_.dims])}){symbols}"

    return Directive(read, write, (Slot(operands_name, "index", "many"),), (Stored(map_name),))


def _divisors_positive(map_: AffineMap, operands: Shape) -> Condition:
    return all_of(at_least(divisor, 1) for divisor in map_.applied(operands, map_.divisors))


def require_divisors(map_: AffineMap, operands: Shape, context: Context) -> None:
    """For the map of an access or a loop, which is not pure."""
    context.undefined_unless(_divisors_positive(map_, operands), lambda _: "a divisor is not positive")


def _verify_map(op: Instance) -> None:
    map_ = op.affine_map("map")
    count = len(map_.results)
    map_.applied(op.indices("operands"), ())
    require(count == 1 or (count and op.name != "affine.apply"), f"the map has {count} results")
    require_result(op, INDEX)


def _apply(op: Instance, _: Context) -> Sequence[Value]:
    map_, operands = op.affine_map("map"), op.indices("operands")
    require(len(map_.results) <= Limits().rank, "the map has too many results", NotModelledError)
    formula = functools.reduce(maximum if op.name == "affine.max" else minimum, map_.applied(operands))
    return [Number(INDEX, formula, operands, _divisors_positive(map_, operands))]


def _verify_linearize(op: Instance) -> None:
    count, basis = len(op.indices("multi_index")), len(op.indices("basis"))
    require(count and count - basis in (0, 1), f"{count} indices do not fit a basis of {basis}")
    require_result(op, INDEX)


def _linearize(op: Instance, _: Context) -> Sequence[Value]:
    digits, basis = op.indices("multi_index"), op.indices("basis")
    extents = (1, *basis)[-len(digits) :]
    needs: list[Condition] = []
    if op.flag("disjoint"):
        needs += map(inside, digits[1:], extents[1:])
        if len(basis) == len(digits):  # the first index may be negative
            needs += less(digits[0], basis[0]), at_least(basis[0], 0)
    return [Number(INDEX, linearize(digits, extents), (*digits, *basis), all_of(needs))]


def _infer_delinearize(op: Instance) -> Iterator[Inferred]:
    yield Inferred((INDEX,) * len(op.indices("basis")))


def _verify_delinearize(op: Instance) -> None:
    count, basis = len(op.result_types), op.indices("basis")
    require(set(op.result_types) <= {INDEX}, "each result must be an index")
    require(count and count - len(basis) in (0, 1), f"{count} results do not fit a basis of {len(basis)}")
    for extent in basis:
        require(not isinstance(extent, int) or extent > 0, f"the basis has {extent}, which is not positive")


def _delinearize(op: Instance, _: Context) -> Sequence[Value]:
    flat, basis, count = op.index("linear_index"), op.indices("basis"), len(op.result_types)
    needs = [at_least(extent, 1) for extent in basis]
    if len(basis) == count:  # the outer bound is a promise
        needs.append(inside(flat, product(basis)))
    return [Number(INDEX, digit, (flat, *basis), all_of(needs)) for digit in delinearize(flat, (1, *basis)[-count:])]


def _only_indices(reader: OpReader) -> None:
    """After LLVM 22 these ops also take vectors. They then stay opaque."""
    if any(type_.kind == "vector" for type_ in reader.result_types or ()):
        reader.give_up()


_ONLY_INDICES = read_only(_only_indices)
_BASIS = mixed("basis", "()")
DEFINITIONS = (
    *(
        OpDefinition(
            name=name,
            format=Format(" ", map_application("map", "operands"), attributes()),
            effects="pure",
            infer=infer_by(lambda _: INDEX),
            verify=_verify_map,
            meaning=_apply,
            spelling=None,
        )
        for name in ("affine.apply", "affine.min", "affine.max")
    ),
    OpDefinition(
        name="affine.linearize_index",
        format=Format(
            flag(" disjoint", "disjoint"),
            " ",
            indices("multi_index"),
            " by ",
            _BASIS,
            attributes(),
            " : ",
            result_type(),
            _ONLY_INDICES,
            from_generic=_only_indices,
        ),
        effects="pure",
        infer=infer_by(lambda _: INDEX),
        verify=_verify_linearize,
        meaning=_linearize,
        spelling=None,
    ),
    OpDefinition(
        name="affine.delinearize_index",
        format=Format(
            " ",
            operand("linear_index", "index"),
            " into ",
            _BASIS,
            attributes(),
            " : ",
            result_types(),
            _ONLY_INDICES,
            from_generic=_only_indices,
        ),
        effects="pure",
        infer=_infer_delinearize,
        verify=_verify_delinearize,
        meaning=_delinearize,
        spelling=None,
    ),
)
