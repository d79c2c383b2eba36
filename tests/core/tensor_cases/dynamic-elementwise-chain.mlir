// The sizes are asked of the results, and the slice still reaches the arguments.
// LEAVES: extract_slice extract_slice add negf
// SIZES: 6 6 1 3; 6 6 2 0
func.func @f(%x: tensor<?x4xf32>, %y: tensor<?x4xf32>, %i: index, %n: index) -> tensor<?x4xf32> {
  %c0 = arith.constant 0 : index
  %a = linalg.add ins(%x, %y : tensor<?x4xf32>, tensor<?x4xf32>) outs(%x : tensor<?x4xf32>) -> tensor<?x4xf32>
  %d = tensor.dim %a, %c0 : tensor<?x4xf32>
  %e = tensor.empty(%d) : tensor<?x4xf32>
  %b = linalg.negf ins(%a : tensor<?x4xf32>) outs(%e : tensor<?x4xf32>) -> tensor<?x4xf32>
  %r = tensor.extract_slice %b[%i, 0] [%n, 4] [1, 1] : tensor<?x4xf32> to tensor<?x4xf32>
  return %r : tensor<?x4xf32>
}
