"""Blocks without a terminator, and functions of one name."""

import pytest

from rewrite_core import explore
from rewrite_core.diagnostics import apply_edits
from tests.support import oracle

ONE = "%one = arith.constant 1 : index"
F = "func.func @f() {\nreturn\n}\n"


def function(*lines, results=""):
    return "\n".join([f"func.func @f(%n: index, %p: i1) {results} {{", *lines, "}", ""])


def problems(text, severity="error"):
    return [(found.line, found.message) for found in explore(text).trace.diagnostics if found.severity == severity]


REJECTED = [
    (function(ONE, results="-> index"), 2, "the body of @f ends in arith.constant, but needs a terminator such as ret"),
    (function(results="-> index"), 1, "the body of @f is empty"),
    ("func.func @f() -> index {}", 1, "the body of @f is empty"),
    (function("scf.if %p {", "}", results="-> index"), 2, "the body of @f ends in scf.if"),
    (function("cf.br ^next", "^next:", ONE, "^last:", "return"), 4, "the block ^next of @f ends in arith.constant"),
    (
        function("%r = scf.for %i = %n to %n step %n iter_args(%a = %n) -> index {", ONE, "}", "return"),
        3,
        "the body of scf.for ends in arith.constant, but needs a terminator such as scf.yield",
    ),
    (
        function("%r = scf.if %p -> index {", "scf.yield %n : index", "} else {", ONE, "}", "return"),
        5,
        "the body of scf.if ends in arith.constant",
    ),
    (function('"scf.if"(%p) ({', ONE, "}, {}) : (i1) -> ()", "return"), 3, "the body of scf.if ends in arith.constant"),
    ("module {\n" + F + F + "}", 5, "@f is already defined on line 2, in the same module"),
    ("module {\nfunc.func private @f()\n" + F + "}", 3, "@f is already defined on line 2"),
]
ACCEPTED = [
    function("scf.for %i = %n to %n step %n {", ONE, "}", "return"),
    function("cf.cond_br %p, ^a, ^b", "^a:", "cf.br ^b", "^b:", "return"),
    function("llvm.unreachable"),
    "func.func private @f()",
    '"func.func"() <{function_type = () -> (), sym_name = "f", sym_visibility = "private"}> ({}) : () -> ()',
    "module {\n" + F + "module {\n" + F + "}\n}",
    "module {\n" + F + "}\nmodule {\n" + F + "}",
]
INCOMPLETE = [
    ONE,
    "%r = scf.for %i = %n to %n step %n iter_args(%a = %n) -> index {\n" + ONE + "\n}",
    function(ONE).removesuffix("}\n"),
    function("scf.if %p {", "}").removesuffix("}\n"),
    function(ONE, "other.finish %one : index"),
    "module {\n" + F + F,
    F + "// -----\n" + F,
    "".join(f"// -----// IR Dump After {name} //----- //\n{F}" for name in ("CSE (cse)", "SCCP (sccp)")),
]


@pytest.mark.parametrize(("text", "line", "message"), REJECTED)
def test_the_error_is_located(text, line, message):
    ((found_line, found),) = problems(text)
    assert (found_line, found[: len(message)]) == (line, message)


@pytest.mark.parametrize("text", ACCEPTED + INCOMPLETE)
def test_no_false_error(text):
    assert not problems(text)
    assert not any("already defined" in message or "terminator" in message for _, message in problems(text, "warning"))


def test_llvm_agrees(mlir_opt):
    texts = [text for text, _, _ in REJECTED]
    assert oracle.accepted(mlir_opt, [*texts, F + F, *ACCEPTED]) == [False] * (len(texts) + 1) + [True] * len(ACCEPTED)


def test_two_pasted_versions_of_a_function_get_a_warning():
    assert not problems(F + F)
    ((line, message),) = problems(F + F, "warning")
    assert line == 4
    assert message.startswith("@f is already defined on line 1")


@pytest.mark.parametrize("text", [function(ONE + ' loc("a")'), function(), "func.func @f() {}"])
def test_a_missing_bare_return_is_a_warning_with_a_fix(text, mlir_opt):
    (warning,) = explore(text).trace.diagnostics
    assert warning.severity == "warning"
    assert oracle.accepted(mlir_opt, [text, apply_edits(text, [warning.fix.edit])]) == [False, True]
