// Row 2 would be computed twice.
// LEAVES: exp extract_slice extract_slice
// SAYS: %y has other users
func.func @f(%x: tensor<8x6xf32>) -> (tensor<2x6xf32>, tensor<3x6xf32>) {
  %e = tensor.empty() : tensor<8x6xf32>
  %y = linalg.exp ins(%x : tensor<8x6xf32>) outs(%e : tensor<8x6xf32>) -> tensor<8x6xf32>
  %r = tensor.extract_slice %y[1, 0] [2, 6] [1, 1] : tensor<8x6xf32> to tensor<2x6xf32>
  %s = tensor.extract_slice %y[2, 0] [3, 6] [1, 1] : tensor<8x6xf32> to tensor<3x6xf32>
  return %r, %s : tensor<2x6xf32>, tensor<3x6xf32>
}
