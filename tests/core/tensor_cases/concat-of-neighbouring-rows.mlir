// Two rows that follow each other are one slice.
// LEAVES: extract_slice
func.func @f(%x: tensor<6x3xf32>) -> tensor<2x3xf32> {
  %a = tensor.extract_slice %x[2, 0] [1, 3] [1, 1] : tensor<6x3xf32> to tensor<1x3xf32>
  %b = tensor.extract_slice %x[3, 0] [1, 3] [1, 1] : tensor<6x3xf32> to tensor<1x3xf32>
  %r = tensor.concat dim(0) %a, %b : (tensor<1x3xf32>, tensor<1x3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
