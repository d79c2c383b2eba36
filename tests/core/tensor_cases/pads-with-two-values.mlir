// Two pads with different values stay two.
// LEAVES: pad pad
func.func @f(%x: tensor<3x4xf32>, %c: f32, %d: f32) -> tensor<6x7xf32> {
  %p = tensor.pad %x low[1, 0] high[0, 2] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %c : f32
  } : tensor<3x4xf32> to tensor<4x6xf32>
  %r = tensor.pad %p low[0, 1] high[2, 0] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %d : f32
  } : tensor<4x6xf32> to tensor<6x7xf32>
  return %r : tensor<6x7xf32>
}
