"""Warns of what LLVM's verifier lets through although it is, or may well be, undefined."""

import itertools
from collections.abc import Iterator
from contextlib import suppress

from rewrite_core.algebra.conditions import all_of, at_least, equal, inside, negation
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.index import inline, product
from rewrite_core.algebra.notation import show, show_condition, show_list, show_shape
from rewrite_core.ir.ops import Cast, Collapse, Expand, Insert, Reshape, Value, Windowed, op_name
from rewrite_core.ir.verify import POISON_POSITION
from rewrite_core.limits import LimitError
from rewrite_core.proof.meaning import defined, facts_at, facts_of
from rewrite_core.syntax.document import Document, Problem


def hazards(document: Document) -> list[Problem]:
    problems = []
    with suppress(LimitError):  # the engine reports the limit
        for statement in document.statements:
            op = statement.value
            if op and (condition := defined(op)) is not True:
                if condition is False or facts_of([op]).contradictory:
                    facts = facts_of(op.operands)
                    messages = [] if facts.contradictory else [next(_certain(op, facts), "it can never be defined")]
                else:
                    messages = list(_hidden(op))
                problems += [Problem("warning", statement.start, f"{op_name(op)}: {message}") for message in messages]
    return problems


def _certain(op: Value, facts: Facts) -> Iterator[str]:
    match op:
        case Windowed():
            whole = op.shape if isinstance(op, Insert) else op.source.shape
            for dim, (part, extent) in enumerate(zip(op.window, whole, strict=True)):
                in_bounds = all_of((inside(part.offset, extent), inside(part.last, extent)))
                if inline(part.offset) == POISON_POSITION and op.source.type.kind in ("vector", "scalar"):
                    yield f"position -1 in dim {dim} gives poison"
                elif facts.proves(negation(at_least(part.size, 0))):
                    yield f"dim {dim} has the negative size {show(facts.simplify(part.size))}"
                elif facts.assuming(at_least(part.size, 1), in_bounds).contradictory:
                    first, last = (show(facts.simplify(index)) for index in (part.offset, part.last))
                    size = show(facts.simplify(extent))
                    yield f"dim {dim} must be out of bounds: it reads {first} to {last} of {size}"
        case Expand() if facts.proves(negation(all_of(map(equal, op.shape, op.output_shape)))):
            yield f"output_shape {show_list(map(facts.simplify, op.output_shape))} contradicts the type {op.type}"
        case Collapse(groups=groups) if groups:
            yield "a group is not contiguous in memory, which a ? in the type hides from the verifier"
        case Reshape():
            before, after = ([facts.simplify(size) for size in value.shape] for value in (op.source, op))
            counts = [f"{show_shape(shape)} holds {show(product(shape))}" for shape in (before, after)]
            yield f"the numbers of elements differ: {counts[0]}, but {counts[1]}"
        case Cast():
            actual = show_shape(map(facts.simplify, op.source.shape))
            yield f"the value is {actual} here, so it cannot have type {op.type}"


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
