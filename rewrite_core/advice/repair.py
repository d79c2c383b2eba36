"""The valid types, and the reassociation, for an op that the verifier rejects."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from rewrite_core.advice.shapes import reassociation_between
from rewrite_core.algebra.geometry import show_groups
from rewrite_core.ir.errors import InvalidError, NotModelledError
from rewrite_core.ir.operation import Span
from rewrite_core.syntax.parsed import Repairable


class Repair(NamedTuple):
    label: str
    span: Span
    text: str
    derivation: list[str]


def repairs(broken: Repairable) -> list[Repair]:
    found: list[Repair] = []
    for propose in (_valid_types, _valid_reassociation):
        with suppress(InvalidError, NotModelledError):
            found += propose(broken)
    return found


def _valid_types(broken: Repairable) -> Iterator[Repair]:
    op, span = broken.instance, broken.op.spans.get("result 0")
    if not span or any(use.type_span == span for use in broken.op.operands):  # an operand's type is not ours to change
        return
    for types, derivation, remark in op.definition.infer(op):
        if len(types) == 1 and types != op.result_types:
            op.definition.verify(replace(op, result_types=types))
            label = f"Use {types[0]} ({remark})" if remark else f"Use {types[0]}"
            yield Repair(label, span, f"{broken.joint}{types[0]}", list(derivation))


def _valid_reassociation(broken: Repairable) -> Iterator[Repair]:
    op, span = broken.instance, broken.op.spans.get("reassociation")
    if not span or not op.type.ranked:
        return
    large, small = sorted((op.value("source").type.dims, op.type.dims), key=len, reverse=True)
    groups = reassociation_between(large, small)
    if groups is not None and groups != op.fields["reassociation"]:
        op.definition.verify(op.changed(reassociation=groups))
        yield Repair(f"Use the reassociation {show_groups(groups)}", span, show_groups(groups), [])
