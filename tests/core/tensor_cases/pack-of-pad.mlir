// The pad only completes the last tile.
// LEAVES: pack
func.func @f(%x: tensor<7x3xf32>, %c: f32) -> tensor<2x3x4xf32> {
  %p = tensor.pad %x low[0, 0] high[1, 0] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %c : f32
  } : tensor<7x3xf32> to tensor<8x3xf32>
  %e = tensor.empty() : tensor<2x3x4xf32>
  %r = linalg.pack %p inner_dims_pos = [0] inner_tiles = [4] into %e : tensor<8x3xf32> -> tensor<2x3x4xf32>
  return %r : tensor<2x3x4xf32>
}
