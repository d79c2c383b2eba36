"""Random accesses through chains of views, with the arguments to run them on. Nothing here uses the product."""

import math
import random

import numpy as np

from tests.support.mlir_text import FunctionText, dim_names, joining, selecting, shaped


def times(left, right):
    return 0 if 0 in (left, right) else None if None in (left, right) else left * right


class Program(FunctionText):
    """`view` is the current view of the buffer's addresses. `dims`, `strides` and `offset` are what its type says.

    `dynamic` is the chance that a number is an argument.
    """

    def __init__(self, seed, dynamic, kind="memref"):
        self.rng, self.name, self.dynamic, self.kind = random.Random(seed), f"f{seed}", dynamic, kind
        super().__init__()
        self.arguments, self.result = [], None
        shape = self.rng.sample([4, 6, 8, 12], self.rng.randint(1, 3))
        self.view = np.arange(math.prod(shape)).reshape(shape)
        self.dims = [None if self.rng.random() < dynamic else size for size in shape]
        self.is_plain, self.offset = True, 0
        self.set_row_major_strides()
        self.value = self.argument(self.type, self.view + 1)

    def set_row_major_strides(self):
        self.strides = [1]
        for size in reversed(self.dims[1:]):
            self.strides.insert(0, times(self.strides[0], size))

    @property
    def type(self):
        if self.is_plain or self.kind == "tensor":
            return shaped(self.kind, self.dims)
        return shaped("memref", self.dims, layout=(self.strides, self.offset))

    @property
    def text(self):
        results = f" -> {self.result[1]}" if self.result else ""
        ending = "return {} : {}".format(*self.result) if self.result else "return"
        body = "".join(f"  {line}\n" for line in [*self.lines, ending])
        return f"func.func @{self.name}({', '.join(self.parameters)}){results} {{\n{body}}}\n"

    def argument(self, type_, value):
        self.arguments.append(value)
        return self.parameter(type_)

    def known(self, number):
        return None if self.rng.random() < self.dynamic else number

    def listed(self, known, numbers):
        pairs = zip(known, numbers, strict=True)
        return f"[{', '.join(self.argument('index', number) if k is None else str(k) for k, number in pairs)}]"

    def index(self, number):
        if self.known(number) is None:
            return self.argument("index", number)
        return self.emit(f"arith.constant {number} : index")

    def add_view(self):
        choices = [self.subview, self.subview, self.expand, self.collapse, self.transpose]
        source, op = self.type, None
        while not op:
            op = self.rng.choice(choices)(self.rng.randrange(self.view.ndim))
        self.value = self.emit(op.replace("$x", self.value).replace("$X", source) + self.type)

    def subview(self, dim):
        rng, shape = self.rng, self.view.shape
        step = 2 if rng.random() < 0.15 else 1
        size = rng.randint(1, (shape[dim] - 1) // step + 1)
        first = rng.randint(0, shape[dim] - (size - 1) * step - 1)
        offsets, sizes, steps = [0] * len(shape), list(shape), [1] * len(shape)
        offsets[dim], sizes[dim], steps[dim] = first, size, step
        known_offsets = [self.known(first) if other == dim else 0 for other in range(len(shape))]
        self.dims[dim] = self.known(size)
        lists = f"{self.listed(known_offsets, offsets)} {self.listed(self.dims, sizes)} {steps}"
        moved = times(known_offsets[dim], self.strides[dim])
        self.offset = None if None in (moved, self.offset) else self.offset + moved
        self.strides[dim], self.is_plain = times(self.strides[dim], step), False
        self.view = self.view[(slice(None),) * dim + (slice(first, first + (size - 1) * step + 1, step),)]
        if self.dims[dim] == 1 and self.dims.count(1) == 1 and len(shape) > 1 and rng.random() < 0.5:
            del self.dims[dim], self.strides[dim]
            self.view = self.view.squeeze(dim)
        return f"{'memref.subview' if self.kind == 'memref' else 'tensor.extract_slice'} $x{lists} : $X to "

    def expand(self, dim):
        shape = list(self.view.shape)
        if shape[dim] % 2:
            return None
        tile = self.rng.choice([2, shape[dim] // 2])
        shape[dim : dim + 1] = [shape[dim] // tile, tile]
        self.dims[dim : dim + 1] = [self.dims[dim] and shape[dim], tile]
        self.strides.insert(dim, times(self.strides[dim], tile))
        self.view = self.view.reshape(shape)
        self.note_identity()
        output = self.listed(self.dims, shape)
        return f"{self.kind}.expand_shape $x {joining(len(shape), dim)} output_shape {output} : $X into "

    def note_identity(self):
        """LLVM takes `strided<[1]>` for the identity, and so drops the layout."""
        self.is_plain |= len(self.dims) == 2 and self.strides[1] == 1 and self.offset == 0

    def collapse(self, dim):
        shape, steps = list(self.view.shape), self.view.strides
        if dim + 1 == len(shape) or 1 in shape[dim : dim + 2]:
            return None
        if self.kind == "memref" and steps[dim] != steps[dim + 1] * shape[dim + 1]:
            return None
        op = f"{self.kind}.collapse_shape $x {joining(len(shape), dim)} : $X into "
        shape[dim : dim + 2] = [shape[dim] * shape[dim + 1]]
        self.strides[dim : dim + 2] = [self.dims[dim + 1] and self.strides[dim + 1]]
        self.dims[dim : dim + 2] = [times(*self.dims[dim : dim + 2])]
        self.view = self.view.reshape(shape)
        if self.is_plain:
            self.set_row_major_strides()
        return op

    def transpose(self, _dim):
        order = self.rng.sample(range(self.view.ndim), self.view.ndim)
        if self.kind == "tensor" or order == sorted(order):
            return None
        self.dims, self.strides = ([part[dim] for dim in order] for part in (self.dims, self.strides))
        self.view, self.is_plain = self.view.transpose(order), False
        return f"memref.transpose $x {dim_names(sorted(order))} -> {dim_names(order)} : $X to "

    def place(self, sizes):
        """Where `sizes` fit."""
        at = [self.rng.randint(0, extent - size) for extent, size in zip(self.view.shape, sizes, strict=True)]
        return f"{self.value}[{', '.join(map(self.index, at))}]"

    def lanes(self, sizes):
        type_ = shaped("vector", sizes)
        return self.argument(type_, -1 - np.arange(math.prod(sizes)).reshape(sizes)), type_

    def mask(self, sizes):
        type_ = shaped("vector", sizes, element="i1")
        if self.rng.random() < 0.5:
            bounds = ", ".join(self.index(self.rng.randint(1, size)) for size in sizes)
            return self.emit(f"vector.create_mask {bounds} : {type_}"), type_
        bits = np.array([self.rng.choice([-1, 1]) for _ in range(math.prod(sizes))]).reshape(sizes)
        numbers, zeros = self.argument(shaped("vector", sizes), bits), f"dense<0.0> : {shaped('vector', sizes)}"
        zeros = self.emit(f"arith.constant {zeros}")
        return self.emit(f"arith.cmpf ogt, {numbers}, {zeros} : {shaped('vector', sizes)}"), type_

    def element_access(self, writes):
        place, dialect = self.place([1] * self.view.ndim), self.rng.choice(["memref", "memref", "affine"])
        if writes:
            self.lines.append(f"{dialect}.store {self.argument('f32', -1)}, {place} : {self.type}")
        else:
            self.result = self.emit(f"{dialect}.load {place} : {self.type}"), "f32"

    def row_access(self, writes):
        if self.strides[-1] != 1:
            return self.transfer(writes)
        size = self.rng.randint(1, min(self.view.shape[-1], 4))
        place, (lanes, type_) = self.place([1] * (self.view.ndim - 1) + [size]), self.lanes([size])
        if self.rng.random() < 0.5:
            op = f"store {lanes}, {place} : {self.type}, {type_}" if writes else f"load {place} : {self.type}, {type_}"
        else:
            mask, mask_type = self.mask([size])
            operands = f"{place}, {mask}, {lanes} : {self.type}, {mask_type}, {type_}"
            op = f"maskedstore {operands}" if writes else f"maskedload {operands} into {type_}"
        return self.finish(f"vector.{op}", None if writes else type_)

    def transfer(self, writes):
        rng, shape = self.rng, self.view.shape
        count = rng.randint(1, min(len(shape), 2))
        dims = rng.sample(range(len(shape)), count) if rng.random() < 0.4 else list(range(len(shape)))[-count:]
        inside = [rng.random() < 0.7 for _ in dims]
        sizes = [rng.randint(1, min(shape[dim], 4) if fits else 4) for dim, fits in zip(dims, inside, strict=True)]
        needed = {dim: size for dim, size, fits in zip(dims, sizes, inside, strict=True) if fits}
        place = self.place([needed.get(dim, 1) for dim in range(len(shape))])
        mask = f", {self.mask([sizes[dims.index(dim)] for dim in sorted(dims)])[0]}" if rng.random() < 0.25 else ""
        if not writes and rng.random() < 0.15:
            dims, sizes, inside = [None, *dims], [2, *sizes], [True, *inside]
        map_ = selecting(len(shape), dims)
        rest = f"{mask} {{in_bounds = {str(inside).lower()}, permutation_map = {map_}}}"
        if writes:
            lanes, type_ = self.lanes(sizes)
            self.finish(f"vector.transfer_write {lanes}, {place}{rest} : {type_}, {self.type}", None)
        else:
            type_, padding = shaped("vector", sizes), self.argument("f32", -7)
            self.finish(f"vector.transfer_read {place}, {padding}{rest} : {self.type}, {type_}", type_)

    def finish(self, op, result_type):
        if result_type:
            self.result = self.emit(op), result_type
        else:
            self.lines.append(op)


def access(seed, dynamic, kind="memref"):
    program = Program(seed, dynamic, kind)
    for _ in range(program.rng.randint(1, 3)):
        program.add_view()
    if kind == "tensor":
        program.transfer(writes=False)
    else:
        choices = [program.element_access, program.row_access, program.transfer, program.transfer]
        program.rng.choice(choices)(program.rng.random() < 0.5)
    return program


def views(seed, dynamic):
    """A chain of views whose elements are copied out."""
    program = Program(seed, dynamic)
    for _ in range(program.rng.randint(2, 4)):
        program.add_view()
    type_ = shaped("memref", program.view.shape)
    target = program.argument(type_, np.zeros(program.view.shape))
    program.lines.append(f"memref.copy {program.value}, {target} : {program.type} to {type_}")
    return program
