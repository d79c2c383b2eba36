"""What the last tier of the check says, and what it must not say."""

from collections import OrderedDict

import pytest

from rewrite_core import Limits
from rewrite_core.check import check
from rewrite_core.check.running import run_pair
from rewrite_core.check.units import split
from rewrite_core.dialects import read
from rewrite_core.run import trial
from rewrite_core.run.reuse import keeping
from tests.run.pairs import FILLED, MATMUL, TILED_MATMUL, WRONG
from tests.support.mlir_text import function

ROW = "tensor<64xf32>"
BOUNDS = "%c0 = arith.constant 0 : index", "%c1 = arith.constant 1 : index", "%c64 = arith.constant 64 : index"


def ran(before, after):
    """Without the prover."""
    documents = [read(text, Limits()) for text in (before, after)]
    assert not [
        problem.message for document in documents for problem in document.problems if problem.severity == "error"
    ]
    first, second = (next(unit for unit in split(document) if unit.name == "@f") for document in documents)
    return run_pair(first, second, (), "no proof")


def elementwise(*lines, element="f32", result=None):
    """`%x` and `%y` are the elements, and the lines define `%z`."""
    source, target = f"tensor<64x{element}>", f"tensor<64x{result or element}>"
    return function(
        f"%a: {source}, %b: {source}",
        target,
        f"%e = tensor.empty() : {target}",
        f"%r = linalg.map ins(%a, %b : {source}, {source}) outs(%e : {target})",
        f"(%x: {element}, %y: {element}, %unused: {result or element}) {{",
        *lines,
        f"linalg.yield %z : {result or element}",
        "}",
    )


def summed(term, position="%i", element="f32"):
    """`term` makes `%t` of `%x`."""
    return function(
        f"%a: tensor<64x{element}>",
        element,
        *BOUNDS,
        f"%zero = arith.constant 0.0 : {element}",
        f"%r = scf.for %i = %c0 to %c64 step %c1 iter_args(%sum = %zero) -> ({element}) {{",
        "%back = affine.apply affine_map<(d0) -> (63 - d0)>(%i)",
        "%half = affine.apply affine_map<(d0) -> (d0 floordiv 2)>(%i)",
        f"%x = tensor.extract %a[{position}] : tensor<64x{element}>",
        f"%t = {term} : {element}",
        f"%next = arith.addf %sum, %t : {element}",
        f"scf.yield %next : {element}",
        "}",
    )


@pytest.mark.parametrize("path", WRONG, ids=lambda path: path.name)
def test_running_alone_refutes(path):
    assert ran(*path.read_text().split("// AFTER")).verdict == "different"


