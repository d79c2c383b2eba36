"""An op on memrefs whose operands overlap does not read all before it writes."""

import random

import numpy as np
import pytest

from rewrite_core.check import check
from tests.check.overlaps import OPS, ROW, SQUARE, View, in_place, random_views, staged
from tests.check.pairs import LOOP, function, report
from tests.support import native, oracle

needs_llvm = pytest.mark.usefixtures("mlir_runner")

A, SHIFTED, B, C = (View(offset, SQUARE, (3, 1)) for offset in (0, 1, 9, 18))
EVEN, ODD = View(0, SQUARE, (6, 2)), View(1, SQUARE, (6, 2))
FIRST_ROW, REPEATING = View(0, ROW, (1,)), View(20, SQUARE, (1, 1))
OVERLAPPING = [
    ("memref.copy", [A, View(0, SQUARE, (1, 3))]),
    ("copy", [A, SHIFTED]),
    ("transpose", [A, A]),
    ("broadcast", [FIRST_ROW, A]),
    ("add", [A, B, SHIFTED]),
    ("add", [REPEATING, A, REPEATING]),
    ("map", [B, A, SHIFTED]),
    ("reduce", [A, View(3, ROW, (1,))]),
    ("reduce", [A, View(20, ROW, (0,))]),
    ("matmul", [A, B, A]),
    ("convolution", [View(0, (4,), (1,)), View(9, (2,), (1,)), View(1, ROW, (1,))]),
    ("reverse", [A, A]),
    ("update", [A, REPEATING]),
    ("scatter", [A, REPEATING]),
    ("two outputs", [C, A, SHIFTED]),
]
APART = [
    ("memref.copy", [A, A]),
    ("memref.copy", [EVEN, ODD]),
    ("copy", [A, B]),
    ("transpose", [EVEN, ODD]),
    ("add", [A, A, A]),
    ("add", [A, B, B]),
    ("update", [A, A]),
    ("matmul", [A, A, B]),
    ("two outputs", [A, A, B]),
]


def natively_alike(cases):
    text = "".join(in_place(*case, f"a{n}") + staged(*case, f"b{n}") for n, case in enumerate(cases))
    data = np.arange(1, 33) ** 2 % 37
    outcomes = native.run(text, [native.Call(f"{side}{n}", [data]) for n in range(len(cases)) for side in "ab"])
    return [ours.same_as(theirs) for ours, theirs in zip(outcomes[::2], outcomes[1::2], strict=True)]


def lowered(text):
    return oracle.run(native.MLIR_OPT, text, ["--convert-linalg-to-loops"]).stdout


@needs_llvm
def test_the_tables_say_what_llvm_does():
    assert natively_alike(OVERLAPPING + APART) == [False] * len(OVERLAPPING) + [True] * len(APART)


@pytest.mark.parametrize("case", OVERLAPPING, ids=lambda case: case[0])
def test_an_overlap_on_one_side_is_neither_proved_nor_tested(case):
    for texts in ((staged(*case), in_place(*case)), (in_place(*case), staged(*case))):
        found = report(*texts)
        assert (found.verdict, found.tested) == ("unknown", None)
        assert "depends on the lowering" in found.reason


@pytest.mark.parametrize("case", OVERLAPPING, ids=lambda case: case[0])
def test_the_same_overlap_on_both_sides_is_proved(case):
    assert report(in_place(*case), in_place(*case).replace("%v", "%view")).verdict == "equivalent"


@pytest.mark.parametrize("case", APART, ids=lambda case: case[0])
def test_operands_that_meet_only_element_by_element_are_proved(case):
    assert report(staged(*case), in_place(*case)).verdict == "equivalent"
    assert report(in_place(*case), staged(*case)).verdict == "equivalent"


@needs_llvm
@pytest.mark.parametrize("case", OVERLAPPING[1:4], ids=lambda case: case[0])
def test_lowering_an_overlap_to_loops_is_not_different(case):
    assert report(in_place(*case), lowered(in_place(*case))).verdict == "unknown"


@needs_llvm
def test_random_views_agree_with_llvm():
    rng, count = random.Random(1), 39
    cases = [(op, random_views(op, rng)) for op in (list(OPS) * count)[:count]]
    passed = 0
    for case, is_alike in zip(cases, natively_alike(cases), strict=True):
        for texts in ((staged(*case), in_place(*case)), (in_place(*case), staged(*case))):
            found = check(*texts).report
            assert found.verdict != ("different" if is_alike else "equivalent"), case
            assert is_alike or not found.tested, case
            passed += found.verdict == "equivalent"
    assert passed >= count // 6


