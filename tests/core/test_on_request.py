"""Moves that run only on request are named, with their conditions."""

from reslice.cli.explain import explanation
from rewrite_core import Limits, Move, Options, explore

EXPAND_OF_SLICE = """func.func @blocks(%seq: tensor<?xi32>, %n: index) -> tensor<?x6xi32> {
  %len = affine.apply affine_map<()[s0] -> (s0 * 6)>()[%n]
  %head = tensor.extract_slice %seq[0] [%len] [1] : tensor<?xi32> to tensor<?xi32>
  %r = tensor.expand_shape %head [[0, 1]] output_shape [%n, 6] : tensor<?xi32> into tensor<?x6xi32>
  return %r : tensor<?x6xi32>
}"""


def test_a_conditional_move_is_named_and_runs_under_its_assumption():
    trace = explore(EXPAND_OF_SLICE).trace
    assert "hoist-expand-above-slice can run at %r on request, if dim(%seq, 0) mod 6 == 0" in trace.summary
    assert "--move hoist-expand-above-slice %r --assume 'dim(%seq, 0) mod 6 == 0" in "\n".join(explanation(trace))
    (move,) = trace.on_request
    made = explore(EXPAND_OF_SLICE, Options(moves=[Move(move.rule, move.at)], assume=[move.assumption])).trace
    assert [step.rule for step in made.steps] == [move.rule]


def test_the_undoing_of_a_step_is_not_named():
    trace = explore("""%e = tensor.expand_shape %x [[0, 1]] output_shape [4, 8] : tensor<32xf32> into tensor<4x8xf32>
    %s = tensor.extract_slice %e[1, 0] [2, 8] [1, 1] : tensor<4x8xf32> to tensor<2x8xf32>""").trace
    assert [move.rule for move in trace.available] == ["hoist-expand-above-slice"]
    assert not trace.on_request


def test_work_that_a_limit_ends_does_not_claim_that_no_rule_matches():
    text = """%a = tensor.extract_slice %t[1] [4] [1] : tensor<8xf32> to tensor<4xf32>
    %b = tensor.extract_slice %a[1] [2] [1] : tensor<4xf32> to tensor<2xf32>"""
    trace = explore(text, Options(limits=Limits(steps=0))).trace
    assert trace.summary == "No rewrite was found; a limit ended the work early."
