"""The walk over the first program. What it requires becomes facts, and its loops and opaque ops are kept."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from rewrite_core.algebra.conditions import Condition
from rewrite_core.check.accesses import Accesses, Footprint
from rewrite_core.check.graph import Graph
from rewrite_core.check.ledger import Arrival, Ledger
from rewrite_core.check.loops import Fold, State
from rewrite_core.check.meetings import MeetingPattern
from rewrite_core.check.places import Frame, Gate, Place
from rewrite_core.check.records import Demand, Unmodelled
from rewrite_core.check.units import Unit
from rewrite_core.check.unmodelled import ELIDED, walk_regions
from rewrite_core.check.walk import Walk
from rewrite_core.ir.control import Statement
from rewrite_core.ir.primitives import Number, Value
from rewrite_core.proof.cases import Prover
from rewrite_core.proof.numbers import Numbered
from rewrite_core.syntax.assumptions import Assumption

LEAST_WORK = 20_000
WORK_PER_CHARACTER = 2


class Recording(Walk):
    def __init__(self, unit: Unit, assumptions: Sequence[Assumption], most_trips: int) -> None:
        self.root, graph = Frame(), Graph()
        work = LEAST_WORK + WORK_PER_CHARACTER * (unit.span[1] - unit.span[0])
        start = Place(self.root, Prover(graph.name, asks_lemmas=True, most_work=work))
        super().__init__(unit, graph, Accesses(graph), start, most_trips)
        self.ledger = Ledger()
        self.demands: list[Demand] = []
        self.folds: defaultdict[Frame, list[Fold]] = defaultdict(list)
        self.ops: defaultdict[str, list[Unmodelled]] = defaultdict(list)  # by their text
        self.makers: dict[Hashable, Unmodelled | Fold] = {}  # by the key of their leaves
        self.numbered: dict[Value, Numbered] = {}  # the integers without a formula that are used as indices
        self.scalars: defaultdict[str, list[Value]] = defaultdict(list)  # the same, by type
        self.patterns: defaultdict[tuple[Value, Value], list[MeetingPattern]] = defaultdict(
            list
        )  # kept apart, by buffers
        self._assumed: dict[int, list[Place]] = {number: [] for number in range(len(assumptions))}
        self._within: list[tuple[Place, Condition]] = []
        self._assumptions = assumptions
        self.ending = self.run()

    def reach(self, statement: Statement) -> None:
        """An assumption holds from the first op of each block at which its names have a meaning."""
        for number, assumption in enumerate(self._assumptions):
            if any(self.place.lies_in(place) for place in self._assumed[number][-1:]) and self.most_trips == 1:
                continue
            condition = assumption.at(statement, self.unit.document)
            if condition is not None:
                self._assumed[number].append(self.place)
                shared = self.environment.condition(condition)
                self.demand(Demand(statement, self.environment, self.place, shared, lambda _: "", assumption.text))

    def demand(self, demand: Demand) -> None:
        self.demands.append(demand)
        self.ledger.add(demand.condition, Arrival(demand.place, frozenset() if demand.text else self.gates))

    def requirements(self) -> Iterator[tuple[Place, Condition]]:
        """All that must hold for the program to be defined."""
        yield from ((demand.place, demand.condition) for demand in self.demands)
        yield from self._within

    def touch(self, statement: Statement, footprint: Footprint, is_freed: bool) -> None:
        entry = Arrival(self.place, self.gates)
        if footprint.within is not True:
            self._within.append((self.place, footprint.within))
        self.ledger.add(footprint.implied, entry)
        self.ledger.note(footprint.cells, entry)
        self.ledger.note((footprint.buffer, self.gates), entry)

    def keep_apart(self, statement: Statement, pattern: MeetingPattern, is_proved: bool) -> None:
        self.ledger.note(pattern, Arrival(self.place, self.gates))
        self.patterns[pattern.buffers].append(pattern)
        if not is_proved:
            self.promises.setdefault(pattern, statement)

    def is_promised(self, pattern: MeetingPattern) -> bool:
        return False

    def number_of(self, scalar: Value) -> Numbered:
        number = self.graph.number(scalar)
        if not isinstance(scalar, Number) and scalar not in self.numbered:
            self.numbered[scalar] = number
            self.scalars[scalar.type.element].append(scalar)
        return number

    def fold(self, fold: Fold) -> State:
        """Equal loops on equal values have the same results."""
        graph, frame = self.graph, fold.own_frame(self.graph)
        assert frame.counter
        fold.frame = frame
        self.folds[fold.place.frame].append(fold)
        for slot, initial in fold.initial.items():
            fold.arguments[slot] = fold.leaf(graph, (frame.depth, initial), slot, False)
            self.makers[frame.depth, initial] = fold
        if fold.has_events:
            self.enter(fold.entry)
        fold.yielded = fold.iterate(frame, frame.counter.variable, fold.arguments)
        if fold.has_events:
            self.enter(fold.exit)
        parts = fold.bounds, fold.parallel, frame.counter.trip, *fold.arguments.values(), *fold.yielded.values()
        self.makers.setdefault(key := graph.token(parts), fold)
        fold.results = {slot: fold.leaf(graph, key, slot, True) for slot in fold.initial}
        return fold.results

    def identify(self, op: Unmodelled) -> None:
        depth = op.place.frame.depth + 1
        blocks = [block for region in op.regions for block in region]
        op.frames = [Frame(op.place.frame, depth, opener=op.statement.op.name) for _ in blocks]
        op.entries = [Gate() for _ in blocks]
        op.endings = walk_regions(self, op, op.head(self.graph), op.frames, op.entries)
        op.key = (
            op
            if ELIDED in op.text
            else self.graph.token(
                (op.head(self.graph), *((e.text, e.values, op.conduct == "event" and e.memory) for e in op.endings))
            )
        )
        self.makers.setdefault(op.key, op)
        self.makers.setdefault(op.head(self.graph), op)
        self.ops[op.text].append(op)
