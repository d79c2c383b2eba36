"""An SVG drawing that sizes itself to what is drawn, and keeps its labels apart."""

import functools
import re
import textwrap
import unicodedata
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Literal

Anchor = Literal["start", "middle", "end"]
Box = tuple[float, float, float, float]

# Labels are 11px monospace, so their size is known without a font.
CHARACTER_WIDTH = 6.7
LINE_HEIGHT = 14
MARGIN = 3
GROUP_COLOURS = 6
STYLES = Path(__file__).parent / "styles"
_LEFT_OF_ANCHOR = {"start": 0, "middle": 0.5, "end": 1}


def group_class(number: int) -> str:
    return f"g{number % GROUP_COLOURS:d}"


def text_width(text: str) -> float:
    wide = 0 if text.isascii() else sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    return (len(text) + wide) * CHARACTER_WIDTH


def shorten(text: str, most: int) -> str:
    """Keeps both ends, since names and types that start alike often differ at the end."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[len(text) - (most - 1) // 2 :]}"


def wrap(text: str, most: int) -> list[str]:
    """Breaks only between words, because a number or a formula must be shown whole."""
    return textwrap.wrap(text, most, break_long_words=False, break_on_hyphens=False)


def _as_xml(text: str) -> str:
    """XML has no way to write most control characters."""
    return escape(text if text.isprintable() else "".join(c if c.isprintable() else "?" for c in text))


@functools.cache
def _portable_styles() -> str:
    """The page's diagram styles with the light colours written in, for viewers that know no CSS variables."""
    colours = dict(re.findall(r"(--[\w-]+): light-dark\((#\w+),", (STYLES / "palette.css").read_text("utf-8")))
    return re.sub(r"var\((--[\w-]+)\)", lambda use: colours[use[1]], (STYLES / "diagram.css").read_text("utf-8"))


@dataclass(frozen=True)
class Diagram:
    description: str
    left: int
    top: int
    width: int
    height: int
    body: str

    def _svg(self, attributes: str, head: str = "") -> str:
        size = (
            f'width="{self.width}" height="{self.height}" viewBox="{self.left} {self.top} {self.width} {self.height}"'
        )
        return f'<svg class="diagram" role="img" {size} {attributes}>{head}{self.body}</svg>'

    @property
    def inline(self) -> str:
        return self._svg(f'aria-label="{_as_xml(self.description)}"')

    @property
    def standalone(self) -> str:
        paper = f'<rect class="paper" x="{self.left}" y="{self.top}" width="100%" height="100%"/>'
        head = f"<title>{_as_xml(self.description)}</title><style>{_portable_styles()}</style>{paper}"
        return self._svg('xmlns="http://www.w3.org/2000/svg"', head) + "\n"


class Canvas:
    def __init__(self) -> None:
        self._parts: list[str] = []
        self._labels: list[Box] = []
        self._boxes: list[Box] = []

    def rect(self, x: float, y: float, width: float, height: float, kind: str) -> None:
        self._parts.append(f'<rect class="{kind}" x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" rx="2"/>')
        self._boxes.append((x, y, x + width, y + height))

    def path(self, outline: str, kind: str, bounds: Box | None = None, attributes: str = "") -> None:
        """`bounds` is needed only where the path reaches past everything else."""
        self._parts.append(f'<path class="{kind}" d="{outline}"{attributes}/>')
        if bounds:
            self._boxes.append(bounds)

    def text(self, x: float, y: float, text: str, kind: str = "", anchor: Anchor = "middle") -> None:
        """`y` is the middle of the line."""
        self._parts.append(f'<text class="{anchor} {kind}" x="{x:g}" y="{y + 4:g}">{_as_xml(text)}</text>')
        self._labels.append(_label_box(x, y, text, anchor))

    def has_room(self, x: float, y: float, text: str, anchor: Anchor = "middle") -> bool:
        left, top, right, bottom = _label_box(x, y, text, anchor)
        return not any(b < bottom and top < d and a < right + 3 and left - 3 < c for a, b, c, d in self._labels)

    def text_if_room(self, x: float, y: float, text: str, kind: str = "", anchor: Anchor = "middle") -> None:
        if self.has_room(x, y, text, anchor):
            self.text(x, y, text, kind, anchor)

    def stacked_text(self, x: float, y: float, text: str, kind: str, direction: int) -> None:
        """Moves up (-1) or down (1) by whole lines until there is room."""
        while not self.has_room(x, y, text):
            y += direction * LINE_HEIGHT
        self.text(x, y, text, kind)

    def finish(self, description: str) -> Diagram:
        lefts, tops, rights, bottoms = zip(*self._boxes, *self._labels, strict=True)
        left, top = int(min(lefts)) - MARGIN, int(min(tops)) - MARGIN
        width, height = int(max(rights)) + MARGIN - left, int(max(bottoms)) + MARGIN - top
        return Diagram(description, left, top, width, height, "".join(self._parts))


def _label_box(x: float, y: float, text: str, anchor: Anchor) -> Box:
    width = text_width(text)
    left = x - width * _LEFT_OF_ANCHOR[anchor]
    return left, y - LINE_HEIGHT / 2, left + width, y + LINE_HEIGHT / 2
