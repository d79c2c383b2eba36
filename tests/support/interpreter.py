"""Runs MLIR text on NumPy arrays. It shares no code with the product, and reads one op a line in custom syntax.

A tensor or vector holds distinct numbers; a memref holds its addresses. `"test.use"(...)` records what it is given.
"""

import ast
import itertools
import math
import operator
import re

import numpy as np

from tests.support.mlir_text import row_major, with_gaps

UNSPECIFIED = -1
BUFFER_SPACING = 10**9


class UndefinedError(Exception):
    pass


def require(condition, what):
    if not condition:
        raise UndefinedError(what)


def dims_of(type_):
    found = re.match(r"(?:tensor|memref|vector)<((?:(?:\d+|\?)x)*)", type_)
    return [None if size == "?" else int(size) for size in found[1].split("x")[:-1]] if found else []


def layout_of(type_, shape):
    if found := re.search(r"strided<\[(.*?)\](?:, offset: (\S+?))?>", type_):
        *strides, offset = [None if n == "?" else int(n) for n in [*re.findall(r"[-\d?]+", found[1]), found[2] or "0"]]
        return strides, offset
    return row_major(shape), 0


def addresses(shape, strides, offset):
    grid = np.indices(shape, dtype=np.int64, sparse=True)
    return np.asarray(np.full(shape, offset, dtype=np.int64) + sum(map(operator.mul, grid, strides)))


def argument(position, type_, shape):
    """Distinct numbers."""
    strides, offset = layout_of(type_, shape)
    return addresses(
        shape, with_gaps(strides, shape), (position + 1) * BUFFER_SPACING + (5 if offset is None else offset)
    )


def as_type(value, type_):
    value, dims = np.asarray(value), dims_of(type_)
    require(len(dims) == value.ndim and all(n in (None, m) for n, m in zip(dims, value.shape, strict=True)), "size")
    if type_.startswith("memref") and value.size:
        first = int(value.flat[0])
        actual = [int(np.take(value, 1, d).flat[0]) - first if n > 1 else 0 for d, n in enumerate(value.shape)]
        strides, offset = layout_of(type_, value.shape)
        require(np.array_equal(value, addresses(value.shape, actual, first)), "not strided")
        require(all(n == 1 or s in (None, a) for n, s, a in zip(value.shape, strides, actual, strict=True)), "stride")
        require(offset is None or (first - offset) % BUFFER_SPACING == 0, "offset")
    return value


