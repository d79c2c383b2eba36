// The pack puts its own value where the unpack cut the tile short.
// LEAVES: unpack pack
// SAYS: element \[1, \d, 3\] is not
func.func @f(%x: tensor<2x3x4xf32>, %c: f32) -> tensor<2x3x4xf32> {
  %d = tensor.empty() : tensor<7x3xf32>
  %u = linalg.unpack %x inner_dims_pos = [0] inner_tiles = [4] into %d : tensor<2x3x4xf32> -> tensor<7x3xf32>
  %e = tensor.empty() : tensor<2x3x4xf32>
  %r = linalg.pack %u padding_value(%c : f32) inner_dims_pos = [0] inner_tiles = [4] into %e : tensor<7x3xf32> -> tensor<2x3x4xf32>
  return %r : tensor<2x3x4xf32>
}
