"""What the definitions of several dialects share."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal

from rewrite_core.ir.definition import Context, Inferred, OpDefinition, Slot, no_results
from rewrite_core.ir.errors import InvalidError, NotModelledError, WrongTypeError
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Value
from rewrite_core.ir.types import Static, Type
from rewrite_core.syntax.directives import attributes, operands, optional, type_of
from rewrite_core.syntax.format import Directive, Format, Stored
from rewrite_core.syntax.op_reader import OpReader


def require_kind(type_: Type, kind: str, ranked: bool = True) -> Type:
    if type_.kind != kind or (ranked and not type_.ranked):
        wanted = f"a ranked {kind}" if ranked else f"a {kind}"
        hint = f"; {type_} is not defined, so paste its line too" if type_.is_undefined_alias else ""
        raise InvalidError(f"it takes {wanted}, not {type_}{hint}")
    return type_


def require_known(*types: Type) -> None:
    """For an op that may as well stay opaque where the line that defines an alias was not pasted."""
    if undefined := next((type_ for type_ in types if type_.is_undefined_alias), None):
        raise NotModelledError(f"{undefined} is not defined")


def require_result(op: Instance, wanted: Type) -> None:
    if op.type != wanted:
        raise WrongTypeError(f"the result has type {wanted}, not {op.type}")


def may_be_equal(left: Sequence[Static], right: Sequence[Static]) -> bool:
    """Whether two shapes differ only where one has a `?`."""
    return len(left) == len(right) and all(None in (a, b) or a == b for a, b in zip(left, right, strict=True))


def always_valid(_: Instance) -> None:
    """For an op whose format says all."""


def infer_by(find: Callable[[Instance], Type]) -> Callable[[Instance], Iterable[Inferred]]:
    """For an op that has just one valid result type."""
    return lambda op: [Inferred((find(op),))]


def does_nothing(_op: Instance, _context: Context) -> Sequence[Value]:
    return ()


def read_only(read: Callable[[OpReader], None], *slots: Slot, stored: tuple[Stored, ...] = ()) -> Directive:
    """For a format that is printed only in generic form."""
    return Directive(read, lambda _op, _printer: "", slots, stored)


def terminator(name: str, unreadable: Literal["error", "warning", "nothing"] = "error") -> OpDefinition:
    """An op that hands its operands to the op around it, as the `results` of its `Body`."""
    values = operands("operands")
    spaced = Directive(values.read, lambda op, printer: f" {values.write(op, printer)}".rstrip(), values.slots)

    def read_types(reader: OpReader) -> None:
        if reader.fields["operands"]:
            reader.cursor.expect(":")
            type_of("operands").read(reader)

    types = Directive(read_types, optional("operands", " : ", type_of("operands")).write)
    return OpDefinition(
        name=name,
        format=Format(attributes(), spaced, attributes(), types, unreadable=unreadable),
        effects="ends",
        infer=no_results,
        verify=always_valid,
        meaning=does_nothing,
        spelling=None,
    )
