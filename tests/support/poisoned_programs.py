"""Random functions with loops, selects, flags and unused values, and inputs on which all that they print is defined.

Much of the rest is poison on those inputs, so a rewrite that takes a fact from it prints something else. The generator
follows each input through the function to know this, and shares no code with the product.
"""

import math
import random
from dataclasses import dataclass

import numpy as np

from tests.support.mlir_text import joining, listed, row_major, shaped, window_lists
from tests.support.poisoned_indices import IndexWriter
from tests.support.programs import factors

TRIES = 6
FARTHEST_OUTSIDE = 6  # a poison slice may still be read natively, so it must stay near its buffer


@dataclass(frozen=True)
class Shaped:
    """At each point, `point[name]` is an array that is true where the element is defined."""

    name: str
    kind: str
    dims: tuple
    layout: tuple | None = None  # a memref's strides and offset

    def __str__(self):
        return shaped(self.kind, self.dims, "i32", self.layout)

    @property
    def strided(self):
        return self.layout or (tuple(row_major(self.dims)), 0)


class Writer(IndexWriter):
    def __init__(self, seed):
        super().__init__(random.Random(seed))
        self.kind = self.rng.choice(["tensor", "tensor", "tensor", "memref", "vector"])
        self.argument = Shaped("%t", self.kind, tuple(self.rng.choices([2, 3, 4, 6], k=self.rng.randint(2, 3))))
        self.values = [self.argument]
        self.assign("%t", lambda _: np.ones(self.argument.dims, bool))

    def add(self, text, dims, compute, layout=None):
        """`text` ends where the result's type goes."""
        value = Shaped(self.fresh(), self.kind, tuple(dims), layout)
        self.lines.append(f"{value.name} = {text} {value}")
        self.assign(value.name, compute)
        self.values.append(value)
        return value

    def offset(self, extent, size, stride):
        """Mostly one that is in bounds for some of the inputs."""
        last = max(extent - 1 - (size - 1) * stride, 0)
        if self.kind != "vector" and self.rng.random() < 0.55:
            for name in self.rng.choices(self.indices[-8:], k=TRIES):
                if self.share(lambda point, name=name: 0 <= point[name].value <= last) >= 0.3:
                    return name
        return self.rng.randint(0, last)

    def window(self, source, dynamic_sizes=False):
        window = []
        for dim in range(len(source.dims)):
            extent = max(min(point[source.name].shape[dim] for point in self.live_points()), 1)
            stride = 1 if self.kind == "vector" else self.rng.choice([1, 1, 1, 2])
            size = self.rng.choice([1, 2, self.rng.randint(1, extent), extent])
            size = min(size, (extent - 1) // stride + 1)
            offset = self.offset(extent, size, stride)
            if dynamic_sizes and self.rng.random() < 0.15:
                size = self.clamped(size)
            window.append((offset, size, stride))
        return window

    def locate(self, point, shape, window):
        """The window's shape, and its place as a NumPy index; None for a place that is poison."""
        axes, defined = [], True
        for extent, (offset, size, stride) in zip(shape, window, strict=True):
            start, count = self.number(point, offset), self.number(point, size)
            axes.append(start.value + stride * np.arange(count.value))
            defined &= start.defined and start.value >= 0 and axes[-1][-1] < extent
            if not count.defined or not -FARTHEST_OUTSIDE <= start.value <= extent + FARTHEST_OUTSIDE:
                self.discard(point)
        return [len(axis) for axis in axes], np.ix_(*axes) if defined else None

    def slice(self, source, window=None):
        window = window or self.window(source, dynamic_sizes=self.kind == "tensor")
        offsets, sizes, strides = map(listed, zip(*window, strict=True))

        def compute(point):
            shape, place = self.locate(point, point[source.name].shape, window)
            return np.zeros(shape, bool) if place is None else point[source.name][place]

        dims = [size if isinstance(size, int) else None for _, size, _ in window]
        if self.kind == "vector":
            attributes = f"{{offsets = {offsets}, sizes = {sizes}, strides = {strides}}}"
            return self.add(f"vector.extract_strided_slice {source.name} {attributes} : {source} to", dims, compute)
        operands = f"{source.name}{offsets} {sizes} {strides} : {source} to"
        if self.kind == "tensor":
            return self.add(f"tensor.extract_slice {operands}", dims, compute)
        steps, start = source.strided
        if start is not None and all(isinstance(offset, int) for offset, _, _ in window):
            start += sum(offset * step for (offset, _, _), step in zip(window, steps, strict=True))
        else:
            start = None
        layout = tuple(step * stride for step, (_, _, stride) in zip(steps, window, strict=True)), start
        return self.add(f"memref.subview {operands}", dims, compute, layout)

    def reshape(self, source):
        dims, (strides, offset) = source.dims, source.strided if self.kind == "memref" else (None, None)
        dim = self.rng.randrange(len(dims))
        if source.layout == ((1,), 0):  # LLVM takes this for no layout
            return
        if dim + 1 < len(dims) and (len(dims) > 2 or self.rng.random() < 0.7):
            if strides and (1 in dims[dim : dim + 2] or strides[dim] != strides[dim + 1] * dims[dim + 1]):
                return
            sizes, width = [None if None in dims[dim : dim + 2] else dims[dim] * dims[dim + 1]], 2
        else:
            sizes, width = factors(self.rng, dims[dim] or 1)[:2], 1
            if None in dims or len(sizes) != 2 or math.prod(sizes) != dims[dim]:
                return
        new = [*dims[:dim], *sizes, *dims[dim + width :]]
        groups = joining(max(len(dims), len(new)), dim)
        if self.kind == "vector":
            text = f"vector.shape_cast {source.name} : {source} to"
        elif width == 2:
            text = f"{self.kind}.collapse_shape {source.name} {groups} : {source} into"
        else:
            text = f"{self.kind}.expand_shape {source.name} {groups} output_shape {new} : {source} into"
        layout = None
        if source.layout:
            middle = [strides[dim + 1]] if width == 2 else [strides[dim] * sizes[1], strides[dim]]
            layout = (*strides[:dim], *middle, *strides[dim + width :]), offset

        def compute(point):
            shape = point[source.name].shape
            return point[source.name].reshape([*shape[:dim], *(n or -1 for n in sizes), *shape[dim + width :]])

        self.add(text, new, compute, layout)

    def overwrite(self, dest):
        """With another slice of the destination, which may be poison."""
        if self.kind == "tensor":
            window = self.window(dest)
            self.insert(self.slice(dest, self.moved(dest, window)), dest, window)

    def read_past_poison(self, dest):
        """Writes a row that is poison for most values of an index, and reads the row that this index names."""
        if self.kind == "tensor" and None not in dest.dims and dest.dims[0] > 1:
            index, (rows, *rest) = self.offset(dest.dims[0], 1, 1), dest.dims
            if isinstance(index, int):
                return
            whole = [(0, size, 1) for size in rest]
            row = self.slice(self.slice(dest, [(rows - 1, 1, 1), *whole]), [(index, 1, 1), *whole])
            self.show(self.slice(self.insert(row, dest, [(0, 1, 1), *whole]), [(index, 1, 1), *whole]))

    def insert(self, source, dest, window):
        lists = window_lists(window)

        def compute(point):
            result = point[dest.name].copy()
            _, place = self.locate(point, result.shape, window)
            if place is None:
                self.discard(point)  # natively, it would write out of bounds
            else:
                result[place] = point[source.name]
            return result

        return self.add(
            f"tensor.insert_slice {source.name} into {dest.name}{lists} : {source} into", dest.dims, compute
        )

    def moved(self, source, window):
        extents = np.min([point[source.name].shape for point in self.live_points()], axis=0).tolist()
        return [
            (self.offset(n, size, stride), size, stride) for n, (_, size, stride) in zip(extents, window, strict=True)
        ]

    def select(self, source):
        window = self.window(source)
        first, second = self.slice(source, window), self.slice(source, self.moved(source, window))
        if str(first) != str(second):
            return
        condition = self.condition([offset for offset, _, _ in window if isinstance(offset, str)])

        def compute(point):
            return point[(first if point[condition].value else second).name] & point[condition].defined

        self.add(f"arith.select {condition}, {first.name}, {second.name} :", first.dims, compute, first.layout)

    def cast(self, source):
        """It asserts sizes that only some inputs have."""
        if None in source.dims:
            shape = self.rng.choice(self.live_points())[source.name].shape

            def compute(point):
                if point[source.name].shape != shape:
                    self.discard(point)  # natively, a copy of it would write out of bounds
                return point[source.name] if point[source.name].shape == shape else np.zeros(shape, bool)

            self.add(f"tensor.cast {source.name} : {source} to", shape, compute)

    def show(self, value):
        if self.share(lambda point: point[value.name].all()) < 0.3:
            return
        for point in self.points:
            if not point[value.name].all():
                self.discard(point)
        if self.kind == "vector":
            self.lines.append(f"vector.print {value.name} : {value}")
            return
        indices, element = [self.fresh() for _ in value.dims], self.fresh()
        for dim, index in enumerate(indices):
            size = self.fresh()
            self.lines.append(f"{size} = {self.kind}.dim {value.name}, %c{dim} : {value}")
            self.lines.append(f"scf.for {index} = %c0 to {size} step %c1 {{")
        read = "tensor.extract" if self.kind == "tensor" else "memref.load"
        self.lines.append(f"{element} = {read} {value.name}[{', '.join(indices)}] : {value}")
        self.lines += [f"vector.print {element} : i32", *("}" for _ in indices)]

    def block(self, depth):
        for _ in range(self.rng.randint(1, 4)):
            self.index_op()
        start = len(self.values)
        for _ in range(self.rng.randint(3, 6)):
            source = self.values[-1] if self.rng.random() < 0.75 else self.rng.choice(self.values)
            ops = [self.slice, self.reshape, self.overwrite, self.read_past_poison, self.select, self.cast]
            self.rng.choices(ops, [5, 6, 1, 0.7, 1, 0.5])[0](source)
        if depth < 2 and self.rng.random() < 0.5:
            outer_values = list(self.values)
            with self.loop():
                self.block(depth + 1)
            self.values = outer_values
        for value in self.values[start:]:
            if value is self.values[-1] or self.rng.random() < 0.25:
                self.show(value)


def poisoned_function(seed, calls=6):
    """The text of `@f<seed>`, and up to `calls` lists of arguments on which it is defined."""
    writer = Writer(seed)
    writer.block(0)
    body = "".join(f"  {line}\n" for line in writer.lines)
    text = f"func.func @f{seed}(%t: {writer.argument}, %i: index, %j: index) {{\n{body}  return\n}}\n"
    data = np.arange(math.prod(writer.argument.dims)).reshape(writer.argument.dims)
    return text, [[data, *inputs] for inputs in writer.defined_inputs()[:calls]]
