"""Pairs that differ, or may differ, in what is not modelled. Each must be `unknown`, and say why."""

import pytest

from tests.check.pairs import LOOP, function, give, part, report, twice, use

LOAD, STORE = "%v = memref.load %m[%i] : memref<8xf32>", "memref.store %f, %k[%n] : memref<8xf32>"
FOR = "scf.for %j = %c0 to %n step %c1 {"
FILL = "%t = linalg.fill ins(%f : f32) outs(%x : tensor<8xf32>) -> tensor<8xf32>"
WHOLE = "tensor<8xf32>"
CARRY = "%r:2 = scf.for %j = %c0 to %n step %c1 iter_args({} = %x, {} = %y) -> (tensor<8xf32>, tensor<8xf32>) {{"
GLOBAL = "memref.global constant @g : memref<1xi32> = dense<{}>\n"
MAPPED = [f"#m = affine_map<(d0) -> (d0 + {n})>\n" + function("test.op {map = #m}") for n in (0, 1)]
ALLOCS = "%a = memref.alloc() : memref<0xi8>\n%b = memref.alloc() : memref<0xi8>"
UNIT, METADATA = "memref<1xf32, strided<[?]>>", "memref.extract_strided_metadata"
LAYOUT = "module attributes {spec = #dlti.dl_spec<!llvm.ptr = N>} {\n" + function() + "}"
BYTES = "memref<0xi8>"

PAIRS = {
    "another op": (["%r = arith.addf %f, %f : f32"], ["%r = arith.mulf %f, %f : f32"], "arith.mulf"),
    "an op is gone": ([STORE], [], "memref.store"),
    "an op is new": ([], [STORE], "memref.store"),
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
        [LOOP, CARRY.format("%a", "%b"), f"scf.yield %a, %a : {WHOLE}, {WHOLE}", "}"],
        [LOOP, CARRY.format("%b", "%a"), f"scf.yield %a, %a : {WHOLE}, {WHOLE}", "}"],
        "scf.yield",
    ),
    "a loop bound": ([LOOP, FOR, STORE, "}"], [LOOP, FOR.replace("%n", "%i"), STORE, "}"], "scf.for"),
    "an op leaves its region": (["scf.if %p {", STORE, "}"], ["scf.if %p {", "}", STORE], "memref.store"),
    "a shadowing argument": (
        ["test.region {", f"^bb0(%x: {WHOLE}):", use("%x", WHOLE), "}"],
        ["test.region {", f"^bb0(%z: {WHOLE}):", use("%x", WHOLE), "}"],
        "test.use",
    ),
    "a name that looks bound": (["omp.atomic.write %m = %f : f32"], ["omp.atomic.write %k = %f : f32"], "omp."),
    "a typed operand": (["test.op(%x : tensor<8xf32>) {}"], ["test.op(%y : tensor<8xf32>) {}"], "test.op"),
    "free names": ("%r = test.op(%a)", "%r = test.op(%b)", "%b"),
    "free names in a region": ("%r = scf.if %a { test.use %a }", "%r = scf.if %b { test.use %b }", "%b"),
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
        ['cf.assert %p, "in bounds"', part("%s", "%x", "%i"), give("%s")],
        [part("%s", "%x", "%i"), 'cf.assert %p, "in bounds"', give("%s")],
        "cf.assert",
    ),
    "hoisted out of a branch": (
        ["cf.cond_br %p, ^a, ^b", "^a:", part("%s", "%x", "%i"), use("%s"), "return", "^b:"],
        [part("%s", "%x", "%i"), "cf.cond_br %p, ^a, ^b", "^a:", use("%s"), "return", "^b:"],
        "cf.cond_br",
    ),
    "a fact of another block": (
        ["cf.cond_br %p, ^a, ^b", "^a:", part("%s", "%x", "%i"), "return", "^b:"],
        ["cf.cond_br %p, ^a, ^b", "^a:", "return", "^b:", part("%s", "%x", "%i")],
        "cf.cond_br",
    ),
    "hoisted out of an if": (
        ["scf.if %p {", part("%s", "%x", "%i"), use("%s"), "}"],
        [part("%s", "%x", "%i"), "scf.if %p {", use("%s"), "}"],
        "is defined",
    ),
    "moved to the other arm": (
        ["scf.if %p {", part("%s", "%x", "%i"), "} else {", "}"],
        ["scf.if %p {", "} else {", part("%s", "%x", "%i"), "}"],
        "is defined",
    ),
    "a load passes a store": ([LOAD, STORE, give("%v", "f32")], [STORE, LOAD, give("%v", "f32")], "memref.load"),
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
        "%m",
    ),
    "a load leaves a loop that stores": (
        [LOOP, LOAD.replace("%v", "%w"), FOR, LOAD, STORE.replace("%f", "%v"), "}"],
        [LOOP, LOAD, FOR, STORE.replace("%f", "%v"), "}"],
        "memref.store",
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
        [FILL, part("%s", "%t", 0), give("%s")],
        [FILL, part("%s", "%t", 1), give("%s")],
        "linalg.fill",
    ),
    "inputs that an op may rule out": (
        ["memref.store %f, %m[%i] : memref<8xf32>", give("%i", "index")],
        [
            "memref.store %f, %m[%i] : memref<8xf32>",
            "%r = affine.apply affine_map<(d0) -> (d0 mod 8)>(%i)",
            give("%r", "index"),
        ],
        "memref.store",
    ),
    "a division becomes exact": (
        ["%c = arith.constant 2 : index", "%r = arith.divsi %i, %c : index"],
        ["%c = arith.constant 2 : index", "%r = arith.divsi %i, %c exact : index"],
        "arith.divsi",
    ),
    "an undefined name": (["%e = tensor.empty() : tensor<2xf32>", use("%e")], [use("%e")], "does not define"),
    "a brace is missing": ("%r = test.op {\n}", "%r = test.op {", "braces"),
    "the strides of a unit dim": (
        [f"%s = memref.subview %m[0] [1] [%i] : memref<8xf32> to {UNIT}", f"%r:4 = {METADATA} %s : {UNIT}"],
        [f"%s = memref.subview %m[0] [1] [%n] : memref<8xf32> to {UNIT}", f"%r:4 = {METADATA} %s : {UNIT}"],
        METADATA,
    ),
    "nothing is returned": ([part("%s", "%x", 0)], [part("%s", "%x", 1)], "the unused values differ"),
    "what looks like an alias": (["test.op to !t = 1"], ["test.op to !t = 2"], "test.op"),
    "a data layout": (LAYOUT.replace("N", "32"), LAYOUT.replace("N", "64"), "'64'"),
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
    "a result's kind": ([give("%x", WHOLE)], [give("%m", "memref<8xf32>")], "has type"),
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
