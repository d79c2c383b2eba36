"""Pairs that must be proved."""

import pytest

from rewrite_core.check import check
from tests.check.pairs import LOOP, function, give, part, report, resource, twice, use

ADD = "%o = affine.apply affine_map<(d0) -> (d0 + 1)>({})"
VIEW = "memref<4xf32, strided<[1], offset: 2>>"
GENERIC = """%g = linalg.generic {{indexing_maps = [{map}, {map}], iterator_types = ["parallel"]}}
    ins(%s : tensor<2xf32>) outs(%s : tensor<2xf32>) {{
^bb0({a}: f32, %out: f32):
  %sum = arith.addf {a}, %one : f32
  linalg.yield %sum : f32
}} -> tensor<2xf32>"""
LOADED = [
    f"%s = memref.subview %m[2] [4] [1] : memref<8xf32> to {VIEW}",
    f"%v = memref.load %s[%i] : {VIEW}",
]
FOLDED = ["%o = affine.apply affine_map<(d0) -> (d0 + 2)>(%i)", "%v = memref.load %m[%o] : memref<8xf32>"]
STORE = "memref.store %f, %k[%n] : memref<8xf32>"
TILES = "%r = scf.for %j = %c0 to %n step %c4 iter_args(%acc = %y) -> (tensor<8xf32>) {"
PUT = (
    "%w = tensor.insert_slice %s into %acc[0] [2] [1] : tensor<2xf32> into tensor<8xf32>\nscf.yield %w : tensor<8xf32>"
)
WHOLE = "tensor<8xf32>"
FILL = f"%t = linalg.fill ins(%f : f32) outs(%x : {WHOLE}) -> {WHOLE}"
INDEXED = ['%w = "test.buffer"() : () -> memref<8xindex>']
REDUCE = "%r = linalg.reduce ins(%x : tensor<8xf32>) outs(%y : tensor<8xf32>) dimensions = [] ({0}: f32, {1}: f32) {{"

