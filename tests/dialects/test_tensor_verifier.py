"""The tensor, linalg and bufferization ops: read, verified and printed as LLVM 22 does."""

import pytest

from rewrite_core import Limits
from rewrite_core.dialects import print_op, read
from rewrite_core.ir.composite import Composite
from rewrite_core.syntax.printer import Printer
from tests.accesses.test_definitions import errors
from tests.dialects.random_tensor_ops import ON_TENSORS, STRUCTURED, functions
from tests.support import oracle

FAMILIES = pytest.mark.parametrize("family", [*ON_TENSORS, *STRUCTURED])
GENERIC = ["--mlir-print-op-generic"]


def main_statement(text):
    """The op before the function's return."""
    return read(text, Limits()).functions[0].function.blocks[0].statements[-2]


@FAMILIES
def test_the_verifier_agrees_with_llvm(mlir_opt, family):
    texts = [text for text, _ in functions(family, 1, 200, slip=0.07)]
    verdicts = oracle.accepted(mlir_opt, texts)
    assert verdicts.count(True) > 15
    assert verdicts.count(False) > 15
    for text, accepted in zip(texts, verdicts, strict=True):
        is_converting_fill = "linalg.fill" in text and "i16" in text  # valid up to LLVM 21
        if accepted is not None and not is_converting_fill:
            assert (not errors(text)) == accepted, (text, errors(text))


@FAMILIES
@pytest.mark.parametrize("flags", [[], GENERIC])
def test_an_op_is_printed_back_as_it_was(mlir_opt, family, flags):
    texts = [text for text, _ in functions(family, 2, 25)]
    originals, reprinted = oracle.run_each(mlir_opt, texts, flags), []
    for text in originals:
        statement = main_statement(text)
        assert isinstance(statement.value, Composite), (text, statement.actions)
        start, end = statement.op.span
        reprinted.append(text[:start] + print_op(statement.value, Printer(generic=bool(flags))) + text[end:])
    assert oracle.run_each(mlir_opt, reprinted) == oracle.run_each(mlir_opt, texts)


BODY = "{\n^bb0(%x: f32, %y: f32):\n linalg.yield %x : f32\n}"
OPERANDS = "ins(%a : tensor<4xf32>) outs(%b : tensor<4xf32>)"
MAPS = 'indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]'


@pytest.mark.parametrize(
    ("text", "is_modelled"),
    [
        ("%r = tensor.pack %a inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<4xf32> -> tensor<2x2xf32>", True),
        (
            (
                "%r = tensor.pack %a padding_value(%c : f32) inner_dims_pos = [0] inner_tiles = [2] into %b"
                " : tensor<3xf32> -> tensor<5x2xf32>"
            ),
            False,
        ),
        ("linalg.unpack %a inner_dims_pos = [0] inner_tiles = [2] into %b : memref<2x2xf32> -> memref<4xf32>", True),
        (f"%r = linalg.map {OPERANDS} (%x: f32) {{\n linalg.yield %x : f32\n}}", True),
        (
            (
                "%r = linalg.matmul_transpose_b ins(%a, %b : tensor<2x3xi32>, tensor<4x3xi32>)"
                " outs(%c : tensor<2x4xi32>) -> tensor<2x4xi32>"
            ),
            True,
        ),
        ("%r = linalg.fill ins(%c : i8) outs(%b : tensor<4xi32>) -> tensor<4xi32>", True),
        ("%r = linalg.fill(%c, %b) : f32, tensor<4xf32> -> tensor<4xf32>", False),
        ("linalg.copy(%a, %b) : memref<4xf32>, memref<4xf32>", False),
        (f'"linalg.copy"(%a, %b) ({BODY}) : (memref<4xf32>, memref<4xf32>) -> ()', True),
        ("%r = bufferization.to_tensor %a restrict : memref<4xf32>", False),
        (f"#trait = {{{MAPS}}}\n%r = linalg.generic #trait {OPERANDS} {BODY} -> tensor<4xf32>", True),
        (f"%r = linalg.generic #trait {OPERANDS} {BODY} -> tensor<4xf32>", False),
        (
            (
                f'%r = linalg.generic {{indexing_maps = [#map, #map], iterator_types = ["parallel"]}} {OPERANDS} {BODY}'
                " -> tensor<4xf32>"
            ),
            False,
        ),
        ("%r = tensor.splat %v : tensor<4xvector<2xf32>>", False),
        ("%r = tensor.concat dim(0) %a, %a : (!t, !t) -> tensor<8xf32>", False),
    ],
)
def test_other_versions_and_partial_pastes_are_no_errors(text, is_modelled):
    document = read(text, Limits())
    assert document.problems == []
    assert (document.statements[0].instance is not None) == is_modelled


def test_a_body_with_effects_is_not_taken_for_pure():
    body = BODY.replace(" linalg.yield", " func.call @log(%x) : (f32) -> ()\n linalg.yield")
    statement = read(f"%r = linalg.generic {{{MAPS}}} {OPERANDS} {body} -> tensor<4xf32>", Limits()).statements[0]
    assert statement.actions[0].effects == "any"
