// New ops are written in generic form too.
// LEAVES: extract_slice pad
// SAYS: "tensor.pad"
func.func @f(%x: tensor<5xf32>, %c: f32) -> tensor<3xf32> {
  %p = "tensor.pad"(%x) <{operandSegmentSizes = array<i32: 1, 0, 0>, static_high = array<i64: 2>, static_low = array<i64: 2>}> ({
  ^bb0(%i: index):
    "tensor.yield"(%c) : (f32) -> ()
  }) : (tensor<5xf32>) -> tensor<9xf32>
  %r = "tensor.extract_slice"(%p) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 1>, static_sizes = array<i64: 3>, static_strides = array<i64: 1>}> : (tensor<9xf32>) -> tensor<3xf32>
  return %r : tensor<3xf32>
}
