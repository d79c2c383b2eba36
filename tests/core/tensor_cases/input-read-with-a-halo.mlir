// The input's index is a sum of loops.
// LEAVES: extract_slice generic
// SIZES: 0; 4
func.func @f(%x: tensor<16xf32>, %i: index) -> tensor<2x3xf32> {
  %e = tensor.empty() : tensor<6x4xf32>
  %y = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0 * 2 + d1 + 1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%x : tensor<16xf32>) outs(%e : tensor<6x4xf32>) {
  ^bb0(%in: f32, %out: f32):
    %n = arith.negf %in : f32
    linalg.yield %n : f32
  } -> tensor<6x4xf32>
  %r = tensor.extract_slice %y[%i, 1] [2, 3] [1, 1] : tensor<6x4xf32> to tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
