"""A slice passes a long chain of inserts in a few steps, and never one that it touches."""

import random

import pytest

from rewrite_core import Limits, explore
from rewrite_core.dialects import read
from rewrite_core.ir.inference import make_slice
from rewrite_core.proof.facts import facts_at
from rewrite_core.proof.prover import prove
from tests.support import native

WHOLE, TILE = "tensor<40x40xf32>", "tensor<2x2xf32>"


def inserts_then_slices(written, taken, name="f"):
    """Each place is a row and a column. Rows count from `%base`, and each tile is another constant."""
    last = "%t"
    lines = [f"%row{row} = affine.apply affine_map<(d0) -> (d0 + {row})>(%base)" for row in range(20)]
    for number, (row, column, stride) in enumerate(written):
        window = f"[%row{row}, {column}] [2, 2] [1, {stride}]"
        lines += [
            f"%k{number} = arith.constant dense<[[-{number}.0, 0.25], [0.5, 0.75]]> : {TILE}",
            f"%a{number} = tensor.insert_slice %k{number} into {last}{window} : {TILE} into {WHOLE}",
        ]
        last = f"%a{number}"
    names = [f"%s{number}" for number in range(len(taken))]
    for result, (row, column) in zip(names, taken, strict=True):
        lines.append(f"{result} = tensor.extract_slice {last}[%row{row}, {column}] [2, 2] [1, 1] : {WHOLE} to {TILE}")
    types = ", ".join([TILE] * len(taken))
    body = "\n".join([*lines, f"return {', '.join(names)} : {types}"])
    return f"func.func @{name}(%t: {WHOLE}, %base: index) -> ({types}) {{\n{body}\n}}\n"


GRID = [(row, column) for row in range(0, 20, 2) for column in range(0, 20, 2)]


def test_each_slice_of_tiles_in_order_takes_two_steps():
    trace = explore(inserts_then_slices([(*place, 1) for place in GRID], GRID)).trace
    assert len(trace.steps) == 2 * len(GRID) - 1
    assert "slice" not in trace.mlir
    assert max(step.before.count("\n") for step in trace.steps) <= 4


def test_tiles_in_any_place_give_the_same_elements(mlir_runner):
    rng, texts = random.Random(1), []
    for number in range(6):
        written = [(rng.randrange(20), rng.randrange(3, 30), rng.choice([1, 1, 2, -1])) for _ in range(40)]
        taken = [place[:2] for place in rng.sample(written, 5)] + rng.sample(GRID, 5)
        texts.append(inserts_then_slices(sorted(written) if number % 2 else written, taken, f"f{number}"))
    before = "".join(texts)
    trace = explore(before).trace
    assert any("in all" in check.text for step in trace.steps for check in step.checks)
    assert not [refusal for refusal in trace.refusals if refusal.kind == "unproved"]
    calls = native.sample_calls(before, [3])
    assert all(
        old.same_as(new) for old, new in zip(native.run(before, calls), native.run(trace.mlir, calls), strict=True)
    )


@pytest.mark.parametrize(("column", "status"), [(19, "refuted"), (20, "proved")])
def test_the_prover_skips_only_inserts_that_miss(column, status):
    document = read(inserts_then_slices([(*place, 1) for place in GRID], [(6, column)]), Limits())
    values = {site.name: value for site, value in document.values.items()}
    taken = values["%s0"]
    assert prove(taken, make_slice(values["%t"], taken.window), facts_at(taken)).status == status
