"""The casts of `arith` between integers and floats of any width."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

from rewrite_core.dialects.elementwise import (
    FASTMATH,
    OVERFLOW,
    Compute,
    Elements,
    applied,
    fastmath_flags,
    float_function,
    of_arrays,
    overflow_flags,
    require_elements,
    require_same_shape,
)
from rewrite_core.dialects.formats import conversion
from rewrite_core.dialects.integer_functions import as_signed, as_unsigned, resizing, width
from rewrite_core.dialects.operands import element_bits, is_float
from rewrite_core.ir.attributes import Text
from rewrite_core.ir.definition import Context, OpDefinition, cannot_infer
from rewrite_core.ir.errors import NotModelledError, require
from rewrite_core.ir.float_formats import FLOATS
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Partial, ScalarFunction, Value
from rewrite_core.ir.types import Type
from rewrite_core.syntax.directives import flag
from rewrite_core.syntax.format import Directive, Format, Stored
from rewrite_core.syntax.op_reader import OpReader

ROUNDING_MODES = ("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away")
Width = Literal["wider", "narrower", "as wide", "any"]


def _bits(type_: Type) -> int:
    return element_bits(type_) or width(type_)


def _read_rounding_mode(reader: OpReader) -> None:
    for number, mode in enumerate(ROUNDING_MODES):
        if reader.cursor.accept(mode):
            reader.fields["roundingmode"] = number


def _rounding_mode(op: Instance) -> str:
    number = op.get("roundingmode", int)
    require(0 <= number < len(ROUNDING_MODES), f"there is no rounding mode {number}")
    return ROUNDING_MODES[number]


def _with_typed_mode(op: Instance) -> Instance:
    return op.changed(roundingmode=Text(f"{op.get('roundingmode', int)} : i32")) if op.has("roundingmode") else op


_ROUNDING = Directive(
    _read_rounding_mode,
    lambda op, _: f" {_rounding_mode(op)}" if op.has("roundingmode") else "",
    stored=(Stored("roundingmode"),),
)
_NOT_NEGATIVE = flag(" nneg", "nonNeg")


def _same_number(op: Instance) -> ScalarFunction:
    """The runner rounds it to the result's type."""
    return float_function(op.name, of_arrays(lambda _, array: array), fastmath_flags(op))


def _truncf(op: Instance) -> ScalarFunction:
    if op.has("roundingmode") and (mode := _rounding_mode(op)) != ROUNDING_MODES[0]:
        return ScalarFunction(op.name, (mode, *fastmath_flags(op)), False, None)
    return _same_number(op)


def _to_float(signed: bool) -> Callable[[Instance], ScalarFunction]:
    def compute(_np: Any, _result: Type, types: Sequence[Type], array: Any) -> Any:
        return (as_signed if signed else as_unsigned)(array, width(types[0])).astype("f8")

    def if_not_negative(np: Any, result: Type, types: Sequence[Type], array: Any) -> Partial:
        return Partial(
            compute(np, result, types, array), as_signed(array, width(types[0])) >= 0, "it breaks its promise nneg"
        )

    return lambda op: ScalarFunction(
        op.name, _not_negative(op), False, if_not_negative if op.flag("nonNeg") else compute
    )


def _not_negative(op: Instance) -> tuple[str, ...]:
    return ("nneg",) if op.flag("nonNeg") else ()


def _to_integer(signed: bool) -> Compute:
    def compute(np: Any, result: Type, _types: Sequence[Type], array: Any) -> Partial:
        whole, count = np.trunc(array), 2.0 ** width(result)
        least = -count / 2 if signed else 0
        fits = (whole >= least) & (whole < least + count)
        return Partial(
            np.where(fits, whole, 0).astype("i8" if signed else "u8"),
            fits,
            f"a number does not fit in {result.element}",
        )

    return compute


def _reinterpreted(np: Any, result: Type, types: Sequence[Type], array: Any) -> Any:
    def stored_as(type_: Type) -> str:
        native = "<f4" if type_.element == "bf16" else FLOATS[type_.element].native
        if not native:
            raise NotModelledError(f"the bits of {type_.element} are not known")
        return native

    def require_numbers(floats: Any) -> Any:
        require(not np.isnan(floats).any(), "the bits of a NaN are not kept", NotModelledError)
        return floats

    source, array = types[0], np.asarray(array)
    if source.element in FLOATS:
        floats = require_numbers(array).astype(stored_as(source))
        array = floats.view(f"<i{floats.itemsize}") >> (8 * floats.itemsize - _bits(source))
    if result.element not in FLOATS:
        return array
    size = np.dtype(stored_as(result)).itemsize
    return require_numbers(
        (np.asarray(array, "i8") << (8 * size - _bits(result))).astype(f"<i{size}").view(stored_as(result))
    )


def _cast(
    name: str,
    takes: Elements | None,
    gives: Elements | None,
    change: Width,
    function: Callable[[Instance], ScalarFunction],
    *flags: Directive,
) -> OpDefinition:
    """None for `takes` and `gives` allows floats and integers, also in a memref."""

    def verify(op: Instance) -> None:
        source = op.value("in").type
        for type_, elements in ((source, takes), (op.type, gives)):
            either: Elements = "floats" if is_float(type_) else "integers"
            require_elements(type_ if elements or type_.kind != "memref" else type_.scalar, elements or either)
        require_same_shape(source, op.type)
        if source.kind == "tensor" and source.ranked and op.type.ranked:
            require(source.dims == op.type.dims, f"{source} and {op.type} differ in shape")
        before, after = _bits(source), _bits(op.type)
        fits = {"wider": after > before, "narrower": after < before, "as wide": after == before, "any": True}[change]
        require(fits, f"{op.type.element} is not {change} {'as' if change == 'as wide' else 'than'} {source.element}")
        function(op)

    def meaning(op: Instance, _: Context) -> Sequence[Value]:
        require(op.type.kind != "memref", "it casts a memref", NotModelledError)
        return [applied(op.type, function(op), op.operands)]

    return OpDefinition(
        name=f"arith.{name}",
        format=Format(conversion("in", *flags), to_generic=_with_typed_mode),
        effects="pure",
        infer=cannot_infer,
        verify=verify,
        meaning=meaning,
        spelling=None,
    )


def _plain(compute: Compute) -> Callable[[Instance], ScalarFunction]:
    return lambda op: ScalarFunction(op.name, (), False, compute)


DEFINITIONS = (
    _cast("extsi", "integers", "integers", "wider", lambda op: resizing(op.name, True)),
    _cast(
        "extui", "integers", "integers", "wider", lambda op: resizing(op.name, False, _not_negative(op)), _NOT_NEGATIVE
    ),
    _cast(
        "trunci", "integers", "integers", "narrower", lambda op: resizing(op.name, True, overflow_flags(op)), OVERFLOW
    ),
    _cast("extf", "floats", "floats", "wider", _same_number, FASTMATH),
    _cast("truncf", "floats", "floats", "narrower", _truncf, _ROUNDING, FASTMATH),
    _cast("sitofp", "integers", "floats", "any", _to_float(signed=True)),
    _cast("uitofp", "integers", "floats", "any", _to_float(signed=False), _NOT_NEGATIVE),
    _cast("fptosi", "floats", "integers", "any", _plain(_to_integer(signed=True))),
    _cast("fptoui", "floats", "integers", "any", _plain(_to_integer(signed=False))),
    _cast("bitcast", None, None, "as wide", _plain(_reinterpreted)),
)
