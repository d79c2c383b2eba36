// The smaller copy goes to the same part of the buffer.
// LEAVES: extract_slice extract_slice copy
func.func @f(%x: tensor<4xf32>, %d: tensor<4xf32>) -> tensor<2xf32> {
  %y = linalg.copy ins(%x : tensor<4xf32>) outs(%d : tensor<4xf32>) -> tensor<4xf32>
  %r = tensor.extract_slice %y[1] [2] [1] : tensor<4xf32> to tensor<2xf32>
  return %r : tensor<2xf32>
}
