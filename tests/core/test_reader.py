"""MLIR as people paste it, and what is said about text that is wrong."""

import random

import pytest

from rewrite_core import Limits, Options, explore
from rewrite_core.diagnostics import apply_edits
from tests.support.fuzzing import mangled
from tests.support.programs import random_program

FIRST = "%a = tensor.extract_slice %x[1] [8] [1] : tensor<16xf32> to tensor<8xf32>"
SECOND = "%b = tensor.extract_slice %a[2] [4] [1] : tensor<8xf32> to tensor<4xf32>"
MERGED = "%b = tensor.extract_slice %x[3] [4] [1] : tensor<16xf32> to tensor<4xf32>"
PAIR = f"{FIRST}\n{SECOND}\n"
VIEW = "%b = memref.subview %x[7] [3] [6] : memref<32xf32> to "

REWRITES = {
    "a fragment": (PAIR, f"{MERGED}\n"),
    "CRLF and a BOM": ("\ufeff" + PAIR.replace("\n", "\r\n"), f"\ufeff\r\n{MERGED}\r\n"),
    "one line": (f"{FIRST} {SECOND}", MERGED),
    "tabs": (PAIR.replace(" ", "\t"), f"{MERGED}\n"),
    "wrapped lines with comments": (
        f"  {FIRST} // first\n  {SECOND.replace(' : ', ' // why %a }' + chr(10) + '      : ')} // second\n",
        f"  // first\n  // why %a }}\n  {MERGED} // second\n",
    ),
    "aliases": (
        "!el = f32\n!big = tensor<16x!el>\n" + PAIR.replace("tensor<16xf32>", "!big"),
        "!el = f32\n!big = tensor<16x!el>\n" + MERGED.replace("tensor<16xf32>", "!big") + "\n",
    ),
    "attributes and locations": (
        f'{FIRST} loc(#here)\n{SECOND.replace(" : ", " {note = [{a = 1}]} : ")} loc("f.py":1:2)\n',
        MERGED.replace(" : ", " {note = [{a = 1}]} : ") + ' loc("f.py":1:2)\n',
    ),
    "encodings": (PAIR.replace("f32>", "f32, #enc<1>>"), MERGED.replace("f32>", "f32, #enc<1>>") + "\n"),
    "a result of several": (
        '%x:2 = "d.op"() : () -> (i1, tensor<16xf32>)\n' + PAIR.replace("%x", "%x#1"),
        '%x:2 = "d.op"() : () -> (i1, tensor<16xf32>)\n' + MERGED.replace("%x", "%x#1") + "\n",
    ),
    "generic form": (
        '%a = "tensor.extract_slice"(%x) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 1>, '
        f"static_sizes = array<i64: 8>, static_strides = array<i64: 1>}}> : (tensor<16xf32>) -> tensor<8xf32>\n{SECOND}",
        MERGED,
    ),
    "a nested region of an unknown dialect": (
        f"{FIRST}\nd.with %k = max(%n) -> [#d<a->b>] {{\n  {SECOND}\n  d.done %b\n}}",
        f"d.with %k = max(%n) -> [#d<a->b>] {{\n  {MERGED}\n  d.done %b\n}}",
    ),
    "a producer with another user": (f"{PAIR}d.use(%a)", f"{FIRST}\n{MERGED}\nd.use(%a)"),
    "a name in a string": (f'{PAIR}d.say "%a }}"', f'{MERGED}\nd.say "%a }}"'),
    "dump banners": (
        f"{FIRST}\n// -----// IR Dump After CSE (cse) //----- //\n{PAIR}*** IR Dump After X ***\n{SECOND}",
        f"{FIRST}\n// -----// IR Dump After CSE (cse) //----- //\n{MERGED}\n*** IR Dump After X ***\n{SECOND}",
    ),
    "the same name in two functions": (
        f"func.func @f(%x: tensor<16xf32>) {{ {FIRST}\nreturn }}\nfunc.func @g(%a: tensor<8xf32>) {{ {SECOND}\nreturn }}",
    )
    * 2,
    "a region's argument that hides a name": (f"{FIRST}\nd.isolated = (%a: tensor<8xf32>) {{ {SECOND} }}",) * 2,
    "a block's argument that hides a name": (f'{FIRST}\n"d.op"() ({{\n^bb0(%a: tensor<8xf32>):\n{SECOND} }})',) * 2,
    "a use in an earlier block": (
        f"func.func @f(%x: tensor<16xf32>) {{\n^bb1:\nd.use %a\n^bb2:\n{PAIR}return\n}}",
        f"func.func @f(%x: tensor<16xf32>) {{\n^bb1:\nd.use %a\n^bb2:\n{FIRST}\n{MERGED}\nreturn\n}}",
    ),
    "a fold renames uses, and only those": (
        "%a = tensor.cast %x : tensor<*xf32> to tensor<4xf32>\n%b = tensor.cast %a : tensor<4xf32> to tensor<4xf32>\n"
        "d.use %b, %b2 // %b",
        "%a = tensor.cast %x : tensor<*xf32> to tensor<4xf32>\nd.use %a, %b2 // %b",
    ),
    "inserts into poison": (
        "%p = ub.poison : vector<2xf32>\n%a = vector.insert %x, %p[0] : f32 into vector<2xf32>\n"
        "%b = vector.extract %a[0] : f32 from vector<2xf32>\nd.use %b",
        "d.use %x",
    ),
    "a use that looks like an argument": (
        "%b = tensor.cast %a : tensor<4xf32> to tensor<4xf32>\n%r = d.dispatch(%b) -> %b = (%in: f32) { d.done }",
    )
    * 2,
    "a global whose type is an alias": (
        "!t = tensor<16xf32>\nd.global @g : !t = dense<0.0>\n" + PAIR.replace("tensor<16xf32>", "!t"),
        "!t = tensor<16xf32>\nd.global @g : !t = dense<0.0>\n" + MERGED.replace("tensor<16xf32>", "!t") + "\n",
    ),
    "a loop variable with a location": ('affine.for %i loc("f":1:2) = 0 to 4 {}',) * 2,
    "a use before an equals sign": (
        "%b = tensor.cast %a : tensor<4xf32> to tensor<4xf32>\nd.write %b = %v\n%z = d.op",
        "d.write %a = %v\n%z = d.op",
    ),
    "unknown loops with the same variable": ("d.loop %i = max(%a) {}\nd.loop %i = max(%a) {}",) * 2,
    "a result that folds away": (
        "%b = tensor.cast %a : tensor<4xf32> to tensor<4xf32> d.next",
        "// %b is %a\nd.next",
    ),
    "through an unranked type": (
        "%a = tensor.cast %x : tensor<4xf32> to tensor<*xf32>\n%b = tensor.cast %a : tensor<*xf32> to tensor<?xf32>",
        "%b = tensor.cast %x : tensor<4xf32> to tensor<?xf32>",
    ),
    "affine-map layouts": (
        "#m = affine_map<(d0) -> (d0 * 3 + 1)>\n%a = memref.subview %x[1] [10] [3] : memref<32xf32> to memref<10xf32, #m>\n"
        "%b = memref.subview %a[2] [3] [2] : memref<10xf32, #m> to memref<3xf32, affine_map<(i) -> (7 + 6 * i)>>",
        f"#m = affine_map<(d0) -> (d0 * 3 + 1)>\n{VIEW}memref<3xf32, affine_map<(i) -> (7 + 6 * i)>>",
    ),
    "memory spaces": (
        "%a = memref.collapse_shape %x [[0, 1]] : memref<2x3xf32, #gpu.address_space<workgroup>> into "
        "memref<6xf32, #gpu.address_space< workgroup >>\n%b = memref.subview %a[3] [3] [1] : "
        "memref<6xf32, #gpu.address_space<workgroup>> to memref<3xf32, strided<[1], offset: 3>, #gpu.address_space<workgroup>>",
        "%b = memref.subview %x[1, 0] [1, 3] [1, 1] : memref<2x3xf32, #gpu.address_space<workgroup>> to "
        "memref<3xf32, strided<[1], offset: 3>, #gpu.address_space<workgroup>>",
    ),
    "scalable vectors": (
        "%a = vector.shape_cast %x : vector<2x3x[4]xf32> to vector<6x[4]xf32>\n"
        "%b = vector.extract %a[4] : vector<[4]xf32> from vector<6x[4]xf32>",
        "%b = vector.extract %x[1, 1] : vector<[4]xf32> from vector<2x3x[4]xf32>",
    ),
    "a dense constant": (
        "%a = arith.constant dense<[[1.5, 2.0], [3.0, -4.0e+00]]> : tensor<2x2xf32>\n"
        "%b = tensor.expand_shape %a [[0], [1, 2]] output_shape [2, 2, 1] : tensor<2x2xf32> into tensor<2x2x1xf32>",
        "%b = arith.constant dense<[[[1.5], [2.0]], [[3.0], [-4.0e+00]]]> : tensor<2x2x1xf32>",
    ),
}
OLD_SPELLINGS = {
    "LLVM 13's generic form": (
        '%a = "tensor.extract_slice"(%x) {operand_segment_sizes = dense<[1, 0, 0, 0]> : vector<4xi32>, '
        f"static_offsets = [1], static_sizes = [8], static_strides = [1]}} : (tensor<16xf32>) -> tensor<8xf32>\n{SECOND}",
        MERGED,
    ),
    "offset and strides": (
        "%a = memref.subview %x[1] [10] [3] : memref<32xf32> to memref<10xf32, offset: 1, strides: [3]>\n"
        "%b = memref.subview %a[2] [3] [2] : memref<10xf32, offset: 1, strides: [3]> to memref<3xf32, offset: 7, strides: [6]>",
        f"{VIEW}memref<3xf32, offset: 7, strides: [6]>",
    ),
    "func, constant, and a slice that leaves out dims": (
        "func @f(%x: tensor<4x3xf32>) {\n%c = constant 1 : index\n"
        "%b = tensor.extract_slice %x[%c] [2] [1] : tensor<4x3xf32> to tensor<2x3xf32>\nreturn\n}",
        "func @f(%x: tensor<4x3xf32>) {\n"
        "%b = tensor.extract_slice %x[1, 0] [2, 3] [1, 1] : tensor<4x3xf32> to tensor<2x3xf32>\nreturn\n}",
    ),
    "extract without from": (
        "%a = vector.shape_cast %x : vector<5x1x3x2xf32> to vector<15x2xf32>\n%b = vector.extract %a[4, 1] : vector<15x2xf32>",
        "%b = vector.extract %x[1, 0, 1, 1] : vector<5x1x3x2xf32>",
    ),
    "no output_shape": (
        "%a = tensor.expand_shape %x [[0], [1], [2, 3]] : tensor<?x?x?xi64> into tensor<?x?x?x1xi64>\n"
        "%b = tensor.collapse_shape %a [[0, 1], [2, 3]] : tensor<?x?x?x1xi64> into tensor<?x?xi64>",
        "%b = tensor.collapse_shape %x [[0, 1], [2]] : tensor<?x?x?xi64> into tensor<?x?xi64>",
    ),
}


