"""New ops are written as the version of LLVM that printed the input writes them.

`scripts/check_spellings.py` asks the other versions' binaries.
"""

import pytest

from rewrite_core import explore
from tests.support import oracle

SLICES = """module {{
  {func} @f(%arg0: memref<?xf32>, %arg1: index, %arg2: index) {{
    %0 = memref.subview %arg0[%arg2] [9] [%arg1] : memref<?xf32> to memref<9xf32, #map>
    %1 = memref.subview %0[%arg2] [2] [1] : memref<9xf32, #map> to memref<2xf32, #map>
    "my.use"(%1) : (memref<2xf32, #map>) -> ()
    return
  }}
}}""".replace("#map", "affine_map<(d0)[s0, s1] -> (d0 * s1 + s0)>")
CASES = {
    "13: op names": (
        """%0 = linalg.tensor_collapse_shape %t [[0, 1]] : tensor<4x8xf32> into tensor<32xf32>
        %1 = tensor.extract_slice %0[8] [16] [1] : tensor<32xf32> to tensor<16xf32>""",
        "%1 = linalg.tensor_collapse_shape %slice",
    ),
    "13: index ops": (SLICES.format(func="func").replace("module {", "module  {"), "= muli %arg"),
    "14: index ops": (SLICES.format(func="func"), "= arith.muli %arg"),
    "15: layouts": (
        """module {
  func.func @f(%arg0: memref<4x8xf32>) {
    %0 = memref.collapse_shape %arg0 [[0, 1]] : memref<4x8xf32> into memref<32xf32>
    %1 = memref.subview %0[8] [16] [1] : memref<32xf32> to memref<16xf32, affine_map<(d0) -> (d0 + 8)>>
    return
  }
}""",
        "memref<2x8xf32, offset: 8, strides: [8, 1]>",
    ),
    "16: no properties": (
        """%0 = "vector.extract_strided_slice"(%v) {offsets = [1], sizes = [4], strides = [1]} : (vector<8xf32>) -> vector<4xf32>
        %1 = "vector.extract_strided_slice"(%0) {offsets = [1], sizes = [2], strides = [1]} : (vector<4xf32>) -> vector<2xf32>""",
        "vector.extract_strided_slice %v {offsets = [2], sizes = [2], strides = [1]}",
    ),
    "24: no braces": (
        """%0 = vector.extract_strided_slice %v offsets = [1], sizes = [4], strides = [1] : vector<8xf32> to vector<4xf32>
        %1 = vector.extract_strided_slice %0 offsets = [1], sizes = [2], strides = [1] : vector<4xf32> to vector<2xf32>""",
        "%v offsets = [2], sizes = [2], strides = [1] :",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_input_s_spelling(name):
    text, expected = CASES[name]
    trace = explore(text).trace
    assert trace.valid
    assert expected in trace.mlir


def test_what_the_version_cannot_say_is_refused():
    text = """func @f(%v: vector<8x4x4xf32>) {
      %0 = vector.shape_cast %v : vector<8x4x4xf32> to vector<128xf32>
      %1 = vector.shape_cast %0 : vector<128xf32> to vector<32x1x1x4xf32>
    }"""
    assert [refusal.kind for refusal in explore(text).trace.refusals] == ["unwritable"]


def test_index_ops_are_generic_in_a_generic_text(mlir_opt):
    text = """func.func @f(%t: tensor<?x?xf32>, %i: index) -> tensor<1xf32> {
      %0 = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
      %1 = tensor.extract_slice %0[%i] [1] [1] : tensor<?xf32> to tensor<1xf32>
      return %1 : tensor<1xf32>
    }"""
    output = explore(oracle.run(mlir_opt, text, ["--mlir-print-op-generic"]).stdout).trace.mlir
    assert '"arith.floordivsi"(' in output
    assert all(' = "' in line for line in output.splitlines() if line.lstrip().startswith("%"))
    assert oracle.accepted(mlir_opt, [output]) == [True]
