// Trap: the cast hides that rows start 7 apart, so the collapse verifies only behind it.
// Must not be rewritten to a collapse of %buf.
func.func @collapse_of_cast_hides_padding(%buf: memref<3x5xi32, strided<[7, 1]>>) -> memref<15xi32, strided<[1]>> {
  %loose = memref.cast %buf : memref<3x5xi32, strided<[7, 1]>> to memref<3x5xi32, strided<[?, 1]>>
  %flat = memref.collapse_shape %loose [[0, 1]] : memref<3x5xi32, strided<[?, 1]>> into memref<15xi32, strided<[1]>>
  return %flat : memref<15xi32, strided<[1]>>
}
