"""The valid types, and the reassociation, for an op that the verifier rejects."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from rewrite_core.advice.shapes import reassociation_between
from rewrite_core.algebra.geometry import show_groups
from rewrite_core.ir.errors import InvalidError, NotModelledError
from rewrite_core.ir.operation import Span
from rewrite_core.ir.types import Type
from rewrite_core.syntax.document import Document
from rewrite_core.syntax.parsed import Repairable
from rewrite_core.syntax.printer import Printer


class Repair(NamedTuple):
    label: str
    span: Span
    text: str
    derivation: list[str]
    type: Type | None = None  # the result's new type


def repairs(broken: Repairable, document: Document) -> list[Repair]:
    found: list[Repair] = []
    for proposals in (_valid_types(broken, document.printer_for(broken.op)), _valid_reassociation(broken)):
        with suppress(InvalidError, NotModelledError):
            found += proposals
    return found


def _valid_types(broken: Repairable, printer: Printer) -> Iterator[Repair]:
    op, span = broken.instance, broken.op.spans.get("result 0")
    if not span or any(use.type_span == span for use in broken.op.operands):  # an operand's type is not ours to change
        return
    for types, derivation, remark in op.definition.infer(op):
        if len(types) == 1 and types != op.result_types:
            op.definition.verify(replace(op, result_types=types))
            spelled = printer.type(types[0])
            label = f"Use {spelled} ({remark})" if remark else f"Use {spelled}"
            yield Repair(label, span, broken.joint + spelled, list(derivation), types[0])


def _valid_reassociation(broken: Repairable) -> Iterator[Repair]:
    op, span = broken.instance, broken.op.spans.get("reassociation")
    if not span or not op.type.ranked:
        return
    large, small = sorted((op.value("source").type.dims, op.type.dims), key=len, reverse=True)
    groups = reassociation_between(large, small)
    if groups is not None and groups != op.fields["reassociation"]:
        op.definition.verify(op.changed(reassociation=groups))
        yield Repair(f"Use the reassociation {show_groups(groups)}", span, show_groups(groups), [])
