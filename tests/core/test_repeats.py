"""Work that is shared between equal ops gives what doing it for each would."""

import dataclasses

import pytest

from benchmarks import inputs, models
from rewrite_core import Limits, Options, explore
from rewrite_core.check import check
from rewrite_core.dialects import read
from tests.support.programs import random_program

PATIENT = Options(limits=Limits(seconds=300))


def without_sharing(text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("rewrite_core.syntax.translate.repeat_key", lambda *_: None)
        patch.setattr("rewrite_core.ir.composite.stand_in", lambda _: None)
        patch.setattr("rewrite_core.ir.forms.Forms.neighbourhood", lambda *_: None)
        return explore(text, PATIENT).trace


def test_a_model_is_explored_alike():
    inputs.rng.seed(1)
    text = models.transformer(3)
    shared, plain = explore(text, PATIENT).trace, without_sharing(text)
    assert len(shared.steps) >= 30
    assert dataclasses.replace(shared, steps=[], mlir="") == dataclasses.replace(plain, steps=[], mlir="")
    assert [(step.rule, step.at) for step in shared.steps] == [(step.rule, step.at) for step in plain.steps]
    assert check(shared.mlir, plain.mlir, limits=PATIENT.limits).report.verdict == "equivalent"


def test_random_programs_in_one_file_are_explored_alike():
    text = "\n// -----\n".join(random_program(seed % 60).text for seed in range(120))
    assert explore(text, PATIENT).trace == without_sharing(text)


GENERIC = """%{0} = linalg.generic {{indexing_maps = [#id, #id], iterator_types = ["parallel"]}}
  ins(%x : tensor<4xf32>) outs(%y : tensor<4xf32>) {{
^bb0(%a: f32, %b: f32):
  %r = {1} : f32
  linalg.yield %r : f32
}} -> tensor<4xf32>
"""


@pytest.mark.parametrize(
    ("second", "shared"),
    [
        ("arith.subf %a, %b", True),
        ("arith.subf %b, %a", False),
        ("arith.addf %a, %b", False),
        ("arith.subf %a, %c", False),
    ],
)
def test_only_an_equal_body_is_shared(second, shared):
    text = "#id = affine_map<(i) -> (i)>\n" + GENERIC.format("p", "arith.subf %a, %b") + GENERIC.format("q", second)
    values = {site.name: value for site, value in read(text, Limits()).values.items()}
    assert (values["%p"].model is values["%q"].model) == shared
