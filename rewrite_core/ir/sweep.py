"""An op that goes through memory element by element, as a linalg op or a copy on memrefs does."""

from collections.abc import Iterator
from typing import NamedTuple

from rewrite_core.algebra.geometry import Shape
from rewrite_core.ir.primitives import Access, Load, Write, position


class Visit(NamedTuple):
    """The iteration `position(loops)` touches the element `at` of the access's view."""

    access: Access
    at: Shape


class Sweep(NamedTuple):
    """It stands between an op's loads and its writes, which say what the op does only if no two iterations meet.

    They meet where one writes a cell that another reads or writes. The result then depends on how the op is lowered,
    which is the same for ops of one `kind`. `updated` has, for each output, its load if the op reads it too.
    """

    kind: str
    sizes: Shape
    inputs: tuple[Visit, ...]
    outputs: tuple[Visit, ...]
    updated: tuple[Load | None, ...]

    def pairs(self) -> Iterator[tuple[Visit, Visit]]:
        """Each output with each operand that it must not meet. That is itself too, unless the last write may stay."""
        for number, output in enumerate(self.outputs):
            for other in (*self.inputs, *self.outputs[number + 1 :]):
                yield output, other
            loops = self.loops_of(output)
            if self.updated[number] or loops != sorted(loops):
                yield output, output

    def loops_of(self, output: Visit) -> list[int]:
        """The loops that index an output, in the order of its dims."""
        loops = position(len(self.sizes))
        return [loops.index(index) for index in output.at if index in loops]

    def only_copies(self, output: Visit, other: Visit) -> bool:
        """Whether the op writes nothing but the elements of `other`, unchanged and in their order."""
        write = output.access
        return isinstance(write, Write) and write.value is other.access and output.at == other.at
