"""The scalar ops are read, verified and printed as LLVM 22 does it."""

import itertools

import pytest

from rewrite_core.dialects import print_op, read
from rewrite_core.ir.composite import unwrapped
from rewrite_core.ir.primitives import Apply
from rewrite_core.limits import Limits
from rewrite_core.syntax.printer import Printer
from tests.run import scalar_ops
from tests.run.scalar_ops import cast, function, same_type
from tests.support import oracle

TYPES = ["f32", "i32", "index", "ui8", "vector<4xbf16>", "tensor<?xi8>", "memref<4xf32>", "memref<4xi32>"]
CAST_TYPES = [
    *("f16", "bf16", "f32", "tf32", "f8E5M2", "i1", "i16", "i32", "si32", "index"),
    *(
        "vector<4xf32>",
        "vector<4xi32>",
        "vector<[4]xi32>",
        "vector<2xi64>",
        "tensor<4xf16>",
        "tensor<?xf32>",
        "tensor<4xi32>",
    ),
]
FLAGGED = [
    *(same_type("arith.addf", "f32", f"fastmath<{flags}>") for flags in ("none", "fast", "ninf, nnan", "quick")),
    *(same_type("arith.addi", "i32", f"overflow<{flags}>") for flags in ("none", "nuw, nsw", "never")),
    *(
        cast("arith.truncf", "f32", "f16", flags)
        for flags in ("to_nearest_even", "upward fastmath<contract>", "sideways")
    ),
    cast("arith.trunci", "i32", "i8", "overflow<nsw>"),
    cast("arith.extf", "f16", "f32", "fastmath<contract>"),
    same_type("math.exp", "f32", "fastmath<afn>"),
    same_type("math.absi", "i32", "fastmath<afn>"),
    function("arith.cmpf slt, %a, %b : f32", ["f32"] * 2, ["i1"]),
    function("arith.cmpf olt, %a, %b fastmath<nnan> : f32", ["f32"] * 2, ["i1"]),
    function('"arith.addf"(%a, %b) : (f32, f16) -> f32', ["f32", "f16"], ["f32"]),
    function('"arith.addf"(%a, %b) : (f32, f32) -> f16', ["f32", "f32"], ["f16"]),
    function('"arith.addf"(%a) : (f32) -> f32', ["f32"], ["f32"]),
    function(
        '"arith.addf"(%a, %b) : (tensor<4xf32>, tensor<?xf32>) -> tensor<4xf32>',
        ["tensor<4xf32>", "tensor<?xf32>"],
        ["tensor<4xf32>"],
    ),
    function(
        '"arith.addf"(%a, %b) : (tensor<4xf32>, tensor<5xf32>) -> tensor<4xf32>',
        ["tensor<4xf32>", "tensor<5xf32>"],
        ["tensor<4xf32>"],
    ),
]
TEXTS = [
    text
    for text, _ in (
        *(same_type(name, type_) for name in scalar_ops.SAME_TYPE for type_ in TYPES),
        *(cast(name, *types) for name in scalar_ops.CASTS for types in itertools.product(CAST_TYPES, repeat=2)),
        *(case for type_ in TYPES for case in scalar_ops.special(type_)),
        *(case for type_ in ("index", "i32") for case in scalar_ops.on_indices(type_)),
        *FLAGGED,
    )
]


@pytest.fixture(scope="module")
def generic_forms(mlir_opt):
    return dict(zip(TEXTS, oracle.run_each(mlir_opt, TEXTS, ["--mlir-print-op-generic"]), strict=True))


def results_of(text):
    (entry,) = read(text, Limits()).functions
    return entry.function.blocks[0].results


def test_the_verifiers_agree_with_llvm(generic_forms):
    is_valid = {text: not any(p.severity == "error" for p in read(text, Limits()).problems) for text in TEXTS}
    assert [(text, valid) for text, valid in is_valid.items() if valid != (generic_forms[text] != oracle.INVALID)] == []
    assert 400 < sum(is_valid.values()) < len(TEXTS) - 400


def test_both_forms_give_equal_functions(generic_forms):
    compared = 0
    for text, generic in generic_forms.items():
        if generic == oracle.INVALID:
            continue
        for ours, theirs in zip(map(unwrapped, results_of(text)), map(unwrapped, results_of(generic)), strict=True):
            assert type(ours) is type(theirs), text
            if isinstance(ours, Apply):
                assert ours.function == theirs.function, text
                compared += 1
    assert compared > 350


@pytest.mark.parametrize("generic", [False, True])
def test_a_printed_op_is_the_same_op_to_llvm(mlir_opt, generic_forms, generic):
    printed = {}
    for text in (text for text in TEXTS if generic_forms[text] != oracle.INVALID):
        (result, *others), (header, line, *rest) = results_of(text), text.split("\n")
        if isinstance(unwrapped(result), Apply) and not others and '"' not in line:
            printed[text] = "\n".join([header, print_op(result, Printer(generic=generic)), *rest])
    assert len(printed) > 300
    again = oracle.run_each(mlir_opt, list(printed.values()), ["--mlir-print-op-generic"])
    assert [printed[text] for text, output in zip(printed, again, strict=True) if output != generic_forms[text]] == []
