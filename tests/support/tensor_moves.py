"""Random programs of tensor ops that move or compute elements. They share no code with the product.

Each size is a count of `unit` elements, so the same program can be written small, to be run, or huge.
"""

import math
import re

from tests.support.mlir_text import FunctionText, dim_names, joining, listed, selecting, shaped, window_lists

PRODUCERS = [
    "transpose",
    "broadcast",
    "pad",
    "indexed_pad",
    "concat",
    "pack",
    "unpack",
    "fill",
    "generic",
    "named",
    "arith",
]
_MOVES = re.compile(r"\b(?:tensor\.(?:\w+_slice|\w+_shape|pad|concat|cast)|linalg\.(?!yield|index)\w+)\b")


def tensor(shape):
    """A size that is no `int` is the name of an index value."""
    return shaped("tensor", shape)


def affine_map(rank, results):
    return f"affine_map<{dim_names(range(rank))} -> ({', '.join(results)})>"


def moves_in(text):
    return len(_MOVES.findall(text))


def largest_made(text):
    """The most elements that an op with a static result makes."""
    ops = [line for line in text.splitlines() if not re.search(r"func\.func|return|yield|scf\.|insert_slice", line)]
    shapes = [found[1] for line in ops if (found := re.search(r"tensor<((?:\d+x)*)f32>$", line))]
    return max((math.prod(map(int, shape.split("x")[:-1])) for shape in shapes), default=0)


def most_needed(builder, kind):
    """An unpack may cut its last tile short, so its slice of whole tiles may be up to a tile larger."""
    return math.prod(builder.shape) * (9 if kind == "unpack" else 1)


