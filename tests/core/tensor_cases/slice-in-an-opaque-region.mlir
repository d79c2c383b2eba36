// The region may run any number of times.
// LEAVES: exp extract_slice
// SAYS: inside scf.execute_region
func.func @f(%x: tensor<8x6xf32>) -> tensor<2x6xf32> {
  %e = tensor.empty() : tensor<8x6xf32>
  %y = linalg.exp ins(%x : tensor<8x6xf32>) outs(%e : tensor<8x6xf32>) -> tensor<8x6xf32>
  %r = scf.execute_region -> tensor<2x6xf32> {
    %s = tensor.extract_slice %y[1, 0] [2, 6] [1, 1] : tensor<8x6xf32> to tensor<2x6xf32>
    scf.yield %s : tensor<2x6xf32>
  }
  return %r : tensor<2x6xf32>
}
