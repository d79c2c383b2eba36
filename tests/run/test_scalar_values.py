"""Each scalar op computes what LLVM's lowering of it computes, also on the numbers at the edges of its type."""

import re

import numpy as np
import pytest

from rewrite_core.run import inputs
from rewrite_core.run.inputs import Sample
from rewrite_core.run.numbers import fitted
from tests.run import scalar_ops
from tests.run.helpers import count_agreeing, native_call, program, run
from tests.support import native, oracle

COUNT = 200
FLOAT_EDGES = [
    0,
    -0.0,
    0.5,
    -0.5,
    1,
    -1,
    1.5,
    2.5,
    -2.5,
    0.1,
    3,
    7.25,
    -100.75,
    200,
    300,
    1e-6,
    6e4,
    np.inf,
    -np.inf,
    np.nan,
]
INTEGER_EDGES = [0, 1, -1, 2, -2, 3, 5, -7, 7, 8, 31, 64, 100, 127, -128, 2**31 - 1, -(2**31), 2**63 - 1, -(2**63)]
TARGETS = ("f16", "f32", "f64", "i1", "i8", "i32", "i64", "index")
# LLVM 22 cannot lower these, or only to calls of a library, or (clampf) not to what their name says.
NOT_LOWERED = re.compile(r"math\.(is(inf|normal)|cbrt|clampf|erfc?|a(cos|sin|tan)h)|(ipowi|_extended).*index")


def cases(element):
    yield from (scalar_ops.same_type(name, element) for name in scalar_ops.SAME_TYPE)
    yield from scalar_ops.special(element)
    for name in ("addi", "subi", "muli", "shli"):
        yield from (scalar_ops.same_type(f"arith.{name}", element, f"overflow<{flag}>") for flag in ("nsw", "nuw"))
    yield from (scalar_ops.cast(name, element, target) for name in scalar_ops.CASTS for target in TARGETS)
    yield from (case for case in scalar_ops.on_indices(element) if element == "index")


def over_arrays(number, text, arguments):
    """The op in a loop, with a memref for each operand and each result."""
    _, op, returned, _ = text.split("\n")
    results = returned.partition(" : ")[2].split(", ")
    buffers = [f"memref<{COUNT}x{type_}>" for type_ in (*arguments, *results)]
    loads = [f"%{'abc'[n]} = memref.load %m{n}[%i] : {buffers[n]}" for n in range(len(arguments))]
    stores = [
        f"memref.store %r{n}, %m{at}[%i] : {buffers[at]}" for n, at in enumerate(range(len(arguments), len(buffers)))
    ]
    header = f"func.func @f{number}({', '.join(f'%m{n}: {type_}' for n, type_ in enumerate(buffers))}) {{"
    return "\n".join([header, f"affine.for %i = 0 to {COUNT} {{", *loads, op, *stores, "}", "return", "}"])


def edge_pool(text):
    def pool(element, _style):
        if element.startswith("f"):
            return fitted(np.array([n for n in FLOAT_EDGES if "bitcast" not in text or n == n]), element)
        numbers = fitted(np.array(INTEGER_EDGES), element)
        if re.search(r"div|rem|powi", text):  # these would be undefined, or take long
            return numbers[(numbers != 0) & (numbers > -128) & (numbers < 128)]
        return numbers[(numbers >= 0) & (numbers <= 127)] if "bitcast" in text else numbers

    return pool


@pytest.mark.parametrize("element", ["f32", "f64", "i1", "i8", "i32", "i64", "index"])
def test_against_mlir_runner(mlir_opt, mlir_runner, monkeypatch, element):
    texts = [over_arrays(number, *case) for number, case in enumerate(cases(element))]
    texts = [text for text, valid in zip(texts, oracle.accepted(mlir_opt, texts), strict=True) if valid]
    texts = [text for text in texts if not NOT_LOWERED.search(text)]
    ran = []
    for text in texts:
        monkeypatch.setattr(inputs, "_pool", edge_pool(text))
        runnable = program(text)
        sample = Sample(((COUNT,),) * len(runnable.arguments), (), False, "signed", 0)
        outcome = run(runnable, sample)
        assert not outcome.error or (element == "i1" and "divsi" in text), (text, outcome.error)  # -1 / -1 overflows
        if not outcome.error:
            with np.errstate(all="ignore"):
                ran.append((text, outcome, native_call(runnable, sample)))
    lowering = [
        "--convert-math-to-funcs=convert-ctlz=false",
        "--convert-math-to-llvm",
    ]
    lowered = oracle.run(mlir_opt, "\n".join(text for text, _, _ in ran), lowering)
    assert not lowered.returncode, lowered.stderr
    wrong = []
    for (text, ours, _), theirs in zip(ran, native.run(lowered.stdout, [call for _, _, call in ran]), strict=True):
        try:
            count_agreeing(ours, theirs)
        except AssertionError as error:
            wrong.append(f"{text}\n{error}")
    assert not wrong, "\n".join(wrong)
    assert len(ran) > 40
