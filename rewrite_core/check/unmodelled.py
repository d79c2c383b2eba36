"""Walks the ops that have no meaning. Their results are leaves, and so are the arguments of their regions."""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

from rewrite_core.algebra.site import Site
from rewrite_core.check.graph import UNTYPED
from rewrite_core.check.loops import SHARED
from rewrite_core.check.places import Frame, Gate
from rewrite_core.check.records import Ending, Unmodelled, WrittenType
from rewrite_core.check.report import UnsureError
from rewrite_core.check.survey import is_event
from rewrite_core.check.units import spelled_attributes
from rewrite_core.ir.control import Body, Statement
from rewrite_core.ir.primitives import Value
from rewrite_core.ir.types import MEMORY

if TYPE_CHECKING:
    from rewrite_core.check.walk import Walk

ELIDED = "__elided__"  # in the text of an op whose data is gone


def text_of(walk: Walk, statement: Statement) -> str:
    """The op's canonical text, with a number for each block's label and the data for each resource's name."""
    op, document = statement.op, walk.unit.document
    if op.name == "builtin.module" and op.definition:
        return spelled_attributes(op, document)
    text = document.canonical(op)
    if "^" not in text and "dense_resource" not in text and "elided_large_const" not in text:
        return text
    words = [walk.labels.get(word, word) for word in text.split(" ")]
    for number, word in enumerate(words[:-2]):
        if word == "dense_resource":
            words[number + 2] = document.resources.get(words[number + 2], ELIDED)
    return " ".join(words).replace("elided_large_const", ELIDED)


def operands_of(walk: Walk, statement: Statement) -> tuple[tuple[Value, ...], tuple[WrittenType, ...]]:
    """The op's operands, and how the text spells them. A name that it binds for its regions is none."""
    op, nodes, names = statement.op, [], []
    bound = {parameter.site.position for region in op.regions for b in region.blocks for parameter in b.parameters}
    for use in op.operands:
        node = walk.environment.lookup(use.site)
        if not node and walk.unit.function and use.start in bound:
            continue
        nodes.append(node or walk.graph.leaf(("free", use.site.name), UNTYPED, use.site))
        source = walk.unit.document.values.get(use.site)
        names.append(WrittenType(use.site.name, source.type if source else None))
    return tuple(nodes), tuple(names)


def walk_unmodelled(
    walk: Walk,
    statement: Statement,
    text: str,
    effects: str,
    results: Sequence[Site],
    regions: tuple[tuple[Body, ...], ...],
) -> None:
    inner = walk.survey.conduct_of(body for region in regions for body in region)
    op = Unmodelled(statement, text, "pure", *operands_of(walk, statement), walk.memory[SHARED], regions, walk.place)
    if is_event(effects, inner):
        op.conduct = "event"
    elif effects != "pure" or inner.read:
        op.conduct = "reads"
    settle(walk, op)
    for number, site in enumerate(results):
        _bind_leaf(walk, site, (op.key, number))


def settle(walk: Walk, op: Unmodelled) -> None:
    op.gates = walk.gates
    walk.identify(op)
    if op.conduct == "event":
        walk.memory[SHARED], walk.gates = walk.graph.leaf(op.key, MEMORY, None), frozenset([op.exit])


def _bind_leaf(walk: Walk, site: Site, key: Hashable) -> None:
    source = walk.unit.document.values.get(site)
    walk.environment.bind(source or site, walk.graph.leaf(key, source.type if source else UNTYPED, site))


def walk_regions(
    walk: Walk, op: Unmodelled, key: Hashable, frames: Sequence[Frame], entries: Sequence[Gate]
) -> list[Ending]:
    """Each block may run at any time and any number of times, so it starts from leaves of its own."""
    endings: list[Ending] = []
    labels, counter = walk.labels, itertools.count()
    for region, bodies in zip(op.statement.op.regions, op.regions, strict=False):
        walk.labels = {block.label: f"^{number}" for number, block in enumerate(region.blocks)}
        with walk.inside(op.place):
            for block, body, number in zip(region.blocks, bodies, counter, strict=False):
                walk.environment.place = op.place.inside(frames[number])
                if op.conduct == "event":
                    walk.memory[SHARED] = walk.graph.leaf((key, number), MEMORY, None)
                    walk.enter(entries[number])
                for position, parameter in enumerate(block.parameters):
                    if parameter.site.name in walk.free_names and block.label:
                        raise UnsureError(f"{parameter.site.name} is used before the block that defines it")
                    if not walk.environment.lookup(parameter.site):
                        _bind_leaf(walk, parameter.site, (key, number, position))
                endings.append(_with_implicit_yield(walk, walk.block(body), body))
    walk.labels = labels
    return endings


def _with_implicit_yield(walk: Walk, ending: Ending, body: Body) -> Ending:
    """The custom form of some ops leaves out a terminator that yields the last op's results."""
    if ending.statement or not body.statements:
        return ending
    last = body.statements[-1]
    return ending._replace(statement=last, values=tuple(filter(None, map(walk.environment.lookup, last.op.results))))
