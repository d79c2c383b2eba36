"""Random functions of one tensor or linalg op. Each is valid, unless `slip` makes one of its numbers go astray."""

import math
import random
from dataclasses import dataclass, field

from rewrite_core.dialects.linalg.map_table import CONTRACTIONS, POOLINGS, QUANTIZED
from tests.support.mlir_text import shaped

DROPPED_BY_LLVM = "_transpose_"


@dataclass
class Function:
    """`sizes` has the run-time value of each `?` and each index argument, in order."""

    rng: random.Random
    slip: float = 0
    dynamic: float = 0.3
    kind: str = "tensor"
    element: str = "f32"
    arguments: list = field(default_factory=list)
    sizes: list = field(default_factory=list)

    def number(self, right):
        return right + self.rng.choice([-1, 1, 2]) if self.rng.random() < self.slip else right

    def numbers(self, right):
        return [self.number(n) for n in right]

    def shape(self, lowest=1, highest=3):
        return [self.rng.randint(1, 5) for _ in range(self.rng.randint(lowest, highest))]

    def hidden(self, rank):
        return [self.rng.random() < self.dynamic for _ in range(rank)]

    def type(self, shape, hidden, element=None):
        flipped = [is_hidden != (self.rng.random() < self.slip / 2) for is_hidden in hidden]
        dims = ["?" if is_hidden else max(self.number(n), 0) for n, is_hidden in zip(shape, flipped, strict=True)]
        element = "i16" if self.rng.random() < self.slip / 4 else element or self.element
        return shaped(self.kind, dims, element)

    def argument(self, type_, sizes=()):
        self.arguments.append(f"%a{len(self.arguments)}: {type_}")
        self.sizes += sizes
        return f"%a{len(self.arguments) - 1}"

    def shaped(self, shape, hidden=None, element=None):
        hidden = self.hidden(len(shape)) if hidden is None else hidden
        type_ = self.type(shape, hidden, element)
        return self.argument(type_, [n for n, is_hidden in zip(shape, hidden, strict=True) if is_hidden]), type_

    def scalar(self, element=None):
        element = element or self.element
        return self.argument(element, [] if element.startswith("f") else [self.rng.randint(1, 3)]), element

    def mixed(self, numbers, hidden):
        pairs = zip(numbers, hidden, strict=True)
        return ", ".join(self.argument("index", [n]) if is_hidden else str(self.number(n)) for n, is_hidden in pairs)

    def text(self, name, op, result):
        if self.kind == "memref":
            return f"func.func @{name}({', '.join(self.arguments)}) {{\n  {op}\n  return\n}}"
        return f"func.func @{name}({', '.join(self.arguments)}) -> {result} {{\n  %r = {op}\n  return %r : {result}\n}}"


def _operands(keyword, *operands):
    return f"{keyword}({', '.join(name for name, _ in operands)} : {', '.join(type_ for _, type_ in operands)})"


def _structured(f, head, inputs, output, tail=None):
    """A `tail` stands in place of the result type."""
    arrow = f" -> {output[1]}" if f.kind == "tensor" else ""
    return f"{head} {_operands('ins', *inputs)} {_operands('outs', output)}{arrow if tail is None else tail}", output[1]


def _region_of_indices(f, rank):
    value, _ = f.scalar()
    head = f"{{\n  ^bb0({', '.join(f'%i{dim}: index' for dim in range(f.number(rank)))}):\n"
    if f.rng.random() < 0.5:
        return f"{head}    tensor.yield {value} : f32\n  }}"
    lines = [
        f"%k = affine.apply affine_map<(a, b) -> (a * 3 + b floordiv 2)>(%i0, %i{rank - 1})",
        "%n = arith.index_cast %k : index to i32",
        "%x = arith.sitofp %n : i32 to f32",
        f"%y = arith.addf %x, {value} : f32",
    ]
    return head + "".join(f"    {line}\n" for line in lines) + "    tensor.yield %y : f32\n  }"


def pad(f):
    shape = f.shape()
    hidden = [f.hidden(len(shape)) for _ in range(3)]
    low, high = ([f.rng.randint(0, 2) for _ in shape] for _ in range(2))
    source, type_ = f.shaped(shape, hidden[0])
    result = f.type(list(map(sum, zip(shape, low, high, strict=True))), list(map(any, zip(*hidden, strict=True))))
    amounts = f"low[{f.mixed(low, hidden[1])}] high[{f.mixed(high, hidden[2])}]"
    return f"tensor.pad {source} {amounts} {_region_of_indices(f, len(shape))} : {type_} to {result}", result


