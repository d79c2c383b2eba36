func.func @main(%a: tensor<2x6x10xf32>, %b: tensor<2x10x8xf32>, %bias: tensor<8xf32>) -> tensor<12x8xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<2x6x8xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<2x6x8xf32>) -> tensor<2x6x8xf32>
  %product = linalg.batch_matmul ins(%a, %b : tensor<2x6x10xf32>, tensor<2x10x8xf32>) outs(%init : tensor<2x6x8xf32>) -> tensor<2x6x8xf32>
  %wide = linalg.broadcast ins(%bias : tensor<8xf32>) outs(%empty : tensor<2x6x8xf32>) dimensions = [0, 1]
  %sum = linalg.add ins(%product, %wide : tensor<2x6x8xf32>, tensor<2x6x8xf32>) outs(%empty : tensor<2x6x8xf32>) -> tensor<2x6x8xf32>
  %rows = tensor.collapse_shape %sum [[0, 1], [2]] : tensor<2x6x8xf32> into tensor<12x8xf32>
  return %rows : tensor<12x8xf32>
}
