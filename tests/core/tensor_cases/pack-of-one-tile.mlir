// One tile of both dims only adds unit dims.
// LEAVES: expand_shape
func.func @f(%x: tensor<3x8xf32>) -> tensor<1x1x3x8xf32> {
  %e = tensor.empty() : tensor<1x1x3x8xf32>
  %r = linalg.pack %x inner_dims_pos = [0, 1] inner_tiles = [3, 8] into %e : tensor<3x8xf32> -> tensor<1x1x3x8xf32>
  return %r : tensor<1x1x3x8xf32>
}
