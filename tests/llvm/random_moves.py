"""Seeded random functions of two ops, of which one at least pads, packs, transposes or accesses memory. All static."""

import math
import random

from tests.support.mlir_text import FunctionText, dim_names, joining, row_major, selecting, shaped, window_lists
from tests.support.programs import factors

VECTOR_ACCESSES = ["vector.load", "vector.store", "vector.maskedload", "vector.maskedstore"]
TRANSFERS = ["vector.transfer_read", "vector.transfer_write"]
ACCESSES = ["memref.load", "memref.store", "affine.load", "affine.store", *VECTOR_ACCESSES, *TRANSFERS]


def typed(kind, shape, layout=None):
    return shaped(kind, shape, "i32", layout)


class Pair(FunctionText):
    """Each op method works on the latest value: its `name`, `shape` and `type`."""

    def __init__(self, rng, kind):
        super().__init__()
        self.rng, self.kind = rng, kind
        self.shape = rng.choices([1, 2, 3, 4, 4, 6], k=rng.randint(1, 3))
        self.type = typed(kind, self.shape)
        self.name = self.parameter(self.type)
        self.root_shape, self.tiling, self.padding = self.shape, None, None
        self.strides = row_major(self.shape)

    def chance(self, probability):
        return self.rng.random() < probability

    def define(self, text, shape, type_=None):
        """`{}` in the text is where the result's type goes."""
        self.shape = list(shape)
        self.type = type_ or typed(self.kind, self.shape)
        self.name = self.emit(text.replace("{}", self.type))

    def index(self, number):
        return self.emit(f"arith.constant {number} : index")

    def destination(self, shape):
        return self.emit(f"tensor.empty() : {typed('tensor', shape)}")

    def scalar(self):
        if self.padding is None or self.chance(0.2):
            self.padding = self.emit(f"arith.constant {-len(self.lines) - 1} : i32")
        return self.padding

    def mask(self, lanes):
        return self.emit(
            f"vector.create_mask {', '.join(self.parameter('index') for _ in lanes)} : {shaped('vector', lanes, 'i1')}"
        )

    def order(self, count):
        return self.rng.sample(range(count), count)

    def choose_window(self, shape, near_start=False):
        window = []
        for extent in shape:
            stride = 2 if self.chance(0.1) else 1
            most = (extent - 1) // stride + 1
            size = self.rng.choice([1, most, most, max(most - 1, 1), self.rng.randint(1, most)])
            window.append((0 if near_start else self.rng.randint(0, extent - 1 - (size - 1) * stride), size, stride))
        return window, window_lists(window)

    def slice(self):
        window, lists = self.choose_window(self.shape, near_start=self.chance(0.5))
        if all(part == (0, extent, 1) for part, extent in zip(window, self.shape, strict=True)):
            raise LookupError
        units = [dim for dim, part in enumerate(window) if part[1] == 1]
        dropped = units if self.chance(0.3) and len(units) < len(window) else []
        kept = [dim for dim in range(len(window)) if dim not in dropped]
        shape, steps = [window[dim][1] for dim in kept], row_major(self.shape)
        if self.kind == "tensor":
            self.define(f"tensor.extract_slice {self.name}{lists} : {self.type} to {{}}", shape)
            return
        offset = sum(part[0] * step for part, step in zip(window, steps, strict=True))
        layout = [steps[dim] * window[dim][2] for dim in kept], offset
        self.define(f"memref.subview {self.name}{lists} : {self.type} to {{}}", shape, typed("memref", shape, layout))

    def regrouping(self, rank):
        dim = self.rng.randrange(rank)
        return dim, joining(rank + 1, dim)

    def expand(self):
        dim, groups = self.regrouping(len(self.shape))
        outer = factors(self.rng, self.shape[dim])[0]
        shape = [*self.shape[:dim], outer, self.shape[dim] // outer, *self.shape[dim + 1 :]]
        self.define(
            f"{self.kind}.expand_shape {self.name} {groups} output_shape {shape} : {self.type} into {{}}", shape
        )

    def collapse(self):
        if len(self.shape) < 2:
            raise LookupError
        dim, groups = self.regrouping(len(self.shape) - 1)
        shape = [*self.shape[:dim], self.shape[dim] * self.shape[dim + 1], *self.shape[dim + 2 :]]
        self.define(f"{self.kind}.collapse_shape {self.name} {groups} : {self.type} into {{}}", shape)

    def permutation(self):
        order = self.order(len(self.shape))
        if order == sorted(order):
            raise LookupError
        return order, [self.shape[dim] for dim in order]

    def transpose(self):
        order, shape = self.permutation()
        if self.kind == "memref":
            map_ = f"{dim_names(sorted(order))} -> {dim_names(order)}"
            strides = self.strides = [self.strides[dim] for dim in order]
            type_ = shaped("memref", shape, f"i32, strided<{strides}>")
            self.define(f"memref.transpose {self.name} {map_} : {self.type} to {{}}", shape, type_)
            return
        operands = f"ins({self.name} : {self.type}) outs({self.destination(shape)} : {{}})"
        self.define(f"linalg.transpose {operands} permutation = {order}", shape)

    def broadcast(self):
        dim = self.rng.randint(0, len(self.shape))
        shape = [*self.shape[:dim], self.rng.choice([1, 2, 3]), *self.shape[dim:]]
        operands = f"ins({self.name} : {self.type}) outs({self.destination(shape)} : {{}})"
        self.define(f"linalg.broadcast {operands} dimensions = [{dim}]", shape)

    def fill(self):
        self.define(
            f"linalg.fill ins({self.scalar()} : i32) outs({self.destination(self.shape)} : {{}}) -> {{}}", self.shape
        )

    def add(self):
        operands = (
            f"ins({self.name}, {self.parameter(self.type)} : {{}}, {{}}) outs({self.destination(self.shape)} : {{}})"
        )
        self.define(f"linalg.add {operands} -> {{}}", self.shape)

    def addi(self):
        self.define(f"arith.addi {self.name}, {self.parameter(self.type)} : {{}}", self.shape)

    def generic(self):
        maps = ", ".join(2 * [selecting(len(self.shape), range(len(self.shape)))])
        kinds = ", ".join(['"parallel"'] * len(self.shape))
        other = "%y = arith.muli %x, %x : i32"
        loop = self.rng.randrange(len(self.shape))
        if self.shape[loop] > 1 and self.chance(0.7):
            other = f"%i = linalg.index {loop} : index\n%y = arith.index_cast %i : index to i32"
        body = f"^bb0(%x: i32, %out: i32):\n{other}\n%z = arith.addi %x, %y : i32\nlinalg.yield %z : i32"
        operands = f"ins({self.name} : {{}}) outs({self.destination(self.shape)} : {{}})"
        attributes = f"{{indexing_maps = [{maps}], iterator_types = [{kinds}]}}"
        self.define(f"linalg.generic {attributes} {operands} {{\n{body}\n}} -> {{}}", self.shape)

    def pad(self):
        low = [0 if self.chance(0.7) else self.rng.randint(1, 2) for _ in self.shape]
        high = [0 if self.chance(0.5) else self.rng.randint(1, 3) for _ in self.shape]
        if not any(low + high):
            raise LookupError
        indices = ", ".join(f"%p{len(self.lines)}_{dim}: index" for dim in range(len(low)))
        body = f"^bb0({indices}):\ntensor.yield {self.scalar()} : i32"
        operands = f"{self.name}{' nofold' if self.chance(0.15) else ''} low{low} high{high}"
        self.define(
            f"tensor.pad {operands} {{\n{body}\n}} : {self.type} to {{}}",
            map(sum, zip(low, self.shape, high, strict=True)),
        )

    def concat(self):
        dim = self.rng.randrange(len(self.shape))
        shape = [2 * size if d == dim else size for d, size in enumerate(self.shape)]
        self.define(
            f"tensor.concat dim({dim}) {self.name}, {self.parameter(self.type)} : ({self.type}, {self.type}) -> {{}}",
            shape,
        )

    def tiling_text(self):
        order, positions, tiles = self.tiling
        permuted = f"outer_dims_perm = {order} " if order != sorted(order) else ""
        return f"{permuted}inner_dims_pos = {positions} inner_tiles = {tiles}"

    def choose_tiling(self, rank, count):
        order = self.order(rank) if self.chance(0.3) else list(range(rank))
        return order, self.order(rank)[:count] if self.chance(0.6) else list(range(rank - count, rank))

    def pack(self):
        rank = len(self.shape)
        if not self.tiling or len(self.tiling[0]) != rank or self.chance(0.3):
            order, positions = self.choose_tiling(rank, self.rng.randint(1, min(rank, 2)))
            self.tiling = order, positions, [self.rng.choice([1, 2, 2, 3, self.shape[dim]]) for dim in positions]
        order, positions, tiles = self.tiling
        tile_of = dict(zip(positions, tiles, strict=True))
        shape = [*(math.ceil(self.shape[dim] / tile_of.get(dim, 1)) for dim in order), *tiles]
        padded = math.prod(shape) > math.prod(self.shape) or self.chance(0.2)
        padding = f" padding_value({self.scalar()} : i32)" if padded else ""
        operands = f"{self.name}{padding} {self.tiling_text()} into {self.destination(shape)}"
        self.define(f"linalg.pack {operands} : {self.type} -> {{}}", shape)

    def unpack(self):
        if not self.tiling or self.chance(0.3):
            if len(self.shape) < 2:
                raise LookupError
            count = self.rng.randint(1, len(self.shape) // 2)
            self.tiling = *self.choose_tiling(len(self.shape) - count, count), self.shape[-count:]
        order, positions, tiles = self.tiling
        shape = [self.shape[order.index(dim)] for dim in range(len(order))]
        for dim, tile in zip(positions, tiles, strict=True):
            shape[dim] = shape[dim] * tile - (self.rng.randrange(tile) if self.chance(0.3) else 0)
        if len(shape) == len(self.root_shape) and self.chance(0.7):  # undo a pack, where the tiles allow it
            tile_of, pairs = dict(zip(positions, tiles, strict=True)), zip(shape, self.root_shape, strict=True)
            if all(
                math.ceil(a / tile_of.get(d, 1)) == math.ceil(b / tile_of.get(d, 1)) for d, (a, b) in enumerate(pairs)
            ):
                shape = self.root_shape
        self.define(
            f"linalg.unpack {self.name} {self.tiling_text()} into {self.destination(shape)} : {self.type} -> {{}}",
            shape,
        )

    def insert(self):
        dropped = self.rng.randint(0, len(self.shape)) if self.chance(0.3) else None
        sizes = self.shape if dropped is None else [*self.shape[:dropped], 1, *self.shape[dropped:]]
        strides = [2 if self.chance(0.1) else 1 for _ in sizes]
        shape = [size * stride + 1 for size, stride in zip(sizes, strides, strict=True)]
        operands = f"{self.name} into {self.parameter(typed('tensor', shape))}{[1] * len(sizes)} {sizes} {strides}"
        self.define(f"tensor.insert_slice {operands} : {self.type} into {{}}", shape)

    def access(self, name):
        rank, reads = len(self.shape), name.endswith(("load", "read"))
        count = 0 if not name.startswith("vector") else 1 if "masked" in name else self.rng.randint(1, min(rank, 2))
        dims = self.order(rank)[:count] if name in TRANSFERS and self.chance(0.3) else list(range(rank - count, rank))
        lanes = [self.rng.choice([self.shape[dim], self.rng.randint(1, self.shape[dim])]) for dim in dims]
        start = [
            self.rng.randint(0, size - dict(zip(dims, lanes, strict=True)).get(dim, 1))
            for dim, size in enumerate(self.shape)
        ]
        place = f"{self.name}[{', '.join(str(n) if name.startswith('affine') else self.index(n) for n in start)}]"
        inside = [not self.chance(0.2) for _ in dims]
        if name in TRANSFERS:
            lanes = [size if fits else self.shape[dim] + 1 for dim, size, fits in zip(dims, lanes, inside, strict=True)]
        value = typed("vector", lanes) if count else "i32"
        if name in TRANSFERS:
            operands = [place, self.scalar()] if reads else [self.parameter(value), place]
            if self.chance(0.15):
                operands.append(self.mask([n for _, n in sorted(zip(dims, lanes, strict=True))]))
            attributes = f"{{in_bounds = {str(inside).lower()}, permutation_map = {selecting(rank, dims)}}}"
            text = (
                f"{', '.join(operands)} {attributes} : {f'{self.type}, {value}' if reads else f'{value}, {self.type}'}"
            )
        elif "masked" in name:
            mask = shaped("vector", lanes, "i1")
            text = f"{place}, {self.mask(lanes)}, {self.parameter(value)} : {self.type}, {mask}, {value}"
            text += f" into {value}" if reads else ""
        else:
            operands = place if reads else f"{self.parameter(value)}, {place}"
            text = f"{operands} : {self.type}, {value}" if count else f"{operands} : {self.type}"
        if reads or self.kind == "tensor":
            self.define(f"{name} {text}", self.shape, value if reads else self.type)
        else:
            self.lines.append(f"{name} {text}")
            self.name = None

    def add_op(self, op):
        if op in ACCESSES:
            self.access(op)
        else:
            getattr(self, op)()


def random_pair(kind, producer, consumer, rng, name):
    pair = Pair(rng, kind)
    pair.add_op(producer)
    returned = [(pair.name, pair.type)] if kind == "tensor" and pair.chance(0.15) else []
    pair.add_op(consumer)
    if pair.name:
        returned.insert(0, (pair.name, pair.type))
    names, types = (", ".join(value[side] for value in returned) for side in (0, 1))
    lines = "\n".join([*pair.lines, f"return {names} : {types}" if returned else "return"])
    return f"func.func @{name}({', '.join(pair.parameters)}) -> ({types}) {{\n{lines}\n}}\n"


def random_pairs(family, seed, count):
    """`family` is a kind, a producer and a consumer. An op that would change nothing is drawn again."""
    rng, texts = random.Random(f"{family}{seed}"), []
    while len(texts) < count:
        try:
            texts.append(random_pair(*family, rng, f"f{len(texts)}"))
        except LookupError:
            continue
    return texts