@pytest.mark.parametrize("name", REWRITES)
def test_only_the_rewritten_ops_change(name):
    text, expected = REWRITES[name]
    trace = explore(text).trace
    assert (trace.diagnostics, trace.mlir) == ([], expected)


@pytest.mark.parametrize("name", OLD_SPELLINGS)
def test_older_spellings_are_read_and_noted(name):
    text, expected = OLD_SPELLINGS[name]
    trace = explore(text).trace
    assert trace.mlir == expected
    assert [(d.severity, "LLVM 22" in d.message) for d in trace.diagnostics] == [("note", True)]


def test_new_names_collide_with_nothing():
    text = """%e = tensor.expand_shape %x [[0, 1]] output_shape [4, 4] : tensor<16xf32> into tensor<4x4xf32>
    %s = tensor.extract_slice %e[%offset, 0] [2, 4] [1, 1] : tensor<4x4xf32> to tensor<2x4xf32>
    d.later { %slice = d.op %slice_1 }"""
    after = explore(text).trace.steps[0].after
    assert [line.split()[0] for line in after.splitlines()] == ["%offset_1", "%slice_2", "%s"]


@pytest.mark.parametrize(
    ("text", "line", "column", "message"),
    [
        (f"{FIRST[:36]}\n{SECOND}", 1, 36, "expected the strides"),
        (f"\n  {FIRST[:-4]}\n{SECOND}", 2, 69, "never closed"),
        (FIRST.replace("slice", "slise"), 1, 6, "did you mean tensor.extract_slice?"),
        (FIRST.replace("tensor.", "tensro."), 1, 6, "did you mean tensor.extract_slice?"),
        (FIRST.replace("tensor.", "memref."), 1, 6, "did you mean memref.subview?"),
        (FIRST.replace("[1] [8]", "[9] [8]"), 1, 6, "9 + (8 - 1)*1 = 16, but its size is 16"),
        (FIRST.replace("tensor<16xf32>", "!big"), 1, 6, "!big is not defined"),
        (FIRST.replace("16xf32", "16,f32"), 1, 43, "not an element type"),
        (
            f"{FIRST}\n{SECOND.replace('<8x', '<9x')}",
            2,
            27,
            "%a has type tensor<8xf32>, but is used here as tensor<9xf32>",
        ),
        (f"{FIRST}\n{FIRST}", 2, 1, "%a is already defined on line 1"),
        (FIRST.replace("%a", "%a:0"), 1, 8, "1 results, but 0 are named"),
        ("%i = arith.addi %a, : index", 1, 21, "expected a value"),
        ('d.op "open\n', 1, 6, "never closed"),
        (FIRST.replace("[8]", f"[{'9' * 40}]"), 1, 6, "the limit is 19"),
        (FIRST.replace("16x", "1x" * 40), 1, 6, "rank limit of 32"),
        ("d.op { " * 200, 1, 707, "limit of 100"),
        ("{" * 200, 1, 1, "this is not MLIR"),
        (f"%i = affine.apply affine_map<(d) -> ({'(' * 150}d{')' * 150})>(%j)", 1, 6, "limit of 100"),
    ],
)
def test_errors_are_located_and_the_text_is_kept(text, line, column, message):
    trace = explore(text).trace
    first = trace.diagnostics[0]
    assert (trace.valid, first.line, first.column) == (False, line, column)
    assert message in first.message
    assert trace.mlir == text


