"""The native oracle passes data in and out exactly, and can tell two programs apart."""

import numpy as np
import pytest

from tests.support.native import Call, NativeError, run, sample_calls

pytestmark = pytest.mark.usefixtures("mlir_runner")

TYPES = [
    "tensor<2x?xf32>",
    "tensor<i8>",
    "tensor<0x3xf64>",
    "memref<?x3xi32>",
    "memref<f32>",
    "memref<2x?xf16, strided<[?, 2], offset: ?>>",
    "memref<4xindex, strided<[-1], offset: 3>, 1>",
    "vector<2x3xf32>",
    "vector<f32>",
    "index",
    "f32",
]


def test_each_type_comes_back_as_it_went_in():
    text = "\n".join(f"func.func @f{n}(%a: {t}) -> {t} {{ return %a : {t} }}" for n, t in enumerate(TYPES))
    calls = sample_calls(text, [5])
    assert len(calls) == len(TYPES)
    for call, outcome in zip(calls, run(text, calls), strict=True):
        assert np.array_equal(outcome.results[0], call.arguments[0]), call


def test_writes_and_prints_are_seen():
    text = """
    func.func @f(%i: index, %m: memref<4xf32>, %x: f32) {
      memref.store %x, %m[%i] : memref<4xf32>
      vector.print %x : f32
      return
    }"""
    first, second, again = run(text, [Call("f", [i, np.zeros(4), 0.5]) for i in (1, 2, 1)])
    assert (first.memrefs[1].tolist(), first.printed) == ([0, 0.5, 0, 0], "0.5")
    assert first.same_as(again)
    assert not first.same_as(second)


def test_a_pack_runs():
    text = """
    func.func @f(%t: tensor<4x2xi32>) -> tensor<2x2x2xi32> {
      %e = tensor.empty() : tensor<2x2x2xi32>
      %p = linalg.pack %t inner_dims_pos = [0] inner_tiles = [2] into %e : tensor<4x2xi32> -> tensor<2x2x2xi32>
      return %p : tensor<2x2x2xi32>
    }"""
    data = np.arange(8).reshape(4, 2)
    assert np.array_equal(run(text, [Call("f", [data])])[0].results[0], data.reshape(2, 2, 2).transpose(0, 2, 1))


def test_invalid_text_is_an_error():
    with pytest.raises(NativeError, match="undeclared"):
        run("func.func @f() -> f32 { return %x : f32 }", [])
