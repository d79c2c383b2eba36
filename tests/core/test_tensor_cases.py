"""Each file in `tensor_cases` is rewritten, and run before and after.

LEAVES: the tensor and linalg ops that are left, in order, but for `empty`, `dim` and `cast`
SIZES: the value of each `?` and each index argument; a `;` starts another run
SAYS: a regular expression that the output or its explanation matches
"""

import functools
import re
from pathlib import Path

import pytest

from reslice.cli.explain import explanation
from rewrite_core import Move, Options, explore
from tests.support import native

CASES = {path.stem: path.read_text() for path in sorted(Path(__file__).with_name("tensor_cases").iterdir())}
_OP = re.compile(r'= "?(?:tensor|linalg)\.(?!empty|dim|cast|index)(\w+)')


def directive(name, key):
    found = re.search(rf"^// {key}:(.*)", CASES[name], re.MULTILINE)
    return found[1].strip() if found else ""


@functools.cache
def trace_of(name):
    return explore(re.sub(r"(?m)^//.*\n", "", CASES[name])).trace


@pytest.mark.parametrize("name", CASES)
def test_what_is_left(name):
    trace = trace_of(name)
    said = "\n".join([trace.mlir, *explanation(trace)])
    assert trace.valid, said
    assert _OP.findall(trace.mlir) == directive(name, "LEAVES").split(), said
    assert re.search(directive(name, "SAYS"), said), said
    assert not explore(trace.mlir).trace.steps


def test_each_runs_as_before(mlir_runner):
    def module(text_of):
        return "".join(text_of(name).replace("@f(", f"@f{number}(") for number, name in enumerate(CASES))

    before, after = module(CASES.get), module(lambda name: trace_of(name).mlir)
    signatures, names, calls = native.signatures(before), [], []
    for number, name in enumerate(CASES):
        for sizes in directive(name, "SIZES").split(";") if trace_of(name).steps else ():
            names.append(name)
            types = signatures[f"f{number}"][0]
            calls.append(native.Call(f"f{number}", native.sample_arguments(types, map(int, sizes.split()))))
    outcomes = zip(names, native.run(before, calls), native.run(after, calls), strict=True)
    assert [name for name, old, new in outcomes if not old.same_as(new)] == []


@pytest.mark.parametrize("name", ["producer-with-another-user", "same-tile-in-each-iteration"])
def test_a_step_that_is_held_back_runs_on_request(name):
    (move,) = trace_of(name).on_request
    assert Move(move.rule, move.at) in trace_of(name).available
    assert f"{move.rule} can run at {move.at} on request" in trace_of(name).summary
    made = explore(CASES[name], Options(moves=[Move(move.rule, move.at)])).trace
    assert [step.rule for step in made.steps] == ["bubble-slice-above-linalg"]
