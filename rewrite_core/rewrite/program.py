"""A document under rewriting: the current op behind each name, who uses what, and which ops are gone."""

import functools
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.index import Index, Symbol, as_symbol, substitute, symbols_in
from rewrite_core.algebra.site import Site
from rewrite_core.dialects import instance_of, op_name, print_op
from rewrite_core.ir.composite import Composite
from rewrite_core.ir.control import Require, Statement
from rewrite_core.ir.errors import InvalidError
from rewrite_core.ir.graph import new_ops
from rewrite_core.ir.operation import walk
from rewrite_core.ir.primitives import Load, Number, Slice, Value, Windowed, Write
from rewrite_core.ir.primitives.value import IndexMap, OperandMap, stand_ins
from rewrite_core.ir.sweep import Sweep
from rewrite_core.ir.types import INDEX, MEMORY
from rewrite_core.proof.facts import facts_at
from rewrite_core.rewrite.bodies import sites_used
from rewrite_core.rewrite.guards import Guards
from rewrite_core.rewrite.lowering import IndexOp, Lowering, obstacle
from rewrite_core.rewrite.naming import Names, noun_for, role_of_index
from rewrite_core.syntax.document import Document
from rewrite_core.syntax.parsed import LLVM
from rewrite_core.syntax.printer import Printer


@dataclass(eq=False, slots=True)
class Entry:
    """One op of the current program. It stands where `statement` stood."""

    statement: Statement
    results: list[Site]
    operands: list[Site]
    value: Value | None
    original: bool = True
    index_op: IndexOp | None = None
    attributes: str = ""
    live: bool = True
    checked_at: int = 0  # the count of changes at which its operands were last found current
    text: str | None = None  # `value` as printed, once that was needed
    inner_names: dict[Site, str] = field(default_factory=dict)  # of what a new op's regions define


@dataclass
class Replacement:
    after: Value  # the new op with its name, or the existing value that took over
    ops: list[Value] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)


def _entry_of(statement: Statement) -> Entry | None:
    """None for an op that must stay as it is."""
    op, value = statement.op, statement.value
    if not statement.instance or not (op.results or value):
        return None
    if statement.actions:
        allowed = Require | Load if op.results else Require | Load | Sweep | Write
        if not all(isinstance(action, allowed) for action in statement.actions):
            return None
    sites = list(op.results) if op.results or not (value and value.site) else [value.site]
    used = [use.site for use in op.operands]
    if op.regions:
        used += [use.site for inner in walk(op.inner) for use in inner.operands]
    return Entry(statement, sites, used, None if isinstance(value, Number) else value, attributes=op.attributes)


