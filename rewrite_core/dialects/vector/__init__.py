"""The `vector` dialect."""

from rewrite_core.dialects.formats import terminator
from rewrite_core.dialects.vector import (
    contraction,
    lanes,
    loads,
    masks,
    positions,
    reductions,
    shapes,
    strided,
    transfers,
)

DEFINITIONS = (
    *shapes.DEFINITIONS,
    *positions.DEFINITIONS,
    *strided.DEFINITIONS,
    *lanes.DEFINITIONS,
    *masks.DEFINITIONS,
    *loads.DEFINITIONS,
    *transfers.DEFINITIONS,
    *reductions.DEFINITIONS,
    *contraction.DEFINITIONS,
    terminator("vector.yield"),
)
