"""Seeded random functions of two ops. Real sizes are kept beside the types, so that each program is defined."""

import itertools
import math
import random
from dataclasses import replace

from rewrite_core.algebra.geometry import Range, consecutive_groups, whole
from rewrite_core.algebra.index import Symbol
from rewrite_core.algebra.site import Site
from rewrite_core.dialects import print_op, verify
from rewrite_core.ir.errors import InvalidError
from rewrite_core.ir.inference import collapsed_dims, expand_type, make_collapse, make_slice, make_transpose, slice_type
from rewrite_core.ir.primitives import Broadcast, Cast, Constant, Dim, Expand, Insert, ShapeCast, TensorReshape, Unknown
from rewrite_core.ir.types import INDEX, Layout, Type
from tests.support.mlir_text import row_major
from tests.support.programs import random_groups

OPS = {
    "tensor": ["expand", "collapse", "slice", "insert", "insert_into", "cast", "reshape"],
    "memref": ["expand", "collapse", "slice", "cast"],
    "vector": [
        "extract",
        "strided_slice",
        "vector_insert",
        "vector_insert_into",
        "shape_cast",
        "transpose",
        "broadcast",
    ],
}
FAMILIES = [(kind, *pair) for kind, ops in OPS.items() for pair in itertools.product(ops, repeat=2)]
FAMILIES += [(kind, op, "dim") for kind in ("tensor", "memref") for op in OPS[kind]]
FAMILIES += [("tensor", "constant", op) for op in ("expand", "collapse", "reshape")]
FAMILIES += [("vector", "constant", "shape_cast")]


