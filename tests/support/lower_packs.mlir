// LLVM 22 cannot bufferize linalg.pack and linalg.unpack, so they become pads, reshapes and transposes first.
!any = !transform.any_op
!pack = !transform.op<"linalg.pack">
!unpack = !transform.op<"linalg.unpack">
!transpose = !transform.op<"linalg.transpose">
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%module: !any {transform.readonly}) {
    %unpack = transform.structured.match ops{["linalg.unpack"]} in %module : (!any) -> !unpack
    %empty, %transposed, %collapsed, %slice = transform.structured.lower_unpack %unpack
        {lowerUnpadLikeWithExtractSlice = false} : (!unpack)
        -> (!transform.op<"tensor.empty">, !transpose, !transform.op<"tensor.collapse_shape">, !transform.op<"tensor.extract_slice">)
    %pack = transform.structured.match ops{["linalg.pack"]} in %module : (!any) -> !pack
    %padded, %expanded, %tiled = transform.structured.lower_pack %pack {lowerPadLikeWithInsertSlice = false} : (!pack)
        -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transpose)
    transform.yield
  }
}
