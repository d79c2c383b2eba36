"""Inputs that differ on every call, so that no cache can answer."""

import random

rng = random.Random()


def bubble_up(scale: int = 1) -> str:
    """The gallery's first example at random offsets. `scale` multiplies its first dim."""
    rows, offsets = 2 * scale, [0, 0, rng.randrange(2), rng.randrange(4), rng.randrange(4), rng.randrange(2), 0]
    source, expanded = f"tensor<{rows * 4}x16x32xf32>", f"tensor<{rows}x4x2x8x4x2x4xf32>"
    result, groups = f"tensor<{rows}x4x1x5x1x1x4xf32>", "[[0, 1], [2, 3], [4, 5, 6]]"
    return f"""func.func @f{rng.getrandbits(32)}(%x: {source}) -> {result} {{
  %e = tensor.expand_shape %x {groups} output_shape [{rows}, 4, 2, 8, 4, 2, 4] : {source} into {expanded}
  %s = tensor.extract_slice %e{offsets} [{rows}, 4, 1, 5, 1, 1, 4] [1, 1, 1, 1, 1, 1, 1] : {expanded} to {result}
  return %s : {result}
}}
"""


def subviews(functions: int) -> str:
    def function(number: int) -> str:
        a, b, c, d = (rng.randrange(20) for _ in range(4))
        first = f"memref<32x32xf32, strided<[256, 1], offset: {a * 256 + b}>>"
        second = f"memref<8x8xf32, strided<[256, 1], offset: {(a + c) * 256 + b + d}>>"
        return f"""func.func @f{number}(%m: memref<256x256xf32>) -> {second} {{
  %0 = memref.subview %m[{a}, {b}] [32, 32] [1, 1] : memref<256x256xf32> to {first}
  %1 = memref.subview %0[{c}, {d}] [8, 8] [1, 1] : {first} to {second}
  return %1 : {second}
}}
"""

    return "".join(map(function, range(functions)))


def _function(arguments: list[str], lines: list[str], result: str) -> str:
    body = "".join(f"  {line}\n" for line in lines)
    return f"func.func @f({', '.join(arguments)}) -> {result} {{\n{body}  return %v{len(lines)} : {result}\n}}\n"


def _cut(n: int, table: tuple[int, int], offsets: str, kept: tuple[int, int]) -> list[str]:
    """Ops `n + 1` to `n + 3`: an expand to `table`, a slice of shape `kept`, and a collapse."""
    wide, part = (f"tensor<{rows}x{columns}xf32>" for rows, columns in (table, kept))
    flat, joined = (f"tensor<{rows * columns}xf32>" for rows, columns in (table, kept))
    return [
        f"%v{n + 1} = tensor.expand_shape %v{n} [[0, 1]] output_shape {list(table)} : {flat} into {wide}",
        f"%v{n + 2} = tensor.extract_slice %v{n + 1}[{offsets}] {list(kept)} [1, 1] : {wide} to {part}",
        f"%v{n + 3} = tensor.collapse_shape %v{n + 2} [[0, 1]] : {part} into {joined}",
    ]


def chain(length: int, dynamic: bool = False) -> str:
    """Expand, slice and collapse, over and over; every step applies."""
    rows, lines = 5000 + rng.randrange(1000), []
    arguments = [f"%v0: tensor<{rows * 8}xf32>"]
    for n in range(0, length, 3):
        offset = f"%i{n}" if dynamic else rng.randrange(2)
        arguments += [f"{offset}: index"] * dynamic
        lines += _cut(n, (rows, 8), f"{offset}, 0", (rows - 1, 8))
        rows -= 1
    return _function(arguments, lines, f"tensor<{rows * 8}xf32>")


def refused_chain(length: int) -> str:
    """Every slice leaves gaps, and neighbours cut different rows, so nothing applies and the chain stays long."""
    size, lines = 30 * (2**16 + rng.randrange(1000)), []
    arguments = [f"%v0: tensor<{size}xf32>"]
    for n in range(0, length, 3):
        rows = (2, 3, 5)[n // 3 % 3]
        lines += _cut(n, (rows, size // rows), "0, 1", (rows, (size - 30) // rows))
        size -= 30
    return _function(arguments, lines, f"tensor<{size}xf32>")


def merged_heads() -> str:
    length, head = rng.randrange(2, 4096), rng.randrange(2, 256)
    split = f"torch.empty(batch, {length}, {12 * head}).view(batch, {length}, 12, {head})"
    return f"{split}.transpose(1, 2).view(batch * 12, {length}, {head})"
