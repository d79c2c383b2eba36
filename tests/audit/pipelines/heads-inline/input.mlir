func.func private @head(%x: tensor<6x24xf32>, %which: index, %unused: f32) -> tensor<6x8xf32> {
  %split = tensor.expand_shape %x [[0], [1, 2]] output_shape [6, 3, 8] : tensor<6x24xf32> into tensor<6x3x8xf32>
  %one = tensor.extract_slice %split[0, %which, 0] [6, 1, 8] [1, 1, 1] : tensor<6x3x8xf32> to tensor<6x8xf32>
  return %one : tensor<6x8xf32>
}
func.func private @halves(%x: tensor<6x8xf32>, %at: index) -> tensor<6x8xf32> {
  %low = tensor.extract_slice %x[0, 0] [6, 4] [1, 1] : tensor<6x8xf32> to tensor<6x4xf32>
  %high = tensor.extract_slice %x[0, %at] [6, 4] [1, 1] : tensor<6x8xf32> to tensor<6x4xf32>
  %swapped = tensor.concat dim(1) %high, %low : (tensor<6x4xf32>, tensor<6x4xf32>) -> tensor<6x8xf32>
  return %swapped : tensor<6x8xf32>
}
func.func @main(%x: tensor<6x24xf32>) -> tensor<6x8xf32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %half = arith.constant 0.5 : f32
  %k = call @head(%x, %c1, %half) : (tensor<6x24xf32>, index, f32) -> tensor<6x8xf32>
  %v = call @head(%x, %c2, %half) : (tensor<6x24xf32>, index, f32) -> tensor<6x8xf32>
  %turned = call @halves(%k, %c4) : (tensor<6x8xf32>, index) -> tensor<6x8xf32>
  %empty = tensor.empty() : tensor<6x8xf32>
  %result = linalg.sub ins(%turned, %v : tensor<6x8xf32>, tensor<6x8xf32>) outs(%empty : tensor<6x8xf32>) -> tensor<6x8xf32>
  return %result : tensor<6x8xf32>
}
