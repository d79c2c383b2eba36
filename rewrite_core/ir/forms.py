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


class _Form(NamedTuple):
    number: int
    may_move: bool
    operands: tuple[Value, ...]  # of one value; none for a fixed one


class Forms:
    """Two ops have one form if they are static and differ at most in which values of a type they take."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}
        self._known: dict[Value, _Form | None] = {}
        self._first_sites: dict[int, Site | None] = {}

    def _of(self, value: Value) -> _Form | None:
        if value not in self._known:
            self._known[value] = self._work_out(value)
        return self._known[value]

    def _work_out(self, value: Value) -> _Form | None:
        if is_fixed(value):
            return _Form(self._numbers.setdefault(value, len(self._numbers)), False, ())
        model = value.model
        if model is value:
            return _Form(self._numbers.setdefault(_key(value), len(self._numbers)), _may_move(value), value.operands)
        first = model and self._of(model)
        return _Form(first.number, first.may_move, value.operands) if first else None

    def neighbourhood(self, op: Value) -> Neighbourhood | None:
        """It goes up through any number of ops that move elements, and through two others.

        None unless the op may move elements, and this was asked of another op of its form before.
        """
        form = self._of(op)
        if not form or not form.may_move or self._first_sites.setdefault(form.number, op.site) is op.site:
            return None
        known, numbers, key, edge, waiting = self._known, {op: 0}, [], [], [(op, OTHERS_PASSED)]
        for value, others_left in waiting:
            form = known.get(value) or self._of(value)
            if form is None or len(waiting) > LARGEST_NEIGHBOURHOOD:
                return None
            number, may_move, operands = form
            key.append(number)
            left = others_left if may_move else others_left - 1
            if operands and not left:
                edge.append(value)
                continue
            for operand in operands:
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
    if isinstance(model, Composite):
        return model
    primitive: type = type(model)
    parts = [getattr(model, name) for name in part_names(primitive)]
    return primitive, model.type, str(model.type), *[p.stand_in if isinstance(p, Value) else p for p in parts]
