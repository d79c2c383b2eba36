// The unpack cuts the padding off again.
// LEAVES:
// SIZES: 6
func.func @f(%x: tensor<?x3xf32>, %c: f32) -> tensor<?x3xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?x3xf32>
  %tiles = affine.apply affine_map<(d0) -> (d0 ceildiv 4)>(%n)
  %e = tensor.empty(%tiles) : tensor<?x3x4xf32>
  %p = linalg.pack %x padding_value(%c : f32) inner_dims_pos = [0] inner_tiles = [4] into %e : tensor<?x3xf32> -> tensor<?x3x4xf32>
  %d = tensor.empty(%n) : tensor<?x3xf32>
  %r = linalg.unpack %p inner_dims_pos = [0] inner_tiles = [4] into %d : tensor<?x3x4xf32> -> tensor<?x3xf32>
  return %r : tensor<?x3xf32>
}
