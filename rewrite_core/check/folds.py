"""Ops that are spelled in two ways get one, so that the prover finds them equal."""

from dataclasses import replace

from rewrite_core.check.graph import Graph
from rewrite_core.ir.primitives import Apply, Broadcast, Constant, Gather, Number, Reduce, Value, position
from rewrite_core.proof import literals

# The right operand with which a function gives its left one.
_NEUTRAL = {
    **dict.fromkeys(("addi", "subi", "ori", "xori", "shli", "shrsi", "shrui"), "0"),
    **dict.fromkeys(("muli", "divsi", "divui", "floordivsi", "ceildivsi"), "1"),
    "andi": "-1",
    "addf": "-0.0",
    "subf": "0.0",
    "mulf": "1.0",
    "divf": "1.0",
}


def folded(graph: Graph, node: Value) -> Value:
    """The graph's value for an op on the graph's values."""
    if isinstance(node, Reduce) and all(size == 1 for size in node.reduced_sizes) and node.defined is True:
        first = (*position(len(node.shape)), *(0 for _ in node.reduced_sizes))
        only = Gather(replace(node.type, element=node.source.type.element), node.source, node.shape, first)
        node = Apply(node.type, node.function, (node.initial, graph.intern(only)), site=node.site)
    if isinstance(node, Apply) and node.defined is True and (kept := _kept_argument(node)):
        return kept
    return graph.intern(node)


def _kept_argument(node: Apply) -> Value | None:
    """A flag such as `nnan` may make poison of what the argument holds, so only plain functions fold."""
    neutral = _NEUTRAL.get(node.function.name.removeprefix("arith."))
    if neutral is None or node.function.options or len(node.arguments) != 2:
        return None
    left, right = node.arguments
    wanted = literals.canonical(neutral, node.type.element)
    if _splat_literal(right) == wanted:
        return left
    return right if node.function.commutative and _splat_literal(left) == wanted else None


def _splat_literal(value: Value) -> str | None:
    while isinstance(value, Broadcast) and value.defined is True:
        value = value.source
    if isinstance(value, Number) and isinstance(value.index, int) and value.needs is True:
        return str(value.index)
    return value.elements[0] if isinstance(value, Constant) and value.is_splat else None
