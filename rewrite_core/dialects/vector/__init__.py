"""The `vector` dialect."""

from rewrite_core.dialects.common import terminator
from rewrite_core.dialects.vector import positions, shapes

DEFINITIONS = (*shapes.DEFINITIONS, *positions.DEFINITIONS, terminator("vector.yield"))
