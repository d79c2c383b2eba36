"""A refusal inside a loop names the nearest tile sizes that pass."""

import re

import pytest

from rewrite_core import explore
from tests.core.test_loops import LOOPS, tiled


def named_tiles(text):
    (refusal,) = explore(text).trace.refusals
    found = re.search(r"; tiles of (.*) in dims? ", refusal.reason)
    return re.findall(r"\d+(?:x\d+)*", found[1]) if found else []


def is_box_in_every_iteration(size, rows, columns):
    for start in range(0, rows * columns, size):
        last = min(start + size, rows * columns) - 1
        if start // columns != last // columns and (start % columns or (last + 1) % columns):
            return False
    return True


@pytest.mark.parametrize(("rows", "columns", "size"), [(6, 16, 24), (10, 12, 5), (5, 16, 20), (7, 9, 2), (4, 6, 11)])
def test_the_named_sizes_are_the_nearest_that_pass(rows, columns, size):
    passing = [n for n in range(1, rows * columns + 1) if is_box_in_every_iteration(n, rows, columns)]
    nearest = [n for n in passing if n < size][-2:] + [n for n in passing if n > size][:2]
    assert named_tiles(tiled(size, rows=rows, columns=columns)) == list(map(str, nearest))
    for tile in nearest:
        assert not explore(tiled(tile, rows=rows, columns=columns)).trace.refusals


@pytest.mark.parametrize("loop", LOOPS)
def test_every_kind_of_loop_gets_them(loop):
    assert named_tiles(tiled(5, loop)) == ["3", "4", "6", "12"]


def test_a_sliding_window_passes_once_the_step_is_its_size():
    assert "4" in named_tiles(tiled(4, step=1))


def test_a_size_that_does_not_divide_the_dim_is_marked():
    (refusal,) = explore(tiled(20, rows=5, columns=16)).trace.refusals
    assert "16, 32 (the last one shorter)" in refusal.reason


def test_a_split_dim_gets_a_size_for_each_part():
    text = """%e = tensor.expand_shape %x [[0, 1]] output_shape [4, 8] : tensor<32xf32> into tensor<4x8xf32>
    scf.forall (%i, %j) = (0, 0) to (4, 8) step (2, 4) {
      %s = tensor.extract_slice %e[%i, %j] [2, 4] [1, 1] : tensor<4x8xf32> to tensor<2x4xf32>
    }"""
    assert named_tiles(text) == ["1x4", "2x8"]


def test_none_are_named_outside_a_loop():
    text = """%c = tensor.collapse_shape %x [[0, 1]] : tensor<6x16xf32> into tensor<96xf32>
    %s = tensor.extract_slice %c[%j] [24] [1] : tensor<96xf32> to tensor<24xf32>"""
    assert named_tiles(text) == []
