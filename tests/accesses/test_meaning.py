"""Run on their primitives, the vector, memref and IREE ops give what `mlir-runner` gives."""

import re

import pytest

from rewrite_core.check import check
from tests.accesses import programs
from tests.accesses.samples import SAMPLES, function
from tests.accesses.test_definitions import subject
from tests.run.test_native_agreement import agreeing_elements
from tests.support import native, oracle

# The harness passes no scalable vectors and picks its own dynamic strides. The others give nothing to compare.
NOT_RUN = re.compile(r"x\[4\]x|strided<\[\?|alloc|memory_space_cast")
BINDING = "hal.interface.binding.subspan layout(#layout) binding({}) alignment(64) offset(%{}) : {}"
INPUT, OUTPUT = (f"!iree_tensor_ext.dispatch.tensor<{access}only:tensor<4x8xf32>>" for access in ("read", "write"))
CONSTANTS = "%c0 = arith.constant 0 : index\n%c32 = arith.constant 32 : index"
KERNEL = f"""
func.func @kernel() {{
  {CONSTANTS}
  %in = {BINDING.format(0, "c32", INPUT)}
  %out = {BINDING.format(1, "c0", OUTPUT)}
  %t = iree_tensor_ext.dispatch.tensor.load %in, offsets = [1, 2], sizes = [1, 4], strides = [1, 1]
      : {INPUT} -> tensor<4xf32>
  iree_tensor_ext.dispatch.tensor.store %t, %out, offsets = [0, 3], sizes = [4, 1], strides = [1, 1]
      : tensor<4xf32> -> {OUTPUT}
  return
}}
"""
BUFFERIZED = f"""
func.func @kernel() {{
  {CONSTANTS}
  %in = {BINDING.format(0, "c0", "memref<40xf32>")}
  %out = {BINDING.format(1, "c0", "memref<4x8xf32>")}
  %from = memref.subview %in[18] [4] [1] : memref<40xf32> to memref<4xf32, strided<[1], offset: 18>>
  %to = memref.subview %out[0, 3] [4, 1] [1, 1] : memref<4x8xf32> to memref<4xf32, strided<[8], offset: 3>>
  %t = iree_codegen.load_from_buffer %from : memref<4xf32, strided<[1], offset: 18>> -> tensor<4xf32>
  iree_codegen.store_to_buffer %t, %to : tensor<4xf32> into memref<4xf32, strided<[8], offset: 3>>
  return
}}
"""
PERMUTATION_PATTERNS = """
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f { transform.apply_patterns.vector.transfer_permutation_patterns } : !transform.any_op
    transform.yield
  }
}
"""


def returning_its_results(number, sample):
    text = function(*sample).replace("@f(", f"@f{number}(")
    results = [value for value in subject(text).results if value.type.kind != "memref" or value.shape]
    if not results:
        return text
    types = ", ".join(str(value.type) for value in results)
    returned = f"return {', '.join(value.name for value in results)} : {types}"
    return text.replace(") {\n", f") -> ({types}) {{\n", 1).replace("return", returned)


def lowerable(mlir_opt, texts):
    lowered = oracle.run_each(mlir_opt, texts, native.LOWER)
    failed = (output in (oracle.CRASH, oracle.INVALID) or " vector." in output for output in lowered)
    return [text for text, has_failed in zip(texts, failed, strict=True) if not has_failed]


def misreads_mask(text):
    """LLVM 22's own lowering does, unless its patterns have first taken the permutation out of the transfer."""
    return "-> (d2, d0)" in text and "%d {" in text


@pytest.mark.usefixtures("mlir_runner")
def test_each_op(mlir_opt):
    texts = [returning_its_results(n, sample) for n, sample in enumerate(SAMPLES) if not NOT_RUN.search(str(sample))]
    texts = [text for text in texts if not misreads_mask(text)]
    runnable = lowerable(mlir_opt, texts)
    assert len(runnable) >= len(texts) - 3  # LLVM 22 lowers no 2-D store, nor some contractions
    assert [text for text, count in zip(runnable, agreeing_elements(runnable, 6), strict=True) if not count] == []


def test_a_mask_on_a_permuting_map_means_what_llvm_s_patterns_make_of_it(mlir_opt, tmp_path):
    texts = [returning_its_results(n, sample) for n, sample in enumerate(SAMPLES) if misreads_mask(function(*sample))]
    (script := tmp_path / "script.mlir").write_text(PERMUTATION_PATTERNS)
    flags = [f"--transform-preload-library=transform-library-paths={script}", "--transform-interpreter"]
    texts = [text.replace("-> (d2, d0)", "-> (d2, d1)") for text in texts]  # the patterns take only the last dims
    assert len(texts) == 2
    for text, lowered in zip(texts, oracle.run_each(mlir_opt, texts, flags), strict=True):
        report = check(text, lowered).report
        assert "vector.transpose" in lowered
        assert report.verdict == "equivalent" or report.tested, (lowered, report.reason)


@pytest.mark.usefixtures("mlir_runner")
def test_random_accesses(mlir_opt):
    texts = [programs.access(seed, 0, "memref" if seed % 4 else "tensor").text for seed in range(100, 150)]
    assert sum(map(bool, agreeing_elements(lowerable(mlir_opt, texts)))) >= 45


def test_a_binding_is_the_same_buffer_under_any_type_and_offset():
    assert check(KERNEL, BUFFERIZED).report.verdict == "equivalent"
    assert check(KERNEL, BUFFERIZED.replace("18", "10")).report.verdict == "different"
    assert check(KERNEL, BUFFERIZED.replace("binding(0)", "binding(2)")).report.verdict == "different"


def test_a_load_may_run_on_into_the_next_row():
    flat = """func.func @f(%a: memref<?x?xf32>, %k: index) -> vector<4xf32> {
      %v = memref.collapse_shape %a [[0, 1]] : memref<?x?xf32> into memref<?xf32>
      %r = vector.load %v[%k] : memref<?xf32>, vector<4xf32>
      return %r : vector<4xf32>
    }"""
    split = """%c1 = arith.constant 1 : index
      %n = memref.dim %a, %c1 : memref<?x?xf32>
      %i:2 = affine.delinearize_index %k into (%n) : index, index
      %r = vector.load %a[%i#0, %i#1] : memref<?x?xf32>"""
    folded = flat.replace("%r = vector.load %v[%k] : memref<?xf32>", split)
    assert check(flat, folded).report.verdict == "equivalent"


def test_a_reduction_of_no_dims_at_rank_one_is_not_called_wrong():
    head = "func.func @f(%a: vector<2xf32>, %b: vector<2xf32>) -> vector<2xf32> {"
    reduced = "%r = vector.multi_reduction <mul>, %a, %b [] : vector<2xf32> to vector<2xf32>"
    before, after = f"{head}\n{reduced}\nreturn %r : vector<2xf32>\n}}", f"{head}\nreturn %a : vector<2xf32>\n}}"
    assert check(before, after).report.verdict == "unknown"
