"""Exported lit tests pass under the real tools, and the positive ones fail without the pass."""

import re
from pathlib import Path

import pytest

from reslice.api.rewrite import RewriteRequest
from reslice.examples import gallery
from rewrite_core import Limits, Move, Options, explore
from rewrite_core.export import export
from rewrite_core.export.cases import MOST_FINDINGS
from tests.export.runner import failing_functions, functions, is_negative, name_of, run_lines
from tests.llvm.random_moves import random_pairs
from tests.llvm.random_pairs import FAMILIES, OPS, random_functions
from tests.llvm.test_movement import FAMILIES as MOVES

CASES = Path(__file__).parents[1] / "llvm" / "cases"
TRAPS = Path(__file__).parents[1] / "traps"
REQUESTS = {
    example.id: example.request if example.endpoint == "rewrite" else {"mlir": example.request["before"]}
    for example in gallery()
    if example.endpoint not in ("track", "views")
}
PAIR = """
%a = tensor.expand_shape %x [[0, 1]] output_shape [5, 7] : tensor<35xf32> into tensor<5x7xf32>
%b = tensor.extract_slice %a[1, 0] [2, 7] [1, 1] : tensor<5x7xf32> to tensor<2x7xf32>
"""
OLD_SUBVIEWS = """
!long = type memref<9xf32, offset: 1, strides: [1], #foo.space<a>>
%a = memref.subview %x[1] [9] [1] : memref<32xf32, #foo.space<a>> to !long
%b = memref.subview %a[2] [3] [1] : !long to memref<3xf32, offset: 3, strides: [1], #foo.space<a>>
"""


def lit(text, **options):
    return export(explore(text, Options(**options)), "lit")


@pytest.fixture
def assert_sound(mlir_opt, filecheck, tmp_path):
    def check(result):
        assert result.refusal is None
        text = result.files[0].text
        assert failing_functions(text, tmp_path, mlir_opt, filecheck) == set()
        positive = {name_of(function) for function in functions(text) if not is_negative(function)}
        assert failing_functions(text, tmp_path, mlir_opt, filecheck, with_pass=False) == positive
        return text

    return check


@pytest.mark.parametrize("name", REQUESTS)
def test_gallery(name, assert_sound):
    exploration = RewriteRequest(**REQUESTS[name]).explore(Limits())
    result = export(exploration, "lit")
    findings = [*exploration.trace.steps, *exploration.trace.refusals]
    if result.refusal and not any(finding.llvm.modelled for finding in findings):
        assert "no model of what LLVM 22 does" in result.refusal
    else:
        assert_sound(result)


@pytest.mark.parametrize("profile", ["exact", "llvm-22"])
def test_pattern_cases(profile, assert_sound):
    text = "\n// -----\n".join(path.read_text() for path in sorted((CASES / "patterns").iterdir()))
    result = lit(text, profile=profile)
    assert result.notes == []
    assert sum(not is_negative(function) for function in functions(assert_sound(result))) >= 50


@pytest.mark.parametrize("kind", OPS)
def test_random_pairs(kind, assert_sound):
    texts = [text for family in FAMILIES if family[0] == kind for text in random_functions(family, 2, 3)]
    negative = list(map(is_negative, functions(assert_sound(lit("\n// -----\n".join(texts))))))
    assert min(negative.count(True), negative.count(False)) >= 5


@pytest.mark.parametrize("name", MOVES)
def test_random_pairs_with_accesses_pads_and_packs(name, assert_sound):
    texts = [text for family in MOVES[name] for text in random_pairs(family, 1, 2)]
    exported = functions(assert_sound(lit("// -----\n".join(texts))))
    assert min(sum(map(is_negative, exported)), sum(not is_negative(function) for function in exported)) >= 3


def test_a_region_s_names_and_attributes_do_not_reach_the_test(assert_sound):
    text = """%p = tensor.pad %RUN low[1] high[1] { ^bb0(%CHECK: index): tensor.yield %XFAIL : f32 } {a = "RUN: false"}
      : tensor<4xf32> to tensor<6xf32>
    %s = tensor.extract_slice %p[0] [3] [1] : tensor<6xf32> to tensor<3xf32>"""
    body = assert_sound(lit(text)).partition("\nfunc.func")[2]
    assert body == body.lower()
    assert "false" not in body


def test_a_positive_test_checks_the_numbers(assert_sound, mlir_opt, filecheck, tmp_path):
    text = assert_sound(lit(PAIR))
    assert re.search(r"CHECK: .* = tensor.extract_slice %\[\[X\]\]\[%\[\[C7\]\]\] \[14\] \[1\]", text)
    moved = text.replace("%a[1, 0]", "%a[2, 0]")
    assert failing_functions(moved, tmp_path, mlir_opt, filecheck) == {"step_1_bubble_slice_above_expand"}


