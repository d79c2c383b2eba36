"""Prints ops as LLVM 22 does."""

from collections.abc import Sequence

from rewrite_core.algebra.geometry import show_groups
from rewrite_core.algebra.notation import show, show_list
from rewrite_core.ir.ops import (
    Collapse,
    Constant,
    Derived,
    Dim,
    Empty,
    Expand,
    Insert,
    Number,
    Slice,
    TensorReshape,
    Transpose,
    Value,
    Windowed,
    op_name,
)
from rewrite_core.ir.types import Static


def print_op(op: Value, attributes: str = "") -> str:
    name = op_name(op)
    operands, types = _parts(op, name)
    # In these ops, other attributes have no place before the colon.
    extra = f" {attributes}" if attributes and name not in ("arith.constant", "vector.extract_strided_slice") else ""
    return f"{op.name} = {name}{operands}{extra} : {types}"


def _window(op: Windowed) -> str:
    return " ".join(show_list(part[field] for part in op.window) for field in range(3))


def _position(op: Windowed) -> str:
    return show_list(part.offset for part in op.window[: len(op.window) - len(op.kept)])


def _parts(op: Value, name: str) -> tuple[str, str]:
    match op:
        case Empty():
            sizes = (show(size) for size, declared in zip(op.sizes, op.type.dims, strict=True) if declared is None)
            return f"({', '.join(sizes)})", str(op.type)
        case Constant():
            return f" dense<{_nested(op.elements, op.type.dims)}>", str(op.type)
        case Number():
            return f" {show(op.index)}", str(op.type)
    if not isinstance(op, Derived):
        return "", str(op.type)
    source, before = f" {op.source.name}", op.source.type
    match op:
        case Slice() if name == "vector.extract":
            return source + _position(op), f"{op.type} from {before}"
        case Slice() if name == "vector.extract_strided_slice":
            offsets, strides = show_list(part.offset for part in op.window), [1] * len(op.window)
            return (
                f"{source} {{offsets = {offsets}, sizes = {list(op.type.dims)}, strides = {strides}}}",
                f"{before} to {op.type}",
            )
        case Slice():
            return source + _window(op), f"{before} to {op.type}"
        case Insert():
            place = (
                f", {op.dest.name} {_position(op)}" if name == "vector.insert" else f" into {op.dest.name}{_window(op)}"
            )
            return source + place, f"{before} into {op.type}"
        case Expand() | Collapse():
            sizes_text = f" output_shape {show_list(op.output_shape)}" if isinstance(op, Expand) else ""
            return f"{source} {show_groups(op.groups)}{sizes_text}", f"{before} into {op.type}"
        case TensorReshape():
            return f"{source}({op.shape_operand.name})", f"({before}, {op.shape_operand.type}) -> {op.type}"
        case Dim():
            return f"{source}, {show(op.position)}", str(before)
    return source + (f", {list(op.permutation)}" if isinstance(op, Transpose) else ""), f"{before} to {op.type}"


def _nested(elements: Sequence[str], dims: Sequence[Static]) -> str:
    if len(elements) <= 1:
        return "".join(elements)
    for size in reversed(dims):
        step = size or 1
        elements = [f"[{', '.join(elements[start : start + step])}]" for start in range(0, len(elements), step)]
    return elements[0]
