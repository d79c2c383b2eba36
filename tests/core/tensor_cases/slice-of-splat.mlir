// A smaller fill.
// LEAVES: fill
// SIZES: 3
func.func @f(%c: f32, %n: index) -> tensor<?xf32> {
  %s = tensor.splat %c : tensor<8xf32>
  %r = tensor.extract_slice %s[1] [%n] [1] : tensor<8xf32> to tensor<?xf32>
  return %r : tensor<?xf32>
}
