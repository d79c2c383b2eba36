"""What a slice takes of one reassociation group, as `contiguity.py` finds it, and how that is put into words."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rewrite_core.algebra.conditions import (
    Condition,
    all_of,
)
from rewrite_core.algebra.geometry import Range, Shape, Window, as_integers, delinearize
from rewrite_core.algebra.index import Index
from rewrite_core.algebra.notation import (
    show,
    show_condition,
    show_list,
    show_shape,
)
from rewrite_core.algebra.outlook import Outlook
from rewrite_core.rewrite.trace import GroupStatus

BlamedSide = Literal["result", "source"]


class Need(NamedTuple):
    """A condition that is not known to hold, and the dim (counted within its group) that it is about."""

    side: BlamedSide
    dim: int
    condition: Condition
    outlook: Outlook


class GroupRuns(NamedTuple):
    number: Index
    length: Index
    stride: Index  # within a run
    second_start: Index
    first_gap: tuple[Index, Index] | None


@dataclass
class GroupSlice:
    number: int
    source_dims: tuple[int, ...]
    source_extents: Shape
    dims: tuple[int, ...]
    extents: Shape
    window: Window
    flat: Range = Range(0, 1)  # noqa: RUF009 - immutable
    source_window: Window = ()
    needs: list[Need] = field(default_factory=list)
    runs: GroupRuns | None = None
    arithmetic: list[str] = field(default_factory=list)
    may_end_early: bool = False

    @property
    def blame(self) -> Need | None:
        return next((need for need in self.needs if need.outlook.status == "fails"), next(iter(self.needs), None))

    @property
    def condition(self) -> Condition:
        return all_of(need.condition for need in self.needs)

    @property
    def status(self) -> GroupStatus:
        if self.blame:
            return "scattered" if self.blame.outlook.status == "fails" else "conditional"
        return "contiguous" if self.flat.stride == 1 or self.flat.size in (0, 1) else "strided"

    @property
    def summary(self) -> str:
        offset, size, stride = self.flat
        spaced = "" if stride == 1 or size in (0, 1) else f" with stride {show(stride)}"
        sizes = show_shape(part.size for part in self.window)
        if len(self.source_dims) > 1 and not (self.blame and self.blame.side == "result"):
            takes = f"takes {show(size)} from {show(offset)}{spaced} of {show_shape(self.source_extents)}"
        else:
            takes = f"takes {sizes} of {show_shape(self.extents)}"
        if self.blame:
            finding = self._obstacle(self.blame)
        elif len(self.source_dims) > 1:
            corner = show_list(part.offset for part in self.source_window)
            finding = f"a box of {show_shape(part.size for part in self.source_window)} at {corner}"
        else:
            finding = f"{self.status}, {show(size)} from {show(offset)}{spaced}"
        return f"group {self.number} {takes}: {finding}"

    def _obstacle(self, need: Need) -> str:
        if self.status == "conditional":
            rows_are_static = all(isinstance(extent, int) for extent in self.source_extents)
            in_source = "crosses a row" if rows_are_static else "fails"
            event = "leaves gaps" if need.side == "result" else in_source
            example = f"; {need.outlook.where(event)}" if need.outlook.counterexample else ""
            return f"applies if {show_condition(self.condition)}{example}"
        if need.side == "source":
            ends = [show_list(delinearize(index, self.source_extents)) for index in (self.flat.offset, self.flat.last)]
            row = f"a row of {show(self.source_extents[need.dim])} in dim {self.source_dims[need.dim]}"
            where = f"from {ends[0]} to {ends[1]} " if as_integers((*self.flat, *self.source_extents)) else ""
            return f"{where}it crosses the end of {row}, and does not take the same part of each row"
        if not self.runs:
            return "its source has rank 0, and no slice of that is empty or repeats"
        number, length, stride, second_start, gap = self.runs
        text = f"{show(number)} runs of {show(length)}"
        if stride != 1:
            expected = show(self.flat.offset + length * stride)
            text += f" with stride {show(stride)}, the second from {show(second_start)} and not {expected}"
        return text + (f", first gap at {show(gap[0])}..{show(gap[1])}" if gap else "")
