"""Counterexamples: that they are found, are the smallest, and say the right thing."""

from pathlib import Path

import pytest

from rewrite_core.check import check
from rewrite_core.ir.primitives import origin
from tests.check.pairs import LOOP, function, give, part, report, twice

FOLDER = Path(__file__).parent / "miscompiles"
EQUAL_STRIDES = "stride(%buf, 1) == stride(%buf, 2)"
# The kind of fault, the element, where each side reads it, and the assumption that mends the pair.
MISCOMPILES = {
    "bubble-collapse-dynamic-middle-dim": ("undefined", None, None, None, "dim(%cube, 1) >= 3"),
    "cast-expand-reads-wrong-size": ("undefined", None, None, None, None),
    "compose-subview-strides": ("element", [], [7], [3], None),
    "expand-collapse-two-dynamic": ("shape", None, None, None, "%h == dim(%grid, 0) and %w == dim(%grid, 1)"),
    "expand-collapse-zero-size": ("shape", None, None, None, "%h == dim(%grid, 0)"),
    "extract-slice-drops-last-unit-dim": ("element", [0, 1], [1, 1, 0], [1, 0, 1], None),
    "extract-through-scalable-shape-cast": ("element", [], [0, 3], [1, 1], "vscale == 1"),
    "insert-reversed-not-cast-like": ("element", [0, 0], [2, 4], [2, 0], None),
    "shape-cast-of-stretching-broadcast": ("element", [0, 1, 0], [0, 0], [1, 0], None),
    "subview-dropped-dim-dynamic-strides": ("element", [0, 0], [0, 3, 0], [0, 0, 3], EQUAL_STRIDES),
}
STORE = "memref.store %f, %k[%n] : memref<8xf32>"


def chosen(found):
    assert found.verdict == "different", found.reason
    return found.counterexample.values


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.mlir")), ids=lambda path: path.stem)
def test_each_miscompile_is_refuted(path):
    comparison = check(path.read_text())
    found, example = comparison.report, comparison.report.counterexample
    assert found.verdict == "different"
    seen = example.kind, example.index, example.before.index, example.after.index, found.assumption
    assert seen == MISCOMPILES[path.stem]
    if comparison.before:  # there is no diagram of a load
        assert list(comparison.before.shape) == example.before.shape
    if comparison.after and example.kind == "element":
        assert list(origin(comparison.after, tuple(example.index)).at) == example.after.index
    if found.assumption:
        assert check(path.read_text(), assume=[found.assumption]).report.verdict == "equivalent"


def test_a_fault_that_no_small_value_shows():
    clamp = "%o = affine.min affine_map<(d0) -> (d0, 1000000)>(%i)"
    found = report([part("%s", "%d", "%i", 2, "?"), give("%s")], [clamp, part("%s", "%d", "%o", 2, "?"), give("%s")])
    assert chosen(found) == {"dim(%d, 0)": 1000003, "%i": 1000001, "%n": 0}


def test_the_first_differing_element_of_a_huge_tensor():
    big, at = f"tensor<{2**20}x{2**20}xf32>", [777777, 54321]
    put = f"%r = tensor.insert_slice %b into %a{at} [2, 2] [1, 1] : tensor<2x2xf32> into {big}"
    found = report([give("%a", big)], [put, give("%r", big)], arguments=f"%a: {big}, %b: tensor<2x2xf32>")
    example = found.counterexample
    assert (example.index, example.after.source, example.after.index) == (at, "%b", [0, 0])


@pytest.mark.parametrize(
    ("op", "why"),
    [
        ("%q = arith.floordivsi %i, %n : index", "it divides by %n, which is 0"),
        ("%q = memref.load %m[%i] : memref<8xf32>", "it takes index -1 of dim 0, which has size 8"),
    ],
)
def test_an_unused_op_may_be_undefined_at_once(op, why):
    example = report([give("%f", "f32")], [op, give("%f", "f32")]).counterexample
    assert (example.kind, example.after.value, example.after.line) == ("undefined", "%q", 2)
    assert example.after.text.endswith(why)


SIZED = "tensor<?xf32>"
SUM = "%q = affine.apply affine_map<(d0, d1) -> (d0 * 3 + d1)>(%i, %n)"


@pytest.mark.parametrize(
    ("before", "after", "type_", "why"),
    [
        (SUM, "%q = affine.linearize_index disjoint [%i, %n] by (2, 3) : index", "index", "%n <= 2"),
        (f"%q = tensor.cast %d : {SIZED} to {SIZED}", f"%q = tensor.empty(%n) : {SIZED}", SIZED, None),
        (part("%q", "%x", 0), part("%q", "%d", 0, 2, "?"), "tensor<2xf32>", "takes 0 to 1 of dim 0, which has size 1"),
    ],
)
def test_a_result_may_not_become_poison(before, after, type_, why):
    example = report([before, give("%q", type_)], [after, give("%q", type_)]).counterexample
    if why:
        assert (example.kind, example.after.value, example.after.line) == ("undefined", "%q", 2)
        assert why in example.after.text
    else:
        assert example.kind == "shape"


