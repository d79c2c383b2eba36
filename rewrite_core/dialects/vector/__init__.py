"""The `vector` dialect."""

from rewrite_core.dialects.common import terminator
from rewrite_core.dialects.vector import contraction, lanes, loads, masks, positions, reductions, shapes, transfers

DEFINITIONS = (
    *shapes.DEFINITIONS,
    *positions.DEFINITIONS,
    *lanes.DEFINITIONS,
    *masks.DEFINITIONS,
    *loads.DEFINITIONS,
    *transfers.DEFINITIONS,
    *reductions.DEFINITIONS,
    *contraction.DEFINITIONS,
    terminator("vector.yield"),
)
