// A fill beside a tensor pads it.
// LEAVES: pad
func.func @f(%x: tensor<4x3xf32>, %c: f32) -> tensor<6x3xf32> {
  %e = tensor.empty() : tensor<2x3xf32>
  %f = linalg.fill ins(%c : f32) outs(%e : tensor<2x3xf32>) -> tensor<2x3xf32>
  %r = tensor.concat dim(0) %f, %x : (tensor<2x3xf32>, tensor<4x3xf32>) -> tensor<6x3xf32>
  return %r : tensor<6x3xf32>
}
