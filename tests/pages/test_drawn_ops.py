"""An op is drawn from its meaning alone. What its input's grid fills in is compared with NumPy."""

import numpy as np
import pytest

from rewrite_core import Options, explore
from rewrite_core.diagrams.picture import draw_scene
from rewrite_core.diagrams.scene import scene_of_pair
from tests.pages.test_diagrams import filled_cells, labels
from tests.support.mlir_text import shaped

PACK = """%e = tensor.empty() : tensor<2x2x2x3xf32>
%r = linalg.pack %x outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 3] into %e : {x} -> {r}"""
PAD = """%r = tensor.pad %x low[1, 2] high[0, 1] {{
^bb0(%i: index, %j: index):
tensor.yield %p : f32
}} : {x} to {r}"""
CASES = {
    "pad": (
        PAD,
        lambda x: np.pad(x, [(1, 0), (2, 1)], constant_values=-1),
    ),
    "concat": ("%r = tensor.concat dim(1) %x, %x : ({x}, {x}) -> {r}", lambda x: np.concatenate([x, x], 1)),
    "transpose": (
        "%e = tensor.empty() : {r}\n%r = linalg.transpose ins(%x : {x}) outs(%e : {r}) permutation = [1, 0]",
        lambda x: x.T,
    ),
    "broadcast": (
        "%e = tensor.empty() : {r}\n%r = linalg.broadcast ins(%x : {x}) outs(%e : {r}) dimensions = [1]",
        lambda x: np.repeat(x[:, None], 5, 1),
    ),
    "pack": (PACK, lambda x: x.reshape(2, 2, 2, 3).transpose(2, 0, 1, 3)),
    "elementwise": ("%e = tensor.empty() : {r}\n%r = linalg.exp ins(%x : {x}) outs(%e : {r}) -> {r}", lambda x: x),
    "overlapping windows": (
        """%e = tensor.empty() : {r}
%r = linalg.generic {{indexing_maps = [affine_map<(a, b, c) -> (3 - a, b + c)>, affine_map<(a, b, c) -> (a, b, c)>],
  iterator_types = ["parallel", "parallel", "parallel"]}} ins(%x : {x}) outs(%e : {r}) {{
^bb0(%in: f32, %out: f32):
linalg.yield %in : f32
}} -> {r}""",
        lambda x: np.lib.stride_tricks.sliding_window_view(x[::-1], 3, 1),
    ),
}


def picture_of(text):
    exploration = explore(text, Options(rules=[]))
    assert exploration.trace.valid, exploration.trace.diagnostics
    *_, last = exploration.program.sites()
    return draw_scene(scene_of_pair(exploration.program.op(last)), {})


@pytest.mark.parametrize("name", CASES)
def test_the_grid_of_an_ops_input_fills_what_a_slice_of_its_result_takes(name):
    template, function = CASES[name]
    rng, source = np.random.default_rng(0), np.arange(24).reshape(4, 6)
    result, partial = function(source), 0
    for _ in range(12):
        offsets = [int(rng.integers(size)) for size in result.shape]
        sizes = [int(rng.integers(1, size - offset + 1)) for size, offset in zip(result.shape, offsets, strict=True)]
        text = template.format(x=shaped("tensor", source.shape), r=shaped("tensor", result.shape))
        text += f"\n%s = tensor.extract_slice %r{offsets} {sizes} {[1] * len(sizes)}"
        grids = picture_of(f"{text} : {shaped('tensor', result.shape)} to {shaped('tensor', sizes)}").grids["before"]
        taken = result[tuple(slice(offset, offset + size) for offset, size in zip(offsets, sizes, strict=True))]
        expected = {divmod(int(flat), 6) for flat in taken.flat if flat >= 0}
        assert filled_cells(next(grid for grid in grids if grid.shown.name == "%x"), "used") == expected
        partial += 0 < len(expected) < 24
    assert partial >= 6


def test_the_tiles_of_a_pack_are_groups():
    (groups,) = picture_of(PACK.format(x="tensor<4x6xf32>", r="tensor<2x2x2x3xf32>")).reassociations
    assert {"linalg.pack", "group 0", "group 1", "d1:6", "d3:3"} <= set(labels(groups))


VIEW = "memref<2x4xf32, strided<[6, 1], offset: 7>>"
SPACED = "memref<3xf32, strided<[4], offset: 5>>"
SUBVIEW = f"%v = memref.subview %x[1, 1] [2, 4] [1, 1] : memref<4x6xf32> to {VIEW}\n%c = arith.constant 1 : index\n"


@pytest.mark.parametrize(
    ("text", "touched"),
    [
        (SUBVIEW + f"%r = vector.load %v[%c, %c] : {VIEW}, vector<2xf32>", {(2, 2), (2, 3)}),
        (SUBVIEW + f"vector.store %w, %v[%c, %c] : {VIEW}, vector<2xf32>", {(2, 2), (2, 3)}),
        (SUBVIEW + f"%r = vector.transfer_read %v[%c, %c], %p : {VIEW}, vector<8xf32>", {(2, 2), (2, 3), (2, 4)}),
        (
            "%r = memref.reinterpret_cast %x to offset: [5], sizes: [3], strides: [4] : memref<4x6xf32> to " + SPACED,
            {(0, 5), (1, 3), (2, 1)},
        ),
    ],
)
def test_the_grid_of_a_buffer_fills_what_is_accessed(text, touched):
    grids = picture_of(text).grids["before"]
    assert filled_cells(next(grid for grid in grids if grid.shown.name == "%x"), "used") == touched
