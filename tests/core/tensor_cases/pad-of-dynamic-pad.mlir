// The amounts add up.
// LEAVES: pad
// SIZES: 5 2 3
func.func @f(%x: tensor<?xf32>, %c: f32, %a: index, %b: index) -> tensor<?xf32> {
  %p = tensor.pad %x low[2] high[1] {
  ^bb0(%i0: index):
    tensor.yield %c : f32
  } : tensor<?xf32> to tensor<?xf32>
  %r = tensor.pad %p low[3] high[4] {
  ^bb0(%i0: index):
    tensor.yield %c : f32
  } : tensor<?xf32> to tensor<?xf32>
  return %r : tensor<?xf32>
}
