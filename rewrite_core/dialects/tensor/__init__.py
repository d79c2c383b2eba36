"""The `tensor` dialect."""

from rewrite_core.dialects.bodies import TENSOR_YIELD
from rewrite_core.dialects.tensor import assembly, padding, shapes, slices

DEFINITIONS = (*shapes.DEFINITIONS, *slices.DEFINITIONS, *assembly.DEFINITIONS, *padding.DEFINITIONS, TENSOR_YIELD)
