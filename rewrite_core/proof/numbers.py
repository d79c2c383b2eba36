"""An element of an integer value as an index expression."""

import functools
from collections.abc import Callable
from typing import NamedTuple

from rewrite_core.algebra.conditions import Condition, all_of, choose, implies, negation
from rewrite_core.algebra.index import Index, Symbol
from rewrite_core.algebra.notation import show_list
from rewrite_core.ir.primitives import Choice, Poison, Read, Select, Tabulate, follow, literal_at, placed
from rewrite_core.ir.primitives.sources import integer_literal

MOST_CHOICES = 4


class Numbered(NamedTuple):
    """The element is `formula` where `validity` holds, and poison elsewhere."""

    formula: Index
    validity: Condition = True


Namer = Callable[[Read], Numbered]


def number_at(element: Read, name: Namer, choices: int = MOST_CHOICES) -> Numbered:
    """`name` gives a symbol to an element that has no formula."""
    needs: list[Condition] = []
    for here in follow(*element):
        needs += here.value.defined, here.value.element_defined(here.at)
        if isinstance(here.value, Select) and here.value.read(here.at):
            needs.append(number_at(condition_of(here.value, here), name, choices).validity)
    index, validity = _held(here, name, choices)
    return Numbered(index, all_of((*needs, validity)))


def names() -> Namer:
    """Gives each element a symbol of its own, and takes it not to be poison."""

    @functools.cache
    def name(element: Read) -> Numbered:
        holder, at = element
        return Numbered(Symbol(f"{holder.name}{show_list(at)}").value if at else holder.number)

    return name


def condition_of(select: Select, element: Read) -> Read:
    return Read(select.condition, element.at if select.condition.shape else ())


def _held(element: Read, name: Namer, choices: int) -> Numbered:
    holder, at = element
    if isinstance(holder, Poison):
        return Numbered(0, False)
    if isinstance(holder, Tabulate):
        return Numbered(placed(holder.element, at))
    if (literal := literal_at(element)) and (number := integer_literal(literal, holder.type)) is not None:
        return Numbered(number)
    if holder.formula is not None:
        return Numbered(holder.formula, holder.validity)
    if choices and isinstance(choice := holder.read(at), Choice):
        then, otherwise = (number_at(arm, name, choices - 1) for arm in (choice.then, choice.otherwise))
        return either_number(choice.condition, then, otherwise)
    return name(element)


def either_number(condition: Condition, then: Numbered, otherwise: Numbered) -> Numbered:
    validity = then.validity
    if validity != otherwise.validity:
        validity = all_of((implies(condition, then.validity), implies(negation(condition), otherwise.validity)))
    return Numbered(choose(condition, then.formula, otherwise.formula), validity)
