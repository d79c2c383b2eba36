"""After any offered fix, mlir-opt accepts the text, or Reslice still shows an error in it."""

import random
import re

import pytest

from rewrite_core import Limits, explore
from rewrite_core.diagnostics import apply_edits, diagnose
from rewrite_core.dialects import read
from tests.support.fuzzing import mangled
from tests.support.oracle import accepted
from tests.support.programs import random_program

WRONG, RIGHT = "memref<4x8xf32>", "memref<4x8xf32, strided<[16, 1], offset: 36>>"
VIEW = f"%v = memref.subview %m[2, 4] [4, 8] [1, 1] : memref<8x16xf32> to {WRONG}"
LOOP = """%flat = tensor.collapse_shape %t [[0, 1]] : tensor<10x12xf32> into tensor<120xf32>
scf.for %i = %c0 to %c120 step %c5 {
  %tile = tensor.extract_slice %flat[%i] [5] [1] : tensor<120xf32> to tensor<5xf32>
}"""


def diagnostics(text):
    return diagnose(read(text, Limits()))


def errors(text):
    return [found for found in diagnostics(text) if found.severity == "error"]


def fixed(text):
    return apply_edits(text, [errors(text)[0].fix.edit])


def function(body, result=WRONG):
    return f"func.func @f(%m: memref<8x16xf32>, %i: index) -> {result} {{\n{VIEW}\n{body}\n}}\n"


CARRIED = {
    "a return": function(f"return %v : {WRONG}"),
    "the second result": function(f"return %i, %v : index, {WRONG}", f"(index, {WRONG})"),
    "a load": function(f"%x = memref.load %v[%i, %i] : {WRONG}\nreturn %x : f32", "f32"),
    "a view of it": function(
        f"%w = memref.subview %v[1, 0] [1, 8] [1, 1] : {WRONG} to memref<8xf32, strided<[1], offset: 8>>\n"
        "return %w : memref<8xf32, strided<[1], offset: 8>>",
        "memref<8xf32, strided<[1], offset: 8>>",
    ),
    "a generic op": function(f'%x = "my.op"(%i, %v) : (index, {WRONG}) -> f32\nreturn %x : f32', "f32"),
    "an op in an unknown syntax": function(f"%x = memref.rank %v : {WRONG}\nreturn %x : index", "index"),
}


@pytest.mark.parametrize("name", CARRIED)
def test_a_type_is_carried_to_its_uses_and_the_signature(name, mlir_opt):
    text = fixed(CARRIED[name].replace("\n", "\r\n"))
    assert RIGHT in text
    assert (errors(text), accepted(mlir_opt, [text])) == ([], [True])


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (
            function(f"call @g(%v) : ({WRONG}) -> ()\nreturn", "()") + f"func.func private @g({WRONG})",
            3,
            f"@g takes {WRONG}, not {RIGHT}",
        ),
        (
            function(f"%c = memref.collapse_shape %v [[0, 1]] : {WRONG} into memref<32xf32>\nreturn", "()"),
            3,
            "has stride 16",
        ),
    ],
    ids=["call", "collapse"],
)
def test_a_use_that_cannot_follow_gets_an_error(text, line, message):
    (error,) = errors(fixed(text))
    assert (error.line, message in error.message) == (line, True), error


def test_a_use_whose_syntax_is_unclear_is_named():
    (error,) = errors(function(f"%x = my.op %v : {WRONG} -> {WRONG}\nreturn", "()"))
    assert error.fix.label.endswith("then check the types on line 3")


def mistyped(text, rng):
    """One result type is changed wherever it stands."""
    type_ = rng.choice(re.findall(r" (?:to|into) ((?:tensor|memref|vector)<.*>)$", text, re.MULTILINE) or ["index"])
    without_layout = re.sub(r", strided<.*>>", ">", type_)
    return text.replace(type_, without_layout if without_layout != type_ else type_.replace("<", "<7x", 1))


def misspelt(text, rng):
    lines = text.split("\n")
    number = rng.choice([n for n, line in enumerate(lines) if re.search(r"= (tensor|memref|vector)\.", line)] or [0])
    return "\n".join([*lines[:number], mangled(lines[number], rng), *lines[number + 1 :]])


@pytest.mark.parametrize(("damage", "programs", "least_accepted"), [(mistyped, 250, 100), (misspelt, 800, 30)])
def test_mlir_opt_on_the_text_after_every_offered_fix(damage, programs, least_accepted, mlir_opt):
    texts = []
    for seed in range(programs):
        text = damage(random_program(seed).text, random.Random(seed))
        if "// -----" not in text:
            texts += [apply_edits(text, [fix.edit]) for found in errors(text) for fix in found.fixes]
    verdicts = accepted(mlir_opt, texts)
    assert verdicts.count(True) >= least_accepted
    rejected = [text for text, ok in zip(texts, verdicts, strict=True) if ok is False]
    assert [text for text in rejected if not any(d.severity != "note" for d in diagnostics(text))] == []


def test_a_loop_without_its_constants(mlir_opt):
    trace = explore(LOOP).trace
    (warning,) = trace.diagnostics
    assert (warning.line, warning.column) == (2, 14)
    assert warning.message == "%c0, %c120 and %c5 are not defined, so they are taken as unknown values"
    assert warning.fix.label == "Define %c0 as 0, %c120 as 120 and %c5 as 5"
    assert "first iteration" not in trace.summary
    text = apply_edits(LOOP, [warning.fix.edit])
    assert accepted(mlir_opt, [f"func.func @f(%t: tensor<10x12xf32>) {{\n{text}\nreturn\n}}"]) == [True]
    assert "the first iteration that crosses a row is %i = 10" in explore(text).trace.summary


def test_a_bound_that_is_not_named_like_a_constant_is_only_named():
    (note,) = diagnostics(
        "%c0 = arith.constant 0 : index\n%c5 = arith.constant 5 : index\n" + LOOP.replace("c120", "n")
    )
    assert (note.message, note.fix) == ("%n is not defined, so it is taken as an unknown value", None)
