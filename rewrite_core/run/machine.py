"""The state of one run, and of one call within it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rewrite_core.algebra.index import Index, Symbol
from rewrite_core.ir.control import Statement
from rewrite_core.ir.float_formats import FLOATS
from rewrite_core.ir.primitives import Requirement, Value
from rewrite_core.run.arrays import Array, Lanes, Sizes, filled
from rewrite_core.run.errors import OverBudgetError
from rewrite_core.run.indices import evaluate, holds
from rewrite_core.run.marks import Cause, Causes, History
from rewrite_core.run.numbers import dtype_of
from rewrite_core.run.together import Together

if TYPE_CHECKING:
    from rewrite_core.run.control import Handed
    from rewrite_core.run.program import RunnableProgram

# Work counts elements. One operation costs as much as STEP_WORK of them, however few it has.
STEP_WORK = 2000
MOST_WORK = 400_000_000
MOST_ELEMENTS = 2**22  # in one array
MOST_ELEMENTS_TOGETHER = 2**18


class Mode(NamedTuple):
    explaining: bool = False  # keep the history of every element, and bound its rounding error
    strict: bool = False  # read MLIR strictly where it is loose
    backwards: bool = False  # run parallel loops from their last iteration
    budget: int = MOST_WORK


class Machine:
    """`external` gives what the function takes from outside, other than its arguments."""

    external: Callable[[str, Value], Handed]

    def __init__(self, program: RunnableProgram, mode: Mode) -> None:
        self.program, self.mode = program, mode
        self.history = History() if mode.explaining else None
        self.causes = Causes()
        self.together = Together()
        self.statement: Statement | None = None
        self.work = 0
        self.calls = 0
        self.vscale = 1
        self.in_order: set[Value] = set()  # the variables of loops whose iterations cannot run together
        self.most_together: dict[Value, int] = {}  # how many iterations fit in memory at once
        self.has_voids = False
        self.flaw: Cause | None = None  # the first op whose requirements failed
        self.ran_parallel_loop = False

    def charge(self, elements: int) -> None:
        """To be called before an array of that many elements is made."""
        self.work += elements
        if elements > MOST_ELEMENTS_TOGETHER:
            if self.together.levels:
                raise self.together.too_large()
            if elements > MOST_ELEMENTS:
                raise OverBudgetError(f"it needs an array of {elements:,} elements, and the limit is {MOST_ELEMENTS:,}")
        if self.work > self.mode.budget:
            self.expect(0)

    def expect(self, work: int) -> None:
        """Refuses at once if that much more work would pass the budget."""
        if self.work + work > self.mode.budget:
            raise OverBudgetError(f"it needs more than the budget of {self.mode.budget:,} units of work")

    def traced(self, array: Array) -> Array:
        """Notes that the current op moved these elements."""
        if self.history is None or array.marks is None or array.buffer:
            return array
        marks = self.history.step(self.statement, array.marks.shape, [array.marks], computes=False)
        return Array(array.data, array.shape, marks, array.error)


def without_values(mark: int, shape: Sizes, element: str) -> Array:
    """Elements that are all poison or unspecified. They hold a number that no seeded input has."""
    junk = -7777.25 if element in FLOATS else 0
    return Array(filled(junk, shape, dtype_of(element)), shape, filled(mark, shape, np.int64))


@dataclass(slots=True)
class CallFrame:
    """The values of one call. `tainted` has the marks of the symbols that have no value."""

    machine: Machine
    numbers: dict[Symbol, Lanes]
    arrays: dict[Value, Array] = field(default_factory=dict)
    tainted: dict[Symbol, int] = field(default_factory=dict)
    failed: dict[Value, int] = field(default_factory=dict)  # the marks of values whose own requirements failed

    def index(self, index: Index) -> Lanes:
        return evaluate(index, self.numbers)

    def uniform(self, index: Index) -> int:
        return index if isinstance(index, int) else self.machine.together.uniform(evaluate(index, self.numbers))

    def sizes(self, shape: Iterable[Index]) -> Sizes:
        """The shape in numbers, which all lanes must agree on."""
        sizes = tuple([max(self.uniform(size), 0) for size in shape])
        if (count := math.prod([size or 1 for size in sizes])) > MOST_ELEMENTS:
            self.machine.expect(count)  # it may be a broadcast, which takes no memory
        return sizes

    def meets(self, requirement: Requirement) -> bool:
        return bool(self.machine.together.uniform(holds(requirement.condition, self.numbers)))

    def explain(self, requirement: Requirement) -> str:
        """Why a requirement fails, with the numbers of the first lane."""

        def number(index: Index) -> Index:
            try:
                return int(np.ravel(self.index(index))[0])
            except KeyError:  # a number that only the explanation mentions was not computed
                return index

        return requirement.explain(number)

    def taint(self, symbols: Iterable[Symbol]) -> int:
        return min([self.tainted.get(symbol, 0) for symbol in symbols], default=0)
