"""The identity of an SSA value."""

from rewrite_core.records import record

UNNAMED = "%?"  # the name of a value that the text does not define


@record(eq=False, slots=True)
class Site:
    """A name and the offset in the text where it is defined. It outlives rewrites of the op that defines it."""

    name: str
    position: int
