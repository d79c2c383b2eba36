"""A typed shape is the one that was meant, or an error that names the cause."""

import pytest

from rewrite_core import Limits
from rewrite_core.syntax.cursor import ParseError
from rewrite_core.syntax.entries import parse_entries, parse_shape

SHAPES = {
    (192,): ["192xf32", "192 x bf16", "tensor<192xi8>", "(192,)", "192x", "192xindex", "192xf8E4M3FN", "192x!foo.bar"],
    (4, 8): [
        *("tensor<4x8xf32>", "(4, 8)", "[4, 8]", "4x8xi1", "<4x8xf32>", "torch.Size([4, 8])", "4 * 8", "4x 8"),
        *("memref<4x8xf32, strided<[8, 1], offset: ?>, 3>", "vector<4x8xsi32>", "tensor<4x8xcomplex<f32>>"),
        *("tensor<4x8xvector<2xf32>>", "tensor<4 x 8 x f32>\r\n", "tensor<4x8x!quant.uniform<i8:f32, 0.5>>"),
    ],
    (None, 16): ["Nx16", "nx16", "?x16xf32", "Nx16xf32", "batch x 16", "(None, 16)", "d0x16", "SEQx16", "%n x 16"],
    (None, None, 3): ["HxWx3", "?x?x3", "tensor<HxWx3xf32>", "%hx%w x 3"],
    (4, None, 2): ["4xbatchx2", "4xNx2", "4, max, 2", "4, x, 2"],
    (): ["", "tensor<f32>", "()", "[]"],
}


@pytest.mark.parametrize(("typed", "shape"), [(typed, shape) for shape, texts in SHAPES.items() for typed in texts])
def test_the_shape_that_was_meant(typed, shape):
    assert parse_shape(typed, Limits()) == shape


def test_the_names_in_a_shape_are_kept():
    assert parse_entries("NxCx4xf32", Limits()) == ["%N", "%C", 4]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("batchx16", "write batch x 16, or %batchx16"),
        ("192, f32", "element type"),
        ("tensor<*xf32>", "unranked"),
        ("vector<[4]x8xf32>", "not a whole number"),
        ("1,024", "without separators"),
        ("4,,8", "not a whole number"),
        ("2**40", "not a whole number"),
    ],
)
def test_what_is_ambiguous_is_an_error(typed, cause):
    with pytest.raises(ParseError, match=cause):
        parse_shape(typed, Limits())


def test_the_tile_table_and_chains_share_the_parser(client):
    def post(path, body):
        return client.post(f"/api/v1/{path}", json=body).json()

    typed, plain = {"source": "192xf32", "result": "tensor<4x6x8xf32>"}, {"source": [192], "result": [4, 6, 8]}
    assert post("tiles", typed) == post("tiles", plain)
    chain = {"source": {"shape": "Nx16xf32"}, "ops": [{"op": "expand_shape", "output_shape": "Nx2x8"}]}
    assert "tensor<?x16xf32> into tensor<?x2x8xf32>" in post("rewrite", {"chain": chain})["input"]
