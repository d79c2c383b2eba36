func.func @main(%packed: tensor<3x4x4x4xf32>, %x: tensor<14xf32>, %y: tensor<10xf32>) -> tensor<10xf32> {
  %empty = tensor.empty() : tensor<10x14xf32>
  %matrix = linalg.unpack %packed inner_dims_pos = [0, 1] inner_tiles = [4, 4] into %empty : tensor<3x4x4x4xf32> -> tensor<10x14xf32>
  %result = linalg.matvec ins(%matrix, %x : tensor<10x14xf32>, tensor<14xf32>) outs(%y : tensor<10xf32>) -> tensor<10xf32>
  return %result : tensor<10xf32>
}