def test_the_rest_is_still_rewritten_after_an_error():
    trace = explore(f"%z = tensor.collapse_shape %y [[0\n{PAIR}").trace
    assert not trace.valid
    assert trace.mlir.endswith(f"{MERGED}\n")
    assert [op.result for op in trace.operations] == ["%z", "%a", "%b"]


def test_a_misspelling_has_a_fix():
    text = PAIR.replace("slice %a", "slise %a")
    assert apply_edits(text, [explore(text).trace.diagnostics[0].fix.edit]) == PAIR


def test_aliases_cannot_grow_without_limit():
    doubling = "".join(f"#a{n + 1} = [#a{n}, #a{n}]\n" for n in range(60))
    assert explore(doubling + PAIR).trace.valid
    assert (
        "expands past the limit" in explore(doubling + PAIR.replace("f32>", "f32, #a60>")).trace.diagnostics[0].message
    )


def test_a_limit_on_steps_keeps_the_steps_so_far():
    trace = explore(f"{PAIR}// -----\n{PAIR}", Options(limits=Limits(steps=1))).trace
    assert (trace.valid, trace.complete, len(trace.steps)) == (True, False, 1)
    assert trace.mlir == f"{MERGED}\n// -----\n{PAIR}"
    assert "limit of 1 steps" in trace.diagnostics[0].message


def test_running_out_of_time_is_not_called_invalid():
    trace = explore(PAIR, Options(limits=Limits(seconds=-1))).trace
    assert (trace.valid, trace.complete, trace.mlir) == (True, False, PAIR)
    assert "time limit" in trace.diagnostics[0].message


def test_a_chain_of_thousands_needs_no_deep_recursion():
    ops = (
        f"%v{n + 1} = tensor.extract_slice %v{n}[%i{n}] [4] [1] : tensor<4xf32> to tensor<4xf32>\n" for n in range(1500)
    )
    assert explore("".join(ops)).trace.complete


def test_mangled_text_gets_an_answer():
    rng = random.Random(1)
    samples = [text for text, _ in (*REWRITES.values(), *OLD_SPELLINGS.values())] + [
        random_program(n).text for n in range(60)
    ]
    for _ in range(2500):
        text = mangled(rng.choice(samples), rng)
        trace = explore(text).trace
        assert trace.steps or trace.mlir == text
        assert all(0 < d.line <= text.count("\n") + 1 for d in trace.diagnostics)
