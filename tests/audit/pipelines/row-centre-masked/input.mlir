#all = affine_map<(d0, d1) -> (d0, d1)>
#row = affine_map<(d0, d1) -> (d0)>
func.func @main(%x: tensor<?x12xf32>) -> tensor<?x12xf32> {
  %c0 = arith.constant 0 : index
  %lowest = arith.constant -1.0e+30 : f32
  %rows = tensor.dim %x, %c0 : tensor<?x12xf32>
  %column = tensor.empty(%rows) : tensor<?xf32>
  %init = linalg.fill ins(%lowest : f32) outs(%column : tensor<?xf32>) -> tensor<?xf32>
  %most = linalg.reduce ins(%x : tensor<?x12xf32>) outs(%init : tensor<?xf32>) dimensions = [1]
    (%in: f32, %acc: f32) {
      %m = arith.maximumf %in, %acc : f32
      linalg.yield %m : f32
    }
  %empty = tensor.empty(%rows) : tensor<?x12xf32>
  %centred = linalg.generic {indexing_maps = [#all, #row, #all], iterator_types = ["parallel", "parallel"]} ins(%x, %most : tensor<?x12xf32>, tensor<?xf32>) outs(%empty : tensor<?x12xf32>) {
  ^bb0(%in: f32, %m: f32, %out: f32):
    %d = arith.subf %in, %m : f32
    linalg.yield %d : f32
  } -> tensor<?x12xf32>
  %squared = linalg.mul ins(%centred, %centred : tensor<?x12xf32>, tensor<?x12xf32>) outs(%empty : tensor<?x12xf32>) -> tensor<?x12xf32>
  return %squared : tensor<?x12xf32>
}
