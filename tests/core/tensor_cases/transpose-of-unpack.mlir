// The transpose goes into the unpack's dims.
// LEAVES: unpack
func.func @f(%x: tensor<2x3x4xf32>) -> tensor<3x7xf32> {
  %d = tensor.empty() : tensor<7x3xf32>
  %u = linalg.unpack %x inner_dims_pos = [0] inner_tiles = [4] into %d : tensor<2x3x4xf32> -> tensor<7x3xf32>
  %e = tensor.empty() : tensor<3x7xf32>
  %r = linalg.transpose ins(%u : tensor<7x3xf32>) outs(%e : tensor<3x7xf32>) permutation = [1, 0]
  return %r : tensor<3x7xf32>
}
