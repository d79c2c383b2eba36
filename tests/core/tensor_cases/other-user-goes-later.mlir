// The exp's other user is dropped after the slice was held back.
// LEAVES: extract_slice exp
func.func @f(%x: tensor<8x6xf32>, %z: tensor<8x6xf32>) -> (tensor<2x6xf32>, tensor<8x6xf32>) {
  %e = tensor.empty() : tensor<8x6xf32>
  %y = linalg.exp ins(%x : tensor<8x6xf32>) outs(%e : tensor<8x6xf32>) -> tensor<8x6xf32>
  %r = tensor.extract_slice %y[1, 0] [2, 6] [1, 1] : tensor<8x6xf32> to tensor<2x6xf32>
  %j = tensor.concat dim(0) %y, %z : (tensor<8x6xf32>, tensor<8x6xf32>) -> tensor<16x6xf32>
  %s = tensor.extract_slice %j[8, 0] [8, 6] [1, 1] : tensor<16x6xf32> to tensor<8x6xf32>
  return %r, %s : tensor<2x6xf32>, tensor<8x6xf32>
}
