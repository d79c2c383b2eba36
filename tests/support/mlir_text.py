"""The pieces of MLIR text, and the shape arithmetic, that the generators and the oracles share. No product code."""

import math


def spelled(number):
    """Anything but an `int` is dynamic."""
    return str(number) if isinstance(number, int) else "?"


def shaped(kind, dims, element="f32", layout=None):
    """`layout` is a memref's strides and offset."""
    strided = f", strided<{listed(map(spelled, layout[0]))}, offset: {spelled(layout[1])}>" if layout else ""
    return f"{kind}<{''.join(f'{spelled(size)}x' for size in dims)}{element}{strided}>"


def listed(entries):
    return f"[{', '.join(map(str, entries))}]"


def window_lists(window):
    """The offsets, sizes and strides of a slice that has those three numbers for each dim."""
    return " ".join(map(listed, zip(*window, strict=True)))


def dim_names(dims):
    return f"({', '.join('0' if dim is None else f'd{dim}' for dim in dims)})"


def selecting(rank, dims):
    """The map whose results are these dims, with 0 for each None."""
    return f"affine_map<{dim_names(range(rank))} -> {dim_names(dims)}>"


def joining(rank, dim):
    """The reassociation of `rank` dims that joins only `dim` and the next."""
    return [[n, n + 1] if n == dim else [n] for n in range(rank) if n != dim + 1]


def row_major(shape):
    return [math.prod(shape[dim + 1 :]) for dim in range(len(shape))]


def with_gaps(strides, shape):
    """A number for each None that leaves a gap, so that nothing is contiguous by luck."""
    strides, span = list(strides), 1
    for dim in reversed(range(len(shape))):
        if strides[dim] is None:
            strides[dim] = span + 1
        span = max(span, abs(strides[dim]) * shape[dim])
    return strides


def function(arguments, result, *lines):
    """The lines define `%r`, if there is a result."""
    ending = f"return %r : {result}" if result else "return"
    return "\n".join([f"func.func @f({arguments}) -> ({result}) {{", *lines, ending, "}"])


class FunctionText:
    """A function that is being written."""

    def __init__(self):
        self.parameters, self.lines = [], []

    def parameter(self, type_):
        self.parameters.append(f"%a{len(self.parameters)}: {type_}")
        return f"%a{len(self.parameters) - 1}"

    def emit(self, op):
        self.lines.append(f"%v{len(self.lines)} = {op}")
        return f"%v{len(self.lines) - 1}"
