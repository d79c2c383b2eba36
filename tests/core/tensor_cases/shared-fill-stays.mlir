// Neither the slice nor the reshape gets a fill of its own.
// LEAVES: fill extract_slice collapse_shape
// SAYS: %f has other users
func.func @f(%c: f32) -> (tensor<2x2xf32>, tensor<12xf32>, tensor<4x3xf32>) {
  %e = tensor.empty() : tensor<4x3xf32>
  %f = linalg.fill ins(%c : f32) outs(%e : tensor<4x3xf32>) -> tensor<4x3xf32>
  %r = tensor.extract_slice %f[1, 0] [2, 2] [1, 1] : tensor<4x3xf32> to tensor<2x2xf32>
  %s = tensor.collapse_shape %f [[0, 1]] : tensor<4x3xf32> into tensor<12xf32>
  return %r, %s, %f : tensor<2x2xf32>, tensor<12xf32>, tensor<4x3xf32>
}