def test_agreement_is_tested_and_never_a_proof():
    report = check(MATMUL, TILED_MATMUL).report
    assert (report.verdict, report.functions[0].tested) == ("unknown", report.tested)
    depths = [sizes["dim(%a, 1)"] for sizes in report.tested.sizes]
    assert depths[0] == 1
    assert any(depth > 8 and depth % 8 for depth in depths)
    assert any(depth >= 16 for depth in depths)
    assert any(depth % 8 == 0 for depth in depths)
    assert any(len({size // 8 for size in sizes.values()}) == 3 for sizes in report.tested.sizes)
    assert not report.tested.rounding


def test_a_pair_is_tested_only_if_every_open_function_is():
    opaque = 'func.func @g() {\n"my.op"() {n = 1} : () -> ()\nreturn\n}'
    report = check(f"{MATMUL}\n{opaque}", f"{TILED_MATMUL}\n{opaque.replace('1', '2')}").report
    assert not report.tested
    assert [bool(row.tested) for row in report.functions] == [True, False]
    assert "my.op is not modelled" in report.reason


def test_a_difference_names_the_element_its_values_their_sources_and_the_line():
    example = check(MATMUL, TILED_MATMUL.replace("%b[%k, %j]", "%b[%c0, %j]")).report.counterexample
    assert (example.kind, example.result, example.index) == ("element", 0, [0, 0])
    assert example.before.literal != example.after.literal
    assert "computed by linalg.matmul on line 2 from %b[8, 0]" in example.before.text
    assert "computed by linalg.matmul on line 15" in example.after.text
    assert example.after.line == 16
    grid = example.grid
    assert (grid.before[0][0], grid.after[0][0], grid.wrong[0][0]) == (
        example.before.literal,
        example.after.literal,
        True,
    )
    assert sum(map(sum, grid.wrong)) <= grid.wrong_count


def test_a_fault_in_the_partial_tile_alone_is_found_unless_assumed_away():
    whole_tiles = TILED_MATMUL.replace("(8, s0 - d0)>(%k)", "(8, 8)>(%k)")
    assert check(MATMUL, whole_tiles).report.counterexample.kind == "undefined"
    report = check(MATMUL, whole_tiles, ["dim(%a, 1) mod 8 == 0"]).report
    assert all(sizes["dim(%a, 1)"] % 8 == 0 for sizes in report.tested.sizes)


def test_no_run_ignores_an_assumption():
    before = function("%m: memref<4xindex>", "index", BOUNDS[0], "%r = memref.load %m[%c0] : memref<4xindex>")
    after = function("%m: memref<4xindex>", "index", "%r = arith.constant 3 : index")
    report = check(before, after, ["%r == 3"]).report
    assert report.valid
    assert report.verdict != "different"


def test_sizes_come_from_the_requirements():
    text = function(
        "%a: tensor<?x?xf32>, %b: tensor<?xf32>, %i: index",
        "tensor<3xf32>",
        "%wide = tensor.cast %a : tensor<?x?xf32> to tensor<?x300xf32>",
        "%flat = tensor.collapse_shape %wide [[0, 1]] : tensor<?x300xf32> into tensor<?xf32>",
        "%sum = arith.addf %flat, %b : tensor<?xf32>",
        "%at = affine.apply affine_map<(d0) -> (d0 - 20)>(%i)",
        "%r = tensor.extract_slice %sum[%at] [3] [1] : tensor<?xf32> to tensor<3xf32>",
    )
    sizes = ran(text, text).tested.sizes
    assert len(sizes) >= 3
    assert all(each["dim(%b, 0)"] == 300 * each["dim(%a, 0)"] and each["%i"] >= 20 for each in sizes)


def test_memory_that_is_not_written_or_out_of_bounds():
    example = ran(FILLED, FILLED.replace("constant 6 :", "constant 5 :")).counterexample
    assert (example.index, example.before.literal, example.after.source, example.after.index) == ([5], "9.5", "%m", [5])
    assert "line 7: it takes index 6 of dim 0" in ran(FILLED, FILLED.replace("constant 6 :", "constant 7 :")).reason
    fresh = FILLED.replace("(%m: memref<6xf32>) {", "() -> memref<6xf32> {\n%m = memref.alloc() : memref<6xf32>")
    whole = fresh.replace("return", "return %m : memref<6xf32>")
    partly = whole.replace("constant 6 :", "constant 5 :")
    assert "was never written after memref.alloc on line 2" in ran(whole, partly).reason
    assert ran(partly, whole).tested
    freed = whole.replace("return", "memref.dealloc %m : memref<6xf32>\nreturn")
    assert "freed" in ran(whole, freed).counterexample.summary


def test_anything_may_replace_poison_but_not_the_reverse():
    def lanes(start):
        return function(
            "%x: f32",
            "vector<2xf32>",
            f"%v = {start} : vector<2xf32>",
            "%r = vector.insert %x, %v[0] : f32 into vector<2xf32>",
        )

    poison, zeros = lanes("ub.poison"), lanes("arith.constant dense<0.0>")
    assert ran(poison, zeros).tested
    assert "element [1] of the result is 0" in ran(zeros, poison).reason
    assert "is poison, from ub.poison on line 2" in ran(zeros, poison).reason


BUFFER = "memref<64xf32, strided<[?], offset: ?>>"
NEGATED = function(f"%a: {ROW}", ROW, f"%r = arith.negf %a : {ROW}")


def in_place(buffer, source="%a", dest="%a"):
    return (
        f"linalg.generic {{indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], "
        f'iterator_types = ["parallel"]}} ins({source} : {buffer}) outs({dest} : {buffer}) {{\n'
        "^bb0(%x: f32, %y: f32):\n%z = arith.negf %x : f32\nlinalg.yield %z : f32\n}"
    )


def test_a_tensor_may_become_a_memref_that_is_overwritten():
    assert check(NEGATED, function(f"%r: {BUFFER}", BUFFER, in_place(BUFFER, "%r", "%r"))).report.tested
    dense = "memref<64xf32, strided<[1]>>"
    view = f"%r = memref.reinterpret_cast %a to offset: [0], sizes: [64], strides: [1] : {BUFFER} to {dense}"
    assert ran(NEGATED, function(f"%a: {BUFFER}", dense, view, in_place(dense, "%r", "%r"))).verdict == "different"


def test_a_result_may_be_dropped_or_become_an_argument():
    plain = "memref<64xf32>"
    returning = function(f"%r: {plain}", plain, in_place(plain, "%r", "%r"))
    assert ran(returning, function(f"%a: {plain}", "", in_place(plain))).tested
    allocating = function(f"%a: {plain}", plain, f"%r = memref.alloc() : {plain}", in_place(plain, dest="%r"))
    assert ran(allocating, function(f"%a: {plain}, %out: {plain}", "", in_place(plain, dest="%out"))).tested
    assert ran(allocating, function(f"%a: {plain}, %out: {plain}", "")).verdict == "different"


def test_bindings_are_arguments():
    shifted = "memref<6xf32, strided<[1], offset: ?>>"
    bound = f"%m = hal.interface.binding.subspan layout(<bindings = []>) binding(1) offset(%at) : {shifted}"
    kernel = FILLED.replace("%m: memref<6xf32>", "").replace("memref<6xf32>", shifted)
    kernel = kernel.replace("{\n", f"{{\n%at = arith.constant 16 : index\n{bound}\n", 1)
    assert ran(kernel, kernel).tested
    assert "element [9] of binding(1)" in ran(kernel, kernel.replace("constant 6 :", "constant 5 :")).reason
    assert "element [4] of binding(1)" in ran(kernel, kernel.replace("constant 16 :", "constant 20 :")).reason
    assert ran(kernel, kernel.replace("binding(1)", "binding(0)")).verdict == "different"


@pytest.mark.parametrize("element", ["f16", "bf16", "f32", "f64"])
def test_sums_are_exact_in_any_order(element):
    forwards, backwards = (summed("arith.mulf %x, %x", position, element) for position in ("%i", "%back"))
    tested = ran(forwards, backwards).tested
    assert element == "bf16" or not tested.rounding  # 64 squares need more than its 8 bits
    assert tested
    assert element == "bf16" or ran(forwards, summed("arith.mulf %x, %x", "%half", element)).verdict == "different"


THIRD = "%three = arith.constant 3.0 : f32", "%third = arith.constant 0.333333343 : f32"
TENTHS = "%ten = arith.constant 49.0 : f32", "%q = arith.divf %x, %ten : f32", "%again = arith.mulf %q, %ten : f32"
ROUNDING_ONLY = {
    "order of a sum": (summed("math.exp %x"), summed("math.exp %x", "%back")),
    "reciprocal": (
        elementwise(*THIRD, "%z = arith.divf %x, %three : f32"),
        elementwise(*THIRD, "%z = arith.mulf %x, %third : f32"),
    ),
    "cancellation": (
        elementwise(
            "%big = arith.constant 1.0e9 : f32", "%s = arith.addf %x, %big : f32", "%z = arith.subf %s, %big : f32"
        ),
        elementwise("%z = arith.maximumf %x, %x : f32"),
    ),
    "narrower type": (
        elementwise("%p = math.exp %x : f32", "%h = arith.truncf %p : f32 to bf16", "%z = arith.extf %h : bf16 to f32"),
        elementwise("%z = math.exp %x : f32"),
    ),
    "equality": (
        elementwise(*TENTHS, "%z = arith.cmpf oeq, %again, %x : f32", result="i1"),
        elementwise("%z = arith.cmpf oeq, %x, %x : f32", result="i1"),
    ),
    "choice": (
        elementwise(*TENTHS, "%c = arith.cmpf oge, %again, %x : f32", "%z = arith.select %c, %x, %y : f32"),
        elementwise("%z = arith.maximumf %x, %x : f32"),
    ),
    "floor": (
        elementwise(
            *TENTHS, "%k = arith.constant 32.0 : f32", "%w = arith.mulf %again, %k : f32", "%z = math.floor %w : f32"
        ),
        elementwise("%k = arith.constant 32.0 : f32", "%z = arith.mulf %x, %k : f32"),
    ),
}


@pytest.mark.parametrize("name", ROUNDING_ONLY)
def test_rounding_alone_is_no_difference(name):
    for report in (ran(*ROUNDING_ONLY[name]), ran(*reversed(ROUNDING_ONLY[name]))):
        assert report.verdict == "unknown"
        assert report.tested.rounding if report.tested else "rounding" in report.reason


def test_rounding_hides_no_real_difference():
    assert ran(summed("math.exp %x"), summed("math.exp %x", "%half")).verdict == "different"
    assert ran(elementwise("%z = math.exp %x : f32"), elementwise("%z = math.expm1 %x : f32")).verdict == "different"


def test_agreeing_on_nan_tests_nothing():
    assert ran(summed("math.sqrt %x"), summed("math.sqrt %x", "%half")).verdict == "different"
    never = elementwise("%d = arith.subf %x, %x : f32", "%z = arith.divf %d, %d : f32")
    assert "NaN" in ran(never, never).reason


def test_a_race_in_the_first_program_is_no_difference():
    def racing(position):
        return function(
            "%a: memref<4xf32>, %b: memref<f32>",
            "",
            "scf.forall (%i) in (4) {",
            f"%at = affine.apply affine_map<(d0) -> ({position})>(%i)",
            "%x = memref.load %a[%at] : memref<4xf32>",
            "memref.store %x, %b[] : memref<f32>",
            "}",
        )

    assert "order of a parallel loop" in ran(racing("d0"), racing("3 - d0")).reason


@pytest.mark.parametrize("size", [2**40, 2**21])
def test_past_the_budget_the_answer_is_unknown(size):
    huge = FILLED.replace("<6x", f"<{size}x").replace("constant 6 :", f"constant {size} :").replace("%m[%i]", "%m[%c0]")
    report = ran(huge, huge.replace("9.5", "1.5"))
    assert (report.verdict, report.tested) == ("unknown", None)
    assert "the first program is too large to run" in report.reason


def test_a_run_is_reused_only_where_the_caller_keeps_it(monkeypatch):
    executed, execute = [], trial.execute
    monkeypatch.setattr(trial, "execute", lambda *arguments: executed.append(1) or execute(*arguments))
    second, third = FILLED.replace("%x", "%y"), FILLED.replace("%x", "%z")
    with keeping(OrderedDict()):
        assert ran(FILLED, f"\n\n{second}").tested
        assert ran(second, third).tested
    assert len(executed) == 3
    assert ran(second, third).tested
    assert len(executed) == 5


BLOCKS = """func.func @f(%m: memref<6xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = arith.constant 6 : index
  %x = arith.constant 9.5 : f32
  cf.br ^test(%c0, %end : index, index)
^test(%i: index, %moving: index):
  %more = arith.cmpi slt, %i, %end : index
  cf.cond_br %more, ^body, ^exit
^body:
  memref.store %x, %m[%i] : memref<6xf32>
  %next = arith.addi %i, %c1 : index
  %less = arith.subi %moving, %c1 : index
  cf.br ^test(%next, %less : index, index)
^exit:
  return
}"""


def test_blocks_run_as_the_loop_that_they_came_from():
    assert check(FILLED, BLOCKS).report.tested
    assert check(FILLED, BLOCKS.replace("constant 1 :", "constant 2 :")).report.counterexample.index == [1]
    assert check(BLOCKS, BLOCKS.replace("^body, ^exit", "^exit, ^body")).report.verdict != "equivalent"


@pytest.mark.parametrize(
    "change",
    [
        ("slt, %i, %end", "slt, %i, %moving"),
        ("slt, %i, %end", "sgt, %i, %end"),
        ("slt, %i, %end", "ne, %i, %end"),
        ("^test(%next,", "^test(%i,"),
        ("^body, ^exit", "^exit, ^body"),
        ("^body, ^exit", "^body, ^nowhere"),
        ("^test(%next, %less : index, index)", "^test(%next : index)"),
        ("^exit:", "^exit:\nmemref.store %x, %m[%i] : memref<6xf32>"),
    ],
)
def test_other_blocks_are_not_run(change):
    report = ran(FILLED, BLOCKS.replace(*change))
    assert (report.verdict, report.tested) == ("unknown", None)
    assert "the second program cannot be run" in report.reason


def test_a_contraction_needs_no_array_of_all_its_terms():
    large = MATMUL.replace("?x?", "192x192")
    tiled = TILED_MATMUL.replace("constant 8 :", "constant 96 :").replace("(8, s0", "(96, s0")
    sizes = [f"dim(%{name}, {dim}) == 192" for name in "abc" for dim in (0, 1)]
    assert check(MATMUL, tiled, sizes, Limits(seconds=600)).report.tested.sizes[0]["dim(%a, 1)"] == 192
    assert ran(large, large.replace("ins(%a, %b", "ins(%b, %a")).verdict == "different"
