// No rule moves a slice above a reduction.
// LEAVES: matmul extract_slice
func.func @f(%a: tensor<4x3xf32>, %b: tensor<3x5xf32>, %c: tensor<4x5xf32>) -> tensor<2x5xf32> {
  %y = linalg.matmul ins(%a, %b : tensor<4x3xf32>, tensor<3x5xf32>) outs(%c : tensor<4x5xf32>) -> tensor<4x5xf32>
  %r = tensor.extract_slice %y[1, 0] [2, 5] [1, 1] : tensor<4x5xf32> to tensor<2x5xf32>
  return %r : tensor<2x5xf32>
}
