// The slice may take any part of the source, or none.
// LEAVES: extract_slice pad
// SIZES: 0 2; 1 5; 8 2; 4 0
func.func @f(%x: tensor<5xf32>, %c: f32, %i: index, %n: index) -> tensor<?xf32> {
  %p = tensor.pad %x low[3] high[4] {
  ^bb0(%i0: index):
    tensor.yield %c : f32
  } : tensor<5xf32> to tensor<12xf32>
  %r = tensor.extract_slice %p[%i] [%n] [2] : tensor<12xf32> to tensor<?xf32>
  return %r : tensor<?xf32>
}
