"""Pairs that differ, or may differ, in what is not modelled. Each must be `unknown`, and say why."""

import pytest

from tests.check.pairs import LOOP, function, give, part, report, resource, twice, use

LOAD, STORE = "%v = memref.load %m[%i] : memref<8xf32>", "memref.store %f, %k[%n] : memref<8xf32>"
FOR = "scf.for %j = %c0 to %n step %c1 {"
BITCAST = "%t = tensor.bitcast %x : tensor<8xf32> to tensor<8xf32>"
WHOLE = "tensor<8xf32>"
CARRY = "%r:2 = scf.for %j = %c0 to %n step %c1 iter_args({} = %x, {} = %y) -> (tensor<8xf32>, tensor<8xf32>) {{"
SIZES = """%r:2 = scf.for %j = %c0 to %n step %c1 iter_args(%a = %d, %size = %i) -> (tensor<?xf32>, index) {{
  %now = tensor.dim %a, %c0 : tensor<?xf32>
  %grown = "test.grow"(%a) : (tensor<?xf32>) -> tensor<?xf32>
  %same = arith.negf %a : tensor<?xf32>
  scf.yield {}, %now : tensor<?xf32>, index
}}"""
GLOBAL = "memref.global constant @g : memref<1xi32> = dense<{}>\n"
MAPPED = [f"#m = affine_map<(d0) -> (d0 + {n})>\n" + function("test.op {map = #m}") for n in (0, 1)]
ALLOCS = '%a = "test.a"() : () -> memref<0xi8>\n%b = "test.b"() : () -> memref<0xi8>'
ELIDED = "%s = arith.constant dense_resource<__elided__> : tensor<2xf32>"
LAYOUT = "module attributes {spec = #dlti.dl_spec<!llvm.ptr = N>} {\n" + function() + "}"
BYTES = "memref<0xi8>"

