// Each element of the slice is the same one.
// LEAVES: extract_slice
func.func @f(%x: tensor<5xf32>, %c: f32) -> tensor<3xf32> {
  %p = tensor.pad %x low[2] high[2] {
  ^bb0(%i0: index):
    tensor.yield %c : f32
  } : tensor<5xf32> to tensor<9xf32>
  %r = tensor.extract_slice %p[3] [3] [0] : tensor<9xf32> to tensor<3xf32>
  return %r : tensor<3xf32>
}
