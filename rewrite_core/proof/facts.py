"""What may be taken as true of a value that is not poison."""

from collections.abc import Iterable, Iterator

from rewrite_core.algebra.conditions import Condition, at_least
from rewrite_core.algebra.facts import Facts
from rewrite_core.ir.composite import Composite
from rewrite_core.ir.graph import nearby
from rewrite_core.ir.primitives import Insert, Value

FACT_HOPS = 3


def _conditions(values: Iterable[Value]) -> Iterator[Condition]:
    for value in values:
        yield value.defined
        yield from (at_least(size, 0) for size in value.shape if not isinstance(size, int) or size < 0)


def facts_of(values: Iterable[Value]) -> Facts:
    """What holds where none of the values is poison."""
    return Facts(_conditions(values))


def relied_on(op: Value, hops: int = FACT_HOPS) -> list[Value]:
    """The op, and the values near it that would make it wholly poison if they were. Nearest first."""
    return nearby(op, hops, lambda value: value.strict_operands)


def sizes_read(values: list[Value], hops: int) -> Iterator[Condition]:
    """An op reads the dynamic sizes even of an operand whose elements it may not use, so those must be consistent."""
    seen, level = set(values), values
    for _ in range(hops):
        readers = (value for value in level if isinstance(value, (Insert, Composite)) or value.strict_operands)
        level = [o for value in readers for o in value.operands if o not in seen and None in o.type.dims]
        seen.update(level)
        for operand in level:
            yield from (need.condition for need in operand.open_requirements if need.about == "size")


def facts_at(op: Value, hops: int = FACT_HOPS, base: Facts | None = None) -> Facts:
    """What holds where the op is not wholly poison. An operand that only some elements come from gives no bounds."""

    def conditions() -> Iterator[Condition]:
        values = relied_on(op, hops)
        yield from _conditions(values)
        yield from sizes_read(values, hops)

    return Facts(conditions(), base)
