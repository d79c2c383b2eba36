"""The parts of a text that are checked one by one: each function, and what lies outside them in each chunk."""

import bisect
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from rewrite_core.algebra.site import Site
from rewrite_core.ir.control import Body, Function, Opaque, Statement
from rewrite_core.ir.operation import Operation
from rewrite_core.syntax.canonical import canonical_text
from rewrite_core.syntax.document import Document

_SIGNATURE = ("sym_name", "argument_types", "result_types")


@dataclass(eq=False)
class Unit:
    """Without a `function`, it is the rest of a chunk. `path` names the modules around a function."""

    document: Document
    chunk: int
    blocks: tuple[Body, ...]
    span: tuple[int, int]
    statement: Statement | None = None
    function: Function | None = None
    path: tuple[str, ...] = ()
    free_sites: list[Site] = field(default_factory=list)  # used where nothing has defined them, in text order

    @property
    def body(self) -> Body:
        return self.blocks[0]

    @property
    def name(self) -> str | None:
        return "::".join((*self.path, f"@{self.function.name}")) if self.function else None

    def line(self, position: int) -> int:
        return self.document.source.line(position)

    @property
    def first_line(self) -> int:
        first = self.statement or next(loose_statements(self.body), None)
        return self.line(first.op.start if first else self.span[0])

    @property
    def is_empty(self) -> bool:
        return not self.function and not any(loose_statements(self.body))

    @property
    def attributes(self) -> str:
        """Of a function: all of its header but its name and its types."""
        return spelled_attributes(self.statement.op, self.document, _SIGNATURE) if self.statement else ""


Pair = tuple[Unit | None, Unit | None]


def spelled_attributes(op: Operation, document: Document, leaving_out: Sequence[str] = ()) -> str:
    """The same for the custom and the generic form."""
    kept = sorted((name, repr(value)) for name, value in op.fields.items() if name not in leaving_out and value)
    return f"{op.name} {kept} {canonical_text(op.attributes, document.parsed.types_at(op.start))}"


def is_plain_module(op: Operation) -> bool:
    """One with no name or attributes, as `mlir-opt` puts around whatever it prints."""
    return op.name == "builtin.module" and bool(op.definition) and not op.fields and not op.attributes


def loose_statements(body: Body) -> Iterator[Statement]:
    """The ops of a block but its functions, with plain modules opened."""
    for statement in body.statements:
        action = statement.actions[0] if statement.actions else None
        if isinstance(action, Opaque) and is_plain_module(statement.op):
            for block in itertools.chain.from_iterable(action.regions):
                yield from loose_statements(block)
        elif not isinstance(action, Function):
            yield statement


def split(document: Document) -> list[Unit]:
    """The functions in text order, and then one unit for the rest of each chunk."""
    starts = document.source.chunk_starts
    spans = itertools.pairwise([*starts, len(document.source.text)])
    chunks = [
        Unit(document, n, (body,), span) for n, (body, span) in enumerate(zip(document.chunks, spans, strict=False))
    ]
    functions = []
    for statement, function, enclosing in document.functions:
        chunk, span = document.source.chunk_at(statement.op.start), statement.op.span
        path = tuple(_symbol_name(op, document) for op in enclosing if not is_plain_module(op))
        functions.append(Unit(document, chunk, function.blocks, span, statement, function, tuple(filter(None, path))))
    function_starts = [unit.span[0] for unit in functions]
    for binding in (binding for binding in document.bindings if binding.free):
        before = bisect.bisect_right(function_starts, binding.position)
        owner = functions[before - 1] if before else None
        if not owner or owner.span[1] <= binding.position:
            owner = chunks[document.source.chunk_at(binding.position)]
        owner.free_sites += binding.sites.values()
    return functions + chunks


def _symbol_name(op: Operation, document: Document) -> str:
    if name := op.fields.get("sym_name"):
        return f"@{name}"
    return next((word for word in document.canonical(op).split() if word.startswith("@")), "")


def pair(before: list[Unit], after: list[Unit]) -> Iterator[Pair]:
    """Chunk by chunk if the two texts have as many."""
    ours, theirs = _by_chunk(before), _by_chunk(after)
    if len(ours) != len(theirs):
        ours, theirs = [before], [after]
    for first, second in zip(ours, theirs, strict=True):
        yield from _pair_functions(first, second)
        rests = [[unit for unit in units if not unit.function] for units in (first, second)]
        if len(rests[0]) != len(rests[1]):
            rests = [[unit for unit in units if not unit.is_empty] for units in rests]
        for both in itertools.zip_longest(rests[0], rests[1]):
            if any(unit and not unit.is_empty for unit in both):
                yield both


def _by_chunk(units: list[Unit]) -> list[list[Unit]]:
    chunks: defaultdict[int, list[Unit]] = defaultdict(list)
    for unit in units:
        chunks[unit.chunk].append(unit)
    return [chunks[number] for number in sorted(chunks)]


def _pair_functions(before: list[Unit], after: list[Unit]) -> Iterator[Pair]:
    """By name and path, or directly where each side has one."""
    ours, theirs = _by_name(before), _by_name(after)
    if len(ours) == len(theirs) == 1:
        yield from zip(ours.values(), theirs.values(), strict=True)
        return
    for name, count in ours:
        if name == "@src" and (name, count) not in theirs and ("@tgt", count) in theirs.keys() - ours.keys():
            theirs[name, count] = theirs.pop(("@tgt", count))
    yield from ((ours.get(key), theirs.get(key)) for key in ours | theirs)


def pair_within(units: list[Unit]) -> list[Pair]:
    """Each `@src` with its `@tgt`. They share the rest of the text."""
    sources, targets = ([u for u in units if u.function and u.function.name == name] for name in ("src", "tgt"))
    return list(itertools.zip_longest(sources, targets))


def _by_name(units: list[Unit]) -> dict[tuple[str, int], Unit]:
    seen: Counter[str] = Counter()
    named = {}
    for unit in units:
        if unit.name:
            seen[unit.name] += 1
            named[unit.name, seen[unit.name]] = unit
    return named
