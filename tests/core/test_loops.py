"""Tiled loops, executed in full before and after, and what is learned about dynamic values."""

import itertools
import subprocess

import pytest

from rewrite_core import Options, explore
from tests.support.interpreter import Runs, difference, execute

LOOPS = {
    "scf.for": "scf.for %iv = %c0 to %end step %step {",
    "scf.parallel": "scf.parallel (%iv) = (%c0) to (%end) step (%step) {",
    "scf.forall": "scf.forall (%iv) = (0) to (END) step (STEP) {",
    "affine.for": "affine.for %iv = 0 to END step STEP {",
    "normalized": "scf.forall (%n) in (TRIPS) {\n%iv = affine.apply affine_map<(d0) -> (d0 * STEP)>(%n)",
    "arith": "affine.for %n = 0 to TRIPS step 1 {\n%iv = arith.muli %n, %step : index",
    "linearized": "scf.forall (%n) in (TRIPS) {\n%iv = affine.linearize_index disjoint [%n, %c0] by (TRIPS, STEP) : index",
}


def tiled(size, loop="scf.for", rows=10, columns=12, step=None, partial=False):
    total, step = rows * columns, step or size
    end = total if partial else total - size + 1
    header = LOOPS[loop].replace("END", str(end)).replace("STEP", str(step)).replace("TRIPS", str(-(-end // step)))
    length, tile = ("%size", "tensor<?xf32>") if partial else (size, f"tensor<{size}xf32>")
    return f"""func.func @f(%table: tensor<{rows}x{columns}xf32>) {{
      %c0 = arith.constant 0 : index
      %end = arith.constant {end} : index
      %step = arith.constant {step} : index
      %flat = tensor.collapse_shape %table [[0, 1]] : tensor<{rows}x{columns}xf32> into tensor<{total}xf32>
      {header}
        %size = affine.min affine_map<(d0) -> ({size}, {total} - d0)>(%iv)
        %tile = tensor.extract_slice %flat[%iv] [{length}] [1] : tensor<{total}xf32> to {tile}
        "test.use"(%tile) : ({tile}) -> ()
      }}
      return
    }}"""


def bubbled(trace):
    return "extract_slice %table" in trace.mlir


@pytest.mark.parametrize(("loop", "size"), list(itertools.product(LOOPS, [1, 4, 6, 12, 24, 60])))
def test_aligned_tiles_are_rewritten(loop, size):
    text = tiled(size, loop)
    trace = explore(text).trace
    assert bubbled(trace)
    assert len(execute(trace.mlir, {})) == 120 // size
    assert difference(text, trace.mlir, {}) is None


@pytest.mark.parametrize("loop", LOOPS)
def test_the_generic_form_teaches_the_same(mlir_opt, loop):
    command = [mlir_opt, "--allow-unregistered-dialect", "--mlir-print-op-generic"]
    for size, expected in ((4, 2), (5, 0)):
        generic = subprocess.run(command, input=tiled(size, loop), capture_output=True, text=True, check=True).stdout
        trace = explore(generic).trace
        assert (trace.diagnostics, len(trace.steps)) == ([], expected)
        subprocess.run(command, input=trace.mlir, capture_output=True, text=True, check=True)


@pytest.mark.parametrize("size", [3, 4, 36, 84])
def test_a_shorter_last_tile_is_rewritten_too(size):
    text = tiled(size, partial=True)
    trace = explore(text).trace
    assert bubbled(trace)
    assert difference(text, trace.mlir, {}) is None


def test_a_loop_is_rewritten_exactly_when_no_iteration_crosses_a_row():
    for size, step in itertools.product(range(1, 13), [1, 2, 3, 4, 5, 6, 8, 12, 18]):
        crossing = [iv for iv in range(0, 121 - size, step) if iv % 12 + size > 12]
        trace = explore(text := tiled(size, step=step)).trace
        assert difference(text, trace.mlir, {}) is None
        assert bubbled(trace) != bool(crossing)
        if crossing:
            assert f"the first iteration that crosses a row is %iv = {crossing[0]}" in trace.refusals[0].reason


def test_huge_loops_are_decided_too():
    assert bubbled(explore(tiled(4, rows=2**20, columns=2**20)).trace)
    (refusal,) = explore(tiled(5, rows=2**20, columns=2**20)).trace.refusals
    assert refusal.counterexample == {"%iv": 2**20 - 1}


def unknown_offset(*definitions):
    return f"""func.func @f(%table: tensor<10x12xf32>, %n: index) -> tensor<4xf32> {{
      %c3 = arith.constant 3 : index
      %c4 = arith.constant 4 : index
      %c9 = arith.constant 9 : index
      {chr(10).join(definitions)}
      %flat = tensor.collapse_shape %table [[0, 1]] : tensor<10x12xf32> into tensor<120xf32>
      %tile = tensor.extract_slice %flat[%off] [4] [1] : tensor<120xf32> to tensor<4xf32>
      return %tile : tensor<4xf32>
    }}"""


@pytest.mark.parametrize(
    ("applies", "definitions"),
    [
        (True, ["%off = arith.muli %n, %c4 : index"]),
        (False, ["%off = arith.muli %n, %c3 : index"]),
        (True, ["%off = arith.shli %n, %c3 : index"]),
        (True, ["%off = arith.andi %n, %c3 : index"]),
        (False, ["%off = arith.andi %n, %c9 : index"]),
        (False, ["%off = arith.shrsi %n, %c3 : index"]),
        (True, ["%off = arith.remui %n, %c9 : index"]),
        (True, ["%off = arith.remsi %n, %c9 : index"]),
        (True, ["%off = arith.minsi %n, %c4 : index"]),
        (False, ["%off = arith.minsi %n, %c9 : index"]),
        (False, ["%off = arith.maxsi %n, %c4 : index"]),
        (False, ["%off = arith.divui %n, %c4 : index"]),
        (True, ["%q = arith.divsi %n, %c4 : index", "%off = arith.muli %q, %c4 : index"]),
        (True, ["%r = affine.apply affine_map<(d0) -> (d0 mod 4)>(%n)", "%off = arith.subi %n, %r : index"]),
        (
            True,
            [
                "%d:2 = affine.delinearize_index %n into (9) : index, index",
                "%off = affine.linearize_index [%d#0, %d#1] by (12) : index",
            ],
        ),
        (
            False,
            [
                "%d:2 = affine.delinearize_index %n into (10) : index, index",
                "%off = affine.linearize_index [%d#0, %d#1] by (12) : index",
            ],
        ),
    ],
)
def test_index_arithmetic_teaches_ranges_and_divisibility(applies, definitions):
    trace = explore(text := unknown_offset(*definitions)).trace
    assert bubbled(trace) == applies
    with Runs(least=120 // 8) as runs:  # the longest step between offsets is 8
        assert runs.difference(text, trace.mlir, [{"%n": n} for n in range(-20, 120)]) is None


UNKNOWN = unknown_offset().replace("%n: index", "%off: index")


def test_an_unknown_offset_gives_the_condition():
    (refusal,) = explore(UNKNOWN).trace.refusals
    assert (refusal.kind, refusal.groups[0].status) == ("conditional", "conditional")
    assert "applies if %off mod 12 <= 8" in refusal.reason
    assert refusal.counterexample == {"%off": 9}


@pytest.mark.parametrize("assumption", ["%off mod 12 <= 8", "off % 4 = 0", "0 <= %off < 9", "%off == 2 or %off == 16"])
def test_a_step_names_the_assumptions_that_it_rests_on(assumption):
    trace = explore(UNKNOWN, Options(assume=["%c3 > 0", assumption])).trace
    assert trace.steps[0].assumptions == [assumption]
    assert difference(UNKNOWN, trace.mlir, {"%off": 16 if "16" in assumption else 8}) is None


def test_a_step_that_needs_no_assumption_names_none():
    trace = explore(unknown_offset("%off = arith.muli %n, %c4 : index"), Options(assume=["%n >= 1"])).trace
    assert [step.assumptions for step in trace.steps] == [[], []]


@pytest.mark.parametrize(
    ("assumption", "message"),
    [("%of < 3", "no value %of"), ("%off <", "expected"), ("1 > 2", "never true")],
)
def test_a_bad_assumption_is_reported(assumption, message):
    trace = explore(UNKNOWN, Options(assume=[assumption])).trace
    assert message in trace.diagnostics[0].message
    assert not trace.steps


def test_contradictory_assumptions_prove_nothing():
    assert not explore(UNKNOWN, Options(assume=["%off > 5", "%off < 3"])).trace.steps
