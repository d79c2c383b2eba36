"""A range of flat indices or addresses as a row of cells, with labelled spans and elisions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from rewrite_core.diagrams.canvas import Canvas, text_width
from rewrite_core.diagrams.ticks import pick_ticks

WIDTH = 460
CELL_HEIGHT = 20
ELISION_WIDTH = 22
ROW_SPACING = 5
MOST_DIGITS_IN_A_CELL = 3
MOST_TICKS_WHEN_ELIDED = 16


@dataclass(frozen=True)
class Span:
    """A "run" has every index taken, a "gap" has none, and "spaced" has some."""

    first: int
    last: int
    label: str
    kind: Literal["run", "spaced", "gap"]

    def covers(self, first: int, last: int) -> bool:
        return self.first <= first and last <= self.last


@dataclass(frozen=True)
class Strip:
    indices: range
    taken: Callable[[int], bool]
    colour: str
    spans: Sequence[Span] = ()
    row: int = 0  # cells are set apart at multiples of this
    crossing: int | None = None  # the start of a row that the slice should not have run into
    landmarks: Sequence[int] = ()

    @property
    def digits(self) -> int:
        return max(len(str(self.indices[0])), len(str(self.indices[-1])))

    @property
    def cell_width(self) -> int:
        return 26 if self.digits == MOST_DIGITS_IN_A_CELL else 19

    def draw_cell(self, canvas: Canvas, x: float, y: float, index: int, height: int = CELL_HEIGHT) -> None:
        taken = self.taken(index)
        in_gap = not taken and any(span.kind == "gap" and span.covers(index, index) for span in self.spans)
        kind = f"taken {self.colour}" if taken else "gap" if in_gap else "cell"
        canvas.rect(x, y, self.cell_width - 1, height - 1, kind)
        if self.digits <= MOST_DIGITS_IN_A_CELL:
            ink = "on-taken" if taken else "bad" if in_gap else "quiet"
            canvas.text(x + (self.cell_width - 1) / 2, y + (height - 1) / 2, str(index), ink)

    def draw(self, canvas: Canvas) -> None:
        lefts, right = self._draw_cells(canvas)
        for span in self.spans:
            self._draw_span(canvas, span, lefts[span.first], lefts[span.last] + self.cell_width - 1, right)
        if self.crossing in lefts:
            x = lefts[self.crossing] - (ROW_SPACING + 1) / 2
            canvas.path(f"M{x:g} -2V{CELL_HEIGHT + 7}", "line bad thick")
            canvas.stacked_text(x, CELL_HEIGHT + 15, f"a new row starts at {self.crossing}", "bad strong", 1)
        if self.digits > MOST_DIGITS_IN_A_CELL:
            canvas.text_if_room(0, CELL_HEIGHT + 15, str(self.indices[0]), "quiet", "start")
            canvas.text_if_room(right, CELL_HEIGHT + 15, str(self.indices[-1]), "quiet", "end")

    def _draw_cells(self, canvas: Canvas) -> tuple[dict[int, int], int]:
        ends = [end for span in self.spans for end in (span.first, span.last)]
        crossing = [] if self.crossing is None else [self.crossing, self.crossing - 1]
        fit = WIDTH // self.cell_width
        most = fit if self.indices.stop - self.indices.start <= fit else MOST_TICKS_WHEN_ELIDED
        lefts: dict[int, int] = {}
        x, following = 0, self.indices.start
        for index in pick_ticks(self.indices, [*ends, *crossing, *self.landmarks], most):
            if index > following:
                self._draw_elision(canvas, x, following, index - 1)
                x += ELISION_WIDTH
            elif lefts and ((self.row > 1 and index % self.row == 0) or index == self.crossing):
                x += ROW_SPACING
            self.draw_cell(canvas, x, 0, index)
            lefts[index], x, following = x, x + self.cell_width, index + 1
        return lefts, x - 1

    def _draw_elision(self, canvas: Canvas, x: int, first: int, last: int) -> None:
        kind = next((span.kind for span in self.spans if span.covers(first, last)), "spaced")
        if kind != "spaced":
            canvas.rect(x, 0, ELISION_WIDTH - 1, CELL_HEIGHT - 1, f"taken {self.colour}" if kind == "run" else "gap")
        canvas.text(x + ELISION_WIDTH / 2, CELL_HEIGHT / 2 - 3, "…", "on-taken" if kind == "run" else "quiet")

    def _draw_span(self, canvas: Canvas, span: Span, left: int, right: int, strip_end: int) -> None:
        direction, edge, ink = (1, CELL_HEIGHT + 2, "bad") if span.kind == "gap" else (-1, -3, self.colour)
        canvas.path(f"M{left} {edge}v{4 * direction}H{right}v{-4 * direction}", f"line {ink}")
        half = text_width(span.label) / 2
        centre = max(half, min((left + right) / 2, strip_end - half))
        canvas.stacked_text(centre, edge + 13 * direction, span.label, f"{ink} strong", direction)


def show_span(first: int, last: int) -> str:
    return str(first) if first == last else f"{first}..{last}"


def span_between(start: int, end: int, label: str, stride: int) -> Span:
    return Span(min(start, end), max(start, end), label, "run" if abs(stride) <= 1 or start == end else "spaced")


def gap_span(first: int, last: int, name: str) -> Span:
    return Span(first, last, f"{name}: {show_span(first, last)}", "gap")


def first_two_runs(first: int, second: int, count: int, length: int, stride: int) -> list[Span]:
    """Of `count` runs, which start at `first`, `second` and so on."""
    reach = (length - 1) * stride
    return [
        span_between(first, first + reach, "run 1", stride),
        span_between(second, second + reach, f"run 2 of {count}" if count > 2 else "run 2", stride),
    ]


def is_in_run(index: int, start: int, length: int, stride: int) -> bool:
    if not stride:
        return length > 0 and index == start
    return index in range(start, start + length * stride, stride)
