"""Tells ops apart by all but their names, so that a model's repeated layers are worked on once."""

from collections.abc import Hashable

from rewrite_core.algebra.index import Poly
from rewrite_core.ir.composite import Composite
from rewrite_core.ir.primitives import Constant, Derived, Insert, Value
from rewrite_core.ir.primitives.value import part_names

LARGEST_NEIGHBOURHOOD = 48


class Forms:
    """Two ops have one form if they are static and differ at most in which values of a type they take."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}
        self._known: dict[Value, int | None] = {}
        self._firsts: dict[int, Value] = {}

    def of(self, value: Value) -> int | None:
        if value not in self._known:
            key = _key(value)
            self._known[value] = None if key is None else self._numbers.setdefault(key, len(self._numbers))
        return self._known[value]

    def is_repeat(self, op: Value) -> bool:
        """Whether this was asked of another op of the same form before."""
        form = self.of(op)
        return form is not None and self._firsts.setdefault(form, op) is not op

    def neighbourhood(self, op: Value) -> Hashable | None:
        """The forms of the op and its producers, and which of those are one value.

        It goes up through any number of ops that move elements, and through two others.
        """
        numbers, key, waiting = {op: 0}, [], [(op, 2)]
        for value, others_left in waiting:
            if (form := self.of(value)) is None or len(waiting) > LARGEST_NEIGHBOURHOOD:
                return None
            key.append(form)
            left = others_left if value is op or _may_move(value) else others_left - 1
            for operand in value.operands if left else ():
                if operand not in numbers:
                    numbers[operand] = len(numbers)
                    waiting.append((operand, left))
                key.append(-1 - numbers[operand])
        return tuple(key)


def _may_move(value: Value) -> bool:
    return not value.computes if isinstance(value, Composite) else isinstance(value, Derived | Insert)


def _key(value: Value) -> Hashable | None:
    if isinstance(value, Composite):
        return value.model
    if any(isinstance(index, Poly) for index in (*value.shape, *value.indices)):
        return None
    if isinstance(value, Constant) and not value.is_splat:
        return value
    if value.addressing and any(isinstance(index, Poly) for index in (*value.addressing[0], value.addressing[1])):
        return None
    primitive: type = type(value)
    parts = [getattr(value, name) for name in part_names(primitive)]
    return primitive, value.type, *[part.type if isinstance(part, Value) else part for part in parts]
