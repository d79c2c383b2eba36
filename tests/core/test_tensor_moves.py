"""Random slices of tensor ops, and random round trips: each reaches its goal, at any size, and runs as before."""

import random
import re

import pytest

from rewrite_core import explore
from tests.support import native
from tests.support.oracle import accepted
from tests.support.round_trips import round_trip, round_trip_of_tiles
from tests.support.tensor_moves import PRODUCERS, any_chain, largest_made, most_needed, moves_in, slice_of, tiled_loop

HUGE = 2**36  # times at least 4 x 4, so 2^40 elements or more


def rewritten(builders):
    """Each function's text, and its trace."""
    texts = [builder.function(f"f{number}") for number, builder in enumerate(builders)]
    traces = [explore(text).trace for text in texts]
    for text, trace in zip(texts, traces, strict=True):
        assert trace.valid, text
        assert trace.complete, text
        assert not [refusal for refusal in trace.refusals if refusal.kind == "unproved"], text
    return texts, traces


def assert_run_alike(texts, traces):
    before, after = "".join(texts), "".join(trace.mlir for trace in traces)
    calls = native.sample_calls(before)
    assert len(calls) == len(texts)
    for text, trace, old, new in zip(texts, traces, native.run(before, calls), native.run(after, calls), strict=True):
        assert old.same_as(new), f"{text}\n{trace.mlir}"


def assert_nothing_larger_is_made(builder, kind, trace):
    assert trace.steps, trace.mlir
    assert not [refusal for refusal in trace.refusals if refusal.rule.startswith("bubble")], trace.mlir
    assert largest_made(trace.mlir) <= most_needed(builder, kind), trace.mlir


def test_a_slice_moves_above_each_producer(mlir_runner):
    rng, kinds = random.Random(1), PRODUCERS * 6
    builders = [slice_of(rng, kind) for kind in kinds]
    texts, traces = rewritten(builders)
    for case in zip(builders, kinds, traces, strict=True):
        assert_nothing_larger_is_made(*case)
    assert_run_alike(texts, traces)


def test_any_slice_of_tiles_moves_or_is_told_why_not(mlir_runner):
    rng = random.Random(2)
    texts, traces = rewritten([slice_of(rng, kind, anywhere=True) for kind in ["pack", "unpack"] * 25])
    refusals = [refusal for trace in traces for refusal in trace.refusals]
    assert all(trace.steps or trace.refusals for trace in traces)
    assert all(re.search(r"runs of|crosses the end", refusal.reason) for refusal in refusals)
    assert 5 < len(refusals) < 45
    assert_run_alike(texts, traces)


def test_a_producer_moves_into_a_tiled_loop(mlir_runner):
    rng = random.Random(3)
    builders = [tiled_loop(rng, kind) for kind in PRODUCERS * 3]
    texts, traces = rewritten(builders)
    for trace in traces:
        assert not re.search(r"linalg\.|tensor\.(pad|concat)|arith\.mulf", trace.mlir.partition("scf.for")[0]), (
            trace.mlir
        )
    assert_run_alike(texts, traces)


def test_a_round_trip_is_no_op(mlir_runner):
    rng = random.Random(4)
    texts, traces = rewritten([round_trip(rng) for _ in range(40)])
    assert not [trace.mlir for trace in traces if moves_in(trace.mlir)]
    assert_run_alike(texts, traces)


def test_a_round_trip_of_each_tile_is_no_op(mlir_runner):
    rng = random.Random(8)
    texts, traces = rewritten([round_trip_of_tiles(rng) for _ in range(20)])
    assert sum("?" in text for text in texts) > 5
    assert not [trace.mlir for trace in traces if moves_in(trace.mlir) > 2]  # the tile's slice, and its insert
    assert_run_alike(texts, traces)


@pytest.mark.parametrize("kind", PRODUCERS)
def test_a_slice_of_a_huge_producer_moves(kind, mlir_opt):
    rng = random.Random(5)
    builders = [slice_of(rng, kind, HUGE), slice_of(rng, kind, HUGE), tiled_loop(rng, kind, HUGE)]
    _, traces = rewritten(builders)
    for builder, trace in zip(builders, traces, strict=True):
        assert_nothing_larger_is_made(builder, kind, trace)
    assert all(accepted(mlir_opt, [trace.mlir for trace in traces]))


def test_a_huge_round_trip_is_no_op():
    rng = random.Random(6)
    _, traces = rewritten([round_trip(rng, HUGE) for _ in range(20)])
    assert not [trace.mlir for trace in traces if moves_in(trace.mlir)]
    _, traces = rewritten([round_trip_of_tiles(rng, HUGE) for _ in range(8)])
    assert not [trace.mlir for trace in traces if moves_in(trace.mlir) > 2]


def test_any_chain_ends_in_a_fixed_point_that_runs_as_before(mlir_runner):
    rng = random.Random(7)
    texts, traces = rewritten([any_chain(rng) for _ in range(40)])
    assert sum(len(trace.steps) for trace in traces) > 40
    assert not [trace.mlir for trace in traces if explore(trace.mlir).trace.steps]
    assert_run_alike(texts, traces)


def wide_concat(count, offset):
    names, types = ", ".join(f"%a{n}" for n in range(count)), ", ".join(["tensor<4xf32>"] * count)
    return f"""%j = tensor.concat dim(0) {names} : ({types}) -> tensor<{4 * count}xf32>
    %r = tensor.extract_slice %j[{offset}] [6] [1] : tensor<{4 * count}xf32> to tensor<6xf32>"""


def test_a_wide_concat_is_cut_at_a_known_offset_and_refused_at_once_at_any_other():
    assert "%a100, %slice :" in explore(wide_concat(200, 400)).trace.mlir
    (refusal,) = explore(wide_concat(200, "%i")).trace.refusals
    assert (refusal.kind, "more than 8 inputs" in refusal.reason) == ("unproved", True)
