"""Texts and selectors that several tests use."""

SIZES, OFFSETS = "[name='ops.1.sizes']", "[name='ops.1.offsets']"
SLICE = "%r = tensor.extract_slice %x[1] [2] [1] : tensor<8xf32> to tensor<2xf32>"


def function(name, rows=1):
    """Its slice moves up if it takes one row, and is refused if it takes two."""
    return f"""func.func @{name}(%x: tensor<16xf32>) -> tensor<{rows}x5xf32> {{
  %rows = tensor.expand_shape %x [[0, 1]] output_shape [2, 8] : tensor<16xf32> into tensor<2x8xf32>
  %part = tensor.extract_slice %rows[0, 2] [{rows}, 5] [1, 1] : tensor<2x8xf32> to tensor<{rows}x5xf32>
  return %part : tensor<{rows}x5xf32>
}}
"""
