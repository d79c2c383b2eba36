"""Data classes for the values that are made by the thousand."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def record(*, eq: bool, slots: bool = False) -> Callable[[type[T]], type[T]]:
    """Frozen for the type checker only, since a class that checks at run time takes three times as long to make.

    A class with `eq` must define its hash. One with `slots` gets the usual `repr`.
    """
    return dataclass(eq=eq, slots=slots, repr=slots)
