"""The regions of new ops: what they name, and copies of them that count their indices from a slice's corner."""

from dataclasses import replace

from rewrite_core.algebra.geometry import Range, Window
from rewrite_core.algebra.index import Index, Poly, as_symbol, substitute, symbols_in
from rewrite_core.algebra.site import Site
from rewrite_core.dialects import DEFINITIONS
from rewrite_core.ir.attributes import AffineMap
from rewrite_core.ir.composite import Composite, wrap
from rewrite_core.ir.control import Body, Statement
from rewrite_core.ir.definition import Context
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Number, Value, position
from rewrite_core.ir.types import INDEX


def _bodies_of(value: Value) -> list[Body]:
    if not isinstance(value, Composite):
        return []
    return [body for number in range(len(value.op.regions)) for body in value.op.blocks(number)]


def inner_sites(value: Value) -> list[Site]:
    """What an op's regions define."""
    defined: list[Value | None] = []
    for body in _bodies_of(value):
        defined += [*body.arguments, *(result for statement in body.statements for result in statement.results)]
    return [inner.site for inner in defined if inner and inner.site]


def sites_used(op: Instance) -> list[Site]:
    """By its operands, and by the ops in its regions."""
    own = [used.site for used in (*op.operands, *map(as_symbol, op.index_operands)) if used and used.site]
    return own + used_inside(op)


def used_inside(op: Instance) -> list[Site]:
    statements = [statement for number in range(len(op.regions)) for statement in op.body(number).statements]
    return [site for statement in statements if statement.instance for site in sites_used(statement.instance)]


def used_in(body: Body) -> set[Value]:
    ops = [statement.instance for statement in body.statements if statement.instance]
    return {value for op in ops for value in (*op.operands, *(s.holder for s in symbols_in(op.index_operands)))}


def with_shifted_loops(body: Body, loops: Window) -> Body:
    """The body of a linalg op that runs only these iterations: each `linalg.index` gives what it gave before."""
    copy = _Copy(body)
    for statement in body.statements:
        results = copy.add_like(statement)
        if statement.instance and statement.instance.name == "linalg.index":
            copy.shift(statement.results[0], results[0], loops[statement.instance.get("dim", int)])
    return copy.finished() if copy.is_shifted else body


def with_shifted_arguments(body: Body, window: Window) -> Body:
    """The region of a pad that makes only this window: its indices count as they did before."""
    copy = _Copy(body)
    used = used_in(body)
    for argument, part in zip(body.arguments, window, strict=True):
        if argument and argument in used:
            copy.shift(argument, argument, part)
    for statement in body.statements:
        copy.add_like(statement)
    return copy.finished()


class _Copy:
    """Gives the ops of a body their meaning again, on other values."""

    def __init__(self, body: Body) -> None:
        self.body, self.is_shifted = body, False
        self.statements: list[Statement] = []
        self.values: dict[Value, Value] = {}

    def add_like(self, statement: Statement) -> tuple[Value, ...]:
        assert statement.instance
        op = statement.instance.mapped(lambda value: self.values.get(value, value), self._index)
        results = self._add(op, [result.site for result in statement.results if result.site])
        self.values.update(zip(statement.results, results, strict=True))
        return results

    def shift(self, old: Value, counter: Value, part: Range) -> None:
        """From here on, `old` stands for the index that `part` takes at `counter`."""
        if (part.offset, part.stride) == (0, 1):
            return
        steps, stride = counter.number, part.stride
        if isinstance(stride, Poly):
            steps, stride = self._add_index_op("arith.muli", "%steps", lhs=counter, rhs=_holder(stride)).number, 1
        operands = (steps, part.offset) if isinstance(part.offset, Poly) else (steps,)
        dims = position(len(operands))
        map_ = AffineMap(len(dims), 0, (dims[0] * stride + (dims[1] if len(dims) > 1 else part.offset),))
        self.values[old] = self._add_index_op("affine.apply", "%shifted", map=map_, operands=operands)
        self.is_shifted = True

    def finished(self) -> Body:
        results = tuple(self.values.get(result, result) for result in self.body.results)
        return replace(self.body, statements=tuple(self.statements), results=results)

    def _index(self, index: Index) -> Index:
        return substitute(index, lambda s: self.values[s.holder].number if s.holder in self.values else None)

    def _add_index_op(self, name: str, result: str, **fields: object) -> Value:
        return self._add(Instance(DEFINITIONS[name], fields, (INDEX,)), [Site(result, 0)])[0]

    def _add(self, op: Instance, sites: list[Site]) -> tuple[Value, ...]:
        memory = self.body.memory_before
        context = Context(memory, sites)
        given = op.definition.meaning(op, context)
        results = tuple(
            value.named(site) if value.site is site or isinstance(value, Number) else whole.named(site)
            for value, whole, site in zip(given, wrap(op, given, memory, context), sites, strict=True)
        )
        written = replace(self.body.statements[-1].op, name=op.name, definition=op.definition)
        self.statements.append(Statement(written, op, results, tuple(context.actions), memory, None))
        return results


def _holder(index: Poly) -> Value:
    (symbol,) = symbols_in([index])
    assert isinstance(symbol.holder, Value)
    return symbol.holder
