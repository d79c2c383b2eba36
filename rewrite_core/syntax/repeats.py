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
    """Shares the ops that are static and pure, and whose regions use no value from outside."""

    def __init__(self, values: Mapping[Site, Value]) -> None:
        self._values = values
        self._form_numbers: dict[Hashable, int] = {}
        self._forms: dict[Operation, int | None] = {}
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
            self._forms[written] = form and self._form_numbers.setdefault(form, len(self._form_numbers))
        number = self._forms[written]
        return None if number is None else (number, *stand_ins(operands))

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


def _form(op: Operation) -> tuple[Hashable, ...] | None:
    """All of an op but its names. Types count with their spelling, in which a repeat is printed."""
    types = op.result_types or ()
    key: list[Hashable] = [op.name, op.generic, op.result_types, *map(str, types)]
    uses = {use.start: (number, use.type, use.type_span is None) for number, use in enumerate(op.operands)}
    for name, field in op.fields.items():
        entries = field if type(field) is tuple else (field,)
        key.append((name, *[uses.get(e.start) if type(e) is Use else e for e in entries]))
    return tuple(key) if not op.regions or _add_regions(op, key) else None


def _add_regions(op: Operation, key: list[Hashable]) -> bool:
    """Only bodies of plain scalar arithmetic are shared, since a shared body's ops are not listed again."""
    numbers: dict[Site, int] = {}
    for region in op.regions:
        for block in region.blocks:
            key.append(tuple([parameter.type for parameter in block.parameters]))
            numbers.update({parameter.site: len(numbers) + n for n, parameter in enumerate(block.parameters)})
            for inner in block.operations:
                types = [*(inner.result_types or ()), *(use.type for use in inner.operands)]
                if not inner.definition or inner.regions or not types:
                    return False
                if any(type_ and (type_.kind != "scalar" or type_ == INDEX) for type_ in types):
                    return False
                key.append((inner.name, len(inner.results), *types))
                for name, field in inner.fields.items():
                    entries = field if type(field) is tuple else (field,)
                    if any(isinstance(entry, Use) and entry.site not in numbers for entry in entries):
                        return False
                    key.append((name, *[(numbers[e.site],) if isinstance(e, Use) else e for e in entries]))
                numbers.update({site: len(numbers) + n for n, site in enumerate(inner.results)})
    return True
