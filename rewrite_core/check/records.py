"""What a walk over a program finds, and what the second program's walk fails to prove."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rewrite_core.algebra.conditions import Condition
from rewrite_core.algebra.decide import Decision
from rewrite_core.algebra.site import Site
from rewrite_core.check.environment import Environment
from rewrite_core.check.graph import Graph
from rewrite_core.check.places import Frame, Gate, Place
from rewrite_core.ir.control import Body, Statement
from rewrite_core.ir.primitives import Value
from rewrite_core.ir.primitives.value import IndexMap
from rewrite_core.ir.types import Type
from rewrite_core.proof.cases import Obligation


class WrittenType(NamedTuple):
    """The graph does not keep the type that the text gives a value."""

    name: str
    type: Type | None


class Made(NamedTuple):
    """An op that has run, and the graph's values for its results."""

    statement: Statement
    environment: Environment
    place: Place
    results: tuple[Value, ...]
    memories: tuple[Value, ...]  # the states that it leaves


class Demand(NamedTuple):
    """The program is undefined unless `condition` holds. An assumption has its `text`."""

    statement: Statement
    environment: Environment
    place: Place
    condition: Condition
    explain: Callable[[IndexMap], str]
    text: str = ""


class Ending(NamedTuple):
    """How a block ends. `text` is that of an opaque terminator."""

    statement: Statement | None
    text: str
    values: tuple[Value, ...]
    memory: Value


class Match(NamedTuple):
    """Two values, of which the second must replace the first. `result` is set if they are a function's result."""

    before: Value
    after: Value
    place: Place
    what: str
    names: tuple[str, str] = ("", "")
    lines: tuple[int, int] = (0, 0)
    result: int | None = None
    site: Site | None = None  # of the second


class FailedClaim(NamedTuple):
    obligation: Obligation
    decision: Decision


class Unmet(NamedTuple):
    about: Demand | Match
    refusal: FailedClaim


Problem = Unmet | str


@dataclass(eq=False)
class Unmodelled:
    """An opaque op, a call, or a function of several blocks. Its results are leaves.

    `conduct` is "pure"; "reads" if it may also read memory or be undefined; or "event" if it may do anything.
    """

    statement: Statement
    text: str
    conduct: Literal["pure", "reads", "event"]
    operands: tuple[Value, ...]
    spellings: tuple[WrittenType, ...]  # of the operands
    memory: Value
    regions: tuple[tuple[Body, ...], ...]
    place: Place
    key: Hashable = None  # of its leaves
    frames: list[Frame] = field(default_factory=list)  # one for each block
    entries: list[Gate] = field(default_factory=list)
    endings: list[Ending] = field(default_factory=list)
    exit: Gate = field(default_factory=Gate)
    gates: frozenset[Gate] = frozenset()  # those before it

    def head(self, graph: Graph) -> Hashable:
        """All that its results depend on but its regions. An op such as `linalg.index` depends on the op around it."""
        around = next((frame.depth for frame in self.place.frame.chain() if frame.opener), 0)
        memory = None if self.conduct == "pure" else self.memory
        depth = self.place.frame.depth if self.regions else 0 if self.operands else around
        return graph.token((self.text, self.operands, tuple(type_ for _, type_ in self.spellings), memory, depth))
