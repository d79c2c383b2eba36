// Trap: once %c1 is folded there are two unit dims, and the one that was dropped is the last.
// Right: sizes [1, 4, 1] typed 1x4, then a cast to ?x4.
func.func @constant_size_beside_unit_dim(%cube: tensor<2x4x3xi32>) -> tensor<?x4xi32> {
  %c1 = arith.constant 1 : index
  %row = tensor.extract_slice %cube[0, 0, 0] [%c1, 4, 1] [1, 1, 1] : tensor<2x4x3xi32> to tensor<?x4xi32>
  return %row : tensor<?x4xi32>
}
