"""Op names: their older spellings, and telling a misspelt modelled op from another op."""

import difflib

from rewrite_core.syntax.fields import FORMATS
from rewrite_core.syntax.index_ops import READERS

OLD_NAMES = {
    "linalg.tensor_expand_shape": "tensor.expand_shape",
    "linalg.tensor_collapse_shape": "tensor.collapse_shape",
    "constant": "arith.constant",
    "addi": "arith.addi",
    "subi": "arith.subi",
    "muli": "arith.muli",
    "divi_signed": "arith.divsi",
    "divi_unsigned": "arith.divui",
    "remi_signed": "arith.remsi",
    "remi_unsigned": "arith.remui",
    "floordivi_signed": "arith.floordivsi",
    "ceildivi_signed": "arith.ceildivsi",
}
# The ops of LLVM 13 to 22 that are not modelled, in the dialects where a slip of the hand is worth reporting.
_OTHER_OPS = {
    "tensor": "bitcast concat extract from_elements gather generate insert pack pad parallel_insert_slice rank scatter "
    "splat unpack yield",
    "memref": "alloc alloca alloca_scope alloca_scope.return assume_alignment atomic_rmw atomic_yield buffer_cast "
    "clone copy dealloc distinct_objects dma_start dma_wait extract_aligned_pointer_as_index extract_strided_metadata "
    "generic_atomic_rmw get_global global load memory_space_cast prefetch rank realloc reinterpret_cast reshape store "
    "tensor_load tensor_store transpose view",
    "vector": "bitcast compressstore constant_mask contract create_mask deinterleave expandload extract_map "
    "extractelement flat_transpose fma from_elements gather insert_map insert_strided_slice insertelement interleave "
    "load mask maskedload maskedstore matrix_multiply multi_reduction outerproduct print reduction reshape "
    "scalable.extract scalable.insert scan scatter shuffle splat step store to_elements transfer_read transfer_write "
    "type_cast warp_execute_on_lane_0 yield",
    "affine": "dma_start dma_wait for if load parallel prefetch store vector_load vector_store yield",
}
_KNOWN = {f"{dialect}.{op}" for dialect, ops in _OTHER_OPS.items() for op in ops.split()}
_MODELLED = [name for name in (*FORMATS, *READERS) if not name.startswith(("arith.", "ub."))]
_SAME_OP_ELSEWHERE = {"memref.extract_slice": "memref.subview", "tensor.subview": "tensor.extract_slice"}


def near_miss(name: str) -> str | None:
    """The modelled op that an unknown name was probably meant to be."""
    dialect, _, op = name.partition(".")
    if name in _KNOWN or len(name) > 2 * max(map(len, _MODELLED)):
        return None
    if name in _SAME_OP_ELSEWHERE:
        return _SAME_OP_ELSEWHERE[name]
    if dialect in _OTHER_OPS:
        ops = [modelled.partition(".")[2] for modelled in _MODELLED if modelled.startswith(dialect)]
        return next((f"{dialect}.{close}" for close in difflib.get_close_matches(op.lower(), ops, 1, 0.65)), None)
    dialects = [modelled.partition(".")[0] for modelled in _MODELLED if modelled.endswith(f".{op or name}")]
    if not op:
        return f"{dialects[0]}.{name}" if dialects and "_" in name else None
    similar = [other for other in dialects if abs(len(other) - len(dialect)) <= 1]
    return next((f"{close}.{op}" for close in difflib.get_close_matches(dialect.lower(), similar, 1, 0.8)), None)
