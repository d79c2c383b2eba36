// A pad that adds nothing goes.
// LEAVES:
func.func @f(%x: tensor<4xf32>, %c: f32) -> tensor<4xf32> {
  %r = tensor.pad %x low[0] high[0] {
  ^bb0(%i0: index):
    tensor.yield %c : f32
  } : tensor<4xf32> to tensor<4xf32>
  return %r : tensor<4xf32>
}
