"""An op's format: one description from which its custom and generic forms are both read and printed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from rewrite_core.ir.definition import Slot
from rewrite_core.ir.instance import Instance
from rewrite_core.syntax.op_reader import OpReader

if TYPE_CHECKING:
    from rewrite_core.syntax.printer import Printer

SEGMENT_SIZES = ("operandSegmentSizes", "operand_segment_sizes")


class Stored(NamedTuple):
    """An inherent attribute: the field `name`, which the generic form stores under the first of `keys`.

    A `mixed` one is an array with a marker for each operand of the slot of the same name. The form `array` is
    written `array<i64: 1, 2>`, `unit` as its bare key, and `plain` as any attribute is.
    """

    name: str
    form: Literal["plain", "array", "mixed", "unit"] = "plain"
    keys: tuple[str, ...] = ()

    @property
    def all_keys(self) -> tuple[str, ...]:
        return self.keys or (self.name,)


@dataclass(frozen=True)
class Directive:
    """One piece of a custom form. `directives.py` has the usual ones, and a dialect may make its own."""

    read: Callable[[OpReader], None]
    write: Callable[[Instance, Printer], str]
    slots: tuple[Slot, ...] = ()
    stored: tuple[Stored, ...] = ()


def literal(text: str) -> Directive:
    """Printed as it is, and read token by token."""
    tokens = text.split()

    def read(reader: OpReader) -> None:
        for token in tokens:
            reader.cursor.expect(token)

    return Directive(read, lambda _op, _printer: text)


def sequence(*parts: Directive | str) -> Directive:
    directives = [literal(part) if isinstance(part, str) else part for part in parts]
    readers = [directive.read for directive in directives]

    def read(reader: OpReader) -> None:
        for read_part in readers:
            read_part(reader)

    def write(op: Instance, printer: Printer) -> str:
        return "".join([directive.write(op, printer) for directive in directives])

    slots = tuple(slot for directive in directives for slot in directive.slots)
    return Directive(read, write, slots, tuple(stored for directive in directives for stored in directive.stored))


class Format:
    """The parts follow the op's name, so the first usually starts with a space.

    `order` lists the slots as the generic form has its operands, where the custom form has another order.
    `from_generic` makes the fields of the generic form like those of the custom one, where they still differ,
    and `to_generic` does the reverse for printing.
    `respell` changes the fields for the version being printed, or raises `InvalidError` if that cannot say them.
    With `even_slots`, all slots have equally many operands, so the generic form needs no segment sizes.
    `printed` is "generic" where the parts only read.
    `unreadable` is what to report when the text does not fit; the op then stays opaque.
    """

    def __init__(
        self,
        *parts: Directive | str,
        order: Sequence[str] = (),
        from_generic: Callable[[OpReader], None] | None = None,
        to_generic: Callable[[Instance], Instance] | None = None,
        respell: Callable[[Instance, Printer], Instance] | None = None,
        even_slots: bool = False,
        printed: Literal["as read", "generic"] = "as read",
        unreadable: Literal["error", "warning", "nothing"] = "error",
    ) -> None:
        whole = sequence(*parts)
        self.read, self.write, self.stored = whole.read, whole.write, whole.stored
        slots = {slot.name: slot for slot in whole.slots}
        self.slots = tuple(slots[name] for name in order or slots)
        # Any other attribute is discardable, and must not pass for a field. A format that only reads lists none.
        keys = (*(key for stored in self.stored for key in stored.all_keys), *SEGMENT_SIZES)
        self.inherent = None if printed == "generic" else frozenset(keys)
        self.respell, self.even_slots, self.printed = respell, even_slots, printed
        self.from_generic, self.to_generic, self.unreadable = from_generic, to_generic, unreadable