def test_a_negative_test_fails_once_the_pattern_fires(assert_sound, mlir_opt, filecheck, tmp_path):
    text = assert_sound(lit(PAIR.replace("[2, 7] [1, 1]", "[2, 7] [2, 1]")))
    assert is_negative(text)
    assert "needs unit strides; dim 0 has 2" in text.replace("\n// ", " ")
    assert failing_functions(text.replace("[2, 1]", "[1, 1]"), tmp_path, mlir_opt, filecheck)


@pytest.mark.parametrize(
    ("text", "remark"),
    [
        (PAIR.replace(" output_shape [5, 7]", "").replace("tensor.expand", "linalg.tensor_expand"), "output_shape"),
        ("!row = tensor<35xf32>\n" + PAIR.replace("tensor<35xf32>", "!row"), "%x: tensor<35xf32>"),
        (PAIR.replace("f32", "!foo.bar"), "f32 stands for"),
        ("util.func @f() {\n%x = foo.make <weird> -> tensor<35xf32>" + PAIR + "util.return\n}", "%x: tensor<35xf32>"),
        (
            OLD_SUBVIEWS,
            "Memory space 1 stands for",
        ),
    ],
    ids=["old spelling", "alias", "element", "dialect", "memory space"],
)
def test_what_stock_llvm_rejects_comes_out_readable(text, remark, assert_sound):
    assert remark in assert_sound(lit(text))


def test_three_reshapes_that_llvm_merges_only_in_part(assert_sound):
    text = """
      %a = tensor.expand_shape %x [[0, 1], [2], [3]] output_shape [1, 1, 2, 4]
        : tensor<1x2x4xf32> into tensor<1x1x2x4xf32>
      %b = tensor.collapse_shape %a [[0], [1], [2, 3]] : tensor<1x1x2x4xf32> into tensor<1x1x8xf32>
      %c = tensor.collapse_shape %b [[0], [1, 2]] : tensor<1x1x8xf32> into tensor<1x8xf32>"""
    result = lit(text, moves=[Move("compose-reshapes", "%c")])
    assert "checks only that an op is replaced" in assert_sound(result)


def test_a_second_use_and_equal_operands_survive(assert_sound):
    shared = (
        (CASES / "patterns" / "T16.mlir")
        .read_text()
        .replace("  return", '  "use"(%0) : (tensor<1x4xf32>) -> ()\n return')
    )
    assert is_negative(assert_sound(lit(shared)))
    equal = """%c1 = arith.constant 1 : index
      %a = tensor.expand_shape %x [[0, 1]] output_shape [5, %n] : tensor<?xf32> into tensor<5x?xf32>
      %m = affine.apply affine_map<(d0) -> (d0)>(%n)
      %b = tensor.extract_slice %a[1, 0] [2, %m] [1, 1] : tensor<5x?xf32> to tensor<2x?xf32>"""
    assert not is_negative(assert_sound(lit(equal)))


@pytest.mark.parametrize("name", ["RUN", "dry_run", "CHECK", "CHECK-NOT", "XFAIL", "END.", "s", "$.-", "7", "Result"])
def test_nothing_of_the_input_becomes_a_directive(name, assert_sound):
    hostile = PAIR.replace("%x", f"%{name}").replace(
        " : tensor<5x7", ' {note = "RUN: false"} // RUN: false\n : tensor<5x7'
    )
    text = assert_sound(lit("// RUN: false\n// CHECK: absent\n// XFAIL: *" + hostile))
    assert run_lines(text) == ["mlir-opt %s --transform-interpreter | FileCheck %s"]
    assert not re.search(r"false|absent|XFAIL:|END\.", text)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (PAIR.replace("f32>", 'f32, "RUN: false">'), "has an encoding"),
        ((TRAPS / "collapse-of-cast-hides-padding.mlir").read_text(), "mlir-opt would fail"),
        (PAIR.replace("[5, 7] :", "[5] :"), "error on line 2"),
        ("func.func @f() { return }", "no reshape or slice"),
    ],
)
def test_a_test_that_may_not_pass_is_refused(text, reason):
    result = lit(text)
    assert result.files == []
    assert reason in result.refusal


def test_a_crashing_function_is_left_out_of_a_larger_test(assert_sound):
    result = lit((TRAPS / "collapse-of-cast-hides-padding.mlir").read_text() + "// -----" + PAIR)
    assert len(functions(assert_sound(result))) == 1
    assert "refusal_1_sink_cast is left out" in result.notes[0]


def test_repeats_are_merged_and_the_rest_is_capped():
    result = lit("// -----".join([PAIR] * (MOST_FINDINGS + 1)))
    assert len(functions(result.files[0].text)) == 1
    assert f"step_{MOST_FINDINGS + 1}_" in result.notes[0]


def test_the_time_limit_is_a_refusal():
    assert "time limit" in export(explore(PAIR), "lit", Limits(seconds=-1)).refusal
