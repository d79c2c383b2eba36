"""Shape and slice definitions, and the options of an exploration."""

import random
import re
import typing

import pytest

from rewrite_core import Limits, Move, Options, explore
from rewrite_core.chain import CHAIN_OPS, Chain, ChainOp, ChainSource, OpName, write_chain
from rewrite_core.syntax.entries import parse_entries
from tests.support.oracle import accepted


@pytest.mark.parametrize(
    "typed", ["8x16", "8, 16", " 8 16 ", "[8,16]", "(8, 16,)", "8 × 16", "8X16", "8\t16\r\n", ["8", 16]]
)
def test_shapes_as_people_type_them(typed):
    assert parse_entries(typed, Limits()) == [8, 16]


@pytest.mark.parametrize(
    ("typed", "entries"),
    [
        ("?x4", [None, 4]),
        ("0, idx2, %x, -1", [0, "%idx2", "%x", -1]),
        ("n x 4", ["%n", 4]),
        ("4xn", [4, "%n"]),
        ("2, x", [2, "%x"]),
        ("2 x1", [2, 1]),
        ("", []),
    ],
)
def test_names_stand_for_dynamic_values(typed, entries):
    assert parse_entries(typed, Limits()) == entries


def bubbling(offsets="0, 1, 2", sizes="8, 1, 5"):
    return Chain(
        ChainSource("8x16"),
        [ChainOp("expand_shape", output_shape="8x2x8"), ChainOp("extract_slice", offsets=offsets, sizes=sizes)],
    )


def test_a_step_shows_its_arithmetic():
    (step,) = explore(bubbling()).trace.steps
    assert "group 1: offset = 1*8 + 2 = 10" in step.derivation
    assert (step.groups[1].status, step.groups[1].offset, step.groups[1].size) == ("contiguous", 10, 5)


def test_a_refusal_names_the_group_the_dim_and_the_numbers():
    (refusal,) = explore(bubbling("0, 0, 2", "8, 2, 5")).trace.refusals
    assert refusal.reason == "group 1 takes 2x5 of 2x8: 2 runs of 5, first gap at 7..9"
    group = refusal.groups[1]
    assert (group.status, group.runs, group.run_length, group.first_gap, group.blame) == ("scattered", 2, 5, [7, 9], 2)


def test_a_name_in_the_source_shape_is_that_dim():
    ops = [ChainOp("collapse_shape", [[0], [1, 2]]), ChainOp("extract_slice", offsets="0, 0", sizes="v0, 8")]
    assert [step.rule for step in explore(Chain(ChainSource("v0, 2, 4"), ops)).trace.steps] == ["cast-like-slice"]


@pytest.mark.parametrize(
    ("chain", "message"),
    [
        (bubbling("0, 1"), "op 2 (extract_slice): it has 2 offsets, 3 sizes and 3 strides"),
        (bubbling("0, 1, 4"), "op 2 (extract_slice): dim 2 is out of bounds"),
        (bubbling("0, 1.5, 4"), "'1.5' is not a whole number"),
        (
            Chain(ChainSource("6"), [ChainOp("expand_shape", [[0, 1]], "2x4")]),
            "group 0 is 2x4 = 8, but dim 0 of tensor<6xf32> is 6",
        ),
        (Chain(ChainSource("6"), [ChainOp("shape_cast", shape="2x3")]), "it takes a vector"),
        (Chain(ChainSource("6", element="f32>) {")), "is not an element type"),
        (Chain(ChainSource("-6")), "negative size"),
    ],
)
def test_a_bad_definition_is_named(chain, message):
    trace = explore(chain).trace
    assert not trace.valid
    assert message in trace.diagnostics[0].message


def random_definitions(rng):
    def entries():
        choices = [0, 1, 1, 1, 2, 2, 2, 4, 4, -1, 2**62, "n", "%0", None]
        return None if rng.random() < 0.1 else rng.choices(choices, k=rng.choice([0, 1, 1, 2, 2, 2]))

    def op():
        chosen = rng.choice(typing.get_args(OpName))
        lists = {
            name: entries()
            for name in ("output_shape", "shape", "inner_tiles", *(field.name for field in CHAIN_OPS[chosen].fields))
        }
        lists["dim"] = rng.choice([None, 0, 1, -1, "1", "n", ""])
        groups = rng.choice([None, [], [[]], [[0]], [[0, 1]], [[0], [1]], [[1, 0]], [[0], [1, 2]]])
        return ChainOp(chosen, groups, drop=rng.choice([[], [], [0], [1], [7]]), **lists)

    kind = rng.choice(["tensor", "memref", "vector"])
    source = ChainSource(entries() or [], kind, strides=entries() if kind == "memref" and rng.random() < 0.5 else None)
    return Chain(source, [op() for _ in range(rng.randint(1, 2))])


def test_any_definitions_give_an_error_or_ir_that_llvm_accepts(mlir_opt):
    rng = random.Random(1)
    texts = {write_chain(random_definitions(rng), Limits()).mlir for _ in range(6000)} - {""}
    assert sum(" = " in text for text in texts) > 200
    assert not [text for text, ok in zip(texts, accepted(mlir_opt, list(texts)), strict=True) if not ok][:3]


def test_a_size_that_turns_out_static_does_not_block_later_slices():
    slices = [("0, 0, 0", "4, 1, n", "2, 1, 1"), ("0, 0, 0", "4, 1, 1", None), ("0, 0, 0", "2, 1, 1", "2, 1, 1")]
    ops = [
        ChainOp("extract_slice", offsets=offsets, sizes=sizes, strides=strides) for offsets, sizes, strides in slices
    ]
    trace = explore(Chain(ChainSource("9"), [ChainOp("expand_shape", output_shape="9x1x1"), *ops])).trace
    assert re.findall(r"extract_slice (.*) :", trace.mlir) == ["%v0[0] [2] [4]"]


def test_rules_limit_what_is_tried():
    assert not explore(bubbling(), Options(rules=["compose-slices"])).trace.steps


def test_moves_are_made_in_order_and_no_others():
    up, down = Move("bubble-slice-above-expand", "%v2"), Move("hoist-expand-above-slice", "%v2")
    chain = bubbling("0, 1, 0", "4, 1, 8")
    traces = [explore(chain, Options(moves=moves)).trace for moves in ([], [up], [up, down])]
    assert [len(trace.steps) for trace in traces] == [0, 1, 2]
    assert [trace.available[0] for trace in traces] == [up, down, up]


@pytest.mark.parametrize(
    ("move", "message"),
    [(Move("compose-slices", "%v2"), "does not match"), (Move("compose-slices", "%z"), "no modelled op")],
)
def test_a_move_that_cannot_be_made_is_reported(move, message):
    assert message in explore(bubbling(), Options(moves=[move])).trace.diagnostics[0].message


def test_a_name_used_twice_is_told_apart_by_its_place():
    text = "// -----\n".join([explore(bubbling()).trace.input] * 2)
    first, second = explore(text, Options(moves=[])).trace.available
    assert (first.at, second.at) == ("%v2@3:3", "%v2@9:3")
    assert [step.line for step in explore(text, Options(moves=[second])).trace.steps] == [9]
