// The padding is defined inside the region.
// LEAVES: fill
func.func @f(%x: tensor<5xf32>) -> tensor<2xf32> {
  %p = tensor.pad %x low[2] high[2] {
  ^bb0(%i: index):
    %k = arith.constant 7.0 : f32
    tensor.yield %k : f32
  } : tensor<5xf32> to tensor<9xf32>
  %r = tensor.extract_slice %p[0] [2] [1] : tensor<9xf32> to tensor<2xf32>
  return %r : tensor<2xf32>
}
