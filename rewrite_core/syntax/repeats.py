"""Recognises an op that repeats an earlier one on other values, so that it is verified and given a meaning once."""

from collections.abc import Hashable

from rewrite_core.algebra.site import Site
from rewrite_core.ir.composite import stand_in
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.operation import Operation, Use
from rewrite_core.ir.primitives import Value
from rewrite_core.ir.types import INDEX


def repeat_key(op: Operation, instance: Instance) -> Hashable | None:
    """None for an op on dynamic values or on memory, and for one whose regions use values from outside."""
    if op.effects not in ("pure", "writes") or len(op.results) != 1:
        return None
    key: list[Hashable] = [op.name, op.result_types]
    operands: dict[Value, int] = {}
    for name, field in instance.fields.items():
        if not isinstance(op.fields[name], Use | tuple):
            key += name, field
            continue
        key.append(name)
        for entry, written in zip(*_entries(field, op.fields[name]), strict=True):
            if not isinstance(written, Use):
                key.append(entry)
            elif isinstance(entry, Value) and (tag := stand_in(entry)) is not None:
                key.append((tag, operands.setdefault(entry, len(operands))))
            else:
                return None
    return tuple(key) if not op.regions or _add_regions(op, key) else None


def _entries(field: object, written: object) -> tuple[tuple[object, ...], tuple[object, ...]]:
    if isinstance(field, tuple) and isinstance(written, tuple) and not isinstance(written, Use):
        return field, written
    return (field,), (written,)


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
