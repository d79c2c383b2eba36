// One concat takes all three, whatever their sizes.
// LEAVES: concat
// SIZES: 2 0 3
func.func @f(%a: tensor<?x3xf32>, %b: tensor<?x3xf32>, %c: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %j = tensor.concat dim(0) %b, %c : (tensor<?x3xf32>, tensor<?x3xf32>) -> tensor<?x3xf32>
  %r = tensor.concat dim(0) %a, %j : (tensor<?x3xf32>, tensor<?x3xf32>) -> tensor<?x3xf32>
  return %r : tensor<?x3xf32>
}
