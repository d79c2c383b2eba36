"""What must be known of a whole function before it is walked: what its loops change, and who sees its buffers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from rewrite_core.algebra.index import Index, Symbol, as_symbol, inline, substitute
from rewrite_core.algebra.site import Site
from rewrite_core.check.units import Unit, loose_statements
from rewrite_core.ir.control import Action, Body, Branch, Call, Free, Loop, Opaque, Require, Statement
from rewrite_core.ir.primitives import Allocation, Load, Value, Write, buffer_of
from rewrite_core.limits import check_time


@dataclass
class Conduct:
    """What a block does, at any depth. An event is an op with unknown effects, whose order must be kept."""

    written: set[Value] = field(default_factory=set)  # views
    read: set[Value] = field(default_factory=set)
    has_events: bool = False
    may_fail: bool = False  # it may be undefined at once

    def include(self, other: "Conduct") -> None:
        self.written |= other.written
        self.read |= other.read
        self.has_events |= other.has_events
        self.may_fail |= other.may_fail


def is_event(effects: str, inner: Conduct) -> bool:
    """Whether an op that has no meaning, with regions that do `inner`, must keep its place among the others."""
    return effects not in ("pure", "traps", "reads") or inner.has_events or bool(inner.written)


class Survey:
    """A buffer is private if only modelled ops of this function see it, so that it aliases nothing."""

    def __init__(self, unit: Unit) -> None:
        self._values = unit.document.values
        self.conduct: dict[Body, Conduct] = {}
        self.used: set[Site] = set()
        self.loop_count = 0
        self._same: dict[Value, Value] = {}  # what a loop or a branch only passes on, and the value that it is
        self._sizes: dict[Symbol, Index] = {}  # the sizes that a loop keeps, and those that they start as
        self._homes: dict[Value, Body] = {}  # of the allocations
        self._frees: list[tuple[Value, Body]] = []
        self._shown: list[Value] = []
        whole = self._region(unit.blocks)
        if len(unit.blocks) > 1 or not unit.function:
            self._shown += self._homes
        self._shown += (view for view, body in self._frees if self._homes.get(self.buffer(view)) is not body)
        self._escaped = set(map(self.buffer, self._shown))
        self.returned = {self.buffer(value) for body in unit.blocks for value in body.results}
        self._read = set(map(self.buffer, whole.read))

    def passes_on(self, argument: Value) -> bool:
        """Whether a carried value is the same in each iteration."""
        return argument in self._same

    def keeps_shape(self, argument: Value) -> bool:
        return all(symbol in self._sizes for symbol in map(as_symbol, argument.shape) if symbol)

    def buffer(self, view: Value) -> Value:
        while view.type.kind == "memref" and (view := buffer_of(view)) in self._same:
            view = self._same[view]
        return view

    def is_private(self, buffer: Value) -> bool:
        return buffer in self._homes and buffer not in self._escaped

    def is_dead(self, buffer: Value) -> bool:
        """Whether nothing ever sees what the buffer holds."""
        return self.is_private(buffer) and buffer not in self._read and buffer not in self.returned

    def conduct_of(self, blocks: Iterable[Body]) -> Conduct:
        total = Conduct()
        for body in blocks:
            total.include(self.conduct[body])
        return total

    def _region(self, blocks: Sequence[Body]) -> Conduct:
        for body in blocks:
            self.conduct[body] = Conduct()
            for statement in loose_statements(body):
                check_time()
                self.used.update(use.site for use in statement.op.operands)
                for action in statement.actions:
                    self._note(action, statement, body)
            for last in body.statements[-1:]:  # a terminator may hold ops, as `scf.forall.in_parallel` does
                self.used.update(use.site for inner in last.op.inner for use in inner.operands)
        return self.conduct_of(blocks)

    def _note(self, action: Action, statement: Statement, body: Body) -> None:
        conduct = self.conduct[body]
        conduct.may_fail |= isinstance(action, (Require, Load, Write, Loop, Branch))
        match action:
            case Load(view=view):
                conduct.read.add(view)
            case Write(view=view, value=value):
                conduct.written.add(view)
                self._shown.append(value)
            case Allocation():
                self._homes[action] = body
            case Free(view):
                self._frees.append((view, body))
                conduct.has_events |= self._homes.get(self.buffer(view)) is not body
            case Call(arguments=arguments):
                self._shown += arguments
                conduct.has_events = True
            case Loop():
                self.loop_count += 1
                conduct.include(self._region([action.body]))
                self._note_carried(action)
            case Branch():
                arms = [arm for arm in (action.then, action.otherwise) if arm]
                conduct.include(self._region(arms))
                self._shown += (value for arm in arms for value in arm.results)
            case Opaque(effects, regions):
                blocks = [block for region in regions for block in region]
                conduct.include(inner := self._region(blocks))
                self._shown += (*inner.read, *inner.written, *(value for block in blocks for value in block.results))
                self._shown += filter(None, (self._values.get(use.site) for use in statement.op.operands))
                conduct.has_events |= is_event(effects, inner)
                conduct.may_fail |= effects != "pure"

    def _resolved(self, value: Value) -> Value:
        while value in self._same:
            value = self._same[value]
        return value

    def _resolved_size(self, size: Index) -> Index:
        def earlier(symbol: Symbol) -> Index | None:
            return self._resolved_size(self._sizes[symbol]) if symbol in self._sizes else None

        return substitute(inline(size), earlier)

    def _note_carried(self, loop: Loop) -> None:
        arguments = loop.body.arguments[len(loop.ranges) :]
        for initial, argument, yielded, result in zip(
            loop.initial, arguments, loop.body.results, loop.results, strict=False
        ):
            assert argument
            if self._resolved(yielded) in (argument, self._resolved(initial)):
                self._same[argument] = self._same[result] = initial
            else:
                self._shown += initial, yielded
                if tuple(map(self._resolved_size, yielded.shape)) != argument.shape:
                    continue
            for value in (argument, result):
                sizes = zip(value.type.dims, map(as_symbol, value.shape), initial.shape, strict=False)
                self._sizes.update(
                    {symbol: self._resolved_size(size) for n, symbol, size in sizes if symbol and n is None}
                )
