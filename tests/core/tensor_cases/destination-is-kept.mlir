// The merged op writes where the last one did.
// LEAVES: transpose
// SAYS: ins\(%x .* outs\(%d 
func.func @f(%x: tensor<2x3x4xf32>, %d: tensor<4x2x3xf32>) -> tensor<4x2x3xf32> {
  %e = tensor.empty() : tensor<3x4x2xf32>
  %t = linalg.transpose ins(%x : tensor<2x3x4xf32>) outs(%e : tensor<3x4x2xf32>) permutation = [1, 2, 0]
  %r = linalg.transpose ins(%t : tensor<3x4x2xf32>) outs(%d : tensor<4x2x3xf32>) permutation = [1, 2, 0]
  return %r : tensor<4x2x3xf32>
}
