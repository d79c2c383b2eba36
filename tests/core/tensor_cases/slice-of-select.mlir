// Comparisons, casts and selects are elementwise too.
// LEAVES: extract_slice extract_slice
func.func @f(%x: tensor<2x4xf32>, %y: tensor<2x4xf32>) -> tensor<4xf32> {
  %b = arith.cmpf ogt, %x, %y : tensor<2x4xf32>
  %z = arith.constant dense<0.0> : tensor<2x4xf32>
  %o = arith.constant dense<1.0> : tensor<2x4xf32>
  %s = arith.select %b, %z, %o : tensor<2x4xi1>, tensor<2x4xf32>
  %q = math.sqrt %s : tensor<2x4xf32>
  %r = tensor.extract_slice %q[1, 0] [1, 4] [1, 1] : tensor<2x4xf32> to tensor<4xf32>
  return %r : tensor<4xf32>
}
