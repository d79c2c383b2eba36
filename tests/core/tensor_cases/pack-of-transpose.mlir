// The transpose goes into the pack's dims.
// LEAVES: pack
func.func @f(%x: tensor<4x6xf32>) -> tensor<3x2x2x2xf32> {
  %d = tensor.empty() : tensor<6x4xf32>
  %t = linalg.transpose ins(%x : tensor<4x6xf32>) outs(%d : tensor<6x4xf32>) permutation = [1, 0]
  %e = tensor.empty() : tensor<3x2x2x2xf32>
  %r = linalg.pack %t inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %e : tensor<6x4xf32> -> tensor<3x2x2x2xf32>
  return %r : tensor<3x2x2x2xf32>
}
