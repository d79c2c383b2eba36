// A slice of the source copies nothing, so it moves despite the other user.
// LEAVES: pad extract_slice
// SAYS: extract_slice %x\[1\]
func.func @f(%x: tensor<5xf32>, %c: f32) -> (tensor<3xf32>, tensor<9xf32>) {
  %p = tensor.pad %x low[2] high[2] {
  ^bb0(%i0: index):
    tensor.yield %c : f32
  } : tensor<5xf32> to tensor<9xf32>
  %r = tensor.extract_slice %p[3] [3] [1] : tensor<9xf32> to tensor<3xf32>
  return %r, %p : tensor<3xf32>, tensor<9xf32>
}