PAIRS = {
    "slices compose": (
        [twice("%s", "%x", "%i", 1), give("%s")],
        [ADD.format("%i"), part("%s", "%x", "%o"), give("%s")],
    ),
    "the second is more defined": ([part("%dead", "%x", "%i"), give("%f", "f32")], [give("%f", "f32")]),
    "around linalg": (
        "#id = affine_map<(n) -> (n)>\n"
        + function(
            twice("%s", "%x", 2, 1), "%one = arith.constant 1.0 : f32", GENERIC.format(map="#id", a="%a"), give("%g")
        ),
        [
            "%one = arith.constant 1.000000e+00 : f32",
            part("%s", "%x", 3),
            GENERIC.format(map="affine_map<(d0) -> (d0)>", a="%in"),
            give("%g"),
        ],
    ),
    "a step makes an offset aligned": (
        [
            LOOP + "%c4 = arith.constant 4 : index",
            TILES,
            "%o = affine.apply affine_map<(d0) -> (d0 mod 4)>(%j)",
            *(part("%s", "%acc", "%o"), PUT, "}", give("%r", "tensor<8xf32>")),
        ],
        [LOOP + "%c4 = arith.constant 4 : index", TILES, part("%s", "%acc", 0), PUT, "}", give("%r", "tensor<8xf32>")],
    ),
    "bounds make a new op defined": (
        ["scf.forall (%j) in (7) {", "}"],
        ["scf.forall (%t) in (7) {", part("%s", "%x", "%t"), "}"],
    ),
    "sunk into a region": (
        [part("%s", "%x", "%i"), "scf.if %p {", use("%s"), "}"],
        ["scf.if %p {", part("%s", "%x", "%i"), use("%s"), "scf.yield", "}"],
    ),
    "hoisted and always defined": (
        ["scf.if %p {", part("%s", "%x", 1), use("%s"), "}"],
        [part("%s", "%x", 1), "scf.if %p {", use("%s"), "}"],
    ),
    "moved above an op that returns": (
        [STORE, part("%s", "%x", "%i"), give("%s")],
        [part("%s", "%x", "%i"), STORE, give("%s")],
    ),
    "a load through a view": ([*LOADED, give("%v", "f32")], [*FOLDED, give("%v", "f32")]),
    "a load between stores": (
        [STORE, *LOADED, STORE.replace("%f", "%v")],
        [STORE, *FOLDED, STORE.replace("%f", "%v")],
    ),
    "a load passes arithmetic": (
        [*LOADED, "%g = arith.addf %f, %f : f32", give("%v", "f32")],
        ["%g = arith.addf %f, %f : f32", *FOLDED, give("%v", "f32")],
    ),
    "an extract passes a store": (
        [part("%s", "%x", 1), "%v = tensor.extract %s[%i] : tensor<2xf32>", STORE, give("%v", "f32")],
        [STORE, ADD.format("%i"), "%v = tensor.extract %x[%o] : tensor<8xf32>", give("%v", "f32")],
    ),
    "an empty tensor is refined": (
        ["%e = tensor.empty() : tensor<2xf32>", give("%e")],
        [part("%e", "%x", 0), give("%e")],
    ),
    "poison is refined": (["%u = ub.poison : f32", give("%u", "f32")], [give("%f", "f32")]),
    "a constant is sliced": (
        ["%c = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>", part("%s", "%c", 1, 2, 4), give("%s")],
        ["%s = arith.constant dense<[2.000000e+00, 3.0]> : tensor<2xf32>", give("%s")],
    ),
    "constants round alike": (
        ["%c = arith.constant 0.1 : f32", give("%c", "f32")],
        ["%c = arith.constant 0x3DCCCCCD : f32", give("%c", "f32")],
    ),
    "a dim is folded": (
        [LOOP, "%e = tensor.empty(%n) : tensor<?xf32>", "%r = tensor.dim %e, %c0 : tensor<?xf32>", give("%r", "index")],
        [give("%n", "index")],
    ),
    "a result's type is sharper": (
        ["%c = tensor.cast %x : tensor<8xf32> to tensor<?xf32>", give("%c", "tensor<?xf32>")],
        [give("%x", "tensor<8xf32>")],
    ),
    "results are named apart": (["%r:2 = test.op", "test.use %r#1"], ["%a, %b = test.op", "test.use %b"]),
    "region arguments are renamed": (
        [REDUCE.format("%a", "%b"), "linalg.yield %a : f32", "}"],
        [REDUCE.format("%in", "%init"), "linalg.yield %in : f32", "}"],
    ),
    "fragments by order": (twice("%r", "%x", 2, 1), part("%0", "%x", 3)),
    "fragments by name": (
        part("%a", "%x", 0) + "\n" + twice("%b", "%x", 2, 1),
        part("%b", "%x", 3) + "\n" + part("%a", "%x", 0),
    ),
    "a fragment's result vanishes": (part("%a", "%x", 0, 8), "// %a is %x"),
    "functions pair by name": (
        function("test.a") + function("test.b", name="g"),
        "module {\n" + function("test.b", name="g") + function("test.a") + "}",
    ),
    "single functions pair directly": (function("test.a"), function("test.a", name="g")),
    "generic form": (
        function(twice("%s", "%x", 2, 1), give("%s"), arguments="%x: tensor<8xf32>"),
        """"builtin.module"() ({
          "func.func"() <{function_type = (tensor<8xf32>) -> tensor<2xf32>, sym_name = "f"}> ({
          ^bb0(%arg0: tensor<8xf32>):
            %0 = "tensor.extract_slice"(%arg0) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>,
              static_offsets = array<i64: 3>, static_sizes = array<i64: 2>, static_strides = array<i64: 1>}>
              : (tensor<8xf32>) -> tensor<2xf32>
            "func.return"(%0) : (tensor<2xf32>) -> ()
          }) : () -> ()
        }) : () -> ()""",
    ),
    "an unused op changes": (["%r = arith.addf %f, %f : f32"], ["%r = arith.mulf %f, %f : f32"]),
    "an unused op may be poison": ([give("%f", "f32")], [part("%dead", "%x", "%i"), give("%f", "f32")]),
    "a slice passes an assert": (
        ['cf.assert %p, "in bounds"', part("%s", "%x", "%i"), give("%s")],
        [part("%s", "%x", "%i"), 'cf.assert %p, "in bounds"', give("%s")],
    ),
    "a slice leaves an if": (
        ["scf.if %p {", part("%s", "%x", "%i"), use("%s"), "}"],
        [part("%s", "%x", "%i"), "scf.if %p {", use("%s"), "}"],
    ),
    "a slice leaves a block": (
        ["cf.cond_br %p, ^a, ^b", "^a:", part("%s", "%x", "%i"), use("%s"), "return", "^b:"],
        [part("%s", "%x", "%i"), "cf.cond_br %p, ^bb1, ^bb2", "^bb1:", use("%s"), "return", "^bb2:"],
    ),
    "slices of a fill": ([FILL, part("%s", "%t", 0), give("%s")], [FILL, part("%s", "%t", 1), give("%s")]),
    "a store bounds its index": (
        [STORE, give("%n", "index")],
        [STORE, "%r = affine.apply affine_map<(d0) -> (d0 mod 8)>(%n)", give("%r", "index")],
    ),
    "a store is forwarded": (
        [STORE, "%v = memref.load %k[%n] : memref<8xf32>", give("%v", "f32")],
        [STORE, give("%f", "f32")],
    ),
    "a store is overwritten": ([*FOLDED, STORE.replace("%f", "%v"), STORE], [STORE]),
    "a private buffer goes": (
        ["%k2 = memref.alloc() : memref<8xf32>", STORE.replace("%k", "%k2"), "memref.dealloc %k2 : memref<8xf32>"],
        [],
    ),
    "an if becomes a select": (
        [
            "%r = scf.if %p -> index {",
            "scf.yield %i : index",
            "} else {",
            "scf.yield %n : index",
            "}",
            give("%r", "index"),
        ],
        ["%r = arith.select %p, %i, %n : index", give("%r", "index")],
    ),
    "a loop passes a value on": (
        [LOOP + "%c4 = arith.constant 4 : index", TILES, f"scf.yield %acc : {WHOLE}", "}", give("%r", WHOLE)],
        [give("%y", WHOLE)],
    ),
    "a loop of one trip": (
        ["scf.forall (%j) in (1) {", STORE.replace("%n", "%j"), "}"],
        [LOOP, STORE.replace("%n", "%c0")],
    ),
    "a loop is unrolled": (
        ["affine.for %j = 0 to 2 {", STORE.replace("%n", "%j"), "}"],
        [LOOP, STORE.replace("%n", "%c0"), STORE.replace("%n", "%c1")],
    ),
    "a resource is renamed": tuple(resource(name, "01") for name in "ab"),
    "a loop is normalized": (
        ["affine.for %j = 1 to 8 step 2 {", STORE.replace("%n", "%j"), "}"],
        ["affine.for %t = 0 to 4 {", "affine.store %f, %k[%t * 2 + 1] : memref<8xf32>", "}"],
    ),
    "a loaded index": (
        [
            *INDEXED,
            f"%s = memref.subview %w[2] [4] [1] : memref<8xindex> to {VIEW.replace('f32', 'index')}",
            f"%at = memref.load %s[%i] : {VIEW.replace('f32', 'index')}",
            STORE.replace("%n", "%at"),
        ],
        [*INDEXED, FOLDED[0], "%at = memref.load %w[%o] : memref<8xindex>", STORE.replace("%n", "%at")],
    ),
    "aliases and locations": (
        '!e = f32\n!t = tensor<8 x !e>\n#l = loc("a":1:2)\n' + function(use("%x", "!t") + " loc(#l)"),
        [use("%x", "tensor<8xf32>")],
    ),
}


