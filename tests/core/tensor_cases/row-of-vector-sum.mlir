// Vectors too.
// LEAVES:
// SAYS: arith.addf .* : vector<4xf32>
func.func @f(%x: vector<3x4xf32>, %y: vector<3x4xf32>) -> vector<4xf32> {
  %s = arith.addf %x, %y : vector<3x4xf32>
  %r = vector.extract %s[1] : vector<4xf32> from vector<3x4xf32>
  return %r : vector<4xf32>
}
