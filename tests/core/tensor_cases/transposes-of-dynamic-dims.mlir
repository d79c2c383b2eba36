// Two transposes undo each other.
// LEAVES:
// SIZES: 2 3 3 2 2 3
func.func @f(%x: tensor<?x?xf32>, %d: tensor<?x?xf32>, %e: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %t = linalg.transpose ins(%x : tensor<?x?xf32>) outs(%d : tensor<?x?xf32>) permutation = [1, 0]
  %r = linalg.transpose ins(%t : tensor<?x?xf32>) outs(%e : tensor<?x?xf32>) permutation = [1, 0]
  return %r : tensor<?x?xf32>
}
