"""Programs with accesses do the same under `mlir-runner` before and after they are rewritten."""

import re

import numpy as np
import pytest

from rewrite_core import explore
from tests.accesses import programs
from tests.support import native

VIEW = re.compile(r"subview|_shape|memref.transpose|_slice")
# A dynamic matrix, in tiles of 4 rows with a partial last one, and in each tile 4 lanes at a time with a partial end.
TILED_MEMREF = """
func.func @f(%in: memref<?x?xf32>, %out: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %pad = arith.constant -1.0 : f32
  %rows = memref.dim %in, %c0 : memref<?x?xf32>
  %columns = memref.dim %in, %c1 : memref<?x?xf32>
  %turned = memref.transpose %out (i, j) -> (j, i) : memref<?x?xf32> to memref<?x?xf32, strided<[1, ?]>>
  scf.for %i = %c0 to %rows step %c4 {
    %height = affine.min affine_map<(i)[n] -> (4, n - i)>(%i)[%rows]
    scf.for %j = %c0 to %columns step %c4 {
      %width = affine.min affine_map<(j)[n] -> (4, n - j)>(%j)[%columns]
      %from = memref.subview %in[%i, %j] [%height, %width] [1, 1] : memref<?x?xf32> to !from
      %to = memref.subview %turned[%i, %j] [%height, %width] [1, 1] : memref<?x?xf32, strided<[1, ?]>> to !to
      scf.for %k = %c0 to %height step %c1 {
        %v = vector.transfer_read %from[%k, %c0], %pad : !from, vector<4xf32>
        vector.transfer_write %v, %to[%k, %c0] : vector<4xf32>, !to
      }
    }
  }
  return
}
""".replace("!from", "memref<?x?xf32, strided<[?, 1], offset: ?>>").replace(
    "!to", "memref<?x?xf32, strided<[1, ?], offset: ?>>"
)
TILED_TENSOR = """
func.func @f(%in: tensor<?x8xf32>, %out: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %pad = arith.constant -1.0 : f32
  %flat = tensor.collapse_shape %in [[0, 1]] : tensor<?x8xf32> into tensor<?xf32>
  %rows = tensor.dim %in, %c0 : tensor<?x8xf32>
  %count = affine.apply affine_map<(n) -> (n * 8)>(%rows)
  %r = scf.for %i = %c0 to %count step %c4 iter_args(%so_far = %out) -> tensor<?xf32> {
    %from = tensor.extract_slice %flat[%i] [4] [1] : tensor<?xf32> to tensor<4xf32>
    %v = vector.transfer_read %from[%c0], %pad {in_bounds = [true]} : tensor<4xf32>, vector<4xf32>
    %tile = tensor.extract_slice %so_far[%i] [4] [1] : tensor<?xf32> to tensor<4xf32>
    %new = vector.transfer_write %v, %tile[%c0] {in_bounds = [true]} : vector<4xf32>, tensor<4xf32>
    %next = tensor.insert_slice %new into %so_far[%i] [4] [1] : tensor<4xf32> into tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}
"""
HUGE = """
func.func @f(%m: memref<1048576x1048576xf32>, %v: vector<2x4xf32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %rows = arith.constant 1073741824 : index
  %flat = memref.collapse_shape %m [[0, 1]] : memref<1048576x1048576xf32> into memref<1099511627776xf32>
  %turned = memref.transpose %m (i, j) -> (j, i) : memref<1048576x1048576xf32> to !turned
  scf.for %i = %c0 to %rows step %c2 {
    %at = affine.apply affine_map<(i) -> (i * 1024)>(%i)
    %tile = memref.subview %flat[%at] [1024] [1] : memref<1099511627776xf32> to memref<1024xf32, strided<[1], offset: ?>>
    %x = vector.load %tile[%c2] : memref<1024xf32, strided<[1], offset: ?>>, vector<8xf32>
    %y = vector.shape_cast %x : vector<8xf32> to vector<2x4xf32>
    %column = affine.apply affine_map<(i) -> (i floordiv 2048)>(%i)
    vector.transfer_write %y, %turned[%column, %c2] {in_bounds = [true, true]} : vector<2x4xf32>, !turned
  }
  return
}
""".replace("!turned", "memref<1048576x1048576xf32, strided<[1, 1048576]>>")  # noqa: E501


def grid(*shape):
    return 1 + np.arange(np.prod(shape)).reshape(shape)


def outcomes(texts, calls):
    """None for a function that LLVM 22 cannot lower, as with some masks on permuted transfers."""
    try:
        return native.run("\n".join(texts), calls)
    except native.CompileError:
        half = len(texts) // 2
        return outcomes(texts[:half], calls[:half]) + outcomes(texts[half:], calls[half:]) if half else [None]


def compared(cases):
    """The names of the programs that ran alike, and the texts of those that did not."""
    outputs = [explore(case.text).trace.mlir for case in cases]
    calls = [native.Call(case.name, case.arguments) for case in cases]
    before, after = outcomes([case.text for case in cases], calls), outcomes(outputs, calls)
    alike, different = [], []
    for case, output, first, second in zip(cases, outputs, before, after, strict=True):
        if first and second and first.same_as(second):
            alike.append(output)
        elif first:
            different.append((case.text, output))
    return alike, different


@pytest.mark.usefixtures("mlir_runner")
@pytest.mark.parametrize(("kind", "dynamic"), [("memref", 0), ("memref", 0.5), ("tensor", 0.5)])
def test_random_accesses(kind, dynamic):
    alike, different = compared([programs.access(seed, dynamic, kind) for seed in range(30)])
    assert different == []
    assert sum(not VIEW.search(output) for output in alike) >= 18


@pytest.mark.usefixtures("mlir_runner")
def test_no_mask_is_put_on_a_permuting_map():
    """LLVM 22 would read past the end of the view."""
    alike, different = compared([programs.access(1092, 0)])
    assert different == []
    assert "create_mask" in alike[0]


@pytest.mark.usefixtures("mlir_runner")
def test_random_chains_of_views():
    alike, different = compared([programs.views(seed, 0.3) for seed in range(30)])
    assert (len(alike), different) == (30, [])


@pytest.mark.usefixtures("mlir_runner")
@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        (TILED_MEMREF, [[grid(rows, columns), -grid(columns, rows)] for rows, columns in [(1, 1), (8, 4), (7, 10)]]),
        (TILED_TENSOR, [[grid(rows, 8), -grid(rows * 8 + 3)] for rows in (1, 3)]),
    ],
)
def test_tiled_loops(text, arguments):
    output = explore(text).trace.mlir
    assert not VIEW.search(output), output
    calls = [native.Call("f", given) for given in arguments]
    for before, after in zip(native.run(text, calls), native.run(output, calls), strict=True):
        assert before.same_as(after)


def test_two_to_the_forty_elements():
    trace = explore(HUGE).trace
    assert not VIEW.search(trace.mlir), trace.refusals
