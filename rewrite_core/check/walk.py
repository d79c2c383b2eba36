"""Runs through a function once, op by op, on the graph's values.

Memory is a value, and so is what a branch gives. Loops of few trips are unrolled. What is left, the other loops and
the ops that have no meaning, gives leaves: the first program's walk records these, and the second's finds their
counterparts.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from rewrite_core.algebra.conditions import Condition, conjuncts
from rewrite_core.algebra.site import Site
from rewrite_core.check.accesses import Accesses, Footprint
from rewrite_core.check.buffers import allocate, free, walk_access
from rewrite_core.check.control import walk_branch, walk_loop
from rewrite_core.check.environment import Environment
from rewrite_core.check.graph import UNTYPED, Graph
from rewrite_core.check.ledger import Ledger
from rewrite_core.check.loops import SHARED, Fold, State
from rewrite_core.check.meetings import MeetingPattern
from rewrite_core.check.overlap import walk_sweep
from rewrite_core.check.places import Gate, Place
from rewrite_core.check.records import Demand, Ending, Made, Unmodelled, WrittenType
from rewrite_core.check.report import UnsureError
from rewrite_core.check.survey import Survey
from rewrite_core.check.units import Unit, loose_statements
from rewrite_core.check.unmodelled import operands_of, settle, text_of, walk_unmodelled
from rewrite_core.ir.control import Action, Body, Branch, Call, External, Free, Global, Loop, Opaque, Require, Statement
from rewrite_core.ir.graph import cone
from rewrite_core.ir.primitives import Allocation, Load, Unknown, Value, Write
from rewrite_core.ir.primitives.value import IndexMap
from rewrite_core.ir.sweep import Sweep
from rewrite_core.ir.types import MEMORY
from rewrite_core.limits import check_time
from rewrite_core.proof.numbers import Numbered


class Walk(ABC):
    ledger: Ledger  # the first program's

    def __init__(self, unit: Unit, graph: Graph, accesses: Accesses, start: Place, most_trips: int) -> None:
        self.unit, self.graph, self.accesses, self.most_trips = unit, graph, accesses, most_trips
        self.survey = Survey(unit)
        self.environment = Environment(graph, start, self.number_of)
        self.memory: State = {SHARED: graph.memory}
        self.gates: frozenset[Gate] = frozenset()
        self.allocations: Counter[Hashable] = Counter()
        self.made: list[Made] = []
        self.promises: dict[MeetingPattern, Statement] = {}  # where iterations meet only if the caller makes them
        self.dead: set[Value] = set()
        self.freed = graph.leaf("freed", MEMORY, None)
        self.labels: dict[str, str] = {}
        self.free_names = {site.name for site in unit.free_sites}
        self.required: set[Condition] = set()  # by the op that is being walked
        self.stored: list[Value] = []  # likewise

    @abstractmethod
    def demand(self, demand: Demand) -> None: ...

    @abstractmethod
    def touch(self, statement: Statement, footprint: Footprint, is_freed: bool) -> None: ...

    @abstractmethod
    def keep_apart(self, statement: Statement, pattern: MeetingPattern, is_proved: bool) -> None:
        """The op's loads and writes are taken for what it does, so its iterations must not meet in this pattern."""

    @abstractmethod
    def is_promised(self, pattern: MeetingPattern) -> bool:
        """Whether the program that this one replaces rules out that iterations meet in this pattern."""

    @abstractmethod
    def fold(self, fold: Fold) -> State: ...

    @abstractmethod
    def identify(self, op: Unmodelled) -> None:
        """Sets the op's `key` and its `exit`, and walks its regions."""

    @abstractmethod
    def number_of(self, scalar: Value) -> Numbered: ...

    def reach(self, statement: Statement) -> None:  # noqa: B027 - only the first program has assumptions
        """Called before each op."""

    @property
    def place(self) -> Place:
        return self.environment.place

    def run(self) -> Ending:
        unit, graph = self.unit, self.graph
        parameters = unit.statement.op.regions[0].blocks[0].parameters if unit.statement else ()
        keys: list[tuple[Site, Hashable]] = [(p.site, ("argument", n)) for n, p in enumerate(parameters)]
        if not unit.function:
            keys = [
                (p.site, ("free", p.site.name))
                for b in unit.document.parsed.chunks[unit.chunk].blocks
                for p in b.parameters
            ]
        for site, key in (*keys, *((site, ("free", site.name)) for site in unit.free_sites)):
            source = unit.document.values.get(site)
            self.environment.bind(
                source or site, graph.input(key, source.type, site) if source else graph.leaf(key, UNTYPED, site)
            )
        if len(unit.blocks) == 1 or not unit.statement:
            return self.block(unit.body)
        walk_unmodelled(self, unit.statement, "the blocks of a function", "any", (), (unit.blocks,))
        return Ending(None, "", (), self.memory[SHARED])

    def owners(self) -> dict[Value, Made]:
        """For each value, the first op that made it."""
        owners: dict[Value, Made] = {}
        for made in self.made:
            owners.update(dict.fromkeys(cone((*made.results, *made.memories), lambda v: v not in owners), made))
        return owners

    @contextmanager
    def inside(self, place: Place) -> Iterator[None]:
        outer = self.environment
        self.environment = outer.inner(place)
        try:
            yield
        finally:
            self.environment = outer

    def block(self, body: Body) -> Ending:
        last = None
        for last in loose_statements(body):
            check_time()
            self.reach(last)
            if last.op.effects == "ends" and not last.instance and not last.op.regions:
                return Ending(last, text_of(self, last), operands_of(self, last)[0], self.memory[SHARED])
            self._statement(last)
        ends = last if last and last.op.effects == "ends" else None
        return Ending(ends, "", tuple(map(self.environment.value, body.results)), self.memory[SHARED])

    def _statement(self, statement: Statement) -> None:
        required = self.required = set[Condition]()  # the ops in its regions replace the attribute
        self.stored = []
        for action in statement.actions:
            self._perform(action, statement)
        if not statement.actions and any(isinstance(result, Unknown) for result in statement.results):
            # Only the op around it gives it a value, as for `linalg.index`, and that op has no meaning.
            walk_unmodelled(self, statement, text_of(self, statement), "pure", statement.op.results, ())
        environment = self.environment
        for result in statement.results:
            environment.value(result, required)
        results = tuple(filter(None, map(environment.lookup, statement.op.results)))
        self.made.append(Made(statement, environment, self.place, results, tuple(self.stored)))
        for site, result in zip(statement.op.results, results, strict=False):
            if site.name in self.free_names:
                self._note_earlier_use(statement, site, result)

    def _note_earlier_use(self, statement: Statement, site: Site, result: Value) -> None:
        """A graph region or a later block may define what an earlier op uses, as a name that seemed free."""
        text, memory = f"the definition of {site.name}, after its use", self.memory[SHARED]
        settle(
            self,
            Unmodelled(statement, text, "event", (result,), (WrittenType(site.name, None),), memory, (), self.place),
        )

    def require(self, statement: Statement, condition: Condition, explain: Callable[[IndexMap], str]) -> None:
        if condition is not True:
            self.required.update(conjuncts(condition))
            self.demand(Demand(statement, self.environment, self.place, condition, explain))

    def _perform(self, action: Action, statement: Statement) -> None:
        environment = self.environment
        match action:
            case Require(requirement):
                self.require(statement, environment.holds(requirement.condition), requirement.explain)
            case Load() | Write():
                walk_access(self, action, statement)
            case Sweep():
                walk_sweep(self, action, statement)
            case Allocation():
                allocate(self, action, statement)
            case Free(view):
                free(self, environment.value(view), statement)
            case Loop():
                results = walk_loop(self, statement, action, 0, [environment.value(value) for value in action.initial])
                self.bind_all(action.results, results)
            case Branch():
                walk_branch(self, action, statement)
            case Call(callee):
                text = f"call @{callee} {[str(value.type) for value in action.results]}"
                walk_unmodelled(self, statement, text, "any", statement.op.results, ())
            case External(name, value):
                environment.bind(value, self.graph.external(name, value.type))
            case Global(name, type_, initial, constant):
                given = (environment.value(initial),) if initial else ()
                text = f"{name} {replace(type_, spelling='')} {constant} {statement.op.fields.get('sym_visibility')}"
                spellings = tuple(WrittenType("that it starts as", None) for _ in given)
                settle(
                    self, Unmodelled(statement, text, "event", given, spellings, self.memory[SHARED], (), self.place)
                )
            case Opaque(effects, regions):
                walk_unmodelled(self, statement, text_of(self, statement), effects, statement.op.results, regions)
            case _:
                raise UnsureError(f"what {statement.op.name} does is not known")

    def bind_all(self, sources: Sequence[Value | None], nodes: Sequence[Value]) -> None:
        for source, node in zip(sources, nodes, strict=False):
            if source:
                self.environment.bind(source, node)

    def trips_to_unroll(self, loop: Loop) -> int:
        return self.most_trips

    def enter(self, gate: Gate) -> None:
        self.gates = frozenset([gate])
