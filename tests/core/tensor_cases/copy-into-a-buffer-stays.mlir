// The copy says where the elements are to lie.
// LEAVES: copy
func.func @f(%x: tensor<4xf32>, %d: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.copy ins(%x : tensor<4xf32>) outs(%d : tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
