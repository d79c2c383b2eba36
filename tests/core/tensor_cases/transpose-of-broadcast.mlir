// The added dim only changes its place.
// LEAVES: broadcast
func.func @f(%x: tensor<3x4xf32>) -> tensor<3x5x4xf32> {
  %d = tensor.empty() : tensor<5x3x4xf32>
  %b = linalg.broadcast ins(%x : tensor<3x4xf32>) outs(%d : tensor<5x3x4xf32>) dimensions = [0]
  %e = tensor.empty() : tensor<3x5x4xf32>
  %r = linalg.transpose ins(%b : tensor<5x3x4xf32>) outs(%e : tensor<3x5x4xf32>) permutation = [1, 0, 2]
  return %r : tensor<3x5x4xf32>
}
