"""The closed set of primitives. An op's meaning is an expression over them, and the prover knows nothing else."""

from rewrite_core.ir.primitives.compute import (
    Apply,
    Dim,
    Number,
    Partial,
    Reduce,
    ScalarFunction,
    Select,
    formula_at,
    literal_at,
)
from rewrite_core.ir.primitives.maps import Gather, Tabulate, gather, placed, position
from rewrite_core.ir.primitives.memory import Access, Allocation, Clobber, Load, View, Write, address_of, buffer_of
from rewrite_core.ir.primitives.movement import (
    Broadcast,
    Derived,
    Insert,
    Slice,
    Transpose,
    Windowed,
    in_bounds,
    stays_in_order,
)
from rewrite_core.ir.primitives.reshapes import Cast, Collapse, Expand, Reshape, ShapeCast, TensorReshape
from rewrite_core.ir.primitives.sources import Constant, Empty, Poison, Unknown
from rewrite_core.ir.primitives.value import Addressing, Choice, Element, Read, Requirement, Value, follow, origin

__all__ = [
    "Access", "Addressing", "Allocation", "Apply", "Broadcast", "Cast", "Choice", "Clobber", "Collapse", "Constant",
    "Derived", "Dim", "Element", "Empty", "Expand", "Gather", "Insert", "Load", "Number", "Partial", "Poison", "Read",
    "Reduce", "Requirement", "Reshape", "ScalarFunction", "Select", "ShapeCast", "Slice", "Tabulate", "TensorReshape",
    "Transpose", "Unknown", "Value", "View", "Windowed", "Write", "address_of", "buffer_of", "follow", "formula_at",
    "gather", "in_bounds", "literal_at", "origin", "placed", "position", "stays_in_order",
]  # fmt: skip
