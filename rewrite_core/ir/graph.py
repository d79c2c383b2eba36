"""Walks over the graph of ops, without recursion: a chain can be thousands of ops long."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from rewrite_core.algebra.geometry import as_integers
from rewrite_core.ir.primitives import Value
from rewrite_core.ir.primitives.value import IndexMap, OperandMap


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


def with_numbers(op: Value, operands: OperandMap, number: IndexMap) -> Value:
    """The same op with numbers for its symbols. Where that settles its shape, its type says so, `vscale` included."""
    copy, type_ = op.mapped(operands, number), op.type
    is_open = type_.ranked and (None in type_.dims or type_.scalable)
    sizes = as_integers([number(size) for size in op.shape]) if is_open else None
    return copy if sizes is None else replace(copy, type=replace(type_, dims=tuple(sizes), scalable=(), spelling=""))


def strict_cone(root: Value) -> list[Value]:
    """`root` and the values that make it wholly poison if they are, operands first."""
    return cone([root], operands=lambda value: value.strict_operands)


def nearby(root: Value, hops: int, operands: Callable[[Value], tuple[Value, ...]] = _operands) -> list[Value]:
    """`root` and the values at most `hops` operands above it, nearest first."""
    found, level = {root: None}, [root]
    for _ in range(hops):
        level = [operand for value in level for operand in operands(value) if operand not in found]
        found.update(dict.fromkeys(level))
    return list(found)
