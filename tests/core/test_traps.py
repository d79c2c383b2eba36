"""The outcome that each file in `tests/traps/` gives in its header."""

import random
import re
from pathlib import Path

import pytest

from rewrite_core import Move, Options, explore
from rewrite_core.algebra.notation import show, show_list
from tests.support.interpreter import Runs, UndefinedError, execute

TRAPS = {path.stem: path.read_text() for path in sorted((Path(__file__).parents[1] / "traps").glob("*.mlir"))}
REWRITTEN = {
    "bubble-collapse-dynamic-middle-dim": ["tensor.dim %cube", "tensor.extract_slice %cube[%offset, %offset_2, 1]"],
    "bubble-collapse-ends-at-row-end": ["tensor.extract_slice %table[1, 4] [1, 3] [1, 1]"],
    "bubble-collapse-zero-size-dim": ["tensor.cast %flat : tensor<?xi32> to tensor<0xi32>"],
    "bubble-expand-contiguous-or-not": ["%line[7] [14] [1]", "output_shape [2, 7]", "%table[1, 2] [2, 3] [1, 1]"],
    "cast-expand-reads-wrong-size": ["%line [[0, 1]] output_shape [2, 5]", "tensor<2x5xi32> to tensor<2x?xi32>"],
    "collapse-of-expand-needs-product": ["(d0 * 3)>(%w)", "%line [[0, 1]] output_shape [%h, %size]"],
    "compose-subview-strides": ["(d0 * 6 + 7)>(%i)", "memref.load %buf["],
    "dim-of-ambiguous-subview": ["return %n : index"],
    "extract-poison-index-through-shape-cast": ["%x = ub.poison : i32"],
    "extract-slice-drops-last-unit-dim": ["%cube[1, 0, 0] [1, 3, 1] [1, 1, 1] : tensor<2x3x4xi32> to tensor<1x3xi32>"],
    "slice-of-slice-strided": ["%cube[2, 4, 1] [1, 3, 1] [1, 6, 1]"],
    "subview-dropped-dim-dynamic-strides": ["%buf[0, 3, 0] [1, 2, 1] [1, 1, 1]"],
}
REFUSED = {
    "bubble-collapse-crosses-row": "from [1, 5] to [2, 0] it crosses the end of a row of 7",
    "expand-collapse-two-dynamic": "applies if dim(%grid, 0) == %h and dim(%grid, 1) == %w",
    "expand-collapse-zero-size": "applies if dim(%grid, 0) == %h",
    "extract-through-scalable-shape-cast": "depends on vscale",
    "insert-reversed-not-cast-like": "dim 1 has stride -1",
    "shape-cast-of-stretching-broadcast": "advances every 3 elements",
}
INVALID = {
    "empty-slice-at-end": "offset 7 is not below its size 7",
    "memref-collapse-padded-rows": "dim 0 has stride 7, needs 5",
    "subview-wrong-result-layout": "strided<[10, 1]>",
}
TESTED_APART = ["expand-of-slice-needs-divisible", "memref-collapse-runtime-unit-dim", "memref-expand-two-dynamic"]
FOR_LLVM_S_VERDICT = ["collapse-of-cast-hides-padding", "constant-size-beside-unit-dim"]


def test_every_trap_has_an_outcome():
    assert sorted([*REWRITTEN, *REFUSED, *INVALID, *TESTED_APART, *FOR_LLVM_S_VERDICT]) == sorted(TRAPS)


@pytest.mark.parametrize("name", REWRITTEN)
def test_rewritten(name):
    text, rng = TRAPS[name], random.Random(name)
    output = explore(text).trace.mlir
    assert [part for part in REWRITTEN[name] if part not in re.sub("//.*", "", output)] == []
    if "ub.poison" in output:  # it has no value to compare
        with pytest.raises(UndefinedError, match="position"):
            execute(text, {})
        return
    samples = []
    for _ in range(200):
        inputs = {argument: rng.randint(0, 3) for argument in re.findall(r"(%\w+): index", text)}
        for argument, dims in re.findall(r"(%\w+): tensor<([\dx?]*\?[\dx?]*)xi32", text):
            inputs[argument] = [rng.choice([0, 1, 2, 3, 6, 12]) if n == "?" else int(n) for n in dims.split("x")]
        samples.append(inputs)
    with Runs(least=5) as runs:
        assert runs.difference(text, output, samples) is None


@pytest.mark.parametrize("name", REFUSED)
def test_refused(name):
    trace = explore(TRAPS[name]).trace
    assert trace.mlir == TRAPS[name]
    assert REFUSED[name] in trace.refusals[0].reason


@pytest.mark.parametrize("name", INVALID)
def test_invalid(name):
    trace = explore(TRAPS[name]).trace
    assert not trace.valid
    assert INVALID[name] in trace.diagnostics[0].message


def test_an_expand_moves_up_only_if_the_source_divides():
    text, rule = TRAPS["expand-of-slice-needs-divisible"], "hoist-expand-above-slice"
    assert explore(text).trace.available == [Move(rule, "%x")]
    trace = explore(text, Options(moves=[Move(rule, "%x"), Move(rule, "%y")])).trace
    assert "%even [[0, 1]] output_shape [5, 4]" in trace.mlir
    assert "%x = tensor.extract_slice %expanded[1, 0] [3, 4]" in trace.mlir
    assert [refusal.reason for refusal in trace.refusals] == ["dim 0 has size 21, which is no multiple of 4"]


def value_of(exploration, name):
    return next(value for site, value in exploration.program.document.values.items() if site.name == name)


def test_a_collapsed_stride_depends_on_the_run_time_width():
    from rewrite_core.algebra.conditions import holds
    from rewrite_core.algebra.index import evaluate, symbols_in

    text = TRAPS["memref-collapse-runtime-unit-dim"]
    exploration = explore(text)
    flat = value_of(exploration, "%flat")
    (width,) = symbols_in(flat.shape)
    strides = {
        w: evaluate(flat.addressing.strides[0], {width: w}) for w in range(1, 8) if holds(flat.defined, {width: w})
    }
    assert strides == {1: 7, 7: 1}
    assert "it is if %w == 7" in exploration.trace.diagnostics[0].message
    with pytest.raises(UndefinedError):
        execute(text, {"%w": 3})


def test_two_dynamic_dims_come_from_the_output_shape():
    grid = value_of(explore(TRAPS["memref-expand-two-dynamic"]), "%grid")
    assert (show_list(grid.shape), show_list(grid.addressing.strides), show(grid.addressing.offset)) == (
        "[%h, %w]",
        "[%w, 1]",
        "0",
    )
