// A function's body is no graph region.
// SAYS: %a is used before its definition on line 3
func.func @f(%x: tensor<16xf32>) -> tensor<2xf32> {
  %b = tensor.extract_slice %a[2] [2] [1] : tensor<8xf32> to tensor<2xf32>
  %a = tensor.extract_slice %x[4] [8] [1] : tensor<16xf32> to tensor<8xf32>
  return %b : tensor<2xf32>
}
