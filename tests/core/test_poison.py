"""What a step may not take for granted, and what it may not change besides the elements."""

import pytest

from rewrite_core import explore
from rewrite_core.check import check
from tests.support.oracle import accepted

SLICE_OF_COLLAPSE = """func.func @f(%t: tensor<?x?xf32>, %i: index) -> tensor<1xf32> {
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %s = tensor.extract_slice %flat[%i] [1] [1] : tensor<?xf32> to tensor<1xf32>
  return %s : tensor<1xf32>
}"""


def test_a_new_division_cannot_trap_where_the_old_slice_was_only_poison(mlir_opt):
    output = explore(SLICE_OF_COLLAPSE).trace.mlir
    assert "arith.floordivsi %i, %divisor" in output
    assert "%divisor = affine.max affine_map<(d0) -> (d0, 1)>(%dim)" in output
    assert accepted(mlir_opt, [output]) == [True]
    assert check(SLICE_OF_COLLAPSE, output).report.verdict == "equivalent"


PROMISES = {
    "disjoint": "%p = affine.linearize_index disjoint [%k, %i] by (1) : index",
    "an outer bound": "%p:2 = affine.delinearize_index %i into (1, 1) : index, index",
    "exact": "%c99 = arith.constant 99 : index\n%p = arith.divsi %i, %c99 exact : index",
}


@pytest.mark.parametrize("name", PROMISES)
def test_a_promise_behind_an_inserted_value_says_nothing_of_the_other_lanes(name):
    text = f"""func.func @f(%v: vector<8xindex>, %i: index, %k: index) -> index {{
      {PROMISES[name]}
      %w = vector.insert %p{"#1" if ":2" in PROMISES[name] else ""}, %v[0] : index into vector<8xindex>
      %r = vector.extract %w[%i] : index from vector<8xindex>
      return %r : index
    }}"""
    trace = explore(text).trace
    assert (trace.valid, trace.steps, [refusal.kind for refusal in trace.refusals]) == (True, [], ["conditional"])


def test_the_promise_of_an_index_that_the_op_uses_is_a_fact():
    text = """%o = affine.linearize_index disjoint [%i, %j] by (10, 12) : index
    %flat = tensor.collapse_shape %t [[0, 1]] : tensor<10x12xf32> into tensor<120xf32>
    %s = tensor.extract_slice %flat[%o] [1] [1] : tensor<120xf32> to tensor<1xf32>"""
    assert "%t[%i, %j]" in explore(text).trace.mlir
    assert "%t[%i, %j]" not in explore(text.replace(" disjoint", "")).trace.mlir


def test_a_poison_destination_says_nothing_of_the_inserted_elements():
    text = """func.func @f(%t: tensor<8xf32>, %x: tensor<1xf32>, %i: index) -> tensor<1xf32> {
      %d = tensor.extract_slice %t[%i] [8] [1] : tensor<8xf32> to tensor<8xf32>
      %w = tensor.insert_slice %x into %d[%i] [1] [1] : tensor<1xf32> into tensor<8xf32>
      %r = tensor.extract_slice %w[0] [1] [1] : tensor<8xf32> to tensor<1xf32>
      return %r : tensor<1xf32>
    }"""
    trace = explore(text).trace
    assert trace.valid
    assert "return %x" not in trace.mlir


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Please rewrite my slice.\nThanks", "this is not MLIR"),
        ("import numpy as np\nx = np.zeros(3)", "this is not MLIR"),
        ("[" * 200_000, "this is not MLIR"),
        ("%a = \x1b[1mtensor.empty\x1b[0m() : tensor<4xf32>", "colour codes"),
        ("%a = tensor.empty() : tensor<4xf32>".encode("utf-16-le").decode(), "UTF-16"),
        ("ML\ufffdR\x0d\x01MLIR22", "bytecode"),
    ],
    ids=["prose", "Python", "brackets", "colour", "UTF-16", "bytecode"],
)
def test_text_that_is_not_mlir_is_an_error_that_names_the_cause(text, cause):
    trace = explore(text).trace
    assert (trace.valid, trace.mlir) == (False, text)
    assert cause in trace.diagnostics[0].message
