"""Recognises an op that repeats an earlier one on other values, so that it is verified and given a meaning once."""

from collections.abc import Hashable, Mapping

from rewrite_core.algebra.site import Site
from rewrite_core.ir.composite import Composite
from rewrite_core.ir.control import Statement
from rewrite_core.ir.operation import Operation, Use
from rewrite_core.ir.primitives import Value
from rewrite_core.ir.primitives.value import stand_ins
from rewrite_core.ir.types import INDEX


class Repeats:
    """Shares the ops that are static and pure. What their regions use from outside must be the very same values."""

    def __init__(self, values: Mapping[Site, Value]) -> None:
        self._values = values
        self._form_numbers: dict[Hashable, int] = {}
        self._forms: dict[Operation, tuple[int, list[int]] | None] = {}
        self._firsts: dict[Hashable, Statement] = {}

    def key(self, op: Operation) -> Hashable | None:
        """None for an op that can be no repeat."""
        if op.effects not in ("pure", "writes") or len(op.results) != 1:
            return None
        operands = []
        for use in op.operands:
            value = self._values.get(use.site)
            if value is None or value.stand_in is None:
                return None
            operands.append(value)
        written = op.original or op
        if written not in self._forms:
            form = _form(written)
            self._forms[written] = form and (self._form_numbers.setdefault(form[0], len(self._form_numbers)), form[1])
        if not (known := self._forms[written]):
            return None
        number, outer_uses = known
        inner_uses = [use for inner in op.inner for use in inner.operands] if outer_uses else []
        return number, *stand_ins(operands), *[inner_uses[place].site for place in outer_uses]

    def remember(self, key: Hashable, statement: Statement) -> None:
        value = statement.value
        if value and (value.shape or isinstance(value, Composite)) and not statement.actions and value.model:
            self._firsts[key] = statement

    def repeat(self, key: Hashable, op: Operation, memory: Value) -> Statement | None:
        if not (first := self._firsts.get(key)):
            return None
        assert first.value
        assert first.instance
        values = self._values
        operands = {values[old.site]: values[new.site] for old, new in zip(first.op.operands, op.operands, strict=True)}
        value = first.value.repeated(operands, op.results[0])
        instance = value.op if isinstance(value, Composite) else first.instance.repeated(operands)
        return Statement(op, instance, (value,), (), memory, value)


def _form(op: Operation) -> tuple[Hashable, list[int]] | None:
    """All of an op but its names; and which of the uses in its regions, counted in text order, are of outer values.

    Types count with their spelling, in which a repeat is printed. Only bodies of plain scalar arithmetic are shared,
    since a shared body's ops are not listed again.
    """
    key: list[Hashable] = [*map(str, op.result_types or ()), *_parts(op)]
    numbers: dict[Site, int] = {}
    used: list[int | None] = []
    for block in (block for region in op.regions for block in region.blocks):
        key.append(tuple([parameter.type for parameter in block.parameters]))
        numbers.update({parameter.site: len(numbers) + n for n, parameter in enumerate(block.parameters)})
        for inner in block.operations:
            if not _is_scalar_arithmetic(inner):
                return None
            key += _parts(inner)
            used += [numbers.get(use.site) for use in inner.operands]
            numbers.update({site: len(numbers) + n for n, site in enumerate(inner.results)})
    return (*key, tuple(used)), [place for place, number in enumerate(used) if number is None]


def _parts(op: Operation) -> list[Hashable]:
    """A use counts by its place among the operands."""
    uses = {use.start: (number, use.type, use.type_span is None) for number, use in enumerate(op.operands)}
    parts: list[Hashable] = [op.name, op.generic, op.result_types, len(op.results), len(op.regions)]
    for name, field in op.fields.items():
        entries = field if type(field) is tuple else (field,)
        parts.append((name, entries is field, *[uses.get(e.start) if type(e) is Use else e for e in entries]))
    return parts


def _is_scalar_arithmetic(op: Operation) -> bool:
    types = [*(op.result_types or ()), *(use.type for use in op.operands)]
    is_scalar = not any(type_ and (type_.kind != "scalar" or type_ == INDEX) for type_ in types)
    return bool(op.definition and types and is_scalar and not op.regions)
