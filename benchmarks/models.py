"""Inputs of the shapes that real pipelines make. They too differ on every call."""

from benchmarks.inputs import rng


def _tensor(*shape: int) -> str:
    return f"tensor<{''.join(f'{size}x' for size in shape)}f32>"


def _map(rank: int, dims: list[int | str]) -> str:
    results = (f"d{dim}" if isinstance(dim, int) else dim for dim in dims)
    return f"affine_map<({', '.join(f'd{dim}' for dim in range(rank))}) -> ({', '.join(results)})>"


class _Model:
    """Writes linalg on tensors as a front end does: numbered values, map aliases, and one op at a time."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.arguments: list[str] = []
        self.maps: dict[str, str] = {}
        self.shapes: dict[str, tuple[int, ...]] = {}

    def typed(self, *names: str) -> str:
        return f"{', '.join(names)} : {', '.join(_tensor(*self.shapes[name]) for name in names)}"

    def argument(self, *shape: int) -> str:
        self.shapes[name := f"%arg{len(self.arguments)}"] = shape
        self.arguments.append(f"{name}: {_tensor(*shape)}")
        return name

    def emit(self, shape: tuple[int, ...], op: str) -> str:
        self.shapes[name := f"%{len(self.lines)}"] = shape
        self.lines.append(f"{name} = {op}")
        return name

    def empty(self, *shape: int) -> str:
        return self.emit(shape, f"tensor.empty() : {_tensor(*shape)}")

    def zeros(self, *shape: int) -> str:
        return self.emit(
            shape, f"linalg.fill ins(%cst : f32) outs({self.typed(self.empty(*shape))}) -> {_tensor(*shape)}"
        )

    def generic(self, body: str, *inputs: str, reduces: bool = False) -> str:
        """Elementwise, with unit dims broadcast; or with `reduces`, folding the last dim into a unit dim."""
        shape = self.shapes[inputs[0]]
        rank, result = len(shape), (*shape[:-1], 1) if reduces else shape
        out = self.zeros(*result) if reduces else self.empty(*result)
        maps = []
        for name in (*inputs, out):
            dims = enumerate(self.shapes[name], rank - len(self.shapes[name]))
            text = _map(rank, [dim if size == shape[dim] else "0" for dim, size in dims])
            maps.append(self.maps.setdefault(text, f"#map{len(self.maps)}"))
        kinds = ", ".join(['"parallel"'] * (rank - 1) + ['"reduction"' if reduces else '"parallel"'])
        block, inner = ", ".join(f"%in{n}: f32" for n in range(len(inputs))), f"%r{len(self.lines)}"
        return self.emit(
            result,
            f"linalg.generic {{indexing_maps = [{', '.join(maps)}], iterator_types = [{kinds}]}} "
            f"ins({self.typed(*inputs)}) outs({self.typed(out)}) {{\n  ^bb0({block}, %out: f32):\n"
            f"    {inner} = {body} : f32\n    linalg.yield {inner} : f32\n  }} -> {_tensor(*result)}",
        )

    def matmul(self, left: str, right: str) -> str:
        shape = (*self.shapes[left][:-1], self.shapes[right][-1])
        name = "linalg.matmul" if len(shape) == 2 else "linalg.batch_matmul"
        outs = self.typed(self.zeros(*shape))
        return self.emit(shape, f"{name} ins({self.typed(left, right)}) outs({outs}) -> {_tensor(*shape)}")

    def transpose(self, name: str, order: list[int]) -> str:
        shape = tuple(self.shapes[name][dim] for dim in order)
        outs = self.typed(self.empty(*shape))
        return self.emit(shape, f"linalg.transpose ins({self.typed(name)}) outs({outs}) permutation = {order}")

    def collapse(self, name: str, dim: int) -> str:
        old = self.shapes[name]
        shape = (*old[:dim], old[dim] * old[dim + 1], *old[dim + 2 :])
        groups = [[d, d + 1] if d == dim else [d] for d in range(len(old)) if d != dim + 1]
        return self.emit(shape, f"tensor.collapse_shape {name} {groups} : {_tensor(*old)} into {_tensor(*shape)}")

    def expand(self, name: str, dim: int, outer: int) -> str:
        old = self.shapes[name]
        shape = (*old[:dim], outer, old[dim] // outer, *old[dim + 1 :])
        groups = [[d, d + 1] if d == dim else [d] for d in range(len(shape)) if d != dim + 1]
        types = f"{_tensor(*old)} into {_tensor(*shape)}"
        return self.emit(shape, f"tensor.expand_shape {name} {groups} output_shape {list(shape)} : {types}")

    def window(self, name: str, start: int, size: int) -> tuple[tuple[int, ...], str]:
        shape = (*self.shapes[name][:-1], size)
        return shape, f"{name}{[0] * (len(shape) - 1) + [start]} {list(shape)} {[1] * len(shape)}"

    def part(self, name: str, start: int, size: int) -> str:
        shape, window = self.window(name, start, size)
        return self.emit(shape, f"tensor.extract_slice {window} : {_tensor(*self.shapes[name])} to {_tensor(*shape)}")

    def put(self, source: str, name: str, start: int) -> str:
        shape, window = self.window(name, start, self.shapes[source][-1])
        types = f"{_tensor(*shape)} into {_tensor(*self.shapes[name])}"
        return self.emit(self.shapes[name], f"tensor.insert_slice {source} into {window} : {types}")

    def linear(self, x: str, width: int) -> str:
        weights = self.transpose(self.argument(width, self.shapes[x][-1]), [1, 0])
        product = self.expand(self.matmul(self.collapse(x, 0), weights), 0, self.shapes[x][0])
        return self.generic("arith.addf %in0, %in1", product, self.leading_units(self.argument(width), 3))

    def leading_units(self, name: str, rank: int) -> str:
        while len(self.shapes[name]) < rank:
            name = self.expand(name, 0, 1)
        return name

    def norm(self, x: str) -> str:
        total = self.generic("arith.addf %in0, %out", self.generic("arith.mulf %in0, %in0", x), reduces=True)
        scaled = self.generic("arith.mulf %in0, %in1", x, self.generic("math.rsqrt %in0", total))
        gain = self.leading_units(self.argument(self.shapes[x][-1]), 3)
        return self.generic("arith.mulf %in0, %in1", scaled, gain)

    def rotate(self, x: str, table: str) -> str:
        half = self.shapes[x][-1] // 2
        first, second = self.part(x, 0, half), self.generic("arith.negf %in0", self.part(x, half, half))
        turned = self.put(first, self.put(second, self.empty(*self.shapes[x]), 0), half)
        cos, sin = (self.leading_units(self.part(table, n * 2 * half, 2 * half), 4) for n in (0, 1))
        terms = self.generic("arith.mulf %in0, %in1", x, cos), self.generic("arith.mulf %in0, %in1", turned, sin)
        return self.generic("arith.addf %in0, %in1", *terms)

    def cached(self, new: str) -> str:
        """Writes keys or values beside the cache's others, and reads all of them back."""
        batch, heads, length, head = self.shapes[new]
        cache = self.expand(self.argument(batch * heads, length, 2 * head), 0, batch)
        pair = self.collapse(self.put(new, cache, head), 0)
        return self.expand(self.part(pair, head // 2, head), 0, batch)

    def layer(self, x: str, table: str, mask: str, heads: int) -> str:
        batch, length, width = self.shapes[x]
        fused = self.linear(self.norm(x), 3 * width)
        q, k, v = (
            self.transpose(self.expand(self.part(fused, n * width, width), 2, heads), [0, 2, 1, 3]) for n in range(3)
        )
        q, k, v = self.rotate(q, table), self.cached(self.rotate(k, table)), self.cached(v)
        keys = self.collapse(self.transpose(k, [0, 1, 3, 2]), 0)
        scores = self.expand(self.matmul(self.collapse(q, 0), keys), 0, batch)
        visible = self.leading_units(self.part(mask, 0, length), 4)
        scores = self.generic("arith.addf %in0, %in1", self.generic("arith.mulf %in0, %scale", scores), visible)
        scores = self.generic("math.exp %in0", scores)
        weights = self.generic(
            "arith.divf %in0, %in1", scores, self.generic("arith.addf %in0, %out", scores, reduces=True)
        )
        mixed = self.expand(self.matmul(self.collapse(weights, 0), self.collapse(v, 0)), 0, batch)
        x = self.generic(
            "arith.addf %in0, %in1", x, self.linear(self.collapse(self.transpose(mixed, [0, 2, 1, 3]), 2), width)
        )
        both = self.linear(self.norm(x), 8 * width)
        gate = self.generic("math.tanh %in0", self.part(both, 0, 4 * width))
        hidden = self.generic("arith.mulf %in0, %in1", gate, self.part(both, 4 * width, 4 * width))
        back = self.linear(self.expand(self.collapse(hidden, 0), 0, batch), width)
        return self.generic("arith.addf %in0, %in1", x, back)


def transformer(layers: int = 28) -> str:
    """A decoder with fused projections, rotary embeddings, a cache and a gated MLP."""
    model, heads, head, length = _Model(), rng.choice([8, 12, 16]), 2 * rng.randrange(16, 64), rng.randrange(100, 999)
    x, table = model.argument(rng.randrange(2, 9), length, heads * head), model.argument(length, 2 * head)
    mask = model.argument(length, 1024)
    for _ in range(layers):
        x = model.layer(x, table, mask, heads)
    aliases = "".join(f"{name} = {text}\n" for text, name in model.maps.items())
    constants = ["%cst = arith.constant 0.0 : f32", "%scale = arith.constant 0.125 : f32"]
    body = "".join(f"  {line}\n" for line in [*constants, *model.lines, f"return {model.typed(x)}"])
    return f"{aliases}func.func @main({', '.join(model.arguments)}) -> {_tensor(*model.shapes[x])} {{\n{body}}}\n"


def _tiled(tiles: int, dynamic: bool, lines: list[str], results: str, size: int) -> str:
    whole, tile = _tensor(tiles * size), _tensor(size)
    offsets = [f"%o{n} = affine.apply affine_map<(d0) -> (d0 + {n * size})>(%i)" for n in range(tiles) if dynamic]
    whole = "tensor<?xf32>" if dynamic else whole
    body = "".join(f"  {line}\n" for line in (*offsets, *lines)).replace("WHOLE", whole).replace("TILE", tile)
    results = results.replace("WHOLE", whole).replace("TILE", tile)
    return f"func.func @f(%t0: {whole}, %x: {tile}, %i: index) -> {results} {{\n{body}}}\n"


def unrolled(tiles: int, dynamic: bool = False) -> str:
    """Each tile is extracted from the running tensor, computed on, and inserted back."""
    size, lines = rng.randrange(4, 999), []
    for n in range(tiles):
        window = f"[{f'%o{n}' if dynamic else n * size}] [{size}] [1]"
        lines += [
            f"%e{n} = tensor.extract_slice %t{n}{window} : WHOLE to TILE",
            f"%c{n} = arith.addf %e{n}, %x : TILE",
            f"%t{n + 1} = tensor.insert_slice %c{n} into %t{n}{window} : TILE into WHOLE",
        ]
    return _tiled(tiles, dynamic, [*lines, f"return %t{tiles} : WHOLE"], "WHOLE", size)


def inserts_then_extracts(tiles: int) -> str:
    size, lines = rng.randrange(4, 999), ["%s0 = math.exp %x : TILE"]
    for n in range(tiles):
        lines.append(f"%c{n} = math.exp {f'%c{n - 1}' if n else '%x'} : TILE")
        lines.append(f"%t{n + 1} = tensor.insert_slice %c{n} into %t{n}[{n * size}] [{size}] [1] : TILE into WHOLE")
    for n in range(tiles):
        lines.append(f"%e{n} = tensor.extract_slice %t{tiles}[{n * size}] [{size}] [1] : WHOLE to TILE")
        lines.append(f"%s{n + 1} = arith.addf %s{n}, %e{n} : TILE")
    return _tiled(tiles, False, [*lines, f"return %s{tiles} : TILE"], "TILE", size)


def large_constant(megabytes: int = 7) -> str:
    count = megabytes * 2**20 // 8
    whole, data = _tensor(count), rng.randbytes(4 * count).hex().upper()
    return f"""func.func @f() -> {_tensor(4)} {{
  %c = arith.constant dense<"0x{data}"> : {whole}
  %a = tensor.extract_slice %c[8] [64] [1] : {whole} to {_tensor(64)}
  %b = tensor.extract_slice %a[8] [4] [1] : {_tensor(64)} to {_tensor(4)}
  return %b : {_tensor(4)}
}}
"""
