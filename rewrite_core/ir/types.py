"""Types as MLIR writes them. `None` stands for `?`."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import field, replace
from typing import Literal, NamedTuple

from rewrite_core.algebra.index import Index
from rewrite_core.records import record

Kind = Literal["tensor", "memref", "vector", "scalar"]
Static = int | None
_INTEGER = re.compile(r"[su]?i([1-9][0-9]{0,3})")


def static(index: Index) -> Static:
    return index if isinstance(index, int) else None


def times(left: Static, right: Static) -> Static:
    """A product as MLIR's types compute it: 0 absorbs even `?`."""
    return 0 if left == 0 or right == 0 else None if left is None or right is None else left * right


def show_static(number: Static) -> str:
    return "?" if number is None else str(number)


def show_dims(dims: Iterable[Static]) -> str:
    return "x".join(map(show_static, dims)) or "rank 0"


class Layout(NamedTuple):
    strides: tuple[Static, ...]
    offset: Static

    def __str__(self) -> str:
        offset = "" if self.offset == 0 else f", offset: {show_static(self.offset)}"
        return f"strided<[{', '.join(map(show_static, self.strides))}]{offset}>"


@record(eq=True, slots=True)
class Type:
    kind: Kind
    dims: tuple[Static, ...]
    element: str
    ranked: bool = True
    scalable: tuple[int, ...] = ()  # the dims of a vector that count in units of vscale
    layout: Layout | str | None = None  # None is the identity; text is a layout that has no strides
    attribute: str = ""  # a tensor's encoding or a memref's memory space, with aliases resolved
    layout_map: str = ""  # set when `layout` came from an affine map, which to MLIR is a different type
    attribute_spelling: str = field(default="", compare=False)
    spelling: str = field(default="", compare=False)  # the alias or affine map that the input used
    _text: str = field(default="", init=False, compare=False, repr=False)

    def __hash__(self) -> int:
        return hash((self.dims, self.element, self.layout))

    @property
    def rank(self) -> int:
        return len(self.dims)

    def reshaped(
        self, dims: Iterable[Static], layout: Layout | str | None = None, scalable: tuple[int, ...] = ()
    ) -> Type:
        kind = "vector" if self.kind == "scalar" else self.kind
        return Type(
            kind, tuple(dims), self.element, True, scalable, layout, self.attribute, "", self.attribute_spelling
        )

    def with_shape(self, shape: Iterable[Index]) -> Type:
        """For a primitive inside an op's meaning: a tensor, or a memref whose layout the type does not tell."""
        dims = tuple(map(static, shape))
        if self.kind == "memref":
            return Type("memref", dims, self.element, layout=Layout((None,) * len(dims), None))
        return Type("tensor", dims, self.element)

    def with_element(self, element: str) -> Type:
        return replace(self, element=element, spelling="")

    @property
    def integer_bits(self) -> int | None:
        """The width of the element type, if that is an integer or an index."""
        if self.element == "index":
            return 64
        found = _INTEGER.fullmatch(self.element)
        return int(found[1]) if found else None

    @property
    def is_signless(self) -> bool:
        """Whether the element type is an integer such as `i32`, and not `index`, `si32` or `ui32`."""
        return self.element.startswith("i") and self.element[1:].isdigit()

    @property
    def has_shaped_elements(self) -> bool:
        return self.element.startswith(("vector", "memref", "tensor"))

    @property
    def element_count(self) -> int:
        """Of a static shape, where `vscale` counts as 1."""
        return math.prod(size or 0 for size in self.dims)

    @property
    def numbers(self) -> tuple[Static, ...]:
        """The sizes, and then a memref's strides and offset if it has them."""
        layout = self.strided if self.kind == "memref" else None
        return (*self.dims, *layout.strides, layout.offset) if layout else self.dims

    def surely_differs(self, other: Type) -> bool:
        """An undefined alias could be anything, and another dialect's type may have several spellings."""
        if self == other or self.is_undefined_alias or other.is_undefined_alias:
            return False
        dialects = [type_.element.partition("<")[0] for type_ in (self, other) if type_.element.startswith(("!", "("))]
        if len(dialects) == 2 and dialects[0] == dialects[1]:
            return self.with_element("") != other.with_element("")
        return True

    @property
    def is_undefined_alias(self) -> bool:
        return self.kind == "scalar" and self.element.startswith("!") and "." not in self.element

    @property
    def scalar(self) -> Type:
        return Type("scalar", (), self.element)

    @property
    def has_identity_layout(self) -> bool:
        """LLVM asks this of the layout's affine map, so `strided<[1]>` counts and `strided<[4, 1]>` does not."""
        return self.layout is None or self.layout == Layout((1,), 0)

    @property
    def strided(self) -> Layout | None:
        """A ranked memref's strides and offset, if its layout has them."""
        if self.layout is not None:
            return self.layout if isinstance(self.layout, Layout) else None
        strides: list[Static] = []
        stride: Static = 1
        for size in reversed(self.dims):
            strides.append(stride)
            stride = times(stride, size or None)  # LLVM treats the strides above an empty dim as unknown
        return Layout(tuple(reversed(strides)), 0)

    def __str__(self) -> str:
        if not self._text:
            object.__setattr__(self, "_text", self._written())
        return self._text

    def _written(self) -> str:
        if self.spelling or self.kind == "scalar":
            return self.spelling or self.element
        dims = [f"[{n}]x" if d in self.scalable else f"{show_static(n)}x" for d, n in enumerate(self.dims)]
        layout = f", {self.layout}" if self.layout else ""
        attribute = f", {self.attribute_spelling or self.attribute}" if self.attribute else ""
        return f"{self.kind}<{''.join(dims) if self.ranked else '*x'}{self.element}{layout}{attribute}>"


def show_types(types: Iterable[Type]) -> str:
    return ", ".join(map(str, types)) or "nothing"


def types_differ(given: Sequence[Type], wanted: Sequence[Type]) -> bool:
    return len(given) != len(wanted) or any(map(Type.surely_differs, given, wanted))


INDEX = Type("scalar", (), "index")
BOOL = Type("scalar", (), "i1")
MEMORY = Type("scalar", (), "memory")  # of a state of memory, which no text names
