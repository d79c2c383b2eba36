"""The `kind` with which a vector op combines values, and the arithmetic behind it."""

import re

from rewrite_core.dialects.lifting import spread
from rewrite_core.dialects.linalg.scalars import apply_op, convert
from rewrite_core.dialects.operands import element_bits, is_float
from rewrite_core.ir.attributes import Text
from rewrite_core.ir.errors import NotModelledError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Apply, Constant, Reduce, Select, Value, gather, position
from rewrite_core.ir.types import Type
from rewrite_core.syntax.format import Directive, Stored
from rewrite_core.syntax.op_reader import OpReader

_INTEGER_KINDS = {"add": "addi", "mul": "muli", "and": "andi", "or": "ori", "xor": "xori"}
_INTEGER_KINDS |= {kind: kind for kind in ("minui", "minsi", "maxui", "maxsi")}
_FLOAT_KINDS = {"add": "addf", "mul": "mulf", "minf": "minnumf", "maxf": "maxnumf"}  # the last two up to LLVM 17
_FLOAT_KINDS |= {kind: kind for kind in ("minnumf", "maxnumf", "minimumf", "maximumf")}
# Combining with these changes nothing. The other kinds are unchanged by a value that they have seen already.
_NEUTRAL = {"addi": "0", "xori": "0", "muli": "1", "addf": "-0.0", "mulf": "1.0"}
_KIND = re.compile(r'(?:#vector\.kind)?<\s*(\w+)\s*>|"(\w+)"')


def _read_kind(reader: OpReader) -> None:
    found = reader.cursor.take(_KIND, "a kind such as <add>")
    reader.fields["kind"] = Text(f"#vector.kind<{found[1] or found[2]}>")


KIND = Directive(_read_kind, lambda op, _: f"<{op.keyword('kind')}>", (), (Stored("kind"),))


def _arith_name(kind: str, type_: Type) -> str | None:
    if is_float(type_):
        return _FLOAT_KINDS.get(kind)
    return _INTEGER_KINDS.get(kind) if type_.integer_bits else None


def verify_kind(op: Instance, type_: Type) -> None:
    kind = op.keyword("kind", "add")
    require(_arith_name(kind, type_), f"the kind {kind} cannot combine elements of type {type_.element}")


def combined(kind: str, left: Value, right: Value) -> Apply:
    name = _arith_name(kind, left.type)
    require(name, f"the kind {kind} on {left.type.element} is not modelled", NotModelledError)
    result = apply_op(f"arith.{name}", left.type.element, left, right)
    assert isinstance(result, Apply)
    return result


def widened(value: Value, like: Type) -> Value:
    """With the element type of `like`. Integers count as signed."""
    if value.type.element == like.element:
        return value
    ours, theirs = element_bits(value.type), element_bits(like)
    widens = ours and theirs and ours < theirs and is_float(value.type) == is_float(like) and like.element != "index"
    require(widens, f"summing {value.type.element} into {like.element} is not modelled", NotModelledError)
    return convert(value, like.element)


def neutral(kind: str, type_: Type) -> Value | None:
    literal = _NEUTRAL.get(_arith_name(kind, type_) or "")
    return Constant(type_.scalar, (literal,)) if literal else None


def folded(op: Instance, terms: Value, initial: Value, mask: Value | None) -> Value:
    """Combines the trailing dims of `terms` into `initial`, but for the terms that `mask` turns off."""
    kind = op.keyword("kind", "add")
    if mask:
        if scalar := neutral(kind, terms.type):
            harmless = spread(scalar, terms.shape)
        else:
            harmless = gather(initial, terms.shape, position(len(initial.shape)))
        terms = Select(terms.type, mask, terms, harmless)
    return Reduce(op.type, combined(kind, terms, terms).function, terms, initial)
