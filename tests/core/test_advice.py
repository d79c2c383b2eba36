"""Suggestions, type repair, hazards, reassociations and tile tables."""

import functools
import itertools
import math
import random
import re

import numpy as np
import pytest

from benchmarks.inputs import refused_chain
from rewrite_core import Options, explore
from rewrite_core.advice.shapes import route
from rewrite_core.advice.tiles import tile_table
from rewrite_core.chain import Chain, ChainOp, ChainSource
from rewrite_core.diagnostics import apply_edits
from rewrite_core.proof import elements
from tests.core.test_completeness import groups_of, is_box, slice_op, take
from tests.support.interpreter import Runs, execute
from tests.support.oracle import accepted
from tests.support.programs import random_program, random_range


def random_pair(rng):
    shape = rng.choices([1, 2, 3, 4, 6], k=rng.randint(2, 4))
    lengths = rng.choice([[len(shape)], [1, len(shape) - 1], [2, len(shape) - 2] if len(shape) > 2 else [2]])
    merged = [math.prod(shape[dim] for dim in group) for group in groups_of(lengths)]
    expands = rng.random() < 0.5
    reshape = (
        ChainOp("expand_shape", groups_of(lengths), shape) if expands else ChainOp("collapse_shape", groups_of(lengths))
    )
    window = [random_range(rng, extent, odd=False) for extent in (shape if expands else merged)]
    window = [part._replace(offset=f"i{dim}") if rng.random() < 0.15 else part for dim, part in enumerate(window)]
    return Chain(
        ChainSource(merged if expands else shape, rng.choice(["tensor", "tensor", "memref"])),
        [reshape, slice_op(window)],
    )


@functools.cache
def suggestions():
    rng = random.Random(1)
    traces = (explore(random_pair(rng)).trace for _ in range(600))
    return [(t, r, s, apply_edits(t.mlir, s.edits)) for t in traces for r in t.refusals for s in r.suggestions]


def test_every_suggestion_makes_the_rule_apply():
    assert {suggestion.kind for _, _, suggestion, _ in suggestions()} == {"enclosing", "inside", "aligned", "split"}
    for _, refusal, suggestion, text in suggestions():
        trace = explore(text, Options(rules=[refusal.rule])).trace
        assert trace.valid
        assert len(trace.steps) >= (suggestion.mlir.count("extract_slice") if suggestion.kind == "split" else 1)
        assert not trace.refusals or suggestion.kind == "enclosing"


def test_a_suggestion_says_truly_whether_it_changes_the_result():
    for trace, _, suggestion, text in suggestions():
        names = re.findall(r"(%\w+): index", text)
        with Runs(least=1) as runs:
            differs = runs.difference(trace.mlir, text, [dict.fromkeys(names, n) for n in range(6 if names else 1)])
        assert bool(differs) == suggestion.changes_result or (names and suggestion.changes_result)


def test_llvm_accepts_every_suggestion(mlir_opt):
    assert all(accepted(mlir_opt, [text for *_, text in suggestions()]))


def test_the_part_inside_a_collapse_is_the_largest_and_the_aligned_offset_the_nearest():
    shape, elements = (2, 3, 4), np.arange(24)
    for offset, size in ((o, n) for o in range(24) for n in range(2, 25 - o) if not is_box(elements[o : o + n], shape)):
        trace = explore(
            Chain(ChainSource(list(shape)), [ChainOp("collapse_shape", [[0, 1, 2]]), slice_op([(offset, size, 1)])])
        ).trace
        found = {
            s.kind: execute(apply_edits(trace.mlir, s.edits), {})[0] % 10**9 for s in trace.refusals[0].suggestions
        }
        spans = itertools.combinations(range(offset, offset + size + 1), 2)
        assert len(found["inside"]) == max(b - a for a, b in spans if is_box(elements[a:b], shape))
        shifts = [abs(start - offset) for start in range(25 - size) if is_box(elements[start : start + size], shape)]
        assert (abs(found["aligned"][0] - offset) if "aligned" in found else None) == min(shifts, default=None)


def repairs_of(line):
    (diagnostic,) = (d for d in explore(line).trace.diagnostics if d.severity == "error")
    return [(fix, apply_edits(line, [fix.edit])) for fix in diagnostic.fixes]


