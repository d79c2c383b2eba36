// Either input may be empty.
// LEAVES: concat extract_slice
// SIZES: 3 5 1
// SAYS: applies if dim\(%a, 0\) >= 1
func.func @f(%a: tensor<?xf32>, %b: tensor<?xf32>, %i: index) -> tensor<4xf32> {
  %j = tensor.concat dim(0) %a, %b : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %r = tensor.extract_slice %j[%i] [4] [1] : tensor<?xf32> to tensor<4xf32>
  return %r : tensor<4xf32>
}
