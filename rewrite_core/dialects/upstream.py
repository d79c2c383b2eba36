"""What is known of ops from their names alone: older spellings, and the effects of those without a definition."""

from rewrite_core.ir.operation import Effects
from rewrite_core.syntax.op_names import OLD_NAMES

# Each with today's name, and the last version of LLVM that prints it so.
OTHER_SPELLINGS: dict[str, tuple[str, int]] = {
    "module": ("builtin.module", 99),
    "return": ("func.return", 99),
    "call": ("func.call", 99),
    "constant": ("arith.constant", 99),  # also func.constant, which the format tells apart
    "unrealized_conversion_cast": ("builtin.unrealized_conversion_cast", 99),
    **OLD_NAMES,
}
# Ops that start a line without a result, and have no dot.
BARE_OPS = frozenset(("call_indirect", "assert", "br", "cond_br", "switch", "yield", "store", "dealloc"))


def _named(table: dict[str, str]) -> frozenset[str]:
    return frozenset(f"{dialect}.{op}" for dialect, ops in table.items() for op in ops.split())


# The ops of LLVM 13 to 22 in the dialects where a slip of the hand is worth reporting, defined here or not.
WATCHED_DIALECTS = {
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
KNOWN_OPS = _named(WATCHED_DIALECTS)

_PURE_DIALECTS = ("arith", "math", "complex")
_PURE = _named(
    {
        "builtin": "unrealized_conversion_cast",
        "tensor": "bitcast gather rank scatter",
        "memref": "extract_aligned_pointer_as_index rank view",
        "vector": "bitcast deinterleave extractelement flat_transpose insertelement interleave matrix_multiply "
        "scalable.extract scalable.insert scan splat type_cast",
        "gpu": "block_dim block_id global_id grid_dim lane_id num_subgroups subgroup_id subgroup_size thread_id",
    }
)
_READS = _named({"vector": "expandload gather", "affine": "vector_load", "memref": "reshape"})
_WRITES = _named(
    {
        "vector": "compressstore scatter",
        "affine": "vector_store",
        "memref": "atomic_rmw realloc",
    }
)


def effects_of(name: str) -> Effects:
    """Of an op that has no definition. Every answer errs on the careful side."""
    if name in _PURE or name.partition(".")[0] in _PURE_DIALECTS:
        return "pure"
    if name in _READS:
        return "reads"
    return "writes" if name in _WRITES else "any"
