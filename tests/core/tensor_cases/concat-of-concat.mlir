// One concat takes all three.
// LEAVES: concat
func.func @f(%a: tensor<2x3xf32>, %b: tensor<1x3xf32>, %c: tensor<4x3xf32>) -> tensor<7x3xf32> {
  %j = tensor.concat dim(0) %a, %b : (tensor<2x3xf32>, tensor<1x3xf32>) -> tensor<3x3xf32>
  %r = tensor.concat dim(0) %j, %c : (tensor<3x3xf32>, tensor<4x3xf32>) -> tensor<7x3xf32>
  return %r : tensor<7x3xf32>
}
