// Tiles of the last dim are an expand.
// LEAVES: expand_shape
func.func @f(%x: tensor<3x8xf32>) -> tensor<3x2x4xf32> {
  %e = tensor.empty() : tensor<3x2x4xf32>
  %r = linalg.pack %x inner_dims_pos = [1] inner_tiles = [4] into %e : tensor<3x8xf32> -> tensor<3x2x4xf32>
  return %r : tensor<3x2x4xf32>
}
