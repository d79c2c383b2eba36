#map = affine_map<(d0) -> (d0 * 64)>
!tile = tensor<1x64xf16>
util.func public @dispatch(%arg0: !hal.buffer_view, %init: tensor<8x64xf16>) -> tensor<8x64xf16> {
  %0 = hal.tensor.import %arg0 "input" : !hal.buffer_view -> tensor<512xf16>
  %rows = tensor.expand_shape %0 [[0, 1]] output_shape [8, 64] : tensor<512xf16> into tensor<8x64xf16>
  %1 = scf.forall (%i) in (8) shared_outs(%out = %init) -> (tensor<8x64xf16>) {
    %tile = tensor.extract_slice %rows[%i, 0] [1, 64] [1, 1] : tensor<8x64xf16> to !tile
    %2 = iree_codegen.ukernel.generic "scale" ins(%tile : !tile) -> !tile
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %2 into %out[%i, 0] [1, 64] [1, 1] : !tile into tensor<8x64xf16>
    }
  } {mapping = [#iree_codegen.workgroup_mapping<x>]}
  util.return %1 : tensor<8x64xf16>
}
