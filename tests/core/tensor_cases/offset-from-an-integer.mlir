// The new offset is computed from an i64, which must be cast again.
// LEAVES: extract_slice
// SIZES: 0; 2
func.func @f(%x: tensor<9xf32>, %wide: i64) -> tensor<2xf32> {
  %i = arith.index_cast %wide : i64 to index
  %low = affine.min affine_map<(d0) -> (d0 * 3, 3)>(%i)
  %e = tensor.empty() : tensor<4x9xf32>
  %b = linalg.broadcast ins(%x : tensor<9xf32>) outs(%e : tensor<4x9xf32>) dimensions = [0]
  %r = tensor.extract_slice %b[1, %low] [1, 2] [1, 1] : tensor<4x9xf32> to tensor<2xf32>
  return %r : tensor<2xf32>
}
