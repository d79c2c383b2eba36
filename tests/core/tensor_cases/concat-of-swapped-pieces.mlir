// The pieces change places.
// LEAVES: extract_slice extract_slice concat
func.func @f(%x: tensor<6x3xf32>) -> tensor<6x3xf32> {
  %a = tensor.extract_slice %x[0, 0] [1, 3] [1, 1] : tensor<6x3xf32> to tensor<1x3xf32>
  %b = tensor.extract_slice %x[1, 0] [5, 3] [1, 1] : tensor<6x3xf32> to tensor<5x3xf32>
  %r = tensor.concat dim(0) %b, %a : (tensor<5x3xf32>, tensor<1x3xf32>) -> tensor<6x3xf32>
  return %r : tensor<6x3xf32>
}