M = "memref<4x4xf32>"
OPEN = "memref<?x?xf32, strided<[?, ?], offset: ?>>"
ARGUMENTS = f"%m: {M}, %n: {M}, %i: index, %j: index, %p: i1"
FRESH = f"%t = memref.alloc() : {M}"


def copy(source, target, type_=M):
    return f"memref.copy {source}, {target} : {type_} to {type_}"


def transpose(source, target):
    return f"linalg.transpose ins({source} : {M}) outs({target} : {M}) permutation = [1, 0]"


def binary(name, left, right, target, type_=M):
    return f"linalg.{name} ins({left}, {right} : {type_}, {type_}) outs({target} : {type_})"


def verdict(before, after, arguments=ARGUMENTS, assume=()):
    return report(before, after, assume, arguments)


def test_an_overlap_whose_result_the_first_program_discards_proves_nothing():
    before = [FRESH, copy("%m", "%t"), transpose("%m", "%m"), transpose("%t", "%m")]
    assert verdict(before, [transpose("%m", "%m")]).verdict == "unknown"


def test_bodies_that_agree_only_on_the_first_values_are_not_the_same_op():
    """Each cell holds 1.0 at first, but not when the op reads it."""
    tail = "memref<3xf32, strided<[1], offset: 1>>"
    start = [
        "%one = arith.constant 1.0 : f32",
        "linalg.fill ins(%one : f32) outs(%m : memref<4xf32>)",
        "%a = memref.subview %m[0] [3] [1] : memref<4xf32> to memref<3xf32, strided<[1]>>",
        f"%b = memref.subview %m[1] [3] [1] : memref<4xf32> to {tail}",
    ]

    def program(operand):
        op = f"linalg.map ins(%a : memref<3xf32, strided<[1]>>) outs(%b : {tail}) (%x: f32, %y: f32) {{"
        return [*start, op, f"%s = arith.addf {operand}, %one : f32", "linalg.yield %s : f32", "}"]

    for operands in (("%x", "%one"), ("%one", "%x")):
        assert verdict(*map(program, operands), "%m: memref<4xf32>").verdict == "unknown"


def test_dropping_a_copy_between_arguments_needs_them_not_to_alias():
    before, after = [FRESH, copy("%n", "%t"), transpose("%t", "%m")], [transpose("%n", "%m")]
    found = verdict(before, after)
    assert found.verdict == "unknown"
    assert "if %n and %m alias" in found.reason
    found = verdict(after, before)
    assert found.verdict == "equivalent"
    assert "note that linalg.transpose (before, line 2) is taken as undefined" in found.reason


@needs_llvm
def test_aliasing_arguments_do_make_that_pair_differ():
    arguments = f"%m: {M}, %n: {M}"
    text = function(FRESH, copy("%n", "%t"), transpose("%t", "%m"), name="a", arguments=arguments)
    text += function(transpose("%n", "%m"), name="b", arguments=arguments)
    for name in "ab":
        text += function(f"func.call @{name}(%m, %m) : ({M}, {M}) -> ()", name=f"call_{name}", arguments=f"%m: {M}")
    ours, theirs = native.run(text, [native.Call(f"call_{name}", [np.arange(16).reshape(4, 4)]) for name in "ab"])
    assert not ours.same_as(theirs)


def test_a_promise_holds_for_the_same_cells_in_any_grouping():
    flat = [f"%{name}1 = memref.collapse_shape %{name} [[0, 1]] : {M} into memref<16xf32>" for name in "mn"]
    found = verdict([f"linalg.copy ins(%n : {M}) outs(%m : {M})"], [*flat, copy("%n1", "%m1", "memref<16xf32>")])
    assert found.verdict == "equivalent"
    assert "note" not in found.reason


def test_a_promise_on_another_path_does_not_count():
    staging = [FRESH, copy("%n", "%t"), transpose("%t", "%m")]
    before = ["scf.if %p {", transpose("%n", "%m"), "} else {", *staging, "}"]
    assert verdict(before, [transpose("%n", "%m")]).verdict == "unknown"


@pytest.mark.parametrize(("type_", "expected"), [("memref<?x?xf32>", "equivalent"), (OPEN, "unknown")])
def test_an_update_in_place_needs_a_layout_that_repeats_no_address(type_, expected):
    tensor = "tensor<?x?xf32>"
    before = [
        f"%t = bufferization.to_tensor %m : {type_} to {tensor}",
        f"%s = {binary('add', '%t', '%t', '%t', tensor)} -> {tensor}",
        f"bufferization.materialize_in_destination %s in writable %m : ({tensor}, {type_}) -> ()",
    ]
    after = [binary("add", "%m", "%m", "%m", type_)]
    found = verdict(before, after, f"%m: {type_}")
    assert found.verdict == expected
    assert ("if %m repeats an address" in found.reason) == (expected == "unknown")
    assert verdict(after, after, f"%m: {type_}").verdict == "equivalent"


