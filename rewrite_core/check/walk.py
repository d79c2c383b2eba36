"""Runs through a function once, op by op, on the graph's values.

Memory is a value, and so is what a branch gives. Loops of few trips are unrolled. What is left, the other loops and
the ops that have no meaning, gives leaves: the first program's walk records these, and the second's finds their
counterparts.
"""

import functools
import itertools
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from rewrite_core.algebra.conditions import Condition, all_of, at_least, conjuncts, negation, truth
from rewrite_core.algebra.index import Index, maximum
from rewrite_core.algebra.site import Site
from rewrite_core.check.accesses import Accesses, Footprint
from rewrite_core.check.environment import Environment
from rewrite_core.check.graph import UNTYPED, Graph
from rewrite_core.check.loops import Bounds, Carried, Fold, Slot, State
from rewrite_core.check.places import Frame, Gate, Place
from rewrite_core.check.records import Demand, Ending, Made, Spelling, Unmodelled
from rewrite_core.check.report import UnsureError
from rewrite_core.check.survey import Survey
from rewrite_core.check.units import Unit, loose_statements, spelled_attributes
from rewrite_core.ir.control import Action, Body, Branch, Call, External, Free, Global, Loop, Opaque, Require, Statement
from rewrite_core.ir.graph import cone
from rewrite_core.ir.primitives import Allocation, Empty, Load, Value, Write, buffer_of
from rewrite_core.ir.primitives.value import IndexMap
from rewrite_core.ir.types import MEMORY
from rewrite_core.limits import check_time
from rewrite_core.proof.numbers import Numbered

SHARED = None  # the slot of the memory that is not a private buffer's


