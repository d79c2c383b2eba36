"""Where an op means something else than its nearest neighbour, or an attribute means nothing."""

import numpy as np
import pytest

from rewrite_core import explore
from rewrite_core.check import check
from tests.support import native, oracle
from tests.support.mlir_text import function


def verdict(before, after):
    return check(before, after).report.verdict


def results(texts, *arguments):
    return [native.run(text, [native.Call("f", list(arguments))])[0] for text in texts]


def outer_product(element, rest):
    row, square = f"vector<2x{element}>", f"vector<2x2x{element}>"
    body = f"""%fused = vector.outerproduct %a, %b, %c : {row}, {row}
      %product = vector.outerproduct %a, %b : {row}, {row}
      %rows = vector.broadcast %a : {row} to {square}
      %left = vector.transpose %rows, [1, 0] : {square} to {square}
      %right = vector.broadcast %b : {row} to {square}
      %r = {rest} : {square}"""
    return function(f"%a: {row}, %b: {row}, %c: {square}, %yes: i1", square, body)


def test_an_outer_product_of_floats_rounds_once(mlir_runner):
    fused, apart = (
        outer_product("f32", "arith.select %yes, %fused, %fused"),
        outer_product("f32", "arith.addf %c, %product"),
    )
    near_one = np.full(2, 1 + 2**-12)
    once, twice = results([fused, apart], near_one, near_one, np.full((2, 2), -1.0), 1)
    assert not once.same_as(twice)
    assert verdict(fused, apart) == "unknown"
    assert verdict(fused, outer_product("f32", "vector.fma %left, %right, %c")) == "equivalent"


def test_an_outer_product_of_integers_is_a_product_and_a_sum():
    fused = outer_product("i32", "arith.select %yes, %fused, %fused")
    assert verdict(fused, outer_product("i32", "arith.addi %c, %product")) == "equivalent"


@pytest.mark.parametrize("name", ["divsi", "ceildivsi", "floordivsi"])
def test_a_signed_division_by_minus_one_may_be_undefined(name):
    def dividing(type_, divisor):
        return function(
            f"%r: {type_}", type_, f"%d = arith.constant {divisor} : {type_}\n%q = arith.{name} %r, %d : {type_}"
        )

    for type_, written in (("i8", "{}"), ("vector<2xi8>", "dense<{}>")):
        plain = function(f"%r: {type_}", type_, "")
        assert verdict(plain, dividing(type_, written.format(-2))) == "equivalent"
        assert verdict(plain, dividing(type_, written.format(-1))) != "equivalent"
        assert verdict(dividing(type_, written.format(-1)), plain) == "equivalent"


UNSIGNED = "{cast = #linalg.type_fn<cast_unsigned>}"
STEPS = "{strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>}"


@pytest.mark.parametrize(
    ("name", "shapes", "attributes", "counts"),
    [
        ("conv_1d", ("8x", "2x", "3x"), STEPS, False),
        ("conv_1d_nwc_wcf", ("1x8x1x", "2x1x1x", "1x3x1x"), STEPS, True),
        ("dot", ("2x", "2x", ""), UNSIGNED, False),
        ("matvec", ("2x2x", "2x", "2x"), UNSIGNED, False),
        ("matmul", ("2x2x", "2x2x", "2x2x"), UNSIGNED, True),
    ],
)
def test_an_attribute_counts_only_on_an_op_that_has_it(name, shapes, attributes, counts, mlir_runner):
    a, b, c = (f"tensor<{shape}{element}>" for shape, element in zip(shapes, ("i8", "i8", "i32"), strict=True))
    texts = [
        function(
            f"%a: {a}, %b: {b}, %c: {c}", c, f"%r = linalg.{name} {given} ins(%a, %b : {a}, {b}) outs(%c : {c}) -> {c}"
        )
        for given in (attributes, "")
    ]
    given, plain = results(
        texts, *(-argument for argument in native.sample_arguments(native.signatures(texts[0])["f"][0]))
    )
    assert given.same_as(plain) != counts
    assert verdict(*texts) == ("different" if counts else "equivalent")


VIEW = "memref<2xf32, strided<[1], offset: 1>>"
SUBVIEW = f"%s = memref.subview %m[1] [2] [1] : memref<4xf32> to {VIEW}"


