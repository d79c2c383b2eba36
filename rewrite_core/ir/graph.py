"""Walks over the graph of ops, without recursion: a chain can be thousands of ops long."""

from collections.abc import Callable, Iterable, Mapping

from rewrite_core.ir.primitives import Value


def _operands(value: Value) -> tuple[Value, ...]:
    return value.operands


def cone(
    roots: Iterable[Value],
    include: Callable[[Value], bool] = lambda _: True,
    operands: Callable[[Value], tuple[Value, ...]] = _operands,
) -> list[Value]:
    """The included values that the roots depend on, operands first. The walk stops at any other value."""
    ordered: list[Value] = []
    seen: set[Value] = set()
    stack = [(root, False) for root in reversed(list(roots))]
    while stack:
        value, finished = stack.pop()
        if finished:
            ordered.append(value)
        elif value not in seen and include(value):
            seen.add(value)
            stack.append((value, True))
            stack += [(operand, False) for operand in reversed(operands(value))]
    return ordered


def new_ops(root: Value) -> list[Value]:
    """The ops under `root` that are not in the program yet."""
    return cone([root], lambda value: value.site is None)


def with_operands(op: Value, replacements: Mapping[Value, Value]) -> Value:
    """The same op, on the replacement of each operand that has one."""
    return op.mapped(lambda operand: replacements.get(operand, operand), lambda index: index)


def nearby(root: Value, hops: int) -> list[Value]:
    """`root` and the values at most `hops` operands above it, nearest first."""
    found, level = {root: None}, [root]
    for _ in range(hops):
        level = [operand for value in level for operand in value.operands if operand not in found]
        found.update(dict.fromkeys(level))
    return list(found)
