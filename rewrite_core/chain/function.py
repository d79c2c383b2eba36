"""A function that is written op by op, with names for its values and the index ops that they need."""

from collections import Counter
from collections.abc import Iterable, Sequence

from rewrite_core import dialects
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.index import Index
from rewrite_core.algebra.site import Site
from rewrite_core.ir.errors import require
from rewrite_core.ir.graph import new_ops, with_operands
from rewrite_core.ir.primitives import Empty, Unknown, Value
from rewrite_core.ir.types import MEMORY, Type
from rewrite_core.rewrite.lowering import Lowering, obstacle
from rewrite_core.syntax.printer import Printer


class FunctionWriter:
    def __init__(self, name: str, taken: Iterable[str]) -> None:
        """No value gets one of the `taken` names, which have no `%`."""
        self._name, self._taken = name, set(taken)
        self._counts: Counter[str] = Counter()
        self._types: dict[Site, Type] = {}
        self._arguments: list[str] = []
        self._lowering = Lowering(self.fresh, self._types.__getitem__, Facts(), Printer())
        self.lines: list[str] = []

    def fresh(self, stem: str) -> Site:
        """`%v0`, `%v1` and so on. A stem that ends in a digit, as `c4` does, first stands alone."""
        name = stem if stem[-1].isdigit() else None
        while name is None or name in self._taken:
            name = f"{stem}{'_' if stem[-1].isdigit() else ''}{self._counts[stem]}"
            self._counts[stem] += 1
        self._taken.add(name)
        return Site(f"%{name}", 0)

    def declare(self, site: Site, type_: Type) -> None:
        self._arguments.append(f"{site.name}: {type_}")
        self._types[site] = type_

    def argument(self, type_: Type, stem: str) -> Unknown:
        self.declare(site := self.fresh(stem), type_)
        return Unknown.of(type_, site)

    def add(self, root: Value) -> Value:
        """Writes the ops under `root` that have no name yet, or none of them if one is invalid."""
        ops = new_ops(root)
        for op in ops:
            dialects.verify(op)
            require(not (reason := obstacle(op.indices)), reason or "")
        named: dict[Value, Value] = {}
        for op in ops:
            on_names = with_operands(op, named)
            named[op] = self.write(on_names, "init" if isinstance(op, Empty) else "v")
        return named.get(root, root)

    def write(self, op: Value, stem: str = "v") -> Value:
        """One op whose operands have names. The result keeps its indices as formulas."""
        site = self.fresh("memory" if op.type is MEMORY else stem)
        self._types[site] = op.type
        line = dialects.print_op(op.mapped(lambda operand: operand, self._operand).named(site))
        self.lines += line.split("\n")
        return op.named(site)

    def _operand(self, index: Index) -> Index:
        done = len(self._lowering.ops)
        operand = self._lowering.operand(index, "size")
        for new in self._lowering.ops[done:]:
            self.lines.append(f"{new.site.name} = {new.template.format(*(site.name for site in new.operands))}")
        return operand

    def text(self, results: Sequence[Value]) -> str:
        return function_text(self._name, self._arguments, self.lines, [(each.name, str(each.type)) for each in results])


def function_text(name: str, arguments: Sequence[str], lines: Sequence[str], returned: list[tuple[str, str]]) -> str:
    """`returned` has the name and the type of each result."""
    names, types = ", ".join(name for name, _ in returned), ", ".join(type_ for _, type_ in returned)
    body = "".join(f"  {line}\n" for line in (*lines, f"return {names} : {types}" if returned else "return"))
    results = types if len(returned) == 1 else f"({types})"
    return f"func.func @{name}({', '.join(arguments)}) -> {results} {{\n{body}}}\n"
