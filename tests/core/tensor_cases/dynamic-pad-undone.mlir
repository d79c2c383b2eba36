// The slice takes the source back, whatever its size.
// LEAVES: transpose
// SIZES: 5
func.func @f(%x: tensor<?x4xf32>, %c: f32) -> tensor<4x?xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?x4xf32>
  %p = tensor.pad %x low[2, 0] high[3, 0] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %c : f32
  } : tensor<?x4xf32> to tensor<?x4xf32>
  %m = tensor.dim %p, %c0 : tensor<?x4xf32>
  %e = tensor.empty(%m) : tensor<4x?xf32>
  %t = linalg.transpose ins(%p : tensor<?x4xf32>) outs(%e : tensor<4x?xf32>) permutation = [1, 0]
  %r = tensor.extract_slice %t[0, 2] [4, %n] [1, 1] : tensor<4x?xf32> to tensor<4x?xf32>
  return %r : tensor<4x?xf32>
}