PAIRS = {
    "another op": (
        ["%r = complex.create %f, %f : complex<f32>", "%s = complex.re %r : complex<f32>", give("%s", "f32")],
        ["%r = complex.create %f, %f : complex<f32>", "%s = complex.im %r : complex<f32>", give("%s", "f32")],
        "complex.im (after, line 3)",
    ),
    "an op is gone": (["test.a"], [], "test.a (before, line 2)"),
    "an op is new": ([], ["test.a"], "test.a (after, line 2)"),
    "an op leaves its region": (["scf.if %p {", "test.a", "}"], ["scf.if %p {", "}", "test.a"], "test.a"),
    "a loop becomes parallel": (
        ["affine.for %j = 0 to 4 {", "test.a", "}"],
        ["scf.forall (%j) in (4) {", "test.a", "}"],
        "scf.forall",
    ),
    "a resource's data": (resource("a", "01"), resource("a", "02"), "arith.constant"),
    "a carried shape that changes": (
        [LOOP, SIZES.format("%same"), SIZES.format("%grown").replace("%r", "%s"), give("%s#1", "index")],
        [
            LOOP,
            SIZES.format("%same"),
            SIZES.format("%grown").replace("%r", "%s").replace("dim %a", "dim %d"),
            give("%s#1", "index"),
        ],
        "scf.for",
    ),
    "an elided constant": ([ELIDED, give("%s")], [ELIDED, give("%s")], "elided"),
    "ops change places": (["test.a", "test.b"], ["test.b", "test.a"], "test.a"),
    "an attribute": (["test.op {n = 1}"], ["test.op {n = 2}"], "test.op"),
    "a float attribute": (["test.op {n = 1.0}"], ["test.op {n = 1.00000000000000000001}"], "test.op"),
    "a string with spaces": (['test.op "a b"'], ['test.op "a  b"'], "test.op"),
    "a string like a location": (['test.op "loc(1)"'], ['test.op "loc(2)"'], "test.op"),
    "a result type": (["%r = test.op : i32"], ["%r = test.op : i64"], "test.op"),
    "an alias": (MAPPED[0], MAPPED[1], "test.op"),
    "an alias of a later chunk": (
        MAPPED[0] + "// -----\n" + MAPPED[1],
        MAPPED[1] + "// -----\n" + MAPPED[1],
        "test.op",
    ),
    "the dims of a map": (
        ["test.op {m = affine_map<(a, b) -> (a)>}"],
        ["test.op {m = affine_map<(b, a) -> (a)>}"],
        "test.op",
    ),
    "another argument": ([use("%x", WHOLE)], [use("%y", WHOLE)], "test.use"),
    "another slice": ([part("%s", "%x", 0), use("%s")], [part("%s", "%x", 1), use("%s")], "reads %x[1] after"),
    "another result": (["%r:2 = test.op", "test.use %r#0"], ["%r:2 = test.op", "test.use %r#1"], "%r#1"),
    "swapped names": (
        ["%a = test.a", "%b = test.b", "test.use %a"],
        ["%b = test.a", "%a = test.b", "test.use %a"],
        "test.use",
    ),
    "another constant": (
        ["%c = arith.constant 0.0 : f32", use("%c", "f32")],
        ["%c = arith.constant -0.0 : f32", use("%c", "f32")],
        "test.use",
    ),
    "an unprinted type": (
        [f"%c = tensor.cast %x : {WHOLE} to tensor<?xf32>", "test.use %c"],
        ["test.use %x"],
        "has type",
    ),
    "swapped loop arguments": (
        [LOOP, CARRY.format("%a", "%b"), use("%a", WHOLE), f"scf.yield %b, %a : {WHOLE}, {WHOLE}", "}"],
        [LOOP, CARRY.format("%b", "%a"), use("%a", WHOLE), f"scf.yield %a, %b : {WHOLE}, {WHOLE}", "}"],
        "test.use",
    ),
    "a loop bound": ([LOOP, FOR, "test.a", "}"], [LOOP, FOR.replace("%n", "%i"), "test.a", "}"], "scf.for"),
    "a shadowing argument": (
        ["test.region {", f"^bb0(%x: {WHOLE}):", use("%x", WHOLE), "}"],
        ["test.region {", f"^bb0(%z: {WHOLE}):", use("%x", WHOLE), "}"],
        "test.use",
    ),
    "a name that looks bound": (["omp.atomic.write %m = %f : f32"], ["omp.atomic.write %k = %f : f32"], "omp."),
    "a typed operand": (["test.op(%x : tensor<8xf32>) {}"], ["test.op(%y : tensor<8xf32>) {}"], "test.op"),
    "free names": ("%r = test.op(%a)", "%r = test.op(%b)", "%b"),
    "free names in a region": ("%r = test.if %a { test.use %a }", "%r = test.if %b { test.use %b }", "%b"),
    "a use before the definition": (
        ["test.graph {", "test.use %s", part("%s", "%x", 0), "test.end", "}"],
        ["test.graph {", "test.use %s", part("%s", "%x", 1), "test.end", "}"],
        "%s",
    ),
    "an implicit yield": (
        ["%r = test.mask {", part("%s", "%x", 0), "}"],
        ["%r = test.mask {", part("%s", "%x", 1), "}"],
        "test.mask",
    ),
    "hoisted above an assert": (
        ['cf.assert %p, "in bounds"', LOAD],
        [LOAD, 'cf.assert %p, "in bounds"'],
        "cf.assert",
    ),
    "hoisted out of a branch": (
        ["cf.cond_br %p, ^a, ^b", "^a:", LOAD, "return", "^b:"],
        [LOAD, "cf.cond_br %p, ^a, ^b", "^a:", "return", "^b:"],
        "memref.load (after, line 2)",
    ),
    "a fact of another block": (
        ["cf.cond_br %p, ^a, ^b", "^a:", LOAD, "return", "^b:"],
        ["cf.cond_br %p, ^a, ^b", "^a:", "return", "^b:", LOAD],
        "memref.load (after, line 6)",
    ),
    "a load passes a store": ([LOAD, STORE, give("%v", "f32")], [STORE, LOAD, give("%v", "f32")], "may alias"),
    "a load passes a call": (
        [LOAD, "call @g() : () -> ()", give("%v", "f32")],
        ["call @g() : () -> ()", LOAD, give("%v", "f32")],
        "memref.load",
    ),
    "a load passes an old store": (
        [LOAD, STORE.removeprefix("memref."), give("%v", "f32")],
        [STORE.removeprefix("memref."), LOAD, give("%v", "f32")],
        "memref.load",
    ),
    "a load is reused after a store": (
        [LOAD, STORE, LOAD.replace("%v", "%w"), give("%w", "f32")],
        [LOAD, STORE, give("%v", "f32")],
        "may alias",
    ),
    "a load leaves a loop that stores": (
        [LOOP, LOAD.replace("%v", "%w"), FOR, LOAD, STORE.replace("%f", "%v"), "}"],
        [LOOP, LOAD, FOR, STORE.replace("%f", "%v"), "}"],
        "scf.for",
    ),
    "a load of freed memory": (
        [LOAD, "memref.dealloc %m : memref<8xf32>"],
        ["memref.dealloc %m : memref<8xf32>", LOAD],
        "memref.load",
    ),
    "another empty buffer": (
        [ALLOCS, f"%c = memref.cast %a : {BYTES} to {BYTES}", f"memref.dealloc %c : {BYTES}"],
        [ALLOCS, f"memref.dealloc %b : {BYTES}"],
        "another buffer",
    ),
    "elements that may be equal": (
        [BITCAST, part("%s", "%t", 0), give("%s")],
        [BITCAST, part("%s", "%t", 1), give("%s")],
        "tensor.bitcast",
    ),
    "inputs that an op may rule out": (
        [use("%i", "index"), give("%i", "index")],
        [use("%i", "index"), "%r = affine.apply affine_map<(d0) -> (d0 mod 8)>(%i)", give("%r", "index")],
        "test.use",
    ),
    "an undefined name": (["%e = tensor.empty() : tensor<2xf32>", use("%e")], [use("%e")], "does not define"),
    "a brace is missing": ("%r = test.op {\n}", "%r = test.op {", "other blocks"),
    "nothing is returned": (
        *(function(part("%s", "%x", n)).replace("return\n", "") for n in (0, 1)),
        "unused values differ",
    ),
    "what looks like an alias": (["test.op to !t = 1"], ["test.op to !t = 2"], "test.op"),
    "a data layout": (LAYOUT.replace("N", "32"), LAYOUT.replace("N", "64"), "builtin.module"),
    "a global": (GLOBAL.format(1) + function(), GLOBAL.format(2) + function(), "memref.global"),
    "a callee": (
        function("call @g() : () -> ()") + function("test.a", name="g", arguments=""),
        function("call @g() : () -> ()") + function("test.b", name="g", arguments=""),
        "@g",
    ),
    "a function is gone": (function() + function(name="g"), function(), "@g"),
    "a function's attributes": (function().replace(") {", ") attributes {fast} {"), function(), "attributes"),
    "an op after a declaration": (
        "func.func private @g() -> f32\ntest.op @a {\n}",
        "func.func private @g() -> f32\ntest.op @b {\n}",
        "differ",
    ),
    "an argument's type": (function(arguments="%a: i32"), function(arguments="%a: i64"), "argument 0"),
    "an argument is gone": (function(arguments="%a: i32"), function(arguments=""), "arguments"),
    "a result is gone": ([f"return %x, %y : {WHOLE}, {WHOLE}"], [give("%x", WHOLE)], "return"),
    "a result's type": ([give("%f", "f32")], [give("%p", "i1")], "has type"),
    "a fragment's result is gone": (
        part("%a", "%x", 0) + "\n" + part("%b", "%x", 1),
        part("%a", "%x", 0),
        "unused values",
    ),
    "a fragment's input changes type": (part("%a", "%x", 0), part("%a", "%x", 0, 2, 4), "%x"),
    "a wrong slice deep in a loop": (
        [LOOP, FOR, "scf.if %p {", twice("%s", "%x", "%j", 1), use("%s"), "}", "}"],
        [LOOP, FOR, "scf.if %p {", part("%s", "%x", "%j"), use("%s"), "}", "}"],
        "test.use",
    ),
}


@pytest.mark.parametrize("name", PAIRS)
def test_the_verdict_is_unknown_and_names_the_obstacle(name):
    before, after, named = PAIRS[name]
    found = report(before, after)
    assert (found.verdict, found.counterexample) == ("unknown", None)
    assert named in found.reason
