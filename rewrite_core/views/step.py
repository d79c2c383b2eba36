"""One step of an expression while it is worked out, and the arguments that ops have in common."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from rewrite_core.algebra.conditions import Condition, conjuncts, negation
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Shape
from rewrite_core.algebra.index import Index, Poly, is_unwieldy
from rewrite_core.algebra.notation import show, show_condition
from rewrite_core.ir.primitives import Addressing, Value
from rewrite_core.views.report import Alternative, Library, StepKind
from rewrite_core.views.text import as_tuple

if TYPE_CHECKING:
    from rewrite_core.views.merging import GroupRuns


class RaisesError(Exception):
    """The library itself raises here."""


class UnsupportedError(Exception):
    """The code may be fine, but it is more than is read here."""


@dataclass(eq=False)
class ArrayStep:
    """`array` is the memref before the step while its op runs, and the result afterwards."""

    library: Library
    array: Value
    facts: Facts
    previous: ArrayStep | None
    code: str
    line: int
    kind: StepKind = "view"
    reason: str | None = None
    condition: Condition = False  # where it holds, a step that copies or raises is a view after all
    blame: tuple[int, ...] = ()
    runs: GroupRuns | None = None
    assumptions: list[Condition] = field(default_factory=list)
    suggestions: list[Alternative] = field(default_factory=list)
    is_scalar: bool = False

    @property
    def shape(self) -> Shape:
        return self.array.shape

    @property
    def rank(self) -> int:
        return len(self.array.shape)

    @property
    def addressing(self) -> Addressing:
        assert self.array.addressing
        return self.array.addressing

    @property
    def always_raises(self) -> bool:
        return self.kind == "error" and self.condition is False

    def is_impossible(self, condition: Condition) -> bool:
        return self.facts.proves(negation(condition)) or self.facts.assuming(condition).contradictory

    def assume(self, condition: Condition) -> None:
        for part in conjuncts(condition):
            if not self.facts.proves(part):
                self.assumptions.append(part)
                self.facts = self.facts.assuming(part)

    def raises_unless(self, condition: Condition, message: str) -> None:
        """What depends on the names is taken for granted."""
        if condition is not True:
            if self.is_impossible(condition):
                raise RaisesError(message)
            self.assume(condition)

    def axis(self, given: object, rank: int | None = None) -> int:
        """Counted from the end if it is negative. To PyTorch, an array of rank 0 has the dims -1 and 0."""
        count = self.rank if rank is None else rank
        if self.library == "torch":
            count = max(count, 1)
        if not isinstance(given, int):
            raise UnsupportedError("a dim must be given as a number")
        if not -count <= given < count:
            allowed = f": it must be from {-count} to {count - 1}" if count else ""
            raise RaisesError(f"there is no dim {given}{allowed}")
        return given % count

    def axes(self, given: object, rank: int | None = None) -> list[int]:
        """One dim, or several that differ."""
        dims = [self.axis(entry, rank) for entry in (given if isinstance(given, tuple) else (given,))]
        if len(set(dims)) < len(dims):
            raise RaisesError(f"a dim is repeated in {dims}")
        return dims


def integer(given: object) -> Index:
    if not isinstance(given, (int, Poly)) or isinstance(given, bool):
        raise UnsupportedError("expected a whole number or a name")
    return given


def is_too_large(index: Index) -> bool:
    return abs(index) >= 2**63 if isinstance(index, int) else is_unwieldy(index)


def unpacked(arguments: Sequence[object]) -> tuple[object, ...]:
    """`f(2, 3)` and `f((2, 3))` are the same."""
    return arguments[0] if len(arguments) == 1 and isinstance(arguments[0], tuple) else tuple(arguments)


def sizes_in(*arguments: object) -> Shape:
    if not arguments:
        raise RaisesError("it needs a shape")
    return tuple(map(integer, unpacked(arguments)))


def _in_python(text: str) -> str:
    return text.replace(" floordiv ", " // ").replace(" mod ", " % ")


def spell(index: Index) -> str:
    return _in_python(show(index))


def spell_arguments(indices: Iterable[Index]) -> str:
    return ", ".join(map(spell, indices))


def spell_tuple(indices: Sequence[Index]) -> str:
    return as_tuple([spell(index) for index in indices])


def spell_condition(condition: Condition) -> str:
    return _in_python(show_condition(condition))