def truncated(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def unsigned(function):
    return lambda a, b: (function(a % 2**64, b % 2**64) + 2**63) % 2**64 - 2**63


def ceiling(a, b):
    return -(-a // b)


ARITH = {
    "shli": operator.lshift,
    "shrsi": operator.rshift,
    "shrui": unsigned(operator.rshift),
    "andi": operator.and_,
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "minsi": min,
    "maxsi": max,
    "floordivsi": operator.floordiv,
    "ceildivsi": ceiling,
    "divsi": truncated,
    "divui": unsigned(operator.floordiv),
    "remui": unsigned(operator.mod),
    "ceildivui": unsigned(ceiling),
    "minui": unsigned(min),
    "maxui": unsigned(max),
    "remsi": lambda a, b: a - b * truncated(a, b),
}
AFFINE = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.FloorDiv: operator.floordiv}
AFFINE |= {ast.Mod: operator.mod, ast.MatMult: ceiling}


def affine(text, values):
    names, results = re.search(r"affine_map<(.*?) -> \((.*?)\)>", text).groups()
    scope = dict(zip(re.findall(r"\w+", names), values, strict=True))

    def value(node):
        match node:
            case ast.BinOp():
                return AFFINE[type(node.op)](value(node.left), value(node.right))
            case ast.UnaryOp():
                return -value(node.operand)
            case ast.Name():
                return scope[node.id]
        return node.value

    python = results.replace("floordiv", "//").replace("ceildiv", "@").replace("mod", "%")
    return [value(node) for node in ast.parse(f"[{python}]", mode="eval").body.elts]


class Machine:
    def __init__(self, strict):
        self.strict, self.scope, self.observed = strict, {}, []

    def values(self, text):
        return [self.scope[word] if word[0] == "%" else int(word) for word in re.findall(r"%[\w.#]+|-?\d+", text)]

    def operands(self, text):
        return self.values(" ".join(re.findall(r"%[\w.#]+", text)))

    def window(self, shape, lists):
        axes = [offset + stride * np.arange(size) for offset, size, stride in zip(*lists, strict=True)]
        require(min(lists[1], default=0) >= 0, "negative size")
        require(all(((axis >= 0) & (axis < n)).all() for axis, n in zip(axes, shape, strict=True)), "out of bounds")
        require(not self.strict or all(0 <= o < n for o, n in zip(lists[0], shape, strict=True)), "starts outside")
        return np.ix_(*axes)

    def run(self, lines):
        number = 0
        while number < len(lines):
            line = lines[number]
            if line.endswith("{"):
                depths = itertools.accumulate(text.count("{") - text.count("}") for text in lines[number:])
                end = number + next(n for n, depth in enumerate(depths) if not depth)
                self.loop(line, lines[number + 1 : end])
                number = end
            elif line.startswith(("return", "scf.yield")):
                return self.operands(line.partition(":")[0])
            elif line.startswith('"test.use"'):
                self.observed += self.operands(line)
            elif found := re.match(r"(%[\w.]+)(?::(\d+))? = ([\w.]+)(.*)", line):
                self.define(found[1], found[2], self.op(found[3], *found[4].partition(" : ")[::2]))
            number += 1
        return []

    def define(self, name, count, results):
        self.scope.update({f"{name}#{n}": value for n, value in enumerate(results)} if count else {name: results[0]})

    def loop(self, header, body):
        result, rest = re.match(r"(?:(%[\w.]+) = )?[\w.]+ (.*)", header).groups()
        rest, _, carried = rest.partition("iter_args")
        variables, _, bounds = re.split(r" (=|in) ", rest, maxsplit=1)
        parts = [self.values(part) for part in re.split(" to | step ", bounds)]
        parts = [[0] * len(parts[0]), *parts] if len(parts) == 1 else parts
        ranges = itertools.starmap(range, zip(*parts, strict=True))
        state = re.findall(r"(%[\w.]+) = (%[\w.]+)", carried)
        current = [self.scope[initial] for _, initial in state]
        for point in itertools.product(*ranges):
            self.scope.update(zip(re.findall(r"%[\w.]+", variables), point, strict=True))
            self.scope.update(zip((name for name, _ in state), current, strict=True))
            current = self.run(body)
        if result:
            self.define(result, None, current)

    def op(self, name, text, types):
        values, kind = self.operands(text), name.partition(".")[2]
        if kind in ARITH:
            return [ARITH[kind](*values)]
        match kind:
            case "constant" if "dense" not in text:
                return [int(text)]
            case "apply" | "min" | "max":
                return [(max if kind == "max" else min)(affine(text, values))]
            case "dim":
                return [values[0].shape[values[1]]]
            case "linearize_index":
                indices, basis = map(self.values, text.split(" by "))
                basis = [1, *basis][-len(indices) :]
                return [sum(index * math.prod(basis[dim + 1 :]) for dim, index in enumerate(indices))]
            case "delinearize_index":
                (rest,), basis = map(self.values, text.split(" into "))
                digits = []
                for extent in basis[::-1][: types.count(",")]:
                    rest, digit = divmod(rest, extent)
                    digits.insert(0, digit)
                return [rest, *digits]
        if kind == "load":  # it gives the address that it reads
            return [self.shaped(name, text, values, "")]
        result = types.split(" from ")[0] if kind == "extract" else re.split(r" to | into | -> ", types)[-1]
        return [as_type(self.shaped(name, text, values, result), result)]

    def shaped(self, name, text, values, result):
        written = re.findall(r"\[([^\[\]]*)\]", text)
        lists, dims = [self.values(entries) for entries in written], dims_of(result)
        match name.partition(".")[2]:
            case "constant":
                elements = np.array(ast.literal_eval(text.strip()[6:-1]))
                return np.broadcast_to(elements, dims) if not elements.ndim else elements
            case "empty":
                require(min(values, default=0) >= 0, "negative size")
                return np.full([values.pop(0) if size is None else size for size in dims], UNSPECIFIED)
            case "poison":
                raise UndefinedError("poison")
            case "cast":
                return values[0]
            case "shape_cast":
                return values[0].reshape(dims)
            case "broadcast":
                return np.broadcast_to(values[0], dims)
            case "transpose":
                return values[0].transpose(lists[0])
            case "collapse_shape":
                require(any(lists) or values[0].size == 1, "rank 0")
                return values[0].reshape([math.prod(values[0].shape[d] for d in group) for group in lists if group])
            case "expand_shape":
                *groups, shape = lists
                collapsed = tuple(math.prod(shape[d] for d in group) for group in groups if group)
                require(min(shape, default=0) >= 0 and collapsed == values[0].shape, "output_shape")
                require(math.prod(shape) == values[0].size, "rank 0")
                return values[0].reshape(shape)
            case "extract_slice" | "subview" | "extract_strided_slice":
                dynamic = (n for n, word in zip(lists[1], written[1].split(","), strict=False) if "%" in word)
                part = np.asarray(values[0][self.window(values[0].shape, lists)])
                return part.reshape([next(dynamic) if size is None else size for size in dims])
            case "insert_slice":
                whole, place = values[1].copy(), self.window(values[1].shape, lists)
                require([n for n in lists[1] if n != 1] == [n for n in values[0].shape if n != 1], "source size")
                whole[place] = values[0].reshape(lists[1])
                return whole
            case "extract" | "load" | "insert":
                whole = values[name.endswith("insert")].copy()
                require(all(0 <= index < n for index, n in zip(lists[0], whole.shape, strict=False)), "position")
                if not name.endswith("insert"):
                    return whole[tuple(lists[0])]
                whole[tuple(lists[0])] = values[0]
                return whole
        raise NotImplementedError(name)


def execute(text, inputs, strict=False):
    """What the one function in `text` observes and returns. `inputs` has each index's value and each other's shape.

    With `strict`, even an empty slice must start inside its source.
    """
    header, *lines = [line for line in (re.sub("//.*", "", line).strip() for line in text.splitlines()) if line]
    machine, signature = Machine(strict), re.search(r"@\w+\((.*?)\)(?: ->|\s*{)", header)[1]
    for position, (name, type_) in enumerate(re.findall(r"(%[\w.]+): (.*?)(?=, %|$)", signature)):
        given = inputs.get(name, dims_of(type_))
        machine.scope[name] = given if type_ == "index" else argument(position, type_, given)
    try:
        returned = machine.run(lines[:-1])
    except ZeroDivisionError as error:
        raise UndefinedError(str(error)) from None
    return [*machine.observed, *returned]


def difference(before, after, inputs):
    """How `after` fails to stand in for `before` on these inputs, or None. Raises UndefinedError if `before` does."""
    for strict in (False, True):
        try:
            expected = execute(before, inputs, strict)
        except UndefinedError:
            if strict:
                return None
            raise
        assert expected, "the function shows nothing to compare"
        try:
            actual = execute(after, inputs, strict)
        except UndefinedError as error:
            return f"undefined: {error}"
        for wanted, found in zip(expected, actual, strict=True):
            if np.shape(wanted) != np.shape(found) or not np.all((wanted == found) | (wanted == UNSPECIFIED)):
                return f"{wanted} became {found}"
    return None


class Runs:
    """Compares on inputs that may leave `before` undefined. The `with` block fails unless `least` were defined."""

    def __init__(self, least):
        self.least, self.defined = least, 0

    def __enter__(self):
        return self

    def __exit__(self, error, *_):
        assert error or self.defined >= self.least, f"only {self.defined} runs were defined"

    def difference(self, before, after, samples):
        """The first difference on any of the inputs, or None."""
        for inputs in samples:
            try:
                found = difference(before, after, inputs)
            except UndefinedError:
                continue
            self.defined += 1
            if found:
                return f"{found}, at {inputs}"
        return None
