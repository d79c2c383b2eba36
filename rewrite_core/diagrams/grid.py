"""Draws a value's elements. A row of cells is one dashed line, so a grid costs its rows plus its columns."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from rewrite_core.diagrams.canvas import LINE_HEIGHT, Canvas, text_width
from rewrite_core.diagrams.lattice import Axis

WIDTH, HEIGHT = 320, 230
SMALLEST_PITCH, LEGIBLE_PITCH, LARGEST_PITCH, NUMBERED_PITCH = 7, 10, 18, 20


def fitting_pitch(across: Axis, down: Axis) -> int:
    return max(SMALLEST_PITCH, min(LARGEST_PITCH, WIDTH // len(across.cells), HEIGHT // len(down.cells)))


@dataclass
class GridPainter:
    across: Axis
    down: Axis
    pitch: int

    def __post_init__(self) -> None:
        self.canvas = Canvas()
        self.lefts, self._column_elisions = self.across.place(self.pitch)
        self.tops, self._row_elisions = self.down.place(self.pitch)
        self.width, self.height = self.lefts[-1] + self.pitch, self.tops[-1] + self.pitch

    def fill(self, rows: Sequence[int], kind: str) -> None:
        """`rows` has a bit for each cell to fill."""
        tops_by_mask = defaultdict(list)
        for top, mask in zip(self.tops, rows, strict=True):
            tops_by_mask[mask].append(top)
        side = self.pitch - 1
        for mask, tops in tops_by_mask.items():
            if lefts := [left for bit, left in enumerate(self.lefts) if mask >> bit & 1]:
                ends = [*lefts[1:], self.width]
                dashes = " ".join(f"{side} {end - left - side}" for left, end in zip(lefts, ends, strict=True))
                outline = "".join(f"M{lefts[0]} {top + side / 2:g}H{lefts[-1] + side}" for top in tops)
                attributes = f' stroke-width="{side}" stroke-dasharray="{dashes}"'
                self.canvas.path(outline, f"cells {kind}", (0, 0, self.width, self.height), attributes)

    def number(self, rows: Sequence[int], number_of: Callable[[tuple[int, ...]], int | None]) -> None:
        """Writes a number in each cell that has one. `rows` has a bit for each cell that is filled dark."""
        dims, middle = [*self.across.dims, *self.down.dims], (self.pitch - 1) / 2
        for top, row, mask in zip(self.tops, self.down.cells, rows, strict=True):
            for bit, (left, column) in enumerate(zip(self.lefts, self.across.cells, strict=True)):
                element = tuple(index for _, index in sorted(zip(dims, column + row, strict=True)))
                if (found := number_of(element)) is not None:
                    self.canvas.text(left + middle, top + middle, str(found), "on-taken" if mask >> bit & 1 else "")

    def ring(self, element: Sequence[int]) -> None:
        column, row = (tuple(element[dim] for dim in axis.dims) for axis in (self.across, self.down))
        if column in self.across.cells and row in self.down.cells:
            x, y = self.lefts[self.across.cells.index(column)], self.tops[self.down.cells.index(row)]
            for kind in ("halo", "ring"):
                self.canvas.rect(x - 0.5, y - 0.5, self.pitch, self.pitch, kind)

    def label(self, colours: Mapping[int, str]) -> None:
        """Names each dim in its group's colour, and numbers the indices that there is room for."""
        for left in self._column_elisions:
            self.canvas.path(f"M{left - 0.5} 0V{self.height}", "line quiet elision")
        for top in self._row_elisions:
            self.canvas.path(f"M0 {top - 0.5}H{self.width}", "line quiet elision")
        for level, dim in enumerate(self.across.dims):
            y = -2 - LINE_HEIGHT * (len(self.across.dims) - level - 0.5)
            self.canvas.text(self.width + 6, y, f"d{dim}", f"{colours.get(dim, 'quiet')} strong", "start")
            free = -1.0
            for place, text in _first_cells(self.across, level):
                start = self.lefts[place] + max((self.pitch - 1 - text_width(text)) / 2, 0)
                end = start + text_width(text)
                if start > free and end <= self.width + 2:
                    self.canvas.text(start, y, text, "quiet", "start")
                    free = end + 3.5
        x = -5.0
        for level, dim in reversed(list(enumerate(self.down.dims))):
            self.canvas.text(x, self.height + 11, f"d{dim}", f"{colours.get(dim, 'quiet')} strong", "end")
            free, widest = -1, f"d{dim}"
            for place, text in _first_cells(self.down, level):
                if self.tops[place] > free:
                    self.canvas.text(x, self.tops[place] + self.pitch / 2, text, "quiet", "end")
                    free, widest = self.tops[place] + LINE_HEIGHT - 1, max(widest, text, key=len)
            x -= text_width(widest) + 5


def _first_cells(axis: Axis, level: int) -> list[tuple[int, str]]:
    """Where each index of a dim first appears."""
    places: dict[int, int] = {}
    for place, cell in enumerate(axis.cells):
        places.setdefault(cell[level], place)
    return [(place, str(index)) for index, place in places.items()]
