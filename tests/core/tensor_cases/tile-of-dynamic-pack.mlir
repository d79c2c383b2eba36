// One tile is packed, with padding if it is the last.
// LEAVES: extract_slice pack
// SIZES: 6 1
func.func @f(%x: tensor<?x3xf32>, %c: f32, %i: index) -> tensor<1x3x4xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?x3xf32>
  %tiles = affine.apply affine_map<(d0) -> (d0 ceildiv 4)>(%n)
  %e = tensor.empty(%tiles) : tensor<?x3x4xf32>
  %p = linalg.pack %x padding_value(%c : f32) inner_dims_pos = [0] inner_tiles = [4] into %e : tensor<?x3xf32> -> tensor<?x3x4xf32>
  %r = tensor.extract_slice %p[%i, 0, 0] [1, 3, 4] [1, 1, 1] : tensor<?x3x4xf32> to tensor<1x3x4xf32>
  return %r : tensor<1x3x4xf32>
}
