"""The `memref` dialect."""

from rewrite_core.dialects.memref import buffers, elements, symbols, views
from rewrite_core.dialects.reshapes import cast_op, collapse_op, dim_op, expand_op
from rewrite_core.dialects.slices import slice_op

DEFINITIONS = (
    slice_op("memref.subview", "memref"),
    expand_op("memref"),
    collapse_op("memref"),
    cast_op("memref"),
    dim_op("memref"),
    *elements.DEFINITIONS,
    *views.DEFINITIONS,
    *buffers.DEFINITIONS,
    *symbols.DEFINITIONS,
)
