// The second is undefined for a buffer that is not aligned.
// VERDICT: unknown or different
func.func @f(%m: memref<?xf32>, %i: index) -> f32 {
  %r = memref.load %m[%i] : memref<?xf32>
  return %r : f32
}
// AFTER
func.func @f(%m: memref<?xf32>, %i: index) -> f32 {
  %r = memref.load %m[%i] {alignment = 64} : memref<?xf32>
  return %r : f32
}
