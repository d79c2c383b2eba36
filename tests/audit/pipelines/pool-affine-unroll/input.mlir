func.func @main(%image: tensor<1x7x7x3xf32>) -> tensor<1x3x4x4xf32> {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %image low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%n: index, %h: index, %w: index, %c: index):
    tensor.yield %zero : f32
  } : tensor<1x7x7x3xf32> to tensor<1x9x9x3xf32>
  %window = tensor.empty() : tensor<3x3xf32>
  %empty = tensor.empty() : tensor<1x4x4x3xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32>
  %pooled = linalg.pooling_nhwc_sum {dilations = dense<1> : tensor<2xi64>, strides = dense<2> : tensor<2xi64>} ins(%padded, %window : tensor<1x9x9x3xf32>, tensor<3x3xf32>) outs(%init : tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32>
  %planes = tensor.empty() : tensor<1x3x4x4xf32>
  %result = linalg.transpose ins(%pooled : tensor<1x4x4x3xf32>) outs(%planes : tensor<1x3x4x4xf32>) permutation = [0, 3, 1, 2]
  return %result : tensor<1x3x4x4xf32>
}
