"""What a verdict says: the failing condition with its numbers, the order of passes, and LLVM's defects."""

import dataclasses
from pathlib import Path

import pytest

from rewrite_core import Options, explore, llvm
from rewrite_core.check import check
from rewrite_core.llvm.triggers import MERGE, transform_module
from tests.support.oracle import CRASH, INVALID, run_command, run_each

TRAPS = Path(__file__).parents[1] / "traps"
MISCOMPILED = [
    "bubble-collapse-dynamic-middle-dim",
    "cast-expand-reads-wrong-size",
    "expand-collapse-zero-size",
    "extract-slice-drops-last-unit-dim",
    "extract-through-scalable-shape-cast",
    "insert-reversed-not-cast-like",
    "shape-cast-of-stretching-broadcast",
    "subview-dropped-dim-dynamic-strides",
]
ERRATIC = "dim-of-ambiguous-subview"
FAILING = {
    "bubble-collapse-zero-size-dim": CRASH,
    "collapse-of-cast-hides-padding": CRASH,
    "constant-size-beside-unit-dim": INVALID,
    "extract-poison-index-through-shape-cast": INVALID,
}


def trap(name):
    return (TRAPS / f"{name}.mlir").read_text()


def verdicts(text, profile="exact"):
    trace = explore(text, Options(profile)).trace
    return [finding.llvm for finding in (*trace.steps, *trace.refusals)]


def bubble_verdict(text):
    return [verdict for verdict in verdicts(text) if verdict.pattern.startswith("BubbleUp")][-1]


def slice_of_collapse(offset, stride=1, source="4x8", preamble=""):
    return f"""func.func @f(%a: tensor<{source}xf32>) -> tensor<2xf32> {{
      {preamble}
      %0 = tensor.collapse_shape %a [[0, 1]] : tensor<{source}xf32> into tensor<32xf32>
      %1 = tensor.extract_slice %0[{offset}] [2] [{stride}] : tensor<32xf32> to tensor<2xf32>
      return %1 : tensor<2xf32>
    }}"""


@pytest.mark.parametrize(
    ("text", "failure"),
    [
        (slice_of_collapse(1, stride=3), "needs unit strides; dim 0 has 3"),
        (slice_of_collapse(14), "2 from 6 ends exactly at the end of dim 1, of size 8"),
        (slice_of_collapse(7), "2 from 7 runs past the end of dim 1, of size 8"),
        (trap("bubble-expand-contiguous-or-not"), "dim 0 has size 2, and dim 1 takes 3 of 7 from 2"),
    ],
)
def test_the_failing_condition_has_its_numbers(text, failure):
    verdict = bubble_verdict(text)
    (failed,) = (condition.text for condition in verdict.conditions if condition.status == "fails")
    assert not verdict.applies
    assert failed.endswith(failure)
    assert failed in verdict.summary


def test_the_profile_refuses_what_llvm_declines():
    text = slice_of_collapse(1, stride=3)
    assert explore(text).trace.steps
    trace = explore(text, Options("llvm-22")).trace
    assert trace.mlir == text
    assert [(refusal.kind, refusal.reason) for refusal in trace.refusals] == [
        ("profile", trace.refusals[0].llvm.summary)
    ]


@pytest.mark.parametrize(
    "text",
    [
        slice_of_collapse("%c9", preamble="%c9 = arith.constant 9 : index"),
        """func.func @f(%a: tensor<4x8xf32>) -> tensor<2xf32> {
          %0 = tensor.collapse_shape %a [[0, 1]] : tensor<4x8xf32> into tensor<32xf32>
          %1 = tensor.cast %0 : tensor<32xf32> to tensor<?xf32>
          %2 = tensor.extract_slice %1[9] [2] [1] : tensor<?xf32> to tensor<2xf32>
          return %2 : tensor<2xf32>
        }""",
    ],
    ids=["constant", "cast"],
)
def test_canonicalize_runs_first_where_it_must(text, mlir_opt, tmp_path):
    verdict = bubble_verdict(text)
    assert any(note.startswith("--canonicalize must run first") for note in verdict.notes)
    assert "tensor.extract_slice %arg0[1, 1] [1, 2]" in run_command(mlir_opt, text, verdict, tmp_path)
    verdict.command = verdict.command.replace("--canonicalize ", "")
    output = run_command(mlir_opt, text, verdict, tmp_path)
    assert output not in (INVALID, CRASH)
    assert "tensor.extract_slice %arg0" not in output


def test_the_command_works_beside_a_script_in_the_input(mlir_opt, tmp_path):
    verdict = bubble_verdict(slice_of_collapse(9))
    text = slice_of_collapse(9) + transform_module({"__transform_main": MERGE})
    assert "tensor.extract_slice %arg0[1, 1] [1, 2]" in run_command(mlir_opt, text, verdict, tmp_path)


def test_the_command_splits_an_input_that_has_chunks(mlir_opt, tmp_path):
    text = f"{slice_of_collapse(9)}\n// -----\n{slice_of_collapse(9)}"
    assert run_command(mlir_opt, text, bubble_verdict(text), tmp_path).count("%arg0[1, 1] [1, 2]") == 2


