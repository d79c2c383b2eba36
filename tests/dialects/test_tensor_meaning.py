"""What the tensor, linalg and bufferization ops compute: their primitives, run, against mlir-runner."""

import random

import pytest

from rewrite_core import Limits
from rewrite_core.check import check
from rewrite_core.dialects import read
from tests.dialects import random_tensor_ops as ops
from tests.run.test_native_agreement import agreeing_elements
from tests.support import mlir_text, oracle


def named(make, names):
    for number, name in enumerate(names):
        function = ops.Function(random.Random(name), dynamic=0, kind="tensor")
        yield function.text(f"f{number}", *make(function, name))


@pytest.mark.parametrize("family", [*ops.ON_TENSORS, *ops.STRUCTURED])
def test_random_ops_compute_what_llvm_does(mlir_runner, family):
    texts = [text for text, _ in ops.functions(family, 3, 30)]
    if family is ops.pack:  # LLVM cannot lower every dynamic one
        texts = [text for text, _ in ops.functions(family, 3, 80) if "?" not in text]
    counts = agreeing_elements(texts, runs=2)
    assert all(count for count, text in zip(counts, texts, strict=True) if "?" not in text and "index" not in text)
    assert sum(map(bool, counts)) > 0.7 * len(texts)


def test_every_named_op_computes_what_llvm_does(mlir_runner):
    assert all(agreeing_elements(list(named(ops.reducing, ops.REDUCING))))
    exact = [name for name in (*ops.UNARY, *ops.BINARY) if name != "erf"]  # LLVM has no intrinsic for it
    assert all(agreeing_elements(list(named(ops.elementwise, exact))))


def test_every_named_op_is_proved_equal_to_its_generic(mlir_opt):
    texts = [*named(ops.reducing, ops.REDUCING), *named(ops.elementwise, [*ops.UNARY, *ops.BINARY, "select"])]
    texts += [text for text, _ in ops.functions(ops.moved, 4, 30)]
    for text, generic in zip(texts, oracle.run_each(mlir_opt, texts, ["--linalg-generalize-named-ops"]), strict=True):
        assert check(text, generic).report.verdict == "equivalent", text


def test_a_dynamic_pack_is_a_pad_and_a_reshape():
    source, dest = "tensor<?xf32>", "tensor<?x4xf32>"
    tiling = "inner_dims_pos = [0] inner_tiles = [4]"
    pack = f"%r = linalg.pack %x padding_value(%p : f32) {tiling} into %e : {source} -> {dest}"
    by_hand = """%c0 = arith.constant 0 : index
      %n = tensor.dim %x, %c0 : tensor<?xf32>
      %rows = tensor.dim %e, %c0 : tensor<?x4xf32>
      %more = affine.apply affine_map<(r, n) -> (r * 4 - n)>(%rows, %n)
      %padded = tensor.pad %x low[0] high[%more] { ^bb0(%i: index): tensor.yield %p : f32 }
        : tensor<?xf32> to tensor<?xf32>
      %r = tensor.expand_shape %padded [[0, 1]] output_shape [%rows, 4] : tensor<?xf32> into tensor<?x4xf32>"""
    wrong = by_hand.replace("low[0] high[%more]", "low[%more] high[0]")
    arguments = f"%x: {source}, %e: {dest}, %p: f32"
    before, *afters = (mlir_text.function(arguments, dest, op) for op in (pack, by_hand, wrong))
    assert [check(before, after).report.verdict for after in afters] == ["equivalent", "different"]


def test_the_bufferization_ops(mlir_runner):
    text = """func.func @f(%x: tensor<4xf32>, %m: memref<4xf32>, %out: memref<4xf32>) -> (tensor<4xf32>, f32) {
      %c1 = arith.constant 1 : index
      %held = bufferization.to_tensor %m restrict : memref<4xf32> to tensor<4xf32>
      %copy = bufferization.alloc_tensor() copy(%held) : tensor<4xf32>
      %new = bufferization.alloc_tensor() : tensor<4xf32>
      %r = bufferization.materialize_in_destination %copy in %new : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
      bufferization.materialize_in_destination %x in writable %out : (tensor<4xf32>, memref<4xf32>) -> ()
      %buffer = bufferization.to_buffer %x read_only : tensor<4xf32> to memref<4xf32>
      %one = memref.load %buffer[%c1] : memref<4xf32>
      return %r, %one : tensor<4xf32>, f32
    }"""
    assert agreeing_elements([text]) == [13]


@pytest.mark.parametrize(
    ("output_map", "iterator", "body", "reason"),
    [
        ("()", "parallel", "%s = arith.addi %x, %y : i32", "writes to the same elements"),
        ("()", "reduction", "%s = arith.subi %x, %y : i32", "not one op on the running total"),
        ("()", "reduction", "%p = arith.muli %x, %y : i32\n%s = arith.addi %y, %p : i32", "outside its reduction"),
        ("()", "reduction", "%q = arith.divsi %x, %x : i32\n%s = arith.addi %y, %q : i32", "may be undefined"),
        ("(i * 2)", "parallel", "%s = arith.addi %x, %y : i32", "may leave elements out"),
    ],
)
def test_what_cannot_be_lifted_stays_opaque(output_map, iterator, body, reason):
    result = "tensor<i32>" if output_map == "()" else "tensor<8xi32>"
    maps = f'indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> {output_map}>], iterator_types = ["{iterator}"]'
    text = f"""%r = linalg.generic {{{maps}}} ins(%a : tensor<4xi32>) outs(%b : {result}) {{
      ^bb0(%x: i32, %y: i32):
        {body}
        linalg.yield %s : i32
      }} -> {result}"""
    document = read(text, Limits())
    assert document.problems == []
    assert reason in document.statements[0].actions[0].reason
