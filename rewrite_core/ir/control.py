"""The meaning of a region: what each of its ops gives and does, in order.

Pure values form a graph, which stops at `Unknown` leaves: the arguments of a body, and the results of a loop, a branch,
a call or an opaque op. The actions here say what those leaves stand for.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from rewrite_core.algebra.geometry import Shape
from rewrite_core.algebra.index import Index
from rewrite_core.ir.errors import NotModelledError
from rewrite_core.ir.operation import Effects, Operation
from rewrite_core.ir.primitives import Allocation, Load, Requirement, Value, Write
from rewrite_core.ir.scope import Scope
from rewrite_core.ir.sweep import Sweep
from rewrite_core.ir.types import Type
from rewrite_core.records import record

if TYPE_CHECKING:
    from rewrite_core.ir.instance import Instance


class LoopRange(NamedTuple):
    """From the largest of `lowers`, in steps of `step`, while below all of `uppers`. A step below 1 is undefined."""

    lowers: Shape
    uppers: Shape
    step: Index


@record(eq=False, slots=True)
class Body:
    """One block. It starts from its own `Clobber`, `memory_before`, and `results` are its terminator's operands."""

    arguments: tuple[Value | None, ...]  # None for one whose type is nowhere spelled
    memory_before: Value
    statements: tuple[Statement, ...]
    results: tuple[Value, ...]
    memory_after: Value


class Require(NamedTuple):
    """The program is undefined at once unless the requirement holds."""

    requirement: Requirement


class Free(NamedTuple):
    view: Value


class External(NamedTuple):
    """The `Unknown` `value` comes from outside the function. Equal names are the same thing, each time that it runs."""

    name: str
    value: Value


class Global(NamedTuple):
    """The buffer that an `External` of this name, with its @, stands for. `initial` is a `Constant`."""

    name: str
    type: Type
    initial: Value | None
    constant: bool


class Loop(NamedTuple):
    """The body's arguments are one variable for each range, outermost first, and then the carried values.

    Those start as `initial`, are the body's results in the next iteration, and end as `results`. A variable's `number`
    has the bounds as its facts. `parallel` promises that the order of the iterations does not matter.
    """

    ranges: tuple[LoopRange, ...]
    initial: tuple[Value, ...]
    body: Body
    results: tuple[Value, ...]
    parallel: bool


class Branch(NamedTuple):
    condition: Value
    then: Body
    otherwise: Body | None
    results: tuple[Value, ...]


class Call(NamedTuple):
    callee: str  # without the @
    arguments: tuple[Value, ...]
    results: tuple[Value, ...]


class Function(NamedTuple):
    """A declaration has no blocks."""

    name: str
    argument_types: tuple[Type, ...]
    result_types: tuple[Type, ...]
    blocks: tuple[Body, ...]


class Successor(NamedTuple):
    label: str
    arguments: tuple[Value, ...]


class Jump(NamedTuple):
    """Goes on in another block: the first successor, or the second if there is a condition and it is false."""

    condition: Value | None
    successors: tuple[Successor, ...]


class JumpsError(NotModelledError):
    """The op stays opaque, but says where it jumps."""

    def __init__(self, jump: Jump) -> None:
        super().__init__("it jumps to another block")
        self.jump = jump


class Opaque(NamedTuple):
    """An op without a meaning. `Document.values` has the values of its `Operation`'s operands and results.

    `reason` says why an op that has a definition got no meaning.
    """

    effects: Effects
    regions: tuple[tuple[Body, ...], ...]
    reason: str
    jump: Jump | None = None


Action: TypeAlias = (
    Require | Load | Sweep | Write | Allocation | Free | External | Global | Loop | Branch | Call | Function | Opaque
)


@dataclass(eq=False, slots=True)
class Statement:
    """One op with its meaning. Its actions happen in order. `instance` and `results` are missing if it is opaque."""

    op: Operation
    instance: Instance | None
    results: tuple[Value, ...]
    actions: tuple[Action, ...]
    memory_after: Value  # another value than before the op only if the op may change memory
    value: Value | None  # what a rule may replace: its one result, or the memory that it leaves if it has none

    @property
    def name(self) -> str:
        return self.op.name

    @property
    def start(self) -> int:
        return self.op.start

    @property
    def scope(self) -> Scope:
        return self.op.scope