class Walk(ABC):
    def __init__(self, unit: Unit, graph: Graph, root: Frame, most_trips: int) -> None:
        self.unit, self.graph, self.survey, self.most_trips = unit, graph, Survey(unit), most_trips
        self.accesses = Accesses(graph)
        self.environment = Environment(graph, Place(root), self.number_of)
        self.memory: State = {SHARED: graph.memory}
        self.gates: frozenset[Gate] = frozenset()
        self.allocations: Counter[Hashable] = Counter()
        self.made: list[Made] = []
        self._dead: set[Value] = set()
        self._freed = graph.leaf("freed", MEMORY, None)
        self._labels: dict[str, str] = {}
        self._free_names = {site.name for site in unit.free_sites}
        self._required: set[Condition] = set()  # by the op that is being walked
        self._stored: list[Value] = []  # likewise

    @abstractmethod
    def demand(self, demand: Demand) -> None: ...

    @abstractmethod
    def touch(self, statement: Statement, footprint: Footprint, is_freed: bool) -> None: ...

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
        self._unmodelled(unit.statement, "the blocks of a function", "any", (), (unit.blocks,))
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
                return Ending(last, self._text(last), self._operands(last)[0], self.memory[SHARED])
            self._statement(last)
        ends = last if last and last.op.effects == "ends" else None
        return Ending(ends, "", tuple(map(self.environment.value, body.results)), self.memory[SHARED])

    def _statement(self, statement: Statement) -> None:
        self._required = required = set()
        self._stored = []
        for action in statement.actions:
            self._perform(action, statement)
        environment = self.environment
        for result in statement.results:
            environment.value(result, required)
        results = tuple(filter(None, map(environment.lookup, statement.op.results)))
        self.made.append(Made(statement, environment, self.place, results, tuple(self._stored)))
        for site, result in zip(statement.op.results, results, strict=False):
            if site.name in self._free_names:
                self._note_earlier_use(statement, site, result)

    def _note_earlier_use(self, statement: Statement, site: Site, result: Value) -> None:
        """A graph region or a later block may define what an earlier op uses, as a name that seemed free."""
        text, memory = f"the definition of {site.name}, after its use", self.memory[SHARED]
        self._settle(
            Unmodelled(statement, text, "event", (result,), (Spelling(site.name, None),), memory, (), self.place)
        )

    def require(self, statement: Statement, condition: Condition, explain: Callable[[IndexMap], str]) -> None:
        if condition is not True:
            self._required.update(conjuncts(condition))
            self.demand(Demand(statement, self.environment, self.place, condition, explain))

    def _perform(self, action: Action, statement: Statement) -> None:
        environment = self.environment
        match action:
            case Require(requirement):
                self.require(statement, environment.holds(requirement.condition), requirement.explain)
            case Load() | Write():
                self._access(action, statement)
            case Allocation():
                self._allocate(action, statement)
            case Free(view):
                self._free(environment.value(view), statement)
            case Loop():
                results = self._loop(statement, action, 0, [environment.value(value) for value in action.initial])
                self._bind_all(action.results, results)
            case Branch():
                self._branch(action, statement)
            case Call(callee):
                text = f"call @{callee} {[str(value.type) for value in action.results]}"
                self._unmodelled(statement, text, "any", statement.op.results, ())
            case External(name, value):
                environment.bind(value, self.graph.external(name, value.type))
            case Global(name, type_, initial, constant):
                given = (environment.value(initial),) if initial else ()
                text = f"{name} {replace(type_, spelling='')} {constant} {statement.op.fields.get('sym_visibility')}"
                spellings = tuple(Spelling("that it starts as", None) for _ in given)
                self._settle(
                    Unmodelled(statement, text, "event", given, spellings, self.memory[SHARED], (), self.place)
                )
            case Opaque(effects, regions):
                self._unmodelled(statement, self._text(statement), effects, statement.op.results, regions)
            case _:
                raise UnsureError(f"what {statement.op.name} does is not known")

    def _bind_all(self, sources: Sequence[Value | None], nodes: Sequence[Value]) -> None:
        for source, node in zip(sources, nodes, strict=False):
            if source:
                self.environment.bind(source, node)

    # Memory

    def _slot(self, buffer: Value) -> Slot:
        return buffer if buffer in self.memory else SHARED

    def _access(self, access: Load | Write, statement: Statement) -> None:
        environment = self.environment
        view, mask = environment.value(access.view), access.mask and environment.value(access.mask)
        footprint = self.accesses.footprint(view, mask, environment)
        needs = [footprint.requirement, *(environment.condition(own.condition) for own in access.requirements())]
        if statement.memory_after.site and statement.memory_after is statement.value:
            needs += (environment.condition(own.condition) for own in statement.memory_after.requirements())
        self.require(statement, all_of(needs), lambda _: "it touches an element that lies outside its memref")
        slot = self._slot(footprint.buffer)
        self.touch(statement, footprint, self.memory[slot] is self._freed)
        if isinstance(access, Load):
            environment.bind(access, self.accesses.fetch(footprint, self.memory[slot], access.type))
        elif slot not in self._dead:
            value = environment.value(access.value, self._required)
            self.memory[slot] = self.accesses.store(footprint, self.memory[slot], value, self.place.case)
            self._stored.append(self.memory[slot])

    def _allocate(self, source: Allocation, statement: Statement) -> None:
        """Two allocations are one if they are alike, and come in the same order among their likes."""
        environment, survey = self.environment, self.survey
        buffer = source.mapped(environment.value, environment.index).named(next(iter(statement.op.results), None))
        role = survey.is_private(source), survey.is_dead(source), source in survey.returned
        kind = statement.op.name, buffer.type.element, buffer.type.attribute, buffer.shape, buffer.addressing
        key = kind, role, self.place.frame.depth
        self.allocations[key] += 1
        shared = self.graph.allocation((key, self.allocations[key]), buffer)
        environment.bind(source, self.graph.guarded(shared, environment.validity(source.indices)))
        if survey.is_private(source):
            self.memory[shared] = self.graph.intern(Empty(MEMORY, ()))
        if survey.is_dead(source):
            self._dead.add(shared)

    def _free(self, view: Value, statement: Statement) -> None:
        slot = self._slot(buffer_of(view))
        if slot is SHARED:
            self._unmodelled(statement, statement.op.name, "any", (), ())
        elif self.memory[slot] is self._freed:
            raise UnsureError(f"{view.name} is freed twice")
        else:
            self.memory[slot] = self._freed

    def _changed_slots(self, bodies: Sequence[Body]) -> list[Slot]:
        """A buffer that the blocks allocate themselves has no slot yet."""
        slots: dict[Slot, None] = {}
        for conduct in (self.survey.conduct[body] for body in bodies):
            if conduct.has_events:
                slots[SHARED] = None
            for buffer in map(self.survey.buffer, conduct.written):
                if not self.survey.is_private(buffer):
                    slots[SHARED] = None
                elif (node := self.environment.lookup(buffer)) and buffer_of(node) not in self._dead:
                    slots[buffer_of(node)] = None
        return sorted(slots, key=lambda slot: self.graph.buffer_number(slot) if isinstance(slot, Value) else -1)

    # Control

    def _branch(self, branch: Branch, statement: Statement) -> None:
        chosen, validity = self.number_of(self.environment.value(branch.condition))
        self.require(statement, validity, lambda _: "its condition is poison")
        condition = truth(self.environment.simplified(chosen))
        slots = [SHARED, *self._changed_slots([arm for arm in (branch.then, branch.otherwise) if arm])]
        start, gates, outcomes = {slot: self.memory[slot] for slot in slots}, self.gates, []
        for arm, taken in ((branch.then, condition), (branch.otherwise, negation(condition))):
            if taken is not False:
                self.memory |= start
                self.gates = gates
                with self.inside(self.place.under(taken)):
                    values = self.block(arm).values if arm else ()
                outcomes.append((values, [self.memory[slot] for slot in slots], self.gates))
        (then, then_memory, then_gates), (otherwise, other_memory, other_gates) = outcomes[0], outcomes[-1]
        either = functools.partial(self.graph.either, condition)
        self._bind_all(branch.results, list(map(either, then, otherwise)))
        self.memory |= zip(slots, map(either, then_memory, other_memory), strict=True)
        self.gates = then_gates | other_gates

    def _bounds(self, statement: Statement, loop: Loop, level: int) -> Bounds:
        environment, (lowers, uppers, step) = self.environment, loop.ranges[level]
        bounds = Bounds(
            functools.reduce(maximum, map(environment.index, lowers)),
            tuple(dict.fromkeys(map(environment.index, uppers))),
            environment.index(step),
        )
        needs = all_of((at_least(bounds.step, 1), environment.validity([*lowers, *uppers, step])))
        self.require(statement, needs, lambda _: "its step is not positive, or a bound is poison")
        return bounds

    def _loop(self, statement: Statement, loop: Loop, level: int, values: list[Value]) -> list[Value]:
        """A loop of several ranges is a nest of loops, of which this walks the one at `level`."""
        arguments = loop.body.arguments[len(loop.ranges) :]
        if level == len(loop.ranges):
            self._bind_all(arguments, values)
            return list(self.block(loop.body).values)
        bounds, variable = self._bounds(statement, loop, level), loop.body.arguments[level]
        assert variable

        def once(place: Place, number: Index, given: list[Value]) -> list[Value]:
            with self.inside(place):
                self.environment.bind(variable, self.graph.scalar(variable.type, Numbered(number)))
                return self._loop(statement, loop, level + 1, given)

        trips = bounds.few_trips(self.place.case, self.trips_to_unroll(loop))
        if trips is not None:
            for trip in range(trips):
                values = once(self.place, bounds.variable(trip), values)
            return values
        carried: dict[Slot, Carried] = {}
        for number, (argument, result) in enumerate(zip(arguments, loop.results, strict=True)):
            if argument and not self.survey.passes_on(argument):
                sizes = (
                    values[number].shape if self.survey.keeps_shape(argument) and None in argument.type.dims else None
                )
                carried[number] = Carried(argument.type, argument.site, result.site, sizes)
        place = self.place

        def with_state(state: State) -> list[Value]:
            self.memory |= {slot: value for slot, value in state.items() if not isinstance(slot, int)}
            return [state.get(number, value) for number, value in enumerate(values)]

        def iterate(frame: Frame, number: Index, state: State) -> State:
            given = once(place.inside(frame), number, with_state(state))
            return {slot: given[slot] if isinstance(slot, int) else self.memory[slot] for slot in state}

        slots = self._changed_slots([loop.body])
        initial: State = {
            slot: values[slot] if isinstance(slot, int) else self.memory[slot] for slot in (*carried, *slots)
        }
        is_needed = bool(slots) or any(result.site in self.survey.used for result in loop.results)
        has_events = self.survey.has_events(loop.body)
        fold = Fold(
            statement, variable.name, bounds, loop.parallel, has_events, is_needed, place, initial, carried, iterate
        )
        return with_state(self.fold(fold))

    def trips_to_unroll(self, loop: Loop) -> int:
        return self.most_trips

    # Ops that have no meaning

    def _text(self, statement: Statement) -> str:
        op, document = statement.op, self.unit.document
        if op.name == "builtin.module" and op.definition:
            return spelled_attributes(op, document)
        text = document.canonical(op)
        return " ".join(self._labels.get(word, word) for word in text.split(" ")) if "^" in text else text

    def _operands(self, statement: Statement) -> tuple[tuple[Value, ...], tuple[Spelling, ...]]:
        """A name that the op itself binds for its regions is no operand."""
        op, nodes, names = statement.op, [], []
        bound = {parameter.site.position for region in op.regions for b in region.blocks for parameter in b.parameters}
        for use in op.operands:
            node = self.environment.lookup(use.site)
            if not node and self.unit.function and use.start in bound:
                continue
            nodes.append(node or self.graph.leaf(("free", use.site.name), UNTYPED, use.site))
            source = self.unit.document.values.get(use.site)
            names.append(Spelling(use.site.name, source.type if source else None))
        return tuple(nodes), tuple(names)

    def _unmodelled(
        self,
        statement: Statement,
        text: str,
        effects: str,
        results: Sequence[Site],
        regions: tuple[tuple[Body, ...], ...],
    ) -> None:
        inner = [self.survey.conduct[body] for region in regions for body in region]
        op = Unmodelled(statement, text, "pure", *self._operands(statement), self.memory[SHARED], regions, self.place)
        if effects not in ("pure", "traps", "reads") or any(conduct.has_events or conduct.written for conduct in inner):
            op.conduct = "event"
        elif effects != "pure" or any(conduct.read for conduct in inner):
            op.conduct = "reads"
        self._settle(op)
        for number, site in enumerate(results):
            self._bind_leaf(site, (op.key, number))

    def _settle(self, op: Unmodelled) -> None:
        op.gates = self.gates
        self.identify(op)
        if op.conduct == "event":
            self.memory[SHARED], self.gates = self.graph.leaf(op.key, MEMORY, None), frozenset([op.exit])

    def _bind_leaf(self, site: Site, key: Hashable) -> None:
        source = self.unit.document.values.get(site)
        self.environment.bind(source or site, self.graph.leaf(key, source.type if source else UNTYPED, site))

    def regions(self, op: Unmodelled, key: Hashable, frames: Sequence[Frame], entries: Sequence[Gate]) -> list[Ending]:
        """Each block may run at any time and any number of times, so it starts from leaves of its own."""
        endings: list[Ending] = []
        labels, counter = self._labels, itertools.count()
        for region, bodies in zip(op.statement.op.regions, op.regions, strict=False):
            self._labels = {block.label: f"^{number}" for number, block in enumerate(region.blocks)}
            with self.inside(op.place):
                for block, body, number in zip(region.blocks, bodies, counter, strict=False):
                    self.environment.place = op.place.inside(frames[number])
                    if op.conduct == "event":
                        self.memory[SHARED] = self.graph.leaf((key, number), MEMORY, None)
                        self.enter(entries[number])
                    for position, parameter in enumerate(block.parameters):
                        if parameter.site.name in self._free_names and block.label:
                            raise UnsureError(f"{parameter.site.name} is used before the block that defines it")
                        if not self.environment.lookup(parameter.site):
                            self._bind_leaf(parameter.site, (key, number, position))
                    endings.append(self._with_implicit_yield(self.block(body), body))
        self._labels = labels
        return endings

    def enter(self, gate: Gate) -> None:
        self.gates = frozenset([gate])

    def _with_implicit_yield(self, ending: Ending, body: Body) -> Ending:
        """The custom form of some ops leaves out a terminator that yields the last op's results."""
        if ending.statement or not body.statements:
            return ending
        last = body.statements[-1]
        return ending._replace(
            statement=last, values=tuple(filter(None, map(self.environment.lookup, last.op.results)))
        )
