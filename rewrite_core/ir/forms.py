"""Tells ops apart by all but their names, so that a model's repeated layers are worked on once."""

from collections.abc import Hashable
from typing import NamedTuple

from rewrite_core.algebra.site import Site
from rewrite_core.ir.composite import Composite
from rewrite_core.ir.primitives import Derived, Value
from rewrite_core.ir.primitives.value import part_names

LARGEST_NEIGHBOURHOOD = 48
OTHERS_PASSED = 2


class Neighbourhood(NamedTuple):
    """An op, which is first, and its producers. Two with one `key` differ only in names, and in what lies above them.

    `edge` has those of `values` whose operands were not followed.
    """

    key: Hashable
    values: list[Value]
    edge: list[Value]


class Forms:
    """Two ops have one form if they are static and differ at most in which values of a type they take."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}
        self._of_model: dict[Value, tuple[int, bool]] = {}
        self._first_sites: dict[int, Site | None] = {}

    def _of(self, value: Value) -> tuple[int, bool] | None:
        """The form's number, and whether the op may move elements. A fixed value has a form of its own."""
        model = value if is_fixed(value) else value.model
        if model is None:
            return None
        if model not in self._of_model:
            number = self._numbers.setdefault(_key(model), len(self._numbers))
            self._of_model[model] = number, _may_move(model)
        return self._of_model[model]

    def is_repeated_move(self, op: Value) -> bool:
        """Whether the op may move elements, and this was asked of another op of the same form before."""
        form = self._of(op) if op.model and not is_fixed(op) else None
        return form is not None and form[1] and self._first_sites.setdefault(form[0], op.site) is not op.site

    def neighbourhood(self, op: Value) -> Neighbourhood | None:
        """It goes up through any number of ops that move elements, and through two others."""
        numbers, key, edge, waiting = {op: 0}, [], [], [(op, OTHERS_PASSED)]
        for value, others_left in waiting:
            form = self._of(value)
            if form is None or len(waiting) > LARGEST_NEIGHBOURHOOD:
                return None
            key.append(form[0])
            left = others_left if form[1] else others_left - 1
            if is_fixed(value):
                continue
            if not left:
                edge.append(value)
                continue
            for operand in value.operands:
                if operand not in numbers:
                    numbers[operand] = len(numbers)
                    waiting.append((operand, left))
                key.append(-1 - numbers[operand])
        return Neighbourhood(tuple(key), list(numbers), edge)


def is_fixed(value: Value) -> bool:
    """Whether no other value can take its place in a neighbourhood. A region may use a scalar, and is not copied."""
    return value.type.kind == "scalar" or value.stand_in is value


def _may_move(value: Value) -> bool:
    return not value.computes if isinstance(value, Composite) else isinstance(value, Derived)


def _key(model: Value) -> Hashable:
    """A type counts with its spelling, which new ops take over."""
    if isinstance(model, Composite) or is_fixed(model):
        return model
    primitive: type = type(model)
    parts = [getattr(model, name) for name in part_names(primitive)]
    return primitive, model.type, str(model.type), *[p.stand_in if isinstance(p, Value) else p for p in parts]
