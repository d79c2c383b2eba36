// The short form of a map keeps its payload.
// LEAVES: extract_slice extract_slice map
func.func @f(%x: tensor<8xf32>, %y: tensor<8xf32>) -> tensor<3xf32> {
  %e = tensor.empty() : tensor<8xf32>
  %m = linalg.map { arith.subf } ins(%x, %y : tensor<8xf32>, tensor<8xf32>) outs(%e : tensor<8xf32>)
  %r = tensor.extract_slice %m[1] [3] [2] : tensor<8xf32> to tensor<3xf32>
  return %r : tensor<3xf32>
}
