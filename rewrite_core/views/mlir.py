"""The steps of an expression as one function on memrefs."""

import re
from collections.abc import Sequence

from rewrite_core.algebra.index import symbols_in
from rewrite_core.chain.function import FunctionWriter
from rewrite_core.dialects import DEFINITIONS
from rewrite_core.ir.composite import compose
from rewrite_core.ir.graph import cone, with_operands
from rewrite_core.ir.primitives import Allocation, Unknown, Value, View
from rewrite_core.ir.types import INDEX
from rewrite_core.views.memrefs import Copy
from rewrite_core.views.step import ArrayStep, spell_condition

_NOT_FOR_A_COMMENT = re.compile(r"[^ -~…]|(?<=-)-")  # `// -----` would split the file


def write_steps(steps: Sequence[ArrayStep]) -> str:
    """Each name is an argument. The results are the arrays that no step works on, short of one that raises."""
    done = [step for step in steps if not step.always_raises]
    if not done:
        return ""
    symbols = symbols_in(index for op in cone(step.array for step in done) for index in op.indices)
    sites = [symbol.site for symbol in sorted(symbols, key=lambda symbol: symbol.order) if symbol.site]
    function = FunctionWriter("views", (site.name[1:] for site in sites))
    for site in sites:
        function.declare(site, INDEX)
    named: dict[Value, Value] = {}
    for step in steps:
        function.lines.append(f"// {_NOT_FOR_A_COMMENT.sub('?', step.code + _remark(step))}")
        for op in () if step.always_raises else cone([step.array], lambda value: value not in named):
            named[op] = _write(with_operands(op, named), function)
    operands = {step.previous for step in done}
    return function.text([named[step.array] for step in done if step not in operands])


def _remark(step: ArrayStep) -> str:
    if step.always_raises:
        return " raises an error"
    if step.kind == "error":
        return f" raises an error unless {spell_condition(step.condition)}"
    return " copies" if step.kind == "copy" else ""


def _write(op: Value, function: FunctionWriter) -> Value:
    if isinstance(op, Copy):
        buffer = _allocate(op, function)
        function.write(compose(DEFINITIONS["memref.copy"], (), source=op.original, target=buffer))
        return buffer
    if isinstance(op, Allocation) and None in op.type.dims:
        return _allocate(op, function)
    if isinstance(op, (Allocation, Unknown)):
        return function.argument(op.type, "v")
    if isinstance(op, View):
        strides, offset = op.placement
        cast = DEFINITIONS["memref.reinterpret_cast"]
        return function.write(compose(cast, source=op.source, offsets=(offset,), sizes=op.sizes, strides=strides))
    return function.write(op)


def _allocate(op: Allocation, function: FunctionWriter) -> Value:
    sizes = tuple(size for size in op.sizes if not isinstance(size, int))
    return function.write(compose(DEFINITIONS["memref.alloc"], [op.type], dynamicSizes=sizes))
