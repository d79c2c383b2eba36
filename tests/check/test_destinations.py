"""An op that overwrites a slice out of bounds corrupts memory once bufferized, although it reads nothing there."""

import pytest

from rewrite_core.check import check

TILE = "tensor<2x4xf32>"


def inserted(source, dest):
    return f"tensor.insert_slice {source} into {dest}[0, 0] [2, 4] [1, 1] : {TILE} into {TILE}"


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
        inserted("%x", "%d"),
    ],
)
def test_a_destination_must_stay_in_bounds(op):
    assert check(tiled("%a, 0", op), tiled("%a, %c0", op)).report.verdict == "equivalent"
    assert check(tiled("%a, 0", op), tiled("0, %a", op)).report.verdict == "different"


WRITES = {
    "insert": lambda dest: inserted("%x", dest),
    "element": lambda dest: f"tensor.insert %c into {dest}[%c0, %c0] : {TILE}",
    "fill": lambda dest: f"linalg.fill ins(%c : f32) outs({dest} : {TILE}) -> {TILE}",
    "transfer": lambda dest: (
        f"vector.transfer_write %v, {dest}[%c0, %c0] {{in_bounds = [true, true]}} : vector<2x4xf32>, {TILE}"
    ),
}


def written(offsets, writes):
    """Each write goes into the result of the one before, and the first into a slice."""
    ops = "\n".join(f"  %w{n + 1} = {WRITES[write](f'%w{n}')}" for n, write in enumerate(writes))
    return f"""func.func @f(%t: tensor<8x4xf32>, %x: {TILE}, %v: vector<2x4xf32>, %c: f32, %i: index) -> {TILE} {{
  %c0 = arith.constant 0 : index
  %w0 = tensor.extract_slice %t[{offsets}] [2, 4] [1, 1] : tensor<8x4xf32> to {TILE}
{ops}
  return %w{len(writes)} : {TILE}
}}"""


@pytest.mark.parametrize("last", ["insert", "fill", "transfer"])
@pytest.mark.parametrize("first", WRITES)
def test_a_later_write_goes_to_the_same_slice(first, last):
    assert check(written("%i, 0", [first, last]), written("0, %i", [first, last])).report.verdict == "different"
    assert check(written("%i, 0", [first, last]), written("%i, 0", [last])).report.verdict == "equivalent"


def test_a_long_chain_of_inserts_keeps_its_destination():
    long = ["element"] * 40 + ["insert"]
    assert check(written("%i, 0", long), written("%i, 0", ["insert"])).report.verdict == "equivalent"
    report = check(written("%i, 0", ["insert"]), written("0, %i", long)).report
    assert report.verdict == "different"
    assert "of dim 1, which has size 4" in report.reason
