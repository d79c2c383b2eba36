"""The `linalg` dialect."""

from rewrite_core.dialects.bodies import LINALG_YIELD
from rewrite_core.dialects.linalg.generic import GENERIC, LOOP_INDEX, MAP, REDUCE
from rewrite_core.dialects.linalg.movement import BROADCAST, COPY, FILL, TRANSPOSE
from rewrite_core.dialects.linalg.named import NAMED
from rewrite_core.dialects.linalg.packing import OLD_PACK, OLD_UNPACK, PACK, UNPACK, Tiling
from rewrite_core.dialects.linalg.structure import Structure
from rewrite_core.dialects.linalg.structured import structure_of

DEFINITIONS = (
    GENERIC, MAP, REDUCE, LOOP_INDEX, LINALG_YIELD, TRANSPOSE, BROADCAST, FILL, COPY, PACK, UNPACK, OLD_PACK,
    OLD_UNPACK, *NAMED,
)  # fmt: skip

__all__ = ["DEFINITIONS", "Structure", "Tiling", "structure_of"]
