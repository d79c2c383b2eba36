"""The `tensor` dialect."""

from rewrite_core.dialects.common import terminator
from rewrite_core.dialects.tensor import shapes, slices

DEFINITIONS = (*shapes.DEFINITIONS, *slices.DEFINITIONS, terminator("tensor.yield"))