@pytest.mark.parametrize(
    "text",
    [
        f"{SUBVIEW}\n%r = memref.load %s[%i] {{value = 1}} : {VIEW}",
        f"{SUBVIEW}\n%r = vector.load %s[%i] {{mask = 1}} : {VIEW}, vector<1xf32>",
        f'{SUBVIEW}\n%r = "memref.load"(%s, %i) {{value = 1}} : ({VIEW}, index) -> f32',
        """%t = linalg.transpose ins(%a : tensor<2x3xf32>) outs(%b : tensor<3x2xf32>) permutation = [1, 0] {nofold = 3}
        %r = tensor.extract_slice %t[0, 0] [2, 2] [1, 1] : tensor<3x2xf32> to tensor<2x2xf32>""",
    ],
)
def test_a_discardable_attribute_may_have_the_name_of_a_field(text):
    trace = explore(text).trace
    assert (trace.diagnostics, len(trace.steps)) == ([], 1)


@pytest.mark.parametrize(
    "body",
    [
        "%r = arith.andi %x, %x overflow<nuw> : index",
        "%r = arith.addi %x, %x exact : index",
        """%t = tensor.generate { ^bb0(%i: index):
        %j = linalg.index 3 : index
        tensor.yield %j : index } : tensor<4xindex>
        %r = tensor.extract %t[%x] : tensor<4xindex>""",
    ],
)
def test_a_flag_or_an_index_in_the_wrong_place_is_an_error(body, mlir_opt):
    text = function("%x: index", "index", body)
    assert [explore(text).trace.valid] == oracle.accepted(mlir_opt, [text]) == [False]


def test_an_affine_loop_needs_the_divisors_of_its_bounds():
    loop = "affine.for %i = 0 to affine_map<()[s] -> (0 floordiv s)>()[%r] { }"
    assert verdict(function("%r: index", "index"), function("%r: index", "index", loop)) == "different"


@pytest.mark.parametrize(
    ("type_", "combine"),
    [
        ("i32", "%c = arith.cmpi sgt, %p, %q : i32\n%s = arith.select %c, %p, %q : i32"),
        ("index", "%s = arith.addi %p, %q : index"),
    ],
)
def test_a_parallel_reduction_on_integers(type_, combine):
    def reducing(term):
        loop = f"""%c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %r = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%z) -> {type_} {{
            %v = tensor.extract %t[%i] : tensor<?x{type_}>
            %w = arith.addi %v, %z : {type_}
            %u = arith.addi %z, %v : {type_}
            scf.reduce({term} : {type_}) {{ ^bb0(%p: {type_}, %q: {type_}):
              {combine}
              scf.reduce.return %s : {type_}
            }}
          }}"""
        return function(f"%t: tensor<?x{type_}>, %n: index, %z: {type_}", type_, loop)

    assert [verdict(reducing("%w"), reducing(term)) for term in ("%u", "%v")] == ["equivalent", "different"]


def test_a_loop_index_belongs_to_the_opaque_op_around_it():
    type_ = "tensor<2x2xindex>"
    traits = '{indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}'

    def dividing(index, *before):
        nest = f"""%r = linalg.generic {traits} outs(%a : {type_}) {{ ^bb0(%x: index):
          %outer = linalg.index 0 : index
          %t = linalg.generic {traits} outs(%a : {type_}) {{ ^bb0(%y: index):
            %row = linalg.index 0 : index
            %column = linalg.index 1 : index
            %q = arith.divsi {index}, %y : index
            linalg.yield %q : index
          }} -> {type_}
          %e = tensor.extract %t[%x, %x] : {type_}
          linalg.yield %e : index
        }} -> {type_}"""
        return function(f"%a: {type_}", type_, *before, nest)

    others = [dividing(index, "%unused = arith.constant 0 : index") for index in ("%row", "%column", "%outer")]
    assert [verdict(dividing("%row"), other) for other in others] == ["equivalent", "unknown", "unknown"]


def test_an_unsigned_loop_is_a_signed_one_only_if_its_step_is_not_negative():
    def program(keyword, step):
        constants = [f"%{name} = arith.constant {n} : index" for name, n in (("c0", 0), ("c8", 8), ("step", step))]
        header = f"%r = scf.for {keyword} %i = %c0 to %c8 step %step iter_args(%a = %n) -> index {{"
        return function("%n: index", "index", *constants, header, "scf.yield %i : index", "}")

    assert verdict(program("unsigned", 2), program("", 2)) == "equivalent"
    # Unsigned, -2 is a huge step. Taken as signed, it would make the first program undefined, and any second one right.
    assert verdict(program("unsigned", -2), program("", 2)) == "unknown"