def generate(f):
    shape = f.shape()
    hidden = f.hidden(len(shape))
    sizes = [n for n, is_hidden in zip(shape, hidden, strict=True) if is_hidden]
    given, result = f.mixed(sizes, [True] * len(sizes)), f.type(shape, hidden)
    if f.rng.random() < 0.5:
        return f"tensor.splat {f.scalar()[0]}{f'[{given}]' if sizes else ''} : {result}", result
    return f"tensor.generate {given} {_region_of_indices(f, len(shape))} : {result}", result


def concat(f):
    shape = f.shape()
    dim, parts = f.rng.randrange(len(shape)), f.shape()
    names, types = zip(*(f.shaped([*shape[:dim], n, *shape[dim + 1 :]]) for n in parts), strict=True)
    result = f.type([*shape[:dim], sum(parts), *shape[dim + 1 :]], f.hidden(len(shape)))
    return f"tensor.concat dim({max(f.number(dim), 0)}) {', '.join(names)} : ({', '.join(types)}) -> {result}", result


def elements(f):
    shape = f.shape(0, 2)
    if f.rng.random() < 0.5:
        dest, result = f.shaped(shape)
        at = [f.rng.randrange(n) for n in [*shape, 1, 1]][: f.number(len(shape))]
        return f"tensor.insert {f.scalar()[0]} into {dest}[{f.mixed(at, [True] * len(at))}] : {result}", result
    count, result = math.prod(shape), f.type(shape, [False] * len(shape))
    return f"tensor.from_elements {', '.join(f.scalar()[0] for _ in range(count))} : {result}", result