def test_every_repaired_type_passes_llvm(mlir_opt):
    functions = []
    for seed in range(500):
        for line in random_program(seed, odd=False).text.splitlines():
            if not re.search(r"\.(extract_slice|subview|collapse_shape|expand_shape|transpose) ", line):
                continue
            head, joint, result = re.match(r"(.*)( to | into )(.*)", line).groups()
            repaired = [
                text for _, text in repairs_of(head if seed % 2 else f"{head}{joint}{result[:7]}7x{result[7:]}")
            ]
            assert line in repaired or "subview" in line  # a subview's layout may be spelt in two ways
            source, *indices = dict.fromkeys(re.findall(r"%\w+", head)[1:])
            arguments = ", ".join([f"{source}: {head.partition(' : ')[2]}", *(f"{name}: index" for name in indices)])
            functions += [f"func.func @f({arguments}) {{\n{text}\nreturn\n}}" for text in repaired]
    assert len(functions) > 1000
    assert all(accepted(mlir_opt, functions))


def test_each_choice_of_dropped_dim_comes_with_its_arithmetic():
    found = repairs_of("%r = memref.subview %a[1, 2, 0] [1, 1, 8] [1, 1, 2] : memref<8x16x32xf32>")
    assert [fix.label for fix, _ in found] == [
        "Use memref<1x1x8xf32, strided<[512, 32, 2], offset: 576>>",
        "Use memref<1x8xf32, strided<[32, 2], offset: 576>> (drops dim 0)",
        "Use memref<1x8xf32, strided<[512, 2], offset: 576>> (drops dim 1)",
        "Use memref<8xf32, strided<[2], offset: 576>> (drops dims 0, 1)",
    ]
    assert "offset = 0 + 1*512 + 2*32 + 0*1 = 576" in found[0][0].derivation


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        (
            "vector<2xf32>",
            "%r = vector.extract_strided_slice %a {offsets = [1], sizes = [2], strides = [1]} : vector<4x3xf32> to vector<2x3xf32>",
        ),
        (
            "tensor<9xf32>",
            "func.func @f(%d: tensor<8xf32>) { %r = tensor.insert_slice %a into %d[0] [2] [1] : tensor<2xf32> into tensor<8xf32>",
        ),
    ],
)
def test_other_result_types_are_repaired_too(wrong, right):
    assert [text for _, text in repairs_of(right[: right.rindex(" ") + 1] + wrong)] == [right]


def test_a_user_of_a_repaired_value_follows_with_one_more_fix():
    text = "%a = tensor.empty() : tensor<4xf32>\n%b = tensor.cast %a : tensor<5xf32> to tensor<?xf32>"
    assert [text for _, text in repairs_of(text)] == [text.replace("5", "4")]


def test_a_wrong_reassociation_is_repaired_from_the_shapes():
    line = "%r = tensor.collapse_shape %a [[0], [1, 2]] : tensor<2x3x4xf32> into tensor<6x4xf32>"
    assert [text for _, text in repairs_of(line)] == [
        line.replace("6x4", "2x12"),
        line.replace("[[0], [1, 2]]", "[[0, 1], [2]]"),
    ]


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (
            "tensor.expand_shape %a [[0, 1]] output_shape [7, 9] : tensor<6xf32> into tensor<2x3xf32>",
            "contradict the type",
        ),
        (
            "tensor.extract_slice %a[%i] [99] [1] : tensor<8xf32> to tensor<99xf32>",
            "it takes %i to %i + 98 of dim 0, which has size 8",
        ),
        (
            "tensor.extract_slice %a[1] [4] [-1] : tensor<8xf32> to tensor<4xf32>",
            "it takes 1 to -2 of dim 0, which has size 8",
        ),
        ("tensor.expand_shape %a [] output_shape [2] : tensor<f32> into tensor<1xf32>", "contradict the type"),
        ("tensor.collapse_shape %a [] : tensor<2x3xf32> into tensor<f32>", "2x3 holds 6"),
        (
            "memref.collapse_shape %a [[0, 1]] : memref<4x4xf32, strided<[?, 1]>> into memref<16xf32, strided<[1]>>",
            "a ? hides",
        ),
        ("vector.insert %a, %b[0] : vector<3xf32> into vector<2x4xf32>", "holds vector<4xf32>"),
    ],
)
def test_what_the_verifier_lets_through_gets_a_warning(text, warning):
    trace = explore(f"%r = {text}").trace
    assert trace.valid
    assert [(d.severity, warning in d.message) for d in trace.diagnostics] == [("warning", True)]


@pytest.mark.parametrize(
    ("source", "result", "steps"),
    [
        ("192", "4x6x8", [("expand_shape", [[0, 1, 2]])]),
        ("2, 3, 4", [6, 4], [("collapse_shape", [[0, 1], [2]])]),
        ("2x3x5", "3x2x5", [("collapse_shape", [[0, 1], [2]]), ("expand_shape", [[0, 1], [2]])]),
        ("?x4x2", "?x2", [("collapse_shape", [[0, 1], [2]])]),
        ("1x1", "", [("collapse_shape", [])]),
        ("?x4x?", "?x?", None),
        ("2x3", "7", None),
        ("2x$", "7", None),
    ],
)
def test_two_shapes_give_the_reshapes_that_join_them(source, result, steps):
    found = route(source, result).steps
    assert (found and [(step.op, step.reassociation) for step in found]) == steps


