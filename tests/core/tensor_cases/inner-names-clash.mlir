// The body's names mean other things where the new op stands.
// LEAVES: extract_slice generic
// SIZES: 1 1
// SAYS: (?s)\{kept\}|kept\}.*fastmath<nnan>
func.func @f(%x: tensor<8xf32>, %i: index, %k: index) -> tensor<3xf32> {
  %e = tensor.empty() : tensor<8xf32>
  %y = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%x : tensor<8xf32>) outs(%e : tensor<8xf32>) attrs = {kept} {
  ^bb0(%in: f32, %out: f32):
    %0 = linalg.index 0 : index
    %1 = arith.index_cast %0 : index to i32
    %2 = arith.sitofp %1 : i32 to f32
    %3 = arith.mulf %in, %2 fastmath<nnan> : f32
    linalg.yield %3 : f32
  } -> tensor<8xf32>
  %0 = arith.addi %i, %i : index
  %in = arith.addi %0, %i : index
  %shifted = arith.addi %k, %k : index
  %r = tensor.extract_slice %y[%in] [3] [%shifted] : tensor<8xf32> to tensor<3xf32>
  return %r : tensor<3xf32>
}