TILE = "memref<2x4xf32, strided<[4, 1], offset: ?>>"
TILES = [
    f"%a = memref.subview %m[%i, 0] [2, 4] [1, 1] : {M} to {TILE}",
    f"%b = memref.subview %m[%j, 0] [2, 4] [1, 1] : {M} to {TILE}",
]


def test_tiles_at_dynamic_offsets_may_overlap():
    fresh = "memref<2x4xf32>"
    before = [
        *TILES,
        f"%t = memref.alloc() : {fresh}",
        f"memref.copy %a, %t : {TILE} to {fresh}",
        f"memref.copy %t, %b : {fresh} to {TILE}",
    ]
    after = [*TILES, copy("%a", "%b", TILE)]
    found = verdict(before, after)
    assert (found.verdict, found.tested) == ("unknown", None)
    assert verdict(after, after).verdict == "equivalent"
    assert verdict(before, after, assume=["%j >= %i + 2"]).verdict == "equivalent"


@pytest.mark.parametrize("name", ["pack", "unpack"])
def test_a_pack_of_memrefs_in_place(name):
    packed = "memref<2x2x2x2xf32>"
    view = (
        f"%v = memref.reinterpret_cast %m to offset: [0], sizes: [2, 2, 2, 2], strides: [8, 4, 2, 1] : {M} to {packed}"
    )
    (source, old), (target, new) = [("%m", M), ("%v", packed)][:: 1 if name == "pack" else -1]

    def op(operand):
        return f"linalg.{name} {operand} inner_dims_pos = [0, 1] inner_tiles = [2, 2] into {target} : {old} -> {new}"

    found = verdict([view, f"%t = memref.alloc() : {old}", copy(source, "%t", old), op("%t")], [view, op(source)])
    assert (found.verdict, found.tested) == ("unknown", None)
    assert verdict([view, op(source)], [view, op(source)]).verdict == "equivalent"


def test_an_overlap_in_one_of_the_iterations_that_run_together_stops_the_run():
    row = "memref<4xf32, strided<[1], offset: ?>>"
    column = "memref<4xf32, strided<[4], offset: ?>>"

    def program(*body):
        return [
            LOOP + "%c4 = arith.constant 4 : index\nscf.for %k = %c0 to %c4 step %c1 {",
            f"%a = memref.subview %m[0, %k] [4, 1] [1, 1] : {M} to {column}",
            f"%b = memref.subview %m[%k, 0] [1, 4] [1, 1] : {M} to {row}",
            *body,
            "}",
        ]

    direct = f"memref.copy %a, %b : {column} to {row}"
    read = f"%v = vector.transfer_read %a[%c0], %f : {column}, vector<4xf32>"
    write = f"vector.transfer_write %v, %b[%c0] : vector<4xf32>, {row}"
    # Column k and row k share just their element k, which is one iteration's.
    assert verdict(program(read, write), program(direct), f"%m: {M}, %f: f32").verdict == "equivalent"
    shifted = [line.replace("%m[%k, 0]", "%m[%c1, 0]") for line in program(direct)]
    before = [line.replace("%m[%k, 0]", "%m[%c1, 0]") for line in program(read, write)]
    found = verdict(before, shifted, f"%m: {M}, %f: f32")
    assert (found.verdict, found.tested) == ("unknown", None)


def test_a_buffer_that_a_select_gives_may_be_either():
    start = [f"%u = memref.alloc() : {M}", copy("%n", "%u"), f"%s = arith.select %p, %u, %n : {M}"]
    before = [*start, FRESH, copy("%s", "%t"), transpose("%t", "%u"), copy("%u", "%m")]
    found = verdict(before, [*start, transpose("%s", "%u"), copy("%u", "%m")])
    assert (found.verdict, found.tested) == ("unknown", None)


@needs_llvm
def test_a_tensor_that_is_bufferized_in_place_by_mistake_is_not_tested():
    tensor = "tensor<4x4xf32>"
    op = f"%r = linalg.transpose ins(%m : {tensor}) outs(%m : {tensor}) permutation = [1, 0]"
    before = function(op, f"return %r : {tensor}", arguments=f"%m: {tensor}")
    right = oracle.run(native.MLIR_OPT, before, ["--one-shot-bufferize=bufferize-function-boundaries"]).stdout
    assert report(before, right).tested
    found = report(before, function(transpose("%m", "%m"), f"return %m : {M}", arguments=f"%m: {M}"))
    assert (found.verdict, found.tested) == ("unknown", None)