class Builder(FunctionText):
    """Adds ops to one chain. `value` is its end so far."""

    def __init__(self, rng, shape):
        super().__init__()
        self.rng, self.shape = rng, list(shape)
        self.parameters.append("%fill: f32")
        self.value = self.argument(shape)

    def argument(self, shape):
        return self.parameter(tensor(shape))

    def then(self, shape, op):
        self.value, self.shape = self.emit(op), list(shape)

    def function(self, name):
        body = "\n".join([*self.lines, f"return {self.value} : {tensor(self.shape)}"])
        return f"func.func @{name}({', '.join(self.parameters)}) -> {tensor(self.shape)} {{\n{body}\n}}\n"

    @property
    def typed(self):
        return f"{self.value} : {tensor(self.shape)}"

    def empty(self, shape):
        return self.emit(
            f"tensor.empty({', '.join(size for size in shape if isinstance(size, str))}) : {tensor(shape)}"
        )

    def outs(self, shape):
        return f"outs({self.empty(shape)} : {tensor(shape)})"

    def resized(self, size, formula):
        """`formula` is an affine expression of `d0`."""
        if isinstance(size, str):
            return (
                size
                if formula in ("d0 + 0", "d0 ceildiv 1")
                else self.emit(f"affine.apply {affine_map(1, [formula])}({size})")
            )
        _, operator, number = formula.split()
        return {"+": size + int(number), "*": size * int(number), "ceildiv": -(-size // max(int(number), 1))}[operator]

    def other_input(self, shape):
        if all(isinstance(size, int) for size in shape):
            return self.argument(shape)
        whole = [size if isinstance(size, int) else 16 for size in shape]
        window = f"{[0] * len(shape)} {listed(shape)} {[1] * len(shape)}"
        return self.emit(f"tensor.extract_slice {self.argument(whole)}{window} : {tensor(whole)} to {tensor(shape)}")

    def transpose(self, order):
        shape = [self.shape[dim] for dim in order]
        self.then(shape, f"linalg.transpose ins({self.typed}) {self.outs(shape)} permutation = {order}")

    def broadcast(self, dim, size):
        shape = [*self.shape[:dim], size, *self.shape[dim:]]
        self.then(shape, f"linalg.broadcast ins({self.typed}) {self.outs(shape)} dimensions = [{dim}]")

    def pad(self, low, high, body="tensor.yield %fill : f32"):
        shape = [self.resized(size, f"d0 + {a + b}") for a, size, b in zip(low, self.shape, high, strict=True)]
        region = f"{{\n^bb0({', '.join(f'%i{dim}: index' for dim in range(len(shape)))}):\n{body}\n}}"
        types = f"{tensor(self.shape)} to {tensor(shape)}"
        self.then(shape, f"tensor.pad {self.value} low{low} high{high} {region} : {types}")

    def concat(self, dim, before, after):
        shapes = [[*self.shape[:dim], size, *self.shape[dim + 1 :]] for size in (before, self.shape[dim], after)]
        inputs = [
            (self.value if n == 1 else self.other_input(shape), shape) for n, shape in enumerate(shapes) if shape[dim]
        ]
        shape = [*self.shape[:dim], self.resized(self.shape[dim], f"d0 + {before + after}"), *self.shape[dim + 1 :]]
        names, types = ", ".join(name for name, _ in inputs), ", ".join(tensor(sizes) for _, sizes in inputs)
        self.then(shape, f"tensor.concat dim({dim}) {names} : ({types}) -> {tensor(shape)}")

    def pack(self, dims, tiles, order):
        tile_of = dict(zip(dims, tiles, strict=True))
        shape = [self.resized(self.shape[dim], f"d0 ceildiv {tile_of.get(dim, 1)}") for dim in order] + tiles
        is_uneven = any(isinstance(self.shape[dim], str) or self.shape[dim] % tile_of[dim] for dim in dims)
        padding = " padding_value(%fill : f32)" if is_uneven else ""
        self._tiled(f"linalg.pack {self.value}{padding}", dims, tiles, order, shape)

    def unpack(self, dims, order, shape):
        self._tiled(f"linalg.unpack {self.value}", dims, self.shape[len(shape) :], order, shape)

    def _tiled(self, head, dims, tiles, order, shape):
        dest = self.empty(shape)
        tiling = f"outer_dims_perm = {order} inner_dims_pos = {dims} inner_tiles = {tiles}"
        self.then(shape, f"{head} {tiling} into {dest} : {tensor(self.shape)} -> {tensor(shape)}")

    def generic(self):
        """It reads a second input through a permutation, an element of its output, and an index."""
        rank, rng = len(self.shape), self.rng
        read, written = rng.sample(range(rank), rng.randint(1, rank)), rng.sample(range(rank), rank)
        other, shape = [self.shape[dim] for dim in read], [self.shape[dim] for dim in written]
        maps = [selecting(rank, dims) for dims in (range(rank), read, written)]
        inputs = f"{self.value}, {self.argument(other)} : {tensor(self.shape)}, {tensor(other)}"
        body = f"""^bb0(%x: f32, %y: f32, %old: f32):
            %n = linalg.index {rng.randrange(rank)} : index
            %wide = arith.index_cast %n : index to i64
            %float = arith.sitofp %wide : i64 to f32
            %scaled = arith.mulf %float, {rng.choice(["%fill", "%old"])} : f32
            %less = arith.subf %x, %y : f32
            %sum = arith.addf %less, %scaled : f32
            linalg.yield %sum : f32"""
        kinds = listed(['"parallel"'] * rank)
        head = f"linalg.generic {{indexing_maps = {listed(maps)}, iterator_types = {kinds}}}"
        outs = f"outs({self.argument(shape)} : {tensor(shape)})"
        self.then(shape, f"{head} ins({inputs}) {outs} {{\n{body}\n}} -> {tensor(shape)}")

    def expand(self, dim, inner):
        shape = [*self.shape[:dim], self.shape[dim] // inner, inner, *self.shape[dim + 1 :]]
        types = f"{tensor(self.shape)} into {tensor(shape)}"
        self.then(
            shape,
            f"tensor.expand_shape {self.value} {joining(len(shape), dim)} output_shape {listed(shape)} : {types}",
        )

    def collapse(self, dim):
        shape = [
            *self.shape[:dim],
            self.resized(self.shape[dim], f"d0 * {self.shape[dim + 1]}"),
            *self.shape[dim + 2 :],
        ]
        types = f"{tensor(self.shape)} into {tensor(shape)}"
        self.then(shape, f"tensor.collapse_shape {self.value} {joining(len(self.shape), dim)} : {types}")

    def slice(self, window, dropped=()):
        """`window` has an (offset, size, stride) for some dims, and takes the others whole."""
        parts = [window.get(dim, (0, size, 1)) for dim, size in enumerate(self.shape)]
        shape = [size for dim, (_, size, _) in enumerate(parts) if dim not in dropped]
        lists = window_lists(parts)
        self.then(shape, f"tensor.extract_slice {self.value}{lists} : {tensor(self.shape)} to {tensor(shape)}")

    def produce(self, kind):
        """Adds one op. Gives, for each dim that a slice must take in whole tiles, the size of those."""
        rng, rank, type_ = self.rng, len(self.shape), tensor(self.shape)
        dim, order = rng.randrange(rank), rng.sample(range(rank), rank)
        low, high = ([rng.randint(0, 3) for _ in range(rank)] for _ in range(2))
        if kind == "transpose":
            self.transpose(order)
        elif kind == "broadcast":
            self.broadcast(dim, 4)
        elif kind == "pad":
            self.pad(low, high)
        elif kind == "indexed_pad":
            body = f"%w = arith.index_cast %i{dim} : index to i64\n%f = arith.sitofp %w : i64 to f32"
            self.pad(low, high, f"{body}\ntensor.yield %f : f32")
        elif kind == "concat":
            self.concat(dim, low[0], high[0] + 1)
        elif kind == "pack":
            dims = rng.sample(range(rank), rng.randint(1, 2))
            self.pack(dims, [rng.randint(2, 4) for _ in dims], order)
            return {tile: self.shape[tile] for tile in range(rank, len(self.shape))}
        elif kind == "unpack":
            order, dim, tile = rng.sample(range(rank - 1), rank - 1), rng.randrange(rank - 1), self.shape[-1]
            shape = [self.shape[order.index(n)] for n in range(rank - 1)]
            shape[dim] = shape[dim] * tile - rng.randint(0, 1)
            self.unpack([dim], order, shape)
            return {dim: tile}
        elif kind == "fill":
            self.then(self.shape, f"linalg.fill ins(%fill : f32) outs({self.typed}) -> {type_}")
        elif kind == "generic":
            self.generic()
        elif kind == "named":
            inputs = f"{self.value}, {self.argument(self.shape)} : {type_}, {type_}"
            self.then(self.shape, f"linalg.sub ins({inputs}) {self.outs(self.shape)} -> {type_}")
        else:
            self.then(
                self.shape, f"arith.mulf {self.value}, {self.emit(f'arith.constant dense<3.0> : {type_}')} : {type_}"
            )
        return {}


def start(rng, unit):
    shape = rng.sample([4, 5, 6, 8, 9], rng.randint(2, 3))
    return Builder(rng, [shape[0] * unit, *shape[1:]])


def any_range(rng, extent):
    stride = rng.choice([1, 1, 1, 2, 3, -1, -2])
    size = rng.randint(1, (extent - 1) // abs(stride) + 1)
    span = (size - 1) * abs(stride)
    start = rng.randint(0, extent - 1 - span)
    return start if stride > 0 else start + span, size, stride


def _whole_tiles(rng, extent, tile):
    first = rng.randrange(-(-extent // tile))
    return first * tile, min(rng.randint(1, -(-extent // tile) - first) * tile, extent - first * tile), 1


def slice_of(rng, kind, unit=1, anywhere=False):
    """A slice of one op, which can move above it unless it may be `anywhere`."""
    builder = start(rng, unit)
    tiles = builder.produce(kind)
    window = {}
    for dim, extent in enumerate(builder.shape):
        is_tiled = kind in ("pack", "unpack") and not anywhere
        window[dim] = _whole_tiles(rng, extent, tiles.get(dim, 1)) if is_tiled else any_range(rng, extent)
    ones = [dim for dim, (_, size, _) in window.items() if size == 1]
    builder.slice(window, ones if rng.random() < 0.5 else ())
    return builder


def in_tiles(builder, dim, step, work=None):
    """Adds a loop that copies the value tile by tile, after `work` on each. The last tile may be shorter."""
    shape, whole = builder.shape, tensor(builder.shape)
    zero, end, by = (builder.emit(f"arith.constant {n} : index") for n in (0, shape[dim], step))
    dest = builder.argument(shape)
    builder.lines.append(f"%loop = scf.for %iv = {zero} to {end} step {by} iter_args(%acc = {dest}) -> ({whole}) {{")
    size = step
    if shape[dim] % step:
        size = builder.emit(f"affine.min {affine_map(1, [str(step), f'{shape[dim]} - d0'])}(%iv)")
    builder.slice({dim: ("%iv", size, 1)})
    place = re.search(r"\[.*\]", builder.lines[-1])[0]
    if work:
        work(builder)
    types = f"{tensor(builder.shape)} into {whole}"
    written = builder.emit(f"tensor.insert_slice {builder.value} into %acc{place} : {types}")
    builder.lines.append(f"scf.yield {written} : {whole}\n}}")
    builder.value, builder.shape = "%loop", shape
    return builder


def tiled_loop(rng, kind, unit=1):
    """A loop that takes one op's result tile by tile."""
    builder = start(rng, unit)
    tiles = builder.produce(kind)
    dim = rng.choice([n for n in range(len(builder.shape)) if kind != "pack" or n not in tiles])
    return in_tiles(builder, dim, tiles.get(dim, 1) * rng.randint(1, 3))


def any_chain(rng):
    """Ops and slices in any order, with no goal. Some offsets are only known at run time."""
    builder = start(rng, 1)
    for _ in range(rng.randint(2, 6)):
        shape, choice = builder.shape, rng.random()
        dim = rng.randrange(len(shape))
        if choice < 0.35 or math.prod(shape) > 600 or len(shape) > 4:
            window = {n: any_range(rng, extent) for n, extent in enumerate(shape) if rng.random() < 0.6}
            if dim in window and rng.random() < 0.3:
                window[dim] = (_hidden(builder, window[dim][0]), *window[dim][1:])
            ones = [n for n, (_, size, _) in window.items() if size == 1]
            builder.slice(window, ones[: max(len(shape) - 2, 0)])
        elif choice < 0.45 and shape[dim] % 2 == 0:
            builder.expand(dim, 2)
        elif choice < 0.55 and dim < len(shape) - 1 > 1:
            builder.collapse(dim)
        else:
            builder.produce(
                rng.choice([kind for kind in PRODUCERS if kind != "unpack" or min(len(shape) - 1, shape[-1]) > 1])
            )
    return builder


def _hidden(builder, number):
    """An index that is `number` when the program runs with a positive `%fill`."""
    wide = builder.emit("arith.fptosi %fill : f32 to i64")
    index = builder.emit(f"arith.index_cast {wide} : i64 to index")
    return builder.emit(f"affine.min {affine_map(1, [f'd0 * {number}', str(number)])}({index})")
