// The tile does not depend on the inner loop.
// LEAVES: exp extract_slice
// SAYS: computed again for each %j
func.func @f(%x: tensor<8x6xf32>, %o: tensor<8x12xf32>) -> tensor<8x12xf32> {
  %e = tensor.empty() : tensor<8x6xf32>
  %y = linalg.exp ins(%x : tensor<8x6xf32>) outs(%e : tensor<8x6xf32>) -> tensor<8x6xf32>
  %r = scf.forall (%i, %j) = (0, 0) to (8, 12) step (2, 6) shared_outs(%acc = %o) -> (tensor<8x12xf32>) {
    %s = tensor.extract_slice %y[%i, 0] [2, 6] [1, 1] : tensor<8x6xf32> to tensor<2x6xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s into %acc[%i, %j] [2, 6] [1, 1] : tensor<2x6xf32> into tensor<8x12xf32>
    }
  }
  return %r : tensor<8x12xf32>
}