def pack(f):
    shape, is_pack, is_padded = f.shape(), f.rng.random() < 0.5, f.rng.random() < 0.6
    rank = len(shape)
    positions, order = f.rng.sample(range(rank), f.rng.randint(1, rank)), f.rng.sample(range(rank), rank)
    tiles = {dim: f.rng.randint(1, 3) for dim in positions}
    if not is_padded:
        shape = [n * tiles.get(dim, 1) for dim, n in enumerate(shape)]
    hidden_tiles = f.hidden(len(tiles))
    packed_shape = [*(-(-shape[dim] // tiles.get(dim, 1)) for dim in order), *tiles.values()]
    plain, packed = f.shaped(shape), f.shaped(packed_shape, f.hidden(rank) + hidden_tiles)
    (source, before), (dest, after) = (plain, packed) if is_pack else (packed, plain)
    has_padding = is_pack and is_padded and f.rng.random() >= f.slip * 3
    padding = f" padding_value({f.scalar()[0]} : f32)" if has_padding else ""
    permuted = f" outer_dims_perm = {f.numbers(order)}" if order != sorted(order) else ""
    tiling = f"inner_dims_pos = {f.numbers(positions)} inner_tiles = [{f.mixed(tiles.values(), hidden_tiles)}]"
    name = "linalg.pack" if is_pack else "linalg.unpack"
    return f"{name} {source}{padding}{permuted} {tiling} into {dest} : {before} -> {after}", after


def moved(f):
    shape = f.shape()
    hidden, order = f.hidden(len(shape)), f.rng.sample(range(len(shape)), len(shape))
    kept = sorted(order[: f.rng.randint(0, len(shape))])
    others = [dim for dim in range(len(shape)) if dim not in kept]

    def part(dims):
        return f.shaped([shape[dim] for dim in dims], [hidden[dim] for dim in dims])

    whole = part(range(len(shape)))
    match f.rng.randrange(6):
        case 0:
            return _structured(f, "linalg.transpose", [whole], part(order), f" permutation = {f.numbers(order)}")
        case 1:
            return _structured(f, "linalg.broadcast", [part(kept)], whole, f" dimensions = {f.numbers(others)}")
        case 2:
            return _structured(f, "linalg.fill", [f.scalar()], whole)
        case 3:
            return _structured(f, "linalg.copy", [f.shaped(shape, element=f.rng.choice(["f32", "i8", "f64"]))], whole)
        case 4:
            inputs = [part(range(len(shape))) for _ in range(2)]
            return _structured(f, "linalg.map { arith.subf }", inputs, whole, "")
    payload = f.rng.choice(["addf", "subf", "maximumf"])
    return _structured(
        f, f"linalg.reduce {{ arith.{payload} }}", [whole], part(kept), f" dimensions = {f.numbers(others)}"
    )


def generic(f):
    sizes = f.shape()
    loops = range(len(sizes))
    kept, order = f.rng.sample(loops, f.rng.randint(0, len(sizes))), f.rng.sample(loops, len(sizes))
    first, last, stride = order[0], order[-1], f.rng.randint(1, 2)
    dims = ", ".join(f"d{n}" for n in loops)
    results = [", ".join(f"d{n}" for n in order), f"d{first} * {stride} + d{last}", ", ".join(f"d{n}" for n in kept)]
    maps = ", ".join(f"affine_map<({dims}) -> ({result})>" for result in results)
    kinds = ", ".join('"parallel"' if n in kept else '"reduction"' for n in loops)
    inputs = [f.shaped([sizes[n] for n in order]), f.shaped([(sizes[first] - 1) * stride + sizes[last]])]
    lines = [f"%i = linalg.index {max(f.number(first), 0)} : index", "%two = arith.constant 2 : index"]
    lines += ["%odd = arith.remui %i, %two : index", "%even = arith.cmpi ne, %odd, %i : index"]
    lines.append(f.rng.choice(["%p = arith.subf %x, %y : f32", "%p = arith.select %even, %x, %y : f32"]))
    if f.kind == "tensor" and f.rng.random() < 0.4:
        table, type_ = f.shaped([2], [False])
        lines[-1] = f"%e = tensor.extract {table}[%odd] : {type_}\n    %p = arith.mulf %x, %e : f32"
    lines += [
        f.rng.choice(["%s = arith.addf %p, %out : f32", "%s = arith.subf %out, %p : f32"]),
        "linalg.yield %s : f32",
    ]
    body = " {\n  ^bb0(%x: f32, %y: f32, %out: f32):\n" + "".join(f"    {line}\n" for line in lines) + "  }"
    output = f.shaped([sizes[n] for n in kept])
    head = f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}"
    return _structured(f, head, inputs, output, body + (f" -> {output[1]}" if f.kind == "tensor" else ""))


UNARY = ("abs", "ceil", "floor", "negf", "round", "square", "reciprocal", "sqrt", "rsqrt", "exp", "log", "tanh", "erf")
BINARY = ("add", "sub", "mul", "div", "max", "min", "powf")


def elementwise(f, name=None):
    name, shape = name or f.rng.choice([*UNARY[:6], *BINARY[:3], "max", "min", "select"]), f.shape()
    inputs = [f.shaped(shape) for _ in range(1 if name in UNARY else 2)]
    if name == "select":
        inputs.insert(0, f.shaped(shape, element="i1"))
    head = f"linalg.{name}"
    if f.rng.random() < 0.3:
        head = f"linalg.elementwise kind=#linalg.elementwise_kind<{name}{'_signed' if name in ('max', 'min') else ''}>"
    return _structured(f, head, inputs, f.shaped(shape))


REDUCING = {name: row for name, row in CONTRACTIONS.items() if DROPPED_BY_LLVM not in name}
REDUCING |= {name: CONTRACTIONS[plain] for name, plain in QUANTIZED.items()}
REDUCING |= {f"pooling_{layout}_{kind}": row for layout, (row, kinds) in POOLINGS.items() for kind in kinds}


def reducing(f, name=None):
    """The table gives only the shapes here: a wrong row makes an op that LLVM rejects, or computes otherwise."""
    name = name or f.rng.choice(list(REDUCING))
    loops, operands = REDUCING[name].split(": ")
    sizes = {letter: f.rng.randint(2, 3) for letter in loops}
    steps = {letter: (f.rng.randint(1, 2), f.rng.randint(1, 2)) for letter in "dhw" if letter.upper() in loops}
    attributes = ""
    if steps and name.count("_") > 1:
        lists = (f"dense<{[step[n] for step in steps.values()]}> : tensor<{len(steps)}xi64>" for n in (0, 1))
        attributes = " {{strides = {}, dilations = {}}}".format(*lists)
    else:
        steps = dict.fromkeys(steps, (1, 1))
    reach = sizes | {d: (sizes[d] - 1) * s + (sizes[d.upper()] - 1) * t + 1 for d, (s, t) in steps.items()}
    first, second, output = operands.replace("->", ",").split(",")
    needs_integers = name in QUANTIZED or name.endswith("unsigned")
    narrow, wide = ("i8", "i32") if needs_integers or f.rng.random() < 0.3 else ("f32", "f32")
    inputs = [f.shaped([reach[d] for d in first], element=narrow), f.shaped([sizes[d] for d in second], element=narrow)]
    inputs += [f.scalar("i32") for _ in range(2 if name in QUANTIZED else 0)]
    return _structured(f, f"linalg.{name}{attributes}", inputs, f.shaped([sizes[d] for d in output], element=wide))


ON_TENSORS = (pad, generate, concat, elements, pack)
STRUCTURED = (moved, generic, elementwise, reducing)


def functions(family, seed, count, slip=0):
    """The text of each function `@f<n>`, and the sizes to call it with."""
    rng = random.Random(f"{family.__name__} {seed}")
    for number in range(count):
        kind = "memref" if family in STRUCTURED and number % 3 == 2 else "tensor"
        f = Function(rng, slip, rng.choice([0, 0.4]), kind)
        yield f.text(f"f{number}", *family(f)), f.sizes