class Program:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.entries: dict[Site, Entry] = {}
        self.slots: dict[Statement, list[Entry]] = {}
        self.forwarded: dict[Site, Site] = {}
        self.results: set[Site] = set()  # what the input leaves unused
        self._uses = Counter(use.site for use in document.uses)
        self._values = dict(document.values)
        self._names = Names(document.bindings)
        self._guards = Guards(document)
        self._changes = 0
        taken_until = 0  # an op with a body is replaced whole or not at all
        for statement in document.statements:
            if statement.start >= taken_until and (entry := _entry_of(statement)):
                self.slots[statement], taken_until = [entry], statement.op.end
                self.entries.update(dict.fromkeys(entry.results, entry))
                if not statement.op.results:  # a write is its own use
                    self._uses.update(entry.results)
                elif not any(self._uses[site] for site in entry.results):
                    self.results.update(entry.results)
        self._uses.update([*self.results, *document.parsed.pinned])

    def sites(self) -> Iterator[Site]:
        """The live ops that a rule could rewrite, in program order."""
        return (e.results[0] for slot in self.slots.values() for e in slot if e.live and e.value is not None)

    def is_live(self, site: Site) -> bool:
        return self.entries[site].live

    def uses(self, value: Value) -> int:
        return self._uses[self.resolve(value.site)] if value.site else 1

    def label(self, site: Site) -> str:
        """The site's name; where the input has that name twice, with its line and column."""
        if not self._names.is_ambiguous(site.name):
            return site.name
        return "{}@{}:{}".format(site.name, *self.document.source.locate(site.position))

    def resolve(self, site: Site) -> Site:
        while site in self.forwarded:
            site = self.forwarded[site]
        return site

    def _current(self, value: Value) -> Value:
        """A state of memory is left alone: what replaces a write leaves the same memory."""
        site = value.site
        if not site or value.type is MEMORY:
            return value
        return self._values[self.resolve(site) if site in self.forwarded else site]

    def _record(self, site: Site, value: Value) -> Value:
        self._changes += 1
        if value.type != INDEX or site not in self._values:  # an index keeps its symbol
            self._values[site] = value
        return value

    def _renamed(self, symbol: Symbol) -> Index | None:
        if symbol.dim is not None or symbol.site not in self.forwarded:
            return None
        return self._values[self.resolve(symbol.site)].number

    def _current_index(self, index: Index) -> Index:
        return substitute(index, self._renamed) if self.forwarded else index

    def op(self, site: Site) -> Value:
        """The op at `site` on its current operands. Ask in program order, so that those are current themselves."""
        entry = self.entries[site]
        assert entry.value is not None
        value = entry.value
        if entry.checked_at == self._changes:
            return value
        entry.checked_at = self._changes
        if self._is_stale(value):
            value = entry.value = self._record(site, _remade(value, self._current, self._current_index))
            entry.text = None
        return value

    def _is_stale(self, op: Value) -> bool:
        for operand in op.operands:
            if self._current(operand) is not operand:
                return True
        dynamic = symbols_in(op.indices) if self.forwarded else ()
        return any(self._renamed(symbol) is not None for symbol in dynamic)

    def refresh(self) -> None:
        for site in self.sites():
            self.op(site)

    def obstacle(self, site: Site, after: Value) -> str | None:
        """Why `after` cannot be written in place of the op at `site`, if it cannot."""
        parsed, old = self.document.parsed, self.entries[site]
        if parsed.redefined and (lost := next(filter(parsed.redefined.__contains__, _sites_needed(after)), None)):
            return f"{lost.name} is defined twice"
        if site in parsed.pinned and (self._existing(after) or self._needs_index_ops(after)):
            return f"{site.name} may be used in a place that cannot be renamed safely"
        try:
            for op in new_ops(after) if parsed.versions.written != LLVM else ():
                print_op(op, Printer(parsed.versions.written))
        except InvalidError as error:
            return f"in the input's version of LLVM, {error}"
        return self._guards.obstacle(old.statement, self.op(site), after)

    @staticmethod
    def _existing(after: Value) -> Site | None:
        symbol = as_symbol(after.index) if isinstance(after, Number) else None
        is_value = symbol and symbol.dim is None and symbol.holder and symbol.holder.type == after.type
        return symbol.site if symbol and is_value else after.site

    @classmethod
    def _needs_index_ops(cls, after: Value) -> bool:
        return isinstance(after, Number) and not isinstance(after.index, int) and not cls._existing(after)

    def replace(self, site: Site, after: Value) -> Replacement:
        old = self.entries[site]
        self._changes += 1
        if after.type is MEMORY and after.site:
            old.live, result = False, Replacement(after, lines=[f"// the {old.statement.name} goes"])
            self._uses.pop(site)
        elif target := self._existing(after):
            result = Replacement(after, lines=[self._forward(old, target)])
        elif self._needs_index_ops(after):
            result = self._write_index(old, after)
        else:
            result = self._write(old, after)
        self._count(old.operands, -1)
        return result

    def preview(self, site: Site, after: Value) -> list[str] | None:
        """The lines that `replace` would write, if they need nothing that is gone."""
        if self.obstacle(site, after) or obstacle(index for op in new_ops(after) for index in op.indices):
            return None
        entries = self._draft(self.entries[site], after)
        used = (self.entries.get(self.resolve(operand)) for entry in entries for operand in entry.operands)
        return None if any(entry and not entry.live for entry in used) else [self.text_of(e) for e in entries]

    def _forward(self, old: Entry, target: Site) -> str:
        """Hands the op's users to `target`, and says so."""
        site = old.results[0]
        target = self.forwarded[site] = self.resolve(target)
        self._count([target], self._uses.pop(site))
        old.live = False
        return f"// {site.name} is {target.name}"

    def _write(self, old: Entry, after: Value) -> Replacement:
        self._put(entries := self._draft(old, after), old)
        ops = [self._record(entry.results[0], entry.value) for entry in entries if entry.value]
        return Replacement(ops[-1], ops, [self.text_of(entry) for entry in entries])

    def _write_index(self, old: Entry, after: Value) -> Replacement:
        lowering = self._lowering(old)
        size = as_symbol(lowering.operand(self._current_index(after.indices[0]), "size"))
        assert size
        assert size.site
        self._put(entries := _index_entries(lowering.ops, old), old)
        self.slots[old.statement].append(old)
        return Replacement(after, lines=[*map(self.text_of, entries), self._forward(old, size.site)])

    def _lowering(self, old: Entry) -> Lowering:
        position, facts = old.results[0].position, facts_at(old.value) if old.value else Facts()
        return Lowering(
            lambda label: self._names.fresh(label, position),
            lambda site: self._values[site].type,
            facts,
            self.document.printer_for(old.statement.op),
        )

    def _put(self, entries: list[Entry], old: Entry) -> None:
        slot = self.slots[old.statement]
        at = slot.index(old)
        slot[at : at + 1] = entries
        for entry in entries:
            self.entries[entry.results[0]] = entry
            self._count(entry.operands, 1)
            if entry.index_op:
                self._values[entry.results[0]] = entry.index_op.result.holder

    def _draft(self, old: Entry, after: Value) -> list[Entry]:
        """The new ops with their names, each after the index ops that it needs."""
        position, entries, lowering = old.results[0].position, [], self._lowering(old)
        named: dict[Value, Value] = {}
        written: dict[Index, Index] = {}
        for op in new_ops(after):
            done = len(lowering.ops)
            dynamic = [(number, index) for number, index in enumerate(op.indices) if not isinstance(index, int)]
            # Products of strides whose signs are unknown would only make each later proof harder.
            unsigned = isinstance(op, Windowed) and any(not isinstance(part.stride, int) for part in op.window)
            for number, index in dynamic:
                lowering.forget = unsigned and role_of_index(op, number) != "size"
                written[index] = lowering.operand(self._current_index(index), role_of_index(op, number))
            value = lowering.with_named_constants(op)
            entries += _index_entries(lowering.ops[done:], old)
            site = old.results[0] if op is after else self._names.fresh(noun_for(op), position)
            changed = dynamic or any(operand in named for operand in op.operands)
            value = _remade(value, lambda v: named.get(v, v), lambda i: written.get(i, i)) if changed else value
            value = named[op] = value.named(site)
            operands = sites_used(instance_of(value))
            entries.append(Entry(old.statement, [site], operands, value, False, None, self._attributes(old, op)))
            entries[-1].inner_names = self._names.inside(value, old.statement.scope)
        return entries

    def _attributes(self, old: Entry, new: Value) -> str:
        """Those of the replaced op of the same kind, or of the producer that a slice has just moved above."""
        if not old.value:
            return ""
        origins = [old]
        if isinstance(old.value, Slice) and isinstance(new, Composite) and old.value.source.site in self.entries:
            origins.append(self.entries[old.value.source.site])
        return next(
            (e.attributes for e in origins if e.attributes and e.value and op_name(e.value) == op_name(new)), ""
        )

    def text_of(self, entry: Entry) -> str:
        if entry.value:
            if entry.text is None or not self.forwarded.keys().isdisjoint(entry.operands):
                printer = self.document.printer_for(entry.statement.op)
                name_of = functools.partial(self._name_in, entry)
                entry.text = print_op(entry.value, Printer(printer.version, printer.generic, entry.attributes, name_of))
            return entry.text
        assert entry.index_op
        names = (self.resolve(operand).name for operand in entry.operands)
        return f"{entry.results[0].name} = {entry.index_op.template.format(*names)}"

    def _name_in(self, entry: Entry, site: Site) -> str:
        return entry.inner_names.get(site) or self.resolve(site).name

    def _count(self, sites: Iterable[Site], change: int) -> None:
        """An op goes when its last use does, and comes back if a later step needs it after all."""
        work = [(site, change) for site in sites]
        while work:
            site, amount = work.pop()
            site = self.resolve(site)
            self._uses[site] += amount
            entry = self.entries.get(site)
            if entry and entry.live != any(self._uses[result] for result in entry.results):
                entry.live = not entry.live
                work += [(operand, 1 if entry.live else -1) for operand in entry.operands]


def _sites_needed(after: Value) -> list[Site | None]:
    ops = new_ops(after)
    symbols = symbols_in(index for op in ops for index in op.indices)
    return [after.site, *(operand.site for op in ops for operand in op.operands), *(symbol.site for symbol in symbols)]


def _remade(op: Value, operands: OperandMap, indices: IndexMap) -> Value:
    if op.model:
        new = [operands(operand) for operand in op.operands]
        if stand_ins(new) == stand_ins(op.operands):
            return op.repeated(dict(zip(op.operands, new, strict=True)), op.site)
    return op.mapped(operands, indices)


def _index_entries(ops: Iterable[IndexOp], old: Entry) -> list[Entry]:
    return [Entry(old.statement, [op.site], op.operands, None, False, op) for op in ops]