@pytest.mark.parametrize(
    ("before", "after", "seen"),
    [
        ([STORE], [], ("%f", "%k")),
        ([], [STORE.replace("%n", "%c1")], ("%k", "%f")),
        (["scf.if %p {", STORE, "}"], ["scf.if %p {", "}", STORE], None),
    ],
)
def test_what_is_written_to_an_argument_is_a_result(before, after, seen):
    example = report([LOOP, *before], [LOOP, *after]).counterexample
    if seen:
        assert (example.kind, example.result, example.before.value) == ("element", None, "%k")
        assert (example.before.source, example.after.source) == seen
    else:
        assert example.values["%p"] == 0


def test_an_op_that_is_hoisted_out_of_a_loop_that_may_not_run():
    loop, op = "scf.for %j = %c0 to %n step %c1 {", "%q = arith.floordivsi %i, %n : index"
    found = report([LOOP, loop, op, "}"], [LOOP, op, loop, "}"])
    assert (chosen(found)["%n"], found.assumption) == (0, "%n >= 1")


def read_at(offset):
    shifted = f"%o = affine.apply affine_map<(d0) -> (d0 + {offset})>(%j)"
    return [shifted, "%v = memref.load %m[%o] : memref<8xf32>"]


def test_the_first_iteration_that_fails():
    before, after = (["scf.forall (%j) in (6) {", *read_at(offset), "}"] for offset in (1, 3))
    assert chosen(report(before, after))["%j"] == 5


def test_an_iteration_that_only_the_first_program_reaches_refutes_nothing():
    def loop(end, offset):
        return [LOOP, f"%e = arith.constant {end} : index", "scf.for %j = %c0 to %e step %c1 {", *read_at(offset), "}"]

    assert report(loop(6, 1), loop(5, 3)).verdict == "equivalent"


@pytest.mark.parametrize(("op", "text"), [("tensor.empty()", "is unspecified"), ("ub.poison", "is poison")])
def test_elements_may_not_become_unspecified(op, text):
    found = report([part("%s", "%x", 0), give("%s")], [f"%s = {op} : tensor<2xf32>", give("%s")])
    assert found.counterexample.after.text == text


def test_poison_in_the_first_program_does_not_excuse_the_rest():
    poison = "%u = ub.poison : f32"
    found = report([poison, part("%s", "%x", 0), give("%s")], [poison, part("%s", "%y", 0), give("%s")])
    assert (found.counterexample.before.source, found.counterexample.after.source) == ("%x", "%y")


def test_constants_differ_at_an_element():
    before, after = ([f"%s = arith.constant dense<[1.0, {n}]> : tensor<2xf32>", give("%s")] for n in (2.0, 2.5))
    example = report(before, after).counterexample
    assert (example.index, example.before.literal, example.after.literal) == ([1], "2.0", "2.5")


def test_a_static_op_beside_the_fault_does_not_hide_it():
    copy = "linalg.copy ins(%m : memref<8xf32>) outs(%k : memref<8xf32>)"
    found = report([copy, twice("%s", "%x", 2, 1), give("%s")], [copy, part("%s", "%x", 2), give("%s")])
    assert found.counterexample.before.index == [3]


def test_fragments_differ_in_their_unused_values():
    found = report(part("%r", "%x", "%i"), part("%r", "%x", 0))
    assert (chosen(found), found.assumption) == ({"%i": 1}, "%i == 0")


def test_the_function_at_fault_is_named():
    good, bad = function(name="good"), function(part("%s", "%x", 0), give("%s"), name="bad")
    found = report(good + bad, good + bad.replace("%x[0]", "%x[1]"))
    assert [(part.name, part.verdict) for part in found.functions] == [("@good", "equivalent"), ("@bad", "different")]
    assert found.counterexample.function == "@bad"


def test_an_assumption_narrows_the_counterexample():
    pair = [part("%s", "%x", "%i"), give("%s")], [part("%s", "%x", 0), give("%s")]
    assert chosen(report(*pair, ["%i mod 4 == 0"]))["%i"] == 4
    proved = report(*pair, ["%i mod 8 == 0"])
    assert (proved.verdict, proved.reason.partition(",")[0]) == ("equivalent", "assuming %i mod 8 == 0")


def test_an_assumption_on_a_stride():
    loose, tight = "memref<4xf32, strided<[?]>>", "memref<4xf32, strided<[1]>>"
    pair = [give("%s", loose)], [f"%c = memref.cast %s : {loose} to {tight}", give("%c", tight)]
    found = report(*pair, arguments=f"%s: {loose}")
    assert (chosen(found), found.assumption) == ({"stride(%s, 0)": 2}, "stride(%s, 0) == 1")


def test_an_assumption_on_a_loop_variable_holds_only_in_the_loop():
    loop = [LOOP, "scf.for %j = %c0 to %n step %c1 {", part("%s", "%x", 0), "}"]
    found = report(loop, [*loop, "%q = arith.floordivsi %i, %n : index"], ["%j < %n"])
    assert chosen(found)["%n"] == 0


def test_a_wrong_element_points_at_the_op_that_gives_it_and_not_at_the_return():
    before = """func.func @f(%t: tensor<8xf32>) -> tensor<2xf32> {
      %s = tensor.extract_slice %t[4] [2] [1] : tensor<8xf32> to tensor<2xf32>
      return %s : tensor<2xf32>
    }"""
    example = check(before, "\n" + before.replace("[4]", "[3]")).report.counterexample
    assert (example.before.line, example.after.line) == (2, 3)
