"""Turns a function's blocks back into the counted loops and branches that they were lowered from."""

from __future__ import annotations

from collections.abc import Sequence

from rewrite_core.algebra.conditions import NonNegative, truth
from rewrite_core.algebra.index import inline
from rewrite_core.ir.control import Action, Body, Branch, Jump, Loop, LoopRange, Opaque, Statement, Successor
from rewrite_core.ir.primitives import Number, Value
from rewrite_core.ir.types import BOOL
from rewrite_core.limits import check_time
from rewrite_core.run.errors import NotRunnableError

MOST_NESTED = 32


def as_one_body(labels: Sequence[str], blocks: Sequence[Body]) -> Body:
    structure, entry = _Structure(labels, blocks), blocks[0]
    body = structure.body(Successor(labels[0], ()), None, 0)
    return Body(entry.arguments, entry.memory_before, body.statements, body.results, entry.memory_after)


def _jump_of(block: Body) -> Jump | None:
    actions = block.statements[-1].actions if block.statements else ()
    return next((action.jump for action in actions if isinstance(action, Opaque)), None)


def _in_place_of_jump(block: Body, action: Action) -> Statement:
    return Statement(block.statements[-1].op, None, (), (action,), block.memory_after, None)


class _Structure:
    """It relies on the order in which lowering leaves blocks: only the end of a loop's body jumps backwards."""

    def __init__(self, labels: Sequence[str], blocks: Sequence[Body]) -> None:
        self._blocks = dict(zip(labels, blocks, strict=True))
        self._order = {label: number for number, label in enumerate(labels)}
        self._jumps = {label: jump for label, block in self._blocks.items() if (jump := _jump_of(block))}
        edges = [(label, successor) for label, jump in self._jumps.items() for successor in jump.successors]
        for label, (target, arguments) in edges:
            wanted = (
                [value and value.type for value in self._blocks[target].arguments] if target in self._blocks else None
            )
            if target == labels[0] or wanted != [value.type for value in arguments]:
                raise self._refusal(label)
        self._headers = {target for label, (target, _) in edges if self._order[target] <= self._order[label]}
        self._visited: set[str] = set()

    def _refusal(self, label: str) -> NotRunnableError:
        statements = self._blocks[label].statements
        return NotRunnableError("its blocks are not counted loops and branches", statements[-1] if statements else None)

    def _arguments(self, label: str) -> tuple[Value, ...]:
        return tuple(argument for argument in self._blocks[label].arguments if argument)

    def body(self, successor: Successor, end: str | None, depth: int) -> Body:
        """What runs from a jump until one to `end`, whose arguments are the results; or until the function returns."""
        statements: list[Statement] = []
        label, arguments = successor
        memory = self._blocks[label].memory_before
        while label != end:
            check_time()
            if label in self._visited or depth > MOST_NESTED:
                raise self._refusal(label)
            self._visited.add(label)
            block, jump = self._blocks[label], self._jumps.get(label)
            if label in self._headers:
                statements.append(self._loop(label, arguments, depth))
                label, arguments = self._jumps[label].successors[1]
                continue
            if arguments and block.statements:
                handing_over = Body((), memory, (), arguments, memory)
                statements.append(
                    _in_place_of_jump(block, Branch(Number(BOOL, 1), handing_over, None, self._arguments(label)))
                )
            if jump is None:
                if end is not None or not block.statements:
                    raise self._refusal(label)
                return Body((), memory, (*statements, *block.statements), block.results, memory)
            statements += block.statements[:-1]
            if jump.condition is None:
                label, arguments = jump.successors[0]
                continue
            join = self._join(label, jump)
            then, otherwise = (self.body(arm, join, depth + 1) for arm in jump.successors)
            statements.append(_in_place_of_jump(block, Branch(jump.condition, then, otherwise, self._arguments(join))))
            label, arguments = join, ()
        return Body((), memory, tuple(statements), arguments, memory)

    def _join(self, label: str, jump: Jump) -> str:
        """The first later block that all paths from a branch pass through."""
        open_ends = {successor.label for successor in jump.successors}
        while len(open_ends) > 1:
            first = min(open_ends, key=self._order.__getitem__)
            if first not in self._jumps or self._order[first] <= self._order[label]:
                raise self._refusal(label)
            open_ends.remove(first)
            open_ends |= {
                target for target, _ in self._jumps[first].successors if self._order[target] > self._order[first]
            }
        join = open_ends.pop() if open_ends else label
        if join in self._headers or join == label:
            raise self._refusal(label)
        return join

    def _loop(self, label: str, initial: Sequence[Value], depth: int) -> Statement:
        """The header's first argument counts up to a bound. Planning refuses a bound that the loop itself changes."""
        header, jump, arguments = self._blocks[label], self._jumps.get(label), self._arguments(label)
        if not (jump and jump.condition and arguments) or any(each.actions for each in header.statements[:-1]):
            raise self._refusal(label)
        inner, counter = self.body(jump.successors[0], label, depth + 1), arguments[0].number
        goes_on, step = truth(jump.condition.number), inline(inner.results[0].number) - counter
        if not isinstance(goes_on, NonNegative) or not isinstance(step, int) or step < 1:
            raise self._refusal(label)
        bounds = LoopRange((initial[0].number,), (goes_on.index + counter + 1,), step)
        statements = *header.statements[:-1], *inner.statements
        body = Body(arguments, header.memory_before, statements, inner.results[1:], inner.memory_after)
        return _in_place_of_jump(header, Loop((bounds,), tuple(initial[1:]), body, arguments[1:], False))