@pytest.mark.parametrize("name", PAIRS)
def test_the_pair_is_proved(name):
    found = report(*PAIRS[name])
    assert (found.verdict, found.never_defined) == ("equivalent", False), found.reason


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(" ", "\t"),
        lambda text: text.replace(" : ", " // a note on %x {\n  : "),
        lambda text: text.replace("\n", " "),
    ],
)
def test_how_the_text_was_saved_does_not_matter(saved):
    before, after = PAIRS["around linalg"]
    assert report(saved(before), after).verdict == "equivalent"
    assert report(saved(before.replace("%x[2]", "%x[1]")), after).verdict == "different"


@pytest.mark.parametrize(
    "lines",
    [
        ["%c = arith.constant 7 : index", part("%s", "%x", "%c")],
        [
            "%a = memref.load %m[%i] : memref<8xf32>",
            "%o = affine.apply affine_map<(d0) -> (d0 - 8)>(%i)",
            part("%s", "%x", "%o"),
        ],
    ],
)
def test_a_first_program_that_is_never_defined_is_said_to_be(lines):
    found = report([*lines, give("%s")], [part("%s", "%y", 0), give("%s")])
    assert (found.verdict, found.never_defined) == ("equivalent", True)
    assert "never defined, because of tensor.extract_slice %s" in found.reason


def test_an_undefined_op_in_a_region_excuses_nothing_outside_it():
    undefined = ["scf.if %p {", "%c = arith.constant 9 : index", "%u = memref.load %m[%c] : memref<8xf32>", "}"]
    found = report([*undefined, give("%i", "index")], [*undefined, give("%n", "index")])
    assert (found.verdict, found.never_defined) == ("different", False)
    assert found.counterexample.values["%p"] == 0


def test_a_pair_that_needs_the_loose_reading_gets_a_note():
    none = "tensor<0xf32>"
    before, after = ([part("%s", "%x", offset, 0), give("%s", none)] for offset in (0, "%i"))
    found = report(before, after)
    assert found.verdict == "equivalent"
    assert "tensor.extract_slice (after, line 2) needs the loose reading" in found.reason
    assert "loose" not in report(after, before).reason


def test_one_text_holds_both_programs():
    text = function(twice("%s", "%x", 2, 1), give("%s"), name="src") + function(
        part("%s", "%x", 3), give("%s"), name="tgt"
    )
    assert check(text).report.verdict == "equivalent"
    assert check(text.replace("%x[3]", "%x[4]"), " \n").report.verdict == "different"
