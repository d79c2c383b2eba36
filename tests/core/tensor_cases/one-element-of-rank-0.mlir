// Every dim is dropped.
// LEAVES: extract_slice exp collapse_shape
func.func @f(%x: tensor<8x6xf32>) -> tensor<f32> {
  %e = tensor.empty() : tensor<8x6xf32>
  %y = linalg.exp ins(%x : tensor<8x6xf32>) outs(%e : tensor<8x6xf32>) -> tensor<8x6xf32>
  %r = tensor.extract_slice %y[1, 2] [1, 1] [1, 1] : tensor<8x6xf32> to tensor<f32>
  return %r : tensor<f32>
}
