// No pack is made where there was none.
// LEAVES: expand_shape transpose
func.func @f(%x: tensor<8x3xf32>) -> tensor<2x3x4xf32> {
  %s = tensor.expand_shape %x [[0, 1], [2]] output_shape [2, 4, 3] : tensor<8x3xf32> into tensor<2x4x3xf32>
  %e = tensor.empty() : tensor<2x3x4xf32>
  %r = linalg.transpose ins(%s : tensor<2x4x3xf32>) outs(%e : tensor<2x3x4xf32>) permutation = [0, 2, 1]
  return %r : tensor<2x3x4xf32>
}
