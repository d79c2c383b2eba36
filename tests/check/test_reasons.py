"""The reason for `unknown` speaks only of values that the text names."""

import pytest

from rewrite_core.check import check

GATHER = """func.func @f(%t: tensor<4xi32>, %u: tensor<4xi32>, %x: tensor<8xf32>, %i: index) -> f32 {
  %a = linalg.add ins(%t, %u : tensor<4xi32>, tensor<4xi32>) outs(%t : tensor<4xi32>) -> tensor<4xi32>
  %e = tensor.extract %a[%i] : tensor<4xi32>
  %j = arith.index_cast %e : i32 to index
  %r = tensor.extract %x[%j] : tensor<8xf32>
  "demo.effect"() : () -> ()
  return %r : f32
}"""
AFTER_AN_EFFECT = """func.func @f(%m: memref<8xf32>) -> vector<2xf32> {
  %c = arith.constant 2 : index
  "demo.effect"() : () -> ()
  %r = vector.load %m[%c] : memref<8xf32>, vector<2xf32>
  return %r : vector<2xf32>
}"""


@pytest.mark.parametrize(
    ("before", "old", "new"), [(GATHER, "linalg.add", "linalg.mul"), (AFTER_AN_EFFECT, "constant 2", "constant 3")]
)
def test_a_value_without_a_name_is_not_shown(before, old, new):
    report = check(before, before.replace(old, new)).report
    assert report.verdict == "unknown"
    assert "it is not proved that result 0" in report.reason
    assert "%?" not in report.reason
