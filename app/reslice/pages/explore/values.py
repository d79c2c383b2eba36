"""The value under the editor's cursor: its layout, where its elements come from, and the ops that move it.

The answers for each stretch of lines go to the browser as a parcel.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from pydantic import TypeAdapter

from reslice.pages.parcels import Parcel, seal
from rewrite_core import Exploration
from rewrite_core.algebra.site import Site
from rewrite_core.diagrams.addresses import draw_layout
from rewrite_core.diagrams.chain import Node, draw_graph
from rewrite_core.ir.primitives import Empty, Value
from rewrite_core.limits import check_time
from rewrite_core.rewrite.trace import AccessRuns, NeededCopy, ValueLayout

LINES_IN_A_PARCEL = 256  # also in static/js/values.js
HOPS_UP, HOPS_DOWN, MOST_USERS, MOST_NODES = 6, 3, 6, 14


@dataclass
class ValueRecord:
    """Values are numbered in text order. `operands` and `users` follow only the ops that move elements.

    `layout` is None for a tensor or vector that is its own source.
    """

    name: str
    line: int
    type: str
    op: str | None
    layout: ValueLayout | None = None
    source_line: int | None = None
    operands: list[int] = field(default_factory=list)
    users: list[int] = field(default_factory=list)


@dataclass
class Stretch:
    """`mentions` gives the value that a name means, by `line name`. `remarks` are a line's accesses and copies."""

    mentions: dict[str, int] = field(default_factory=dict)
    remarks: dict[int, list[str]] = field(default_factory=dict)
    records: dict[int, ValueRecord] = field(default_factory=dict)


_STRETCH = TypeAdapter(Stretch)


def _stretches(exploration: Exploration) -> dict[int, Stretch]:
    document, answers = exploration.program.document, exploration.trace.answers
    shaped = [(site, value) for site, value in document.values.items() if value.type.kind != "scalar"]
    shaped.sort(key=lambda pair: pair[0].position)
    numbers = {site: number for number, (site, _) in enumerate(shaped)}
    records = _records(exploration, shaped, numbers)
    stretches: dict[int, Stretch] = defaultdict(Stretch)
    definitions = ((site.position, site) for site, _ in shaped)
    for position, site in (*definitions, *((use.start, use.site) for use in document.uses if use.site in numbers)):
        line = document.source.line(position)
        stretches[line // LINES_IN_A_PARCEL].mentions.setdefault(f"{line} {site.name}", numbers[site])
    remarked: list[AccessRuns | NeededCopy] = [*answers.accesses, *answers.copies]
    for answer in remarked:
        stretches[answer.line // LINES_IN_A_PARCEL].remarks.setdefault(answer.line, []).append(answer.summary)
    for stretch in stretches.values():
        stretch.records = {number: records[number] for number in _around(stretch.mentions.values(), records)}
    return stretches


def _records(
    exploration: Exploration, shaped: list[tuple[Site, Value]], numbers: dict[Site, int]
) -> dict[int, ValueRecord]:
    document, answers = exploration.program.document, exploration.answers
    moved = {(layout.line, layout.value): layout for layout in answers.data.layouts}
    records = {}
    for number, (site, value) in enumerate(shaped):
        line, definer = document.source.line(site.position), document.definers.get(site)
        records[number] = ValueRecord(site.name, line, str(value.type), definer.name if definer else None)
    for record, (site, value) in zip(records.values(), shaped, strict=True):
        check_time()
        if layout := moved.get((record.line, record.name)):
            source = answers.origins.of(value).source.site
            record.layout, record.source_line = layout, document.source.line(source.position) if source else None
            sources = (operand.site for operand in value.operands if not isinstance(operand, Empty))
            record.operands = [numbers[other] for other in sources if other and other in numbers]
            for operand in record.operands:
                if len(records[operand].users) < MOST_USERS:
                    records[operand].users.append(numbers[site])
        elif value.addressing:
            record.layout = answers.layout_of(value)
    return records


def _around(centres: Iterable[int], records: dict[int, ValueRecord]) -> list[int]:
    """The values above and below the centres, nearest first."""
    above = below = list(dict.fromkeys(centres))
    found = dict.fromkeys(above)
    for hop in range(HOPS_UP):
        above = [operand for number in above for operand in records[number].operands if operand not in found]
        below = [user for number in below for user in records[number].users] if hop < HOPS_DOWN else []
        above, below = list(dict.fromkeys(above)), list(dict.fromkeys(below))
        found |= dict.fromkeys([*above, *below])
    return list(found)


def parcels_of_values(exploration: Exploration) -> Iterator[Parcel]:
    for number, stretch in _stretches(exploration).items():
        check_time()
        yield from seal([f"lines {number}"], stretch)


def describe_value(contents: Any, line: int, name: str) -> dict[str, Any]:
    """`contents` are those of the line's parcel."""
    stretch = _STRETCH.validate_python(contents)
    number = stretch.mentions.get(f"{line} {name}", stretch.mentions.get(f"{line} {name}#0"))
    context: dict[str, Any] = {"name": name, "remarks": stretch.remarks.get(line, []), "record": None}
    if number is None:
        return context
    record, shown = stretch.records[number], sorted(_around([number], stretch.records)[:MOST_NODES])
    places = {other: place for place, other in enumerate(shown)}
    nodes = []
    for other in shown:
        each = stretch.records[other]
        operands = [places[operand] for operand in each.operands if operand in places]
        nodes.append(Node(each.name, each.type, each.op, operands, other == number))
    layout = record.layout
    return context | {
        "record": record,
        "graph": draw_graph(nodes, f"The ops that move {name}") if len(nodes) > 1 else None,
        "neighbours": [stretch.records[other] for other in shown if other != number],
        "addresses": draw_layout(layout) if layout and layout.contiguous_dims < len(layout.shape) else None,
    }
