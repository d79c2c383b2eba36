"""Warns of what LLVM's verifier lets through although it is, or may well be, undefined."""

import itertools
from collections.abc import Iterator
from contextlib import suppress

from rewrite_core.algebra.conditions import all_of, equal
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.index import inline, symbols_in
from rewrite_core.algebra.notation import show_condition
from rewrite_core.ir.primitives import Collapse, Value, Windowed
from rewrite_core.ir.verify import POISON_POSITION
from rewrite_core.limits import LimitError
from rewrite_core.proof.facts import facts_at, facts_of
from rewrite_core.syntax.document import Document
from rewrite_core.syntax.parsed import Problem


def hazards(document: Document) -> list[Problem]:
    problems = []
    with suppress(LimitError):  # the engine reports the limit
        for statement in document.statements:
            if (op := statement.value) and op.defined is not True:
                messages = _warnings(op)
                problems += [Problem("warning", statement.start, f"{statement.name}: {text}") for text in messages]
    return problems


def _warnings(op: Value) -> Iterator[str]:
    if op.defined is not False and not facts_of([op]).contradictory:
        yield from _hidden(op)
    elif not (facts := facts_of(op.operands)).contradictory and not _is_never_reached(op):
        yield _certain(op, facts)


def _is_never_reached(op: Value) -> bool:
    """Whether an index is always poison, which has its own warning, or comes from a loop that never runs."""
    facts = Facts(symbol.validity for symbol in symbols_in(op.indices))
    for index in op.indices:
        facts.normal(index)  # which takes in what is known of its symbols
    return facts.contradictory


def _certain(op: Value, facts: Facts) -> str:
    if isinstance(op, Windowed) and "vector" in (op.type.kind, op.source.type.kind):
        for dim, part in enumerate(op.window):
            if inline(part.offset) == POISON_POSITION:
                return f"position -1 in dim {dim} gives poison"
    known = facts
    for requirement in op.requirements():
        if (known := known.assuming(requirement.condition)).contradictory:
            return requirement.explain(facts.simplify)
    return "it is poison for any operands"


def _hidden(op: Value) -> Iterator[str]:
    if not isinstance(op, Collapse) or not op.source.addressing:
        return
    shape, strides, facts = op.source.shape, op.source.addressing.strides, facts_at(op.source)
    for number, group in enumerate(op.groups):
        long = [dim for dim in group if shape[dim] != 1]
        condition = all_of(
            equal(strides[outer], strides[inner] * shape[inner]) for outer, inner in itertools.pairwise(long)
        )
        if not facts.proves(condition):
            yield f"a ? hides whether group {number} is contiguous in memory; it is if {show_condition(condition)}"
