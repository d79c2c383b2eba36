"""Seeded random functions over every kind of modelled op, each with inputs on which it is meant to be defined."""

import itertools
import math
import random
from contextlib import suppress
from dataclasses import dataclass

from rewrite_core.algebra.geometry import Range, consecutive_groups, whole
from rewrite_core.algebra.index import Symbol
from rewrite_core.algebra.site import Site
from rewrite_core.dialects import print_op, verify
from rewrite_core.ir import inference
from rewrite_core.ir.graph import new_ops, with_operands
from rewrite_core.ir.primitives import Broadcast, Cast, Insert, ShapeCast, Unknown
from rewrite_core.ir.types import Layout, Type
from rewrite_core.rewrite.rules import build

SMALL = [0, 0, 1, 1, 2, 2, 3, 4, 6, -1]


@dataclass
class Program:
    text: str
    inputs: dict
    dims: dict  # the declared dims of each argument that has a dynamic one

    def samples(self, rng, count):
        """The inputs, and others near them, on which the function may or may not be defined."""
        yield self.inputs
        for _ in range(count if self.inputs else 0):
            inputs = dict(self.inputs)
            for name in rng.sample(sorted(inputs), rng.randint(1, min(3, len(inputs)))):
                if isinstance(inputs[name], int):
                    inputs[name] = rng.choice(SMALL)
                else:
                    dims = self.dims[name]
                    inputs[name] = [rng.randint(0, 6) if size is None else size for size in dims]
            yield inputs


def factors(rng, number):
    parts = []
    for _ in range(rng.randint(0, 2)):
        parts.append(rng.choice([d for d in range(1, number + 1) if number % d == 0] or [0, 2]))
        number = number // parts[-1] if number else 0
    return [*parts, number]


def random_groups(rng, rank, chance_of_a_cut):
    cuts = [0, *(dim for dim in range(1, rank) if rng.random() < chance_of_a_cut), rank]
    return consecutive_groups(end - start for start, end in itertools.pairwise(cuts)) if rank else ()


def random_range(rng, extent, odd):
    stride = rng.choice([1, 1, 1, 1, 2, 3, *([-1, -2, 0] if odd else [])])
    most = (extent - 1) // abs(stride or 1) + 1
    size = rng.choice([most, most, 1, rng.randint(1, most), *([0] if odd else [])]) if extent else 0
    span = max(size - 1, 0) * abs(stride)
    low = rng.randint(0, max(extent - 1 - span, 0))
    low -= low % size if size and rng.random() < 0.5 else 0
    return Range(low + span if stride < 0 else low, size, stride)


