"""Assumptions that the program refutes, where an assumption holds, and how a result says that it rests on one."""

import itertools

import pytest

from rewrite_core import Options, explore
from rewrite_core.check import check
from rewrite_core.diagnostics import apply_edits

CONDITION = "%off mod 12 <= 8"
TILE = """%flat = tensor.collapse_shape %t [[0, 1]] : tensor<10x12xf32> into tensor<120xf32>
  %tile = tensor.extract_slice %flat[%off] [4] [1] : tensor<120xf32> to tensor<4xf32>
  "test.use"(%tile) : (tensor<4xf32>) -> ()"""


def loop(offset="affine.apply affine_map<(d0) -> (d0)>(%i)", upper="%upper", step=5, end=116):
    return f"""func.func @f(%t: tensor<10x12xf32>, %n: index, %m: memref<?xindex>) {{
  %c0 = arith.constant 0 : index
  %step = arith.constant {step} : index
  %upper = arith.constant {end} : index
  scf.for %i = %c0 to {upper} step %step {{
  %off = {offset}
  {TILE}
  }}
  return
}}
"""


def function(name):
    return f"func.func @{name}(%t: tensor<10x12xf32>, %off: index) {{\n  {TILE}\n  return\n}}\n"


def assuming(text, *assumptions):
    return explore(text, Options(assume=assumptions)).trace


def test_an_assumption_that_an_iteration_refutes_is_refused_and_not_offered():
    (refusal,) = assuming(loop()).refusals
    assert (refusal.condition, refusal.assumption) == (CONDITION, None)
    trace = assuming(loop(), CONDITION)
    assert (trace.steps, trace.mlir, trace.valid) == ([], loop(), True)
    assert [(d.severity, d.message) for d in trace.diagnostics] == [
        ("error", f"assumption '{CONDITION}' is refused: it is false in the iteration %i = 10")
    ]
    assert "%i = 10" in trace.summary


@pytest.mark.parametrize(("step", "end"), list(itertools.product((1, 4, 5, 7), (6, 11, 116))))
def test_a_shifted_loop_is_refused_just_when_no_shift_works(step, end):
    trace = assuming(loop("arith.addi %n, %i : index", step=step, end=end), CONDITION)
    works = any(all((n + i) % 12 <= 8 for i in range(0, end, step)) for n in range(12))
    assert bool(trace.steps) == works
    assert any("is refused" in d.message for d in trace.diagnostics) != works


def test_assumptions_that_are_refuted_only_together():
    trace = assuming(loop("arith.addi %n, %i : index", step=4), "%n == 1", CONDITION)
    assert "together with '%n == 1', it is false in the iteration %i = 8" in trace.summary
    assert not trace.steps


def test_a_loaded_offset_may_be_assumed():
    text = loop("memref.load %m[%i] : memref<?xindex>")
    trace = assuming(text, assuming(text).refusals[0].assumption, "%off >= %i")
    assert trace.steps
    assert not trace.diagnostics


def test_a_loop_that_may_end_early_gets_a_warning_and_no_offer():
    assert assuming(loop(upper="%n")).refusals[0].assumption is None
    trace = assuming(loop(upper="%n"), CONDITION)
    assert trace.steps
    assert [d.severity for d in trace.diagnostics] == ["warning"]
    assert trace.diagnostics[0].message.endswith("holds only if the program never reaches %i = 10")


def test_a_branch_may_keep_the_op_from_the_iteration():
    guard = '%ok = "test.fits"(%i) : (index) -> i1\n  scf.if %ok {'
    trace = assuming(loop().replace(TILE, f"{guard}\n{TILE}\n}}"), CONDITION)
    assert trace.steps
    assert trace.diagnostics[0].message.endswith("never reaches %i = 10")


def test_an_outer_loop_that_may_not_run_saves_no_assumption():
    inner = loop("arith.addi %row, %i : index", end=12).replace("  return", "}\n  return")
    trace = assuming(inner.replace("scf.for", "scf.for %row = %c0 to %n step %upper {\n  scf.for"), CONDITION)
    assert "is refused: it is false in the iteration %row = 0, %i = 10" in trace.summary


def test_the_check_refuses_a_refuted_assumption_too():
    wrong = explore(loop(step=4)).trace.mlir.replace("arith.constant 4 : index", "arith.constant 5 : index", 1)
    report = check(loop(), wrong, [CONDITION]).report
    assert (report.verdict, report.valid) == ("unknown", False)
    assert "false in the iteration %i = 10" in report.reason


def test_an_assumption_that_a_definition_refutes():
    trace = assuming(loop("arith.muli %n, %step : index"), "%off == 3")
    assert "never true in this program" in trace.summary
    assert not trace.steps


@pytest.mark.parametrize(
    ("text", "place"),
    [
        (function("f") + function("g"), "in @g"),
        (function("f") + function('"a b#1"'), 'in @"a b#1"'),
        (f"{function('f')}// -----\n{function('f')}", "in @f#2"),
        (f"{TILE}\n// -----\n{TILE}", "on line 6"),
    ],
    ids=["functions", "quoted", "namesakes", "fragments"],
)
def test_the_offered_assumption_holds_in_its_function_only(text, place):
    first, second = assuming(text).refusals
    assert second.assumption == f"{CONDITION} {place}"
    trace = assuming(text, second.assumption)
    assert {step.line for step in trace.steps} == {second.line}
    assert [refusal.line for refusal in trace.refusals] == [first.line]
    assert {step.line for step in assuming(text, CONDITION).steps} == {first.line, second.line}


def test_a_place_that_does_not_exist_is_an_error():
    assert "no op in that place" in assuming(function("f"), f"{CONDITION} in @g").summary


@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_the_summary_and_the_output_name_the_assumption(start):
    trace = assuming(start + (function("f") + function("g")).replace("\n", "\r\n"), f"{CONDITION} in @g")
    assert f"rests on the assumption that {CONDITION} in @g" in trace.summary
    assert "proved" not in trace.summary
    comment = f"// This code rests on the assumption that {CONDITION} in @g, which is not proved.\r\n"
    assert trace.mlir.startswith(f"{start}{comment}func.func @f")
    mended = explore(apply_edits(trace.mlir, trace.refusals[0].suggestions[0].edits)).trace
    assert mended.valid
    assert not mended.refusals


def test_one_text_holds_an_assumption_to_a_line():
    assert explore(function("f"), Options(assume=f"%off >= 0\r\n{CONDITION}\n")).trace.assumptions == [CONDITION]