def sizes_in(choice):
    return [choice.unit * m for m in range(choice.lowest, choice.highest + 1) if (choice.divides or m) % m == 0]


def tabled(table):
    (group,) = table.groups
    return [(sizes, family) for family in group.families for sizes in itertools.product(*map(sizes_in, family.sizes))]


def tiles(shape, sizes):
    starts = itertools.product(*(range(0, extent, size) for extent, size in zip(shape, sizes, strict=True)))
    return ([(o, min(t, n - o), 1) for o, t, n in zip(start, sizes, shape, strict=True)] for start in starts)


SHAPES = [(4, 6, 8), *itertools.product([1, 2, 3, 4], repeat=3), (2, 2, 1, 3), (5, 12)]


@pytest.mark.parametrize("expands", [True, False])
def test_tile_tables_equal_brute_force(expands):
    for shape in SHAPES:
        source, result = ((math.prod(shape),), shape)[:: 1 if expands else -1]
        elements = np.arange(math.prod(shape)).reshape(result)
        every_size = itertools.product(*(range(1, extent + 1) for extent in result))
        possible = [
            sizes for sizes in every_size if all(is_box(take(elements, w), source) for w in tiles(result, sizes))
        ]
        assert sorted(sizes for sizes, _ in tabled(tile_table(list(source), list(result)))) == possible


def test_the_tile_table_says_of_llvm_what_each_tile_s_verdict_does():
    for source, result in (([24], [2, 3, 4]), ([6], [3, 1, 2]), ([2, 3, 4], [24]), ([1, 6], [6])):
        reshape = ChainOp("expand_shape" if len(result) > 1 else "collapse_shape", output_shape=result)
        for sizes, family in tabled(tile_table(source, result)):
            if list(sizes) != result:
                window = [
                    (0 if size == extent else f"i{dim}", size, 1)
                    for dim, (size, extent) in enumerate(zip(sizes, result, strict=True))
                ]
                trace = explore(Chain(ChainSource(source), [reshape, slice_op(window)])).trace
                assert (trace.steps or trace.refusals)[0].llvm.applies == family.llvm


def test_large_shapes_are_described_not_listed():
    (group,) = tile_table([2**20, 3**12 * 2**10], [2**30 * 3**12]).groups
    assert [family.sizes[0].description for family in group.families] == [
        "a divisor of 544195584 from 1 to 272097792",
        "544195584 times any number from 1 to 1048575",
        str(2**30 * 3**12),
    ]
    assert group.families[0].sizes[0].even is None


def test_a_suggestion_retypes_the_signature_past_earlier_steps():
    text = """func.func @g(%t: tensor<8xf32>) -> tensor<8xf32> {
      %whole = tensor.extract_slice %t[0] [8] [1] : tensor<8xf32> to tensor<8xf32>
      return %whole : tensor<8xf32>
    }
    func.func @f(%t: tensor<10x12xf32>, %x: f32) -> (f32, tensor<5xf32>) attributes {a = 1} {
      %same = tensor.cast %t : tensor<10x12xf32> to tensor<10x12xf32>
      %flat = tensor.collapse_shape %same [[0, 1]] : tensor<10x12xf32> into tensor<120xf32>
      %tile = tensor.extract_slice %flat[10] [5] [1] : tensor<120xf32> to tensor<5xf32>
      return %x, %tile : f32, tensor<5xf32>
    }"""
    trace = explore(text).trace
    (inside,) = [suggestion for suggestion in trace.refusals[0].suggestions if suggestion.kind == "inside"]
    changed = apply_edits(trace.mlir, inside.edits)
    assert "-> (f32, tensor<3xf32>) attributes" in changed
    assert "return %x, %tile : f32, tensor<3xf32>" in changed
    assert explore(changed).trace.valid


def test_a_split_is_proved_without_following_the_chain_above_it(monkeypatch):
    moves, moved = [], elements._moved
    monkeypatch.setattr(elements, "_moved", lambda *arguments: moves.append(1) or moved(*arguments))
    counts = []
    for length in (30, 60):
        moves.clear()
        assert explore(refused_chain(length)).trace.complete
        counts.append(len(moves))
    assert 0 < counts[1] < 2.6 * counts[0]