class _Builder:
    def __init__(self, rng, kind, dynamic, odd):
        self.rng, self.kind, self.dynamic, self.odd = rng, kind, dynamic, odd
        self.arguments, self.lines, self.inputs, self.dims, self.shapes = [], [], {}, {}, {}

    def index(self, number, chance=1.0):
        if self.rng.random() >= self.dynamic * chance:
            return number
        name = f"%i{len(self.lines)}_{len(self.arguments)}"
        known = [old for old, value in self.inputs.items() if value == number]
        if self.rng.random() < 0.15:
            self.lines.append(f"{name} = arith.constant {number} : index")
        elif known and self.rng.random() < 0.3:
            name = self.rng.choice(known)
        else:
            scale = self.rng.choice([d for d in (1, 1, 1, 2, 4) if number % d == 0])
            self.arguments.append(f"{name}: index")
            self.inputs[name] = number // scale
            if scale > 1:
                self.lines.append(f"{name}x = affine.apply affine_map<(d0) -> (d0 * {scale})>({name})")
                name += "x"
        return Symbol(name).value

    def hidden(self, shape):
        return [None if self.kind != "vector" and self.rng.random() < self.dynamic else size for size in shape]

    def argument(self, shape, dims=None):
        dims, name, layout = tuple(self.hidden(shape) if dims is None else dims), f"%a{len(self.arguments)}", None
        if self.kind == "memref" and self.rng.random() < 0.4:
            strides = inference.strided_layout(Type("memref", dims, "i32")).strides
            scale = self.rng.choice([1, 2])
            strides = [None if s is None or self.rng.random() < self.dynamic / 2 else s * scale for s in strides]
            layout = Layout(tuple(strides), self.rng.choice([0, 3, None]))
        type_ = Type(self.kind if shape or self.kind != "vector" else "scalar", dims, "i32", layout=layout)
        self.arguments.append(f"{name}: {type_}")
        if None in dims:
            self.inputs[name], self.dims[name] = list(shape), dims
        value = Unknown.of(type_, Site(name, 0))
        self.shapes[value] = list(shape)
        return value

    def emit(self, op, shape):
        named = {}
        for new in new_ops(op):
            verify(new)
        for new in new_ops(op):
            site = Site(f"%v{len(self.lines)}", 0)
            named[new] = with_operands(new, named).named(site)
            self.lines.append(print_op(named[new]))
        self.shapes[named[op]] = list(shape)
        return named[op]

    def window(self, shape):
        if self.kind == "vector":
            length = self.rng.randint(1, len(shape))
            numbers = [Range(self.rng.randrange(n), 1) for n in shape[:length]] + list(whole(shape[length:]))
            window = tuple(p._replace(offset=self.index(p.offset)) if d < length else p for d, p in enumerate(numbers))
            return window, tuple(range(length, len(shape))), shape[length:]
        numbers = [random_range(self.rng, extent, self.odd) for extent in shape]
        window = tuple(Range(self.index(o), self.index(n, 0.6), self.index(s, 0.2)) for o, n, s in numbers)
        kept = tuple(dim for dim, part in enumerate(window) if part.size != 1 or self.rng.random() < 0.7)
        return window, kept, [numbers[dim].size for dim in kept]

    def slice(self, value, shape):
        if self.kind == "vector" and self.rng.random() < 0.3:
            sizes = [self.rng.choice([n, self.rng.randint(1, n)]) for n in shape]
            window = tuple(Range(self.rng.randint(0, n - size), size) for n, size in zip(shape, sizes, strict=True))
            return self.emit(inference.make_slice(value, window), sizes)
        window, kept, sizes = self.window(shape)
        return self.emit(inference.make_slice(value, window, kept), sizes)

    def insert(self, value, shape):
        """Writes into the value; or writes the value into a new one, and often reads it back."""
        if self.rng.random() < 0.5 and shape:
            window, kept, sizes = self.window(shape)
            for _ in range(self.rng.randint(1, 2)):
                dims = inference.slice_type(value.type, window, kept).dims
                source = (
                    self.argument(sizes, dims)
                    if self.rng.random() < 0.7
                    else self.emit(inference.make_slice(value, window, kept), sizes)
                )
                value = self.emit(Insert(value.type, source, window, kept, value), shape)
            return self.emit(inference.make_slice(value, window, kept), sizes) if self.rng.random() < 0.4 else value
        extents = [
            self.rng.choice([1, 1, 3]),
            *(n + self.rng.choice([0, 0, 2]) * (self.kind != "vector") for n in shape),
        ]
        window = [Range(self.index(self.rng.randrange(extents[0])), 1)]
        for size, declared, extent in zip(shape, value.type.dims, extents[1:], strict=True):
            window.append(Range(extent - size, self.index(size, math.inf) if declared is None else size))
        dest = self.argument(extents)
        return self.emit(Insert(dest.type, value, tuple(window), tuple(range(1, len(extents))), dest), extents)

    def expand(self, value, shape):
        parts = [factors(self.rng, size) for size in shape]
        sizes = [size for part in parts for size in part]
        if self.kind == "vector":
            if self.rng.random() < 0.3:
                self.rng.shuffle(sizes)
            return self.emit(ShapeCast(value.type.reshaped(sizes), value), sizes)
        written = []
        for part, declared in zip(parts, value.type.dims, strict=True):
            forced = self.rng.randrange(len(part)) if declared is None else None
            written += [self.index(n, math.inf if d == forced else declared is None) for d, n in enumerate(part)]
        return self.emit(build.expand(value, consecutive_groups(map(len, parts)), tuple(written)), sizes)

    def collapse(self, value, shape):
        groups = random_groups(self.rng, len(shape), 0.45)
        sizes = [math.prod(shape[dim] for dim in group) for group in groups]
        op = (
            ShapeCast(value.type.reshaped(sizes), value)
            if self.kind == "vector"
            else inference.make_collapse(value, groups)
        )
        return self.emit(op, sizes)

    def other(self, value, shape):
        if self.kind != "vector":
            dims = [None if self.rng.random() < 0.4 else size for size in shape]
            loose = Layout((None,) * len(dims), None) if self.kind == "memref" and self.rng.random() < 0.4 else None
            return self.emit(Cast(value.type.reshaped(dims, loose or value.type.layout), value), shape)
        if self.rng.random() < 0.5:
            order = self.rng.sample(range(len(shape)), len(shape))
            return self.emit(inference.make_transpose(value, order), [shape[dim] for dim in order])
        sizes = self.rng.choices([1, 2, 3], k=self.rng.randint(0, 2)) + [
            self.rng.choice([1, 2]) if n == 1 else n for n in shape
        ]
        return self.emit(Broadcast(value.type.reshaped(sizes), value), sizes)


def random_program(seed, kind=None, dynamic=None, odd=None):
    """With `odd`, sizes may be 0 and strides 0 or negative."""
    rng = random.Random(seed)
    kind = kind or rng.choice(["tensor", "tensor", "memref", "vector"])
    dynamic = rng.choice([0, 0.15, 0.4]) if dynamic is None else dynamic
    builder = _Builder(rng, kind, dynamic or 1e-12, rng.random() < 0.25 if odd is None else odd)
    values = [builder.argument(rng.choices([1, 2, 3, 4, 4, 6, 8], k=rng.randint(1, 3)))]
    makers = [builder.slice, builder.slice, builder.expand, builder.collapse, builder.other]
    makers += [builder.insert] * (kind != "memref")
    for _ in range(rng.randint(2, 6)):
        shape = builder.shapes[values[-1]]
        if shape and len(shape) < 7 and math.prod(shape) < 2000:
            with suppress(inference.InvalidError):
                values.append(rng.choice(makers)(values[-1], shape))
    results = [values[-1], *rng.sample(values[:-1], len(values) > 1 and rng.random() < 0.2)]
    types = ", ".join(str(value.type) for value in results)
    body = "".join(f"  {line}\n" for line in [*builder.lines, f"return {', '.join(v.name for v in results)} : {types}"])
    return Program(
        f"func.func @f({', '.join(builder.arguments)}) -> ({types}) {{\n{body}}}\n", builder.inputs, builder.dims
    )
