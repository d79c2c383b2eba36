"""An op that overwrites a slice out of bounds corrupts memory once bufferized, although it reads nothing there."""

import pytest

from rewrite_core.check import check

TILE = "tensor<2x4xf32>"


def tiled(offsets, op):
    """The first `op` is on a whole tensor, so that the second could pass for a repeat of it."""
    return f"""func.func @f(%t: tensor<8x4xf32>, %x: {TILE}, %y: {TILE}, %v: vector<2x4xf32>, %c: f32)
    -> tensor<8x4xf32> {{
  %c0 = arith.constant 0 : index
  %u = {op.replace("%d", "%y")}
  %r = scf.forall (%i) in (4) shared_outs(%o = %t) -> tensor<8x4xf32> {{
    %a = affine.apply affine_map<(d0) -> (d0 * 2)>(%i)
    %d = tensor.extract_slice %o[{offsets}] [2, 4] [1, 1] : tensor<8x4xf32> to tensor<2x4xf32>
    %w = {op}
    scf.forall.in_parallel {{
      tensor.parallel_insert_slice %w into %o[%a, 0] [2, 4] [1, 1] : tensor<2x4xf32> into tensor<8x4xf32>
    }}
  }}
  return %r : tensor<8x4xf32>
}}"""


@pytest.mark.parametrize(
    "op",
    [
        f"linalg.fill ins(%c : f32) outs(%d : {TILE}) -> {TILE}",
        f"linalg.exp ins(%x : {TILE}) outs(%d : {TILE}) -> {TILE}",
        f"linalg.transpose ins(%x : {TILE}) outs(%d : {TILE}) permutation = [0, 1]",
        f"vector.transfer_write %v, %d[%c0, %c0] {{in_bounds = [true, true]}} : vector<2x4xf32>, {TILE}",
        f"bufferization.materialize_in_destination %x in %d : ({TILE}, {TILE}) -> {TILE}",
    ],
)
def test_a_destination_must_stay_in_bounds(op):
    assert check(tiled("%a, 0", op), tiled("%a, %c0", op)).report.verdict == "equivalent"
    assert check(tiled("%a, 0", op), tiled("0, %a", op)).report.verdict == "different"
