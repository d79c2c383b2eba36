"""What the ops share that apply one function to each element of scalars, vectors or tensors."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

from rewrite_core.dialects.common import infer_by, require_known, require_result, shapes_may_agree
from rewrite_core.dialects.operands import is_float
from rewrite_core.ir.attributes import Text
from rewrite_core.ir.definition import Context, OpDefinition
from rewrite_core.ir.errors import NotModelledError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Apply, Partial, ScalarFunction, Value
from rewrite_core.ir.types import Type
from rewrite_core.syntax.directives import attributes, operand, result_type
from rewrite_core.syntax.format import Directive, Format, Stored, sequence
from rewrite_core.syntax.op_reader import OpReader

Elements = Literal["floats", "integers", "integers or indices"]
Compute = Callable[..., Any]
_FAST = ("afn", "arcp", "contract", "ninf", "nnan", "nsz", "reassoc")


def _bracketed_flags(keyword: str, field: str) -> Directive:
    """` overflow<nsw, nuw>`, if the op has any."""

    def read(reader: OpReader) -> None:
        if reader.cursor.accept(keyword):
            reader.fields[field] = Text(f"#arith.{keyword}{''.join(reader.cursor.bracketed().split())}")

    def write(op: Instance, _: object) -> str:
        words = op.keyword(field, "none")
        return "" if words == "none" else f" {keyword}<{words}>"

    return Directive(read, write, (), (Stored(field),))


FASTMATH = _bracketed_flags("fastmath", "fastmath")
OVERFLOW = _bracketed_flags("overflow", "overflowFlags")


def _flags_of(op: Instance, field: str, allowed: Sequence[str]) -> tuple[str, ...]:
    """In one order, however they are written."""
    words = set(op.keyword(field, "none").split(",")) - {"none"}
    for flag in words:
        require(
            flag in allowed, f"the flags are {', '.join(allowed)} and none, so it cannot have {flag or 'an empty one'}"
        )
    return tuple(sorted(words))


def fastmath_flags(op: Instance) -> tuple[str, ...]:
    flags = _flags_of(op, "fastmath", (*_FAST, "fast"))
    return _FAST if "fast" in flags else flags


def overflow_flags(op: Instance) -> tuple[str, ...]:
    return _flags_of(op, "overflowFlags", ("nsw", "nuw"))


def float_function(name: str, compute: Compute, flags: tuple[str, ...], commutative: bool = False) -> ScalarFunction:
    """`nnan` and `ninf` make the result poison where it, or an argument, is such a number."""
    if "nnan" not in flags and "ninf" not in flags:
        return ScalarFunction(name, flags, commutative, compute)

    def checked(np: Any, result: Type, types: Sequence[Type], *arrays: Any) -> Partial:
        values, excluded = compute(np, result, types, *arrays), False
        for array in (*arrays, values):
            excluded = excluded | (np.isnan(array) & ("nnan" in flags)) | (np.isinf(array) & ("ninf" in flags))
        return Partial(values, np.logical_not(excluded), "its fastmath flags exclude a number that it meets")

    return ScalarFunction(name, flags, commutative, checked)


def of_arrays(function: Compute) -> Compute:
    """For a function of NumPy and the arguments, which needs no types."""
    return lambda np, _result, _types, *arrays: function(np, *arrays)


def ufunc(name: str) -> Compute:
    """The NumPy function of that name."""
    return lambda np, _result, _types, *arrays: getattr(np, name)(*arrays)


def require_elements(type_: Type, elements: Elements) -> None:
    require_known(type_, type_.scalar)
    if elements == "floats":
        fits = is_float(type_)
    else:
        fits = type_.is_signless or (elements == "integers or indices" and type_.element == "index")
    require(fits and type_.kind != "memref", f"it takes {elements}, or vectors or tensors of them, not {type_}")


def require_same_shape(first: Type, second: Type) -> None:
    """As far as the types tell."""
    agree = shapes_may_agree(first, second) and (first.kind, first.scalable) == (second.kind, second.scalable)
    require(agree, f"{first} and {second} differ in shape")


def require_one_type(op: Instance, elements: Elements) -> Type:
    """Of all its operands. The first may be more or less static than the others."""
    first, *others = (value.type for value in op.operands)
    require_elements(first, elements)
    for other in others:
        require_known(other)
        require(
            (other.element, other.attribute) == (first.element, first.attribute),
            f"it takes one type, not {first} and {other}",
        )
        require_same_shape(first, other)
    return first


def applied(type_: Type, function: ScalarFunction, arguments: Sequence[Value]) -> Apply:
    require(all(value.type.ranked for value in arguments) and type_.ranked, "the rank is not known", NotModelledError)
    return Apply(type_, function, tuple(arguments))


def listed_operands(slots: Sequence[str]) -> Directive:
    """` %a, %b`"""
    return sequence(*(part for number, slot in enumerate(slots) for part in (", " if number else " ", operand(slot))))


def operand_type(*slots: str) -> Directive:
    """One type for the operands of all these fields. The result's type is then inferred."""

    def read(reader: OpReader) -> None:
        reader.types |= dict.fromkeys(slots, (reader.typed(),))

    return Directive(read, lambda op, printer: printer.type(op.value(slots[0]).type))


def same_type_op(
    name: str,
    operands: Directive,
    elements: Elements,
    function: Callable[[Instance], ScalarFunction],
) -> OpDefinition:
    """An op whose operands and result have one type. One on floats may have fastmath flags."""

    def verify(op: Instance) -> None:
        require_result(op, require_one_type(op, elements))
        fastmath_flags(op)

    def meaning(op: Instance, _: Context) -> Sequence[Value]:
        return [applied(op.type, function(op), op.operands)]

    flags = [FASTMATH] if elements == "floats" else []
    return OpDefinition(
        name=name,
        format=Format(operands, *flags, attributes(), " : ", result_type(*(slot.name for slot in operands.slots))),
        effects="pure",
        infer=infer_by(lambda op: op.operands[0].type),
        verify=verify,
        meaning=meaning,
        spelling=None,
    )


def float_op(name: str, compute: Compute, operands: Directive, commutative: bool = False) -> OpDefinition:
    return same_type_op(
        name, operands, "floats", lambda op: float_function(name, compute, fastmath_flags(op), commutative)
    )


def mask_type(op: Instance) -> Type:
    return op.operands[0].type.with_element("i1")
