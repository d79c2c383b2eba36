"""Programs that the prover cannot relate."""

from pathlib import Path

WRONG = sorted((Path(__file__).parent.parent / "cases" / "movement").glob("*.wrong.mlir"))
MATRIX = "tensor<?x?xf32>"
MATMUL = f"""func.func @f(%a: {MATRIX}, %b: {MATRIX}, %c: {MATRIX}) -> {MATRIX} {{
  %r = linalg.matmul ins(%a, %b : {MATRIX}, {MATRIX}) outs(%c : {MATRIX}) -> {MATRIX}
  return %r : {MATRIX}
}}"""
TILED_MATMUL = f"""func.func @f(%a: {MATRIX}, %b: {MATRIX}, %c: {MATRIX}) -> {MATRIX} {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %m = tensor.dim %a, %c0 : {MATRIX}
  %depth = tensor.dim %a, %c1 : {MATRIX}
  %n = tensor.dim %b, %c1 : {MATRIX}
  %r = scf.for %j = %c0 to %n step %c8 iter_args(%outer = %c) -> ({MATRIX}) {{
    %s = scf.for %k = %c0 to %depth step %c8 iter_args(%inner = %outer) -> ({MATRIX}) {{
      %width = affine.min affine_map<(d0)[s0] -> (8, s0 - d0)>(%j)[%n]
      %part = affine.min affine_map<(d0)[s0] -> (8, s0 - d0)>(%k)[%depth]
      %x = tensor.extract_slice %a[0, %k] [%m, %part] [1, 1] : {MATRIX} to {MATRIX}
      %y = tensor.extract_slice %b[%k, %j] [%part, %width] [1, 1] : {MATRIX} to {MATRIX}
      %z = tensor.extract_slice %inner[0, %j] [%m, %width] [1, 1] : {MATRIX} to {MATRIX}
      %t = linalg.matmul ins(%x, %y : {MATRIX}, {MATRIX}) outs(%z : {MATRIX}) -> {MATRIX}
      %u = tensor.insert_slice %t into %inner[0, %j] [%m, %width] [1, 1] : {MATRIX} into {MATRIX}
      scf.yield %u : {MATRIX}
    }}
    scf.yield %s : {MATRIX}
  }}
  return %r : {MATRIX}
}}"""
FILLED = """func.func @f(%m: memref<6xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = arith.constant 6 : index
  %x = arith.constant 9.5 : f32
  scf.for %i = %c0 to %end step %c1 {
    memref.store %x, %m[%i] : memref<6xf32>
  }
  return
}"""