def test_a_rule_that_the_table_does_not_cover_gets_no_claim():
    outcome = explore(slice_of_collapse(9)).steps[0]
    outcome.attempt.rule = dataclasses.replace(outcome.attempt.rule, name="a-new-rule")
    found = llvm.verdict(outcome.attempt, lambda _: 1)
    assert (found.modelled, found.pattern, found.command) == (False, None, None)
    assert found.summary.startswith("Reslice has no model of what LLVM 22 does with tensor.extract_slice of")


def test_canonicalize_is_not_asked_for_without_need():
    verdict = bubble_verdict(slice_of_collapse(9))
    assert verdict.applies
    assert "--canonicalize" not in verdict.command


@pytest.mark.parametrize("name", MISCOMPILED)
def test_a_miscompile_is_real_and_never_copied(name, mlir_opt, tmp_path):
    text = trap(name)
    verdict = next(verdict for verdict in verdicts(text) if verdict.defect)
    assert "miscompiles" in verdict.summary
    assert check(text, run_command(mlir_opt, text, verdict, tmp_path)).report.verdict == "different"
    assert explore(text, Options("llvm-22")).trace.mlir == text


@pytest.mark.parametrize(("name", "outcome"), FAILING.items())
def test_a_failure_of_mlir_opt_is_foretold(name, outcome, mlir_opt, tmp_path):
    verdict = next(verdict for verdict in verdicts(trap(name), "llvm-22") if verdict.defect and verdict.applies)
    assert {CRASH: "crashes", INVALID: "invalid IR"}[outcome] in verdict.summary
    assert run_command(mlir_opt, trap(name), verdict, tmp_path) == outcome


@pytest.mark.parametrize("name", sorted({path.stem for path in TRAPS.iterdir()} - {*MISCOMPILED, *FAILING, ERRATIC}))
def test_other_traps_have_no_defect(name):
    assert [verdict.defect for verdict in verdicts(trap(name)) if verdict.defect] == []


@pytest.mark.parametrize(
    ("name", "faulty", "sound"),
    [
        ("bubble-collapse-dynamic-middle-dim", "[9]", "[1]"),
        ("extract-through-scalable-shape-cast", "%flat[3]", "%flat[1]"),
        ("extract-slice-drops-last-unit-dim", "1x3xi32", "3x1xi32"),
        ("insert-reversed-not-cast-like", "[0, 4] [1, 5] [1, -1]", "[0, 0] [1, 5] [1, 1]"),
        ("cast-expand-reads-wrong-size", "[%c2,", "[2,"),
        ("shape-cast-of-stretching-broadcast", "3x3x1xi32", "1x3x3xi32"),
    ],
)
def test_a_defect_spares_the_nearest_sound_input(name, faulty, sound, mlir_opt, tmp_path):
    text = trap(name).replace(faulty, sound)
    verdict = verdicts(text)[0]
    assert (verdict.applies, verdict.defect) == (True, None)
    assert check(text, run_command(mlir_opt, text, verdict, tmp_path)).report.verdict == "equivalent"


def test_a_dim_that_llvm_looks_up_wrongly_is_flagged(mlir_opt, tmp_path):
    (verdict,) = verdicts(trap(ERRATIC))
    assert "is unreliable" in verdict.summary
    assert "return %arg1" not in run_command(mlir_opt, trap(ERRATIC), verdict, tmp_path)


def test_a_crash_in_another_pass_is_a_note(mlir_opt):
    text = """func.func @f(%a: memref<?xf32>, %h: index, %w: index) -> memref<?x?x2xf32> {
      %0 = memref.expand_shape %a [[0, 1]] output_shape [%h, %w] : memref<?xf32> into memref<?x?xf32>
      %1 = memref.expand_shape %0 [[0], [1, 2]] output_shape [%h, %w, 2] : memref<?x?xf32> into memref<?x?x2xf32>
      return %1 : memref<?x?x2xf32>
    }"""
    assert "--expand-strided-metadata crashes on %0" in verdicts(text)[0].notes[-1]
    assert run_each(mlir_opt, [text], ["--expand-strided-metadata"]) == [CRASH]


@pytest.mark.parametrize(("source", "result"), [("", "1x1x"), ("1x1x", ""), ("?x1x", "")])
def test_a_reshape_of_a_reshape_with_rank_0_at_one_end(source, result, mlir_opt):
    before, after, ones = f"tensor<{source}f32>", f"tensor<{result}f32>", [1] * result.count("x")
    text = f"""func.func @f(%a: {before}) -> {after} {{
      %0 = tensor.collapse_shape %a [] : {before} into tensor<f32>
      %1 = tensor.expand_shape %0 [] output_shape {ones} : tensor<f32> into {after}
      return %1 : {after}
    }}"""
    (output,) = run_each(mlir_opt, [text], ["--canonicalize"])
    assert output.count("_shape %") == 1
    assert explore(text, Options("llvm-22")).trace.mlir.count("_shape %") == 1
    assert explore(text, Options(rules=["compose-reshapes"])).trace.steps[0].llvm.applies
