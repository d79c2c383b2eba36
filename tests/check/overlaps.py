"""Ops on views of one buffer, each written twice: in place, and by way of fresh buffers."""

from typing import NamedTuple

BUFFER = "memref<32xf32>"
MAP = "affine_map<(i, j) -> ({})>"


class View(NamedTuple):
    offset: int
    sizes: tuple
    strides: tuple

    @property
    def dims(self):
        return "".join(f"{size}x" for size in self.sizes)

    @property
    def type(self):
        return f"memref<{self.dims}f32, strided<{list(self.strides)}, offset: {self.offset}>>"

    def line(self, name):
        layout = f"offset: [{self.offset}], sizes: {list(self.sizes)}, strides: {list(self.strides)}"
        return f"{name} = memref.reinterpret_cast %m to {layout} : {BUFFER} to {self.type}"


def _generic(maps, arguments, body, iterators=("parallel", "parallel")):
    maps = ", ".join(MAP.format(results) for results in maps)
    kinds = ", ".join(f'"{kind}"' for kind in iterators)
    header = f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}"
    block = ", ".join(f"{name}: f32" for name in arguments.split())
    return lambda ins, outs: f"{header} ins({ins}) outs({outs}) {{\n^bb0({block}):\n{body}\n}}"


def _named(name, ending=""):
    return lambda ins, outs: f"linalg.{name} ins({ins}) outs({outs}) {ending}"


def _copy(ins, outs):
    (source, source_type), (target, target_type) = ins.split(" : "), outs.split(" : ")
    return f"memref.copy {source}, {target} : {source_type} to {target_type}"


SUM = "%s = arith.addf %x, %y : f32\n"
SQUARE, ROW = (3, 3), (3,)
# The shapes of the inputs and of the outputs, and the op's text.
OPS = {
    "memref.copy": ([SQUARE], [SQUARE], _copy),
    "copy": ([SQUARE], [SQUARE], _named("copy")),
    "transpose": ([SQUARE], [SQUARE], _named("transpose", "permutation = [1, 0]")),
    "broadcast": ([ROW], [SQUARE], _named("broadcast", "dimensions = [1]")),
    "add": ([SQUARE, SQUARE], [SQUARE], _named("add")),
    "map": ([SQUARE, SQUARE], [SQUARE], _named("map { arith.subf }")),
    "reduce": ([SQUARE], [ROW], _named("reduce { arith.addf }", "dimensions = [0]")),
    "matmul": ([SQUARE, SQUARE], [SQUARE], _named("matmul")),
    "convolution": ([(4,), (2,)], [ROW], _named("conv_1d")),
    "reverse": ([SQUARE], [SQUARE], _generic(["2 - i, j", "i, j"], "%x %y", "linalg.yield %x : f32")),
    "scatter": ([SQUARE], [SQUARE], _generic(["i, j", "j, i"], "%x %y", "linalg.yield %x : f32")),
    "update": ([SQUARE], [SQUARE], _generic(["i, j", "i, j"], "%x %y", SUM + "linalg.yield %s : f32")),
    "two outputs": (
        [SQUARE],
        [SQUARE, SQUARE],
        _generic(["i, j"] * 3, "%x %y %z", "%s = arith.negf %x : f32\nlinalg.yield %x, %s : f32, f32"),
    ),
}


def _operands(named):
    return f"{', '.join(name for name, _ in named)} : {', '.join(type_ for _, type_ in named)}"


def _function(name, op, views, is_staged):
    count, write = len(OPS[op][0]), OPS[op][2]
    lines, named, copies_back = [], [], []
    for number, view in enumerate(views):
        own, fresh = (f"%v{number}", view.type), (f"%t{number}", f"memref<{view.dims}f32>")
        lines.append(view.line(own[0]))
        named.append(fresh if is_staged else own)
        if is_staged:
            lines += f"{fresh[0]} = memref.alloc() : {fresh[1]}", _copy(_operands([own]), _operands([fresh]))
        if is_staged and number >= count:
            copies_back.append(_copy(_operands([fresh]), _operands([own])))
    lines += write(_operands(named[:count]), _operands(named[count:])), *copies_back
    return f"func.func @{name}(%m: {BUFFER}) {{\n" + "\n".join(lines) + "\nreturn\n}\n"


def in_place(op, views, name="f"):
    return _function(name, op, views, is_staged=False)


def staged(op, views, name="f"):
    """It reads all before it writes, in any lowering."""
    return _function(name, op, views, is_staged=True)


def random_views(op, rng):
    views = []
    for shape in (*OPS[op][0], *OPS[op][1]):
        twins = [view for view in views if view.sizes == shape]
        strides = rng.choice(
            [(3, 1), (3, 1), (1, 3), (6, 2), (1, 1), (0, 1)] if len(shape) == 2 else [(1,), (3,), (0,)]
        )
        span = sum(stride * (size - 1) for stride, size in zip(strides, shape, strict=True))
        offset = rng.choice([start for start in (0, 1, 3, 9, 10, 18, 22) if start + span < 32])
        views.append(rng.choice(twins) if twins and rng.random() < 0.25 else View(offset, shape, strides))
    return views
