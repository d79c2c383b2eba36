// All elements are the same before and after.
// LEAVES: fill
func.func @f(%c: f32) -> tensor<2x3x4xf32> {
  %d = tensor.empty() : tensor<7x3xf32>
  %f = linalg.fill ins(%c : f32) outs(%d : tensor<7x3xf32>) -> tensor<7x3xf32>
  %e = tensor.empty() : tensor<2x3x4xf32>
  %r = linalg.pack %f padding_value(%c : f32) inner_dims_pos = [0] inner_tiles = [4] into %e : tensor<7x3xf32> -> tensor<2x3x4xf32>
  return %r : tensor<2x3x4xf32>
}