class Builder:
    def __init__(self, rng, kind):
        self.rng, self.kind, self.arguments, self.lines = rng, kind, [], []
        self.dynamic, self.constants = rng.choice([0, 0, 0.3, 0.5]), rng.choice([0, 0, 0.6])
        self.indices, self.last_window = {}, None
        self.sizes = [rng.choice([1, 1, 2, 3, 4, 6]) for _ in range(rng.randint(1, 4))]
        if kind == "tensor" and self.chance(0.05):
            self.sizes[-1] = 0
        self.value = self.root = self.argument(self.sizes)

    def chance(self, probability):
        return self.rng.random() < probability

    def hidden(self, numbers):
        return tuple(None if self.kind != "vector" and self.chance(self.dynamic) else n for n in numbers)

    def argument(self, sizes=None, type_=None):
        if not type_:
            strides = row_major(sizes)
            strided = self.kind == "memref" and self.chance(0.3)
            layout = Layout(self.hidden(strides), self.rng.choice([0, 5, None])) if strided else None
            scalable = (len(sizes) - 1,) if self.kind == "vector" and self.chance(0.15) else ()
            type_ = Type(self.kind, self.hidden(sizes), "f32", layout=layout, scalable=scalable)
        site = Site(f"%a{len(self.arguments)}", 0)
        self.arguments.append(f"{site.name}: {type_}")
        return Unknown.of(type_, site)

    def operand(self, number, constant=False):
        if constant or self.chance(self.constants):
            name = f"%c{number}".replace("-", "m")
            if name not in self.indices:
                self.lines.append(f"{name} = arith.constant {number} : index")
        else:
            name = f"%i{number}".replace("-", "m")
            if name not in self.indices:
                self.arguments.append(f"{name}: index")
        return self.indices.setdefault(name, Symbol(name).value)

    def index(self, number, weight=1):
        return self.operand(number) if self.chance(self.dynamic * weight) else number

    def emit(self, op, sizes):
        verify(op)
        self.value, self.sizes = op.named(Site(f"%v{len(self.lines)}", 0)), list(sizes)
        self.lines.append(print_op(self.value))

    def factors(self, number):
        parts = []
        for _ in range(self.rng.choice([0, 0, 1, 1, 2])):
            parts.append(self.rng.choice([n for n in range(1, max(number, 3) + 1) if number % n == 0]))
            number //= parts[-1]
        return self.rng.sample([*parts, number], len(parts) + 1)

    def groups(self):
        return random_groups(self.rng, len(self.sizes), 0.5)

    def expand(self):
        parts, shape = [self.factors(size) for size in self.sizes], []
        for part, dim in zip(parts, self.value.type.dims, strict=True):
            chosen = self.rng.randrange(len(part))
            shape += [
                self.operand(n) if dim is None and (k == chosen or self.chance(0.3)) else n for k, n in enumerate(part)
            ]
        groups = consecutive_groups(map(len, parts))
        type_ = expand_type(self.value.type, groups, [n if isinstance(n, int) else None for n in shape])
        if self.kind == "tensor" and self.chance(0.1):  # a static dim may have an SSA size too
            shape = [self.operand(n, constant=True) if isinstance(n, int) else n for n in shape]
        elif self.chance(0.1):  # and a ? may have a literal one
            shape = list(itertools.chain(*parts))
        self.emit(Expand(type_, self.value, groups, tuple(shape)), itertools.chain(*parts))

    def collapse(self):
        groups = self.groups()
        self.emit(make_collapse(self.value, groups), collapsed_dims(self.sizes, groups))

    def reshape(self):
        sizes = self.factors(math.prod(self.sizes))
        shape = self.argument(type_=Type("tensor", (len(sizes),), "index"))
        self.emit(TensorReshape(self.value.type.reshaped(self.hidden(sizes)), self.value, shape, tuple(sizes)), sizes)

    def constant(self):
        count = self.rng.choice([1, math.prod(self.sizes)])
        if not 0 < math.prod(self.sizes) < 50:
            raise InvalidError("too few or too many elements")
        self.emit(Constant(self.value.type.reshaped(self.sizes), tuple(f"{n}.0" for n in range(count))), self.sizes)

    def cast(self):
        type_, layout = self.value.type, self.value.type.layout
        if self.chance(0.1):  # through an unranked type
            self.emit(Cast(replace(type_.reshaped(()), ranked=False), self.value), self.sizes)
        widens = self.chance(0.7)
        dims = [None if self.chance(0.5) else (d if widens else n) for d, n in zip(type_.dims, self.sizes, strict=True)]
        if self.kind == "memref" and self.chance(0.5):
            layout = Layout(tuple(None if self.chance(0.5) else s for s in type_.strided.strides), None)
        self.emit(Cast(type_.reshaped(dims, layout), self.value), self.sizes)

    def window(self):
        """A window of the current value, the dims that it keeps, and its real sizes."""
        if self.last_window and self.last_window[0] == self.sizes and self.chance(0.5):
            return self.last_window[1]
        window, sizes, entire, strided = [], [], self.chance(0.2), self.chance(0.2)
        for extent in self.sizes:
            if not extent:
                window.append(Range(0, 0))
                sizes.append(0)
                continue
            stride = self.rng.choice([1, 1, 2, 2, -1, -1, 0]) if strided else 1
            most = (extent - 1) // abs(stride or 1) + 1
            size = most if entire else self.rng.choice([most, 1, self.rng.randint(1, most)])
            span = (size - 1) * abs(stride)
            offset = self.rng.randint(0, extent - 1 - span) + span * (stride < 0)
            window.append(Range(self.index(offset, 0.6), self.index(size, 0.6), self.index(stride, 0.1)))
            sizes.append(size)
        reduces = self.chance(0.5)
        kept = tuple(dim for dim, part in enumerate(window) if not (reduces and part.size == 1 and self.chance(0.7)))
        self.last_window = self.sizes, (tuple(window), kept, [sizes[dim] for dim in kept])
        return self.last_window[1]

    def slice(self):
        window, kept, sizes = self.window()
        self.emit(make_slice(self.value, window, kept), sizes)

    def insert_into(self):
        window, kept, _ = self.window()
        source = self.argument(type_=slice_type(self.value.type, window, kept))
        self.emit(Insert(self.value.type, source, window, kept, self.value), self.sizes)

    def insert(self):
        if (
            self.last_window
            and self.value.type == slice_type(self.root.type, *self.last_window[1][:2])
            and self.chance(0.3)
        ):
            extents, (window, kept, _) = self.last_window
            if len(window) == self.root.type.rank:
                return self.emit(Insert(self.root.type, self.value, window, kept, self.root), extents)
        dims = [(size, dim, True) for size, dim in zip(self.sizes, self.value.type.dims, strict=True)]
        for _ in range(self.rng.choice([0, 1, 1, 2])):
            dims.insert(self.rng.randint(0, len(dims)), (1, 1, False))
        window, extents, margin = [], [], self.rng.choice([0, 2])
        for size, dim, _ in dims:
            offset, stride = (size - 1, -1) if size and self.chance(0.07) else (self.rng.randint(0, margin), 1)
            window.append(Range(self.index(offset, 0.3), self.operand(size) if dim is None else size, stride))
            extents.append(size + margin)
        dest, kept = self.argument(extents), tuple(n for n, dim in enumerate(dims) if dim[2])
        self.last_window = extents, (tuple(window), kept, self.sizes)
        return self.emit(Insert(dest.type, self.value, tuple(window), kept, dest), extents)

    def dim(self):
        dim = self.rng.randrange(len(self.sizes))
        self.emit(Dim(INDEX, self.value, dim, self.operand(dim, constant=True)), [])

    def position(self, value, length):
        indices = [
            self.operand(n) if self.chance(self.dynamic / 2) else n
            for n in map(self.rng.randrange, value.type.dims[:length])
        ]
        if self.chance(0.04):
            indices[0] = self.operand(self.rng.choice([-1, 9]), constant=True) if self.chance(0.7) else -1
        window = (*(Range(index, 1) for index in indices), *whole(value.shape[length:]))
        return window, tuple(range(length, value.type.rank))

    def extract(self):
        length = self.rng.randint(1, len(self.sizes))
        self.emit(make_slice(self.value, *self.position(self.value, length)), self.sizes[length:])

    def strided_slice(self):
        sizes = [self.rng.choice([1, n, self.rng.randint(1, n)]) for n in self.sizes]
        window = [Range(self.rng.randint(0, n - size), size) for n, size in zip(self.sizes, sizes, strict=True)]
        self.emit(make_slice(self.value, tuple(window)), sizes)

    def vector_insert_into(self):
        window, kept = self.position(self.value, self.rng.randint(1, len(self.sizes)))
        source = self.argument(type_=slice_type(self.value.type, window, kept))
        self.emit(Insert(self.value.type, source, window, kept, self.value), self.sizes)

    def vector(self, sizes):
        """Scalable dims keep their distance from the end."""
        scalable = [dim + len(sizes) - len(self.sizes) for dim in self.value.type.scalable]
        return self.value.type.reshaped(sizes, scalable=tuple(max(dim, 0) for dim in scalable))

    def vector_insert(self):
        added = [self.rng.choice([1, 2]) for _ in range(self.rng.randint(1, 2))]
        dest = self.argument(type_=self.vector(added + self.sizes))
        self.emit(Insert(dest.type, self.value, *self.position(dest, len(added)), dest), added + self.sizes)

    def shape_cast(self):
        sizes = [n for size in collapsed_dims(self.sizes, self.groups()) for n in self.factors(size)]
        sizes = self.rng.choice([sizes, sizes, [1, *self.sizes], self.rng.sample(self.sizes, len(self.sizes))])
        self.emit(ShapeCast(self.vector(sizes), self.value), sizes)

    def transpose(self):
        op = make_transpose(self.value, self.rng.sample(range(len(self.sizes)), len(self.sizes)))
        self.emit(op, op.type.dims)

    def broadcast(self):
        if self.value is self.root and self.chance(0.3):
            scalar = self.rng.choice([self.value.type.scalar, self.value.type.reshaped(())])
            self.value, self.sizes = self.argument(type_=scalar), [1] * len(self.sizes)
        sizes = [
            self.rng.choice([1, 2, 3]) if size == 1 else size for size in [1] * self.rng.randint(0, 2) + self.sizes
        ]
        self.emit(Broadcast(self.vector(sizes), self.value), sizes)

    def text(self):
        body = "".join(f"  {line}\n" for line in (*self.lines, f"return {self.value.name} : {self.value.type}"))
        return f"func.func @f({', '.join(self.arguments)}) -> {self.value.type} {{\n{body}}}\n"


def random_functions(family, seed, count):
    """`family` is a kind of type, and then the ops in order."""
    rng, texts = random.Random(f"{family}/{seed}"), []
    while len(texts) < count:
        builder = Builder(rng, family[0])
        try:
            for op in family[1:]:
                if not builder.sizes:
                    raise InvalidError("nothing is left to work on")
                getattr(builder, op)()
        except InvalidError:
            continue
        texts.append(builder.text())
    return texts
