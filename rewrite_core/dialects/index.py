"""The `index` dialect. Each op means what its counterpart in `arith` means on indices."""

from collections.abc import Sequence
from functools import partial

from rewrite_core.dialects.common import infer_by, require_known, require_result
from rewrite_core.dialects.comparisons import PREDICATES, compared_numbers, require_predicate
from rewrite_core.dialects.elementwise import listed_operands
from rewrite_core.dialects.formats import conversion
from rewrite_core.dialects.index_casts import resized_value
from rewrite_core.dialects.integers import binary_meaning, may_trap
from rewrite_core.ir.attributes import Text
from rewrite_core.ir.definition import Context, OpDefinition, cannot_infer
from rewrite_core.ir.errors import NotModelledError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Number, Value
from rewrite_core.ir.types import BOOL, INDEX, Type
from rewrite_core.syntax.directives import attribute, attributes, implied, operand, word
from rewrite_core.syntax.format import Format
from rewrite_core.syntax.op_reader import OpReader

_COUNTERPARTS = {
    **{name: f"{name}i" for name in ("add", "sub", "mul", "and", "or", "xor", "shl", "floordivs")},
    **{f"{name}{sign}": f"{name}{sign}i" for name in ("div", "ceildiv", "rem", "max", "min", "shr") for sign in "su"},
}
_INDICES = implied("lhs", lambda _: INDEX), implied("rhs", lambda _: INDEX)


def _verify_on_indices(result: Type, op: Instance) -> None:
    for value in op.operands:
        require_known(value.type)
        require(value.type == INDEX, f"{value.name} has type {value.type}, but must be an index here")
    require_result(op, result)


def _name_predicate(reader: OpReader) -> None:
    if isinstance(written := reader.fields.get("pred"), Text):
        reader.fields["pred"] = written.keyword.removeprefix("cmp_predicate").strip()


def _verify_cmp(op: Instance) -> None:
    require_predicate(op.keyword("pred"), PREDICATES)
    _verify_on_indices(BOOL, op)


def _verify_cast(op: Instance) -> None:
    require_known(source := op.value("input").type, op.type)
    are_integers = all(type_.kind == "scalar" and type_.integer_bits for type_ in (source, op.type))
    require(are_integers and (source == INDEX) != (op.type == INDEX), "it casts between an index and another integer")


def _cast(op: Instance, _: Context) -> Sequence[Value]:
    source = op.value("input")
    is_signless = source.type.is_signless or op.type.is_signless
    require(is_signless, "it casts an integer that has a sign of its own", NotModelledError)
    return [resized_value(source, op.type, signed=op.name == "index.casts", not_negative=False)]


def _verify_constant(op: Instance) -> None:
    require(-(2**63) <= op.get("value", int) < 2**64, f"{op.get('value', int)} does not fit in 64 bits")
    require_result(op, INDEX)


def _size_of(_op: Instance, _: Context) -> Sequence[Value]:
    raise NotModelledError("the width of an index depends on the target")


DEFINITIONS = (
    *(
        OpDefinition(
            name=f"index.{name}",
            format=Format(listed_operands(("lhs", "rhs")), attributes(), *_INDICES),
            effects="traps" if may_trap(counterpart) else "pure",
            infer=infer_by(lambda _: INDEX),
            verify=partial(_verify_on_indices, INDEX),
            meaning=partial(binary_meaning, counterpart),
            spelling=None,
        )
        for name, counterpart in _COUNTERPARTS.items()
    ),
    *(
        OpDefinition(
            name=name,
            format=Format(conversion("input")),
            effects="pure",
            infer=cannot_infer,
            verify=_verify_cast,
            meaning=_cast,
            spelling=None,
        )
        for name in ("index.casts", "index.castu")
    ),
    OpDefinition(
        name="index.cmp",
        format=Format(
            *(" ", word("pred"), "(", operand("lhs"), ", ", operand("rhs"), ")", attributes(), *_INDICES),
            to_generic=lambda op: op.changed(pred=Text(f"#index<cmp_predicate {op.keyword('pred')}>")),
            from_generic=_name_predicate,
        ),
        effects="pure",
        infer=infer_by(lambda _: BOOL),
        verify=_verify_cmp,
        meaning=lambda op, _: [compared_numbers(op.keyword("pred"), *op.operands)],
        spelling=None,
    ),
    OpDefinition(
        name="index.constant",
        format=Format(
            attributes(),
            " ",
            attribute("value"),
            to_generic=lambda op: op.changed(value=Text(f"{op.index('value')} : index")),
        ),
        effects="pure",
        infer=infer_by(lambda _: INDEX),
        verify=_verify_constant,
        meaning=lambda op, _: [Number(INDEX, (op.get("value", int) + 2**63) % 2**64 - 2**63)],
        spelling=None,
    ),
    OpDefinition(
        name="index.bool.constant",
        format=Format(attributes(), " ", attribute("value")),
        effects="pure",
        infer=infer_by(lambda _: BOOL),
        verify=partial(_verify_on_indices, BOOL),
        meaning=lambda op, _: [Number(BOOL, int(op.get("value", bool)))],
        spelling=None,
    ),
    OpDefinition(
        name="index.sizeof",
        format=Format(attributes()),
        effects="pure",
        infer=infer_by(lambda _: INDEX),
        verify=partial(_verify_on_indices, INDEX),
        meaning=_size_of,
        spelling=None,
    ),
)
