// The amounts of padding are arguments.
// LEAVES: extract_slice pad
// SIZES: 2 3 0; 6 0 1; 0 5 4
func.func @f(%x: tensor<5xf32>, %c: f32, %l: index, %h: index, %i: index) -> tensor<4xf32> {
  %p = tensor.pad %x low[%l] high[%h] {
  ^bb0(%i0: index):
    tensor.yield %c : f32
  } : tensor<5xf32> to tensor<?xf32>
  %r = tensor.extract_slice %p[%i] [4] [1] : tensor<?xf32> to tensor<4xf32>
  return %r : tensor<4xf32>
}
